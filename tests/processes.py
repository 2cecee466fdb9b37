"""Waiting for, and talking to, processes that a test has started on this machine."""

import os
import shutil
import socket
import time

import psutil
import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def program(*names):
    """The path of the first of these programs that is installed. Without any: a skip, or in CI a failure."""
    search = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
    if found := next(filter(None, (shutil.which(name, path=search) for name in names)), None):
        return found
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"NOT TESTED: {names[0]} is not installed")
