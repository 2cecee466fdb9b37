"""How large a data set may be."""

from kwcore.errors import InputError

MOST_ROWS = 10_000_000
MOST_COLUMNS = 200_000
MOST_CELLS = 200_000_000
MOST_SHEET_CELLS = 30_000_000
MOST_SPARSE_COLUMNS = 5_000_000


def check_shape(name: str, rows: int, columns: int = 1, most_cells: int = MOST_CELLS) -> None:
    for count, most, what, remedy in (
        (rows, MOST_ROWS, "rows", "Save a sample of its rows."),
        (columns, MOST_COLUMNS, "columns", "Save fewer columns, or save it in LIBSVM's sparse format."),
        (rows * columns, most_cells, "cells", "Save a sample of its rows, or fewer columns."),
    ):
        if count > most:
            raise InputError(f"{name} has {count:,} {what}; the most that can be read is {most:,}. {remedy}")
