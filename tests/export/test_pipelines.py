"""A pipeline that treats each column alone is an ordinary model: it explains, saves and exports raw rows."""

import csv

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, RobustScaler, StandardScaler
from sklearn.svm import SVC

import kwcore
from kwcore.analysis.effects.rows import vectors_as_data
from kwcore.export.formula.writing import formula
from kwcore.export.libsvm_files import libsvm_files
from kwcore.model.matching.columns import match_rows
from tests.export.formulas import run_python, run_readme, run_sql

rng = np.random.default_rng(0)
WHOLE = pd.DataFrame(
    {
        "town": rng.choice(["Ayr", "Bath", "Cork", "Derry"], 60),
        "age": rng.integers(0, 9, 60) * 7.0,
        "deck": rng.integers(1, 4, 60),
        "pay": rng.lognormal(8, 0.5, 60),
        "sex": rng.choice(["f", "m"], 60),
    }
)
GAPPY = WHOLE.mask(rng.random(WHOLE.shape) < 0.1)
NEW = GAPPY.replace({"town": "Derry", "deck": 3}, {"town": "Rome", "deck": 9})
Y = np.where((WHOLE.age > 25) == (WHOLE.town == "Bath"), "yes", "no")
NUMBERS, LEVELS = ["pay", "age"], ["sex", "deck", "town"]
ROUNDING = {"rtol": 1e-9, "atol": 1e-9}

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories")


def by_type(numbers, levels):
    return make_column_transformer((make_pipeline(*numbers), NUMBERS), (make_pipeline(*levels), LEVELS))


def any_level(**options):
    return OneHotEncoder(handle_unknown="ignore", **options)


FILLED = SimpleImputer(strategy="median"), StandardScaler()
COMMONEST = SimpleImputer(strategy="most_frequent")
# The steps, the rows that they are fitted on, and the rows that they are tried on.
PIPELINES = {
    "filled": ([by_type(FILLED, [COMMONEST, any_level()])], GAPPY, NEW),
    "gaps as a level": ([by_type(FILLED[::-1], [any_level()])], GAPPY, NEW),
    "gaps never seen": ([by_type(FILLED, [any_level(drop="first")])], WHOLE, NEW),
    "zero as a gap": ([by_type([SimpleImputer(missing_values=0)], [OneHotEncoder()])], WHOLE, WHOLE),
    "scaled indicators": (
        [by_type(FILLED, [COMMONEST, OneHotEncoder(drop="if_binary", sparse_output=False)]), MinMaxScaler()],
        GAPPY,
        GAPPY,
    ),
    "selected": ([by_type(FILLED, [any_level()]), SelectKBest(k=6)], GAPPY, NEW),
    "the rest passed": (
        [
            make_column_transformer(
                (OneHotEncoder(drop="first"), make_column_selector(dtype_exclude="number")),
                (RobustScaler(), [3]),
                remainder="passthrough",
            )
        ],
        WHOLE,
        WHOLE,
    ),
}


@pytest.fixture(scope="module", params=PIPELINES)
def fitted(request):
    steps, training, rows = PIPELINES[request.param]
    pipeline = make_pipeline(*steps, SVC(kernel="poly", degree=2, coef0=1)).fit(training, Y)
    model = kwcore.from_sklearn(pipeline)
    assert list(model.features) == list(pipeline[:-1].get_feature_names_out())
    return model, rows, pipeline.decision_function(rows)


def test_saved_and_loaded_it_gives_the_pipelines_values(tmp_path, fitted):
    model, rows, expected = fitted
    kwcore.save(model, tmp_path / "model")
    loaded = kwcore.load(tmp_path / "model")
    assert loaded.features == model.features
    for given in (rows, rows.to_numpy(), match_rows(model.signature, kwcore.read_data(rows, "")).data):
        np.testing.assert_allclose(kwcore.expand(loaded).evaluate(given), expected, **ROUNDING)
    np.testing.assert_allclose(model.prepare(vectors_as_data(model))[1], model.vectors, **ROUNDING)


def test_the_formulas_take_its_file(tmp_path, engine, fitted):
    model, rows, expected = fitted
    rows.to_csv(path := tmp_path / "rows.csv", index=False, na_rep="NA")
    written, lines = formula(model), list(csv.DictReader(path.read_text().splitlines()))
    for values, _ in (
        run_python(written, lines),
        run_sql(written, path, engine),
        run_sql(written, rows, engine),
    ):
        np.testing.assert_allclose(values[:, 0], expected, **ROUNDING)


def test_libsvm_takes_its_rows(tmp_path, fitted):
    model, rows, expected = fitted
    predictions = run_readme(tmp_path, libsvm_files(model, kwcore.read_data(rows, "")))
    assert (predictions > 0).tolist() == (expected > 0).tolist()


def test_a_columns_effect_is_what_changing_it_does():
    pipeline = make_pipeline(*PIPELINES["gaps never seen"][0], SVC(kernel="linear")).fit(WHOLE, Y)
    model, row = kwcore.from_sklearn(pipeline), WHOLE[:1]
    for column, own in kwcore.effects(model, WHOLE).groupby("column"):
        changed = pd.concat([row.assign(**{column: value}) for value in own.value]).astype(WHOLE.dtypes)
        np.testing.assert_allclose(
            np.diff(own.effect), np.diff(pipeline.decision_function(changed)), atol=1e-9
        )
    pushes = kwcore.shapley(model, row, WHOLE).values
    for column in WHOLE:
        others = pipeline.decision_function(WHOLE.assign(**{column: row[column][0]}))
        assert pushes[column] == pytest.approx(others.mean() - pipeline.decision_function(WHOLE).mean())


def test_what_the_pipeline_would_refuse_gets_no_value(engine):
    steps, rows, _ = PIPELINES["the rest passed"]
    model = kwcore.from_sklearn(make_pipeline(*steps, SVC(kernel="linear")).fit(rows, Y))
    with pytest.raises(kwcore.InputError, match="gaps"), pytest.warns(UserWarning, match="Rome"):
        model.predict(rows.assign(town="Rome"))
    assert np.isnan(run_sql(formula(model), rows.assign(town="Rome"), engine)[0]).all()


def test_the_truth_values_of_get_dummies_are_numbers():
    rows = pd.get_dummies(WHOLE.drop(columns="pay"))
    svm = SVC().fit(rows, Y)
    model, data = kwcore.from_sklearn(svm), kwcore.read_data(rows, "")
    for given in (data, match_rows(model.signature, data).data):
        np.testing.assert_allclose(model.decision_values(given), svm.decision_function(rows), **ROUNDING)
