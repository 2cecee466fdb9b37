"""How a model does in each group of rows: the levels of a column, ranges of its numbers, or periods."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from kwcore.analysis.validation.checked_rows import CheckedRows
from kwcore.analysis.validation.metrics import area_under_curve
from kwcore.analysis.validation.row_groups import RowGroups
from kwcore.data.related_rows import correlation_within
from kwcore.space.arrays import Floats, Ints, Mask

# The chance of naming a group, among all that are looked at, where the model treats all alike.
_FALSE_ALARMS = 0.05
_CLEARLY_WORSE = 1.25
_JUDGED_ROWS = 20
MIN_RATE_ROWS = 5
RATES = ("false alarms", "missed")


@dataclass(frozen=True)
class Worse:
    """A group whose mean error is clearly above that of all other rows."""

    column: str
    group: str
    rows: int
    error: float
    elsewhere: float
    bias: float
    """The mean prediction less the mean truth, if that is beyond noise; else 0."""
    strength: float
    """In standard errors."""


@dataclass(frozen=True)
class Unequal:
    """The two groups whose rate of one kind of mistake differs most clearly."""

    rate: str
    groups: tuple[str, str]
    """The higher comes first."""
    values: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Judged:
    """Checked rows, ready to be averaged by group. With classes, the figures are about the `goal` class."""

    rows: CheckedRows
    goal: int | None
    units: Ints | None
    """The same number for rows that belong together, and so do not count as so many."""
    units_are_time: bool = False
    """Whether the units are stretches of time."""

    def by(self, groups: RowGroups) -> "Judged":
        """What a stretch of time shares is the very thing that periods show, so there a day is the unit."""
        if groups.days is None or not self.units_are_time:
            return self
        return replace(self, units=groups.days[self.rows.positions])

    @property
    def errors(self) -> Floats:
        """The size of each row's error, or whether its class is wrong."""
        misses = self.rows.predicted - self.rows.actual
        return np.abs(misses) if self.goal is None else 1.0 * (misses != 0)

    def table(self, groups: RowGroups) -> pd.DataFrame:
        """A line for each group with checked rows. Each figure has a 95% range, as `… low` and `… high`."""
        codes, count, rows = groups.codes[self.rows.positions], len(groups.names), self.rows
        figures: dict[str, tuple[Floats, Mask | None]] = {
            "actual": (rows.actual, None),
            "predicted": (rows.predicted, None),
            "error": (self.errors, None),
        }
        if self.goal is not None:
            hits, picked = rows.actual == self.goal, 1.0 * (rows.predicted == self.goal)
            figures |= {"actual": (1.0 * hits, None), "predicted": (picked, None)}
            figures |= dict(zip(RATES, [(picked, ~hits), (1 - picked, hits)], strict=True))
        table = pd.DataFrame({"group": groups.names, "rows": np.bincount(codes, minlength=count)})
        for name, (values, among) in figures.items():
            means = self._means(values, codes, count, among)
            table[[name, f"{name} low", f"{name} high"]] = np.column_stack([means.mean, *means.interval()])
        if self.goal is not None and rows.chances is not None:
            chances, members = rows.chances[:, self.goal], [codes == code for code in range(count)]
            table["chance"] = self._means(chances, codes, count).mean
            table["auc"] = [_area(chances[own], hits[own]) for own in members]
        return table

    def worse(self, groups: RowGroups, looked_at: int) -> Worse | None:
        """The group that is most clearly worse, allowing for `looked_at` groups in all."""
        codes, count, errors = groups.codes[self.rows.positions], len(groups.names), self.errors
        means = self._means(errors, codes, count)
        others = np.maximum(len(errors) - means.rows, 1)
        elsewhere = (errors.sum() - np.nan_to_num(means.mean) * means.rows) / others
        counted_elsewhere = np.maximum(means.counted.sum() - means.counted, 1)
        with np.errstate(invalid="ignore", divide="ignore"):
            # A small group's own spread may be small by luck, so it gets at least that of all rows.
            variances = (
                np.fmax(means.variance, errors.var()) / means.counted + errors.var() / counted_elsewhere
            )
            strengths = (means.mean - elsewhere) / np.sqrt(variances)
        limit = -ndtri(_FALSE_ALARMS / max(looked_at, 1))
        is_clear = (np.minimum(means.rows, others) >= _JUDGED_ROWS) & (strengths > limit) & groups.are_named
        if not (is_clear := is_clear & (means.mean > _CLEARLY_WORSE * elsewhere)).any():
            return None
        at, bias = int(np.where(is_clear, strengths, 0).argmax()), 0.0
        if self.goal is None:
            misses = self._means(self.rows.predicted - self.rows.actual, codes, count)
            is_biased = abs(misses.mean[at]) > limit * np.sqrt(misses.variance[at] / misses.counted[at])
            bias = float(misses.mean[at]) if is_biased else 0.0
        figures = float(means.mean[at]), float(elsewhere[at]), bias, float(strengths[at])
        return Worse(groups.column, groups.names[at], int(means.rows[at]), *figures)

    def unequal(self, groups: RowGroups) -> list[Unequal]:
        """For false alarms and for misses, the groups that differ beyond noise, if any do."""
        codes, count, found = groups.codes[self.rows.positions], len(groups.names), []
        hits, picked = self.rows.actual == self.goal, 1.0 * (self.rows.predicted == self.goal)
        for rate, values, among in zip(RATES, (picked, 1 - picked), (~hits, hits), strict=True):
            means = self._means(values, codes, count, among)
            pairs = list(combinations(np.flatnonzero((means.rows >= _JUDGED_ROWS) & groups.are_named), 2))
            if not pairs:
                continue
            first, second = np.array(pairs).T
            # On this scale a rate's noise does not depend on its size.
            angles = 2 * np.arcsin(np.sqrt(means.mean))
            gaps = (angles[first] - angles[second]) / np.sqrt(
                1 / means.counted[first] + 1 / means.counted[second]
            )
            if abs(gaps[at := np.abs(gaps).argmax()]) > -ndtri(_FALSE_ALARMS / 2 / len(RATES) / len(pairs)):
                high, low = pairs[at] if gaps[at] > 0 else pairs[at][::-1]
                names = groups.names[high], groups.names[low]
                found.append(Unequal(rate, names, (float(means.mean[high]), float(means.mean[low]))))
        return found

    def _means(self, values: Floats, codes: Ints, count: int, among: Mask | None = None) -> "_Means":
        kept = slice(None) if among is None else among
        values, codes = values[kept], codes[kept]
        rows = np.bincount(codes, minlength=count)
        with np.errstate(invalid="ignore", divide="ignore"):
            mean = np.bincount(codes, values, count) / rows
            variance = np.bincount(codes, (values - mean[codes]) ** 2, count) / (rows - 1)
        counted = rows.astype(np.float64)
        if self.units is not None and len(values):
            # Kish's design effect. The likeness is measured around the overall mean, since a group that
            # is a single unit would hide it.
            likeness = correlation_within(self.units[kept], values - values.mean())
            cells = np.unique(self.units[kept] * count + codes, return_inverse=True)[1]
            mates = np.bincount(codes, np.bincount(cells)[cells] - 1, count) / np.maximum(rows, 1)
            counted /= 1 + likeness * mates
        mean = np.where(rows >= (1 if among is None else MIN_RATE_ROWS), mean, np.nan)
        return _Means(rows, counted, mean, variance, is_rate=self.goal is not None)


@dataclass(frozen=True, eq=False)
class _Means:
    rows: Ints
    counted: Floats
    """How many independent rows they are worth."""
    mean: Floats
    variance: Floats
    is_rate: bool

    def interval(self) -> tuple[Floats, Floats]:
        """Wilson's for a rate, and else Student's."""
        count, mean = np.maximum(self.counted, 1), self.mean
        if not self.is_rate:
            reach = stdtrit(np.maximum(self.rows - 1, 1), 0.975) * np.sqrt(self.variance / count)
            return mean - reach, mean + reach
        pull = ndtri(0.975) ** 2 / count
        middle, reach = mean + pull / 2, np.sqrt(pull * mean * (1 - mean) + pull**2 / 4)
        return (middle - reach) / (1 + pull), (middle + reach) / (1 + pull)


def _area(chances: Floats, hits: Mask) -> float:
    is_enough = min(hits.sum(), (~hits).sum()) >= MIN_RATE_ROWS
    return area_under_curve(chances[~hits], chances[hits]) if is_enough else np.nan
