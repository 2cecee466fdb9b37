"""Tables that tools of this kind read wrongly without a word."""

import numpy as np
import pandas as pd
import pytest

import kwcore
from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.remarks import Kind
from kwcore.errors import InputError
from kwcore.formats.source import Source
from kwcore.formats.tables.data_file import read_cells, read_data
from kwcore.formats.tables.inspection import describe
from kwcore.model.matching.columns import match_rows
from tests.formats.reading import cells, column, read, said, shown_options, workbook

ROWS = 40
RANDOM = np.random.default_rng(0)
NEAR_50 = RANDOM.normal(50, 5, (ROWS, 4)).round(2)
ANSWERS = RANDOM.choice(["yes", "no"], ROWS)
MOODS = RANDOM.choice(["agree", "neutral", "disagree"], (ROWS, 2))


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def with_a(values):
    return pd.DataFrame({"a": values, "b": NEAR_50[:, 1], "y": ANSWERS}).to_csv(index=False)


@pytest.mark.parametrize("pools", [["good"] * 7 + ["fair"] * 5, ["good"] * 12])
def test_many_gaps_in_a_category_are_a_level(pools):
    pool, size = np.array(["NA"] * 28 + pools), NEAR_50[:, 0]
    data = read("pool,size,price\n" + lines(zip(pool, size, size + 50 * (pool != "NA"), strict=True)))
    model = kwcore.train(data, kwcore.Linear(), cost=1000, epsilon=0.001)
    assert model.schema.levels["pool"][0] == GAP_LEVEL
    assert column(data, "pool").missing == 28
    rows = pd.DataFrame({"pool": ["good", None, np.nan, "NA", ""], "size": 50})
    np.testing.assert_allclose(model.predict(rows), [100, 50, 50, 50, 50], atol=0.1)
    second = match_rows(
        model.signature, read("pool,size\ngood,50\nNA,50\nindoor,50\n" + "good,50\n" * 20, "")
    )
    np.testing.assert_allclose(model.predict(second.data)[:3], [100, 50, 50], atol=0.1)
    assert len(model.settings.changed(gaps="drop").examples(data)) == 12


def test_a_few_gaps_in_a_category_are_still_filled():
    data = read(with_a(["NA"] * 3 + ["red"] * 20 + ["blue"] * 17))
    assert kwcore.train(data, kwcore.Linear()).features == ("a=red", "b")


@pytest.mark.parametrize(
    "extra",
    [
        [
            "Is it good?,Is it cheap?,Would you buy it?",
            ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in "123"),
        ],
        ["Response,Response,Response"],
        [],
    ],
)
def test_a_surveys_questions_are_not_answers(extra):
    data = read("\n".join(["Q1,Q2,Q3", *extra, lines(np.column_stack([MOODS, ANSWERS]))]))
    assert (len(data), data.features, set(data.table["Q3"])) == (ROWS, ("Q1", "Q2"), {"yes", "no"})


@pytest.mark.parametrize(
    ("marks", "values", "target", "features"),
    [
        ("discrete\tdiscrete\tdiscrete\nclass\t\t", MOODS, "p", ("q", "r")),
        ("no yes\tc\tc\nclass", NEAR_50[:, :2], "p", ("q", "r")),
        ("d\tc\tc\nmeta\tclass\t", NEAR_50[:, :2], "q", ("r",)),
        ("discrete\tcontinuous\tcontinuous\n\t\t", NEAR_50[:, :2], "r", ("p", "q")),
    ],
)
def test_orange_declares_types_and_the_target(marks, values, target, features):
    text = f"p\tq\tr\n{marks}\n" + lines(np.column_stack([ANSWERS, values]), "\t")
    data = read(text)
    assert (len(data), data.target, data.features) == (ROWS, target, features)
    assert describe(read(text, **shown_options(data))) == describe(data)


@pytest.mark.parametrize("ticks", [["1,2", "3", "2,3", "1", "1,3"], ["1,2,4", "3", "2,3", "", "5"]])
def test_lists_of_ticked_answers_are_no_decimals(ticks):
    data = read(with_a(ticks * 8))
    assert cells(data)["a"][:3] == ticks[:3]
    assert "'a'" in data.warnings[0]
    assert cells(read(pd.DataFrame({"a": ticks * 8, "y": ANSWERS}).to_csv(index=False)))["a"][:3] == ticks[:3]


def test_a_column_with_the_other_decimal_mark_is_warned_of():
    assert "',' as a decimal mark in 'a'" in read(with_a(["2,1", "3", "3,2", "1"] * 10)).warnings[0]


@pytest.mark.parametrize("years", [[2019, 2020, 2021], [2021, 2020], [2000, 2005, 2015], [1980, 2000, 2020]])
def test_years_are_names_even_over_values_like_them(years):
    values = RANDOM.integers(1900, 2100, (ROWS, len(years)))
    rows = [[f"land{place}", *row] for place, row in enumerate(values)]
    assert list(read(lines([["land", *years], *rows])).table) == ["land", *map(str, years)]
    assert len(read(lines(rows))) == ROWS


def test_neighbouring_years_are_names_over_values_that_step_evenly_too():
    rows = [[f"land{row}", 1990 + row, 2000 + row, 2010 + row] for row in range(ROWS)]
    assert len(read(lines([["land", 2019, 2020, 2021], *rows]))) == len(read(lines(rows))) == ROWS


@pytest.mark.parametrize(
    ("values", "code"),
    [
        *((NEAR_50[:, 0], code) for code in (-999, -200, -1, 0)),
        (NEAR_50[:, 0] ** 3, -99),
        (np.arange(ROWS) % 5 + 1, 99),
    ],
)
def test_a_code_for_a_gap_is_named_and_can_be_treated_as_one(values, code):
    text = with_a(np.where(np.arange(ROWS) % 8, values, code))
    assert read(with_a(values)).warnings == ()
    assert (
        f"{code} stands far from the other values of 'a', in 5 cells"
        in read(text).remarks_of(Kind.GAP_CODE)[0].sentence
    )
    for missing in ([code], str(code), {"a": [code]}):
        data = read(text, missing=missing)
        assert (column(data, "a").missing, data.warnings) == (5, ())
    model = kwcore.train(data, kwcore.Linear())
    coded, empty = model.decision_values(pd.DataFrame({"a": [code, np.nan], "b": 50}))
    assert coded == empty


def test_two_codes_do_not_hide_each_other():
    assert column(read(with_a([-999, -998, *range(50, 56)] * 5)), "a").gap_codes == (-999, -998)


def test_words_can_count_as_missing():
    data = read(with_a(["refused", "refused", 3, 4] * 10), missing={"a": "refused"})
    assert cells(data)["a"][:4] == [None, None, 3, 4]


def test_values_beyond_a_limit_stay_numbers():
    data = read(with_a(["<0.05" if row % 3 == 0 else value for row, value in enumerate(NEAR_50[:, 0])]))
    assert "a" in data.features
    assert cells(data)["a"][:2] == [0.05, NEAR_50[1, 0]]
    assert "'<0.05' in 14 rows, read as the limit" in data.warnings[0]
    worded = read(with_a([value if row % 3 else "<LOD" for row, value in enumerate(NEAR_50[:, 0])]))
    assert (column(worded, "a").used, column(worded, "a").missing) == (True, 14)
    assert column(read(with_a([1, 2, 3, ">3"] * 10)), "a").type == "categorical"


@pytest.mark.parametrize("target", [ANSWERS.tolist(), NEAR_50[:, 0].tolist()])
def test_merged_names_hold_both_parts(target):
    def merge(book):
        for span in ("A1:B1", "C1:D1", "E1:E2"):
            book["S"].merge_cells(span)

    header = [["Before", None, "After", None, "y"], ["pulse", "mass"] * 2]
    data = read(
        workbook({"S": [*header, *([*row, y] for row, y in zip(NEAR_50, target, strict=True))]}, merge)
    )
    assert list(data.table) == ["Before pulse", "Before mass", "After pulse", "After mass", "y"]
    assert len(data) == ROWS


@pytest.mark.parametrize(
    ("name", "remarks"), [("remark", ["late", "odd", "ask", "?!"]), ("checked", ["x"] * 20)]
)
def test_a_column_that_is_hardly_filled_is_no_target(name, remarks):
    table = {"a": NEAR_50[:, 0], "b": NEAR_50[:, 1], "sold": ANSWERS, name: (remarks + [""] * ROWS)[:ROWS]}
    assert read(pd.DataFrame(table).to_csv(index=False)).target == "sold"


def test_a_table_on_its_side_is_warned_of_and_can_be_turned():
    genes = pd.DataFrame(RANDOM.normal(size=(200, 24)).round(3)).add_prefix("S").add_prefix("g", axis=0)
    text = genes.rename_axis("gene").to_csv()
    assert read(text).remarks_of(Kind.SIDEWAYS)
    counts = RANDOM.poisson(RANDOM.lognormal(4, 2, (200, 1)) * RANDOM.uniform(0.5, 2, 24))
    assert read_data(pd.DataFrame(counts)).remarks_of(Kind.SIDEWAYS)
    sheet = workbook({"S": [["gene", *genes], *genes.reset_index().to_numpy().tolist()]})
    for data in (
        read(text, "", transpose=True),
        read(sheet, "", transpose=True),
        read_data(genes, "", transpose=True),
    ):
        np.testing.assert_array_equal(data.table[list(data.features)], genes.T)
        assert (data.features, data.warnings) == (tuple(genes.index), ())

    header, body = text.split("\n", 1)
    data = read(f"A title\n{header}\nclass{',ill,well' * 12}\n{body}", transpose=True)
    assert (len(data), data.target, len(data.features)) == (24, "class", 200)
    assert cells(read("1,2,3\n4,5,6\n", transpose=True)) == {"column 1": [1, 2, 3], "column 2": [4, 5, 6]}
    with pytest.raises(InputError, match="always samples"):
        read("1 1:2\n", transpose=True)


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_a_number_cell_is_never_read_again_as_text(decimal):
    values = [1 + (2 * row + 1) / 1000 for row in range(ROWS - 1)]
    frame = pd.DataFrame({"a": [*values, "1,5"], "y": ANSWERS})
    sheet = workbook({"S": [["a", "y"], *frame.to_numpy().tolist()]})
    for data in (read(sheet, decimal=decimal), read_data(frame, decimal=decimal)):
        np.testing.assert_allclose(data.table["a"], [*values, 1.5], rtol=1e-15)


def test_the_index_of_joined_frames_is_neither_target_nor_feature():
    half = pd.DataFrame({"a": NEAR_50[:20, 0], "sold": ANSWERS[:20]})
    joined = pd.concat([half, half])
    named = joined.set_axis(list("pq") * 20)
    for content in (
        joined.to_parquet(),
        named.to_parquet(),
        joined.to_csv(),
        joined.reset_index().to_parquet(),
    ):
        assert (read(content).features, read(content).target) == (("a",), "sold")
    assert read(named.rename_axis("shop").to_parquet()).target == "sold"


@pytest.mark.parametrize(
    ("names", "encoding"), [("wiek,płeć", "cp1250"), ("yaş,şehir", "cp1254"), ("나이,소득", "cp949")]
)
def test_the_code_page_that_was_taken_is_told(names, encoding):
    content = f"{names}\n1,2\n3,4\n".encode(encoding)
    data = read(content)
    assert f"encoding {data.reading.encoding}, which gives " in said(data)
    assert list(read(content, encoding=encoding).table) == names.split(",")


def test_cells_and_names_can_be_had_as_they_were_typed():
    file = Source("file", b'" a\nb",y\n1.10,NA\n2E2,1\n')
    typed = read_cells(file, read_data(file).reading)
    assert typed.to_dict("list") == {"a b": ["1.10", "2E2"], "y": ["NA", "1"]}
    assert typed.attrs["headers"] == {"a b": " a\nb", "y": "y"}
