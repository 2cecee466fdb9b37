"""Lets long computations say how far they are, without knowing who listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """`done` of `total` steps are finished, and `stage` is under way."""

    done: int
    total: int
    stage: str
    new_step: bool = True
    """In a worker, each new step gets the time limit anew."""

    @property
    def fraction(self) -> float:
        return min(1.0, self.done / max(self.total, 1))


_listener: ContextVar[Callable[[Progress], None] | None] = ContextVar("listener", default=None)


def report(done: int, total: int, stage: str, new_step: bool = True) -> None:
    if listener := _listener.get():
        listener(Progress(done, total, stage, new_step))


def has_listener() -> bool:
    return _listener.get() is not None


@contextmanager
def listening(listener: Callable[[Progress], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
