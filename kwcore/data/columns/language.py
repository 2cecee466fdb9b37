"""What a kind of column and a step of preparation need of a language, to write themselves as a formula."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kwcore.data.dataset import Label
from kwcore.space.arrays import Floats


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers in one or two dimensions, which expressions refer to as `symbol`."""

    symbol: str
    values: Floats


class Language(ABC):
    """Builds expressions as text. Arithmetic and comparisons read the same in all, so they need no method."""

    def number(self, value: float) -> str:
        return repr(float(value))

    def signed(self, value: float) -> str:
        """The number as the next part of a sum."""
        return f"{'-' if value < 0 else '+'} {self.number(abs(value))}"

    @abstractmethod
    def value(self, label: Label | None) -> str:
        """A class or a level; None for a gap."""

    @abstractmethod
    def first_of(self, branches: Sequence[tuple[str, str]], otherwise: str | None = None) -> str:
        """The value of the first (test, value) whose test holds. Without `otherwise`, one always does."""

    def choose(self, test: str, then: str, otherwise: str) -> str:
        """`then` where the test holds, and else `otherwise`."""
        return self.first_of([(test, then)], otherwise)

    @abstractmethod
    def pick(self, number: str, values: Sequence[str]) -> str:
        """The value at a whole number, counting from 0 and round again."""

    @abstractmethod
    def call(self, function: str, *arguments: str) -> str:
        """One of "log" (the natural one), "exp", "floor", "ceil", "max" and "min"."""

    @abstractmethod
    def is_gap(self, value: str) -> str:
        """A test."""

    @abstractmethod
    def filled(self, value: str, fill: float | None) -> str:
        """`value`, or `fill` in place of a gap. With None, a gap must not give a prediction."""

    @abstractmethod
    def is_level(self, cell: str, level: str) -> str:
        """1 where the cell is this level, 0 where it is another, and a gap where it is one."""

    @abstractmethod
    def level_place(self, cell: str, levels: Sequence[str]) -> str:
        """How many of `levels` come before the cell's; all of them for a gap."""

    @abstractmethod
    def holds(self, cell: str, token: str) -> str:
        """1 where the cell's tokens include this one, and else 0."""

    @abstractmethod
    def entry(self, table: Table, *places: str) -> str:
        """The table's number at a whole place in each dimension, counted from 0."""

    def place(self, value: str, knots: Table) -> str:
        """Where a number lies among ascending knots: 2.25 is a quarter of the way from the third to the
        fourth. Beyond them it is at the nearer end, and a gap is one past the last.
        """
        count = len(knots.values)
        line = self.piecewise(value, knots.values, np.arange(float(count)))
        return self.choose(self.is_gap(value), self.number(count), line)

    def piecewise(self, value: str, knots: Floats, heights: Floats) -> str:
        """The function that has these heights at the knots, and is straight between and flat beyond them."""
        branches = [(f"{value} <= {self.number(knots[0])}", self.number(heights[0]))]
        for start, end, height, rise in zip(knots, knots[1:], heights, np.diff(heights), strict=False):
            share = f"({value} {self.signed(-start)}) / {self.number(end - start)}"
            branches.append(
                (f"{value} < {self.number(end)}", f"{self.number(height)} {self.signed(rise)} * {share}")
            )
        return self.first_of([*branches, (f"{value} > {self.number(knots[0])}", self.number(heights[-1]))])
