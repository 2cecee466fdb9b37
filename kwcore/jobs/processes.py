"""Starting and ending worker processes."""

import atexit
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

# Windows cannot fork, and macOS's own libraries do not survive it.
CAN_FORK = sys.platform == "linux"
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# Importing pyarrow would start a thread, and only a process without any is safe to fork.
_ONE_THREAD["JE_ARROW_MALLOC_CONF"] = "background_thread:false"
# This package's folder is often site-packages, so it must come after the standard library.
_START = (
    "import site, sys; sys.path.append(sys.argv[1]); site.main(); "
    "from kwcore.jobs.worker import main; main(*sys.argv[2:])"
)
# Looking for a worker's children means looking at every process.
_CHILDREN_EVERY_SECONDS = 1.0

# For each list of modules, a process that has imported them, and the socket on which it is asked to fork.
_fork_servers: dict[tuple[str, ...], tuple[subprocess.Popen[bytes], socket.socket]] = {}
_forking = threading.Lock()


class WorkerProcess:
    """A new worker with `preload` imported. Importing takes seconds, so where possible it is forked."""

    tasks: IO[bytes]
    replies: IO[bytes]

    def __init__(self, niceness: int, preload: Sequence[str]) -> None:
        # Known once it has named itself: what is started here may be a launcher, or a fork server.
        self.process: psutil.Process | None = None
        self._children: list[psutil.Process] = []
        self._children_sought = time.monotonic()
        self._channel: socket.socket | subprocess.Popen[bytes]
        if CAN_FORK:
            self._channel = _forked(niceness, tuple(preload))
            self.tasks, self.replies = self._channel.makefile("wb"), self._channel.makefile("rb")
        else:
            self._channel = _python([str(niceness), *preload], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            assert self._channel.stdin and self._channel.stdout
            self.tasks, self.replies = self._channel.stdin, self._channel.stdout

    def memory(self) -> int:
        """The bytes that it holds, with any process that it has started to read a file."""
        if self.process is None:
            return 0
        if time.monotonic() - self._children_sought > _CHILDREN_EVERY_SECONDS:
            self._children, self._children_sought = self.process.children(), time.monotonic()
        running = [self.process, *filter(psutil.Process.is_running, self._children)]
        return sum(process.memory_info().rss for process in running)

    def kill(self) -> None:
        """This also wakes a thread that waits on `tasks` or `replies`."""
        for process in filter(None, [self.process, *self._children]):
            with suppress(psutil.Error):
                process.kill()
        if isinstance(self._channel, socket.socket):
            with suppress(OSError):
                self._channel.shutdown(socket.SHUT_RDWR)
            self._channel.close()
        else:
            self._channel.kill()
            self._channel.wait()

    def close(self) -> None:
        self.kill()
        for pipe in (self.tasks, self.replies):
            with suppress(OSError):
                pipe.close()


def _forked(niceness: int, preload: tuple[str, ...]) -> socket.socket:
    ours, theirs = socket.socketpair()
    with _forking, theirs:
        if preload not in _fork_servers or _fork_servers[preload][0].poll() is not None:
            requests, its_end = socket.socketpair()
            with its_end:
                _fork_servers[preload] = _python(["fork", *preload], stdin=its_end, stdout=2), requests
            atexit.register(_fork_servers[preload][0].kill)
        with suppress(OSError):  # if it has only just died, so has this worker, which is then replaced
            socket.send_fds(_fork_servers[preload][1], [bytes([niceness])], [theirs.fileno()])
    return ours


def _python(arguments: list[str], **streams: Any) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-S", "-c", _START, str(Path(__file__).parents[2]), *arguments]
    return subprocess.Popen(command, env=os.environ | _ONE_THREAD, **streams)
