"""Columns that give the target away, so that a model would learn nothing else."""

import numpy as np
import pandas as pd

from kwcore.data.dataset import Dataset
from kwcore.space.arrays import Floats, Ints, dense, seeded_subset

_MIN_ROWS = 12
_MAX_ROWS = 3000
_MAX_COLUMNS = 2000
# The share of the errors of guessing the commonest class that a give-away may leave.
_ERRORS_LEFT = 0.01
_MIN_CORRELATION = 0.999


def giveaways(data: Dataset) -> list[str]:
    """The features from which, each alone, the target follows."""
    if data.target is None:
        return []
    known = np.flatnonzero(data.table[data.target].notna())
    rows = known[seeded_subset(len(known), _MAX_ROWS)]
    target = data.table[data.target].iloc[rows]
    classes, distinct = pd.factorize(target)
    if len(rows) < _MIN_ROWS or len(distinct) < 2:
        return []
    has_classes = data.has_classes
    ranks = _ranks(classes if has_classes else target.to_numpy())
    return [
        name
        for name, values in _features(data, rows).items()
        if (_decides(values, classes) if has_classes else _tracks(values, ranks))
    ]


def _features(data: Dataset, rows: Ints) -> dict[str, Floats | Ints]:
    """Floats for a numeric column, and integer codes for a categorical one."""
    if data.sparse is None:
        columns = {name: data.table[name] for name in data.features[:_MAX_COLUMNS]}
        return {
            name: (column.cat.codes if column.dtype == "category" else column).to_numpy()[rows]
            for name, column in columns.items()
        }
    sample, used = data.sparse.values[rows], set(data.features)
    fullest = np.argsort(-np.bincount(sample.indices, minlength=sample.shape[1]), kind="stable")[:200]
    chosen = [column for column in np.sort(fullest) if data.sparse.names[column] in used]
    values = dense(sample[:, chosen])
    return {data.sparse.names[column]: values[:, place] for place, column in enumerate(chosen)}


def _decides(values: Floats | Ints, classes: Ints) -> bool:
    sizes = np.bincount(classes)
    errors = len(classes) - sizes.max()
    if errors < _MIN_ROWS / 3 or 3 * len(sizes) > len(classes):
        return False
    groups, distinct = pd.factorize(values, use_na_sentinel=False)
    if len(distinct) <= max(len(sizes), errors / 3):
        table = np.bincount(groups * len(sizes) + classes, minlength=len(distinct) * len(sizes))
        return bool(len(classes) - table.reshape(-1, len(sizes)).max(axis=1).sum() <= _ERRORS_LEFT * errors)
    if values.dtype.kind != "f":
        return False
    # Each class in a stretch of its own, as when the target was cut from this column.
    order = np.argsort(values)
    borders = np.flatnonzero(np.diff(classes[order]))
    return len(borders) == len(sizes) - 1 and bool(
        np.all(values[order[borders]] < values[order[borders + 1]])
    )


def _tracks(values: Floats | Ints, target_ranks: Floats) -> bool:
    if values.dtype.kind != "f" or (known := np.isfinite(values)).sum() < max(_MIN_ROWS, len(values) / 2):
        return False
    with np.errstate(invalid="ignore", divide="ignore"):
        return bool(abs(np.corrcoef(_ranks(values[known]), target_ranks[known])[0, 1]) >= _MIN_CORRELATION)


def _ranks(values: Floats | Ints) -> Floats:
    """Ties share the middle of their places."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[places])
