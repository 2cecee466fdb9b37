"""A visitor's sweeps: starting one, following it, and going on with it after a restart."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from kwcore.analysis.search.sweep import Sweep, make_plan
from kwcore.analysis.search.sweep_plan import Plan
from kwcore.analysis.search.sweep_tasks import SweepJob
from kwcore.analysis.search.sweep_weights import SweepWeights, sweep_weights
from kwcore.analysis.validation.metrics import METRICS, tuning_metric
from kwcore.errors import InputError
from kwcore.jobs.job import Job
from kwcore.model.model import ClassPair
from kwcore.store.run import Run, SweepRecord, new_id
from kwcore.workspace.link_choices import BadLink
from kwcore.workspace.runs import Runs


def start_sweep(runs: Runs, run: Run, grid: Mapping[str, Sequence[float]]) -> "Sweeping":
    plan = _plan(run, grid)
    runs.services.sweep_runner()  # an unreachable scheduler is told before anything is saved
    checked = {name: list(values) for name, values in plan.grid.items()}
    record = SweepRecord(new_id(), run.id, runs.owner, run.data_id, run.recipe, checked)
    runs.services.sweeps.save(record)
    return Sweeping(runs, run, record.id)


class Sweeping:
    """A stored sweep, seen from any run on the same data."""

    def __init__(self, runs: Runs, run: Run, sweep_id: str) -> None:
        self._runs, self._services = runs, runs.services
        self.record = self._services.sweeps.record(sweep_id)
        if self.record.data_id != run.data_id:
            raise BadLink("sweep", sweep_id)
        self.base = base = replace(runs.open(self.record.run), recipe=self.record.recipe, model=None)
        self._key = (sweep_id, "sweep")
        self.plan = self._services.cache.value((*self._key, "plan"), partial(_plan, base, self.record.grid))

    @property
    def is_own(self) -> bool:
        return self.record.owner == self._runs.owner

    @property
    def fair_metric(self) -> str | None:
        """For uneven classes, a score that no constant guess can win."""
        examples = self.plan.examples
        return tuning_metric(len(examples.classes)) if examples.is_uneven else None

    def so_far(self, metric: str | None = None) -> Sweep:
        store, sweep_id = self._services.sweeps, self.record.id
        cells = self._services.cache.value(
            (*self._key, store.count(sweep_id)), partial(store.cells, sweep_id)
        )
        return Sweep(self.plan, cells, metric or next(iter(METRICS[self.plan.settings.task]), ""))

    def job(self) -> Job[None] | None:
        """The work on the remaining cells, taken up again if need be. None if finished or cancelled."""
        finished = self.so_far().cells
        if self.record.cancelled or len(finished) == len(self.plan.cells):
            return None
        start = partial(
            SweepJob,
            self.plan,
            self._services.sweep_runner(),
            partial(self._services.sweeps.save_cell, self.record.id),
            skip=set(finished),
            queue=f"{self.record.owner} sweep",
            time_limit=self._services.config.time_limit,
        )
        return self._services.cache.job((*self._key, "job"), start, keep=True)

    def set_cancelled(self, cancelled: bool) -> None:
        if not self.is_own:
            raise InputError(
                "Only the browser that started this sweep can cancel or resume it. Start your own."
            )
        self._services.sweeps.set_cancelled(self.record.id, cancelled)
        self._services.cache.forget(lambda key: key == (*self._key, "job"))

    def weights(self, sweep: Sweep, classes: ClassPair) -> Job[SweepWeights]:
        task = partial(sweep_weights, sweep, classes)
        start = partial(
            self._services.slow.submit, task, f"{self._runs.owner} view", self._services.config.time_limit
        )
        return self._services.cache.job((*self._key, "weights", len(sweep.cells), classes), start)

    def open_cell(self, number: int) -> Run:
        """That cell's model as a run of its own, with no retraining."""
        sweep = self.so_far()
        cell = sweep.cells.get(number)
        if cell is None or cell.failure:
            raise InputError(
                cell.failure if cell else "That model is not trained yet. Wait, or resume the sweep."
            )
        kernel, settings = self.plan.recipe(number)
        recipe = replace(self.base.recipe, kernel=kernel, settings=settings)
        run = replace(self.base, id=new_id(), owner=self._runs.owner, recipe=recipe, earlier=None)
        run = self._services.store.save(replace(run, model=sweep.model(number)), once=True)
        self._services.sweeps.add_cell_run(self.record.id, run.id)
        return run


def _plan(run: Run, grid: Mapping[str, Sequence[float]]) -> Plan:
    if run.data is None or run.imported:
        raise InputError(
            "A sweep retrains, so it needs a model trained here. Add data, and train on the Train page."
        )
    return make_plan(run.data, run.recipe.kernel, run.recipe.settings, grid, run.recipe.folding)
