"""Every cell of a text file or a sheet, before titles and headers are told from data."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kwcore.data.cells.text import Texts, as_mask, may_hold, tidy
from kwcore.formats.limits import check_filled, check_shape
from kwcore.space.arrays import Floats, Ints

COMMENT = r"^\s*(#|%|//)"
_ROWS_AT_ONCE = 20_000
# The first bytes, in UTF-8, of all that counts as white space.
_STARTS_OF_SPACES = b" \t\n\v\f\r\x1c\x1d\x1e\x1f\xc2\xe1\xe2\xe3"


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    spelled: list[str] = field(default_factory=list)
    """The cells before they were tidied."""


@dataclass(frozen=True, eq=False)
class Grid:
    """Columns of text, padded with "". `widths` counts the cells that each row really had."""

    name: str
    columns: list[Texts]
    lines: Ints
    widths: Ints
    line_word: str = "line"
    numbers: Floats | None = None
    """For a sheet, by row and column, the cells that it holds as numbers; NaN for the others."""

    def rows(self, positions: Ints) -> list[Row]:
        if not len(positions):
            return []
        columns = self.pick(positions, int(self.widths[positions].max()))
        cells = zip(*(column.to_pylist() for column in columns), strict=True)
        return [
            Row(int(self.lines[position]), list(map(tidy, row[: self.widths[position]])), list(row))
            for position, row in zip(positions, cells, strict=False)
        ]

    def pick(self, positions: Ints, width: int | None = None) -> list[Texts]:
        """The first columns at these ascending positions, without a copy if they are one run."""
        return [_picked(column, positions) for column in self.columns[:width]]

    def where_equal(self, positions: Ints, texts: list[str]) -> Ints:
        """Those of these rows that hold these texts, and nothing after them."""
        for column, text in zip_longest(self.columns, texts, fillvalue=""):
            if not len(positions):
                break
            cells = _picked(column, positions)
            cells = pc.utf8_trim_whitespace(cells) if may_hold(cells, _STARTS_OF_SPACES) else cells
            positions = positions[as_mask(pc.equal(cells, text))]
        return positions


def _picked(column: Texts, positions: Ints) -> Texts:
    if not len(positions):
        return column.slice(0, 0)
    span = column.slice(positions[0], positions[-1] - positions[0] + 1)
    return span if len(span) == len(positions) else span.take(positions - positions[0])


def grid_of(name: str, rows: Iterable[tuple[int, list[str]]], line_word: str = "line") -> Grid:
    """From rows of any length, each with its line number."""
    rows, parts = iter(rows), []
    lines: list[int] = []
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        lines += [line for line, _ in batch]
        parts.append(pa.array([cells or [""] for _, cells in batch], pa.list_(pa.string())))
        check_shape(name, len(lines))
    if not parts:
        return Grid(name, [pa.array([], pa.string())], np.zeros(0, np.int64), np.zeros(0, np.int64))
    joined = pa.concat_arrays(parts)
    starts, cells = joined.offsets.to_numpy()[:-1], pa.concat_arrays([joined.flatten(), pa.array([""])])
    widths = pc.list_value_length(joined).to_numpy().astype(np.int64)
    check_shape(name, len(lines), int(widths.max()))
    check_filled(name, len(lines), int(widths.max()), int(widths.sum()))
    columns = [
        cells.take(np.where(place < widths, starts + place, len(cells) - 1)) for place in range(widths.max())
    ]
    return Grid(name, columns, np.array(lines), widths, line_word)
