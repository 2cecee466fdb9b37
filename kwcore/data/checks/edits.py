"""The changes that checks make to a data set. The file's own cells stay as they are."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kwcore.data.cells.units import conversion, is_known_unit
from kwcore.data.dataset import Dataset, column_statistics
from kwcore.data.remarks import Kind, Level, Remark
from kwcore.errors import InputError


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
    """`data` without this feature, and without word of what other checks did to it alone."""
    remarks = tuple(each for each in data.remarks if each.level is not Level.DONE or each.columns != (name,))
    return with_column(replace(data, remarks=remarks), name, used=False, reason=reason, gaps_are_level=False)


def with_gap_code(data: Dataset, names: Sequence[str], code: float) -> Dataset:
    """`data` with gaps where these columns hold `code`. A model then takes it for a gap in new rows too."""
    for column in data.columns:
        if column.name in names:
            values = data.table[column.name].to_numpy()
            gapped = np.where(values == code, np.nan, values)
            data = with_column(data, column.name, gapped, gap_codes=(*column.gap_codes, code))
    return data


def in_units(data: Dataset, units: Mapping[str, str]) -> Dataset:
    """`data` with its numbers in a model's `units`, where its cells name others, and a note on each."""
    for column in data.columns if units else ():
        name, own, wanted = column.name, column.unit, units.get(column.name, "")
        if not (own and wanted and is_known_unit(own) and is_known_unit(wanted)):
            continue
        factor, offset = conversion(own, wanted)
        if np.isnan(factor):
            raise InputError(
                f"{data.name} gives '{name}' in '{own}', and the model learned it in '{wanted}'. "
                f"Convert it to '{wanted}'."
            )
        if (factor, offset) != (1, 0):
            sentence = f"Converted '{name}' from '{own}' to '{wanted}', in which the model learned it."
            data = with_column(data, name, data.table[name].to_numpy() * factor + offset, unit=wanted)
            data = data.with_remarks(Remark(Kind.MIXED_UNITS, Level.NOTE, sentence, (name,)))
    return data


def with_orders(data: Dataset, orders: Mapping[str, Sequence[str]]) -> Dataset:
    """`data` with these levels first in each column, and its other levels after them."""
    for name, first in orders.items():
        values = data.table[name]
        levels = dict.fromkeys([*first, *values.cat.categories])
        present = [level for level in levels if level in values.cat.categories]
        data = with_column(data, name, values.cat.reorder_categories(present))
    return data
