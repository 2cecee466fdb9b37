"""Jobs by key: one for all who ask, remembered within a budget, and ended when nobody asks."""

import sys
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from kwcore.jobs.job import Job
from kwcore.space.arrays import is_sparse

T = TypeVar("T")

MAX_ENTRIES = 400


@dataclass
class _Entry:
    job: Job[Any]
    asked: float
    keep: bool
    size: int = 0


class JobCache:
    def __init__(self, budget: int, abandon_after_s: float) -> None:
        """Keep about `budget` bytes of results; cancel work not asked about for `abandon_after_s` seconds."""
        self._budget, self._abandon_after_s = budget, abandon_after_s
        self._entries: dict[Hashable, _Entry] = {}
        self._lock = threading.RLock()
        self._closed = threading.Event()
        threading.Thread(target=self._end_abandoned, daemon=True).start()

    def find(self, key: Hashable) -> Job[Any] | None:
        with self._lock:
            if (entry := self._entries.pop(key, None)) is None:
                return None
            self._entries[key], entry.asked = entry, time.monotonic()
            return entry.job

    def job(self, key: Hashable, start: Callable[[], Job[T]], keep: bool = False) -> Job[T]:
        """The job under this key, started if there is none. `start` must return quickly.

        With `keep` it runs to its end, even if nobody asks about it meanwhile.
        """
        with self._lock:
            if (job := self.find(key)) is not None:
                return job
            entry = self._entries[key] = _Entry(start(), time.monotonic(), keep)
        entry.job.when_done(lambda: self._account(entry))
        return entry.job

    def value(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The result under this key, computed in this thread if there is none."""
        if (job := self.find(key)) is None:
            value = compute()
            job = self.job(key, lambda: Job.finished(value))
        result: T = job.result()
        return result

    def forget(self, unwanted: Callable[[Any], bool]) -> None:
        """Drop the entries whose key is unwanted, and cancel their work."""
        with self._lock:
            dropped = [self._entries.pop(key) for key in list(self._entries) if unwanted(key)]
        for entry in dropped:
            entry.job.cancel()

    def unfinished(self) -> dict[Any, Job[Any]]:
        with self._lock:
            return {key: entry.job for key, entry in self._entries.items() if not entry.job.done()}

    def touch(self, job: Job[Any]) -> None:
        """Someone still waits for this job."""
        with self._lock:
            for entry in self._entries.values():
                if entry.job is (job.source or job):
                    entry.asked = time.monotonic()

    def wait_for(self, job: Job[T]) -> T:
        while not job.wait(self._abandon_after_s / 4):
            self.touch(job)
        return job.result()

    def drop(self, job: Job[Any]) -> None:
        """Forget one job, so that asking again starts it anew."""
        self.forget(lambda key: self._entries[key].job is (job.source or job))

    def close(self) -> None:
        self._closed.set()
        self.forget(lambda _: True)

    def _account(self, newest: _Entry) -> None:
        newest.size = size_of(newest.job.result()) if newest.job.succeeded else 0
        with self._lock:
            total = sum(entry.size for entry in self._entries.values())
            # The latest few stay whatever their size, or a page could never hold all its parts at once.
            for key, entry in list(self._entries.items())[:-16]:
                if entry.job.done() and (total > self._budget or len(self._entries) > MAX_ENTRIES):
                    total -= self._entries.pop(key).size

    def _end_abandoned(self) -> None:
        while not self._closed.wait(self._abandon_after_s / 10):
            self.forget(self._is_abandoned)

    def _is_abandoned(self, key: Hashable) -> bool:
        entry = self._entries[key]
        if entry.keep:
            return False
        return not entry.job.succeeded and time.monotonic() - entry.asked > self._abandon_after_s


def size_of(value: object) -> int:
    """Roughly how many bytes a result holds. What two results share is counted twice."""
    held: Any = value
    if isinstance(held, np.ndarray):
        return int(held.nbytes)
    if is_sparse(held):
        return int(held.nnz) * 12
    if isinstance(held, pd.DataFrame | pd.Series):
        return int(held.size) * 8
    if is_dataclass(held):
        held = vars(held)
    if isinstance(held, Mapping):
        held = list(held.values())
    if isinstance(held, list | tuple):
        some = held[:: len(held) // 10 + 1]
        return sum(map(size_of, some)) * len(held) // max(len(some), 1)
    return sys.getsizeof(held)
