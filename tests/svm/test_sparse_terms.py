"""LIBLINEAR on the terms of sparse rows, and the rule that picks a solver."""

import numpy as np
import pandas as pd
import pytest

from kwcore import RBF, Additive, InputError, Linear, Polynomial, Sigmoid, expand, read_data, train
from kwcore.model.settings import Settings
from kwcore.model.solver_choice import solver_for, with_solver
from tests.reference import from_arrays
from tests.worded import sentences

TEXT = sentences(240).assign(size=np.random.default_rng(0).normal(size=240))
AS_TEXT = {TEXT.columns[0]: "text"}


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(2, 0.2, 0.5), Polynomial(1, 0.3, 2)], ids=repr)
def test_a_regression_is_kernel_ridge_regression_with_a_constant_of_one(kernel):
    data = read_data(TEXT, "size", types=AS_TEXT)
    model = train(data, kernel, solver="liblinear", cost=0.5, epsilon=0, scaling="none")
    rows = model.prepare(data)[1]
    gram = kernel.matrix(rows, rows) - kernel.offset**kernel.last_degree + 1
    expected = gram @ np.linalg.solve(gram + np.eye(len(gram)), TEXT["size"])
    assert model.predict(data) == pytest.approx(expected, abs=1e-4)
    assert expand(model).evaluate(data) == pytest.approx(expected, abs=1e-4)


def test_three_weighted_classes_get_nearly_libsvms_values():
    data = read_data(
        TEXT.assign(mood=TEXT.mood.mask(TEXT["size"] > 1, "calm")), "mood", types=AS_TEXT, drop=["size"]
    )
    ours, libsvm = (
        train(data, solver=solver, loss="squared", class_weights="balanced")
        for solver in ("liblinear", "libsvm")
    )
    for pair in ours.class_pairs:
        assert ours.decision_values(data, pair) == pytest.approx(libsvm.decision_values(data, pair), abs=0.05)


@pytest.mark.parametrize(
    ("kernel", "solver", "cause"), [(RBF(), "liblinear", "degree 1 or 2"), (Linear(), "landmarks", "text")]
)
def test_what_a_solver_cannot_fit_is_refused(kernel, solver, cause):
    with pytest.raises(InputError, match=cause):
        train(read_data(TEXT, "mood", types=AS_TEXT), kernel, solver=solver)


@pytest.mark.parametrize(
    ("rows", "width", "kernel", "options", "solver"),
    [
        (10_000, 20, Polynomial(), {}, "libsvm"),
        (10_001, 20, Polynomial(), {}, "landmarks"),
        (3000, 20, Polynomial(), {"loss": "squared"}, "landmarks"),
        (50_000, 20, Polynomial(), {"loss": "hinge"}, "libsvm"),
        (50_000, 80, Polynomial(), {}, "libsvm"),
        (200_000, 80, Polynomial(), {}, "landmarks"),
        (15_000, 20, RBF(), {}, "libsvm"),
        (25_000, 43, RBF(), {}, "landmarks"),
        (25_000, 44, RBF(), {}, "libsvm"),
        (200_000, 20, Sigmoid(), {}, "libsvm"),
        (200_000, 20, Additive(), {}, "libsvm"),
        (200_000, 20, Linear(), {"svm_type": "nu-svc"}, "libsvm"),
    ],
)
def test_landmarks_stand_in_only_where_they_lose_nothing_or_nothing_else_can(
    rows, width, kernel, options, solver
):
    some = Settings().examples(
        from_arrays(np.random.default_rng(0).normal(size=(8, width)), np.arange(8) % 2)
    )
    assert solver_for(some, rows, kernel, Settings.of(options)).name == solver


def test_a_long_table_with_text_never_goes_to_landmarks():
    data = read_data(pd.concat([TEXT] * 42, ignore_index=True), "mood", types=AS_TEXT)
    assert with_solver(data, Polynomial(), Settings(solver="landmarks")).solver == "liblinear"
    assert with_solver(data, RBF(), Settings(solver="landmarks")).solver == "libsvm"
    assert with_solver(data, Polynomial(), Settings(sample=500)).solver == "libsvm"
