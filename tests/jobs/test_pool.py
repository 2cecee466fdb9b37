import inspect
import os
import subprocess
import sys
import weakref
from concurrent.futures import as_completed
from contextlib import closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from kwcore.errors import InputError
from kwcore.jobs import processes
from kwcore.jobs.cache import JobCache
from kwcore.jobs.job import Cancelled, Job, JobError
from kwcore.jobs.pool import Pool
from tests.jobs import tasks
from tests.processes import has_ended, wait_until


@pytest.fixture(scope="module", params=sorted({False, processes.CAN_FORK}))
def pool(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(processes, "CAN_FORK", request.param)
        with closing(Pool(1, memory_cap=300 * 2**20, preload=["tests.jobs.tasks"])) as pool:
            yield pool


def test_a_worker_stays_warm_also_after_a_refusal(pool):
    first = pool.submit(os.getpid).result()
    with pytest.raises(InputError, match="No"):
        pool.submit(tasks.refuse).result()
    assert pool.submit(os.getpid).result() == first != os.getpid()


@pytest.mark.parametrize(
    ("task", "limit", "cause"),
    [
        (tasks.crash, None, "crashed"),
        (tasks.hang, 0.2, "time limit"),
        (tasks.hoard, None, "memory cap"),
        (lambda: 1, None, "could not be passed"),
    ],
)
def test_a_failing_worker_is_replaced_and_the_next_job_runs(pool, task, limit, cause):
    before = pool.submit(os.getpid).result()
    failing, following = pool.submit(task, time_limit=limit), pool.submit(os.getpid)
    with pytest.raises(JobError, match=cause):
        failing.result()
    assert following.result() != before


def test_a_task_whose_worker_is_killed_is_tried_again(pool, tmp_path):
    assert pool.submit(partial(tasks.crash_once, tmp_path / "crashed", int)).result() == 0
    assert (tmp_path / "crashed").exists()


def test_jobs_are_futures_that_let_go_of_their_task(pool):
    rows = np.ones(3)
    gone = weakref.ref(rows)
    jobs = [pool.submit(partial(np.sum, rows)).then(partial(np.dot, rows)), pool.submit(tasks.hang)]
    del rows
    assert jobs[1].cancel() and jobs[1].cancelled()
    assert set(as_completed(jobs, 60)) == set(jobs)
    assert jobs[0].result().tolist() == [3, 3, 3] and not jobs[0].cancel()
    wait_until(lambda: gone() is None)


def test_a_package_beside_ours_does_not_hide_the_standard_library(tmp_path, monkeypatch):
    """As in site-packages, where old backports have the names of standard modules."""
    (tmp_path / "kwcore").symlink_to(Path(processes.__file__).parents[1])
    (tmp_path / "dataclasses.py").write_text("raise ImportError('a backport')")
    monkeypatch.setattr(processes, "__file__", str(tmp_path / "kwcore/jobs/processes.py"))
    monkeypatch.setattr(processes, "CAN_FORK", False)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    with closing(Pool(1)) as pool:
        assert pool.submit(partial(inspect.getfile, Job)).result() == str(tmp_path / "kwcore/jobs/job.py")


def test_a_delayed_task_gives_way_to_later_ones_and_then_runs(pool):
    pool.submit(os.getpid).result()
    delayed, prompt = pool.submit(os.getpid, delay=1), pool.submit(os.getpid)
    assert delayed.result() == prompt.result() and delayed.started > prompt.started


def test_a_cache_that_is_filled_while_its_object_is_sent_does_not_fail_the_task(pool):
    class FillsTheCache:
        def __reduce__(self):
            shared.cached = 1  # as a page does from its own thread
            return int, ()

    shared = SimpleNamespace(first=FillsTheCache(), second=2)
    assert pool.submit(partial(vars, shared)).result() == {"first": 0, "second": 2, "cached": 1}


@pytest.mark.parametrize("still_dying", [False, True])
def test_a_worker_killed_while_idle_costs_no_job(pool, still_dying):
    worker = psutil.Process(pool.submit(os.getpid).result())
    worker.kill()
    wait_until(lambda: still_dying or has_ended(worker))
    assert pool.submit(partial(tasks.steps, 1, 0)).result() == 1


def test_cancel_ends_the_process(pool):
    worker = psutil.Process(pool.submit(os.getpid).result())
    job = pool.submit(tasks.hang)
    assert wait_until(lambda: job.status().progress).stage == "hanging"
    job.cancel()
    wait_until(lambda: has_ended(worker))
    assert isinstance(job.error, Cancelled)


def test_the_time_limit_holds_for_each_step(pool):
    assert pool.submit(partial(tasks.steps, 30, 0.05), time_limit=1).result() == 30


def test_queues_take_turns_and_know_their_place(pool, tmp_path):
    gate = partial(tasks.wait_for, tmp_path / "go")
    first = pool.submit(gate, "sweep")
    wait_until(lambda: first.started)
    many, single = [pool.submit(gate, "sweep") for _ in range(4)], pool.submit(gate, "fit")
    assert [job.status().place for job in (first, *many, single)] == [None, 1, 3, 4, 5, 2]
    (tmp_path / "go").touch()
    assert many[0].result() < single.result() < many[1].result()


def test_no_worker_outlives_a_killed_parent():
    script = (
        "from kwcore.jobs.pool import Pool; from tests.jobs import tasks; import time\n"
        "job = Pool(2).submit(tasks.hang)\n"
        "while not job.progress: time.sleep(0.01)\n"
        "print(flush=True); time.sleep(60)"
    )
    with psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        workers = parent.children(recursive=True)
        parent.kill()
    assert len(workers) >= 2
    wait_until(lambda: all(map(has_ended, workers)))


def test_the_pipe_is_not_a_workers_standard_input(pool):
    assert pool.submit(partial(os.read, 0, 1), time_limit=20).result() == b""


@pytest.mark.skipif(not processes.CAN_FORK, reason="workers are forked on Linux only")
def test_workers_go_on_after_the_process_that_forks_them_is_killed(monkeypatch):
    monkeypatch.setattr(processes, "CAN_FORK", True)
    with closing(Pool(1, niceness=3, preload=["json"])) as pool:
        first = psutil.Process(pool.submit(os.getppid).result())
        first.kill()
        assert pool.submit(partial(os.nice, 0)).result() == os.nice(0) + 3
        with pytest.raises(JobError, match="crashed"):
            pool.submit(tasks.crash).result()
        assert pool.submit(os.getppid).result() not in (first.pid, os.getpid())


@pytest.mark.parametrize("forked", sorted({False, processes.CAN_FORK}))
def test_a_worker_that_never_gets_ready_fails_its_job(forked, tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "CAN_FORK", forked)
    (tmp_path / "stuck.py").write_text("import time; time.sleep(120)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr("kwcore.jobs.pool.START_SECONDS", 0.3)
    with closing(Pool(1, preload=["stuck"])) as pool, pytest.raises(JobError, match="started within"):
        pool.submit(os.getpid).result()


def test_the_memory_cap_holds_for_a_worker_behind_a_launcher(tmp_path, monkeypatch):
    """As in a virtual environment on Windows."""
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit\n')
    launcher.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(launcher))
    monkeypatch.setattr(processes, "CAN_FORK", False)
    with closing(Pool(1, memory_cap=300 * 2**20)) as pool:
        worker = psutil.Process(pool.submit(os.getpid).result())
        assert worker.ppid() != os.getpid()
        with pytest.raises(JobError, match="memory cap"):
            pool.submit(tasks.hoard).result()
        wait_until(lambda: has_ended(worker))


def test_the_cache_ends_abandoned_jobs_only():
    with closing(JobCache(budget=10**6, abandon_after_s=1)) as cache:
        abandoned, wanted = cache.job("a", Job), cache.job("b", Job)
        wait_until(lambda: cache.find("b") and abandoned.done())
        assert not wanted.done()


def test_the_cache_keeps_to_its_budget():
    with closing(JobCache(budget=30 * 8000, abandon_after_s=60)) as cache:
        for key in range(200):
            cache.value(key, lambda: np.zeros(1000))
        assert [key for key in range(200) if cache.find(key)] == list(range(170, 200))
