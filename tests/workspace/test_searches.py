"""Find the best model, and the choice of a solver, as a visitor meets them."""

import time
from dataclasses import replace
from functools import partial

import pytest

from kwcore import InputError, Linear, Polynomial, Sigmoid, read_data
from kwcore.analysis.validation.scores import BOOSTING, CONSTANT_GUESS, LINEAR_MODEL, THIS_MODEL
from kwcore.data.dataset import Dataset
from kwcore.model import solver_choice
from kwcore.views.shared.findings import table_findings
from kwcore.views.shared.predictions import scored_rows
from kwcore.views.shared.scores import cross_validation, run_scores
from kwcore.workspace import open_run
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.recipes import recipe_for
from kwcore.workspace.runs import Runs
from tests.drawing import drawer
from tests.processes import wait_until
from tests.reference import from_arrays, random_problem
from tests.worded import sentences
from tests.workspace.steps import table_file, trained


def rows_in(argument):
    return len(argument) if isinstance(argument, Dataset) else 0


def table(rows):
    return table_file(from_arrays(*random_problem(0, rows=rows, features=3)).table)


def test_a_cancelled_search_is_resumed_by_its_owner_and_ends_as_an_ordinary_run(ann, bob, monkeypatch):
    draw = drawer(ann, monkeypatch)
    run = ann.search(trained(ann, ann.from_files([table(90)])))
    wait_until(lambda: ann.search_of(run).outcomes())
    ann.training(run).cancel()
    page = draw("train", run=run.id)
    assert "The search stopped after" in page.info[0].value
    assert {"Resume", "Take the best so far", "Back to the last model"} <= {
        each.label for each in page.button
    }
    with pytest.raises(InputError, match="Only the browser"):
        bob.resume_search(run)

    ann.resume_search(run)
    ann.training(run).result()
    ann.services.cache.forget(lambda _: True)
    visitor = Runs(ann.services, "someone with the link")
    opened = OpenRun(visitor, visitor.open(run.id), {})
    assert (opened.model.kernel, opened.run.recipe.settings) == opened.search().chosen
    assert {THIS_MODEL, LINEAR_MODEL, BOOSTING, CONSTANT_GUESS} <= run_scores(opened).result().metrics.keys()
    for name in ("train", "explore"):
        page = draw(name, run=run.id)
        assert "the choice is" in " ".join(each.value for each in page.markdown)
        assert not page.error and "Find the best model" not in [each.label for each in page.button]


def test_the_solver_follows_the_table_and_the_kernel_until_the_user_chooses_one(ann, monkeypatch):
    def solver_after(run, **changes):
        run = trained(ann, run, replace(run.recipe, **changes))
        assert run.recipe.settings == run.model.settings
        return run, run.model.settings.solver

    fresh = ann.from_files([table(150)])
    assert solver_after(fresh, kernel=Polynomial())[1] == "libsvm"
    monkeypatch.setattr(solver_choice, "SAME_PROBLEM_ROWS", 100)
    monkeypatch.setattr(solver_choice, "LIBSVM_ROWS", 100)
    run, solver = solver_after(fresh, kernel=Polynomial())
    assert solver == "landmarks"
    page = drawer(ann, monkeypatch)("train", run=run.id)
    assert "not support vectors" in " ".join(each.value for each in page.caption)
    assert solver_after(run, kernel=Sigmoid())[1] == "libsvm"
    assert recipe_for(read_data(sentences(150)), run).settings.solver == "liblinear"
    chosen, solver = solver_after(run, settings=run.recipe.settings.changed(solver="libsvm"))
    assert solver == solver_after(chosen, kernel=Linear())[1] == "libsvm"


def test_work_on_a_replaced_run_is_cancelled_but_not_another_visitors(ann, bob):
    run = trained(ann, ann.from_files([table(60)]))
    busy = ann.services.slow.submit(partial(time.sleep, 30))
    own, other = cross_validation(OpenRun(ann, run, {})), table_findings(OpenRun(bob, run, {}))
    ann.train(run)
    assert own.done() and not other.done()
    busy.cancel()
    assert other.result() is not None


def test_a_long_table_is_scored_on_a_sample_and_never_sent_to_a_worker(ann, monkeypatch):
    monkeypatch.setattr(open_run, "SCORED_ROWS", 100)
    opened = OpenRun(ann, trained(ann, ann.from_files([table(3000)])), {})
    sizes = []
    for pool in (ann.services.quick, ann.services.slow):
        submit = pool.submit
        monkeypatch.setattr(
            pool,
            "submit",
            lambda task, *more, submit=submit, **_: (
                sizes.extend(map(rows_in, task.args)) or submit(task, *more)
            ),
        )
    scores = run_scores(opened).result()
    assert scores.reason == "Scored on a sample of 100 rows."
    assert list(scores.held_out.targets) == list(opened.data.table.y.iloc[scores.held_out.positions])
    table_findings(opened).result()
    assert len(scored_rows(opened).result().predictions) == 3000 and max(sizes) == 100
