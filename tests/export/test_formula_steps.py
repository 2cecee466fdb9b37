"""The exports repeat the steps that shaped the table, and find a text's words or say that they cannot."""

import csv
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from kwcore import RBF, InputError, Linear, Polynomial, expand, read_data, train
from kwcore.data.shaping.steps import MAX_STEPS
from kwcore.export.formula.spelling import spellings_of
from kwcore.export.formula.writing import formula
from kwcore.export.libsvm_files import libsvm_files
from kwcore.formats.source import load
from tests.export.formulas import run_python, run_readme, run_sql
from tests.worded import mixed

rng = np.random.default_rng(0)
DAYS = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 1200, 80), "D")
TABLE = pd.DataFrame(
    {
        "water": rng.choice([-999, 0, 3, 7, 12], 80),
        "cement": rng.integers(-2, 6, 80),
        "pay": [f"${each:,.2f}" for each in rng.uniform(500, 9000, 80)],
        "cost": [f"{each:,.1f}" for each in rng.uniform(500, 9000, 80)],
        "town": rng.choice(["Ayr", "AYR ", "Bath", "Cork", "NA"], 80),
        "genes": rng.choice(["AA", "Aa", "aa"], 80),
        "poured": [*DAYS[2:].strftime("%Y-%m-%d"), "", "2023-02-30"],
        "sold": [*DAYS[:1:-1].strftime("%d/%m/%Y"), "NA", "Mar 2022"],
        "y": rng.normal(size=80),
    }
)
STEPS = [
    {"step": "keep", "of": "cement", "high": 4},
    {"step": "rename", "of": "water", "name": "w"},
    {"step": "ratio", "of": ["w", "cement"], "name": "ratio"},
    {"step": "log", "of": "ratio"},
    {"step": "difference", "of": ["pay", "ratio"]},
    {"step": "sum", "of": ["w", "cement"]},
    {"step": "product", "of": ["w", "cement"]},
    {"step": "rename", "of": "pay", "name": "wage"},
    {"step": "merge", "of": "cost", "low": 2000, "high": 6000},
    {"step": "merge", "of": "town", "levels": ["Ayr"]},
    {"step": "merge", "of": "genes", "levels": ["Aa"]},
    {"step": "year", "of": "poured", "name": "year"},
    {"step": "merge", "of": "year", "levels": [2022]},
    {"step": "month", "of": "poured", "name": "month"},
    {"step": "merge", "of": "month", "levels": ["01 Jan", "07 Jul"]},
    *({"step": part, "of": "sold"} for part in ("year", "month", "weekday")),
]
OPTIONS = {"target": "y", "steps": STEPS, "missing": {"water": [-999]}}


@pytest.fixture(scope="module")
def shaped(tmp_path_factory):
    path = tmp_path_factory.mktemp("shaped") / "file.csv"
    TABLE.to_csv(path, index=False)
    data = read_data(path, **OPTIONS)
    assert len(data.features) == 16
    return path, data, train(data, Polynomial())


def test_formulas_shape_the_files_own_columns(engine, shaped):
    path, data, model = shaped
    written, spellings = formula(model), spellings_of(data, load(path), OPTIONS)
    expected = model.predict(read_data(path, **OPTIONS | {"steps": STEPS[1:]}))
    rows = list(csv.DictReader(path.read_text().splitlines()))
    for _, predictions in run_python(written, rows, spellings), run_sql(written, path, engine, spellings):
        np.testing.assert_allclose(predictions, expected, atol=1e-9)
    assert "Trained only on rows where cement is 4 or less" in written.sql()
    with pytest.raises(Exception, match="Not an ISO date: 31/12/1999"):
        run_sql(written, TABLE.assign(sold="31/12/1999"), engine, spellings)


def test_libsvm_gets_the_shaped_rows(tmp_path, shaped):
    _, data, model = shaped
    files = libsvm_files(model, data)
    assert b"'ratio' is 'w' divided by 'cement'" in files["README.txt"]
    np.testing.assert_allclose(run_readme(tmp_path, files), model.predict(data), atol=1e-4)


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(), RBF()], ids=lambda kernel: kernel.name)
def test_python_finds_the_words_and_the_others_say_that_they_cannot(tmp_path, kernel):
    table = mixed(60, fillers=30).assign(ticks=rng.choice(["a b;c", "c; D", "a b", "d;e;c"], 60))
    table.loc[6:9, "review"] = ["Can’t be GOOD", "can't 美味しい", "美味 NA na", "NA"]
    data = read_data(table, "mood", types={"review": "text", "ticks": "text"})
    model = train(data, kernel, min_count=2)
    written = formula(model, max_degree=2)
    decisions, _ = run_python(written, table)
    np.testing.assert_allclose(decisions[:, 0], expand(model, max_degree=2).evaluate(table), atol=1e-9)
    with pytest.raises(InputError, match="SQL cannot split text"):
        written.sql()
    files = libsvm_files(model, data)
    assert b"LIBSVM cannot split text" in files["README.txt"]
    assert (run_readme(tmp_path, files) > 0).tolist() == (model.predict(data) == "pleased").tolist()


@pytest.fixture(scope="module")
def chained():
    names = ["cement", *(f"n{at}" for at in range(MAX_STEPS))]
    steps = [{"step": "sum", "of": [old, "water"], "name": new} for old, new in pairwise(names)]
    table = TABLE[["water", "cement", "y"]]
    data = read_data(table, "y", steps=steps, drop=names[1:-1], missing={"water": list(range(-999, -950))})
    model = train(data, Linear())
    return formula(model), table, model.predict(table)


def test_the_longest_chain_of_steps_and_many_codes_for_gaps_run_in_every_database(engine, chained):
    written, table, expected = chained
    np.testing.assert_allclose(run_sql(written, table, engine)[1], expected, atol=1e-9)


def test_the_hour_is_read_from_the_files_own_times(tmp_path, engine):
    times = DAYS + pd.to_timedelta(rng.integers(0, 24 * 60, 80), "min")
    table = TABLE[["y"]].assign(iso=times.astype(str), spoken=times.strftime("%d/%m/%Y %I:%M %p"))
    table.loc[:1, "iso"] = ["2022-03-04", "2022-03-04 1:30 pm"]
    table.to_csv(path := tmp_path / "file.csv", index=False)
    options = {"target": "y", "steps": [{"step": "hour", "of": name} for name in ("iso", "spoken")]}
    data = read_data(path, **options)
    model = train(data, Linear())
    written, spellings = formula(model), spellings_of(data, load(path), options)
    for _, predictions in run_python(written, table, spellings), run_sql(written, path, engine, spellings):
        np.testing.assert_allclose(predictions, model.predict(data), atol=1e-9)
    with pytest.raises(Exception, match="2030-01-01 11:15 pm"):
        run_sql(written, table.assign(iso="2030-01-01 11:15 pm"), engine, spellings)
