"""The changes that checks make to a data set. The file's own cells stay as they are."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kwcore.data.dataset import Dataset, column_statistics


def with_column(data: Dataset, name: str, values: Any = None, **described: Any) -> Dataset:
    """`data` with other values in one column, or with other fields in its description."""
    place = next(place for place, column in enumerate(data.columns) if column.name == name)
    column, table = replace(data.columns[place], **described), data.table
    if values is not None:
        table = table.copy(deep=False)
        table[name] = values
        missing, mean = column_statistics(table[name].array, column.type)
        column = replace(column, missing=missing, mean=mean)
    return replace(data, table=table, columns=(*data.columns[:place], column, *data.columns[place + 1 :]))


def left_out(data: Dataset, name: str, reason: str) -> Dataset:
    return with_column(data, name, used=False, reason=reason, gaps_are_level=False)


def with_gap_code(data: Dataset, names: Sequence[str], code: float) -> Dataset:
    """`data` with gaps where these columns hold `code`. A model then takes it for a gap in new rows too."""
    for column in data.columns:
        if column.name in names:
            values = data.table[column.name].to_numpy()
            gapped = np.where(values == code, np.nan, values)
            data = with_column(data, column.name, gapped, gap_codes=(*column.gap_codes, code))
    return data


def with_orders(data: Dataset, orders: Mapping[str, Sequence[str]]) -> Dataset:
    """`data` with these levels first in each column, and its other levels after them."""
    for name, first in orders.items():
        values = data.table[name]
        levels = dict.fromkeys([*first, *values.cat.categories])
        present = [level for level in levels if level in values.cat.categories]
        data = with_column(data, name, values.cat.reorder_categories(present))
    return data
