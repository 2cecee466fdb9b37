"""Keeping a sheet's cost to what it holds. The library sets aside room for every cell up to the farthest."""

import io
import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any
from zipfile import ZipFile

from kwcore.data.cells.text import cell_text
from kwcore.formats.limits import MAX_SHEET_CELLS, check_filled, check_growth, check_shape
from kwcore.formats.source import Source, check_size
from kwcore.formats.zips import member

# So few cells, beyond so many empty rows or columns, are no part of the table.
_MAX_STRAYS, _FAR = 5, 100
_CHEAP_CELLS = 100_000
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"(?=[^>]*(?<!/)>)')
_SHARED_TEXT = re.compile(rb' t="s"[^>]*>\s*<(?:\w+:)?v>(\d+)')
_EMPTY_ODS_ROWS = re.compile(
    rb'(?<=table:number-rows-repeated=")\d{4,}'
    rb'(?="[^>]*(?:/>|>(?:\s*<table:table-cell(?![^>]*office:)[^>]*/>)*\s*</table:table-row>))'
)


def compacted(source: Source) -> bytes:
    """An xlsx or ods file with its long stretches of empty cells shortened. One too large is refused."""
    with ZipFile(io.BytesIO(source.content)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        check_size(source.name, size, unpacked=True)
        check_growth(source.name, size, len(source.content))
        parts = {name: member(archive, name) for name in archive.namelist()}
    sheets = [name for name in parts if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)]
    _check_shared_texts(source, parts.get("xl/sharedStrings.xml", b""), [parts[name] for name in sheets])
    changed = {name: _compacted_sheet(source.name, parts[name]) for name in sheets}
    if "content.xml" in parts:
        changed["content.xml"] = _EMPTY_ODS_ROWS.sub(b"%d" % _FAR, parts["content.xml"])
    if all(parts[name] == content for name, content in changed.items()):
        return source.content
    with ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in (parts | changed).items():
            archive.writestr(name, content)
    return file.getvalue()


def _check_shared_texts(source: Source, texts: bytes, sheets: list[bytes]) -> None:
    """The file holds a repeated text once, and the library copies it into each cell."""
    lengths = [len(text) for text in re.split(rb"<(?:\w+:)?si\b", texts)[1:]]
    for sheet in sheets:
        if max(lengths, default=0) * sheet.count(b' t="s"') > len(sheet) * 10:
            places = map(int, _SHARED_TEXT.findall(sheet))
            size = sum(lengths[place] for place in places if place < len(lengths))
            check_size(source.name, size, unpacked=True)
            check_growth(source.name, size, len(source.content))


def _compacted_sheet(name: str, sheet: bytes) -> bytes:
    letters = re.findall(rb' r="([A-Z]{1,3})\d', sheet)
    last_row = max(map(int, re.findall(rb'row r="(\d{1,9})"', sheet)), default=MAX_SHEET_CELLS)
    extent = last_row * max(map(_column_number, set(letters)), default=0)
    if extent <= min(_CHEAP_CELLS + 4 * len(letters), MAX_SHEET_CELLS):
        return sheet
    # Formatting alone makes cells too, which cost nothing.
    filled = _FILLED_CELL.findall(sheet)
    numbers = {column: _column_number(column) for column, _ in filled}
    rows, columns = _drawn_together(int(row) for _, row in filled), _drawn_together(numbers.values())
    height, width = max(rows.values(), default=0), max(columns.values(), default=0)
    check_shape(name, height, width, MAX_SHEET_CELLS)
    check_filled(name, height, width, len(filled))
    if all(old == new for places in (rows, columns) for old, new in places.items()):
        return sheet
    return _FILLED_CELL.sub(
        lambda cell: b' r="%s%d"' % (_column_letters(columns[numbers[cell[1]]]), rows[int(cell[2])]), sheet
    )


def _drawn_together(places: Iterable[int]) -> dict[int, int]:
    """A new place for each, with no gap longer than the one that marks a stray cell."""
    moved = {0: 0}
    for before, place in pairwise([0, *sorted(set(places))]):
        moved[place] = moved[before] + min(place - before, _FAR + 1)
    return moved


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _column_letters(number: int) -> bytes:
    return _column_letters((number - 1) // 26) + bytes([65 + (number - 1) % 26]) if number else b""


def without_strays(rows: list[list[Any]]) -> tuple[list[list[Any]], list[str]]:
    """The rows without a few cells far below or beside the table, and the text of those cells."""
    height = _end_of_table(rows)
    rows, strays = rows[:height], _texts(rows[height:])
    if rows and (strays or len(rows[0]) > _FAR):
        width = _end_of_table(zip(*rows, strict=True))
        rows, strays = [row[:width] for row in rows], strays + _texts(row[width:] for row in rows)
    return rows, strays


def _end_of_table(lines: Iterable[Any]) -> int:
    """How many of these rows, or columns, come before the strays."""
    filled = [(place, count) for place, line in enumerate(lines) if (count := len(line) - line.count(""))]
    end, beyond, total = filled[-1][0] + 1 if filled else 0, 0, sum(count for _, count in filled)
    for (place, count), (before, _) in pairwise(reversed(filled)):
        beyond += count
        if beyond > _MAX_STRAYS or 2 * beyond >= total:
            break
        if place - before > _FAR:
            end = before + 1
    return end


def _texts(rows: Iterable[list[Any]]) -> list[str]:
    return [cell_text(cell)[:30] for row in rows if row.count("") < len(row) for cell in row if cell != ""]
