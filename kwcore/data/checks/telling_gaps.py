"""Gaps that say something about the target, which filling them would erase."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.cells.levels import levels_of_numbers
from kwcore.data.checks.check import Check, Outcome
from kwcore.data.checks.edits import with_column
from kwcore.data.checks.evidence import target_signals
from kwcore.data.dataset import Column
from kwcore.data.remarks import Kind
from kwcore.data.roles import SAME_WHERE_FILLED
from kwcore.space.arrays import Floats

_MIN_GAPS = 10
# Standard errors: chance gives it once in 100,000 columns, so choosing on all rows flatters no score.
_CLEAR = 4.5


class TellingGaps(Check):
    """A category's gaps become a level, and so do those of a number that only marks some rows.

    Other numbers need nothing here: their curve has a line for a gap.
    """

    kind = Kind.TELLING_GAPS
    sample_size = 50_000

    def outcomes(self) -> Iterator[Outcome]:
        columns = [column for column in self.data.columns if self._loses_its_gaps(column)]
        if not columns or len(self.answered) < 4 * _MIN_GAPS:
            return
        signals = target_signals(self.data, self.answered)
        for column in columns:
            name = column.name
            if not self._tell(name, signals):
                continue
            levels = levels_of_numbers(self.numbers(name)) if column.type == "numeric" else None
            mend = partial(
                with_column,
                name=name,
                values=levels,
                type="categorical",
                used=True,
                reason="",
                gaps_are_level=True,
            )
            sentence = f"The target differs where '{name}' is empty, so its gaps are the level {GAP_LEVEL}."
            yield self.acted(sentence, [name], mend)

    def _loses_its_gaps(self, column: Column) -> bool:
        if column.missing < _MIN_GAPS or self.is_undone(column.name):
            return False
        if column.reason == SAME_WHERE_FILLED:
            return not self.is_typed_by_user(column.name)
        return column.used and column.type == "categorical" and not column.gaps_are_level

    def _tell(self, name: str, signals: list[Floats]) -> bool:
        is_gap = self.data.table[name].isna().to_numpy()[self.answered]
        gaps, filled = int(is_gap.sum()), int((~is_gap).sum())
        return min(gaps, filled) >= _MIN_GAPS and any(
            abs(signal[is_gap].mean() - signal[~is_gap].mean())
            > _CLEAR * max(signal.std(), signal[is_gap].std()) * np.sqrt(1 / gaps + 1 / filled)
            for signal in signals
        )
