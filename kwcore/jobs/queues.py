"""A waiting line in which named queues take turns."""

import threading
from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")


class FairQueue(Generic[T]):
    def __init__(self) -> None:
        self._queues: dict[str, deque[T]] = {}
        self._changed = threading.Condition()
        self._closed = False

    def put(self, name: str, item: T) -> None:
        with self._changed:
            self._queues.setdefault(name, deque()).append(item)
            self._changed.notify()

    def take(self) -> T | None:
        """The next item, waiting for one if need be; None once closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._queues or self._closed)
            if self._closed:
                return None
            name = next(iter(self._queues))
            queue = self._queues.pop(name)
            item = queue.popleft()
            if queue:
                self._queues[name] = queue
            return item

    def remove(self, name: str, item: T) -> None:
        with self._changed:
            if item in (queue := self._queues.get(name, deque())):
                queue.remove(item)
                if not queue:
                    del self._queues[name]

    def place(self, name: str, item: T) -> int | None:
        with self._changed:
            if item not in self._queues.get(name, ()):
                return None
            depth, turn = self._queues[name].index(item), list(self._queues).index(name)
            return sum(
                min(len(queue), depth + (at <= turn)) for at, queue in enumerate(self._queues.values())
            )

    def close(self) -> list[T]:
        """End all waiting, and give back what was never taken."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            return [item for queue in self._queues.values() for item in queue]
