import subprocess
import sys
import time
from contextlib import ExitStack, closing
from functools import partial

import numpy as np
import pandas as pd
import psutil
import pytest

from kwcore import RBF, Additive, InputError, expand, sweep, train
from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_tasks import SweepJob
from kwcore.jobs import cluster
from kwcore.jobs.job import RunnerLost
from kwcore.model.additive import solving
from kwcore.progress import listening
from kwcore.svm import landmarks
from tests.processes import free_port, wait_until
from tests.reference import from_arrays, random_problem

GRID = {"cost": [0.1, 1, 10], "gamma": [0.02, 0.05, 0.1, 0.2, 0.5, 1]}
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def test_a_real_cluster_gives_the_local_results_even_if_a_worker_is_killed(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "NO_WORKER_SECONDS", 1)
    data = from_arrays(*random_problem(0, rows=400))
    monkeypatch.setattr(landmarks, "PART_ROWS", 500)
    long = from_arrays(*random_problem(1, rows=15_000))

    def on_landmarks(**where):
        return expand(train(long, solver="landmarks", **where)).top(20).weight

    local, port = sweep(data, RBF(), GRID), free_port()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def dask(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *ON_LOOPBACK]
            process = stack.enter_context(psutil.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(lambda: process.poll() is None and process.kill())
            return process

        scheduler = dask("scheduler", "--port", str(port))
        workers = [dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        wait_until(lambda: sum(each.status == "ESTABLISHED" for each in scheduler.net_connections()) >= 2)
        runner = stack.enter_context(closing(cluster.Cluster(address)))
        runner._client.wait_for_workers(2, timeout=60)
        pd.testing.assert_frame_equal(sweep(data, RBF(), GRID, scheduler=address).scores, local.scores)
        assert all(worker.children() for worker in workers)

        assert np.array_equal(on_landmarks(scheduler=address), landmark_weights := on_landmarks())

        monkeypatch.setattr(solving, "DENSE_ROWS", 2000)
        monkeypatch.setattr(solving, "_PART_ROWS", 1500)
        here, there = (
            train(long, Additive(), sample=3000, **where) for where in ({}, {"scheduler": address})
        )
        assert expand(there).top().equals(expand(here).top())

        endless = runner.submit(partial(time.sleep, 600))
        wait_until(lambda: any(runner._client.run(lambda dask_worker: len(dask_worker.active_keys)).values()))
        endless.cancel()
        wait_until(
            lambda: not any(runner._client.run(lambda dask_worker: len(dask_worker.active_keys)).values())
        )

        cells = {}
        job = SweepJob(local.plan, runner, cells.__setitem__)
        with listening(lambda progress: progress.done == 1 and workers[0].kill()):
            assert np.array_equal(on_landmarks(scheduler=address), landmark_weights)
        assert job.wait(120)
        job.result()
        assert workers[0].wait(10) != 0
        pd.testing.assert_frame_equal(Sweep(local.plan, cells, "accuracy").scores, local.scores)

        stranded = SweepJob(local.plan, runner, lambda *_: workers[1].poll() is None and workers[1].kill())
        assert stranded.wait(60)
        assert isinstance(stranded.error, RunnerLost)


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    address = f"tcp://127.0.0.1:{free_port()}"
    monkeypatch.setenv("KERNEL_WEIGHTS_SCHEDULER", address)
    with pytest.raises(InputError, match=f"{address} does not answer"):
        sweep(from_arrays(*random_problem(0)), RBF(), GRID)
