"""How large a data set may be."""

from kwcore.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 200_000
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 30_000_000
MAX_SPARSE_COLUMNS = 5_000_000


def check_shape(name: str, rows: int, columns: int = 1, max_cells: int = MAX_CELLS) -> None:
    for count, limit, what, remedy in (
        (rows, MAX_ROWS, "rows", "Save a sample of its rows."),
        (columns, MAX_COLUMNS, "columns", "Save fewer columns, or save it in LIBSVM's sparse format."),
        (rows * columns, max_cells, "cells", "Save a sample of its rows, or fewer columns."),
    ):
        if count > limit:
            raise InputError(f"{name} has {count:,} {what}; the most that can be read is {limit:,}. {remedy}")
