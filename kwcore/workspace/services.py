"""What one server shares among all its visitors."""

import threading
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from kwcore.jobs.cache import JobCache
from kwcore.jobs.cluster import Cluster
from kwcore.jobs.job import JobError, Runner
from kwcore.jobs.pool import Pool
from kwcore.jobs.threads import Threads
from kwcore.store.links import ResultsLinks
from kwcore.store.sign_outs import SignOuts
from kwcore.store.store import Store
from kwcore.store.sweeps import SweepStore
from kwcore.workspace.config import Config
from kwcore.workspace.reading_caps import ReadingCaps, on_all_cores

T = TypeVar("T")

_READERS = 2
_PRELOAD = ["kwcore.views.catalog", "kwcore.workspace.intake", "libsvm.svm", "sklearn.model_selection"]


class Services:
    """Fits and views that someone waits for go to `quick`. Scores, refits and sweeps go to `slow`.

    Both yield to the server, so that a link opens however much is being trained.
    Files are read by `readers`, so that an upload waits for no fit and cannot take the server's memory.
    """

    def __init__(self, config: Config) -> None:
        self.config = config
        self.store = Store(config.home)
        self.sweeps = SweepStore(self.store.database)
        self.links = ResultsLinks(self.store.database)
        self.sign_outs = SignOuts(self.store.database)
        self.cache = JobCache(config.cache, config.abandon_after_s)
        self.quick = Pool(config.workers, config.memory_cap, niceness=5, preload=_PRELOAD)
        self.slow = Pool(config.workers, config.memory_cap, niceness=15, preload=_PRELOAD)
        self.readers = Pool(_READERS, config.memory_cap, preload=_PRELOAD)
        # These also hold the server's BLAS to one thread, which would else spin against the workers.
        self.threads = Threads(2)
        # They wait for the jobs of all the others, so they cannot share their threads.
        self.publishers = Threads(4)
        self._cluster: Cluster | None = None
        self._connecting = threading.Lock()

    def read(self, name: str, task: Callable[[], T], queue: str = "") -> T:
        """The result of a task that reads the file `name`, from a worker. Past its caps, it is refused."""
        caps = ReadingCaps(self.config.memory_cap, self.config.time_limit)
        try:
            return self.readers.submit(partial(on_all_cores, task), queue, caps.seconds).result()
        except JobError as error:
            raise caps.refusal(name, error) from None

    def sweep_runner(self) -> Runner:
        if self.config.scheduler is None:
            return self.slow
        with self._connecting:
            if self._cluster is None or not self._cluster.connected:
                self._cluster = Cluster(self.config.scheduler)
            return self._cluster

    def close(self) -> None:
        self.cache.close()
        for runner in (self.quick, self.slow, self.readers, self.publishers, self.threads, self._cluster):
            if runner is not None:
                runner.close()
