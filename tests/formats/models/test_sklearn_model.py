from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM

from kwcore import InputError, from_sklearn

ROWS = np.random.default_rng(0).normal(1, 2, (60, 3))
AMOUNTS = ROWS[:, 0] * ROWS[:, 1] + ROWS[:, 2]
ROUNDING = {"rtol": 1e-9, "atol": 1e-9}


def classes_of(*labels):
    return np.array(labels)[AMOUNTS.argsort().argsort() * len(labels) // len(AMOUNTS)]


def assert_same(estimator, rows):
    model = from_sklearn(estimator)
    if not model.classes:
        expected = getattr(estimator, "decision_function", estimator.predict)(rows)
        np.testing.assert_allclose(model.decision_values(rows), expected, **ROUNDING)
        clear = np.abs(expected) > 1e-9
        np.testing.assert_allclose(model.predict(rows)[clear], estimator.predict(rows)[clear], **ROUNDING)
        return
    labels = estimator.classes_.tolist()
    pairs = [labels] if len(labels) == 2 else [(b, a) for a, b in combinations(labels, 2)]
    values = np.column_stack([model.decision_values(rows, pair) for pair in pairs])
    np.testing.assert_allclose(values.squeeze(), estimator.decision_function(rows), **ROUNDING)
    assert model.predict(rows).tolist() == estimator.predict(rows).tolist()


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
@pytest.mark.parametrize(
    ("kind", "targets"),
    [
        (SVC, classes_of("yes", "no")),
        (SVC, classes_of("10", "9")),
        (SVC, classes_of(True, False)),
        (NuSVC, classes_of("10", "9", "200", "1")),
        (SVR, AMOUNTS),
        (NuSVR, AMOUNTS),
        (OneClassSVM, None),
    ],
)
def test_values_are_scikit_learns_own(kind, targets, kernel):
    options = {"decision_function_shape": "ovo"} if kind in (SVC, NuSVC) else {}
    assert_same(kind(kernel=kernel, coef0=0.5, **options).fit(ROWS, targets), ROWS + 0.1)


@pytest.mark.parametrize(
    "steps",
    [
        [StandardScaler()],
        [StandardScaler(with_mean=False)],
        [StandardScaler(with_std=False)],
        [StandardScaler(with_mean=False, with_std=False)],
        [MinMaxScaler((-2, 5))],
        [RobustScaler(), MaxAbsScaler()],
        [RobustScaler(with_centering=False, with_scaling=False)],
        [MinMaxScaler(), "passthrough", make_pipeline(StandardScaler())],
    ],
)
def test_a_pipeline_takes_raw_rows_by_name(steps):
    table = pd.DataFrame(ROWS, columns=["b", "a", "c"]).assign(constant=4.0)
    pipeline = make_pipeline(*steps, SVR(gamma="auto")).fit(table, AMOUNTS)
    assert from_sklearn(pipeline).features == ("b", "a", "c", "constant")
    assert_same(pipeline, table * 1.5)


@pytest.mark.parametrize("width", [20, 1500])
def test_sparse_input(width):
    rows = sparse.random_array((60, width), density=0.1, format="csr", rng=0)
    svm = SVC(decision_function_shape="ovo")
    pipeline = make_pipeline(StandardScaler(with_mean=False), svm).fit(rows, classes_of(3, 1, 2))
    assert sparse.issparse(from_sklearn(pipeline).vectors) == (width > 1000)
    assert_same(pipeline, rows)


def test_a_regression_without_vectors():
    assert_same(SVR(epsilon=1e3).fit(ROWS, AMOUNTS), ROWS)


def test_names():
    svm = SVR().fit(ROWS, AMOUNTS)
    assert from_sklearn(svm).features == ("x1", "x2", "x3")
    assert from_sklearn(svm, names=["a", "b", "a"]).features == ("a", "b", "a (2)")
    with pytest.raises(InputError, match="2 names for 3 features"):
        from_sklearn(svm, names=["a", "b"])


@pytest.mark.parametrize(
    ("estimator", "said"),
    [
        (LogisticRegression(), "LogisticRegression, not an SVM"),
        (GridSearchCV(SVC(), {"C": [1]}, cv=2, refit=False), "refit"),
        (CalibratedClassifierCV(SVC(), cv=2), "ensemble=False"),
        (TransformedTargetRegressor(SVR(), func=np.log, inverse_func=np.exp), "Give regressor_"),
        (OneVsRestClassifier(make_pipeline(SelectKBest(k=1), SVC())), "share no features"),
        (SVC(kernel=lambda a, b: a @ b.T), "a function"),
        (SVC(break_ties=True), "break_ties"),
    ],
)
def test_the_rest_is_refused(estimator, said):
    with pytest.raises(InputError, match=said):
        from_sklearn(estimator.fit(ROWS, classes_of(1, 2, 3)))


def test_unfitted_precomputed_and_pickled_models_are_refused():
    precomputed = SVR(kernel="precomputed").fit(ROWS @ ROWS.T, AMOUNTS)
    for estimator, said in [(SVC(), "not fitted"), (precomputed, "precomputed"), ("svc.pkl", "is a str")]:
        with pytest.raises(InputError, match=said):
            from_sklearn(estimator)
