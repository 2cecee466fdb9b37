"""The strength of each block, by the evidence (MacKay 1992, "Bayesian interpolation").

The coefficients of block t have the prior N(0, λ_t). With their posterior means β_t and their degrees of
freedom d_t, the update is λ_t ← (‖β_t‖² + ν λ⁰_t) / (d_t + ν): ν imagined degrees of freedom at λ⁰.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from kwcore.model.additive.likelihoods import Likelihood
from kwcore.space.additive.blocks import Block
from kwcore.space.arrays import Floats, Ints, Sparse

_FREE = 1e4  # the intercept's strength
_MAX_STRENGTH = 1e3
# As a share of the target's variance. With less, the curves' own small errors would pass for pairs.
MIN_NOISE = 1e-3
_SETTLED = 0.15


@dataclass(frozen=True, eq=False)
class Candidate:
    """A block, and what is expected of its strength."""

    block: Block
    start: float
    prior: float
    prior_freedom: float


@dataclass(eq=False)
class Output:
    """The fit of one likelihood. Its coefficients begin with the intercept."""

    likelihood: Likelihood
    fitted: Floats
    responses: Floats
    weights: Floats
    coefficients: Floats
    inverse_root: Floats
    """R, where RᵀR is the posterior covariance of the coefficients, each divided by its √λ."""


class Evidence:
    """A fit that grows by blocks. Several likelihoods, one for each class, may share its strengths."""

    def __init__(self, shares: list[Sparse], likelihoods: Sequence[Likelihood], units: Ints | None) -> None:
        rows = shares[0].shape[0]
        self.shares, self._units = shares, units
        self.candidates: list[Candidate] = []
        self.strengths, self.noise = np.zeros(0), 1.0
        self.outputs = [
            Output(each, np.zeros(rows), *each.working(each.targets, np.zeros(rows)), np.zeros(1), np.eye(1))
            for each in likelihoods
        ]
        self._has_noise = likelihoods[0].has_noise
        # Log odds are too uncertain for the last digits to matter, and half the digits take half the time.
        self._features = np.ones((rows, 1), np.float64 if self._has_noise else np.float32)
        self.correlation = 0.0
        self.counts = np.ones(rows)
        """How much each row counts, given those that it belongs with."""
        self._reweigh()
        if self._has_noise:
            self.noise = max(float(np.mean(self.outputs[0].responses ** 2)) / 2, MIN_NOISE)

    @property
    def width(self) -> int:
        return self._features.shape[1] - 1

    @property
    def widths(self) -> list[int]:
        return [each.block.width for each in self.candidates]

    def scores(self) -> list[tuple[Floats, Floats]]:
        """For each output and row: the slope of the log likelihood in f, and its curvature."""
        precisions = [output.weights * self.counts / self.noise for output in self.outputs]
        return [
            (own * (output.responses - output.fitted), own)
            for output, own in zip(self.outputs, precisions, strict=True)
        ]

    def add(self, candidates: Sequence[Candidate]) -> None:
        self.candidates += candidates
        self.strengths = np.append(self.strengths, [each.start for each in candidates])
        added = [each.block.features(self.shares) for each in candidates]
        self._features = np.hstack([self._features, *added], dtype=self._features.dtype)

    def settle(self, rounds: int) -> None:
        """Update the strengths up to `rounds` times at each step of Newton's method, and fit with them."""
        for _ in range(self.outputs[0].likelihood.steps):
            equations = [self._normal_equations(output) for output in self.outputs]
            for left in reversed(range(rounds + 1)):
                if self._update(equations, may_change=left > 0) < _SETTLED:
                    break
            for output in self.outputs:
                coefficients = output.coefficients.astype(self._features.dtype)
                output.fitted = (self._features @ coefficients).astype(np.float64)
            self._reweigh()

    def left_out(self) -> Floats:
        """The first output's value at each row, had that row been left out of the fit."""
        output = self.outputs[0]
        spread = self._features @ (output.inverse_root * self._roots()).T
        leverages = np.einsum("ij,ij->i", spread, spread) * output.weights * self.counts / self.noise
        leverages = np.minimum(leverages, 0.9)
        return np.asarray(output.fitted - (output.responses - output.fitted) * leverages / (1 - leverages))

    def _roots(self) -> Floats:
        return np.sqrt(np.r_[_FREE, np.repeat(self.strengths, self.widths)])

    def _normal_equations(self, output: Output) -> tuple[Floats, Floats, float]:
        """ΦᵀWΦ, ΦᵀWz and zᵀWz."""
        roots = np.sqrt(output.weights * self.counts)
        weighted = self._features * roots[:, None].astype(self._features.dtype)
        responses = roots * output.responses
        moments = responses.astype(weighted.dtype) @ weighted
        return (weighted.T @ weighted).astype(np.float64), moments.astype(np.float64), responses @ responses

    def _update(self, equations: list[tuple[Floats, Floats, float]], may_change: bool) -> float:
        """Solve with the present strengths, and update them unless they have settled. Returns the change."""
        roots = self._roots()
        scaled, sizes, freedom = roots / np.sqrt(self.noise), np.zeros(len(roots)), np.zeros(len(roots))
        for output, (gram, moments, _) in zip(self.outputs, equations, strict=True):
            precision = gram * scaled
            precision *= scaled[:, None]
            precision.flat[:: len(roots) + 1] += 1
            output.inverse_root = root = inverse_root(precision)
            output.coefficients = roots * (root @ (roots * moments / self.noise) @ root)
            sizes += output.coefficients**2
            freedom += 1 - np.einsum("ij,ij->j", root, root)
        if not (may_change and self.candidates):
            return 0.0
        starts = np.cumsum([1, *self.widths[:-1]])
        priors, imagined = np.array([(each.prior, each.prior_freedom) for each in self.candidates]).T
        block_freedom = np.maximum(np.add.reduceat(freedom, starts), 0)
        strengths = (np.add.reduceat(sizes, starts) + imagined * priors) / (block_freedom + imagined)
        strengths, noise = np.minimum(strengths, _MAX_STRENGTH), self.noise
        if self._has_noise:
            (gram, moments, total), coefficients = equations[0], self.outputs[0].coefficients
            squares = total - coefficients @ (2 * moments - gram @ coefficients)
            noise = max(squares / max(self.counts.sum() - freedom.sum(), 1), MIN_NOISE)
        changes = np.abs(np.log(strengths / self.strengths * self.noise / noise))
        change = max(np.average(changes, weights=block_freedom + 1e-9), abs(np.log(noise / self.noise)))
        if change >= _SETTLED:
            self.strengths, self.noise = strengths, noise
        return float(change)

    def _reweigh(self) -> None:
        for output in self.outputs:
            likelihood = output.likelihood
            output.responses, output.weights = likelihood.working(likelihood.targets, output.fitted)
        if self._units is not None:
            residuals = [output.weights * (output.responses - output.fitted) for output in self.outputs]
            self.correlation = max(correlation_within(self._units, each) for each in residuals)
            self.counts = row_counts(self._units, self.correlation)


def inverse_root(precision: Floats) -> Floats:
    """The lower triangle R with RᵀR = precision⁻¹. `precision` is overwritten."""
    lower, fault = lapack.dpotrf(precision.T, lower=True, overwrite_a=True)
    if fault:
        raise np.linalg.LinAlgError("The precision is not positive definite.")
    return np.asarray(lapack.dtrtri(lower, lower=True, overwrite_c=True)[0])


def correlation_within(units: Ints, residuals: Floats) -> float:
    """The correlation between the residuals of two rows of one unit, from 0 to 1."""
    sizes, sums, squares = (np.bincount(units, amounts) for amounts in (None, residuals, residuals**2))
    most = float((sizes - 1) @ squares)
    return float(np.clip((sums @ sums - squares.sum()) / most, 0, 1)) if most else 0.0


def row_counts(units: Ints, correlation: float) -> Floats:
    """How much each row counts. At a correlation of 1, the rows of a unit count once together."""
    return np.asarray(1 / (1 + (np.bincount(units)[units] - 1) * correlation))
