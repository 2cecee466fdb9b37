"""A few cells that lie far beyond all others, as typing errors do."""

from collections.abc import Iterator

import numpy as np

from kwcore.data.cells.raw_table import counted
from kwcore.data.cells.text import rounded_text
from kwcore.data.checks.check import Check, Outcome
from kwcore.data.remarks import Kind, Remedy
from kwcore.space.arrays import Floats

_MIN_ROWS = 30
_MAX_SHARE, _MAX_CELLS = 0.02, 50
# How many times as far from the median as any other cell a wild one lies.
_FAR = 4
# The leap to it, in the tail's usual steps. A Pareto tail makes one by chance once in some thousand columns.
_LEAP = 10
_TAIL = 25
# A slip is not made again and again.
_MAX_REPEATS = 6
_NAMED_CELLS = 5


class WildCells(Check):
    """Only the user knows whether they are errors, so they are named and never changed unasked."""

    kind = Kind.WILD_CELLS

    def outcomes(self) -> Iterator[Outcome]:
        asked = {
            name
            for remark in self.data.remarks
            if remark.level.may_mislead and remark.kind in (Kind.GAP_CODE, Kind.UNWRITTEN_UNITS)
            for name in remark.columns
        }
        wild = {
            name: cells
            for name in self.own_columns("numeric")
            if name not in asked and (cells := self._wild_in(name))
        }
        if not wild:
            return
        phrases, count = [], 0
        for name, cells in wild.items():
            values = self.numbers(name)
            is_wild = np.isin(values, cells)
            rows, rest = np.flatnonzero(is_wild), values[~is_wild]
            count += len(rows)
            named = [f"{rounded_text(values[row])} ({self.place(row)})" for row in rows[:_NAMED_CELLS]]
            more = f" and {len(rows) - _NAMED_CELLS} more" if len(rows) > _NAMED_CELLS else ""
            usual = f"{rounded_text(np.nanmin(rest))} to {rounded_text(np.nanmax(rest))}"
            phrases.append(f"'{name}' is {', '.join(named)}{more}, and otherwise {usual}")
        if len(phrases) > _NAMED_CELLS:
            phrases[_NAMED_CELLS:] = [f"and so in {counted(len(phrases) - _NAMED_CELLS, 'more column')}"]
        is_one = count == 1
        sentence = (
            f"{counted(count, 'cell')} {'lies' if is_one else 'lie'} far from all others: "
            f"{'; '.join(phrases)}. "
            f"{'Is it an error' if is_one else 'Are they errors'}?"
        )
        missing = dict(zip(self.in_file(wild), wild.values(), strict=True))
        remedy = Remedy("Make it a gap" if is_one else "Make them gaps", {"missing": missing})
        yield self.asked(sentence, list(wild), remedy, "It is real" if is_one else "They are real")

    def _wild_in(self, name: str) -> list[float]:
        values = self.numbers(name)
        sample = values[self.sample]
        if len(sample := np.sort(sample[~np.isnan(sample)])) < _MIN_ROWS:
            return []
        middle, wild = sample[len(sample) // 2], []
        outer = max(3, int(len(sample) * _MAX_SHARE))
        for sign, usual, end in ((1, sample[-outer - 1], np.nanmax), (-1, sample[outer], np.nanmin)):
            with np.errstate(over="ignore"):
                if 0 < _FAR * abs(usual - middle) < abs(end(values) - middle) < np.inf:
                    wild += [sign * each for each in _beyond_the_tail(sign * values, sign * middle)]
        return wild


def _beyond_the_tail(values: Floats, middle: float) -> list[float]:
    """The largest values, if a leap parts them from a tail whose own steps are far smaller.

    On a logarithmic scale, the i-th step of a long tail times i has the same mean for every i (Hill).
    """
    most = min(max(3, int(len(values) * _MAX_SHARE)), _MAX_CELLS)
    above = values[values > middle]
    top = np.sort(np.partition(above, max(0, len(above) - most - _TAIL))[-most - _TAIL :])[::-1]
    steps = -np.diff(np.log(top - middle))
    for count in range(min(most, len(steps) - 8), 0, -1):
        tail = steps[count : count + _TAIL]
        usual = np.mean(tail * np.arange(1, len(tail) + 1))
        if steps[count - 1] > max(np.log(_FAR), _LEAP * usual / min(count, 2)):
            wild = np.unique(top[:count])
            return list(wild.tolist()) if count <= _MAX_REPEATS * len(wild) else []
    return []
