"""Workbooks, DataFrames, Parquet and ARFF."""

import datetime
import decimal
import io
import json

import numpy as np
import pandas as pd
import pytest
import xlwt

from kwcore.errors import InputError
from kwcore.formats.tables.data_file import read_data
from kwcore.formats.tables.inspection import describe
from tests.formats.reading import cells, column, read, said, shown_options, workbook

ROWS = [["a", "y"], [1.234, "no"], [0.1 + 0.7, "yes"], [3, "no"]]
ARFF = """% A comment
@RELATION 'a test'
@attribute 'leaf size' REAL % in cm
@attribute care {none, 'so, so', NA, 5%}
@attribute seen date "yyyy-MM-dd"
@attribute class {0,1}
@data
"""


def test_a_cover_sheet_is_passed_over_and_any_sheet_can_be_chosen():
    content = workbook(
        {"About": [["Our data"]], "Data": [["Title"], [], *ROWS], "More": [["b", "y"], [7, 1]]}
    )
    data = read(content)
    assert cells(data) == {"a": [1.234, 0.1 + 0.7, 3], "y": ["no", "yes", "no"]}
    assert (data.reading.sheet, data.reading.sheets) == ("Data", ("About", "Data", "More"))
    assert describe(read(content, **shown_options(data))) == describe(data)
    assert cells(read(content, sheet="More")) == {"b": [7], "y": [1]}
    with pytest.raises(InputError, match="'About', 'Data', 'More'"):
        read(content, sheet="Other")


def as_xls(sheets, file):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for (row, place), value in np.ndenumerate(np.array(rows, dtype=object)):
            sheet.write(row, place, value)
    book.save(file)


def as_ods(sheets, file):
    with pd.ExcelWriter(file, engine="odf") as book:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(book, sheet_name=name, header=False, index=False)


@pytest.mark.parametrize("write", [as_xls, as_ods])
def test_other_workbooks_read_as_xlsx_does(write):
    file = io.BytesIO()
    write({"About": [["Our data"]], "Data": [["Title", None], *ROWS], "気温": [["b", "y"], [7, 1]]}, file)
    content = file.getvalue()
    assert cells(read(content)) == {"a": [1.234, 0.1 + 0.7, 3], "y": ["no", "yes", "no"]}
    assert cells(read(content, sheet="気温")) == {"b": [7], "y": [1]}
    with pytest.raises(InputError, match="damaged"):
        read(content[: len(content) // 2])


def test_kinds_of_cell_in_a_sheet():
    def dress(book):
        book["S"]["B2"].number_format = "0%"
        book["S"].merge_cells("E2:E3")

    rows = [
        ["day", "share", "typed", "flag", "group", 2024],
        [datetime.date(2024, 1, 2), 0.25, "1,5", True, "a", 1],
        [datetime.datetime(2024, 1, 3, 9, 30), "#DIV/0!", 1.234, False, None, 0],
        [datetime.date(2024, 1, 4), 0.5, "2,75", True, "b", 1],
    ]
    assert cells(read(workbook({"S": rows}, dress))) == {
        "day": ["2024-01-02", "2024-01-03 09:30:00", "2024-01-04"],
        "share": [0.25, None, 0.5],
        "typed": [1.5, 1.234, 2.75],
        "flag": ["True", "False", "True"],
        "group": ["a", "a", "b"],
        "2024": [1, 0, 1],
    }


def test_merged_headers_name_each_column_below_them():
    def merge(book):
        for span in ("A1:E1", "A2:A3", "B2:C2", "D2:E2"):
            book["S"].merge_cells(span)

    rows = [["Trees"], ["age", "Leaf", None, "Root"], [None, "long", "wide", "long", "wide"]]
    data = read(workbook({"S": [*rows, [9, 2, 7, 4, 1], [3, 8, 1, 5, 6]]}, merge))
    assert list(data.table.columns) == ["age", "Leaf long", "Leaf wide", "Root long", "Root wide"]


def test_unusable_workbooks_are_refused():
    far = workbook({"S": ROWS}, lambda book: [book["S"].cell(99 * n, 9 * n, "x") for n in range(1, 999)])
    for content, cause in [
        (workbook({"S": ROWS})[:-40], "damaged"),
        (workbook({"S": []}), "nothing"),
        (far, "cells"),
    ]:
        with pytest.raises(InputError, match=cause):
            read(content)


def mixed_frame():
    return pd.DataFrame(
        {
            "flag": [True, False, True],
            "level": pd.Categorical([10, 2, None]),
            "count": pd.array([1, None, 3], dtype="Int64"),
            "maybe": pd.array([True, None, False], dtype="boolean"),
            "when": pd.to_datetime(["2024-01-02", None, "2024-01-04"]),
            "typed": ["1.5", " ", "2"],
            "money": [decimal.Decimal("1.25"), None, decimal.Decimal(3)],
            "lists": [[1], [2, 3], None],
            "y": ["b", "a", None],
        },
        index=[7, 3, 3],
    )


@pytest.mark.parametrize("through", [read_data, lambda frame: read(frame.to_parquet(index=False))])
def test_a_frames_types_are_kept(through):
    frame = mixed_frame()
    data = through(frame)
    found = cells(data)
    assert found["flag"] == ["True", "False", "True"]
    assert found["maybe"] == ["True", None, "False"]
    assert (found["count"], found["typed"], found["money"]) == ([1, None, 3], [1.5, None, 2], [1.25, None, 3])
    assert [entry.name for entry in data.columns if entry.type == "other"] == ["when", "lists"]
    assert data.table.index.tolist() == [0, 1, 2]
    assert "1 row with no 'y'" in said(data)
    assert json.loads(json.dumps(describe(data), allow_nan=False))["rows"] == 3
    pd.testing.assert_frame_equal(frame, mixed_frame())


def test_declared_levels_are_sorted_as_numbers():
    assert read_data(mixed_frame()).table["level"].cat.categories.tolist() == ["2", "10"]


def test_a_frames_names_become_distinct_text_and_its_values_are_copied():
    frame = pd.DataFrame(np.array([[1.0, 2, 3, 0], [4, 6, 5, 1]]), columns=[0, "a", "a", 1.5])
    data = read_data(frame, 0)
    frame.iloc[0, 1] = 99
    assert (data.target, data.features) == ("0", ("a", "a (2)", "1.5"))
    assert cells(data)["a"] == [2, 6]


def test_bad_frames_are_refused():
    with pytest.raises(InputError, match="no rows"):
        read_data(pd.DataFrame({"a": []}))
    with pytest.raises(InputError, match="row 2, column 'a'"):
        read_data(pd.DataFrame({"a": [1, np.inf], "y": [0, 1]}))
    with pytest.raises(InputError, match="cut short"):
        read(mixed_frame().to_parquet()[:-20])


def test_arff_keeps_its_declared_levels():
    rows = "1.5,none,2024-01-02,0\n?, 'so, so' ,?,1, {2}\n% gap\n3,NA,2024-01-03,?\n4,5%,2024-01-04,1\n"
    data = read(ARFF + rows)
    assert cells(data)["leaf size"] == [1.5, None, 3, 4]
    assert cells(data)["care"] == ["none", "so, so", "NA", "5%"]
    assert cells(data)["class"] == ["0", "1", None, "1"]
    assert (data.target, column(data, "seen").type, data.reading.format) == ("class", "other", "arff")
    assert "weights" in said(data)


def test_sparse_arff_leaves_out_zeros_and_first_levels():
    data = read(ARFF + "{0 2.5, 1 'so, so'}\n{3 1}\n{}\n")
    assert cells(data)["leaf size"] == [2.5, 0, 0]
    assert cells(data)["care"] == ["so, so", "none", "none"]
    assert cells(data)["class"] == ["0", "1", "0"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ARFF + "1,none,?\n", "line 8: the row has 3 values"),
        (ARFF + "1,much,?,0\n", "line 8: 'much' is not among"),
        (ARFF + "{9 1}\n", "line 8: a sparse row"),
        (ARFF, "no rows"),
        (ARFF.removesuffix("@data\n"), "cut short"),
        (ARFF.replace("REAL", "relational"), "line 3"),
    ],
)
def test_bad_arff_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
