"""A piece of work that is under way, and the interface of whatever runs it."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from kwcore.progress import Progress, listening, report

T = TypeVar("T")


class JobError(Exception):
    """Work that was stopped or that crashed. The message is meant for the user."""

    def __init__(self, message: str, progress: Progress | None = None) -> None:
        super().__init__(message)
        self.progress = progress

    def culprit(self, steps: Sequence[T]) -> T:
        """The one under way, in a task that reports how many of `steps` it has done."""
        return steps[min(self.progress.done if self.progress else 0, len(steps) - 1)]


class TimedOut(JobError):
    """Stopped at its time limit."""


class OverMemoryCap(JobError):
    """Stopped for taking more memory than a worker may."""


class WorkerCrashed(JobError):
    """The worker died each time that the task was tried. This says nothing about a model's merit."""


class Cancelled(JobError):
    """Stopped on request."""


class RunnerLost(JobError):
    """The place that runs the work is gone. The work itself may be sound."""


class CpuSeconds(float):
    """A time limit that counts only the task's own work, so that a busy machine changes no outcome."""


@dataclass(frozen=True)
class Status:
    progress: Progress | None
    place: int | None
    """Its place in the queue, from 1, while it waits."""
    elapsed: float

    @property
    def seconds_left(self) -> float | None:
        fraction = self.progress.fraction if self.progress else 0
        return self.elapsed * (1 - fraction) / fraction if fraction else None


class Job(Future[T]):
    """A future that tells its progress, and can be cancelled while it runs."""

    def __init__(self, queue: str = "") -> None:
        super().__init__()
        self.queue = queue
        self.progress: Progress | None = None
        self.started: float | None = None
        self.place: Callable[[], int | None] = lambda: None
        self.source: Job[Any] | None = None
        """The job on the cache that this one only passes on."""
        self._leader: Job[Any] | None = None

    @classmethod
    def finished(cls, value: T) -> "Job[T]":
        job: Job[T] = Job()
        job.set_result(value)
        return job

    @property
    def error(self) -> BaseException | None:
        """What it has failed with, without waiting."""
        return self.exception() if self.done() else None

    @property
    def succeeded(self) -> bool:
        return self.done() and self.exception() is None

    def start(self) -> None:
        self.started = self.started or time.monotonic()

    def finish(self, value: T) -> None:
        """Set the result, unless it has been stopped meanwhile."""
        with suppress(InvalidStateError):
            self.set_result(value)

    def fail(self, error: BaseException) -> None:
        """Set the error, unless it has ended meanwhile."""
        with suppress(InvalidStateError):
            self.set_exception(error)

    def cancel(self) -> bool:
        """End it with `Cancelled`. Its runner then stops the work."""
        self.fail(Cancelled("Cancelled."))
        return self.cancelled()

    def cancelled(self) -> bool:
        return isinstance(self.error, Cancelled)

    def run(self, task: Callable[[], T]) -> None:
        """Run `task` in this thread, and end with its outcome."""
        if self.done():
            return
        self.start()
        try:
            with listening(lambda progress: setattr(self, "progress", progress)):
                self.finish(task())
        except Exception as error:
            self.fail(error)

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it ends within this time."""
        return bool(wait([self], seconds).done)

    def followed(self) -> T:
        """Its result, with its progress passed on meanwhile."""
        while not self.wait(0.2):
            if now := self.progress:
                report(now.done, now.total, now.stage)
        return self.result()

    def when_done(self, callback: Callable[[], object]) -> None:
        """Call back once, then let go: a future keeps its callbacks, and with them a task's rows."""
        pending = [callback]
        self.add_done_callback(lambda _: pending.pop()())

    def then(self, step: Callable[[T], T]) -> "Job[T]":
        """A job that ends only once `step` has dealt with this one's result."""
        following: Job[T] = Job(self.queue)
        following._leader = self
        following.when_done(self.cancel)
        self.when_done(lambda: following.run(lambda: step(self.result())))
        return following

    def status(self) -> Status:
        if self._leader is not None:
            return self._leader.status()
        elapsed = 0.0 if self.started is None else time.monotonic() - self.started
        return Status(self.progress, self.place(), elapsed)


class Runner(Protocol):
    def submit(self, task: Callable[[], T], queue: str = "", time_limit: float | None = None) -> Job[T]:
        """Run a picklable task. Queues take turns; the time limit holds for each reported step."""
