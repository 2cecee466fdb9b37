from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from kwcore import RBF, InputError, Linear, Polynomial, expand, sweep, train
from kwcore.analysis.search import shared_folds
from kwcore.analysis.search.sweep import Sweep, make_plan
from kwcore.analysis.search.sweep_plan import parse_values
from kwcore.analysis.search.sweep_tasks import Cell, SweepJob
from kwcore.analysis.search.sweep_views import cell_grid, cells_along, quantity
from kwcore.analysis.search.sweep_weights import sign_changes, sweep_weights
from kwcore.analysis.validation.folds import Folding
from kwcore.analysis.validation.scores import THIS_MODEL, cross_validate
from kwcore.jobs.pool import FITTING_MODULES, Pool
from kwcore.jobs.threads import Threads
from kwcore.model import fitting
from kwcore.model.settings import Settings
from kwcore.views.explore.grid import series_warnings
from tests.jobs.tasks import stall_at_cost
from tests.reference import from_arrays, random_problem

VALUES, ANSWERS = random_problem(0, rows=120)
DATA = from_arrays(VALUES, ANSWERS)
SOLVER_ERROR = 2e-3


def run(plan, runner=None, **options):
    cells = {}
    with closing(Threads(2)) as threads:
        SweepJob(plan, runner or threads, cells.__setitem__, **options).result()
    return Sweep(plan, cells, "accuracy")


@pytest.mark.parametrize("max_shared", [5000, 0], ids=["shared matrix", "native kernel"])
@pytest.mark.parametrize("classes", [2, 3])
def test_scores_equal_grid_search_on_the_same_folds(max_shared, classes, monkeypatch):
    for module in (fitting, shared_folds):
        monkeypatch.setattr(module, "MAX_SHARED_ROWS", max_shared)
    values, targets = random_problem(0, rows=120, classes=classes)
    result = sweep(
        from_arrays(values, targets), RBF(), {"cost": [0.3, 10], "gamma": [0.05, 0.5]}, tolerance=1e-7
    )
    grid = {"svc__C": [0.3, 10], "svc__gamma": [0.05, 0.5]}
    peer = GridSearchCV(make_pipeline(StandardScaler(), SVC(tol=1e-7)), grid, cv=result.folds).fit(
        values, targets
    )
    assert list(result.scores) == ["cost", "gamma", "score", "score_std"]
    assert result.scores.score.to_numpy() == pytest.approx(peer.cv_results_["mean_test_score"])
    assert result.scores.score_std.to_numpy() == pytest.approx(peer.cv_results_["std_test_score"])


@pytest.mark.parametrize(
    ("svm_type", "name", "steps"), [("epsilon-svr", "epsilon", [0.05, 0.5]), ("nu-svr", "nu", [0.2, 0.6])]
)
def test_regression_scores_equal_separate_fits(svm_type, name, steps):
    data = from_arrays(*random_problem(1, "regression"))
    result = sweep(data, Polynomial(), {name: steps, "degree": [1, 3]}, svm_type=svm_type, metric="mae")
    for row in result.scores.to_dict("records"):
        alone = cross_validate(
            data, Polynomial(row["degree"]), Settings(svm_type, **{name: row[name]}), Folding()
        )
        assert row["score"] == pytest.approx(alone.metrics[THIS_MODEL]["mae"][0], abs=SOLVER_ERROR)
    assert result.best == result.scores.score.idxmin()


def test_a_cell_that_fails_is_marked_and_the_rest_go_on():
    scores = sweep(
        from_arrays(VALUES, VALUES[:, 0] > 0.8), RBF(), {"nu": [0.1, 0.9]}, svm_type="nu-svc"
    ).scores
    assert scores.score.notna().tolist() == [True, False]
    assert "infeasible" in scores.failure[1]


def test_a_cell_that_times_out_is_marked_and_the_rest_go_on():
    plan = make_plan(DATA, Linear(), Settings(), {"cost": [0.1, 1, 10]}, Folding(3))
    with closing(Pool(1, preload=FITTING_MODULES)) as pool:

        class Stalling:
            def submit(self, task, **options):
                return pool.submit(partial(stall_at_cost, 1, task), **options)

        scores = run(plan, Stalling(), time_limit=1.5).scores
    assert ["time limit" in failure for failure in scores.failure] == [False, True, False]
    assert scores.score[[0, 2]].tolist() == run(plan).scores.score[[0, 2]].tolist()


def test_a_cost_that_no_longer_binds_is_not_fitted_again_and_scores_the_same():
    costs = [1, 1e4, 1e5]
    result = run(make_plan(DATA, RBF(2.0), Settings(), {"cost": costs}, Folding()))
    assert result.cells[0].solution.dual is not result.cells[1].solution.dual
    assert result.cells[1].solution.dual is result.cells[2].solution.dual
    alone = train(DATA, RBF(2.0), cost=1e5).decision_values(VALUES)
    assert result.model(2).decision_values(VALUES) == pytest.approx(alone, abs=SOLVER_ERROR)


def test_finished_cells_are_not_repeated():
    plan = make_plan(DATA, RBF(), Settings(), {"cost": [1, 10], "gamma": [0.1, 1]}, Folding())
    assert set(run(plan, skip={0, 3}).cells) == {1, 2}


def test_the_simplest_model_within_one_standard_error_is_suggested():
    plan = make_plan(DATA, Polynomial(), Settings(), {"degree": [1, 2, 3], "cost": [1, 10]}, Folding())
    means = [0.70, 0.879, 0.885, 0.89, 0.9, 0.85]
    result = Sweep(plan, {n: Cell({"accuracy": (mean, 0.04)}) for n, mean in enumerate(means)}, "accuracy")
    assert (result.best, result.near_best, result.simplest) == (4, [2, 3, 4], 2)
    assert cell_grid(plan).tolist() == [[0, 2, 4], [1, 3, 5]]
    assert cells_along(plan, "degree", 3) == [1, 3, 5]


def test_paths_are_the_weights_of_separate_fits():
    settings = Settings(tolerance=1e-7)
    result = run(make_plan(DATA, Polynomial(), settings, {"cost": [0.3, 1, 10]}, Folding()))
    weights = sweep_weights(result)
    paths = weights.paths([0, 1, 2], normalised=False, pairs_only=False)
    for row, cost in enumerate([0.3, 1, 10]):
        terms = expand(train(DATA, cost=cost, tolerance=1e-7)).top(99).set_index("term")
        assert paths.iloc[row].to_dict() == pytest.approx(terms.weight[list(paths)].to_dict(), abs=1e-3)
        share = (terms.weight[terms.degree == 2] ** 2).sum() / (terms.weight**2).sum()
        assert quantity(result, weights, "share2")[row] == pytest.approx(share, abs=1e-4)
    assert weights.persistent([0, 1, 2]).term[0] == "x1 × x2"
    flipped = replace(weights.cells[1], weights=-weights.cells[1].weights)
    assert replace(weights, cells=weights.cells | {1: flipped}).persistent([0, 1, 2]).empty


def test_a_poor_series_among_the_cells_is_told():
    weights = sweep_weights(run(make_plan(DATA, RBF(), Settings(), {"gamma": [0.01, 3]}, Folding())))
    assert series_warnings(weights, [0]) == []
    assert "do not describe" in series_warnings(weights, [0, 1])[0]


def test_sign_changes_skip_gaps_and_zeros():
    assert sign_changes(pd.DataFrame({"a": [1, np.nan, -1, -2], "b": [0, 1, 0, 2]})) == [(0, 0, 2)]


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ({}, "empty"),
        ({"degree": [2]}, "not a parameter"),
        ({"C": [1]}, "'cost'"),
        ({"cost": 1}, "list of values"),
        ({"cost": [0]}, "above 0"),
        ({"gamma": ["a"]}, "gamma"),
        ({"cost": range(1, 500)}, "limit is 400"),
    ],
)
def test_bad_grids_are_refused(grid, cause):
    with pytest.raises(InputError, match=cause):
        sweep(DATA, RBF(), grid)


def test_typed_values():
    assert parse_values("cost", "10, 0.1 1") == parse_values("cost", "0.1..10/3") == (0.1, 1, 10)
    assert parse_values("coef0", "-1..1/3") == (-1, 0, 1)
    with pytest.raises(InputError, match="not a list"):
        parse_values("cost", "0..ten")
