"""Carrying steps out. The training table, a second file, rows to predict and a what-if all come here."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kwcore.data.cells.dates import date_part
from kwcore.data.cells.labels import GAP_LEVEL, label_codes
from kwcore.data.cells.text import GAPS, numbers_in
from kwcore.data.shaping.steps import ARITHMETIC, DATE_PARTS, Step, last_name, needed
from kwcore.space.arrays import Floats, Mask

MERGED_CLASSES = ("no", "yes")

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "ratio": np.divide, "difference": np.subtract, "sum": np.add, "product": np.multiply, "log": np.log,
}  # fmt: skip


def values_of(step: Step, table: pd.DataFrame) -> pd.Series:
    """The column that a step makes."""
    first = table[step.of[0]]
    if step.kind in ARITHMETIC:
        return pd.Series(_calculate(step, [numbers_in(table[name]) for name in step.of]), table.index)
    if step.kind in DATE_PARTS:
        return date_part(first, step.kind, step.day_first)
    if step.kind == "merge":
        chosen = meets(step, first)
        codes = np.where(chosen, 1, np.where(first.isna() | first.isin(GAPS), -1, 0))
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(MERGED_CLASSES)), table.index)
    return first


def meets(step: Step, values: pd.Series) -> Mask:
    """Which values are among a step's levels, or in its range. A gap is only if it is named."""
    if step.levels:
        # A column's other levels take part, or "aa" would pass for a misspelt "AA".
        others = values.cat.categories if isinstance(values.dtype, pd.CategoricalDtype) else ()
        exact = set(step.levels) <= {GAP_LEVEL, *others}
        named = values.isin(step.levels).to_numpy() if exact else label_codes(step.levels, values) >= 0
        return np.asarray(np.where(values.isna(), GAP_LEVEL in step.levels, named))
    numbers = numbers_in(values)
    low, high = (-np.inf if step.low is None else step.low), (np.inf if step.high is None else step.high)
    return (numbers >= low) & (numbers <= high)


def with_columns(
    table: pd.DataFrame,
    steps: Sequence[Step],
    wanted: Iterable[str],
    gap_codes: Mapping[str, Sequence[float]],
) -> pd.DataFrame:
    """`table`, with those `wanted` columns that it lacks and that the steps can make from it."""
    table = table.copy(deep=False)
    for step in needed(steps, wanted, given=table):
        if all(name in table for name in step.of):
            table[step.name] = values_of(step, without_gap_codes(table, step.of, gap_codes))
    return table


def without_gap_codes(
    table: pd.DataFrame, names: Iterable[str], gap_codes: Mapping[str, Sequence[float]]
) -> pd.DataFrame:
    columns = {name: table[name] for name in names}
    for name in columns.keys() & gap_codes.keys():
        columns[name] = columns[name].mask(np.isin(numbers_in(columns[name]), gap_codes[name]))
    return pd.DataFrame(columns)


def recalculated(steps: Sequence[Step], row: Mapping[str, Any], changed: Iterable[str]) -> dict[str, Any]:
    """The new value of each column that follows from the `changed` ones.

    `row` goes by last names, and holds numbers, or arrays for many rows.
    """
    changed, found = set(changed), dict[str, Any]()
    for step in needed(steps, row):
        name, of = last_name(steps, step.name), [last_name(steps, own) for own in step.of]
        if step.kind in ARITHMETIC and name not in changed and not {*changed, *found}.isdisjoint(of):
            found[name] = _calculate(step, [found.get(own, row[own]) for own in of])[()]
    return found


def _calculate(step: Step, numbers: Sequence[Any]) -> Floats:
    with np.errstate(all="ignore"):
        result = _OPERATIONS[step.kind](*numbers)
    return np.asarray(np.where(np.isfinite(result), result, np.nan))
