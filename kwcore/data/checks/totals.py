"""Rows that look like sums of other rows, and were not clear enough to be left out in reading."""

import re
from collections.abc import Sequence

import numpy as np

from kwcore.data.cells.column_types import TypedColumn
from kwcore.data.cells.raw_table import RawTable
from kwcore.space.arrays import Floats

_SUBTOTAL = re.compile(r"(?i)sub-?totals?|grand total|zwischensumme|小計|合計")
_MIN_ROWS = 6
_MAX_COLUMNS = 20


def total_warnings(raw: RawTable, columns: Sequence[TypedColumn]) -> list[str]:
    advice = "If so, remove such rows from the file: they are read as data."
    for column in columns[:_MAX_COLUMNS]:
        if column.type == "categorical":
            for level in filter(_SUBTOTAL.fullmatch, column.values.categories[:1000]):
                place = raw.place(int(np.argmax(column.values == level)))
                return [f"'{level}' in {place} may mark a sum of other rows. {advice}"]
    numeric = [column.values for column in columns[:_MAX_COLUMNS] if column.type == "numeric"]
    sums = sum(map(_ends_in_its_sum, numeric)) if len(raw.lines) >= _MIN_ROWS else 0
    if sums >= 2 or 0 < sums == sum(not np.isnan(values[-1]) for values in numeric):
        return [f"The last row ({raw.place(-1)}) seems to be the sum of the rows above it. {advice}"]
    return []


def _ends_in_its_sum(values: Floats) -> bool:
    if not np.isfinite(values[-1]) or np.sum(np.abs(values[:100]) > 0) < _MIN_ROWS - 1:
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        is_largest = abs(values[-1]) >= np.nanmax(np.abs(values[:100]))
        return bool(is_largest and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-6, atol=0))
