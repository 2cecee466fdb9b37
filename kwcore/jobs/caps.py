"""A worker's caps on memory and time, for a command that reads a file in its own process."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil

from kwcore.jobs.job import JobError, OverMemoryCap, TimedOut

_WATCH_SECONDS = 0.05


@contextmanager
def watched(memory_cap: int, time_limit: float, on_overstep: Callable[[JobError], object]) -> Iterator[None]:
    """Call `on_overstep`, from another thread, if the block adds more memory or takes longer than this."""
    ended, process = threading.Event(), psutil.Process()
    deadline, most = time.monotonic() + time_limit, process.memory_info().rss + memory_cap

    def watch() -> None:
        while not ended.wait(_WATCH_SECONDS):
            if (is_late := time.monotonic() > deadline) or process.memory_info().rss > most:
                on_overstep(TimedOut("Out of time.") if is_late else OverMemoryCap("Out of memory."))
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
