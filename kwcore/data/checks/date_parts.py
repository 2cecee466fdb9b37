"""The hour, weekday and month of a date, where the target moves with them."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from kwcore.data.cells.column_types import DATES
from kwcore.data.cells.dates import is_day_first, read_dates, read_hours
from kwcore.data.checks.check import Check, Outcome
from kwcore.data.checks.evidence import target_signals
from kwcore.data.remarks import Kind, Level, Remedy
from kwcore.data.roles import name_words
from kwcore.data.shaping.reshape import shaped
from kwcore.data.shaping.steps import Step, read_steps
from kwcore.errors import InputError
from kwcore.space.arrays import Floats, Ints

_MIN_ROWS = 60
_MIN_FILLED = 0.9
# Of the target's variance. Less is not worth a column.
_MIN_SHARE = 0.01
# So rare by chance that choosing the parts on all rows flatters no score.
_CHANCE = 1e-4


class _Cycle(NamedTuple):
    length: int
    names: str
    """What a table calls this part if it has it already."""


_CYCLES = {
    "hour": _Cycle(24, r"hours?|hr|(.* )?hour( of .*)?"),
    "weekday": _Cycle(7, r"day|dow|wday|(.* )?(week ?day|day ?of ?(the )?week)( .*)?"),
    "month": _Cycle(12, r"mo|mon|mnth|(.* )?month( of .*)?"),
}


class DateParts(Check):
    """A part is added if its pattern comes back day after day, week after week, or year after year.

    One that cannot be told from a trend is only offered.
    """

    kind = Kind.DATE_PARTS
    sample_size = 20_000

    def outcomes(self) -> Iterator[Outcome]:
        dates = [
            column.name
            for column in self.data.columns
            if column.reason == DATES and not self.is_undone(column.name)
            if column.missing <= (1 - _MIN_FILLED) * len(self.data)
        ]
        if not dates or len(self.answered) < _MIN_ROWS:
            return
        signals = target_signals(self.data, self.answered)
        taken = [name_words(name) for name in self.data.table]
        wanted = [
            part
            for part, cycle in _CYCLES.items()
            if not any(re.fullmatch(cycle.names, own) for own in taken)
        ]
        for name in dates:
            clear = []
            for part, periods in _periods(self.data.table[name].iloc[self.answered], wanted):
                known = ~np.isnan(periods)
                own, length = periods[known].astype(np.int64), _CYCLES[part].length
                differing = [each[known] for each in signals if _differs(each[known], own % length)]
                if any(_recurs(signal, own, length) for signal in differing):
                    clear.append(part)
                elif differing:
                    yield self._offer(name, part)
            if clear:
                wanted = [
                    part for part in wanted if part not in clear
                ]  # a second date would mostly repeat them
                steps: tuple[Step, ...] = read_steps({"step": part, "of": name} for part in clear)
                parts = " and ".join(filter(None, [", ".join(clear[:-1]), clear[-1]]))
                sentence = f"Added the {parts} of '{name}', with which '{self.data.target}' moves."
                yield self.acted(sentence, [name], partial(shaped, steps=steps, choices=self.choices))

    def _offer(self, name: str, part: str) -> Outcome:
        sentence = (
            f"'{self.data.target}' differs by the {part} of '{name}', though that may be a passing trend."
        )
        remedy = Remedy(f"Add the {part}", {"steps": [{"step": part, "of": [name]}]})
        return Outcome(self.remark(Level.OFFER, sentence, [name], remedy))


def _periods(values: pd.Series, parts: list[str]) -> Iterator[tuple[str, Floats]]:
    """For each part that these dates have, the hours, days or months since 1970."""
    try:
        dates, has_day = read_dates(values, is_day_first(values))
    except InputError:  # only the user knows whether the day comes first
        dates, has_day = pd.Series(pd.NaT, values.index, "datetime64[s]"), pd.Series(False, values.index)
    days = ((dates - pd.Timestamp(0, unit="s")).dt.days).where(has_day).to_numpy(np.float64)
    periods = {
        # Times without a day each count as a day of their own, in the file's order.
        "hour": 24 * (days if has_day.any() else np.arange(len(values))) + read_hours(values),
        "weekday": days,
        "month": (12 * dates.dt.year + dates.dt.month).to_numpy(np.float64),
    }
    return ((part, periods[part]) for part in parts if np.mean(~np.isnan(periods[part])) >= _MIN_FILLED)


def _differs(signal: Floats, places: Ints) -> bool:
    """Whether the rows' mean differs among the places in a cycle, clearly and by enough."""
    groups = np.unique(places, return_inverse=True)[1]
    total = float(np.sum((signal - signal.mean()) ** 2))
    left = float(np.sum((signal - (np.bincount(groups, signal) / np.bincount(groups))[groups]) ** 2))
    count = int(groups.max())
    is_large = total - left > (_MIN_SHARE + count / len(signal)) * total
    return is_large and _chance(total, left, count, len(signal) - count - 1) < _CHANCE


def _recurs(signal: Floats, periods: Ints, length: int) -> bool:
    """Whether the periods' means follow the cycle, beyond a trend and the memory of the period before."""
    distinct, groups = np.unique(periods, return_inverse=True)
    means = np.bincount(groups, signal) / np.bincount(groups)
    places = np.unique(distinct % length, return_inverse=True)[1]
    count = int(places.max())
    if (freedom := len(means) - count - 3) < max(count - 2, 5):
        return False
    trend = np.column_stack(
        [np.ones(len(means)), (distinct - distinct.mean()) / (distinct[-1] - distinct[0])]
    )
    design = np.column_stack([trend, np.eye(count + 1)[places, 1:]])
    misses = _residuals(design, means)
    # Few periods understate the memory, so it is taken at the upper end of what they allow.
    memory = misses[1:] @ misses[:-1] / max(float(misses @ misses), 1e-300) + 1.5 / np.sqrt(freedom)
    memory = float(np.clip(memory, 0, 1))
    design, means = design[1:] - memory * design[:-1], means[1:] - memory * means[:-1]
    total, left = (float(np.sum(_residuals(own, means) ** 2)) for own in (design[:, :2], design))
    return _chance(total, left, count, freedom) < (_CHANCE if freedom > 50 else 10 * _CHANCE)


def _residuals(design: Floats, values: Floats) -> Floats:
    return np.asarray(values - design @ np.linalg.lstsq(design.T @ design, design.T @ values)[0])


def _chance(total: float, left: float, count: int, freedom: int) -> float:
    """The F test of `count` more coefficients that take a sum of squares from `total` to `left`."""
    return float(special.betainc(freedom / 2, count / 2, min(left / total, 1))) if total > 0 else 1.0
