"""Every kind of model on every kind of data: each export predicts as the model does, or refuses."""

import re
import warnings
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import kwcore
from kwcore import Additive, InputError, Polynomial
from kwcore.export.calculator.book import calculator_file
from kwcore.export.formula.writing import formula
from kwcore.export.libsvm_files import libsvm_files
from kwcore.formats.source import Source
from kwcore.model.threshold import Threshold
from kwcore.space.additive.links import LINKS
from tests.export.formulas import run_python, run_readme, run_sql
from tests.export.spreadsheets import pasted, recalculated, results_of

rng = np.random.default_rng(0)
ROWS = 150
TABLE = pd.DataFrame(
    {
        "size": rng.normal(10, 2, ROWS).round(2),
        "pay": rng.lognormal(3, 1, ROWS).round(2),
        "town": rng.choice(["Ayr", "Bath", "Évry"], ROWS),
        "mood": rng.choice(["Low", "Medium", "High", None], ROWS),
        "note": [" ".join(rng.choice(["good", "bad", "late", "kind", "dear"], 2)) for _ in range(ROWS)],
        "start": (
            pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.choice([8, 17, 41, 192], ROWS), "h")
        ).astype(str),
    }
)
SIGNAL = (
    (TABLE["size"] - 10) * (np.log(TABLE.pay) - 2.5) / 2 + (TABLE.town == "Bath") + rng.normal(0, 0.2, ROWS)
)
TABLE.loc[[1, 40], "size"] = TABLE.loc[[2, 41], "town"] = None
TABLE.loc[[3, 42], "pay"] = -999
NEW = TABLE[:10].copy()
NEW.loc[4:7, "town"], NEW.loc[8:9, ["size", "pay"]] = (
    ["ÉVRY", " ayr", "Bath", "évry"],
    [[25, 0.01], [-3, 900]],
)

TARGETS = {
    "two": np.where(SIGNAL.quantile(0.7) < SIGNAL, "yes", "no"),
    "three": pd.qcut(SIGNAL, 3, labels=["a", "b", "c"]).astype(str),
    "number": SIGNAL,
    "spending": SIGNAL.clip(lower=0),
    "long tail": np.exp(SIGNAL / 1.5 + (TABLE["size"].fillna(10) - 10) / 2),
}
STEPS = [
    {"step": "ratio", "of": ["pay", "size"]},
    {"step": "merge", "of": "town", "levels": ["Bath"]},
    *({"step": part, "of": "start"} for part in ("weekday", "hour")),
]
# The columns, the options of reading, and those of training.
DATA = {
    "numbers": (["size", "pay"], {}, {}),
    "categories": (["size", "pay", "town", "mood"], {}, {}),
    "text": (["size", "pay", "note"], {"types": {"note": "text"}}, {}),
    "made columns": (["size", "pay", "town", "start"], {"steps": STEPS}, {}),
    "unskew": (["size", "pay", "town"], {}, {"unskew": True}),
    "class weights": (["size", "pay", "town"], {}, {"class_weights": "balanced", "probability": True}),
}
MODELS = {
    "c-svc": ("two", Polynomial(), {}),
    "nu-svc": ("three", Polynomial(), {"svm_type": "nu-svc", "nu": 0.4}),
    "one-class": ("number", Polynomial(), {"svm_type": "one-class"}),
    "epsilon-svr": ("number", Polynomial(), {}),
    "nu-svr": ("number", Polynomial(), {"svm_type": "nu-svr"}),
    "landmarks": ("three", Polynomial(), {"solver": "landmarks"}),
    "threshold": ("two", Polynomial(), {"probability": True}),
    "imported from LIBSVM": ("two", Polynomial(), {}),
    "imported from scikit-learn": ("two", None, {}),
    "additive": ("two", Additive(), {}),
    "additive of three": ("three", Additive(), {}),
    "additive identity": ("number", Additive(), {}),
    "additive non-negative": ("spending", Additive(), {}),
    "additive exponential": ("long tail", Additive(), {}),
}


def exists(kind, data):
    target, kernel, options = MODELS[kind]
    if kernel is None:
        return data in ("numbers", "categories", "class weights")
    if data == "class weights":
        return target in ("two", "three") and "svm_type" not in options
    return not (data == "text" and (kernel.is_learned or "solver" in options))


CASES = [case for case in product(MODELS, DATA) if exists(*case)]
EVERY_CASE = pytest.mark.parametrize(("kind", "data"), CASES)


@cache
def case(kind, data):
    """The model, new rows as a file has them, and its predictions."""
    (target, kernel, options), (columns, reading, training) = MODELS[kind], DATA[data]
    rows, table = NEW[columns], TABLE[columns].assign(y=TARGETS[target])
    if kernel is None:
        filled = make_pipeline(SimpleImputer(), StandardScaler())
        encoder = make_column_transformer(
            (filled, columns[:2]), (OneHotEncoder(handle_unknown="ignore"), columns[2:])
        )
        svm = SVC(kernel="poly", degree=2, coef0=1, class_weight=training.get("class_weights"))
        table, rows = table.dropna(subset=columns[2:]), rows.dropna(subset=columns[2:])
        rows = rows[rows.town.isin(TABLE.town)] if "town" in rows else rows
        model = kwcore.from_sklearn(make_pipeline(encoder, svm).fit(table[columns], table.y))
        return model, rows, model.predict(rows)
    read = kwcore.read_data(table, "y", missing={"pay": [-999]}, **reading)
    model = kwcore.train(read, kernel, **options | training)
    if kind == "threshold":
        model = replace(
            model, threshold=Threshold(1, 1.01 * model.probabilities(rows).yes.quantile(0.3, "lower"))
        )
    if kind == "imported from LIBSVM":
        files = {name: Source(name, content) for name, content in libsvm_files(model, read).items()}
        model = kwcore.read_model(files["svm.model"], files.get("svm.range"))
        sparse = kwcore.read_data(files["rows.txt"]).sparse
        rows = pd.DataFrame(sparse.values[:10].toarray(), columns=sparse.names)
    return model, rows, model.predict(rows)


def splits_text(model):
    return bool(model.schema.split_columns)


def assert_same(predictions, expected, tolerance=1e-9):
    if expected.dtype == float:
        np.testing.assert_allclose(
            np.array(predictions, dtype=float), expected, rtol=tolerance, atol=tolerance
        )
    else:
        assert list(predictions) == expected.tolist()


def test_the_cases_hold_what_they_are_meant_to():
    models = [case(kind, data)[0] for kind, data in CASES]
    assert {model.link.name for model in models} == set(LINKS)
    assert case("additive identity", "categories")[0].decision().has_pairs
    assert case("c-svc", "categories")[0].schema.levels["mood"][-3:] == ("Low", "Medium", "High")
    assert case("c-svc", "unskew")[0].scaler.reshaping.steps
    model, rows, predictions = case("threshold", "categories")
    assert (predictions != replace(model, threshold=None).predict(rows)).any()


@EVERY_CASE
def test_python(kind, data):
    model, rows, expected = case(kind, data)
    assert_same(run_python(formula(model), rows)[1], expected)


@EVERY_CASE
def test_sql(engine, kind, data):
    model, rows, expected = case(kind, data)
    if splits_text(model):
        with pytest.raises(InputError, match="cannot split text"):
            formula(model).sql(dialect=engine[0])
    else:
        assert_same(run_sql(formula(model), rows, engine)[1], expected)


@EVERY_CASE
def test_libsvm_files(tmp_path, kind, data):
    model, rows, expected = case(kind, data)
    if model.kernel.is_learned:
        with pytest.raises(InputError, match="Train with a linear, polynomial"):
            libsvm_files(model)
        return
    with warnings.catch_warnings(action="ignore"):
        files = libsvm_files(model, kwcore.read_data(rows, "", undo="all"))
    predictions = run_readme(tmp_path, files)
    if model.classes:
        key = files["README.txt"].decode().partition("Label  Class")[2]
        classes = dict(zip(map(float, re.findall(r"(?m)^ *(-?\d+)", key)), model.classes, strict=False))
        predictions = map(classes.get, predictions)
    assert_same(predictions, expected, tolerance=2e-4)  # svm-scale keeps six digits


@EVERY_CASE
def test_the_model_file(tmp_path, kind, data):
    model, rows, expected = case(kind, data)
    kwcore.save(replace(model, validate=None), tmp_path / "model")
    assert_same(kwcore.load(tmp_path / "model").predict(rows), expected)


def with_real_dates(rows):
    """Half of them, as a spreadsheet turns them into numbers when they are pasted."""
    if "start" not in rows:
        return rows
    return rows.assign(start=[pd.Timestamp(text) if at % 2 else text for at, text in enumerate(rows.start)])


@pytest.fixture(scope="module")
def calculators(tmp_path_factory):
    cases = {each: case(*each) for each in CASES if not splits_text(case(*each)[0])}
    workbooks = {
        key: pasted(calculator_file(model, rows=len(rows)), with_real_dates(rows))
        for key, (model, rows, _) in cases.items()
    }
    return recalculated(tmp_path_factory.mktemp("calculators"), workbooks)


@EVERY_CASE
def test_the_calculator(calculators, kind, data):
    model, rows, expected = case(kind, data)
    if splits_text(model):
        with pytest.raises(InputError, match="cannot split the text"):
            calculator_file(model)
        return
    predictions = results_of(calculators[kind, data], len(rows))[0].Prediction
    assert_same(
        predictions.map({"usual": 1, "outlier": -1}) if kind == "one-class" else predictions, expected
    )
