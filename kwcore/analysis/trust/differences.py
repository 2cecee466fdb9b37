"""What a column does, in figures that anyone can count in the data: two groups of rows and their means."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.analysis.effects.local_effects import observed_effects
from kwcore.analysis.effects.rows import column_values
from kwcore.data.dataset import Dataset, Label, as_label
from kwcore.model.matching.targets import as_targets
from kwcore.model.model import Model
from kwcore.space.arrays import Floats

MIN_GROUP_ROWS = 5
_QUARTILES = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Group:
    rows_with: Label | pd.Interval
    """A level, a class, or a range of numbers that is open on the left."""
    mean: float
    rows: int

    def holds(self, values: pd.Series) -> pd.Series:
        if isinstance(span := self.rows_with, pd.Interval):
            return values.between(span.left, span.right, inclusive="right")
        return values.isin([span, str(span)])


@dataclass(frozen=True)
class Difference:
    """The mean of `measured`, or the share of its `level`, in two groups of rows by their value of `by`."""

    column: str
    measured: str
    level: Label | None
    by: str
    high: Group
    low: Group
    explained: float
    """The share of the variance that lies between all the groups."""


def differences(
    model: Model, data: Dataset, columns: Mapping[str, Sequence[str]], limit: int
) -> tuple[Difference, ...]:
    """The clearest differences. `columns` maps each candidate to its stand-ins, which would only repeat it.

    The target is measured in groups by the column; with many classes, the column is measured in each class.
    """
    targets = as_targets(model.signature, data.table[data.target].reset_index(drop=True))[0]
    find = _among_classes if len(model.classes) > 2 else _of_the_target
    candidates = [each for column in columns for each in find(model, data, column, targets)]
    chosen: dict[str, Difference] = {}
    for each in sorted(candidates, key=lambda each: -each.explained):
        is_new = chosen.keys().isdisjoint([each.column, *columns[each.column]])
        if len(chosen) < limit and is_new and (each.by != each.column or _model_agrees(model, data, each)):
            chosen[each.column] = each
    return tuple(chosen.values())


def _of_the_target(model: Model, data: Dataset, column: str, targets: pd.Series) -> Iterator[Difference]:
    values, level = column_values(model, data, column), model.classes[1] if model.classes else None
    groups = values if column in model.schema.levels else _ranges(values)
    if found := _compared(targets.astype(np.float64) if level is None else _share_of(level, targets), groups):
        high, low = (_narrowed(group, values) for group in found[:2])
        yield Difference(column, str(data.target), level, column, high, low, found[2])


def _narrowed(group: Group, values: pd.Series) -> Group:
    """A range that holds one value goes by that value: "0", not "0 or less"."""
    held = values[group.holds(values)].unique()
    return Group(as_label(held[0]), group.mean, group.rows) if len(held) == 1 else group


def _among_classes(model: Model, data: Dataset, column: str, targets: pd.Series) -> Iterator[Difference]:
    values = column_values(model, data, column)
    for level in model.schema.indicator_levels(column) if column in model.schema.levels else (None,):
        if found := _compared(values if level is None else _share_of(level, values), targets):
            yield Difference(column, column, level, str(data.target), *found)


def _model_agrees(model: Model, data: Dataset, found: Difference) -> bool:
    """If the column's own effect points the other way, it is other columns that make the difference."""
    values, curve = (
        column_values(model, data, found.column),
        observed_effects(model, data, None, [found.column]),
    )
    if found.column in model.schema.levels:
        effects = values.astype(object).map(dict(zip(curve.value, curve.effect, strict=True)))
    else:
        effects = pd.Series(np.interp(values, curve.value.astype(np.float64), curve.effect))
    return bool(effects[found.high.holds(values)].mean() > effects[found.low.holds(values)].mean())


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


def _compared(values: pd.Series, groups: pd.Series) -> tuple[Group, Group, float] | None:
    """The highest and the lowest group, if their margins of error do not meet; and the variance explained."""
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
    explained = np.average((means - values.mean()) ** 2, weights=table["count"]) / values.var()
    top, bottom = (
        Group(key, float(means[k]), int(table["count"].iloc[k]))
        for key, k in zip(keys, (high, low), strict=True)
    )
    return top, bottom, float(explained)
