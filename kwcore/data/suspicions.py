"""What may have been misread, where one change of `read_data`'s options would mend it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.data.cells import cell_text
from kwcore.data.column_types import FEW_VALUES
from kwcore.data.dataset import Dataset
from kwcore.data.raw_table import counted
from kwcore.data.roles import IDENTIFIER, ROW_NUMBERS
from kwcore.errors import listed
from kwcore.space.arrays import Floats

_MAX_COLUMNS = 2000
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
    for column in data.columns[: 0 if data.sparse else _MAX_COLUMNS]:
        if column.type == "numeric" and (column.used or column.name == data.target):
            values = data.table[column.name].to_numpy()
            for end in (np.fmin.reduce(values), np.fmax.reduce(values)):
                if count := _count_if_code(values, end):
                    found.setdefault(float(end), {})[column.name] = count
    return [GapCode(value, tuple(counts), sum(counts.values())) for value, counts in found.items()]


def _count_if_code(values: Floats, end: float) -> int:
    """All nines, and as far from the rest as those spread; or any number that recurs much farther out."""
    digits = cell_text(abs(end)).replace(".", "")
    nines = set(digits) == {"9"} and abs(end) >= 9
    count = int(np.count_nonzero(values == end))
    if count < (3 if not nines else 1 if len(digits) > 2 else 2) or len(values) < FEW_VALUES:
        return 0
    others = values != end
    low, high = (float(way.reduce(values, where=others, initial=np.nan)) for way in (np.fmin, np.fmax))
    distance, spread = max(low - end, end - high), high - low
    if nines:
        return count if spread > 0 and (distance >= spread or end < 0 <= low) else 0
    return count if distance > 3 * spread and len(pd.unique(values)) > FEW_VALUES else 0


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
