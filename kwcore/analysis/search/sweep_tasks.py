"""Running a sweep's cells. A task is one fold and one kernel, with all the values of C that go with it."""

import threading
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from kwcore.analysis.search.shared_folds import FoldFit, fit_fold
from kwcore.analysis.search.sweep_plan import Plan
from kwcore.analysis.validation.metrics import over_folds
from kwcore.errors import InputError
from kwcore.jobs.job import Cancelled, Job, JobError, Runner, RunnerLost, WorkerCrashed
from kwcore.progress import Progress
from kwcore.svm.dual import Solution


@dataclass(frozen=True, eq=False)
class Cell:
    metrics: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Mean and standard deviation over the folds."""
    solution: Solution | None = None
    """The fit on all rows, if it was asked for."""
    failure: str = ""


class SweepJob(Job[None]):
    """Hands each finished cell to `on_cell`. A cell that fails is marked, and the others go on.

    A cell whose worker keeps crashing is not finished. It is put in `crashed`, and once the others are done
    the job fails with `WorkerCrashed`, so that the sweep can be taken up again.
    """

    def __init__(
        self,
        plan: Plan,
        runner: Runner,
        on_cell: Callable[[int, Cell], None],
        *,
        skip: Collection[int] = (),
        keep_models: bool = True,
        queue: str = "",
        time_limit: float | None = None,
    ) -> None:
        super().__init__()
        self._plan, self._on_cell = plan, on_cell
        self.crashed: dict[int, Cell] = {}
        self._submit = partial(runner.submit, queue=queue, time_limit=time_limit)
        everything = (np.arange(len(plan.examples)), np.arange(0))
        self._splits = [*plan.splits, everything] if keep_models else plan.splits
        self._token = uuid.uuid4().hex
        self._guard = threading.RLock()
        self._tasks: dict[Job[list[FoldFit | InputError]], tuple[int, list[int]]] = {}
        self._open: dict[int, dict[int, FoldFit]] = {
            cell: {} for cell in range(len(plan.cells)) if cell not in skip
        }
        self._fits = len(self._open) * len(self._splits)
        self.place = self._first_place
        self.when_done(self._cancel_tasks)
        self.start()
        self._take_stock()
        by_kernel = defaultdict(list)
        for cell in self._open:
            by_kernel[plan.recipe(cell)[0]].append(cell)
        for cells in by_kernel.values():
            for fold in range(len(self._splits)):
                self._run(fold, cells)

    def _first_place(self) -> int | None:
        with self._guard:
            waiting = list(self._tasks)
        return waiting[0].place() if waiting and not any(task.started for task in waiting) else None

    def _run(self, fold: int, cells: list[int]) -> None:
        with self._guard:
            if self.done() or not (cells := [cell for cell in cells if cell in self._open]):
                return
            recipes = [self._plan.recipe(cell) for cell in cells]
            key, variants = (self._token, fold), [settings for _, settings in recipes]
            task = self._submit(
                partial(fit_fold, key, self._plan.examples, self._splits[fold], recipes[0][0], variants)
            )
            self._tasks[task] = fold, cells
        task.when_done(partial(self._collect, task))

    def _collect(self, task: Job[list[FoldFit | InputError]]) -> None:
        with self._guard:
            fold, cells = self._tasks.pop(task)
            if self.done():
                return
            try:
                self._record(task, fold, cells)
            except Exception as error:
                self.fail(error)
            self._take_stock()

    def _record(self, task: Job[list[FoldFit | InputError]], fold: int, cells: list[int]) -> None:
        error = task.error
        if task.cancelled() and task.started is None:
            self._run(fold, cells)
        elif isinstance(error, JobError) and not isinstance(error, RunnerLost | Cancelled):
            culprit = error.culprit(cells)
            if not isinstance(error, WorkerCrashed):
                self._close(culprit, Cell(failure=str(error)))
            elif self._open.pop(culprit, None) is not None:
                self.crashed[culprit] = Cell(failure=str(error))
            # Tasks still waiting would run into the same time limit; they queue again without this cell.
            for other, (_, others) in list(self._tasks.items()):
                if culprit in others and other.started is None:
                    other.cancel()
            self._run(fold, cells)
        else:
            for cell, fit in zip(cells, task.result(), strict=True):
                if isinstance(fit, InputError):
                    self._close(cell, Cell(failure=str(fit)))
                elif cell in self._open:
                    self._add(cell, fold, fit)

    def _add(self, cell: int, fold: int, fit: FoldFit) -> None:
        fits, scored = self._open[cell], len(self._plan.splits)
        fits[fold] = fit
        if len(fits) == len(self._splits):
            metrics = over_folds([fits[number].metrics for number in range(scored)])
            self._close(cell, Cell(metrics, fits[scored].solution if scored in fits else None))

    def _close(self, number: int, cell: Cell) -> None:
        if number in self._open:
            self._on_cell(number, cell)
            del self._open[number]

    def _take_stock(self) -> None:
        left = sum(len(self._splits) - len(fits) for fits in self._open.values())
        total = len(self._plan.cells)
        self.progress = Progress(
            self._fits - left, self._fits, f"{total - len(self._open)} of {total} models"
        )
        if self._open:
            return
        if self.crashed:
            self.fail(
                WorkerCrashed(
                    f"The worker kept crashing on {len(self.crashed)} of the {total} models, "
                    "so the best may be missing. Try again, or with fewer rows."
                )
            )
        self.finish(None)

    def _cancel_tasks(self) -> None:
        with self._guard:
            for task in list(self._tasks):
                task.cancel()
