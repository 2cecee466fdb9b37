import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import LinearSVC, LinearSVR

import kwcore
from kwcore import RBF, InputError, Linear, Polynomial, Sigmoid
from kwcore.export.libsvm_files import libsvm_files
from kwcore.formats.source import Source
from kwcore.svm import landmarks
from tests.reference import from_arrays, random_problem

ON_LANDMARKS = {"solver": "landmarks", "scaling": "none", "tolerance": 1e-7}
# LIBLINEAR prices the intercept as a weight on this constant, so a large one leaves it all but free.
LIBLINEAR = {"dual": False, "tol": 1e-12, "intercept_scaling": 300, "max_iter": 10**5}


@pytest.mark.parametrize("weights", [None, {0: 3, 1: 0.5}])
def test_a_polynomial_fit_is_liblinears_on_the_written_out_terms(weights):
    rows, targets = random_problem(0, rows=400, features=3)
    kernel = Polynomial(2, 0.5, 2)
    model = kwcore.train(from_arrays(rows, targets), kernel, cost=0.7, class_weights=weights, **ON_LANDMARKS)
    powers = PolynomialFeatures(2, include_bias=False).fit(rows)
    # (g x·y + r)² has 2gr for each x, g² for each square and 2g² for each product.
    scales = np.sqrt([2 if each.sum() == 1 else 0.25 if each.max() == 2 else 0.5 for each in powers.powers_])
    mapped = powers.transform(rows) * scales
    peer = LinearSVC(C=0.7, class_weight=weights, **LIBLINEAR).fit(mapped, targets)
    assert model.vectors.shape[0] < 50
    assert model.decision_values(rows) == pytest.approx(peer.decision_function(mapped), abs=1e-4)
    assert kwcore.expand(model).evaluate(rows) == pytest.approx(model.decision_values(rows), abs=1e-7)


def test_a_regression_is_liblinears():
    rows, targets = random_problem(1, "regression", rows=300)
    model = kwcore.train(from_arrays(rows, targets), Linear(), cost=0.05, epsilon=0.4, **ON_LANDMARKS)
    peer = LinearSVR(C=0.05, epsilon=0.4, loss="squared_epsilon_insensitive", **LIBLINEAR).fit(rows, targets)
    assert model.predict(rows) == pytest.approx(peer.predict(rows), abs=1e-4)


def test_each_pair_of_several_classes_is_fitted_on_its_own_rows():
    rows, targets = random_problem(2, rows=300, classes=3)
    model = kwcore.train(from_arrays(rows, targets), Linear(), **ON_LANDMARKS)
    for pair in ((0, 1), (0, 2), (1, 2)):
        own = np.isin(targets, pair)
        peer = LinearSVC(**LIBLINEAR).fit(rows[own], targets[own])
        assert model.decision_values(rows, pair) == pytest.approx(peer.decision_function(rows), abs=1e-4)


@pytest.mark.parametrize("kernel", [Polynomial(), RBF()], ids=lambda kernel: kernel.name)
def test_the_mean_of_many_parts_predicts_as_well_as_libsvm(kernel, monkeypatch):
    monkeypatch.setattr(landmarks, "PART_ROWS", 1000)
    monkeypatch.setattr(landmarks, "_USUAL_LANDMARKS", 200)
    rows, targets = random_problem(3, rows=7000)
    data = from_arrays(rows[:3000], targets[:3000])
    ours, libsvm = (kwcore.train(data, kernel, solver=solver) for solver in ("landmarks", "libsvm"))
    right = [np.mean(model.predict(rows[3000:]) == targets[3000:]) for model in (ours, libsvm)]
    assert right[0] > right[1] - 0.01 > 0.85


def test_a_rare_class_and_a_rare_level_are_not_lost(monkeypatch):
    monkeypatch.setattr(landmarks, "PART_ROWS", 1000)
    size = np.random.default_rng(0).normal(size=4000)
    kind = np.where(np.arange(4000) % 400 == 7, "rare", "usual")
    data = kwcore.read_data(pd.DataFrame({"size": size, "kind": kind, "y": kind == "rare"}), "y", undo="all")
    assert list(kwcore.train(data, Linear(), solver="landmarks").predict(data)) == list(kind == "rare")


def test_it_leaves_as_a_libsvm_file():
    rows, targets = random_problem(4, rows=300, classes=3)
    model = kwcore.train(from_arrays(rows, targets), RBF(), **ON_LANDMARKS)
    again = kwcore.read_model(Source("svm.model", libsvm_files(model)["svm.model"]))
    assert again.decision_values(rows, (0, 2)) == pytest.approx(model.decision_values(rows, (0, 2)), abs=1e-6)


@pytest.mark.parametrize(
    ("kernel", "options", "cause"),
    [(Sigmoid(), {}, "Landmarks need"), (RBF(), {"svm_type": "nu-svc"}, "use c-svc or epsilon-svr")],
)
def test_what_landmarks_cannot_fit_is_refused(kernel, options, cause):
    with pytest.raises(InputError, match=cause):
        kwcore.train(from_arrays(*random_problem(0)), kernel, solver="landmarks", **options)
