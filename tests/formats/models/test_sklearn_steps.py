"""Pipelines as people write them give the estimator's own values, on raw rows."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    RobustScaler,
    StandardScaler,
)
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

from kwcore import InputError, effects, expand, from_sklearn, pair_strengths, read_data, reasons, shapley
from kwcore.export.formula.writing import formula
from kwcore.export.libsvm_files import libsvm_files
from kwcore.store.codec import pack_model

rng = np.random.default_rng(0)
NUMBERS = pd.DataFrame(rng.lognormal(1, 0.5, (60, 3)), columns=["age", "pay", "debt"])
GAPPY = NUMBERS.mask(rng.random(NUMBERS.shape) < 0.1)
MIXED = GAPPY.assign(town=rng.choice(["Ayr", "Cork"], 60), own=rng.random(60) < 0.5, unused="x")
SENTENCES = [" ".join(rng.choice(["not", "good", "bad"], 3)) for _ in range(60)]
AMOUNTS = (NUMBERS.age * NUMBERS.pay).to_numpy()
TWO = np.where(np.median(AMOUNTS) < AMOUNTS, "yes", "no")
FOUR = np.array(["10", "9", "200", "1"])[AMOUNTS.argsort().argsort() // 15]
OWN = list(NUMBERS)
ROUNDING = {"rtol": 1e-9, "atol": 1e-9}


def svc():
    return SVC(kernel="poly", degree=2, coef0=1)


def by_column(numbers):
    parts = (numbers, ["age", "pay"]), (OneHotEncoder(drop="first"), ["town", "own"])
    return make_column_transformer(*parts, verbose_feature_names_out=False)


class Unheard:
    def __init__(self, change):
        self.change = change

    def fit(self, rows, targets=None):
        return self

    def transform(self, rows):
        return self.change(np.asarray(rows))


IMPUTED = make_pipeline(SimpleImputer(), StandardScaler())
PIPELINES = {
    "a search last": (
        make_pipeline(StandardScaler(), GridSearchCV(svc(), {"C": [1, 2]}, cv=2)),
        NUMBERS,
        OWN,
    ),
    "a search first": (
        GridSearchCV(make_pipeline(RobustScaler(), svc()), {"svc__C": [1, 2]}, cv=2),
        NUMBERS,
        OWN,
    ),
    "by column": (make_pipeline(by_column(IMPUTED), svc()), MIXED, ["age", "pay", "town_Cork", "own_True"]),
    "an imputer": (make_pipeline(IMPUTED, svc()), GAPPY, OWN),
    "a selection": (make_pipeline(StandardScaler(), SelectKBest(k=2), svc()), NUMBERS, ["age", "pay"]),
    "of an array": (make_pipeline(SelectKBest(k=2), svc()), NUMBERS.to_numpy()[:, ::-1], ["x2", "x3"]),
    "an elimination": (RFE(SVC(kernel="linear"), n_features_to_select=2), NUMBERS, ["age", "pay"]),
    "a projection": (make_pipeline(PCA(2), svc()), NUMBERS, ["pca0", "pca1"]),
    "a clip": (make_pipeline(MinMaxScaler(clip=True), svc()), NUMBERS, OWN),
    "words": (make_pipeline(CountVectorizer(), svc()), SENTENCES, ["bad", "good", "not"]),
    "a Series of text": (
        make_pipeline(TfidfVectorizer(), LinearSVC()),
        pd.Series(SENTENCES),
        ["bad", "good", "not"],
    ),
    "records": (make_pipeline(DictVectorizer(sparse=False), svc()), NUMBERS.to_dict("records"), sorted(OWN)),
    "a function": (make_pipeline(FunctionTransformer(np.log), StandardScaler(), svc()), NUMBERS, OWN),
    "a function inside": (
        make_pipeline(
            make_column_transformer((FunctionTransformer(np.log), ["pay"]), remainder="passthrough"), svc()
        ),
        NUMBERS,
        ["functiontransformer__pay", "remainder__age", "remainder__debt"],
    ),
    "an unknown step": (make_pipeline(IMPUTED, Unheard(np.tanh), svc()), GAPPY, OWN),
    "one that mixes": (
        make_pipeline(Unheard(np.fliplr), svc()),
        NUMBERS,
        ["unheard0", "unheard1", "unheard2"],
    ),
    "linear": (make_pipeline(StandardScaler(), LinearSVC(fit_intercept=False)), NUMBERS, OWN),
    "against the rest": (OneVsRestClassifier(svc()), NUMBERS, OWN),
}


@pytest.mark.parametrize("kind", PIPELINES)
def test_the_expansion_is_the_estimators_decision(kind):
    estimator, rows, features = PIPELINES[kind]
    model = from_sklearn(estimator.fit(rows, TWO))
    assert list(model.features) == features
    np.testing.assert_allclose(expand(model).evaluate(rows), estimator.decision_function(rows), **ROUNDING)
    assert model.predict(rows).tolist() == estimator.predict(rows).tolist()


@pytest.mark.parametrize("labels", [("no", "yes"), ("10", "9")])
@pytest.mark.parametrize("method", ["sigmoid", "temperature"])
def test_a_calibration_gives_its_svm_its_chances_and_its_predictions(labels, method):
    targets = np.where(TWO == "yes", *labels)
    pipeline = make_pipeline(IMPUTED, svc().set_params(class_weight="balanced")).fit(GAPPY, targets)
    plain = make_pipeline(IMPUTED, svc())
    for inner in (plain, FrozenEstimator(pipeline)):
        estimator = CalibratedClassifierCV(inner, method=method, ensemble=False, cv=2).fit(GAPPY, targets)
        model, svm = from_sklearn(estimator), estimator.calibrated_classifiers_[0].estimator
        np.testing.assert_allclose(model.decision_values(GAPPY), svm.decision_function(GAPPY), **ROUNDING)
        chances = model.probabilities(GAPPY)[list(estimator.classes_)]
        np.testing.assert_allclose(chances, estimator.predict_proba(GAPPY), atol=1e-7)
        assert model.predict(GAPPY).tolist() == estimator.predict(GAPPY).tolist()


@pytest.mark.parametrize(("method", "targets"), [("isotonic", TWO), ("sigmoid", FOUR), ("temperature", FOUR)])
def test_a_calibration_whose_values_cannot_be_had_is_refused(method, targets):
    estimator = CalibratedClassifierCV(svc(), method=method, ensemble=False, cv=2).fit(NUMBERS, targets)
    with pytest.raises(InputError, match=f"{method}.*calibrated_classifiers_"):
        from_sklearn(estimator)


@pytest.mark.parametrize("svm", [svc(), LinearSVC(), OneVsRestClassifier(svc())], ids=repr)
def test_labels_that_are_numbers_as_text_keep_the_estimators_sign(svm):
    svm.fit(NUMBERS, np.where(TWO == "yes", "9", "10"))
    model = from_sklearn(svm)
    np.testing.assert_allclose(model.decision_values(NUMBERS), svm.decision_function(NUMBERS), **ROUNDING)
    assert model.predict(NUMBERS).tolist() == svm.predict(NUMBERS).tolist()


def test_a_spelling_that_the_encoder_ignores_is_not_taken_for_a_level():
    known = pd.DataFrame({"kind": np.resize(["x", "y", "1"], len(TWO))})
    pipeline = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"), SVR()
    )
    pipeline.fit(known, np.resize([1.0, 5, 9], len(TWO)))
    rows = pd.DataFrame({"kind": ["x", "X", " x", "1", "01", "1.0", "true", "NA", np.nan]})
    np.testing.assert_allclose(from_sklearn(pipeline).predict(rows), pipeline.predict(rows), **ROUNDING)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_an_svcs_own_chances_are_kept():
    estimator = SVC(probability=True, random_state=0).fit(NUMBERS, FOUR)
    chances = from_sklearn(estimator).probabilities(NUMBERS)[estimator.classes_]
    np.testing.assert_allclose(chances, estimator.predict_proba(NUMBERS), **ROUNDING)


@pytest.mark.parametrize("transformer", [StandardScaler(), MinMaxScaler(), None])
@pytest.mark.parametrize("svm", [SVR(kernel="poly"), LinearSVR(max_iter=10**5)])
def test_a_regression_is_in_the_targets_units(svm, transformer):
    estimator = TransformedTargetRegressor(make_pipeline(IMPUTED, svm), transformer=transformer).fit(
        GAPPY, AMOUNTS
    )
    np.testing.assert_allclose(
        expand(from_sklearn(estimator)).evaluate(GAPPY), estimator.predict(GAPPY), **ROUNDING
    )


@pytest.mark.parametrize(
    ("estimator", "rows"),
    [
        (LinearSVC(), NUMBERS),
        (make_pipeline(IMPUTED, OneVsRestClassifier(SVC())), GAPPY),
        (OneVsRestClassifier(make_pipeline(StandardScaler(), svc())), NUMBERS),
        (make_pipeline(HashingVectorizer(n_features=2000), OneVsRestClassifier(svc())), SENTENCES),
    ],
)
def test_against_the_rest_a_pair_is_the_difference_of_two_scores(estimator, rows):
    model, scores = from_sklearn(estimator.fit(rows, FOUR)), estimator.decision_function(rows)
    for (a, first), (b, second) in combinations(enumerate(estimator.classes_), 2):
        np.testing.assert_allclose(
            model.decision_values(rows, (first, second)), scores[:, b] - scores[:, a], **ROUNDING
        )
    clear = np.diff(np.sort(scores))[:, -1] > 1e-9
    assert clear.any()
    assert model.predict(rows)[clear].tolist() == estimator.predict(rows)[clear].tolist()


def test_a_class_without_weight_is_refused():
    with pytest.raises(InputError, match="sample weight of zero"):
        from_sklearn(SVC().fit(NUMBERS, FOUR, sample_weight=1.0 * (FOUR != "9")))


@pytest.mark.parametrize("step", ["passthrough", PCA(3)])
def test_rows_come_in_any_form_and_a_later_fit_changes_nothing(step):
    pipeline = make_pipeline(by_column(IMPUTED), step, svc()).fit(MIXED, TWO)
    model, expected = from_sklearn(pipeline), pipeline.decision_function(MIXED)
    pipeline.fit(MIXED[:20], TWO[:20])
    others = MIXED.iloc[:, -2::-1].assign(y=TWO)
    for rows in (others, read_data(others, "y"), MIXED.to_numpy(), MIXED.iloc[0], dict(MIXED.iloc[0])):
        values = model.decision_values(rows)
        np.testing.assert_allclose(values, expected[: len(values)], **ROUNDING)
    with pytest.raises(InputError, match="pay"):
        model.predict(MIXED.drop(columns="pay"))


def test_names_are_for_the_columns_of_an_array():
    model = from_sklearn(make_pipeline(SelectKBest(k=2), svc()).fit(NUMBERS.to_numpy(), TWO), names=OWN)
    assert model.features == ("age", "pay")
    assert model.predict(NUMBERS.iloc[:, ::-1]).tolist() == model.predict(NUMBERS.to_numpy()).tolist()


def test_where_a_step_mixes_columns_results_are_those_of_the_prepared_features():
    pipeline = make_pipeline(IMPUTED, PCA(), SVC()).fit(GAPPY, TWO)
    model = from_sklearn(pipeline)
    alone = from_sklearn(pipeline[-1], names=model.features)
    prepared = pd.DataFrame(pipeline[:-1].transform(GAPPY), columns=model.features)
    pd.testing.assert_frame_equal(pair_strengths(model, GAPPY), pair_strengths(alone, prepared))
    pd.testing.assert_series_equal(
        shapley(model, GAPPY[:1], GAPPY).values, shapley(alone, prepared[:1], prepared).values
    )
    for line in reasons(model, GAPPY, GAPPY[:5], count=1).itertuples():
        assert line.value == pytest.approx(prepared[line.column][line.row])
    assert effects(model, GAPPY).query("column == 'pca1'").value.max() == pytest.approx(prepared.pca1.max())


@pytest.mark.parametrize("write", [pack_model, formula, libsvm_files])
def test_steps_are_never_left_out_of_a_file(write):
    with pytest.raises(InputError, match="'PCA', which only a pickle could hold"):
        write(from_sklearn(make_pipeline(PCA(), svc()).fit(NUMBERS, TWO)))
