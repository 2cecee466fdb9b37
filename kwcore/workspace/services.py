"""What one server shares among all its visitors."""

import threading

from kwcore.jobs.cache import JobCache
from kwcore.jobs.cluster import Cluster
from kwcore.jobs.job import Runner
from kwcore.jobs.pool import Pool
from kwcore.jobs.threads import Threads
from kwcore.store.links import ResultsLinks
from kwcore.store.sign_outs import SignOuts
from kwcore.store.store import Store
from kwcore.store.sweeps import SweepStore
from kwcore.workspace.config import Config

_PRELOAD = ["kwcore.views.catalog", "libsvm.svm", "sklearn.model_selection"]


class Services:
    """Fits and views that someone waits for go to `quick`. Scores, refits and sweeps go to `slow`.

    Both yield to the server, so that a link opens however much is being trained.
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
        # These also hold the server's BLAS to one thread, which would else spin against the workers.
        self.threads = Threads(2)
        self._cluster: Cluster | None = None
        self._connecting = threading.Lock()

    def sweep_runner(self) -> Runner:
        if self.config.scheduler is None:
            return self.slow
        with self._connecting:
            if self._cluster is None or not self._cluster.connected:
                self._cluster = Cluster(self.config.scheduler)
            return self._cluster

    def close(self) -> None:
        self.cache.close()
        for runner in (self.quick, self.slow, self.threads, self._cluster):
            if runner is not None:
                runner.close()
