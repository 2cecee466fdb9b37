import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from kwcore import RBF, InputError, Linear, Polynomial, Sigmoid, load, read_data, save, sweep, train
from kwcore.svm import solvers

KERNELS = [Linear(), Polynomial(3, 0.3), RBF(0.4)]
TIGHT = {"loss": "squared", "scaling": "none", "tolerance": 1e-7}


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 3)), columns=list("abc"))
    return table.assign(y=table.a * table.b + table.c + random.normal(0, 0.5, 60))


def as_classes(table):
    return read_data(table.assign(y=np.where(table.y > 0.4, "yes", "no")), "y")


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_a_regression_without_a_tube_is_kernel_ridge_regression(table, kernel):
    model = train(read_data(table, "y"), kernel, cost=2, epsilon=0, **TIGHT)
    gram, ones = kernel.matrix(*[table[list("abc")].to_numpy()] * 2), np.ones((60, 1))
    system = np.block([[gram + np.eye(60) / 4, ones], [ones.T, np.zeros((1, 1))]])
    solved = np.linalg.solve(system, np.append(table.y, 0))
    assert model.predict(table) == pytest.approx(gram @ solved[:-1] + solved[-1], abs=1e-4)


def test_classes_minimise_the_weighted_squared_hinge(table):
    model = train(as_classes(table), Linear(), cost=0.5, class_weights={"yes": 3}, **TIGHT)
    rows, signs = table[list("abc")].to_numpy(), np.where(table.y > 0.4, 1, -1)

    def objective(u):
        errors = np.maximum(1 - signs * (rows @ u[:3] + u[3]), 0)
        return u[:3] @ u[:3] / 2 + 0.5 * np.where(signs > 0, 3, 1) @ errors**2

    best = optimize.minimize(objective, np.zeros(4), tol=1e-12).x
    assert model.decision_values(table) == pytest.approx(rows @ best[:3] + best[3], abs=1e-4)


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_rows_beyond_a_kernel_matrix_give_the_same_model(table, kernel, monkeypatch):
    data = as_classes(table)
    expected = train(data, kernel, **TIGHT).decision_values(table)
    monkeypatch.setattr(solvers, "MAX_GRAM_ROWS", 10)
    assert train(data, kernel, **TIGHT).decision_values(table) == pytest.approx(expected, abs=1e-4)


def test_a_second_cause_counts_beside_a_strong_category():
    rates = {(0, 0): 15, (0, 1): 33, (1, 0): 65, (1, 1): 83}
    rows = [(*cell, k < rate) for cell, rate in rates.items() for k in range(100)]
    data = read_data(pd.DataFrame(rows, columns=["plan", "rise", "left"]), "left")
    cells = pd.DataFrame(rates.keys(), columns=["plan", "rise"])
    values = train(data, Linear(), loss="squared").decision_values(cells)
    assert 50 * (values + 1) == pytest.approx(list(rates.values()), abs=1)


def test_a_sweep_shares_its_kernel_matrix_and_a_file_keeps_the_loss(table, tmp_path):
    data = read_data(table, "y")
    grid = sweep(data, RBF(0.4), {"cost": [0.1, 10]}, **TIGHT)
    alone = sweep(data, RBF(0.4), {"cost": [10]}, **TIGHT)
    assert grid.scores.score[1] == pytest.approx(alone.scores.score[0], abs=1e-9)
    save(grid.model(1), tmp_path / "m")
    assert load(tmp_path / "m").settings.loss == "squared"


def test_what_has_no_squared_or_no_hinge_loss_is_refused(table):
    data = as_classes(table)
    with pytest.raises(InputError, match="no effect on nu-svc"):
        train(data, svm_type="nu-svc", loss="squared")
    with pytest.raises(InputError, match="no hinge loss"):
        train(data, solver="landmarks", loss="hinge")
    with pytest.raises(InputError, match="Lower C"):
        train(data, Sigmoid(2.0), loss="squared", cost=100)
    assert np.isfinite(train(data, Sigmoid(0.05), loss="squared").decision_values(table)).all()
