"""Work that hands many tasks to a runner, and can be cancelled with all of them."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from kwcore.jobs.cluster import SCHEDULER_VARIABLE, Cluster
from kwcore.jobs.job import Job, Runner
from kwcore.jobs.pool import FITTING_MODULES, Pool, usable_cores
from kwcore.jobs.threads import Threads

T = TypeVar("T")

# Each holds its rows until it has run.
_TASKS_AHEAD = 16


class Dispatcher:
    def __init__(self, runner: Runner, queue: str = "", time_limit: float | None = None) -> None:
        self.runner, self.queue, self.time_limit = runner, queue, time_limit
        self._open: set[Job[Any]] = set()
        self.cancelled = False

    def submit(self, task: Callable[[], T], time_limit: float | None = None) -> Job[T]:
        job = self.runner.submit(task, self.queue, time_limit or self.time_limit)
        self._open.add(job)
        job.when_done(lambda: self._open.discard(job))
        if self.cancelled:
            job.cancel()
        return job

    def call(self, task: Callable[[], T]) -> T:
        """One task's result, with its progress passed on."""
        return self.submit(task).followed()

    def run(self, tasks: Iterable[Callable[[], T]]) -> Iterator[T]:
        """The tasks' results, in order."""
        ahead: deque[Job[T]] = deque()
        for task in tasks:
            ahead.append(self.submit(task))
            while ahead and (ahead[0].done() or len(ahead) >= _TASKS_AHEAD):
                yield ahead.popleft().result()
        yield from (job.result() for job in ahead)

    def cancel(self) -> None:
        self.cancelled = True
        for job in list(self._open):
            job.cancel()

    def in_background(self, work: Callable[["Dispatcher"], T]) -> Job[T]:
        """`work` gets a thread of this process, where it should do little but wait for its tasks."""
        job: Job[T] = Job(self.queue)
        job.when_done(self.cancel)
        job.start()
        threading.Thread(target=job.run, args=(lambda: work(self),), daemon=True).start()
        return job


@contextmanager
def dispatching(scheduler: str | None, stoppable: bool) -> Iterator[Dispatcher]:
    """On Dask if a scheduler is given or set, else on this machine's cores. Threads cannot be stopped."""
    runner: Cluster | Pool | Threads
    if address := scheduler or os.environ.get(SCHEDULER_VARIABLE):
        runner = Cluster(address)
    else:
        runner = Pool(usable_cores(), preload=FITTING_MODULES) if stoppable else Threads(usable_cores())
    with closing(runner):
        dispatcher = Dispatcher(runner)
        try:
            yield dispatcher
        finally:
            dispatcher.cancel()
