"""SVMClassifier and SVMRegressor among scikit-learn's own tools and checks."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import kwcore
from kwcore import RBF, Additive, InputError, Linear, Polynomial, SVMClassifier, SVMRegressor
from kwcore.model.settings import OPTIONS
from tests.worded import sentences

# scikit-learn leaves out its checks of sample weights and of several targets, since `fit` takes neither.
CANNOT_APPLY = {"check_array_api_input": "The solvers take NumPy arrays only, and no other library's."}

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "size": np.where(np.arange(150) % 15, RANDOM.normal(size=150), np.nan),
        "town": RANDOM.choice(np.array(["Oslo", "Rome", "Lima", None]), 150),
        "grade": pd.Categorical(RANDOM.integers(3, size=150)),
        "is_new": RANDOM.random(150) < 0.5,
    },
    index=RANDOM.permutation(150) + 7,
)
PRICE = (2 * ROWS["size"].fillna(0) + 3 * (ROWS.town == "Oslo") + RANDOM.normal(0, 0.5, 150)).rename("price")


@parametrize_with_checks([SVMClassifier(), SVMRegressor()], expected_failed_checks=lambda _: CANNOT_APPLY)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_every_training_option_is_a_parameter_with_its_default():
    for estimator, svm_type in ((SVMClassifier(), "c-svc"), (SVMRegressor(), "epsilon-svr")):
        usual = {
            name: each.default for name, each in OPTIONS.items() if each.applies(svm_type) or name == "nu"
        }
        assert estimator.get_params() == usual | {"kernel": None, "svm_type": svm_type}


@pytest.mark.parametrize("kernel", [None, Polynomial()], ids=repr)
def test_a_table_with_categories_and_gaps_gives_the_model_of_train(kernel):
    fitted = pickle.loads(pickle.dumps(clone(SVMRegressor(kernel, cost=2)).fit(ROWS, PRICE)))
    data = kwcore.read_data(ROWS.assign(price=PRICE), "price", undo="all")
    model = kwcore.train(data, kernel or Additive(), cost=2)
    assert fitted.predict(ROWS) == pytest.approx(model.predict(ROWS))
    assert fitted.model_.target == "price" and fitted.model_.ranges(ROWS).index.equals(ROWS.index)


@pytest.mark.parametrize("labels", [["10", "9"], ["NA", "None"], ["A", "a"], [False, True], [-1.0, 1.0]])
def test_labels_come_back_as_given_and_chances_follow_their_order(labels):
    y = np.array(labels)[1 * (PRICE > 1)]
    fitted = SVMClassifier(RBF()).fit(ROWS, y)
    assert fitted.predict(ROWS).dtype == y.dtype and fitted.score(ROWS, y) > 0.85
    assert fitted.model_.predict(ROWS).tolist() == fitted.predict(ROWS).tolist()
    assert (
        np.corrcoef([fitted.predict_proba(ROWS)[:, 1], fitted.decision_function(ROWS), y == labels[1]]).min()
        > 0.7
    )


def test_a_search_varies_the_kernels_own_parameters_in_a_pipeline():
    y = (ROWS["size"] > 0) ^ ROWS.is_new
    pipeline = make_pipeline(FunctionTransformer(), SVMClassifier(Polynomial(gamma=1)))
    search = GridSearchCV(pipeline, {"svmclassifier__kernel__degree": [1, 2]}, scoring="roc_auc", cv=3)
    assert search.fit(ROWS, y).best_estimator_[-1].model_.kernel.degree == 2
    assert cross_val_score(SVMClassifier(), ROWS, pd.qcut(PRICE, 3, list("abc")), cv=2).min() > 0.6


def test_wide_sparse_rows_stay_sparse():
    texts, moods = sentences(80).T.to_numpy()
    pipeline = make_pipeline(
        HashingVectorizer(n_features=4096), SVMClassifier(Linear(), cost=100, scaling="none")
    )
    assert pipeline.fit(texts, moods).score(texts, moods) > 0.9 and pipeline[-1].model_.schema.sparse
    with pytest.raises(InputError, match="polynomial"):
        pipeline.set_params(svmclassifier__kernel=None).fit(texts, moods)


@pytest.mark.parametrize(
    ("parameters", "cause"), [({"svm_type": "epsilon-svr"}, "svm_type"), ({"kernel__gamma": 1}, "gamma")]
)
def test_a_parameter_that_cannot_apply_is_refused(parameters, cause):
    with pytest.raises(InputError, match=cause):
        SVMClassifier().set_params(**parameters).fit(ROWS, PRICE > 1)
