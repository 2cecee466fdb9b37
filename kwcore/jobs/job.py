"""A piece of work that is under way, and the interface of whatever runs it."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar, cast

from kwcore.progress import Progress, report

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


class Job(Generic[T]):
    """Ends once, with a result or an error, whichever comes first."""

    def __init__(self) -> None:
        self.progress: Progress | None = None
        self.started: float | None = None
        self.error: BaseException | None = None
        self.queue = ""
        self.place: Callable[[], int | None] = lambda: None
        self.source: Job[Any] | None = None
        """The job on the cache that this one only passes on."""
        self._value: T | None = None
        self._ended = threading.Event()
        self._lock = threading.Lock()
        self._callbacks: list[Callable[[], object]] = []

    @classmethod
    def finished(cls, value: T) -> "Job[T]":
        job: Job[T] = Job()
        job.finish(value)
        return job

    @property
    def done(self) -> bool:
        return self._ended.is_set()

    @property
    def succeeded(self) -> bool:
        return self.done and self.error is None

    def start(self) -> None:
        self.started = self.started or time.monotonic()

    def finish(self, value: T) -> None:
        self._end(value, None)

    def fail(self, error: BaseException) -> None:
        self._end(None, error)

    def cancel(self) -> None:
        self.fail(Cancelled("Cancelled."))

    def wait(self, seconds: float | None = None) -> bool:
        return self._ended.wait(seconds)

    def result(self) -> T:
        self.wait()
        if self.error is not None:
            raise self.error
        return cast(T, self._value)

    def followed(self) -> T:
        """Its result, with its progress passed on meanwhile."""
        while not self.wait(0.2):
            if now := self.progress:
                report(now.done, now.total, now.stage)
        return self.result()

    def when_done(self, callback: Callable[[], object]) -> None:
        with self._lock:
            if not self.done:
                self._callbacks.append(callback)
                return
        callback()

    def then(self, step: Callable[[T], T]) -> "Job[T]":
        """A job that ends only once `step` has dealt with this one's result."""
        following = _Following(self)

        def carry_on() -> None:
            try:
                following.finish(step(self.result()))
            except Exception as error:
                following.fail(error)

        following.when_done(self.cancel)
        self.when_done(carry_on)
        return following

    def status(self) -> Status:
        elapsed = 0.0 if self.started is None else time.monotonic() - self.started
        return Status(self.progress, self.place(), elapsed)

    def _end(self, value: T | None, error: BaseException | None) -> None:
        with self._lock:
            if self.done:
                return
            self._value, self.error = value, error
            self._ended.set()
            callbacks, self._callbacks = self._callbacks, []
        for callback in callbacks:
            callback()


class _Following(Job[T]):
    def __init__(self, leader: Job[T]) -> None:
        super().__init__()
        self._leader, self.queue = leader, leader.queue

    def status(self) -> Status:
        return self._leader.status()


class Runner(Protocol):
    def submit(self, task: Callable[[], T], queue: str = "", time_limit: float | None = None) -> Job[T]:
        """Run a picklable task. Queues take turns; the time limit holds for each reported step."""
