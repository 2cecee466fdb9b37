"""What a column does, in figures that anyone can count in the data: two groups of rows and their means."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.analysis.effects.local_effects import observed_effects
from kwcore.analysis.effects.rows import column_values
from kwcore.data.dataset import Dataset, Label, as_label
from kwcore.matching.targets import as_targets
from kwcore.model.model import Model
from kwcore.space.arrays import Floats

MIN_GROUP_ROWS = 5
_QUARTILES = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Group:
    rows_with: Label | pd.Interval
    """A level, a class, or a range of numbers that is open on the left."""
    mean: float


@dataclass(frozen=True)
class Difference:
    """The mean of `measured`, or the share of its `level`, in two groups of rows by their value of `by`."""

    column: str
    measured: str
    level: Label | None
    by: str
    high: Group
    low: Group


def differences(model: Model, data: Dataset, columns: Sequence[str]) -> tuple[Difference, ...]:
    """One for each column whose groups differ beyond noise.

    The target is measured in groups by the column; with many classes, the column is measured in each class.
    """
    assert data.target is not None
    targets = as_targets(model.signature, data.table[data.target].reset_index(drop=True))[0]
    find = _among_classes if len(model.classes) > 2 else _of_the_target
    found = (find(model, data, column, targets) for column in columns)
    return tuple(each for each in found if each is not None)


def _of_the_target(model: Model, data: Dataset, column: str, targets: pd.Series) -> Difference | None:
    """None also if the model's own effect points the other way: then other columns make the difference."""
    values, level = column_values(model, data, column), model.classes[1] if model.classes else None
    groups = values if column in model.schema.levels else _ranges(values)
    outcomes = targets.astype(np.float64) if level is None else _share_of(level, targets)
    if (ends := _highest_and_lowest(outcomes, groups)) is None:
        return None
    curve = observed_effects(model, data, None, [column])
    if column in model.schema.levels:
        effects = values.astype(object).map(dict(zip(curve.value, curve.effect, strict=True)))
    else:
        effects = pd.Series(np.interp(values, curve.value.astype(np.float64), curve.effect))
    high, low = (effects[groups == end.rows_with].mean() for end in ends)
    return Difference(column, str(data.target), level, column, *ends) if high > low else None


def _among_classes(model: Model, data: Dataset, column: str, targets: pd.Series) -> Difference | None:
    values, found = column_values(model, data, column), []
    for level in model.schema.indicator_levels(column) if column in model.schema.levels else (None,):
        if ends := _highest_and_lowest(values if level is None else _share_of(level, values), targets):
            found.append(Difference(column, column, level, str(data.target), *ends))
    return max(found, key=lambda each: each.high.mean - each.low.mean, default=None)


def _share_of(level: Label, values: pd.Series) -> pd.Series:
    return (values == level).astype(np.float64).where(values.notna())


def _ranges(values: pd.Series) -> pd.Series:
    """Quarters of the rows, parted at round numbers; or the values themselves, if they are few."""
    if values.nunique() <= len(_QUARTILES) + 1:
        return values
    quartiles: Floats = values.quantile(_QUARTILES, interpolation="lower").to_numpy()
    spread = np.ptp(quartiles) or values.std()
    bounds = np.unique(np.round(quartiles, 1 - int(np.floor(np.log10(spread)))))
    return pd.cut(values, pd.IntervalIndex.from_breaks([-np.inf, *bounds, np.inf]))


def _highest_and_lowest(values: pd.Series, groups: pd.Series) -> tuple[Group, Group] | None:
    """Each mean is judged by the end of its margin of error, so that a small group does not win by chance."""
    table = values.groupby(groups, observed=True).agg(["mean", "count"])
    table = table[table["count"] >= MIN_GROUP_ROWS]
    if len(table) < 2:
        return None
    # The largest of k standard normal values is about √(2 ln k).
    errors = max(2, np.sqrt(2 * np.log(len(table)))) * values.std() / np.sqrt(table["count"].to_numpy())
    means = table["mean"].to_numpy()
    # A range in the middle suggests that the effect turns round, so it must clearly beat both ends.
    handicaps = errors.copy()
    if isinstance(table.index[0], pd.Interval):
        handicaps[[0, -1]] *= -1
    high, low = int(np.argmax(means - handicaps)), int(np.argmin(means + handicaps))
    if not means[high] - errors[high] > means[low] + errors[low]:
        return None
    keys = [key if isinstance(key, pd.Interval) else as_label(key) for key in table.index[[high, low]]]
    return Group(keys[0], float(means[high])), Group(keys[1], float(means[low]))
