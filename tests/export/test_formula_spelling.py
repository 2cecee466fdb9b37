"""Both formulas take the training file as it is written, whatever the reader tidied."""

import csv

import numpy as np
import pandas as pd
import pytest

from kwcore import Polynomial, read_data, train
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
