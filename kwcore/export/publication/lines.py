"""Screening a table whose lines count their rows: levels, the points of a curve, the cells of a surface."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kwcore.export.publication.census import Census
from kwcore.export.publication.thin_cells import (
    MIN_ROWS,
    hidden_cells,
    hidden_parts,
    is_thin,
    pooled_neighbours,
)
from kwcore.space.arrays import rounded

Axes = Sequence[tuple[str, str | None]]

_ROWS_A_CELL, _MOST_STEPS = 30, 10


def screened_lines(frame: pd.DataFrame, axes: Axes, census: Census, counted: float = 0) -> pd.DataFrame:
    """Thin neighbours on an axis of numbers are pooled, and thin levels and cells left out.

    `counted` is the number of rows behind other tables of the same figures, if those are not all rows.
    """
    frame = frame.reset_index(drop=True)
    places = [name for name, _ in axes]
    steps = np.clip(np.sqrt(frame.rows.sum() / _ROWS_A_CELL), 2, _MOST_STEPS)
    coarse = max(MIN_ROWS, frame.rows.sum() / (steps + 0.5))
    for name, column in axes:
        if (ends := census.ends(column)) is not None:
            least = coarse if len(axes) > 1 and frame[name].nunique() > steps else MIN_ROWS
            frame = _pooled(frame, name, places, least, ends)
    hidden = np.zeros(len(frame), bool)
    for name, column in axes:
        hidden |= frame[name].astype(str).isin(census.hidden_levels(column)).to_numpy()
    if len(axes) == 2 and len(frame):
        cells = tuple(_codes(frame[name]) for name in places)
        counts, named = (np.zeros([codes.max() + 1 for codes in cells], kind) for kind in (float, bool))
        np.add.at(counts, cells, frame.rows.to_numpy())
        named[cells] = hidden
        hidden = hidden_cells(counts, named)[cells]
    frame = frame[~hidden_parts(frame.rows.to_numpy(), hidden)]
    # A few rows that have no line, as for a gap, are the overall mean less the means of the lines.
    has_figures = len(frame.columns.difference([*places, "rows"])) > 0
    while (
        has_figures and len(frame) and is_thin(np.array([census.row_count, counted]) - frame.rows.sum()).any()
    ):
        frame = frame.drop(frame.rows.idxmin())
    return frame


def screened_series(frame: pd.DataFrame, census: Census) -> pd.DataFrame:
    """The lines of each column, screened on their own."""
    columns = frame.groupby("column", sort=False)
    counted = columns.rows.sum().max()
    screened = [frame.head(0)]
    for name, own in columns:
        screened.append(shown := screened_lines(own, [("value", str(name))], census, counted))
        leaves_few = is_thin(np.array([census.row_count, counted]) - own.rows.sum()).any()
        if census.hidden_levels(str(name)) and not leaves_few:
            screened += _other_levels(own[~own.value.isin(shown.value)])
    return pd.concat(screened, ignore_index=True)


def _other_levels(hidden: pd.DataFrame) -> list[pd.DataFrame]:
    """One line for all hidden levels, which is the total less the others. Its figures are their means.

    Without it, one stray row could take the level that matters most out of the picture.
    """
    hidden = hidden[hidden.rows > 0]
    if hidden.rows.sum() < MIN_ROWS or len(hidden) < 2:
        return []
    largest = hidden.nlargest(1, "rows")
    is_named = largest.rows.item() >= MIN_ROWS and pd.notna(largest.value.item())
    figures = hidden.drop(columns=["value", "rows"]).select_dtypes("number")
    line = largest.assign(
        value=f"{largest.value.item()} + rare" if is_named else "(rare levels)", rows=hidden.rows.sum()
    )
    line[figures.columns] = [np.average(figures, axis=0, weights=hidden.rows)]
    return [line]


def _codes(values: pd.Series) -> np.ndarray:
    return np.asarray(pd.factorize(values, use_na_sentinel=False)[0])


def _pooled(
    frame: pd.DataFrame, axis: str, places: list[str], least: float, ends: tuple[float, float]
) -> pd.DataFrame:
    """Neighbouring values become one, at their rounded mean. The line of gaps stays as it is."""
    numbers = pd.to_numeric(frame[axis], errors="coerce")
    rows = frame.rows.groupby(numbers).sum()
    if not rows.sum():
        return frame[numbers.isna()]
    groups = pooled_neighbours(rows.to_numpy(), least)
    means = np.bincount(groups, rows * rows.index) / np.bincount(groups, rows)
    shown = rounded(means)
    # A mean that a few far rows drag out is where those rows are.
    shown = np.where((means < ends[0]) | (means > ends[1]), np.inf, shown)
    moved = numbers.map(pd.Series(shown[groups], rows.index))
    frame = frame.assign(**{axis: frame[axis].astype(object).mask(numbers.notna(), moved)})
    frame = frame[(frame.rows > 0) & (moved != np.inf)]
    keys = [_codes(frame[name]) for name in places]
    pooled = frame.groupby(keys, sort=False).first()
    for name in frame.select_dtypes("number").columns.difference([*places, "rows"]):
        weights = frame.rows.where(frame[name].notna(), 0)
        pooled[name] = (frame[name] * weights).groupby(keys).sum() / weights.groupby(keys).sum()
    pooled["rows"] = frame.rows.groupby(keys).sum()
    return pooled.reset_index(drop=True).infer_objects()
