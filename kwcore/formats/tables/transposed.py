"""A table that has its samples in columns, turned so that they are rows."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from kwcore.data.cells.numbers import plain_numbers
from kwcore.data.cells.raw_table import RawColumn, RawTable, distinct_names
from kwcore.data.cells.text import Texts, cell_text, chunks_of
from kwcore.data.roles import are_whole
from kwcore.errors import InputError
from kwcore.formats.limits import check_shape


def transposed(table: RawTable, decimal: str) -> RawTable:
    """The first column gives the names, if it holds any, and the header becomes the first column."""
    first, rows = table.columns[0], len(table.lines)
    headed = any(column.named for column in table.columns)
    has_names = _holds_names(first, decimal, headed)
    samples = table.columns[has_names:]
    if not samples:
        raise InputError(f"{table.name} has one column only, so nothing to transpose. Check the separator.")
    check_shape(table.name, len(samples), rows)
    headers = _texts(first, decimal).to_pylist() if has_names else [""] * rows
    cells = pa.concat_arrays([_texts(column, decimal) for column in samples])
    by_row = cells.take(np.arange(len(cells)).reshape(-1, rows).T.ravel())
    parts = [by_row.slice(row * len(samples), len(samples)) for row in range(rows)]
    if headed:
        headers.insert(0, "")
        parts.insert(0, pa.array([column.header for column in samples]))
    names, notes = distinct_names(headers)
    columns = tuple(
        RawColumn(name, part, None, header) for name, part, header in zip(names, parts, headers, strict=True)
    )
    places = np.arange(len(samples)) + 1 + has_names
    return replace(
        table, columns=columns, lines=places, line_word="column", notes=(*table.notes, *notes), target=None
    )


def _holds_names(column: RawColumn, decimal: str, headed: bool) -> bool:
    """Words, or under a header numbers that can be names: all different, and whole or in order."""
    numbers = column.cells if isinstance(column.cells, np.ndarray) else plain_numbers(column.cells, decimal)
    if numbers is None:
        return True
    steps = np.diff(numbers)
    in_order = bool(np.all(steps > 0) or np.all(steps < 0))
    return headed and len(np.unique(numbers)) == len(numbers) and (are_whole(numbers) or in_order)


def _texts(column: RawColumn, decimal: str) -> Texts:
    if isinstance(column.cells, np.ndarray):
        return pa.array(["" if np.isnan(value) else cell_text(value, decimal) for value in column.cells])
    return pa.concat_arrays(chunks_of(column.cells)).fill_null("")
