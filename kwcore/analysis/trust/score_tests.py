"""Would a product of columns improve the additive model? A score test answers without fitting it.

Lin (1997), "Variance component testing in generalised linear models with random effects".
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from kwcore.analysis.trust.additive import AdditiveFit
from kwcore.analysis.trust.variables import Variable, crossed
from kwcore.space.arrays import Floats, Ints, Mask, Sparse, batches, squared_norms

# A product with a bend in it gets this share of the level of one without.
_BEND_SHARE = 0.3
_NEGLIGIBLE = 1e-8


@dataclass(frozen=True, eq=False)
class Evidence:
    product: Sequence[Variable]
    p: float
    """For this product alone, over all its probes."""
    pattern: Floats
    """For each row, what the best probe would add to the model."""


@dataclass(frozen=True, eq=False)
class _Units:
    members: Sparse
    """units × rows"""
    is_alone: Mask
    """For each row, whether it is a unit by itself."""
    inflation: Floats


def rough_scores(variables: Sequence[Variable], residuals: Floats, weights: Floats) -> Floats:
    """variables × variables: the largest squared score of a product, as if no curve had been fitted.

    That overstates the variance, but takes only two matrix products for all pairs.
    """
    blocks = [np.hstack(variable.probes, dtype=np.float32) for variable in variables]
    probes, starts = np.hstack(blocks), np.cumsum([0, *(block.shape[1] for block in blocks[:-1])])
    scores = (probes.T * residuals.astype(np.float32)) @ probes
    squares = probes**2 * np.sqrt(weights + residuals**2, dtype=np.float32)[:, None]
    scores = scores**2 / np.maximum(squares.T @ squares, _NEGLIGIBLE)
    return np.asarray(np.maximum.reduceat(np.maximum.reduceat(scores, starts), starts, axis=1), np.float64)


def score_tests(products: Sequence[Sequence[Variable]], fit: AdditiveFit, units: Ints) -> list[Evidence]:
    """Rows with the same number in `units` count as one observation."""
    members = sparse.csr_array((np.ones(len(units)), (units, np.arange(len(units)))))
    sums = (members * fit.weights) @ fit.basis
    leverage = np.einsum("ij,ij->i", sums @ fit.inverse, sums) / np.maximum(members @ fit.weights, 1e-300)
    # A unit's residuals are smaller than its errors, the more so the harder it pulls on the fit.
    observed = _Units(members, np.bincount(units)[units] == 1, 1 / np.sqrt(np.maximum(1 - leverage, 0.01)))
    found = []
    for part in batches(len(products), 20 * len(units)):
        probes = [_probes(product, fit.weights) for product in products[part]]
        every = np.hstack([probe for own in probes for probe, _ in own])
        absorbed = fit.inverse @ (fit.basis.T @ (every * fit.weights[:, None]))
        left, start = every - fit.basis @ absorbed, 0
        for product, own in zip(products[part], probes, strict=True):
            tests = []
            for probe, share in own:
                place = slice(start, start := start + probe.shape[1])
                p, pattern = _test(probe, left[:, place], absorbed[:, place], fit, observed)
                tests.append(Evidence(product, min(p / share, 1.0), pattern))
            found.append(min(tests, key=lambda test: test.p))
    return found


def without(columns: Floats, variables: Sequence[Variable], weights: Floats) -> Floats:
    """What is left of `columns` once the variables' own slopes, bends and levels are taken out.

    Rows with a gap get 0: there one column may stand in for the other, which is no interaction.
    """
    known = np.all([each.known for each in variables], axis=0)
    own = np.hstack([np.ones((len(weights), 1)), *(probe for each in variables for probe in each.probes)])
    weighted = own.T * (weights * known)
    return np.asarray(
        known[:, None] * (columns - own @ np.linalg.lstsq(weighted @ own, weighted @ columns)[0])
    )


def _probes(product: Sequence[Variable], weights: Floats) -> list[tuple[Floats, float]]:
    """Each way to multiply the variables' probes, with its share of the level.

    The penalty leaves a little of each own effect unfitted. Were it not taken out here in full, a common
    word times a strong one would pass for a pair.
    """
    choices = list(itertools.product(*(range(len(variable.probes)) for variable in product)))
    blocks = [crossed(*(v.probes[k] for v, k in zip(product, choice, strict=True))) for choice in choices]
    ends = np.cumsum([block.shape[1] for block in blocks])
    blocks = np.split(without(np.hstack(blocks), product, weights), ends[:-1], axis=1)
    shares = _BEND_SHARE ** np.sum(choices, axis=1)
    return list(zip(blocks, shares / shares.sum(), strict=True))


def _test(
    probe: Floats, left: Floats, absorbed: Floats, fit: AdditiveFit, units: _Units
) -> tuple[float, Floats]:
    """`left` is the part of the probe that the model cannot follow; `absorbed` the coefficients of the rest.

    The score must stand out against two variances. The model's own fails where noise is uneven or rows are
    related; the one seen in the residuals fails where a class is rare.
    """
    shrinkage = fit.noise * (absorbed.T * fit.penalties) @ absorbed
    sizes, axes = np.linalg.eigh(fit.noise * (left.T * fit.weights) @ left + shrinkage)
    kept = sizes > _NEGLIGIBLE * fit.noise * fit.weights.sum()
    whitening, count, freedom = axes[:, kept] / np.sqrt(sizes[kept]), len(units.inflation), int(kept.sum())
    if not 0 < freedom < count:
        return 1.0, np.zeros(len(probe))
    scores, left = fit.residuals @ probe @ whitening, left @ whitening
    pattern, variances = left @ scores, fit.noise * fit.weights
    # A true pair would swell the residuals that judge it, so its own share is taken out: but not from
    # related rows, nor from a row that makes the pattern by itself.
    trust = units.is_alone * np.maximum(1 - variances * squared_norms(left), 0)
    by_unit = units.members @ (left * (fit.residuals - trust * variances * pattern)[:, None])
    by_unit = (by_unit - by_unit.mean(axis=0)) * units.inflation[:, None]
    seen = by_unit.T @ by_unit + whitening.T @ shrinkage @ whitening
    hotelling = scores @ np.linalg.solve(seen + _NEGLIGIBLE * np.eye(freedom), scores)
    by_residuals = special.fdtrc(freedom, count - freedom, hotelling * (count - freedom) / count / freedom)
    return float(max(special.chdtrc(freedom, scores @ scores), by_residuals)), fit.noise * pattern
