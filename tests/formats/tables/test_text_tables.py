import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from kwcore.errors import InputError
from kwcore.formats.tables import delimited
from kwcore.formats.tables.inspection import describe
from tests.formats.reading import cells, column, read, said, shown_options

CLEAN = "size,town,cost\n1.5,Oslo,1200\n2.25,Rome,950\n4,Oslo,3100\n3.5,Rome,80\n"
HEADER, BODY = CLEAN.split("\n", 1)
CELLS = {"size": [1.5, 2.25, 4, 3.5], "town": ["Oslo", "Rome"] * 2, "cost": [1200, 950, 3100, 80]}
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SPACES = CLEAN.replace(",", "  ")

AS_SAVED = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": SPACES,
    "spaces after commas": CLEAN.replace(",", ", ").replace("Oslo", '"Oslo"'),
    "single quotes": CLEAN.replace("Oslo", "'Oslo'").replace("Rome", "'Rome'"),
    "decimal commas": SEMICOLONS,
    "decimal commas and spaces": SEMICOLONS.replace(";", " "),
    "thousands": SEMICOLONS.replace("1200", "1.200").replace("3100", "3.100"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": "Sales, by town\n" + CLEAN,
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "title over spaces": "Sales in all of our towns\n" + SPACES,
    "title of three words over spaces": "Sales by town\n\n" + SPACES,
    "keys and values": "Station,North\nYear,2024\nMade by:,me\n\n" + CLEAN,
    "long preamble": "Notes\nsome words\nand a few more\n" * 10 + CLEAN,
    "comments": "# made by us, today, here\n# more\n" + CLEAN.replace("4,Oslo", "# a, b, c, d\n4,Oslo"),
    "names in a comment": "# made by us\n# " + SPACES,
    "units": f"{HEADER}\nm,,EUR\n{BODY}",
    "dashes for units": f"{HEADER}\n-,,-\n{BODY}",
    "groups": "House,,Money\n" + CLEAN,
    "empty rows": CLEAN.replace("4,Oslo", "\n,,\n4,Oslo") + "\n\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "separator ends the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "separator ends the header": HEADER + ",\n" + BODY,
    "repeated header": CLEAN.replace("4,Oslo", HEADER + "\n4,Oslo"),
    "total": CLEAN + "Total,,5330\n",
    "total under words": CLEAN + "11.25,Total,5330\n",
    "footnotes": CLEAN + "\nSource: our books\n(4 rows)\n",
    "markdown": "".join(f"| {line} |\n" for line in f"{HEADER}\n---,---,---\n{BODY}".split()).replace(
        ",", " | "
    ),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_saved_reads_like_a_clean_one(form):
    data = read(AS_SAVED[form])
    assert cells(data) == CELLS
    assert (data.target, data.warnings) == ("cost", ())
    assert describe(read(AS_SAVED[form], **shown_options(data))) == describe(data)


@pytest.mark.parametrize(
    ("form", "note"),
    [
        ("padded title", "Skipped 2 lines"),
        ("comments", "1 comment row (line 6)"),
        ("empty rows", "2 empty rows (the first at line 4)"),
        ("empty columns", "3 empty columns"),
        ("total", "total or footnote row (line 6)"),
        ("repeated header", "repeated header row (line 4)"),
        ("thousands", "thousands separators: 'cost'"),
    ],
)
def test_nothing_is_left_out_silently(form, note):
    assert note in said(read(AS_SAVED[form]))


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2,3\n4,5,6\n7,8,9\n", None, 3),
        ("0,1\n1.5,0\n2.5,1\n", None, 3),
        ("1,5;2,5\n3,5;4\n", None, 2),
        ("5.1,3.5,a\n4.9,3,b\n4.7,3.2,b\n", None, 3),
        ("?,?,a\n4.9,3,b\n4.7,3.2,a\n", None, 3),
        ("low,red,no\nlow,blue,yes\nhigh,red,no\nlow,red,no\n", None, 4),
        ("risk,hue,ok\nlow,blue,yes\nhigh,red,no\nlow,red,no\n", ["risk", "hue", "ok"], 3),
        ("0,1,2\n0,4.2,2.5\n1,1.6,8.1\n", ["0", "1", "2"], 2),
        ("land,2019,2020,2021\nA,3,4,9\nB,5,1,2\nC,7,7,3\n", ["land", "2019", "2020", "2021"], 3),
        ("1,10,2,y\n3,4,9,no\n5,1,2,yes\n", ["1", "10", "2", "y"], 2),
        ("#,a,y\n1,5,0\n2,7,1\n", ["#", "a", "y"], 2),
        ("# of rooms,rent\n3,500\n2,700\n", ["# of rooms", "rent"], 2),
        ("hue,y\n#ff0000,1\n#00ff00,0\nred,1\n", ["hue", "y"], 3),
        ("a,b,y\n1,2,3\n", ["a", "b", "y"], 1),
        ("a,b,y\n,,1\n1,2,3\n4,5,6\n", ["a", "b", "y"], 3),
        ("town,a,y\nOslo,soon,no\nOslo,2,yes\nRome,3,no\nRome,5,no\n", ["town", "a", "y"], 4),
        ("town\nNew York\nRome\nOslo\n", ["town"], 3),
        ("grade,a\ngood,1\naverage,2\npoor,5\naverage,3\n", ["grade", "a"], 4),
        ("who,a,y\nAnn,1,0\nBob,2,1\nEve,5,0\nJoe,,\n", ["who", "a", "y"], 4),
        ("tags,y\na;b,1\nc;d,0\ne;f,1\n", ["tags", "y"], 3),
        ("who;y\nLee, Ann;1\nRay, Bob;0\n", ["who", "y"], 2),
        ("when,t\n2010/01/01 10:00,39\n2010/01/01 11:00,41\n", ["when", "t"], 2),
        ("when,t\nMon 10:00,39\nMon 11:00,41\n", ["when", "t"], 2),
        ("10:00,39,1\n11:00,41,0\n", None, 2),
        ("start end\n1 10:30\n2 11:45\n", ["start", "end"], 2),
        (
            "leaf length  leaf width  kind\n1  2  red oak\n3  4  elm\n",
            ["leaf length", "leaf width", "kind"],
            2,
        ),
        (
            "Leaf,,Root,\nlong,wide,long,wide\n1,2,3,5\n5,6,7,9\n",
            ["Leaf long", "Leaf wide", "Root long", "Root wide"],
            2,
        ),
    ],
)
def test_header_and_rows_are_told_apart(text, names, rows):
    data = read(text)
    found = list(data.table.columns)
    assert found == (names or [f"column {place + 1}" for place in range(len(found))])
    assert len(data) == rows
    assert describe(read(text, **shown_options(data))) == describe(data)


def test_names_are_kept_as_typed():
    names = ["1", "10", "2", "2024-01", "a*b*c", "$x$", "<b>", "=1+1", "%{z}", "a", "a", "a (2)"]
    data = read(",".join(names) + "\n" + "1," * 11 + "0\n" + "3," * 11 + "1\n")
    assert list(data.table.columns) == [*names[:10], "a (3)", "a (2)"]
    assert list(read(" a ,a\n1,2\n3,4\n").table.columns) == ["a", "a (2)"]


@pytest.mark.parametrize(
    "text",
    ['"a" "y"\n"1" 5 0\n"2" 3 1\n', '"","a","y"\n"7",5,0\n"2",3,1\n', "a\ty\nfiat\t5\t0\nford\t3\t1\n"],
)
def test_row_names_are_no_feature(text):
    data = read(text)
    assert data.features == ("a",)
    assert cells(data)["a"] == [5, 3]


def test_options_overrule_guesses():
    assert cells(read("1:2\n3:4\n5:6\n", separator=":", header_rows=1)) == {"1": [3, 5], "2": [4, 6]}
    assert cells(read('"odd\n' + CLEAN, skip_rows=1)) == CELLS
    assert len(read(CLEAN, header_rows=0)) == 5
    assert len(read("7,,2\n1,5,3\n3,4,9\n", "")) == 3
    assert list(read("7,9\n1,5\n3,4\n", "9").table.columns) == ["7", "9"]


@pytest.mark.parametrize(
    "option", [{"separator": ";;"}, {"decimal": "'"}, {"skip_rows": -1}, {"skip_rows": 9}, {"header_rows": 9}]
)
def test_wrong_options_are_refused(option):
    with pytest.raises(InputError):
        read(CLEAN, **option)


def test_a_mark_that_may_be_either_follows_the_separator_or_is_asked_for():
    assert cells(read("a,y\n1.234,0\n950,1\n"))["a"] == [1.234, 950]
    assert cells(read('a,y\n"1,234",0\n950,1\n'))["a"] == [1234, 950]
    assert cells(read("a;y\n1,234;0\n950;1\n"))["a"] == [1.234, 950]
    for text in ("a\ty\n1,234\t0\n950\t1\n", "a;y\n1.234;0\n950;1\n"):
        with pytest.raises(InputError, match="decimals or thousands"):
            read(text)
        assert {cells(read(text, decimal=mark))["a"][0] for mark in ".,"} == {1.234, 1234}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3: the row has 3 cells"),
        ("a,b\n1,5,0\n1,7,1\n", "line 2: the row has 3 cells"),
        ("a b y\n1 2 3\n4 5\n7 8 9\n1 1 1\n", "line 3: the row has 2 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', "line 3: a quotation mark"),
        ('a,b\n1,x\n2,"y\n3,z\n4,"w\n5,v\n', "line 3: a quotation mark"),
        ('t,a,y\n"two\nlines",1,0\n\nx,inf,1\n', "line 5, column 'a'"),
        ("a,y\n1,1e999\n2,3\n", "line 2, column 'y'"),
        ("a,b\n", "no rows"),
    ],
)
def test_refusals_name_the_line(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_short_rows_are_filled_with_a_warning():
    data = read("a,b,y\n1,2,3\n4,5,6\n7,8")
    assert cells(data)["y"] == [3, 6, None]
    assert "line 4" in data.warnings[0]


def test_quoted_cells_keep_separators_and_quotes():
    assert cells(read('t,y\n"a, ""b""",1\n"c\nd",0\n5" nail,1\n'))["t"] == ['a, "b"', "c d", '5" nail']
    assert cells(read('t,y\n"a \\"b\\", c",1\n"d",0\n'))["t"] == ['a "b", c', "d"]


@pytest.mark.parametrize("flaw", ["", "\n", "# note\n", '1,"a\nb",2\n', "1,x\n", '1,"a, b",2\n'])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_large_file_reads_as_a_small_one_does(monkeypatch, flaw, line_end):
    text = ("Title\n\n" + CLEAN + BODY * 12 + flaw + BODY * 12 + "Total,,1\n").replace("\n", line_end)
    slowly = read(text)
    monkeypatch.setattr(delimited, "_QUICK_FROM_BYTES", 0)
    quickly = read(text)
    assert cells(quickly) == cells(slowly)
    assert describe(quickly) == describe(slowly)


def test_a_large_file_agrees_with_pandas():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(4000, 3)), columns=["a", "b", "y"])
    frame.loc[3500, "a"] = np.nan
    text = frame.to_csv(index=False)
    data = read(text)
    pd.testing.assert_frame_equal(data.table, pd.read_csv(io.StringIO(text)), rtol=1e-12)
    assert column(data, "a").missing == 1
    assert column(data, "a").mean == pytest.approx(frame["a"].mean(), rel=1e-12)


def test_a_quoted_line_end_between_two_blocks_is_not_taken_for_a_row():
    before = b"1,aaaaa\n" * (2**22 // 8 - 1) + b'2,"bbbb\n'
    content = before + b'3,cccc"\n' + b"4,ddddd\n" * 100
    assert len(before) == 2**22
    table = delimited._read_even_rows(pa.py_buffer(content), ",", 2)
    assert table is None or len(table) < content.count(b"\n")
