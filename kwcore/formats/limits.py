"""How large a data set may be."""

from kwcore.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 200_000
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 30_000_000
MAX_SPARSE_COLUMNS = 5_000_000
# Real tables seldom pack to under a fiftieth. A file may always unpack to the free bytes.
MAX_GROWTH, FREE_BYTES = 500, 50_000_000
_MAX_CELLS_PER_VALUE, _FREE_CELLS = 100, 1_000_000


def check_shape(name: str, rows: int, columns: int = 1, max_cells: int = MAX_CELLS) -> None:
    for count, limit, what, remedy in (
        (rows, MAX_ROWS, "rows", "Save a sample of its rows."),
        (columns, MAX_COLUMNS, "columns", "Save fewer columns, or save it in LIBSVM's sparse format."),
        (rows * columns, max_cells, "cells", "Save a sample of its rows, or fewer columns."),
    ):
        if count > limit:
            raise InputError(f"{name} has {count:,} {what}; the most that can be read is {limit:,}. {remedy}")


def most_unpacked(packed: int) -> int:
    """The most bytes that a file of this size may unpack to."""
    return FREE_BYTES + MAX_GROWTH * packed


def check_growth(name: str, unpacked: int, packed: int) -> None:
    if unpacked > most_unpacked(packed):
        raise InputError(
            f"{name} is larger than {most_unpacked(packed) / 1e6:,.0f} MB when unpacked, the most for a "
            f"file of {packed / 1e3:,.0f} KB. Save a sample of its rows, or save it as plain CSV."
        )


def check_filled(name: str, rows: int, columns: int, values: int) -> None:
    """Refuse a table that takes far more room than its values, before that room is set aside."""
    if rows * columns > _FREE_CELLS + _MAX_CELLS_PER_VALUE * values:
        raise InputError(
            f"{name} spreads {values:,} values over {rows:,} rows and {columns:,} columns, so nearly all "
            "cells are empty. Give every row the same columns, or save it in LIBSVM's sparse format."
        )
