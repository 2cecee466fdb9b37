"""A table that has its samples in columns."""

from collections.abc import Iterator

import numpy as np

from kwcore.data.cells.column_types import DATES, FEW_VALUES
from kwcore.data.checks.check import Check, Outcome
from kwcore.data.remarks import Kind, Remedy
from kwcore.data.roles import IDENTIFIER

_MIN_CORRELATION = 0.8
_MIN_SAMPLES, _MIN_MEASURES = 6, 100


class Sideways(Check):
    """Rows of nothing but numbers, whose columns are alike or rise together, as samples of genes do."""

    kind = Kind.SIDEWAYS

    def outcomes(self) -> Iterator[Outcome]:
        data = self.data
        first, *others = data.columns
        measures = [column.name for column in others if column.type == "numeric"]
        words = {column.name for column in others} - set(measures)
        if data.reading.transpose or first.reason == DATES or len(measures) < _MIN_SAMPLES:
            return
        if len(data) < max(_MIN_MEASURES, len(others)) or words & {data.target, *data.features}:
            return
        head = data.table.head(300)[measures[:30] + measures[30:][-1:]]
        with np.errstate(all="ignore"):
            means, spreads, ranks = head.mean(), head.std(), head.rank()
            are_alike = spreads.max() < 3 * spreads.min() and means.max() - means.min() < spreads.max()
            rise_together = ranks.corr().iloc[0].min() > _MIN_CORRELATION
        has_names = not first.used and (first.type != "numeric" or first.reason == IDENTIFIER)
        if head.nunique().min() > FEW_VALUES and (rise_together or (are_alike and has_names)):
            sentence = (
                "The table may be on its side: its columns of numbers are much alike, as samples are. "
                "Is each column a sample?"
            )
            yield self.asked(sentence, (), Remedy("Transpose", {"transpose": True}), "No, each row is")
