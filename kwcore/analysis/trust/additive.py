"""The model that pairs are tested against: a sum of one free curve for each column.

Each block of the basis has its own ridge penalty, set by the evidence, so that an idle column costs next to
nothing (MacKay 1992, "Bayesian interpolation"). Classes are fitted in log odds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from kwcore.space.arrays import Floats, Ints

_FIRST_ROUNDS, _LATER_ROUNDS = 6, 3
_FIRST_PENALTY = 3.0
_PENALTY_RANGE = (0.05, 1e5)
# As a share of the target's variance. With less noise, the curves' own small errors would pass for pairs.
_MIN_NOISE = 0.01
_MAX_NEWTON_STEPS = 25


@dataclass(frozen=True, eq=False)
class AdditiveFit:
    basis: Floats
    """rows × functions; the first is the constant."""
    coefficients: Floats
    block_penalties: Floats
    penalties: Floats
    """One for each function."""
    residuals: Floats
    weights: Floats
    """The variance of a row's residual is `noise` times its weight."""
    noise: float
    inverse: Floats
    """(Bᵀ W B + penalties)⁻¹"""
    edges: Ints
    """Block k holds the functions from edges[k] to edges[k + 1]."""

    def effect(self, block: int) -> Floats:
        own = slice(*self.edges[block : block + 2])
        return self.basis[:, own] @ self.coefficients[own]


def fit_additive(
    blocks: Sequence[Floats], targets: Floats, has_classes: bool, earlier: AdditiveFit | None = None
) -> AdditiveFit:
    """`targets` are 0 and 1, or have variance 1. An `earlier` fit of the first blocks is a head start."""
    basis = np.hstack([np.ones((len(targets), 1)), *(block - block.mean(axis=0) for block in blocks)])
    widths = [block.shape[1] for block in blocks]
    edges = np.cumsum([1, *widths])
    coefficients, by_block = np.zeros(basis.shape[1]), np.full(len(blocks), _FIRST_PENALTY)
    if earlier is not None:
        coefficients[: len(earlier.coefficients)] = earlier.coefficients
        by_block[: len(earlier.block_penalties)] = earlier.block_penalties
    weights, noise = np.ones(len(targets)), 1.0
    gram = None if has_classes else basis.T @ basis
    for rounds_left in reversed(range(_FIRST_ROUNDS if earlier is None else _LATER_ROUNDS)):
        penalties = np.r_[0, np.repeat(by_block, widths)]
        if gram is None:
            coefficients, inverse = _logistic(basis, targets, penalties, coefficients, not rounds_left)
            chances = special.expit(basis @ coefficients)
            residuals, weights = targets - chances, chances * (1 - chances)
        else:
            inverse = linalg.inv(gram + np.diag(penalties), assume_a="pos")
            coefficients = inverse @ (targets @ basis)
            residuals = targets - basis @ coefficients
        freedom = 1 - penalties * inverse.diagonal()
        if not has_classes:
            noise = max(residuals @ residuals / max(len(targets) - freedom.sum(), 1), _MIN_NOISE)
        if rounds_left:
            sizes = np.maximum(np.add.reduceat(coefficients**2, edges[:-1]), 1e-300)
            by_block = np.clip(noise * np.add.reduceat(freedom, edges[:-1]) / sizes, *_PENALTY_RANGE)
    return AdditiveFit(basis, coefficients, by_block, penalties, residuals, weights, noise, inverse, edges)


def _logistic(
    basis: Floats, targets: Floats, penalties: Floats, coefficients: Floats, to_the_end: bool
) -> tuple[Floats, Floats]:
    """Newton's method, with the inverse Hessian. While the penalties still move, rough is good enough."""

    def loss(trial: Floats) -> float:
        odds = basis @ trial
        return float(np.sum(np.logaddexp(0, odds) - targets * odds) + penalties @ trial**2 / 2)

    for _ in range(_MAX_NEWTON_STEPS):
        chances = special.expit(basis @ coefficients)
        weighted = basis * np.sqrt(chances * (1 - chances))[:, None]
        inverse = linalg.inv(weighted.T @ weighted + np.diag(penalties), assume_a="pos")
        gradient = (targets - chances) @ basis - penalties * coefficients
        step, before = inverse @ gradient, loss(coefficients)
        while loss(coefficients + step) > before + 1e-9:
            step /= 2
        coefficients = coefficients + step
        if gradient @ step < (0.05 if to_the_end else 10):
            break
    return coefficients, inverse
