"""A child process that runs tasks from its parent, and ends when the parent does.

Messages are pickles. They pass only between the two processes; nothing uploaded is unpickled.
"""

import gc
import os
import pickle
import queue
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import IO, Any

import psutil

from kwcore.errors import InputError
from kwcore.jobs.job import JobError, OverMemoryCap
from kwcore.progress import listening

START_SECONDS = 120
_PICKLING_TRIES = 10


def pickled(message: object) -> bytes:
    # Pickling stops if another thread meanwhile fills a cache in one of the objects. Each is filled once.
    for _ in range(_PICKLING_TRIES - 1):
        with suppress(RuntimeError):
            return pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return pickle.dumps(message, pickle.HIGHEST_PROTOCOL)


def unpickled(payload: bytes) -> Any:
    """Only for what `pickled` gave in one of our own processes."""
    return pickle.loads(payload)


def send(pipe: IO[bytes], message: object) -> None:
    payload = pickled(message)
    pipe.write(len(payload).to_bytes(8, "little"))
    pipe.write(payload)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8), "little")
    if not size or len(payload := pipe.read(size)) < size:
        raise EOFError
    return payload


def _listen(pipe: IO[bytes], tasks: "queue.SimpleQueue[bytes]") -> None:
    # A thread of its own sees the pipe close even while LIBSVM holds the main one.
    try:
        while True:
            tasks.put(receive(pipe))
    finally:
        os._exit(0)


def _outcome(payload: bytes, replies: IO[bytes]) -> tuple[str, Any]:
    try:
        with listening(lambda progress: send(replies, ("progress", progress))):
            return "result", pickle.loads(payload)()
    except InputError as error:
        return "error", error
    except MemoryError:
        return "error", OverMemoryCap("There is not enough memory for this. Use fewer rows or features.")
    except Exception as error:
        traceback.print_exc()
        return "error", JobError(
            f"The work failed unexpectedly ({type(error).__name__}); the server log has more."
        )


def _serve(orders: IO[bytes], replies: IO[bytes], niceness: int, preloads: Sequence[str] = ()) -> None:
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(orders, tasks), daemon=True).start()
    if sys.platform != "win32":
        os.nice(niceness)
    elif niceness:
        is_lowest = niceness > 10
        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if is_lowest else psutil.BELOW_NORMAL_PRIORITY_CLASS)
    send(replies, ("started", os.getpid()))
    for module in preloads:
        import_module(module)
    send(replies, ("ready", None))
    while True:
        payload = tasks.get()
        send(replies, ("taken", None))
        send(replies, _outcome(payload, replies))
        del payload


def _fork_on_request(requests: socket.socket, preloads: Sequence[str]) -> None:
    """A request is the niceness of a new worker, with its end of a socket."""
    signal.alarm(START_SECONDS)  # were it to hang here, so would every later worker
    gc.disable()  # imports leave no garbage, and looking for it takes an eighth of their time
    for module in preloads:
        import_module(module)
    signal.alarm(0)
    gc.freeze()  # or each worker's first collection would copy the pages that they share
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while (request := socket.recv_fds(requests, 1, 1))[0]:
        with socket.socket(fileno=request[1][0]) as channel:
            if os.fork() == 0:
                try:
                    requests.close()
                    _serve(channel.makefile("rb"), channel.makefile("wb"), request[0][0])
                finally:
                    os._exit(0)
    os._exit(0)


def main(role: str, *preloads: str) -> None:
    """`role` is a worker's niceness, or "fork" for the process that forks them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Stray prints must not reach the pipe. And on Windows, loading a library hangs while another thread
    # waits on standard input.
    orders, replies = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if role == "fork":
        _fork_on_request(socket.socket(fileno=orders), preloads)
    else:
        _serve(os.fdopen(orders, "rb"), os.fdopen(replies, "wb"), int(role), preloads)
