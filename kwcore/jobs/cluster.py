"""The same tasks on a Dask cluster."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakSet

from kwcore.errors import InputError
from kwcore.jobs.job import Job, JobError, RunnerLost
from kwcore.jobs.pool import FITTING_MODULES, Pool
from kwcore.jobs.worker import pickled, unpickled

T = TypeVar("T")

SCHEDULER_VARIABLE = "KERNEL_WEIGHTS_SCHEDULER"
CONNECT_SECONDS = 5
# Long enough for Dask to restart a worker that died.
NO_WORKER_SECONDS = 30

_on_worker = threading.local()


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "A Dask scheduler is set, but Dask is not installed. Install the 'dask' extra, or unset it."
            ) from None
        self._address = address
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"The Dask scheduler at {address} does not answer. Start it, correct the address, "
                "or unset it to work on this machine."
            ) from None
        try:
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            self._client.close()
            raise InputError(
                f"The Dask scheduler at {address} has no workers. Start one with 'dask worker'."
            ) from None
        self._jobs: WeakSet[Job[Any]] = WeakSet()
        self._closed = threading.Event()
        threading.Thread(target=self._end_without_workers, daemon=True).start()

    @property
    def connected(self) -> bool:
        return bool(self._client.status == "running")

    def submit(self, task: Callable[[], T], queue: str = "", time_limit: float | None = None) -> Job[T]:
        job: Job[T] = Job(queue)
        job.start()
        self._jobs.add(job)
        try:
            future = self._client.submit(_run_in_child, pickled(task), time_limit, pure=False)
        except Exception:
            job.fail(self._lost())
            return job

        def collect(_: Any) -> None:
            try:
                value, error = future.result()
            except Exception as fault:
                value, error = None, self._lost(fault)
            job.fail(error) if error else job.finish(value)

        future.add_done_callback(collect)
        job.when_done(lambda: future.done() or future.cancel())
        return job

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _end_without_workers(self) -> None:
        """Dask itself would hold the tasks for ever."""
        try:
            while not self._closed.wait(1):
                self._client.wait_for_workers(1, timeout=NO_WORKER_SECONDS)
        except Exception:
            jobs = list(self._jobs)
            self.close()
            for job in jobs:
                job.fail(self._lost())

    def _lost(self, fault: Exception | None = None) -> RunnerLost:
        cause = f" ({type(fault).__name__})" if fault else ""
        return RunnerLost(
            f"The Dask cluster at {self._address} could not finish the work{cause}. "
            "See that it has workers, with this version of Kernel Weights, then try again."
        )


def _run_in_child(task: bytes, time_limit: float | None) -> tuple[Any, Exception | None]:
    """A Dask worker cannot stop a fit either, so each of its threads keeps a child process."""
    from distributed import get_worker

    if not hasattr(_on_worker, "pool"):
        _on_worker.pool = Pool(1, preload=FITTING_MODULES)
    worker, job = get_worker(), _on_worker.pool.submit(unpickled(task), time_limit=time_limit)
    on_dask = worker.state.tasks[worker.get_current_task()]
    while not job.wait(0.2):
        if on_dask.state == "cancelled":
            job.cancel()
    try:
        return job.result(), None
    except (InputError, JobError) as error:
        return None, error
