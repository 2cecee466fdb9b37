"""Results: plain functions of an open run, each worked out once and cached under its name and arguments.

A result names the link's choices that it `reads`. They are part of its key, and it can read no others.
"""

import math
import weakref
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial, wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

import numpy as np

from kwcore.errors import InputError
from kwcore.jobs.job import Job, Runner
from kwcore.model.expansion import Expansion
from kwcore.store.run import Run
from kwcore.workspace import link_choices
from kwcore.workspace.link_choices import Params
from kwcore.workspace.open_run import OpenRun

T = TypeVar("T")
P = ParamSpec("P")

# Work of about a tenth of a second is done in place, so that a link opens however busy the workers are.
IN_PLACE_OPERATIONS = 2e9
# Refits wait until a new run is this old, since they would take the cores from its first picture.
_PICTURE_SECONDS = 0.3


@dataclass(frozen=True)
class Work(Generic[T]):
    """A picklable task. Unless it takes few `operations`, it goes to `runner`, by default a quick worker."""

    task: Callable[[], T]
    operations: float = math.inf
    runner: Runner | None = None


@dataclass(frozen=True)
class Stored:
    """The name of a result in the store, and its conversion to and from JSON. Old stores rely on both."""

    name: str
    to_record: Callable[[Any], Any]
    from_record: Callable[[Any], Any]


@dataclass(frozen=True)
class Result(Generic[P, T]):
    """What `@result` makes of a function. Calling it gives the job, which is started if there is none."""

    plan: Callable[Concatenate[OpenRun, P], Work[T]]
    reads: tuple[str, ...]
    stored: Stored | None
    of_data: bool

    def __call__(self, opened: OpenRun, /, *given: P.args, **named: P.kwargs) -> Job[T]:
        if (job := self.if_started(opened, *given, **named)) is not None:
            return job
        key, cache = _key(self.plan, opened, self.reads, given, named, self.of_data), opened.services.cache
        work = self.plan(_narrowed(opened, self.reads), *given, **named)
        if work.operations > IN_PLACE_OPERATIONS:
            return cache.job(key, partial(self._start, opened, work))
        job = Job()
        try:
            job.finish(cache.value(key, work.task))
        except InputError as error:
            job.fail(error)
        return job

    def if_started(self, opened: OpenRun, /, *given: P.args, **named: P.kwargs) -> Job[T] | None:
        """The job if it is cached or its result is stored. No work is started."""
        key, cache = _key(self.plan, opened, self.reads, given, named, self.of_data), opened.services.cache
        if (job := cache.find(key)) is not None or (stored := self.stored) is None:
            return job
        record = opened.services.store.result(opened.run.id, self._stored_name(opened))
        return None if record is None else cache.job(key, lambda: Job.finished(stored.from_record(record)))

    def _start(self, opened: OpenRun, work: Work[T]) -> Job[T]:
        services, owner, limit = opened.services, opened.runs.owner, opened.services.config.time_limit
        if (stored := self.stored) is None:
            queue = f"{owner} {self.plan.__name__ if self.of_data else 'view'}"
            return (work.runner or services.quick).submit(work.task, queue, limit)
        name = self._stored_name(opened)

        def save(value: T) -> T:
            services.store.save_result(opened.run.id, name, stored.to_record(value))
            return value

        training = opened.runs.training(opened.run)
        delay = 0 if training is None else _PICTURE_SECONDS - training.status().elapsed
        return services.slow.submit(work.task, f"{owner} {name}", limit, delay=delay).then(save)

    def _stored_name(self, opened: OpenRun) -> str:
        assert self.stored is not None
        if "classes" not in self.reads:
            return self.stored.name
        return f"{self.stored.name} {link_choices.classes(opened.model).token(opened.params)}"


def result(
    *reads: str, stored: Stored | None = None, of_data: bool = False
) -> Callable[[Callable[Concatenate[OpenRun, P], Work[T]]], Result[P, T]]:
    """Turns a function that returns `Work` into one that returns its job.

    A `stored` result is one of many fits: it outlasts the server, takes no arguments, and may read only
    "classes". One that is `of_data` is shared by all runs on the same data, so its arguments must hold all
    that it takes from the recipe.
    """
    assert stored is None or set(reads) <= {"classes"}
    return lambda plan: Result(plan, reads, stored, of_data)


def immediate(
    *reads: str,
) -> Callable[[Callable[Concatenate[OpenRun, P], T]], Callable[Concatenate[OpenRun, P], T]]:
    """Caches a result that is quick enough to be worked out in the caller's thread."""

    def decorate(compute: Callable[Concatenate[OpenRun, P], T]) -> Callable[Concatenate[OpenRun, P], T]:
        @wraps(compute)
        def cached(opened: OpenRun, /, *given: P.args, **named: P.kwargs) -> T:
            key = _key(compute, opened, reads, given, named)
            return opened.services.cache.value(
                key, lambda: compute(_narrowed(opened, reads), *given, **named)
            )

        return cached

    return decorate


def _key(
    function: Callable[..., Any],
    opened: OpenRun,
    reads: tuple[str, ...],
    given: tuple[Any, ...],
    named: Mapping[str, Any],
    of_data: bool = False,
) -> tuple[Hashable, ...]:
    choices = [opened.classes if name == "classes" else opened.params.get(name) for name in reads]
    arguments = [*map(_argument_key, given), *((name, _argument_key(each)) for name, each in named.items())]
    source = opened.run.data_id if of_data else opened.run.id
    return source, f"{function.__module__}.{function.__name__}", *choices, *arguments


def _argument_key(argument: Any) -> Hashable:
    """What tells an argument from another, without keeping a large one in memory."""
    match argument:
        case Run():
            return argument.id
        case OpenRun():
            return argument.run.id
        case Expansion():
            return argument.classes, argument.max_degree
        case np.ndarray():
            return argument.tobytes()
    is_known_by_identity = argument is not None and hash(argument) == object.__hash__(argument)
    return weakref.ref(argument) if is_known_by_identity else argument


def _narrowed(opened: OpenRun, reads: tuple[str, ...]) -> OpenRun:
    return replace(opened, params=_DeclaredChoices(opened.params, reads))


@dataclass(frozen=True, eq=False)
class _DeclaredChoices(Mapping[str, str]):
    """A link's choices as a result sees them. One that is not in its key would give others a wrong value."""

    params: Params
    reads: tuple[str, ...]

    def __getitem__(self, name: str) -> str:
        if name not in self.reads:
            raise RuntimeError(f"A result uses the choice '{name}', and must name it among those it reads.")
        return self.params[name]

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.reads if name in self.params)

    def __len__(self) -> int:
        return sum(1 for _ in self)
