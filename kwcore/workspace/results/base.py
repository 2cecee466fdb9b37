"""A trained run with its link, and how work on it is started once and remembered."""

from collections.abc import Callable
from functools import cached_property, partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import numpy as np

from kwcore.analysis.effects import rows
from kwcore.analysis.validation.scores import SCORED_ROWS
from kwcore.data.dataset import Dataset
from kwcore.errors import InputError
from kwcore.jobs.job import Job, Runner
from kwcore.model.cut import MAX_CHECKED_ROWS
from kwcore.model.fitting import preparation_of
from kwcore.model.model import Model
from kwcore.space.arrays import Ints, seeded_subset
from kwcore.store.run import Run
from kwcore.views.parts.wording import sides_of
from kwcore.workspace import link_choices
from kwcore.workspace.link_choices import Params
from kwcore.workspace.results_only import choices_without_rows, whole, withheld
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services

T = TypeVar("T")
P = ParamSpec("P")
R = TypeVar("R", bound="BaseResults")

# Work of about a tenth of a second is done in place, so that a link opens however busy the workers are.
IN_PLACE_OPERATIONS = 2e9
# Refits wait until a new run is this old, since they would take the cores from its first picture.
_PICTURE_SECONDS = 0.3


class BaseResults:
    def __init__(self, runs: Runs, run: Run, params: Params) -> None:
        assert run.model is not None
        self.runs, self.run, self.params, self.with_rows = runs, run, params, not run.results_only
        self.model: Model = run.model
        self.classes = link_choices.classes(self.model).read(params)
        self.sides = sides_of(self.model, self.classes)
        # Without the services no work can start, so a result is refused unless it is marked `shareable`.
        self._services: Services = withheld(runs.services) if run.results_only else runs.services

    @cached_property
    def _whole(self) -> Self:
        if self.with_rows:
            return self
        return type(self)(self.runs, whole(self.run), choices_without_rows(self.params))

    @cached_property
    def data(self) -> Dataset:
        """The run's data, or else its support vectors."""
        if self.run.data is not None:
            return self.run.data
        return self._services.cache.value((self.run.id, "vectors"), partial(rows.vectors_as_data, self.model))

    @cached_property
    def _sample(self) -> tuple[Dataset, Ints | None]:
        """What a worker is sent of the data, and which rows those are if they are not all."""
        if len(self.data) <= SCORED_ROWS:
            return self.data, None

        def draw() -> tuple[Dataset, Ints]:
            chosen = seeded_subset(len(self.data), SCORED_ROWS)
            if not self.run.imported:
                chosen = self.run.recipe.settings.examples(self.data).sample(SCORED_ROWS).positions
            return self.data.take(chosen), chosen

        # A change of C or of the kernel draws the same rows, and drawing them encodes the whole table.
        source = self.run.id if self.run.imported else self.run.data_id
        return self._services.cache.value((source, "sample", preparation_of(self.run.recipe.settings)), draw)

    @property
    def _for_all_rows(self) -> Runner:
        """A long table is worked on where it is, since a worker would need a copy of it."""
        return self._services.threads if len(self.data) > SCORED_ROWS else self._services.quick

    def if_rows(self, part: T, instead: T | None = None) -> T | None:
        """Marks a part of a section that shows single rows, which not every reader may see."""
        return part if self.with_rows else instead

    @property
    def can_refit(self) -> bool:
        return not self.run.imported and self.model.task != "one-class"

    def _cost(self, terms: int) -> float:
        """Roughly how many operations it takes to evaluate the kernel, and this many terms, on the data."""
        vectors, width = self.model.vectors.shape
        count = max(vectors, min(len(self.data), MAX_CHECKED_ROWS))
        return float(count * (vectors * (min(width, 1000) + 200) + 4 * terms) + 1000 * terms)

    def _job(
        self, key: tuple[object, ...], task: Callable[[], T], cost: float = np.inf, pool: Runner | None = None
    ) -> Job[T]:
        cache, whole_key = self._services.cache, (self.run.id, self.classes, *key)
        if cost > IN_PLACE_OPERATIONS:
            return cache.job(
                whole_key, partial(self._submit, (pool or self._services.quick).submit, "view", task)
            )
        job: Job[T] = Job()
        try:
            job.finish(cache.value(whole_key, task))
        except InputError as error:
            job.fail(error)
        return job

    def _kept(
        self, name: str, task: Callable[[], T], to_json: Callable[[T], Any], from_json: Callable[[Any], T]
    ) -> Job[T]:
        """A result of many fits. It is stored, so that a link shows it without any."""
        cache, store, run_id = self._services.cache, self._services.store, self.run.id

        def keep(result: T) -> T:
            store.save_result(run_id, name, to_json(result))
            return result

        if (job := cache.find((run_id, name))) is not None:
            return job
        if (record := store.result(run_id, name)) is not None:
            return cache.job((run_id, name), lambda: Job.finished(from_json(record)))
        training = self.runs.training(self.run)
        delay = 0 if training is None else _PICTURE_SECONDS - training.status().elapsed
        submit = partial(self._services.slow.submit, delay=delay)
        return cache.job((run_id, name), lambda: self._submit(submit, name, task).then(keep))

    def _submit(self, submit: Callable[..., Job[T]], kind: str, task: Callable[[], T]) -> Job[T]:
        return submit(task, f"{self.runs.owner} {kind}", self._services.config.time_limit)


def shareable(method: Callable[Concatenate[R, P], T]) -> Callable[Concatenate[R, P], T]:
    """Allows a result on results-only links. It must hold nothing of any single row."""

    @wraps(method)
    def on_all_rows(results: R, /, *given: P.args, **named: P.kwargs) -> T:
        arguments: Any = [each._whole if isinstance(each, BaseResults) else each for each in given]
        return method(results._whole, *arguments, **named)

    return on_all_rows


def shareable_after(
    strip: Callable[[T], T],
) -> Callable[[Callable[Concatenate[R, P], Job[T]]], Callable[Concatenate[R, P], Job[T]]]:
    """Allows a job on results-only links, once `strip` has taken the rows out of its result."""

    def mark(method: Callable[Concatenate[R, P], Job[T]]) -> Callable[Concatenate[R, P], Job[T]]:
        @wraps(method)
        def stripped(results: R, /, *given: P.args, **named: P.kwargs) -> Job[T]:
            job = shareable(method)(results, *given, **named)
            if results.with_rows:
                return job
            passed_on = job.then(strip)
            passed_on.source = job
            return passed_on

        return stripped

    return mark
