"""A second table beside the first, column by column: what has shifted, and which cells lie outside."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.cells.text import cell_text, rounded_texts
from kwcore.space.arrays import Floats, Mask, seeded_subset

_MAX_ROWS = 50_000
# For all columns together, of naming one that has not shifted.
_CHANCE = 0.005
_MIN_SIZE = 0.05
_MIN_LEVEL_ROWS = 10
_TAIL = 0.005
_MOVED_SHARE, _MOVED_ROWS = 0.25, 5


class Shift(NamedTuple):
    column: str
    size: float
    """The share of the rows that would have to change for the two to look alike, from 0 to 1."""
    chance: float
    """Of so large a shift between two random parts of one table."""
    before: str
    """Such as "typically 120" or "Monthly in 55%"."""
    after: str


class Outside(NamedTuple):
    rows: Mask
    low: float
    """From here to `high` lie all the first table's values, or nearly all."""
    high: float


def column_shifts(old: pd.DataFrame, new: pd.DataFrame, columns: Iterable[str]) -> list[Shift]:
    """Those of `columns` that differ beyond chance and by enough to matter, largest first.

    >>> old = pd.DataFrame({"area": np.arange(100.0), "rooms": np.arange(100.0) % 5})
    >>> [shift[:2] for shift in column_shifts(old, old.assign(area=old.area + 50), old)]
    [('area', 0.5)]
    """
    names = [name for name in columns if name in old and name in new]
    old, new = (table.iloc[seeded_subset(len(table), _MAX_ROWS)] for table in (old, new))
    shifts = (_shift(name, old[name], new[name], _CHANCE / len(names)) for name in names)
    return sorted(filter(None, shifts), key=lambda shift: -shift.size)


def outside(old: Floats, new: Floats) -> Outside:
    """The `new` values that lie far beyond the `old` ones, or at all beyond them if many do."""
    old = old[np.isfinite(old)]
    if not len(old) or (low := float(old.min())) == (high := float(old.max())):
        return Outside(np.zeros(len(new), dtype=bool), np.nan, np.nan)
    start, end = np.quantile(old, _TAIL, method="lower"), np.quantile(old, 1 - _TAIL, method="higher")
    beyond = (new < start) | (new > end)
    if start < end and beyond.sum() >= max(
        _MOVED_ROWS, (_MOVED_SHARE + 6 / len(old)) * np.isfinite(new).sum()
    ):
        return Outside(beyond, float(start), float(end))
    margin = high / 2 - low / 2
    # Square metres among square feet lie near the range, yet at a fraction of its start.
    least = max(low - margin, low / 3) if low > high / 20 else low - margin
    return Outside((new < least) | (new > high + margin), low, high)


def _shift(name: str, old: pd.Series, new: pd.Series, chance: float) -> Shift | None:
    if old.dtype == new.dtype == np.float64:
        found = [_of_levels(name, *(_gaps(values) for values in (old, new)))]
        if old.count() and new.count():
            found.append(_of_numbers(name, np.sort(old.dropna()), np.sort(new.dropna())))
    else:
        found = [_of_levels(name, _levels(old), _levels(new))]
    clear = [shift for shift in found if shift.chance < chance and shift.size >= _MIN_SIZE]
    return max(clear, key=lambda shift: shift.size, default=None)


def _of_numbers(name: str, old: Floats, new: Floats) -> Shift:
    """Kolmogorov and Smirnov's test."""
    both = np.concatenate([old, new])
    below = [np.searchsorted(own, both, "right") / len(own) for own in (old, new)]
    size = round(float(np.abs(below[0] - below[1]).max()), 12)
    chance = float(special.kolmogorov(size * np.sqrt(len(old) * len(new) / len(both))))
    texts = rounded_texts([end for own in (old, new) for end in np.quantile(own, [0.25, 0.5, 0.75])])
    ends = [texts[:3], texts[3:]]
    if ends[0][1] != ends[1][1]:
        before, after = (f"typically {middle} (half from {low} to {high})" for low, middle, high in ends)
    else:
        before, after = (f"{mean} on average" for mean in rounded_texts([old.mean(), new.mean()]))
    return Shift(name, size, chance, before, after)


def _of_levels(name: str, old: pd.Series, new: pd.Series) -> Shift:
    """Pearson's test of the levels' rows, with the rare levels as one."""
    counts = pd.DataFrame({"old": old, "new": new}).fillna(0)
    is_rare = counts.sum(axis=1) * counts.sum().min() < _MIN_LEVEL_ROWS * counts.to_numpy().sum() / 2
    counts = counts.groupby(counts.index.where(~is_rare, "a rare value")).sum()
    shares, rows = counts / counts.sum(), counts.to_numpy()
    expected = np.outer(rows.sum(axis=1), rows.sum(axis=0)) / rows.sum()
    chance = special.chdtrc(len(rows) - 1, np.sum((rows - expected) ** 2 / expected)) if len(rows) > 1 else 1
    change = (shares.new - shares.old).abs().round(12)
    level = GAP_LEVEL if change.get(GAP_LEVEL) == change.max() else change.idxmax()
    before, after = (f"{level} in {share:.0%}" for share in shares.loc[level])
    return Shift(name, float(change.sum() / 2), float(chance), before, after)


def _gaps(values: pd.Series) -> pd.Series:
    counts = pd.Series({GAP_LEVEL: values.isna().sum(), "filled": values.count()})
    return counts[counts > 0]


def _levels(values: pd.Series) -> pd.Series:
    counts = values.value_counts(dropna=False)
    counts = counts[counts > 0]
    return counts.groupby([GAP_LEVEL if pd.isna(level) else cell_text(level) for level in counts.index]).sum()
