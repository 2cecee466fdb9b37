"""What a kind of column and a step of preparation need of a language, to write themselves as a formula."""

from abc import ABC, abstractmethod


class Language(ABC):
    """Builds expressions as text. Arithmetic and comparisons read the same in all, so they need no method."""

    def number(self, value: float) -> str:
        return repr(float(value))

    def signed(self, value: float) -> str:
        """The number as the next part of a sum."""
        return f"{'-' if value < 0 else '+'} {self.number(abs(value))}"

    @abstractmethod
    def choose(self, test: str, then: str, otherwise: str) -> str:
        """`then` where the test holds, and else `otherwise`."""

    @abstractmethod
    def log(self, value: str) -> str:
        """The natural logarithm."""

    @abstractmethod
    def filled(self, value: str, fill: float | None) -> str:
        """`value`, or `fill` in place of a gap. With None, a gap must not give a prediction."""

    @abstractmethod
    def is_level(self, cell: str, level: str) -> str:
        """1 where the cell is this level, 0 where it is another, and a gap where it is one."""

    @abstractmethod
    def holds(self, cell: str, token: str) -> str:
        """1 where the cell's tokens include this one, and else 0."""
