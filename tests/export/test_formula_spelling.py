"""Both formulas take the training file as it is written, whatever the reader tidied."""

import csv
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest

from kwcore import Additive, Polynomial, read_data, train
from kwcore.export.formula.spelling import spellings_of
from kwcore.export.formula.writing import formula
from kwcore.formats.source import load
from tests.export.formulas import run_python, run_sql

rng = np.random.default_rng(0)
AMOUNTS = rng.uniform(-2e4, 2e6, 60).round(2)


def drawn(*cells):
    return rng.permutation(np.resize(cells, 60))


def with_cells(column, *cells):
    return [*column[: -len(cells)], *cells]


PLAIN = list(map(str, AMOUNTS))
FILES = {
    "numbers": {
        "thousands": [f"{amount:,.2f}" for amount in AMOUNTS],
        "money": [f"(${-amount:,.0f})" if amount < 0 else f"${amount:,.0f}" for amount in AMOUNTS - 1e6],
        "weight": with_cells([f"{amount / 1e4:.1f} kg" for amount in AMOUNTS], "12-", "3 or 4", "#DIV/0!"),
        "gaps": with_cells(PLAIN, " ", "NA", "", "?", "NaN"),
        "wide digits": with_cells(PLAIN, "１２３４５６７８９０", "−5", " 7 "),
        "codes": with_cells([f"{50 + amount / 1e6:.2f}" for amount in AMOUNTS], *["-999"] * 7),
    },
    "decimal commas": {
        "plain": [text.replace(".", ",") for text in PLAIN],
        "grouped": [f"{amount:,.2f} EUR".translate(str.maketrans(".,", ",.")) for amount in AMOUNTS[::-1]],
        "whole": drawn("1", "2", "30"),
    },
    "levels": {
        "city": drawn("New  York", "New\tYork", "New\nYork", "New\xa0York", " Rome", "ROME.", "Rome", "Rome"),
        "accents": with_cells(drawn("Zu\u0308rich", "Zürich", "ÅRE", "Åre", "O'Neil"), "NA", ""),
        "answer": drawn("Yes", "No"),
        "flag": with_cells(drawn("TRUE", "FALSE"), ""),
        "genes": drawn("AA", "Aa", "aa"),
        "zip": drawn("01234", "02134", "10001"),
        "pool": drawn("NA", "NA", "good", "fair"),
    },
    "names": {
        "two\nlines": PLAIN,
        "two\r\nmore": PLAIN[1:] + PLAIN[:1],
        "two  spaces": drawn("a", "b"),
        " outer ": drawn("1", "2.5", "7"),
        "a long name " * 8 + "at last": drawn("3", "4.5"),
        "source": drawn("x", "y", "z"),
        "u_source": PLAIN[::-1],
    },
}
LONG = "a class whose name is longer than PostgreSQL keeps of any name, number "


@pytest.mark.parametrize("kind", FILES)
def test_the_training_file_gives_the_models_values(tmp_path, engine, kind):
    path, separator = tmp_path / "file.csv", ";" if kind == "decimal commas" else ","
    table = pd.DataFrame(FILES[kind]).assign(y=np.resize([f"{LONG}{at}" for at in "123"], 60))
    table.to_csv(path, index=False, sep=separator, encoding="utf-8" if kind == "names" else "utf-8-sig")
    data = read_data(path, "y")
    assert len(data.features) == len(FILES[kind])
    model = train(data, Polynomial())
    written, spellings = formula(model), spellings_of(data, load(path), {})
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=separator))
    expected = np.column_stack([model.decision_values(data, pair) for pair in model.class_pairs])
    for decisions, predictions in (
        run_python(written, rows, spellings),
        run_sql(written, path, engine, spellings),
    ):
        np.testing.assert_allclose(decisions, expected, atol=1e-9)
        assert predictions == model.predict(data).tolist()
    if kind == "decimal commas":  # in a column that is numeric by now, a point is no thousands mark
        np.testing.assert_allclose(run_sql(written, data.table, engine, spellings)[0], expected, atol=1e-9)


def test_part_of_a_number_is_never_taken_for_all_of_it(engine):
    written = formula(train(read_data(pd.DataFrame({"pay": AMOUNTS, "y": AMOUNTS > 1e6}), "y")))
    rows = pd.DataFrame({"pay": ["41,271.30"]})
    assert "must be numeric" in written.sql()
    with pytest.raises(Exception, match=r"41,271\.30"):
        run_sql(written, rows, engine)
    with pytest.raises(ValueError, match=r"41,271\.30"):
        run_python(written, rows)


def trained_on(tmp_path, cells, separator=",", kernel=None):
    """The model of a file with these cells in `x`, its formula, and their spellings."""
    path = tmp_path / "file.csv"
    pd.DataFrame({"x": cells, "y": np.arange(60) % 7 / 9 + pd.factorize(np.array(cells))[0]}).to_csv(
        path, index=False, sep=separator
    )
    data = read_data(path, "y", undo="all")
    model = train(data, kernel or Polynomial(), svm_type="epsilon-svr")
    return model, formula(model), spellings_of(data, load(path), {})


@pytest.mark.parametrize(
    ("style", "readable", "unreadable"),
    [
        (
            "${:,.2f}",
            {"$12.5": 12.5, "1,234,567": 1234567, " -$3 ": -3, "1,00,000": 1e5, "n/a": np.nan, "": np.nan},
            [
                "12,5",
                "1,2345",
                "1.003,50",
                "0,125",
                "1234,567",
                ",500",
                "5$5",
                "¥9000",
                "twelve",
                "inf",
                "１２",
            ],
        ),
        ("{:.1f} kg", {"7kg": 7, "12": 12}, ["12 5", "12 g", "12kg500", "3,5 kg"]),
        ("{:_.2f}", {"1.234,5": 1234.5, "0,5": 0.5, "1.500": 1500}, ["1.5", "1,234.5", "12.50"]),
    ],
    ids=["dollars", "a unit", "decimal commas"],
)
def test_a_number_is_read_as_it_was_meant_or_named_in_an_error(tmp_path, engine, style, readable, unreadable):
    cells = [style.format(amount) for amount in np.abs(AMOUNTS)]
    if is_european := "_" in style:
        cells = [cell.translate(str.maketrans("_.", ".,")) for cell in cells]
    model, written, spellings = trained_on(tmp_path, cells, ";" if is_european else ",")
    expected = model.predict(pd.DataFrame({"x": list(readable.values())}))
    for run in (run_python, partial(run_sql, engine=engine)):
        predictions = run(written, pd.DataFrame({"x": list(readable)}), spellings=spellings)[1]
        np.testing.assert_allclose(predictions, expected, rtol=1e-12)
        for text in unreadable:
            with pytest.raises(Exception, match=re.escape(text)):
                run(written, pd.DataFrame({"x": [text]}), spellings=spellings)


@pytest.mark.filterwarnings("ignore:The model does not know")
@pytest.mark.parametrize("kernel", [Polynomial(), Additive()], ids=lambda kernel: kernel.name)
@pytest.mark.parametrize(
    ("levels", "texts"),
    [
        (["ÉCOLE", "Straße", "Москва", "ΟΔΟΣ"], ["école", "STRASSE", "МОСКВА", "οδος", "ecole", "Stra"]),
        (["New York", "Newyork ", "a b c", "z"], ["new   york", "NEWYORK", "New\xa0York", "a bc", "A\tB  C"]),
        (["AA", "Aa", "aa"], ["AA", "aa", "aA", "Aa"]),
        (["1", "2.5", "10", "many"], ["1.00", "+1", "010", "2.50", "1e", "1.0.0", "3", "true"]),
        (["Ayr", "", "Bath"], ["", "NA", "Rome", "Ayr", "Bath"]),
    ],
    ids=["letters", "spaces", "genes", "numbers", "gaps as a level"],
)
def test_a_level_is_known_exactly_when_the_model_knows_it(tmp_path, engine, kernel, levels, texts):
    model, written, spellings = trained_on(tmp_path, np.resize([*levels, levels[-1]], 60), kernel=kernel)
    rows = pd.DataFrame({"x": texts})
    assert len(set(model.predict(rows).round(6))) > 2
    for _, predictions in run_python(written, rows, spellings), run_sql(written, rows, engine, spellings):
        np.testing.assert_allclose(predictions, model.predict(rows), rtol=1e-12)


def test_no_name_in_the_table_is_taken_for_one_of_the_querys_own(engine):
    names = [
        "source_row",
        "scored",
        "the table's row",
        "the scored row",
        "step 1",
        "data",
        "distance",
        "c_data",
    ]
    table = pd.DataFrame(rng.normal(size=(60, len(names))), columns=names)
    model = train(read_data(table.assign(y=AMOUNTS > 1e6), "y"))
    assert run_sql(formula(model), table, engine)[1] == model.predict(table).tolist()
