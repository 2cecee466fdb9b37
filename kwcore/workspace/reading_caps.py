"""The memory and time that reading a file may take, and the refusal of one that takes more."""

from collections.abc import Callable
from typing import TypeVar

import pyarrow as pa

from kwcore.errors import InputError
from kwcore.jobs.job import JobError, OverMemoryCap, TimedOut, WorkerCrashed
from kwcore.jobs.pool import usable_cores

T = TypeVar("T")

# A time limit that keeps fits very short must not shut out ordinary files.
MIN_SECONDS = 10.0


class ReadingCaps:
    def __init__(self, memory_cap: int, time_limit: float) -> None:
        self.memory, self.seconds = memory_cap, max(time_limit, MIN_SECONDS)

    def refusal(self, name: str, error: JobError) -> InputError:
        smaller = "Save a sample of its rows, or fewer columns"
        causes: dict[type[JobError], str] = {
            OverMemoryCap: f"takes over the memory cap of {self.memory >> 20:,} MB to read. {smaller}.",
            TimedOut: f"takes over the time limit of {self.seconds:g} s to read. {smaller}.",
            WorkerCrashed: "crashes its reader, so it may be damaged. Save it again, or as CSV.",
        }
        return InputError(f"{name} {causes.get(type(error), f'could not be read. {error}')}")


def on_all_cores(read: Callable[[], T]) -> T:
    """A worker is held to one thread for the sake of its fits, but someone waits for a file."""
    pa.set_cpu_count(usable_cores())
    return read()
