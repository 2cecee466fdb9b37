import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC

from kwcore import RBF, Linear, Polynomial, read_data, train
from kwcore.analysis.validation import baselines
from kwcore.analysis.validation.folds import Folding, make_splits, with_units
from kwcore.analysis.validation.metrics import class_metrics
from kwcore.analysis.validation.predictions import score_model
from kwcore.analysis.validation.scores import (
    CONSTANT_GUESS,
    LINEAR_MODEL,
    THIS_MODEL,
    cross_validate,
)
from kwcore.data.samples import SAMPLES
from kwcore.model.settings import Settings, settings_for
from kwcore.svm import solvers
from tests.reference import from_arrays, random_problem

SOLVER_ERROR = 2e-3


def splits_of(data, folding):
    return make_splits(with_units(data, settings_for(data).examples(data), folding), folding)


def test_class_scores_equal_scikit_learns_with_gaps_and_scaling_refitted():
    values, targets = random_problem(1, rows=150, classes=3)
    values, targets = np.exp(values), (targets == 2).astype(int)
    values[::7, 0] = np.nan
    data = from_arrays(values, targets)
    scores, splits = cross_validate(data, RBF(), Settings(), Folding()), splits_of(data, Folding())
    peers = {
        THIS_MODEL: SVC(gamma="auto"),
        LINEAR_MODEL: SVC(kernel="linear"),
        CONSTANT_GUESS: DummyClassifier(),
    }
    scoring = {"accuracy": "accuracy", "balanced_accuracy": "balanced_accuracy", "auc": "roc_auc"}
    for who, peer in peers.items():
        pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), peer)
        expected = model_selection.cross_validate(pipeline, values, targets, cv=splits, scoring=scoring)
        for name in scoring:
            folds = expected[f"test_{name}"]
            assert scores.metrics[who][name] == pytest.approx((folds.mean(), folds.std()), abs=SOLVER_ERROR)
        if who == THIS_MODEL:
            predicted = model_selection.cross_val_predict(pipeline, values, targets, cv=splits)
            assert scores.confusion == confusion_matrix(targets, predicted).tolist()


def test_regression_scores_equal_scikit_learns():
    values, targets = random_problem(1, "regression", rows=100)
    data = from_arrays(values, targets)
    scores = cross_validate(data, RBF(), Settings("epsilon-svr"), Folding()).metrics[THIS_MODEL]
    peer = TransformedTargetRegressor(
        make_pipeline(StandardScaler(), SVR(gamma="auto")), transformer=StandardScaler()
    )
    for name, theirs in (
        ("r2", "r2"),
        ("mae", "neg_mean_absolute_error"),
        ("rmse", "neg_root_mean_squared_error"),
    ):
        expected = model_selection.cross_val_score(
            peer, values, targets, cv=splits_of(data, Folding()), scoring=theirs
        )
        assert scores[name][0] == pytest.approx(abs(expected.mean()), abs=SOLVER_ERROR)


def test_auc_counts_ties_as_half():
    random = np.random.default_rng(0)
    actual, values = random.integers(0, 2, 200).astype(float), random.integers(0, 5, 200).astype(float)
    assert class_metrics(actual, actual, values[:, None], [(0, 1)])["auc"] == pytest.approx(
        roc_auc_score(actual, values)
    )


def test_folds_keep_groups_whole_or_rows_in_order():
    values, targets = random_problem(0)
    groups = np.arange(60) % 12
    data = read_data(pd.DataFrame(values).assign(site=groups, y=targets), target="y", drop=["site"])
    for train_rows, test_rows in splits_of(data, Folding(4, "groups", "site")):
        assert not set(groups[train_rows]) & set(groups[test_rows])
    ordered = splits_of(data, Folding(4, "order"))
    assert np.concatenate([test for _, test in ordered]).tolist() == list(range(15, 60))
    assert all(earlier.tolist() == list(range(test[0])) for earlier, test in ordered)


@pytest.mark.parametrize(
    ("rows", "rare", "folds", "reason"), [(30, 3, 3, ""), (30, 1, 0, "one row"), (4, 2, 0, "too few")]
)
def test_folds_shrink_to_the_smallest_class(rows, rare, folds, reason):
    data = from_arrays(random_problem(0, rows=rows)[0], np.arange(rows) < rare)
    scores = cross_validate(data, Linear(), Settings(), Folding())
    assert (scores.folds, bool(scores.metrics)) == (folds, bool(folds))
    assert reason in scores.reason


def test_a_class_that_a_fold_never_saw_counts_as_wrong():
    targets = np.repeat([0, 1, 2], 10)
    data = from_arrays(targets[:, None] + np.linspace(0, 0.1, 30)[:, None], targets)
    scores = cross_validate(
        data, Linear(), Settings(class_weights={"2": 2}), Folding(3, "groups", data.target)
    )
    assert scores.metrics[THIS_MODEL]["accuracy"][0] == 0
    assert np.sum(scores.confusion) == 30


def test_a_test_set_is_scored_as_it_is():
    model, (values, targets) = train(from_arrays(*random_problem(0, classes=3))), random_problem(1, classes=3)
    scores = score_model(model, from_arrays(values, targets))
    assert scores.confusion == confusion_matrix(targets, model.predict(values)).tolist()


def test_pairs_help_on_the_regression_sample():
    sample = SAMPLES["gapminder"]
    data = read_data(sample.make(), sample.target, drop=sample.left_out)
    metrics = cross_validate(data, Polynomial(), settings_for(data), Folding(kind="stratified")).metrics
    assert (metrics[LINEAR_MODEL]["r2"][0], metrics[THIS_MODEL]["r2"][0]) == pytest.approx(
        (0.79, 0.82), abs=0.012
    )


def test_on_a_longer_table_the_linear_baseline_does_without_libsvm(monkeypatch):
    x = np.random.default_rng(0).normal(size=(2500, 5))
    y = x[:, 0] + x[:, 1] * x[:, 2] > 0
    data, settings = from_arrays(x, y), Settings()
    splits = splits_of(data, Folding())
    monkeypatch.setattr(solvers, "solve", None)
    ours = baselines.linear_model(settings.examples(data), splits, settings)
    peer = make_pipeline(StandardScaler(), LinearSVC())
    theirs = model_selection.cross_val_predict(peer, x, y, cv=splits)
    assert np.mean(ours.predicted == theirs[ours.positions]) > 0.995
