"""The functions that a column offers to the additive kernel, learned from its training values.

Every basis is slots × functions, centred over the training rows, with a total variance of 1 or less.
"""

from dataclasses import dataclass

import numpy as np

from kwcore.space.additive.tables import Axis
from kwcore.space.arrays import Floats, Ints

# The share of rows beyond which a line is flat, on each side.
_TAIL = 0.005
_RANK_SHARE = 2 / 3
_SMOOTH_LENGTH, _SMOOTH_FUNCTIONS = 0.6, 5
_ROUGH_LENGTH = 0.15
_LONGEST_ROW = 4.0
_COARSE_FUNCTIONS, _FINE_FUNCTIONS = 4, 8
_COARSE_LEVELS, _FINE_LEVELS = 10, 14
MAX_LEVELS = 600
# A value is wild this many times further from the median than the furthest hundredth of the others begins.
_WILD = 8.0
_NO_VARIANCE = 1e-9
_ORTH = True
_POW = 1.0


@dataclass(frozen=True, eq=False)
class Bases:
    axis: Axis
    curves: dict[str, Floats]
    """By kind: "levels", or those of "line", "smooth", "rough", "tails" and "gap" that the column has."""
    coarse: Floats
    """What its surfaces are made of."""
    fine: Floats
    """More functions, for the surfaces that earn them."""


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
    commonest = np.argsort(-masses[:-1], kind="stable")[: min(np.count_nonzero(masses[:-1]), MAX_LEVELS)]
    indicators = np.equal.outer(np.arange(axis.size), commonest).astype(np.float64)
    levels = _centred(indicators, masses)
    coarse = _principal(levels[:, :_COARSE_LEVELS], masses, _COARSE_LEVELS)
    fine = levels[:, _COARSE_LEVELS:][:, :_FINE_LEVELS]
    return Bases(axis, _present({"levels": levels if len(commonest) > 2 else coarse}), coarse, fine)


def number_bases(values: Floats, knot_count: int) -> Bases:
    known = values[~np.isnan(values)]
    known = np.sort(tamed(known)) if len(known) else np.zeros(1)
    tail = int(_TAIL * len(known))
    low, high = known[tail], known[-1 - tail]
    axis = Axis(_knots(known, knot_count, low, high))
    masses = axis.shares(values).sum(axis=0) / len(values)
    gap = _centred(np.eye(axis.size)[:, -1:], masses, with_gap=True)[:, : int(0 < masses[-1] < 1)]
    if len(axis.knots) == 1:
        return Bases(axis, _present({"gap": gap}), gap, gap[:, :0])
    low, high = (low, high) if low < high else (known[0], known[-1])
    unclipped = (axis.knots - low) / (high - low)
    clipped = np.clip(unclipped, 0, 1)
    line = _normalised(_centred(np.append(clipped, 0)[:, None], masses), masses)
    if len(axis.knots) == 2:
        return Bases(axis, _present({"line": line, "gap": gap}), np.hstack([line, gap]), line[:, :0])
    powered = masses[:-1] ** _POW
    ranks = (np.cumsum(powered) - powered / 2) / powered.sum()
    places = _RANK_SHARE * ranks + (1 - _RANK_SHARE) * clipped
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
    return Bases(axis, _present(curves), np.hstack([coarse, gap]), 0.3 * rough[:, :_FINE_FUNCTIONS])


def _knots(ordered: Floats, count: int, low: float, high: float) -> Floats:
    """Every value if they are few. Else quantiles, with a common value between its two neighbours."""
    distinct, repeats = np.unique(ordered, return_counts=True)
    if len(distinct) <= count * 4 // 3:
        return distinct
    weights = np.minimum(repeats, len(ordered) / count)
    totals = np.cumsum(weights)
    places: Ints = np.searchsorted(totals, np.linspace(0, totals[-1], count - 2))
    common = np.flatnonzero(repeats > 2.5 * len(ordered) / count)
    places = np.clip(np.r_[places, common - 1, common, common + 1], 0, len(distinct) - 1)
    return np.unique(np.r_[distinct[places], low, high])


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
