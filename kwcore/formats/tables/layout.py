"""Finding the table in a grid: titles, header, comments, empty rows, totals and footnotes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pyarrow.compute as pc

from kwcore.data.cells.raw_table import RawColumn, RawTable, counted, distinct_names
from kwcore.data.cells.text import Texts, is_gap, is_value, matches, may_hold, tidy
from kwcore.data.dataset import Reading
from kwcore.errors import InputError, listed
from kwcore.formats.tables.delimited import WHITESPACE
from kwcore.formats.tables.grid import COMMENT, Grid, Row
from kwcore.formats.tables.header_guess import Body, filled, guess_header, is_rule
from kwcore.formats.tables.orange import orange_marks
from kwcore.space.arrays import Ints, Mask

_SUMMARY = re.compile(
    r"(?i)((grand |sub-?)?totals?|totale|sum|summe|gesamt(summe)?|mean|average|avg|mittelwert|moyenne"
    r"|median|std|sd|stdev|min|max|count|合計|総計|平均|計)( ?\(.*\))? ?:?"
)
_MAX_FOOTER_ROWS = 20


def find_table(grid: Grid, asked: Reading, target: str | None) -> tuple[RawTable, Reading]:
    """The table, and the reading with the `skip_rows` and `header_rows` that give it."""
    skip_rows, header_rows, even = asked.skip_rows, asked.header_rows, asked.separator == WHITESPACE
    rows = np.flatnonzero(grid.lines > (skip_rows or 0))
    empty = grid.where_equal(rows, [])
    rows = np.setdiff1d(rows, empty, assume_unique=True)
    comments = _comments(grid, rows)
    if len(rows) and (skip_rows is None or header_rows is None):
        start, end = _guess(grid, rows, comments, even, target, fixed=skip_rows is not None)
        if header_rows is None:
            # On its side, a row of words under the names is a column of the table.
            header_rows = min(end - start, 1) if asked.transpose else end - start
        elif header_rows and start == end:
            start = max(0, start - header_rows)
        skip_rows = int(grid.lines[rows[start]]) - 1 if skip_rows is None else skip_rows
        rows = rows[start:]
    header, body = grid.rows(rows[:header_rows]), rows[header_rows:]
    if even and header and header[0].cells[0] in ("#", "%", "//"):
        header[0] = Row(header[0].line, header[0].cells[1:] or [""])

    notes = [f"Skipped {counted(skip_rows, grid.line_word)} above the table."] if skip_rows else []
    body = _leave_out(grid, body, body[comments[body]], "comment", notes)
    if header and not all(map(is_value, header[0].cells)):
        body = _leave_out(grid, body, grid.where_equal(body, header[0].cells), "repeated header", notes)
    if not len(body):
        raise InputError(
            f"{grid.name} has no rows of data. Check the file, the rows to skip and the header rows."
        )
    body = _leave_out(grid, body, _footer(grid, body, even), "total or footnote", notes)
    _leave_out(grid, body, empty[(empty > rows[0]) & (empty < body[-1])], "empty", notes)
    reading = replace(asked, skip_rows=skip_rows or 0, header_rows=len(header))
    return _table(grid, header, body, even, notes), reading


def _sample_size(grid: Grid) -> int:
    return int(np.clip(100_000 // len(grid.columns), 8, 200))


def _comments(grid: Grid, rows: Ints) -> Mask:
    """Rows that start as comments do, unless the first column simply holds values such as #12."""
    first = grid.columns[0]
    marked = matches(first, COMMENT) if may_hold(first, b"#%/") else np.zeros(len(first), dtype=bool)
    if marked.any() and len(rows):
        marked &= ~matches(first, r"^\s*#(N/A|NA|NV|[A-Z/0]+[!?])\s*$")
        width = np.median(grid.widths[rows[-50:]])
        value_like = marked & (grid.widths == width) & matches(first, r"^\s*(#|%|//)\S")
        others = first.take(rows[~marked[rows]][-50:]).to_pylist()
        if 2 * sum(is_value(cell.strip()) for cell in others) <= len(others):
            marked &= ~value_like
    return marked


def _guess(
    grid: Grid, rows: Ints, comments: Mask, even: bool, target: str | None, fixed: bool
) -> tuple[int, int]:
    plain = np.flatnonzero(~comments[rows])[: _sample_size(grid)]
    if not len(plain):
        return 0, 0
    first, last = guess_header(grid.rows(rows[plain]), even, target, fixed)
    start = int(plain[first])
    if last > first:
        return 0 if fixed else start, int(plain[last - 1]) + 1
    # The names may be written as the last comment, or start with a # of their own.
    if start and comments[rows[start - 1]]:
        above, below = grid.rows(rows[start - 1 : start + 1])
        cells = above.cells[1:] if even and above.cells[0] in ("#", "%", "//") else above.cells
        if 2 * filled(above) > len(cells) == len(below.cells) and not any(map(is_value, cells)):
            return 0 if fixed else start - 1, start
    return (0, 0) if fixed else (start, start)


def _leave_out(grid: Grid, body: Ints, rows: Ints, kind: str, notes: list[str]) -> Ints:
    if not len(rows):
        return body
    where = f"{'the first at ' if len(rows) > 1 else ''}{grid.line_word} {grid.lines[rows[0]]}"
    notes.append(f"Left out {counted(len(rows), kind + ' row')} ({where}).")
    return np.setdiff1d(body, rows, assume_unique=True)


def _footer(grid: Grid, body: Ints, even: bool) -> Ints:
    """The last rows, if they are totals or remarks rather than data."""
    if len(body) < 3 or all(map(is_value, grid.rows(body[-1:])[0].cells)):
        return body[:0]
    last = grid.rows(body[-min(_MAX_FOOTER_ROWS, _sample_size(grid), len(body) - 2) :])[::-1]
    usual = Body.of(grid.rows(body[: min(_sample_size(grid), max(2, len(body) * 2 // 3))]))
    footer = takewhile(lambda row: _is_total(grid, row, usual) or _is_remark(grid, row, usual, even), last)
    return body[len(body) - len(list(footer)) :]


def _is_total(grid: Grid, row: Row, usual: Body) -> bool:
    labels = [
        (place, cell) for place, cell in enumerate(row.cells) if not is_gap(cell) and not is_value(cell)
    ]
    if len(labels) != 1 or not usual.typed or not _SUMMARY.fullmatch(labels[0][1]):
        return False
    # "average" may be a level like any other, and Max a name.
    place, label = labels[0]
    if place not in usual.typed and label.lower() in ("min", "max", "sd"):
        return False
    leads = not any(row.cells[:place]) or place == min(usual.words, default=0) <= 1
    return leads and _occurs_once(grid.columns[place], label)


def _is_remark(grid: Grid, row: Row, usual: Body, even: bool) -> bool:
    if is_rule(row):
        return True
    if usual.filled < 2:
        return False
    place, first = next((place, cell) for place, cell in enumerate(row.cells) if cell)
    if is_value(first) or is_gap(first) or place > usual.first_column:
        return False
    if even:
        return len(row.cells) != usual.width and (place in usual.typed or not usual.values(row))
    has_colon, is_cut = ":" in first, len(row.cells) < usual.width
    if filled(row) > 1:
        is_label = first.endswith(":") or (place in usual.typed and not usual.values(row))
        return is_label and (has_colon or is_cut or 2 * filled(row) <= usual.filled)
    is_wordy = len(first.split()) > max(len(word.split()) for word in usual.words.get(place, [""]))
    stands_out = has_colon or is_cut or is_wordy
    return place in usual.typed or (stands_out and _occurs_once(grid.columns[place], first))


def _occurs_once(column: Texts, text: str) -> bool:
    return bool(pc.sum(pc.equal(pc.utf8_lower(pc.utf8_trim_whitespace(column)), text.lower())).as_py() <= 1)


def _table(grid: Grid, header: list[Row], body: Ints, even: bool, notes: list[str]) -> RawTable:
    names = _joined_names(header)
    cells, widths = grid.pick(body), grid.widths[body]
    width = len(names) if header else int(np.bincount(widths).argmax())
    extra = [place for place in range(width, len(cells)) if not _is_blank(cells[place])]
    if header and extra == [width] and widths.min() > width and len(pc.unique(cells[0])) == len(body):
        names, width, extra = ["", *names], width + 1, []
        notes.append("The header is one cell short, so the first column is read as row names.")
    if extra:
        _refuse_uneven(grid, body[matches(cells[extra[0]], r"\S").argmax()], width, even)

    names = names or [""] * width
    kept = [place for place in range(width) if names[place] or not _is_blank(cells[place])]
    if len(kept) < width:
        notes.append(f"Left out {counted(width - len(kept), 'empty column')} with no name.")
    warnings = []
    if len(short := body[widths <= kept[-1]]):
        if even:
            _refuse_uneven(grid, short[0], width, even)
        warnings.append(
            f"Cells are lacking in {counted(len(short), 'row')} (first in {grid.line_word} "
            f"{grid.lines[short[0]]}), and the last columns are read as missing there. "
            "Check that no cell slipped and that the file is whole."
        )
    distinct, renamed = distinct_names([names[place] for place in kept])
    if not header:
        notes.append(f"There is no header row, so the columns are numbered: {listed(distinct, 2)}.")
    elif len(header) > 1:
        notes.append(f"Took the column names from {len(header)} header rows.")
    types, target = orange_marks(header)
    spelled = {tidy(cell): cell for row in reversed(header) for cell in row.spelled}
    columns = []
    for name, place in zip(distinct, kept, strict=True):
        numbers = None if grid.numbers is None else grid.numbers[body, place]
        column = cells[place]
        if numbers is not None and not matches(column, r"\S")[np.isnan(numbers)].any():
            column, numbers = numbers, None
        elif types.get(place) == "categorical":
            column = pc.if_else(matches(column, r"^\s*[?~]?\s*$"), None, pc.utf8_trim_whitespace(column))
        columns.append(
            RawColumn(name, column, types.get(place), spelled.get(names[place], names[place]), numbers)
        )
    marked = distinct[kept.index(target)] if target in kept else None
    remarks = (*notes, *renamed), tuple(warnings)
    return RawTable(grid.name, tuple(columns), grid.lines[body], grid.line_word, *remarks, marked)


def _is_blank(cells: Texts) -> bool:
    return (
        not cells[0].as_py().strip() and not pc.max(pc.binary_length(pc.utf8_trim_whitespace(cells))).as_py()
    )


def _refuse_uneven(grid: Grid, row: int, width: int, even: bool) -> None:
    remedy = (
        "Put quotation marks round text with spaces, and write NA for a missing value"
        if even
        else "Put quotation marks round a cell that holds the separator"
    )
    raise InputError(
        f"{grid.name}, {grid.line_word} {grid.lines[row]}: the row has {counted(grid.widths[row], 'cell')}, "
        f"but the table has {counted(width, 'column')}. {remedy}; or choose the separator and rows to skip."
    )


def _joined_names(header: Sequence[Row]) -> list[str]:
    """The first row that tells all columns apart, or else the rows joined.

    A name above a fuller row spans the blanks to its right, as a merged cell does.
    """
    rows = [row for row in header if row is header[0] or not (is_rule(row) or re.match("# ", row.cells[0]))]
    width = max((len(row.cells) for row in rows), default=0)
    table = [row.cells + [""] * (width - len(row.cells)) for row in rows]
    named = sum(map(any, zip(*table, strict=True)))
    for cells in table:
        if len(set(cells) - {""}) == named:
            return cells
    for upper, lower in zip(table[-2::-1], table[::-1], strict=False):
        for place in range(1, width):
            if not upper[place] and lower[place] and lower[place - 1]:
                upper[place] = upper[place - 1]
    names = []
    for top, *rest in zip(*table, strict=True):
        parts = [top, *(part for part in rest if part not in ("-", "–"))]
        names.append(" ".join(dict.fromkeys(part for part in parts if part)))
    return names
