"""Numbers such as -999 that stand for "not known"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from kwcore.data.cells.column_types import FEW_VALUES
from kwcore.data.cells.raw_table import counted
from kwcore.data.cells.text import cell_text
from kwcore.data.checks.check import Check, Outcome
from kwcore.data.checks.edits import with_gap_code
from kwcore.data.remarks import Kind, Remedy
from kwcore.errors import listed
from kwcore.space.arrays import Floats, Ints

_MAX_CODES = 3
# One code at the end of so many columns is no accident.
_MANY_COLUMNS = 3
_NINES = re.compile(r"-?(9+[6-9]|9)(\.9+)?|-?(7{3,}|8{3,})|-?(32767|32768|65535|214748364[78])")


@dataclass(frozen=True)
class _End:
    """One of a column's outermost values, beside the distinct values that lie within."""

    value: float
    count: int
    share: float
    rest: Floats
    """Nearest first."""
    rest_counts: Ints

    @property
    def distance(self) -> float:
        """From the rest, in units of their spread."""
        nearest, farthest = self.rest[[0, -1]].tolist()
        return float(abs(self.value - nearest) / abs(nearest - farthest))

    @property
    def is_only_negative(self) -> bool:
        return bool(self.value < 0 <= self.rest[0])

    @property
    def has_nines(self) -> bool:
        """999 is only a price among 199 and 299."""
        if not _NINES.fullmatch(cell_text(self.value)) or (self.count == 1 and abs(self.value) <= 99):
            return False
        return self.value < 0 or bool(np.mean(np.floor(self.rest) % 10 == 9) < 0.5)

    @property
    def is_varied(self) -> bool:
        return self.count > 2 and len(self.rest) >= FEW_VALUES

    @property
    def is_clear(self) -> bool:
        if self.has_nines and abs(self.value) > 9:
            return self.distance >= 3 or self.is_only_negative or (self.value < 0 and self.distance >= 1)
        if self.value >= 0 or self.value % 1 or not self.is_varied:
            return False
        if self.value == -1:
            return bool(self.rest[0] > 0 and self.rest[-1] > 1 and self.share < 0.9)
        return self.distance >= (0.25 if self.is_only_negative else 3)

    @property
    def is_suspect(self) -> bool:
        if self.has_nines:
            return self.distance >= 1 or self.is_only_negative
        if self.value % 1 or not self.is_varied:
            return False
        if self.value == 0:  # many zeros are real, as of people who bought nothing
            return (
                self.share <= 0.2
                and self.distance >= (0.25 if self.share <= 0.1 else 1)
                and bool(self.rest[0] > 0)
            )
        if self.is_only_negative:
            return bool(self.count > 2 * self.rest_counts[1:4].mean() and self.rest[-1] > FEW_VALUES)
        return self.distance > 3


class GapCodes(Check):
    """A repeated value at one end of a column, far from the rest or the only one below zero."""

    kind = Kind.GAP_CODE

    def outcomes(self) -> Iterator[Outcome]:
        chosen_by_level = {name for step in self.origin.steps if step.levels for name in step.of}
        names = [name for name in self.own_columns("numeric") if name not in chosen_by_level]
        found: dict[float, dict[str, _End]] = defaultdict(dict)
        for name in names:
            for end in _suspect_ends(self.numbers(name)[self.sample]):
                found[end.value][name] = end
        for code, ends in found.items():
            is_shared = len(ends) >= _MANY_COLUMNS and (code < 0 or code >= 99)
            is_clear = is_shared or any(end.is_clear for end in ends.values())
            columns = [
                name for name in names if name in ends or (is_clear and self._lies_outside(name, code))
            ]
            cells = counted(
                sum(int(np.count_nonzero(self.numbers(name) == code)) for name in columns), "cell"
            )
            evidence = (
                f"{cell_text(code)} stands far from the other values of {listed(columns, 20)}, in {cells}"
            )
            if is_clear:
                mend = partial(with_gap_code, names=columns, code=code)
                yield self.acted(f"{evidence}. It is read as a gap.", columns, mend)
            else:
                remedy = Remedy("Treat as missing", {"missing": {name: [code] for name in columns}})
                yield self.asked(f"{evidence}. Is it a code for 'not known'?", columns, remedy, "It is real")

    def _lies_outside(self, name: str, code: float) -> bool:
        """Whether a column holds a code that is known from other columns, and apart from its own values."""
        values = self.numbers(name)
        if not (is_code := values == code).any() or len(rest := values[~is_code & ~np.isnan(values)]) < 2:
            return False
        low, high = float(rest.min()), float(rest.max())
        if code < 0 <= low:
            return code < -1 or high > FEW_VALUES  # beside 0 and 1, -1 is one end of a scale
        return max(low - code, code - high) > (high - low) / 4 and abs(code) > 9


def _suspect_ends(values: Floats) -> Iterator[_End]:
    """The fewest outermost values at each end that look like codes. -999 and -998 do not hide each other."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    for order in (slice(None), slice(None, None, -1)) if len(values) >= FEW_VALUES else ():
        ordered, sizes = distinct[order], counts[order]
        if not len(ordered) or (ordered[0] % 1 and not _NINES.fullmatch(cell_text(ordered[0]))):
            continue
        for size in range(1, min(_MAX_CODES, len(ordered) - 2) + 1):
            ends = [
                _End(value, count, count / len(values), ordered[size:], sizes[size:])
                for value, count in zip(ordered[:size].tolist(), sizes[:size].tolist(), strict=True)
            ]
            if all(
                (end.is_clear or end.is_suspect) and (size == 1 or end.distance > 3 or end.has_nines)
                for end in ends
            ):
                yield from ends
                break
