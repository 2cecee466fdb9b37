"""One sheet of an Excel or OpenDocument workbook, as a grid of text."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from kwcore.data.cells.numbers import decimal_evidence
from kwcore.data.cells.text import cell_text, is_value
from kwcore.data.dataset import Reading
from kwcore.errors import InputError, listed
from kwcore.formats.limits import MAX_SHEET_CELLS, check_filled, check_shape
from kwcore.formats.source import Source
from kwcore.formats.tables.grid import Grid, grid_of
from kwcore.formats.tables.sheet_size import compacted, without_strays

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


class NoSuchSheet(InputError):
    """The workbook lacks the sheet that was asked for."""


def workbook_format(content: bytes) -> str | None:
    if content.startswith(_OLD_EXCEL):
        return "xls"
    if content.startswith(b"PK\x03\x04"):
        if re.match(rb"(?s).{30}mimetype.{0,100}opendocument.spreadsheet", content):
            return "ods"
        # A zip file that holds a workbook shows the same names, after the workbook's own.
        if re.search(rb"xl/work(book\.|sheets/)", content) and not re.search(
            rb"(?i)\.xls[xmb]", content[:300]
        ):
            return "xlsx"
    return None


def read_sheet(source: Source, kind: str, asked: Reading) -> tuple[Grid, Reading, list[str]]:
    """The sheet, how it was read, and the stray cells that were left out.

    The decimal mark concerns only numbers that were typed as text.
    """
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheet, decimal = asked.sheet, asked.decimal
    with _refusing_damage(source):
        content = compacted(source) if source.content.startswith(b"PK") else source.content
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
        names = tuple(about.name for about in sheets)
        if sheet is not None and sheet not in names:
            raise NoSuchSheet(f"{source.name} has no sheet '{sheet}'. Choose one of {listed(names, 20)}.")
        shown = [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]
        sheet, rows = _first_table(book, [sheet] if sheet is not None else shown or list(names), source.name)
    rows, strays = without_strays(rows)
    check_filled(source.name, len(rows), len(rows[0]), sum(len(row) - row.count("") for row in rows))
    if decimal is None:
        # Names and titles are left out, lest they outvote a column's few numbers typed as text.
        typed = [
            pa.array(
                [cell for cell in column if isinstance(cell, str) and re.search(r"\d", cell)], pa.string()
            )
            for column in zip(*rows[:2000], strict=True)
        ]
        decimal = decimal_evidence(typed)[0] or "."
    texts = ([cell_text(cell, decimal) for cell in row] for row in rows)
    numbers = np.array(
        [[cell if type(cell) in (int, float) else np.nan for cell in row] for row in rows], float
    )
    grid = replace(grid_of(source.name, enumerate(texts, 1), "row"), numbers=numbers)
    return grid, replace(asked, format=kind, decimal=decimal, sheet=sheet, sheets=names), strays


@contextmanager
def _refusing_damage(source: Source) -> Iterator[None]:
    from python_calamine import PasswordError

    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        # The Rust library's panics are BaseExceptions of a class that cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        locked = isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in source.content
        cause = "is protected by a password" if locked else "is damaged or cut short, or is no workbook"
        raise InputError(f"{source.name} {cause}. Open it and save it again as plain xlsx or CSV.") from None


def _first_table(book: Any, names: list[str], file: str) -> tuple[str, list[list[Any]]]:
    """The first sheet with rows of numbers, which passes over a cover or notes; else the fullest."""
    fullest: tuple[int, str, list[list[Any]]] = (0, "", [])
    for name in names:
        rows = _cells(book.get_sheet_by_name(name), file)
        filled = [[cell for cell in row if cell != ""] for row in rows[:200]]
        numeric = sum(len(row) > 1 and any(is_value(cell_text(cell)) for cell in row) for row in filled)
        if numeric >= 2 and 2 * numeric > sum(map(bool, filled)):
            return name, rows
        if (size := sum(map(len, filled))) > fullest[0]:
            fullest = size, name, rows
    if not fullest[0]:
        raise InputError(f"{file} has nothing in the sheet {listed(names)}. Choose a sheet with data.")
    return fullest[1:]


def _cells(sheet: Any, file: str) -> list[list[Any]]:
    if sheet.end is None:
        return []
    check_shape(file, sheet.end[0] + 1, sheet.end[1] + 1, MAX_SHEET_CELLS)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    # A cell merged downward holds for each of its rows.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows
