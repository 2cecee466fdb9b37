"""Rows that are sums or means of other rows, as a report or a pivot table has them."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from kwcore.data.cells.raw_table import counted
from kwcore.data.checks.check import Check, Outcome
from kwcore.data.remarks import Kind
from kwcore.errors import listed
from kwcore.space.arrays import Floats, Ints, Mask

_SURE = r"sub[- ]?totals?|grand total|zwischensumme|gesamtergebnis|sous-total|小計|合計|総計"
_SUM = rf"{_SURE}|totals?|totale|totaal|sum|summe|gesamt|insgesamt|ergebnis|overall|計|总计|合计"
_MEAN = r"average|mean|avg|mittelwert|moyenne|平均"
_LABEL = rf"(?:.{{0,40}}[\s(-])?(?:{_SUM}|{_MEAN})(?:[\s:),].{{0,40}})?|\(?all\)?(?: \w+)?"
_IS_LABEL = re.compile(_LABEL, re.IGNORECASE).fullmatch
_MIN_ROWS = 6
_MAX_COLUMNS = 30
# Nobody adds subtotals to a longer table by hand, so there only labels are searched for.
_MAX_ROWS = 100_000
_ROUNDING = 2e-3


class Totals(Check):
    """A row is a total if its label says so or a cell is blank, and its numbers add up."""

    kind = Kind.TOTALS

    def outcomes(self) -> Iterator[Outcome]:
        data = self.data
        if len(data) < _MIN_ROWS:
            return
        labels = self._labelled()
        is_total = np.zeros(len(data), dtype=bool)
        is_total[labels.index] = True
        for suspects in self._unlabelled() if len(data) <= _MAX_ROWS else ():
            is_total[self._sums_among(suspects[~is_total[suspects]], is_total)] = True
        if not 0 < (count := int(is_total.sum())) <= len(data) / 2:
            return
        named = f", such as {listed(list(labels.unique()[:2]))}" if len(labels) else ""
        where = f"{'the first in ' if count > 1 else ''}{self.place(int(is_total.argmax()))}"
        sentence = f"Left out {counted(count, 'row')} of totals{named} ({where})."
        yield self.acted(sentence, (), lambda _: self.origin.reread(np.flatnonzero(~is_total)))

    @cached_property
    def _amounts(self) -> list[Floats]:
        """The numeric columns that are varied enough not to add up by chance."""
        names = [column.name for column in self.data.columns if column.type == "numeric"]
        columns = map(self.numbers, names[:_MAX_COLUMNS])
        return [values for values in columns if len(pd.unique(values[:1000])) > 4]

    def _labelled(self) -> pd.Series:
        """The label of each row that is called a total and is one, by the row's position."""
        found = [
            self._labels_in(self.data.table[column.name])
            for column in self.data.columns[:_MAX_COLUMNS]
            if column.type == "categorical" or (column.type == "other" and len(self.data) <= _MAX_ROWS)
        ]
        found = [labels for labels in found if 0 < len(labels) <= len(self.data) / 2]
        if not found:
            return pd.Series([], np.zeros(0, dtype=np.int64), dtype="str")
        suspects = np.unique(np.concatenate([labels.index for labels in found]))
        fits = pd.Series(False, suspects)
        for values in self._amounts:
            above, below, means = _compared_with_runs(values, suspects)
            for fitting in (above, below, means):
                fits |= fitting if fitting.mean() >= 0.4 else False
        confirmed = []
        for labels in found:
            if any(_is_multiple_of_rest(values, labels.index.to_numpy()) for values in self._amounts):
                confirmed.append(labels)
                continue
            is_total = labels.str.fullmatch(rf"(?:.* )?(?:{_SURE})(?:[ :].*)?", case=False)
            is_total |= fits[labels.index].groupby(labels).transform("mean") >= 0.5
            if is_total.any():  # then the totals of totals are, too
                is_total |= labels.str.fullmatch(
                    rf"(?:.* )?(?:{_SUM}|all):?", case=False
                ) & ~labels.duplicated(keep=False)
            confirmed.append(labels[is_total])
        return pd.concat(confirmed)

    @staticmethod
    def _labels_in(values: pd.Series) -> pd.Series:
        if values.dtype != "category":
            return values[values.str.fullmatch(_LABEL, case=False, na=False)]
        levels = values.cat.categories
        named = list(filter(_IS_LABEL, levels.tolist()))
        return (values[values.isin(named)] if len(named) else values[:0]).astype("str")

    def _unlabelled(self) -> Iterator[Ints]:
        """Sets of rows that may be totals without saying so: those with a gap in a column, and the last."""
        for column in self.data.columns[:_MAX_COLUMNS]:
            if 0 < column.missing <= len(self.data) / 3:
                yield np.flatnonzero(self.data.table[column.name].isna())
        yield np.array([len(self.data) - 1])

    def _sums_among(self, suspects: Ints, known: Mask) -> Ints:
        """Those of the `suspects` that are sums, if most are and chance cannot explain it."""
        breaks = np.union1d(suspects, np.flatnonzero(known))
        own = np.isin(breaks, suspects)
        filled = [values for values in self._amounts if np.isfinite(values[suspects]).any()]
        fits = [_compared_with_runs(values, breaks, 1e-6)[0][own] for values in filled]
        fits = [fitting for fitting in fits if fitting.mean() >= 0.6]
        if not fits:
            return suspects[:0]
        sums = suspects[np.any(fits, axis=0)]
        is_clear = (
            len(sums) >= 4 or len(fits) == len(filled) or (len(fits) >= 2 and 2 * len(fits) >= len(filled))
        )
        return sums if is_clear and sums[-1] >= _MIN_ROWS - 1 else suspects[:0]


def _compared_with_runs(values: Floats, rows: Ints, tolerance: float = _ROUNDING) -> tuple[Mask, Mask, Mask]:
    """Whether each row is the sum of the run above (or all others), of the run below, or the mean above."""
    others = np.nan_to_num(values, posinf=0.0, neginf=0.0)
    others[rows] = 0
    runs = np.searchsorted(rows, np.arange(len(values)))
    sums = np.bincount(runs, others, len(rows) + 1).astype(np.float64)
    sizes = np.bincount(runs, others != 0, len(rows) + 1).astype(np.float64)
    own = values[rows]

    def equals(expected: Floats | float, size: Floats | float) -> Mask:
        return np.asarray(np.isclose(own, expected, rtol=tolerance, atol=0) & (own != 0) & (size >= 2))

    with np.errstate(all="ignore"):
        above = equals(sums[:-1], sizes[:-1]) | equals(sums.sum(), sizes.sum())
        # Any year is within a thousandth of the years' mean, and so is a value among its equals.
        means = sums[:-1] / sizes[:-1]
        is_close = (np.abs(own - means) < 0.01 * np.nanstd(values)) & (own != values[rows - 1])
        return above, equals(sums[1:], sizes[1:]), equals(means, sizes[:-1] - 1) & is_close


def _is_multiple_of_rest(values: Floats, rows: Ints) -> bool:
    """Totals hold the whole amount once more for each depth, wherever in the file they stand."""
    with np.errstate(all="ignore"):
        own = np.nansum(values[rows])
        ratio = own / (np.nansum(values) - own)
    is_few = 2.5 * len(rows) <= len(values)
    return is_few and any(abs(ratio - depth) < _ROUNDING / 4 for depth in (1, 2, 3))
