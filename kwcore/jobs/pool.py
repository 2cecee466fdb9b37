"""A fixed number of warm child processes. LIBSVM cannot be interrupted, but a process can be ended."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import psutil

from kwcore.jobs.job import CpuSeconds, Job, JobError, OverMemoryCap, RunnerLost, TimedOut, WorkerCrashed
from kwcore.jobs.processes import WorkerProcess
from kwcore.jobs.queues import FairQueue
from kwcore.jobs.worker import START_SECONDS, receive, send, unpickled

T = TypeVar("T")

DEFAULT_MEMORY_CAP = 4 * 2**30
# What a worker that fits needs. One that replaces a stopped worker then starts at once.
FITTING_MODULES = ("kwcore.analysis.search.nested", "libsvm.svm", "sklearn.ensemble")
_WATCH_SECONDS = 0.05
# A worker may be killed from outside, or die while idle, which is not the task's doing.
_ATTEMPTS = 3


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(eq=False)
class _Order:
    job: Job[Any]
    task: Callable[[], Any]
    time_limit: float | None


class Pool:
    def __init__(
        self, size: int, memory_cap: int = DEFAULT_MEMORY_CAP, niceness: int = 0, preload: Sequence[str] = ()
    ) -> None:
        self._waiting: FairQueue[_Order] = FairQueue()
        self._slots = [_Slot(partial(WorkerProcess, niceness, preload), memory_cap) for _ in range(size)]
        self._threads = [
            threading.Thread(target=self._serve, args=(slot,), daemon=True) for slot in self._slots
        ]
        for thread in self._threads:
            thread.start()

    def submit(
        self, task: Callable[[], T], queue: str = "", time_limit: float | None = None, delay: float = 0
    ) -> Job[T]:
        job: Job[T] = Job(queue)
        order = _Order(job, task, time_limit)

        def leave() -> None:
            job.place = lambda: None  # lets go of the task and its data
            self._waiting.remove(queue, order)

        job.place = lambda: self._waiting.place(queue, order)
        job.when_done(leave)
        if delay > 0:
            threading.Timer(delay, self._waiting.put, (queue, order)).start()
        else:
            self._waiting.put(queue, order)
        return job

    def close(self) -> None:
        for order in self._waiting.close():
            order.job.cancel()
        for slot in self._slots:
            slot.close()
        for thread in self._threads:
            thread.join()

    def _serve(self, slot: "_Slot") -> None:
        while order := self._waiting.take():
            if not order.job.done():
                slot.run(order)
            del order
        slot.worker.close()


class _Slot:
    """One worker, replaced whenever it dies."""

    def __init__(self, start: Callable[[], WorkerProcess], memory_cap: int) -> None:
        self._start, self._memory_cap = start, memory_cap
        self._closed = False
        # By the present order's clock. None while the worker starts, which counts against no time limit.
        self._step_began: float | None = None
        self._lock = threading.Lock()
        self.worker, self._is_up = start(), False

    def run(self, order: _Order) -> None:
        job = order.job
        job.start()
        for _ in range(_ATTEMPTS):
            job.progress = None
            kind, value = self._attempt(order)
            if job.done() or not isinstance(value, WorkerCrashed):
                break
        if kind == "result":
            job.finish(value)
            return
        if isinstance(value, JobError):
            value.progress = job.progress
        job.fail(value)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.worker.kill()

    def _replace(self) -> None:
        with self._lock:
            self.worker.close()
            if not self._closed:
                self.worker, self._is_up = self._start(), False

    def _attempt(self, order: _Order) -> tuple[str, Any]:
        answered, self._step_began = threading.Event(), None
        watcher = threading.Thread(target=self._watch, args=(order, answered), daemon=True)
        watcher.start()
        kind, value = self._exchange(order)
        answered.set()
        watcher.join()
        if kind == "lost":
            self._replace()
        return kind, value

    def _exchange(self, order: _Order) -> tuple[str, Any]:
        try:
            if self._is_up:
                self._step_began = self._clock(order)
            send(self.worker.tasks, order.task)
            while True:
                kind, value = unpickled(receive(self.worker.replies))
                if kind == "started":
                    self.worker.process = psutil.Process(value)
                    continue
                if kind != "progress" or value.new_step:
                    self._step_began, self._is_up = self._clock(order), True
                if kind == "progress":
                    order.job.progress = value
                elif kind not in ("ready", "taken"):
                    return kind, value
        except (EOFError, OSError, ValueError, psutil.Error):
            return "lost", WorkerCrashed(
                f"The worker process crashed {_ATTEMPTS} times. "
                "Try again, or with fewer rows or other settings."
            )
        except Exception as error:  # the task or its answer does not pickle
            return "lost", JobError(f"The work could not be passed to a worker or back ({error}).")

    def _watch(self, order: _Order, answered: threading.Event) -> None:
        start_by = time.monotonic() + START_SECONDS
        while not answered.wait(_WATCH_SECONDS):
            if (error := self._overstep(order, start_by)) or order.job.done():
                self.worker.kill()
                if error:
                    error.progress = order.job.progress
                    order.job.fail(error)
                return

    def _clock(self, order: _Order) -> float:
        if isinstance(order.time_limit, CpuSeconds) and self.worker.process:
            return sum(self.worker.process.cpu_times()[:2])
        return time.monotonic()

    def _overstep(self, order: _Order, start_by: float) -> JobError | None:
        if not self._is_up and time.monotonic() > start_by:
            return RunnerLost(
                f"No worker process started within {START_SECONDS:g} s. Try again, or see the server log."
            )
        began = self._step_began
        with contextlib.suppress(psutil.Error):
            if order.time_limit and began is not None and self._clock(order) - began > order.time_limit:
                return TimedOut(
                    f"Stopped at the time limit of {order.time_limit:g} s without converging. "
                    "Scaling the features would help, as would a lower C or gamma, or fewer rows."
                )
            if self.worker.memory() > self._memory_cap:
                cap = f"{self._memory_cap / 2**20:,.0f} MB"
                return OverMemoryCap(f"Stopped at the memory cap of {cap}. Use fewer rows or features.")
        return None
