"""A table's rows in groups that a reader can name, by any one column."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from kwcore.data.cells.column_types import DATES
from kwcore.data.cells.moments import moments
from kwcore.data.dataset import Column, Dataset, as_label
from kwcore.space.arrays import Floats, Ints, Mask

EMPTY, OTHERS = "(empty)", "(all others)"
_MIN_ROWS = 10
_MOST_LEVELS = 20
_FEW_NUMBERS, _RANGES = 12, 5
_MOST_PERIODS = 36
# From the shortest up, each with how pandas writes it.
_PERIODS = {"D": "%Y-%m-%d", "W": "%Y-%m-%d", "M": "%b %Y", "Q": "Q%q %Y", "Y": "%Y"}
_PERIOD_NAMES = {"D": "day", "W": "week", "M": "month", "Q": "quarter", "Y": "year"}
_ROWS_A_PERIOD = 30


@dataclass(frozen=True, eq=False)
class RowGroups:
    column: str
    kind: Literal["levels", "numbers", "periods"]
    names: tuple[str, ...]
    """In the column's own order."""
    codes: Ints
    """The group of each row of the table."""
    period: str = ""
    """Such as "month". A week is named after its last day."""
    days: Ints | None = None
    """For periods, the same number for the rows of one day."""

    @property
    def are_named(self) -> Mask:
        """Which groups are more than a remainder."""
        return np.array([name != OTHERS for name in self.names])

    def pooled(self, marked: Mask) -> "RowGroups":
        """With the marked groups as one, which comes last."""
        if not marked.any():
            return self
        kept = ~marked & self.are_named
        places = np.where(kept, np.cumsum(kept) - 1, kept.sum())
        return replace(self, names=(*np.array(self.names)[kept].tolist(), OTHERS), codes=places[self.codes])


def columns_to_group_by(data: Dataset) -> list[Column]:
    """Used or not; dates come first."""
    columns = [
        column
        for column in data.columns
        if column.name != data.target
        and column.name in data.table
        and (column.reason == DATES or column.type in ("numeric", "categorical"))
    ]
    return sorted(columns, key=lambda column: column.reason != DATES)


def row_groups(data: Dataset, column: Column) -> RowGroups:
    """Levels with few rows, and all past the commonest, are pooled."""
    values = data.table[column.name]
    if column.reason == DATES and not pd.api.types.is_numeric_dtype(values):
        return _periods(column.name, moments(values))
    if column.type == "numeric" and values.nunique() > _FEW_NUMBERS:
        return _ranges(column.name, values.to_numpy(np.float64))
    codes, levels = pd.factorize(values, sort=True)
    names = [str(as_label(level)) for level in levels]
    groups = _with_gaps(
        RowGroups(column.name, "numbers" if column.type == "numeric" else "levels", (), codes), names
    )
    sizes = np.bincount(groups.codes, minlength=len(groups.names))
    return groups.pooled(
        (sizes < _MIN_ROWS) | (np.argsort(np.argsort(-sizes, kind="stable")) >= _MOST_LEVELS)
    )


def _with_gaps(groups: RowGroups, names: list[str]) -> RowGroups:
    """A code of −1 is a gap."""
    gaps = groups.codes < 0
    return replace(
        groups,
        names=(*names, EMPTY) if gaps.any() else tuple(names),
        codes=np.where(gaps, len(names), groups.codes),
    )


def _ranges(column: str, values: Floats) -> RowGroups:
    """About fifths, between round numbers."""
    known = np.sort(values[np.isfinite(values)])
    cuts = np.unique(np.quantile(known, np.arange(1, _RANGES) / _RANGES, method="lower"))
    step = np.diff(cuts).min() if len(cuts) > 1 else np.ptp(known) / _RANGES
    digits = int(np.ceil(-np.log10(step / 2))) if step else 0
    cuts = np.unique(np.round(cuts, digits))
    # No cut may leave only a few rows on one side.
    below = np.searchsorted(known, cuts, side="right")
    cuts = cuts[(np.diff(below, prepend=0) >= _MIN_ROWS) & (len(known) - below >= _MIN_ROWS)]
    texts = [f"{cut:z,.12g}" if abs(cut) >= 10_000 else f"{cut:z.12g}" for cut in cuts]
    names = ["any number"]
    if texts:
        between = (f"over {low}, up to {high}" for low, high in pairwise(texts))
        names = [f"{texts[0]} or less", *between, f"over {texts[-1]}"]
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
    return _with_gaps(RowGroups(column, "numbers", (), codes), names)


def _periods(column: str, seconds: Floats) -> RowGroups:
    """The shortest kind of period that gives a few dozen at most, with rows enough."""
    codes, days = pd.factorize(seconds // 86_400, sort=True)
    dates = pd.DatetimeIndex(days.astype(np.int64).astype("datetime64[D]"))
    most = np.clip(len(seconds) // _ROWS_A_PERIOD, 4, _MOST_PERIODS)
    unit = next((unit for unit in _PERIODS if dates.to_period(unit).nunique() <= most), "Y")
    places, periods = pd.factorize(dates.to_period(unit), sort=True)
    groups = RowGroups(column, "periods", (), np.append(places, -1)[codes], _PERIOD_NAMES[unit], codes + 1)
    return _with_gaps(groups, list(periods.strftime(_PERIODS[unit])))
