"""Findings as numbers. A sentence and its chart are both made from one of these."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from kwcore.analysis.validation.scores import Scores
from kwcore.data.dataset import Label
from kwcore.space.arrays import Floats, Ints


class Span(NamedTuple):
    """Numbers from `low` to `high`, both included. An end may be infinite."""

    low: float
    high: float
    is_above: bool = False
    """Whether `low` itself is left out after all."""


# A level, a number, a stretch of numbers, or None for a gap.
Value: TypeAlias = str | float | Span | None


class Shape(Enum):
    LINE = auto()
    CURVE = auto()
    """It only rises, or only falls."""
    UNEVEN = auto()
    """It rises or falls on the whole, with ups and downs."""
    STEP = auto()
    PEAK = auto()
    DIP = auto()
    HIGHEST = auto()
    """The first side holds the highest line of the chart, and the second all others."""
    LOWEST = auto()
    CONTRAST = auto()
    """Two values, of which nothing more is claimed."""
    GAP = auto()
    GROWS = auto()
    """Of a pair: the first column's effect grows steadily with the second."""
    SHRINKS = auto()
    TENDS_TO_GROW = auto()
    """It grows from the first group to the last, with a small step back between them."""
    TENDS_TO_SHRINK = auto()
    REVERSES = auto()
    VARIES = auto()


ALONG = (Shape.LINE, Shape.CURVE, Shape.UNEVEN)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    """With `low`, the 95% range."""

    def is_clear(self, reaches: float = 1.0) -> bool:
        """Whether zero lies this many times as far away as the nearer end of the range."""
        return abs(self.value) > reaches * (
            self.value - self.low if self.value > 0 else self.high - self.value
        )


@dataclass(frozen=True)
class Side:
    """One of the two things that a finding compares."""

    values: tuple[Value, ...]
    """None at all stands for the other rows."""
    level: float
    """The target's mean or the class's share, other things equal. Of a pair, the first column's effect."""
    plain: float
    """The same, as counted in these rows."""
    rows: int


@dataclass(frozen=True, eq=False)
class Finding:
    columns: tuple[str, ...]
    label: Label | None
    """The class whose share it is about; None for a number."""
    shape: Shape
    sides: tuple[Side, Side]
    """Of a rise or a fall, the higher value comes first. A pair's are values of its second column."""
    change: Estimate
    """The first side's level less the second's; of a line, what each `step` adds."""
    lines: pd.DataFrame
    """What its chart draws. Of a column: value, level, low, high, plain, rows.

    Of a pair: first and second (the two columns' values), level, plain, rows.
    """
    size: float
    """How far it moves the outcome over the rows, as a standard deviation."""
    step: float = 0.0
    moved: tuple[Value, ...] = ()
    """Of a pair: the values that the first column goes from and to."""
    explained_by: str | None = None
    """If the plain figures say the opposite: the column that accounts for most of that, or "" for none."""
    twins: tuple[str, ...] = ()
    """Columns that are nearly this one, and are counted with it."""
    tied_to: tuple[str, ...] = ()
    """Columns that leave this one little room to move while they are held equal."""
    every_level: pd.DataFrame | None = None
    """Of a category: `lines` with the rare levels too, for a publication to pool."""
    is_counted: bool = False
    """Whether its levels are plain figures, with nothing held equal."""

    @property
    def key(self) -> tuple[str, ...]:
        """The same for a pair, whichever way round it is told."""
        return tuple(sorted(self.columns))

    @property
    def is_pair(self) -> bool:
        return len(self.columns) == 2

    @property
    def rows(self) -> int:
        """How many rows its figures rest on."""
        is_along = self.shape in ALONG
        return int(self.lines.rows.sum()) if is_along else sum(side.rows for side in self.sides)


@dataclass(frozen=True, eq=False)
class Findings:
    target: str | None
    classes: tuple[Label, ...]
    scores: Scores
    """Of the additive fit, on rows that were kept apart. Its `reason` says why if there are none."""
    stated: tuple[Finding, ...] = ()
    """The most telling first."""
    pairs: tuple[Finding, ...] = ()
    """Every pair that held-out rows support, however small, the largest first."""
    ranking: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The largest first: column, size (with half of its pairs), matters, correlated_with."""
    words: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each ranked column that is a word: its text column, and the word."""
    columns: tuple[str, ...] = ()
    """The table's columns that were looked at."""
    units: dict[str, str] = field(default_factory=dict)
    """The unit or currency of each column that has one, the target among them."""
    positions: Ints = field(default_factory=lambda: np.arange(0))
    """Some rows of the data, to hold a model against."""
    added: dict[tuple[str, ...], Floats] = field(default_factory=dict)
    """What each finding adds to the fit in those rows, under its `key`; under (), what all other terms do."""

    def correlated_with(self, column: str) -> tuple[str, ...]:
        return next(iter(self.ranking.correlated_with[self.ranking.column == column]), ())
