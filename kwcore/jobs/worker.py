"""A child process that runs tasks from its parent, and ends when the parent does.

Messages are pickles. They pass only between the two processes; nothing uploaded is unpickled.
"""

import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from importlib import import_module
from typing import IO, Any

import psutil

from kwcore.errors import InputError
from kwcore.jobs.job import JobError
from kwcore.progress import listening


def send(pipe: IO[bytes], message: object) -> None:
    payload = pickle.dumps(message, protocol=pickle.HIGHEST_PROTOCOL)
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
        return "error", JobError("There is not enough memory for this. Use fewer rows or features.")
    except Exception as error:
        traceback.print_exc()
        return "error", JobError(
            f"The work failed unexpectedly ({type(error).__name__}); the server log has more."
        )


def main(niceness: str, *preloads: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # stray prints must not reach the pipe
    # On Windows, loading a library hangs while another thread waits on standard input.
    orders = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(orders, tasks), daemon=True).start()
    if sys.platform != "win32":
        os.nice(int(niceness))
    elif int(niceness):
        is_lowest = int(niceness) > 10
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


if __name__ == "__main__":
    main(*sys.argv[1:])
