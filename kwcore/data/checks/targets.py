"""A target that would be taken for the wrong classes: a count, or a few stray labels."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from kwcore.data.cells.raw_table import counted
from kwcore.data.checks.check import Check, Outcome
from kwcore.data.checks.edits import with_column
from kwcore.data.dataset import as_label
from kwcore.data.remarks import Kind
from kwcore.data.roles import name_words
from kwcore.errors import listed

_COUNT_NAME = re.compile(
    r"(n|nb|nr|num|no of|number of|anzahl) .+|.*\b(count|counts|cnt|qty|quantity|times)\b.*"
    r"|(.* )?(visits|claims|children|kids|goals|calls|orders|purchases|accidents|defects|errors|complaints"
    r"|admissions|items|tickets|days|nights|rooms|bedrooms|cases|deaths|events|incidents|awards|absences|units)"
    r"( .*)?|.*(回数|件数|人数)"
)
_CLASS_NAME = re.compile(
    r"\b(class|label|type|category|digit|cluster|group|grade|species|stage|level|rating|quality|code|status"
    r"|segment|stars|kind)(e?s)?\b"
)
_NO_ANSWER = (
    r"pending|unknown|tbd|tbc|unclear|undecided|not (known|sure|set|available)|don'?t know|n/?a|\?+"
    r"|refused|no answer|in progress|error|test|unlabell?ed"
)
_ANSWERS = ({"yes", "no"}, {"y", "n"}, {"true", "false"}, {"0", "1"}, {"ja", "nein"}, {"oui", "non"})
_MIN_ROWS = 30
# Every fold needs a row of each class.
_TOO_FEW = 5


class Counts(Check):
    """A few whole numbers are a count if their name says so, or if they thin out from zero as counts do."""

    kind = Kind.COUNT

    def outcomes(self) -> Iterator[Outcome]:
        name = self.data.target
        if name is None or self.data.table[name].dtype != np.float64 or not self.data.has_classes:
            return
        values, sizes = np.unique(self.numbers(name)[self.answered], return_counts=True)
        if len(values) < 3 or values[0] < 0 or self.is_undone(name):
            return
        words = name_words(name)
        from_zero = (
            values[0] == 0
            and np.array_equal(values[:4], np.arange(4))
            and (len(values) >= 5 or 50 * sizes[-1] < sizes.sum())
        )
        peak = int(sizes.argmax())
        noise = 2 * np.sqrt(sizes[1:] + sizes[:-1])
        rises = np.diff(sizes) * np.where(np.arange(len(sizes) - 1) < peak, -1, 1)
        thins_out = peak < len(sizes) - 2 and 5 * sizes[-1] <= sizes[peak] and not np.any(rises > noise)
        is_shaped = from_zero and thins_out and sizes.sum() >= _MIN_ROWS
        if not _CLASS_NAME.search(words) and (is_shaped or _COUNT_NAME.fullmatch(words)):
            sentence = f"'{name}' is a count, up to {values[-1]:.0f}, so it is predicted as a number."
            yield self.acted(sentence, [name], partial(replace, target_is_count=True))


class StrayLabels(Check):
    """A few rows of a label beside classes many times their size. They get a gap for their target."""

    kind = Kind.STRAY_LABELS

    def outcomes(self) -> Iterator[Outcome]:
        name = self.data.target
        if name is None or not self.data.has_classes or self.is_undone(name):
            return
        values = self.data.table[name]
        sizes = values.value_counts()
        sizes, is_worded = sizes[sizes > 0], values.dtype == "category"
        is_stray = (sizes < _TOO_FEW) | ((sizes < 2 * _TOO_FEW) & (sizes < sizes.sum() / 200))
        main = sizes[~is_stray]
        # The rare ends of a scale, and the tail of many classes, are no slips.
        if (len(main) > 2 and not is_worded) or 8 * sizes[is_stray].max() > main.min():
            is_stray[:] = False
        if is_worded:
            is_stray |= sizes.index.astype("str").str.fullmatch(_NO_ANSWER, case=False) & (
                sizes < sizes.sum() / 20
            )
            if (
                set(sizes.nlargest(2).index.str.lower()) in _ANSWERS
                and sizes.iloc[2:].sum() * 4 < sizes.iloc[1]
            ):
                is_stray.iloc[2:] = True
        stray = sizes[is_stray]
        if not len(stray) or len(sizes) - len(stray) < 2 or stray.sum() > sizes.sum() / 20:
            return
        kept = values.mask(values.isin(stray.index))
        kept = kept.cat.remove_unused_categories() if is_worded else kept
        labels = tuple(str(as_label(label)) for label in stray.index)
        sentence = (
            f"Set aside {counted(int(stray.sum()), 'row')} where '{name}' is "
            f"{listed(labels)}: too few to learn from."
        )
        yield self.acted(sentence, [name], partial(with_column, name=name, values=kept, set_aside=labels))
