"""What may have been misread, where one change of `read_data`'s options would mend it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kwcore.data.cells import cell_text
from kwcore.data.column_types import FEW_VALUES
from kwcore.data.dataset import Dataset
from kwcore.data.raw_table import counted
from kwcore.data.roles import IDENTIFIER, ROW_NUMBERS
from kwcore.errors import listed
from kwcore.space.arrays import Floats, seeded_subset

_MAX_ROWS, _MAX_COLUMNS = 5000, 2000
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
        if column.type == "numeric" and (column.used or column.name == data.target):
            values = data.table[column.name].to_numpy()
            for code in _far_ends(values[rows]):
                found.setdefault(code, {})[column.name] = int(np.count_nonzero(values == code))
    return [GapCode(value, tuple(counts), sum(counts.values())) for value, counts in found.items()]


def _far_ends(values: Floats) -> Iterator[float]:
    """All nines, and as far from the rest as those spread; or any number that recurs much farther out."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) < 3 or len(values) < FEW_VALUES:
        return
    for ends in ([0, 1, -1], [-1, -2, 0]):
        (end, nearest, farthest), count = distinct[ends].tolist(), counts[ends[0]]
        distance, spread = abs(end - nearest), abs(nearest - farthest)
        if re.fullmatch(r"-?9+(\.9+)?", cell_text(end)):
            if (count > 1 or abs(end) > 99) and (distance >= spread or end < 0 <= nearest):
                yield end
        elif count > 2 and distance > 3 * spread and len(distinct) > FEW_VALUES:
            yield end


def sideways_warning(data: Dataset) -> str | None:
    """Named rows of nothing but numbers, whose columns are all alike, as samples of the same genes are."""
    first, *others = data.columns
    if data.reading.transpose or len(others) < _MIN_SAMPLES or len(data) < max(_MIN_MEASURES, len(others)):
        return None
    if first.reason in ("", ROW_NUMBERS) or (first.type == "numeric" and first.reason != IDENTIFIER):
        return None
    head = data.table.iloc[:1000, 1:]
    if data.has_classes or any(column.type != "numeric" for column in others):
        return None
    with np.errstate(all="ignore"):
        means, spreads = head.mean(), head.std()
    if not (spreads.max() < 3 * spreads.min() and means.max() - means.min() < spreads.max()):
        return None
    return (
        f"The table may be on its side: its {len(others):,} columns of numbers are much alike, as samples "
        "are. If each column is a sample, transpose it."
    )


def encoding_note(data: Dataset) -> str | None:
    """A code page cannot be told for certain, so show what it made of the letters."""
    if (data.reading.encoding or "utf").lower().startswith("utf"):
        return None
    words = data.table.select_dtypes(exclude="number").head(200).to_numpy().ravel()
    texts = dict.fromkeys(text[:30] for text in map(str, (*data.table, *words)) if not text.isascii())
    example = f", which gives {listed(list(texts)[:3])}" if texts else ""
    return f"Read in the encoding {data.reading.encoding}{example}. If letters look wrong, choose another."
