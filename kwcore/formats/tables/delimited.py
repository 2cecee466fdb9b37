"""Splitting text into cells, and guessing the separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import filterfalse, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from kwcore.data.cells.text import is_value
from kwcore.errors import InputError
from kwcore.formats.limits import check_shape
from kwcore.formats.source import MAX_BYTES, text_of
from kwcore.formats.tables.grid import COMMENT, Grid, grid_of
from kwcore.space.arrays import batches

WHITESPACE = "whitespace"

# Where two fit equally, the first is the less likely to be there by chance.
_SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)
_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", " ": WHITESPACE, "space": WHITESPACE}
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_WORD = re.compile(r"""\"((?:[^"\\]|\\.|"")*)"(?!\S)|'([^']*)'(?!\S)|(\S+)""")
_UNSPLIT = re.compile(r"[\t;|]|,(?! [^\W\d])|[\d.] +-?\.?\d")
_SAMPLED_LINES = 200
_EDGE_LINES = 30
_QUICK_FROM_BYTES = 100_000

# The module's own limit on a cell, 131,072 characters, cannot be set for one reader.
csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))


def checked_separator(separator: str) -> str:
    separator = _SEPARATOR_WORDS.get(separator, separator)
    if separator != WHITESPACE and (len(separator) != 1 or separator in '"\n\r\0'):
        raise InputError(
            f"{separator!r} cannot be the separator. Give one character, such as a comma, or '{WHITESPACE}'."
        )
    return separator


def guess_separator(text: str, skip_rows: int | None) -> str:
    """The one that gives rows of equal length, and leaves no other separator inside the cells."""
    if declared := _DECLARATION.match(text):
        return checked_separator(declared[1])
    lines = _sample(text.split("\n", skip_rows)[-1] if skip_rows else text)
    scores = {separator: _fit(lines, separator) for separator in _SEPARATORS}
    best = max(scores, key=lambda separator: scores[separator])
    return best if scores[best] else ","


def stray_ending(text: str, separator: str | None, skip_rows: int | None) -> str:
    """The mark that pads the lines' ends once a spreadsheet has saved them with another separator, or ""."""
    lines = _sample(text.split("\n", skip_rows)[-1] if skip_rows else text)
    for mark in ",;":
        # A list of answers may end in one such mark, but then its name does not.
        ending = mark if lines[0].endswith(mark) else 2 * mark
        if 2 * sum(line.endswith(ending) for line in lines) > len(lines):
            rest = "\n".join(line.rstrip(mark) for line in lines)
            used = separator or guess_separator(rest, None)
            if used not in (mark, WHITESPACE) and used in rest:
                return mark
    return ""


def _sample(text: str) -> list[str]:
    head = text.split("\n", 5000)[:5000]
    lines = [line for line in head if line.strip()] or head
    plain = list(islice(filterfalse(re.compile(COMMENT).match, lines), _SAMPLED_LINES))
    lines = (plain if len(plain) > 1 else lines)[:_SAMPLED_LINES]
    return lines[: max(10, 200_000 // max(1, *map(len, lines)))]


def _fit(lines: list[str], separator: str) -> float:
    rows = []
    # The sample may end inside a quoted cell; the rows before it still count.
    with suppress(InputError):
        for _, cells in _records("\n".join(lines), separator, ""):
            rows.append(cells)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    width = max(widths, key=lambda width: (widths[width], width))
    even = [row for row in rows if len(row) == width]
    cells = [cell.strip() for row in even[-30:] for cell in row[:50]]
    if separator == WHITESPACE and len(even) < 0.8 * len(rows) and not any(map(is_value, cells)):
        return 0.0
    if len(even) == 1 and len(rows) > 2 and widths.total() < len(rows) / 2:
        return 0.0
    whole = sum(is_value(cell) or not _UNSPLIT.search(cell) for cell in cells) / len(cells)
    # A header of one word a column, or one short for row names, speaks for its separator.
    headed = len(rows[0]) in (width, width - 1) and len(rows[0]) > 1
    return (len(even) + widths.total()) / len(rows) / 2 + whole + 0.3 * headed


def split_text(content: bytes, name: str, separator: str, skip_rows: int | None) -> Grid:
    """Split UTF-8. Skipped lines, and Excel's `sep=` line, become empty rows to keep line numbers true."""
    if skipped := skip_rows or (1 if _DECLARATION.match(text_of(content[:1000])) else 0):
        parts = content.split(b"\n", skipped)
        content = b"\n" * (len(parts) - 1) + (parts[-1] if len(parts) > skipped else b"")
    codes = np.frombuffer(content, np.uint8)  # three times as quick as bytes.count
    blocks = batches(len(codes), 1, 1 << 18)
    line_ends = sum(int(np.count_nonzero(codes[part] == ord("\n"))) for part in blocks)
    check_shape(name, line_ends)
    quick = _split_quickly(content, line_ends, name, separator) if len(content) > _QUICK_FROM_BYTES else None
    return quick or grid_of(name, _records(text_of(content), separator, name))


def _records(text: str, separator: str, name: str, first: int = 1) -> Iterator[tuple[int, list[str]]]:
    lines = text.removesuffix("\n").split("\n")
    if separator == WHITESPACE:
        yield from enumerate(_split_on_spaces(lines), first)
        return
    quote, escape = _quoting(text, separator)
    read = partial(csv.reader, delimiter=separator, quotechar=quote, escapechar=escape, skipinitialspace=True)
    reader = read(line + "\n" for line in lines)
    done = 0
    try:
        for cells in reader:
            if reader.line_num > done + 1 or (cells and cells[-1].endswith("\n")):
                # A cell may span lines, but a stray quote must not swallow the rows below it.
                next(read((line.rstrip(" ") + "\n" for line in lines[done : reader.line_num]), strict=True))
            yield done + first, cells
            done = reader.line_num
    except csv.Error:
        raise InputError(
            f"{name}, line {done + first}: a quotation mark opens a cell that does not end. "
            "Close or remove it, or choose another separator."
        ) from None


def _quoting(text: str, separator: str) -> tuple[str, str | None]:
    """The quotation mark, and the backslash if that escapes it."""
    head, edge = text[:50_000], re.escape(separator)
    if '"' not in head and re.search(rf"(?m)(^|{edge}) ?'[^'\n]+'({edge}|$)", head):
        opened = len(re.findall(rf"(?m)(?:^|{edge}) ?'", head))
        if abs(opened - len(re.findall(rf"(?m)'(?:{edge}|$)", head))) <= (len(head) < len(text)):
            return "'", None
    return '"', "\\" if re.search(rf'\\"[^{edge}\n"]', head) else None


def _split_on_spaces(lines: list[str]) -> Iterator[list[str]]:
    """Where single spaces give uneven rows and wider gaps give even ones, the spaces are text."""
    sample = [line for line in lines[:_SAMPLED_LINES] if line.strip() and not re.match(COMMENT, line)]
    narrow, wide = (Counter(len(split(line)) for line in sample) for split in (_words, _phrases))
    if not sample or len(narrow) == 1:
        return map(_words, lines)
    (width, rows), (wide_width, wide_rows) = narrow.most_common(1)[0], wide.most_common(1)[0]
    if wide_width > 1 and wide_rows > rows:
        width = wide_width
    return (
        phrases if len(words := _words(line)) != width and len(phrases := _phrases(line)) == width else words
        for line in lines
    )


def _words(line: str) -> list[str]:
    if '"' not in line and "'" not in line:
        return line.split()
    return [
        double.replace('\\"', '"').replace('""', '"') or single or bare
        for double, single, bare in _WORD.findall(line)
    ]


def _phrases(line: str) -> list[str]:
    return [cell.strip('"') for cell in re.split(r"\s{2,}|\t", line.strip())]


def _split_quickly(content: bytes, line_ends: int, name: str, separator: str) -> Grid | None:
    """pyarrow reads a large file whose rows, between its first and last lines, are even and simple."""
    if separator == WHITESPACE or not separator.isascii() or line_ends <= 2 * _EDGE_LINES:
        return None
    start, end = 0, len(content)
    for _ in range(_EDGE_LINES):
        start, end = content.find(b"\n", start) + 1, content.rfind(b"\n", 0, end)
    edges = text_of(content[:start]), text_of(content[end + 1 :])
    if _quoting(text_of(content[:200_000]), separator) != ('"', None):
        return None
    if any(edge.count('"') % 2 or f'{separator} "' in edge for edge in edges):
        return None
    head = list(_records(edges[0], separator, name))
    width = max(1, *(len(cells) for _, cells in head[-3:]))
    line_count = line_ends - 2 * _EDGE_LINES + 1
    check_shape(name, line_count, width)
    table = _read_even_rows(pa.py_buffer(content)[start : end + 1], separator, width)
    if table is None or len(table) != line_count:
        return None

    below = _EDGE_LINES + line_count
    rim = grid_of(name, [*head, *_records(edges[1], separator, name, below + 1)])
    blank = pa.chunked_array([pa.repeat("", len(table))])
    columns = [
        pa.chunked_array(
            [column[: len(head)], *(table[place] if place < width else blank).chunks, column[len(head) :]]
        )
        for place, column in enumerate(rim.columns)
    ]
    lines = np.insert(rim.lines, len(head), np.arange(_EDGE_LINES, below) + 1)
    return Grid(name, columns, lines, np.insert(rim.widths, len(head), np.full(len(table), width)))


def _read_even_rows(content: pa.Buffer, separator: str, width: int) -> pa.Table | None:
    """A line end inside quotes gives None or too few rows, wherever in a block it falls."""
    names = [str(place) for place in range(width)]
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=int(np.clip(width << 16, 1 << 22, 1 << 27))
            ),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
