"""The functions that a column offers to the additive kernel, learned from its training values.

Every basis is slots × functions, centred over the training rows, with a total variance of 1 or less.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import special

from kwcore.space.additive.tables import Axis
from kwcore.space.arrays import Floats, Ints

# The share of rows beyond which a line is flat, on each side; and so few rows that its tail is flat too.
_TAIL, _FEW = 0.005, 3
_RANK_SHARE, _RANK_REACH = 0.5, 0.15
_SMOOTH_LENGTH, _SMOOTH_FUNCTIONS = 0.6, 7
_ROUGH_LENGTH = 0.15
_LONGEST_ROW = 4.0
_COARSE_FUNCTIONS, _FINE_FUNCTIONS = 5, 14
_COARSE_LEVELS, _FINE_LEVELS = 10, 40
MAX_LEVELS = 600
# A value is wild this many times further from the median than the furthest hundredth of the others begins.
_WILD = 8.0
_NO_VARIANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Bases:
    axis: Axis
    curves: dict[str, Floats]
    """By kind: "levels", or those of "line", "smooth", "rough", "tails" and "gap" that the column has."""
    coarse: Floats
    """What its surfaces are made of."""
    fine: Floats
    """More functions, for the surfaces that earn them."""
    inner: slice = field(default_factory=lambda: slice(None))
    """The knots between the tails."""

    @cached_property
    def paired(self) -> Floats:
        """The coarse functions, then the fine."""
        return np.hstack([self.coarse, self.fine])

    @cached_property
    def averages(self) -> Floats:
        """What a surface's average along the column is made of."""
        return np.hstack([self.paired, *(basis for kind, basis in self.curves.items() if kind == "tails")])

    def tail_variances(self, curve: Floats) -> Floats:
        """For each slot, the doubt that comes from holding the curve back where few rows lie.

        It might go on as steeply as it does elsewhere, either way.
        """
        knots, values = self.axis.knots[self.inner], curve[:-1][self.inner]
        if self.axis.is_category or len(knots) < 2:
            return np.zeros(len(curve))
        beyond = (self.axis.knots - np.clip(self.axis.knots, knots[0], knots[-1])) / np.ptp(knots)
        return np.append((np.abs(np.diff(values)).sum() * beyond) ** 2, 0)


def tamed(values: Floats) -> Floats:
    """The values, with the few wild ones moved in to the furthest of the others."""
    distances = np.abs(values - np.median(values))
    apart = distances[distances > 0]
    few = min(max(5, len(apart) // 100), len(apart) // 8)
    if not few:
        return values
    usual = values[distances / _WILD <= np.partition(apart, -few - 1)[-few - 1]]
    return np.asarray(np.clip(values, usual.min(), usual.max()))


def category_bases(codes: Floats, level_count: int) -> Bases:
    axis = Axis(np.arange(float(level_count)), is_category=True)
    masses = np.bincount(axis.nearest(codes), minlength=axis.size) / len(codes)
    commonest = np.argsort(-masses, kind="stable")[: min(np.count_nonzero(masses), MAX_LEVELS)]
    indicators = np.equal.outer(np.arange(axis.size), commonest).astype(np.float64)
    levels = _centred(indicators, masses, with_gap=True)
    levels[masses == 0] = 0  # a level that no training row has counts as average
    coarse = _principal(levels[:, :_COARSE_LEVELS], masses, _COARSE_LEVELS)
    fine = levels[:, _COARSE_LEVELS:][:, :_FINE_LEVELS]
    return Bases(axis, _present({"levels": levels if len(commonest) > 2 else coarse}), coarse, fine)


def number_bases(values: Floats, knot_count: int) -> Bases:
    known = values[~np.isnan(values)]
    known = np.sort(tamed(known)) if len(known) else np.zeros(1)
    tail = int(_TAIL * len(known))
    low, high = known[tail], known[-1 - tail]
    ends = known[min(_FEW, tail)], known[-1 - min(_FEW, tail)]
    axis = Axis(_knots(known, knot_count, [low, high, *ends, known[4 * tail], known[-1 - 4 * tail]]))
    masses = axis.shares(values).sum(axis=0) / len(values)
    gap = _centred(np.eye(axis.size)[:, -1:], masses, with_gap=True)[:, : int(0 < masses[-1] < 1)]
    if len(axis.knots) == 1:
        return Bases(axis, _present({"gap": gap}), gap, gap[:, :0])
    if low == high:
        low, high = ends = known[0], known[-1]
    unclipped = (np.clip(axis.knots, *ends) - low) / (high - low)
    clipped = np.clip(unclipped, 0, 1)
    line = _normalised(_centred(np.append(clipped, 0)[:, None], masses), masses)
    if len(axis.knots) == 2:
        return Bases(axis, _present({"line": line, "gap": gap}), np.hstack([line, gap]), line[:, :0])
    places = (
        _RANK_SHARE * _smooth_ranks(clipped, masses[:-1] / masses[:-1].sum()) + (1 - _RANK_SHARE) * clipped
    )
    distances = np.abs(places[:, None] - places)
    scaled = np.sqrt(5) * distances / _SMOOTH_LENGTH
    matern = (1 + scaled + scaled**2 / 3) * np.exp(-scaled)
    smooth = _normalised(_principal(_root(matern, masses), masses, _SMOOTH_FUNCTIONS), masses)
    wiggles = _root(np.exp(-distances / _ROUGH_LENGTH), masses)
    coarse = _principal(np.hstack([0.6 * line, 0.8 * smooth]), masses, _COARSE_FUNCTIONS)
    rough = _principal(_apart_from(coarse, wiggles, masses), masses, axis.size)
    if rough.shape[1]:
        rough = rough / np.sqrt(masses @ rough**2 @ np.ones(rough.shape[1]))
    excess = np.column_stack([np.maximum(unclipped - 1, 0), np.minimum(unclipped, 0)])
    excess = excess[:, excess.any(axis=0)]
    tails = _centred(np.vstack([excess, 0 * excess[0]]), masses) * (_LONGEST_ROW / np.abs(excess).max(axis=0))
    curves = {"line": line, "smooth": smooth, "rough": rough, "tails": tails, "gap": gap}
    inner = slice(np.searchsorted(axis.knots, low), np.searchsorted(axis.knots, high) + 1)
    return Bases(axis, _present(curves), np.hstack([coarse, gap]), 0.3 * rough[:, :_FINE_FUNCTIONS], inner)


def _knots(ordered: Floats, count: int, wanted: list[float]) -> Floats:
    """Every value if they are few. Else quantiles, with a common value between its two neighbours."""
    distinct, repeats = np.unique(ordered, return_counts=True)
    if len(distinct) <= count * 4 // 3:
        return distinct
    weights = np.minimum(repeats, len(ordered) / count)
    totals = np.cumsum(weights)
    places: Ints = np.searchsorted(totals, np.linspace(0, totals[-1], count - 2))
    common = np.flatnonzero(repeats > 2.5 * len(ordered) / count)
    places = np.clip(np.r_[places, common - 1, common, common + 1], 0, len(distinct) - 1)
    return np.unique(np.r_[distinct[places], wanted])


def _smooth_ranks(values: Floats, masses: Floats) -> Floats:
    """The share of rows below each knot, with each knot's rows spread out as far as its neighbours lie.

    Plain ranks would hand the sample's own unevenness on to every smooth curve.
    """
    totals = np.cumsum(masses)
    middles = totals - masses / 2
    below, above = (
        values[np.searchsorted(totals[:-1], middles + side)] for side in (-_RANK_REACH, _RANK_REACH)
    )
    reaches = (above - below) / 2 + 1e-12
    mirrored = (values, -values, 2 - values)  # so that no rows are spread beyond the ends, 0 and 1
    ranks = sum(special.ndtr((values[:, None] - each) / reaches) for each in mirrored) @ masses
    return np.asarray((ranks - ranks[0]) / (ranks[-1] - ranks[0]) * (middles[-1] - middles[0]))


def _centred(functions: Floats, masses: Floats, with_gap: bool = False) -> Floats:
    """Less their means. Unless `with_gap`, a gap has no part in the means, and gets 0."""
    own = slice(None if with_gap else -1)
    centred = np.zeros_like(functions)
    centred[own] = functions[own] - masses[own] @ functions[own] / (masses[own].sum() or 1)
    return centred


def _normalised(functions: Floats, masses: Floats) -> Floats:
    """With a total variance of 1, or less where a rare value would lie too far out."""
    lengths = np.sum(functions**2, axis=1)
    return np.asarray(functions / np.sqrt(max(masses @ lengths, lengths.max() / _LONGEST_ROW**2)))


def _root(kernel: Floats, masses: Floats) -> Floats:
    """Centred functions whose dot products are those of a kernel on the knots."""
    values, vectors = np.linalg.eigh(kernel)
    return _centred(np.vstack([vectors * np.sqrt(np.maximum(values, 0)), np.zeros(len(kernel))]), masses)


def _principal(functions: Floats, masses: Floats, count: int) -> Floats:
    """Up to `count` uncorrelated mixtures of the functions, those with the most variance first."""
    variances, vectors = np.linalg.eigh(functions.T * masses @ functions)
    kept = min(count, np.count_nonzero(variances > _NO_VARIANCE))
    return np.asarray(functions @ vectors[:, ::-1][:, :kept])


def _apart_from(others: Floats, functions: Floats, masses: Floats) -> Floats:
    """What is left of `functions` beside `others`, which are uncorrelated."""
    weighted = others.T * masses
    return np.asarray(functions - others @ (weighted @ functions / (masses @ others**2)[:, None]))


def _present(curves: dict[str, Floats]) -> dict[str, Floats]:
    return {kind: np.ascontiguousarray(basis) for kind, basis in curves.items() if basis.shape[1]}
