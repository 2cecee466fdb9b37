"""Threads of this process. They start at once and share memory, but cannot be stopped."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

from kwcore.jobs.job import Job

T = TypeVar("T")


class Threads:
    """LIBSVM and BLAS release the interpreter lock, so fits in threads use all cores."""

    def __init__(self, size: int) -> None:
        self._executor = ThreadPoolExecutor(size)
        self._blas = threadpool_limits(1, "blas")

    def submit(self, task: Callable[[], T], queue: str = "", time_limit: float | None = None) -> Job[T]:
        job: Job[T] = Job(queue)
        self._executor.submit(job.run, task)
        return job

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)
        self._blas.restore_original_limits()
