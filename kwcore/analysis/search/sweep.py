"""Cross-validated scores over a grid of parameters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from kwcore.analysis.search.shared_folds import recent_folds
from kwcore.analysis.search.sweep_plan import SIMPLER, Plan, checked_grid
from kwcore.analysis.search.sweep_tasks import Cell, SweepJob
from kwcore.analysis.validation.folds import Folding, NoScore, Split, folding_for, make_splits, with_units
from kwcore.analysis.validation.held_out import held_out
from kwcore.analysis.validation.metrics import LOWER_IS_BETTER, METRICS
from kwcore.analysis.validation.probabilities import calibrated
from kwcore.data.dataset import Dataset
from kwcore.display import card, shows_progress
from kwcore.errors import InputError, require_choice, require_number
from kwcore.jobs.dispatch import dispatching
from kwcore.jobs.job import WorkerCrashed
from kwcore.model.fitting import FitCache, Problem, fit, prepare
from kwcore.model.model import Model
from kwcore.model.settings import Settings, settings_for
from kwcore.space.arrays import Floats
from kwcore.space.kernels import Kernel, require_kernel


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """The cells that are finished so far, judged by one metric."""

    plan: Plan
    cells: Mapping[int, Cell]
    metric: str

    def __repr__(self) -> str:
        best = "no score" if self.best is None else f"best {self.metric} {self._scores[0][self.best]:.3g}"
        return f"<Sweep of {', '.join(self.plan.cells[0])}: {len(self.plan.cells)} cells, {best}>"

    def _repr_html_(self) -> str:
        return card(self, self.scores)

    def __getstate__(self) -> dict[str, Any]:
        return {"plan": self.plan, "cells": self.cells, "metric": self.metric}  # without what is cached

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each cell: its parameters, score and score_std; `failure` too if any cell failed."""
        means, spreads = self._scores
        table = pd.DataFrame(self.plan.cells).assign(score=means, score_std=spreads)
        return table.assign(failure=self.failures) if any(self.failures) else table

    @property
    def folds(self) -> list[Split]:
        """(training rows, test rows) of each fold, as positions in the data."""
        positions = self.plan.examples.positions
        return [(positions[train], positions[test]) for train, test in self.plan.splits]

    @property
    def failures(self) -> list[str]:
        return [self.cells.get(number, Cell()).failure for number in range(len(self.plan.cells))]

    @property
    def best(self) -> int | None:
        """The row of `scores` with the best score, which is optimistic for having been picked."""
        return None if np.isnan(self._merit).all() else int(np.nanargmax(self._merit))

    @property
    def near_best(self) -> list[int]:
        """The rows within one standard error of the best."""
        if self.best is None:
            return []
        error = self._scores[1][self.best] / np.sqrt(max(len(self.plan.splits) - 1, 1))
        return [
            int(number) for number in np.flatnonzero(self._merit >= self._merit[self.best] - error - 1e-12)
        ]

    @property
    def simplest(self) -> int | None:
        """The simplest of `near_best`."""

        def simplicity(number: int) -> list[float]:
            values = self.plan.cells[number]
            return [way * values[name] for name, way in SIMPLER.items() if name in values]

        return max(self.near_best, key=simplicity, default=None)

    def model(self, row: int) -> Model:
        """That row's model, fitted on all rows. Its chances or ranges come from the sweep's folds."""
        kernel, settings = self.plan.recipe(row)
        if (solution := self.cells.get(row, Cell()).solution) is None:
            model = fit(self.plan.examples, kernel, settings, self._fits)
        else:
            model = self._problem.model(solution, kernel, settings)
        if self.plan.splits:
            model = replace(model, validate=partial(_validated, self.plan, row))
        return model.validated if settings.probability else model

    @cached_property
    def _fits(self) -> FitCache:
        """A learned kernel is the same for every C."""
        return FitCache(matrix=None)

    @cached_property
    def _problem(self) -> Problem:
        return prepare(self.plan.examples, self.plan.settings)

    @cached_property
    def _scores(self) -> Floats:
        cells = [self.cells.get(number, Cell()) for number in range(len(self.plan.cells))]
        return np.array([cell.metrics.get(self.metric, (np.nan, np.nan)) for cell in cells]).T

    @property
    def _merit(self) -> Floats:
        return np.asarray(-self._scores[0] if self.metric in LOWER_IS_BETTER else self._scores[0])


def _validated(plan: Plan, row: int, model: Model) -> Model:
    return calibrated(model, held_out(plan.examples, plan.splits, *plan.recipe(row)))


def make_plan(
    data: Dataset, kernel: Kernel, settings: Settings, grid: Mapping[str, Iterable[float]], folding: Folding
) -> Plan:
    checked, examples = (
        checked_grid(grid, kernel, settings),
        with_units(data, settings.examples(data), folding),
    )
    try:
        return Plan(examples, make_splits(examples, folding), kernel, settings, checked)
    except NoScore as error:
        return Plan(examples, [], kernel, settings, checked, str(error))


@shows_progress
def sweep(
    data: Dataset,
    kernel: Kernel,
    grid: Mapping[str, Iterable[float]],
    folds: int = 5,
    *,
    metric: str | None = None,
    group: str | None = None,
    in_order: bool | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    scheduler: str | None = None,
    **train_options: Any,
) -> Sweep:
    """Score every combination in `grid` on the same folds.

    Parameters
    ----------
    data, kernel, **train_options
        As for `train`.
    grid : mapping
        Values for some of cost, gamma, degree, coef0, nu and epsilon; up to 400 cells.
    folds, group, in_order, seed
        Folds keep each `group` together, or train on the past and score what follows (`in_order=True`), or
        are shuffled (`in_order=False`). With neither given, they are chosen from the table.
    metric : str
        accuracy (the default), balanced_accuracy or auc; for numbers r2 (the default), mae or rmse.
    time_limit, scheduler
        Seconds for one fit, and the address of a Dask scheduler to use in place of this machine's cores.

    Returns
    -------
    Sweep
        `scores` has a row for each cell; `best` and `simplest` are rows of it, and `model(row)` is a model.

    Examples
    --------
    >>> result = kwcore.sweep(kwcore.read_data("planted.csv"), kwcore.Polynomial(), {"degree": [1, 2]})
    >>> result.scores.score.round(2).tolist(), result.best
    ([0.66, 0.84], 1)
    """
    settings = settings_for(data, **train_options)
    plan = make_plan(data, require_kernel(kernel), settings, grid, folding_for(group, in_order, folds, seed))
    if plan.no_score:
        raise InputError(plan.no_score)
    metric = metric or METRICS[settings.task][0]
    require_choice("The metric", metric, METRICS[settings.task])
    if time_limit is not None:
        require_number("The time limit", time_limit, 0, 1e9, above=True)
    cells: dict[int, Cell] = {}
    with dispatching(scheduler, stoppable=time_limit is not None) as dispatcher:
        job = SweepJob(plan, dispatcher.runner, cells.__setitem__, keep_models=False, time_limit=time_limit)
        try:
            job.followed()
        except WorkerCrashed:
            cells |= job.crashed
        finally:
            job.cancel()
            recent_folds.clear()
    return Sweep(plan, cells, metric)
