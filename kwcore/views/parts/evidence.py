"""How a view says which rows stand behind its parts.

A page draws such parts as they are. A publication first screens the numbers, then draws the parts from what
is left. Whatever gives no evidence is never published, unless it is a sentence without a figure or a level.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from kwcore.analysis.terms.heatmaps import Heatmap
from kwcore.space.arrays import Ints
from kwcore.views.parts.section import Part

T = TypeVar("T")


@dataclass(frozen=True)
class Evidence(Generic[T]):
    """Numbers, and the function that makes parts of them. `draw` must take every figure from its argument."""

    numbers: T
    draw: Callable[[T], Part]

    def __iter__(self) -> Iterator[Part]:
        yield self.draw(self.numbers)


class Groups(Evidence[Sequence[int]]):
    """Parts about a few groups of rows, whose sizes are given. They are published whole or not at all."""


@dataclass(frozen=True)
class Lines(Evidence[pd.DataFrame]):
    """A table whose `rows` column counts the rows behind each line: levels, bins, periods or cells.

    Lines may be left out, and numbers on an axis rounded, before it is drawn.
    """

    axes: Sequence[tuple[str, str | None]] = ()
    """Each column of the table that places a line, with the data's column whose values it holds, if any."""


@dataclass(frozen=True)
class Series(Evidence[pd.DataFrame]):
    """Several tables of `Lines` in one, with the data's column in `column` and its value in `value`."""


@dataclass(frozen=True)
class Terms(Evidence[Ints]):
    """The positions of some of the model's terms in a list. Some may be left out before they are drawn."""

    names: Callable[[], Iterable[str]] = tuple
    """Their names, which only a publication asks for. Terms past the last name are left out."""


class Cells(Evidence[Heatmap]):
    """A heatmap of terms. Lines may be left out, and cells emptied, before it is drawn."""


@dataclass(frozen=True)
class Instead:
    """Parts that show single rows, and the summary that a publication has in their place."""

    private: Part
    summary: Callable[[], Part]

    def __iter__(self) -> Iterator[Part]:
        yield self.private


@dataclass(frozen=True)
class Fallback:
    """Parts that a reader must not miss in silence. If the filter leaves nothing of `lead`, a publication has
    `otherwise` in place of it and of the `rest`.
    """

    lead: Part
    otherwise: Part
    rest: Part = None

    def __iter__(self) -> Iterator[Part]:
        yield from (self.lead, self.rest)


def of_terms(table: pd.DataFrame, draw: Callable[[pd.DataFrame], Part]) -> Terms:
    """Parts drawn from a table with a line for each term, which its `term` column names."""
    return Terms(np.arange(len(table)), lambda kept: draw(table.iloc[kept]), lambda: table.term)


def overall(*parts: Part) -> Groups:
    """Parts whose every figure is one of the whole table or a whole column, such as a score."""
    return resting_on((), *parts)


def resting_on(sizes: Sequence[int], *parts: Part) -> Groups:
    """Parts whose figures are those of groups of these sizes, such as the two sides of a finding."""
    return Groups(sizes, lambda _: parts)
