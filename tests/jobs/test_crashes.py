"""A worker's crash is never taken for a model's result."""

from contextlib import closing
from functools import partial

import pytest

from kwcore import Linear
from kwcore.analysis.search import nested, trials
from kwcore.analysis.search.sweep import make_plan
from kwcore.analysis.search.sweep_tasks import SweepJob
from kwcore.analysis.search.tune import new_search
from kwcore.analysis.validation import baselines
from kwcore.analysis.validation.folds import Folding
from kwcore.analysis.validation.scores import BOOSTING
from kwcore.jobs.dispatch import Dispatcher
from kwcore.jobs.job import WorkerCrashed
from kwcore.jobs.threads import Threads
from kwcore.model.fitting import Problem
from kwcore.model.settings import Settings, settings_for
from kwcore.progress import listening
from tests.reference import from_arrays, random_problem

DATA = from_arrays(*random_problem(0, rows=60))


def crashing(function, when, *arguments):
    """What a pool raises once its retries are used up."""
    if when(*arguments):
        raise WorkerCrashed("The worker process crashed.")
    return function(*arguments)


class CrashingThreads(Threads):
    """Like a pool, it tells how far a task had come."""

    def submit(self, task, *options, **named):
        def run():
            steps = [None]
            try:
                with listening(steps.append):
                    return task()
            except WorkerCrashed as crash:
                crash.progress = steps[-1]
                raise

        return super().submit(run, *options, **named)


@pytest.fixture
def threads():
    with closing(CrashingThreads(1)) as threads:
        yield threads


def test_a_sweep_keeps_no_cell_that_crashed_and_takes_it_up_again(threads, monkeypatch):
    plan, cells = make_plan(DATA, Linear(), Settings(), {"cost": [0.1, 1, 10]}, Folding(3)), {}
    solve = partial(crashing, Problem.solve, lambda *arguments: arguments[2].cost == 1)
    with monkeypatch.context() as patch:
        patch.setattr(Problem, "solve", lambda *arguments: solve(*arguments))
        with pytest.raises(WorkerCrashed, match="1 of the 3 models"):
            SweepJob(plan, threads, cells.__setitem__).result()
    assert set(cells) == {0, 2}
    SweepJob(plan, threads, cells.__setitem__, skip=set(cells)).result()
    assert [bool(cells[number].metrics) for number in range(3)] == [True] * 3


def test_a_search_says_what_crashed_and_tries_it_again_when_it_goes_on(threads, monkeypatch):
    settings = settings_for(DATA)

    def search(state):
        fixed = ("relevance", "unskew", "cost")
        return nested.search(DATA, settings, fixed, Folding(3), state, Dispatcher(threads))

    with monkeypatch.context() as patch:
        patch.setattr(baselines, "boosting", partial(crashing, None, lambda *_: True))
        every_fit = partial(crashing, trials.fit, lambda rows, kernel, *_: kernel.is_radial)
        patch.setattr(trials, "fit", every_fit)
        state, scores = search(new_search(DATA, settings))
    assert state.crashed and BOOSTING not in scores.metrics
    assert BOOSTING in scores.reason and "kept crashing" in scores.reason

    state, scores = search(state)
    assert not state.crashed and not scores.reason and BOOSTING in scores.metrics
    assert any(candidate.kernel.is_radial for candidate in state.fold_scores())
