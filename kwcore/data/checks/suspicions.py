"""What may have been misread, where one change of `read_data`'s options would mend it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kwcore.data.cells.column_types import DATES, FEW_VALUES, FREE_TEXT
from kwcore.data.cells.raw_table import counted
from kwcore.data.cells.text import cell_text
from kwcore.data.columns.words import guess_separator, texts_of
from kwcore.data.dataset import Dataset
from kwcore.data.roles import BY_CHOICE, IDENTIFIER, TARGET
from kwcore.data.shaping.steps import is_made
from kwcore.errors import listed
from kwcore.space.arrays import Floats, Ints, seeded_subset

_MAX_ROWS, _MAX_COLUMNS = 5000, 2000
_MAX_CODES = 3
_MIN_CORRELATION = 0.8
_MIN_SAMPLES, _MIN_MEASURES = 6, 100


@dataclass(frozen=True)
class GapCode:
    """A number such as -999 that seems to stand for "not known" in these columns."""

    value: float
    columns: tuple[str, ...]
    cells: int

    @property
    def warning(self) -> str:
        return (
            f"{cell_text(self.value)} stands far from the other values of {listed(self.columns)}, in "
            f"{counted(self.cells, 'cell')}. If it is a code for 'not known', treat it as missing."
        )


def gap_codes(data: Dataset) -> list[GapCode]:
    found: dict[float, dict[str, int]] = {}
    rows = seeded_subset(len(data), _MAX_ROWS)
    for column in data.columns[: 0 if data.sparse else _MAX_COLUMNS]:
        matters = column.used or column.name == data.target
        if column.type == "numeric" and matters and not is_made(data.steps, column.name):
            values = data.table[column.name].to_numpy()
            for code in _far_ends(values[rows]):
                found.setdefault(code, {})[column.name] = int(np.count_nonzero(values == code))
    return [GapCode(value, tuple(counts), sum(counts.values())) for value, counts in found.items()]


def _far_ends(values: Floats) -> Iterator[float]:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    for order in (slice(None), slice(None, None, -1)) if len(values) >= FEW_VALUES else ():
        ordered = distinct[order]
        sizes = range(1, min(_MAX_CODES, len(ordered) - 2) + 1)
        size = next((size for size in sizes if _are_codes(ordered, counts[order][:size])), 0)
        yield from ordered[:size].tolist()


def _are_codes(ordered: Floats, counts: Ints) -> bool:
    """Of the outermost values: nines, −1 or 0 as far from the rest as that spreads, or any much farther."""
    end, nearest, farthest = ordered[[len(counts) - 1, len(counts), -1]].tolist()
    distance, spread = abs(end - nearest), abs(nearest - farthest)
    has_nines = re.fullmatch(r"-?9+(\.9+)?", cell_text(ordered[0])) and (counts[0] > 1 or abs(end) > 99)
    if has_nines and len(counts) == 1:
        return bool(distance >= spread or end < 0 <= nearest)
    if len(counts) == 1 and end in (-1, 0) and counts[0] > 2 and len(ordered) > FEW_VALUES and nearest > end:
        return bool(distance >= spread or (end == -1 and nearest > 0))
    return distance > 3 * spread and bool(has_nines or (counts.min() > 2 and len(ordered) > FEW_VALUES))


def text_offers(data: Dataset) -> dict[str, str]:
    """The columns that would serve better as text, each with its separator, or "" if it holds sentences."""
    offers = {}
    for column in data.columns[: 0 if data.sparse else _MAX_COLUMNS]:
        if column.type in ("numeric", "text") or column.reason in (TARGET, BY_CHOICE, DATES):
            continue
        separator = guess_separator(texts_of(data.table[column.name].iloc[:_MAX_ROWS].drop_duplicates()))
        if not is_made(data.steps, column.name) and (separator or column.reason == FREE_TEXT):
            offers[column.name] = separator
    return offers


def sideways_warning(data: Dataset) -> str | None:
    """Rows of nothing but numbers, whose columns are alike or rise together, as samples of genes do."""
    first, *others = data.columns
    measures = [column.name for column in others if column.type == "numeric"]
    words = {column.name for column in others} - set(measures)
    if data.sparse or data.reading.transpose or first.reason == DATES or len(measures) < _MIN_SAMPLES:
        return None
    if len(data) < max(_MIN_MEASURES, len(others)) or words & {data.target, *data.features}:
        return None
    head = data.table.head(300)[measures[:30] + measures[30:][-1:]]
    with np.errstate(all="ignore"):
        means, spreads, ranks = head.mean(), head.std(), head.rank()
        are_alike = spreads.max() < 3 * spreads.min() and means.max() - means.min() < spreads.max()
        rise_together = ranks.corr().iloc[0].min() > _MIN_CORRELATION
    has_names = not first.used and (first.type != "numeric" or first.reason == IDENTIFIER)
    if head.nunique().min() <= FEW_VALUES or not (rise_together or (are_alike and has_names)):
        return None
    return (
        "The table may be on its side: its columns of numbers are much alike, as samples are. "
        "If each column is a sample, transpose it."
    )


def encoding_note(data: Dataset) -> str | None:
    """A code page cannot be told for certain, so show what it made of the letters."""
    if (data.reading.encoding or "utf").lower().startswith("utf"):
        return None
    words = data.table.select_dtypes(exclude="number").head(200).to_numpy().ravel()
    texts = dict.fromkeys(text[:30] for text in map(str, (*data.table, *words)) if not text.isascii())
    example = f", which gives {listed(list(texts)[:3])}" if texts else ""
    return f"Read in the encoding {data.reading.encoding}{example}. If letters look wrong, choose another."
