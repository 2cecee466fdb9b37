"""Work for child processes, which can only run what they can import."""

import os
import signal
import time
from pathlib import Path

import numpy as np

from kwcore.errors import InputError
from kwcore.progress import report


def crash():
    os.kill(os.getpid(), signal.SIGKILL)


def crash_once(mark, task):
    if not mark.exists():
        mark.touch()
        crash()
    return task()


def hang():
    report(0, 1, "hanging")
    time.sleep(120)


def refuse():
    raise InputError("No.")


def hoard():
    held = np.ones(60_000_000)
    time.sleep(120)
    return held.sum()


def steps(count, seconds):
    for done in range(count):
        report(done, count, "stepping")
        time.sleep(seconds)
    return count


def wait_for(path):
    deadline = time.monotonic() + 60
    while not Path(path).exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    return time.monotonic()


def stall_at_cost(cost, task):
    """Run a sweep's task, but hang in place of any fit with this C."""
    from kwcore.model.fitting import Problem

    solve = Problem.solve
    Problem.solve = lambda *arguments: time.sleep(120) if arguments[2].cost == cost else solve(*arguments)
    try:
        return task()
    finally:
        Problem.solve = solve
