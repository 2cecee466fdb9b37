"""The range around a regression's prediction that holds nine in ten actual values.

Held-out errors are sorted by their prediction and cut into bins. Fine bins give the errors' middle and size.
Coarse bins, which have rows enough for a tail, give how many such sizes each end lies from the middle.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kwcore.space.arrays import Floats, Ints
from kwcore.svm.calibration import RANGE_SHARE

_TAIL = (1 - RANGE_SHARE) / 2
_FINE_ROWS, _COARSE_ROWS = 50, 150
_FINE_BINS, _COARSE_BINS = 12, 6
# The outermost knots are the means of this share of the rows, and stand for ten rows or more.
_BEYOND, _FEW_ROWS = 0.01, 5
_FAR = 100


@dataclass(frozen=True, eq=False)
class ErrorRange:
    """What to add to a prediction for each end of its range: straight between `knots`, and flat beyond.

    Both ends are then held between `floor` and `ceiling`, which the target never passes.
    """

    knots: Floats
    """Predictions, ascending."""
    low: Floats
    high: Floats
    floor: float = -math.inf
    ceiling: float = math.inf

    def around(self, predictions: Floats) -> Floats:
        """The low and the high end for each prediction, as 2 × rows."""
        ends = [predictions + np.interp(predictions, self.knots, end) for end in (self.low, self.high)]
        return np.clip(ends, self.floor, self.ceiling)

    @property
    def usual_width(self) -> float:
        return float(np.median(np.ptp(self.around(self.knots), axis=0)))

    @classmethod
    def constant(cls, low: float, high: float) -> "ErrorRange":
        """The same around every prediction, as a LIBSVM file has it."""
        return cls(np.zeros(1), np.array([low]), np.array([high]))

    @classmethod
    def fitted(cls, predicted: Floats, actual: Floats) -> "ErrorRange":
        """From predictions for rows that the model did not learn from."""
        order = np.argsort(predicted, kind="stable")
        predicted, actual = predicted[order], actual[order]
        knots, middle, size = _middle_and_size(predicted, actual - predicted)
        sizes = np.interp(predicted, knots, size)
        scores = (actual - predicted - np.interp(predicted, knots, middle)) / sizes
        floor, ceiling = _bound(actual), -_bound(-actual)
        bins = _bins(predicted, _COARSE_ROWS, _COARSE_BINS)
        centres = _medians(predicted, bins)

        def end(shares: Floats) -> Floats:
            found = [_quantile(scores[own], share) for own, share in zip(bins, shares, strict=True)]
            quantiles = _steadied(*np.array(found).T)
            return np.asarray(middle + size * np.interp(knots, centres, quantiles))

        # Where many rows sit on a bound, as spending does on zero, that end misses none of them.
        # The other end then takes all the misses.
        on_floor, on_ceiling = (
            np.array([np.mean(actual[own] == bound) > _TAIL for own in bins]) for bound in (floor, ceiling)
        )
        low, high = end(_TAIL * (1 + on_ceiling)), end(1 - _TAIL * (1 + on_floor))
        margin = 1e-9 * (np.abs(knots) + size)
        low = np.where(np.interp(knots, centres, on_floor) >= 0.5, floor - knots - margin, low)
        high = np.where(np.interp(knots, centres, on_ceiling) >= 0.5, ceiling - knots + margin, high)
        # Such an end stays on its bound for predictions beyond the knots too.
        low[-1] -= on_floor[-1] * _FAR * (abs(knots[-1]) + size[-1])
        high[0] += on_ceiling[0] * _FAR * (abs(knots[0]) + size[0])
        return cls(knots, low, np.maximum(low, high), floor, ceiling)

    def record(self) -> dict[str, Any]:
        ends = {"knots": self.knots.tolist(), "low": self.low.tolist(), "high": self.high.tolist()}
        bounds = {"floor": self.floor, "ceiling": self.ceiling}
        return ends | {name: bound for name, bound in bounds.items() if math.isfinite(bound)}

    @classmethod
    def read(cls, record: Mapping[str, Any] | Sequence[float]) -> "ErrorRange":
        """The first model files hold one pair of numbers."""
        if not isinstance(record, Mapping):
            return cls.constant(*record)
        knots, low, high = np.array([record["knots"], record["low"], record["high"]], dtype=np.float64)
        return cls(
            knots, low, high, float(record.get("floor", -math.inf)), float(record.get("ceiling", math.inf))
        )


def _middle_and_size(predicted: Floats, errors: Floats) -> tuple[Floats, Floats, Floats]:
    """The knots, and at each the mean error and the mean distance from it. The rows are sorted."""
    bins = _bins(predicted, _FINE_ROWS, _FINE_BINS)
    centres = _medians(predicted, bins)
    middle = _steadied(*_means(errors, bins))
    distances = np.abs(errors - np.interp(predicted, centres, middle))
    distances += 1e-6 * distances.mean() + 1e-100
    size, variances = _means(distances, bins)
    size = np.exp(_steadied(np.log(size), variances / size**2))
    if len(bins) < 2:
        return centres, middle, size
    beyond = max(int(_BEYOND * len(predicted)), 2 * _FEW_ROWS)
    first, last = predicted[:beyond].mean(), predicted[-beyond:].mean()
    knots = np.unique([min(first, centres[0]), *centres, max(last, centres[-1])])
    # Past the middle of the outermost bins the size goes on growing, if it grows toward them.
    slopes = np.diff(size) / np.diff(centres)
    growth = min(slopes[0], 0) * (knots - centres[0]).clip(max=0)
    growth += max(slopes[-1], 0) * (knots - centres[-1]).clip(min=0)
    flat = np.interp(knots, centres, size)
    return knots, np.interp(knots, centres, middle), flat + np.minimum(growth, 4 * flat)


def _means(values: Floats, bins: list[Ints]) -> Floats:
    """The mean in each bin, and that mean's variance."""
    return np.array([(values[own].mean(), values[own].var() / len(own)) for own in bins]).T


def _steadied(values: Floats, variances: Floats) -> Floats:
    """A value for each bin, drawn toward a straight line as far as its noise could explain the difference."""
    variances = variances + 1e-6 * variances.mean() + 1e-100
    if len(values) < 3:
        return values
    places = np.arange(len(values))
    line = np.polyval(np.polyfit(places, values, 1, w=np.sqrt(variances.min() / variances)), places)
    excess = float(np.sum((values - line) ** 2 / variances)) / (len(values) - 2)
    return np.asarray(values + (line - values) / max(excess, 1))


def _bins(predicted: Floats, rows: int, most: int) -> list[Ints]:
    """Runs of about equal length. Equal predictions stay in one."""
    count = int(np.clip(len(predicted) // rows, 1, most))
    cuts = np.searchsorted(predicted, predicted[np.arange(1, count) * len(predicted) // count])
    bins = np.split(np.arange(len(predicted)), np.unique(cuts[cuts > 0]))
    while len(bins) > 1 and len(bins[at := int(np.argmin(list(map(len, bins))))]) < rows / 2:
        at = max(at, 1)
        bins[at - 1 : at + 1] = [np.concatenate(bins[at - 1 : at + 1])]
    return bins


def _medians(values: Floats, bins: list[Ints]) -> Floats:
    return np.array([np.median(values[own]) for own in bins])


def _quantile(values: Floats, share: float) -> tuple[float, float]:
    """The value that a new one falls below with the chance `share`, and the variance of that estimate."""
    doubt = 1.5 * math.sqrt(share * (1 - share) / len(values))
    shares = np.clip([share - doubt, share, share + doubt], 0, 1)
    below, value, above = np.quantile(values, shares, method="weibull").tolist()
    return value, ((above - below) / 3) ** 2


def _bound(values: Floats) -> float:
    """What the values never fall below: a lowest one that many hold, or zero."""
    lowest = float(values.min())
    if np.count_nonzero(values == lowest) >= max(_FEW_ROWS, _TAIL / 2 * len(values)):
        return lowest
    return 0.0 if lowest >= 0 else -math.inf
