"""Spreading many small matrix products over the cores."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

_spreading = threading.Lock()


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def blas_threads() -> int:
    """How many threads BLAS may use. A process that limits it, as the workers do, limits this module too."""
    return min((int(library.num_threads) for library in _blas().lib_controllers), default=1)


def spread(work: Callable[[T], R], items: Sequence[T], is_small: bool = False) -> list[R]:
    """`work` on each item, a whole item to a core.

    That beats letting BLAS split each product: the steps between products run in parallel too, and
    no thread spins while it waits for one that the system has paused. Small work stays on
    this thread, and one large item is left to BLAS.
    """
    if (len(items) < 2 and not is_small) or not _spreading.acquire(blocking=False):
        return list(map(work, items))
    try:
        if (threads := blas_threads()) < 2:
            return list(map(work, items))
        with _blas().limit(limits=1):
            return list(map(work, items)) if is_small else _shared_out(work, items, threads)
    finally:
        _spreading.release()


def _shared_out(work: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """Each thread, this one too, takes the next item. A future for each would cost as much as a small one."""
    waiting: SimpleQueue[int] = SimpleQueue()
    for place in range(len(items)):
        waiting.put(place)
    results: dict[int, R] = {}

    def drain() -> None:
        with suppress(Empty):
            while True:
                place = waiting.get_nowait()
                results[place] = work(items[place])

    with ThreadPoolExecutor(threads - 1) as pool:
        helpers = [pool.submit(drain) for _ in range(threads - 1)]
        drain()
    for helper in helpers:
        helper.result()
    return [results[place] for place in range(len(items))]
