"""The strength of each block, by the evidence (MacKay 1992, "Bayesian interpolation").

The coefficients of block t have the prior N(0, λ_t). With their posterior means β_t and their degrees of
freedom d_t, the update is λ_t ← (‖β_t‖² + ν λ⁰_t) / (d_t + ν): ν imagined degrees of freedom at λ⁰.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from kwcore.data.related_rows import Filter, Units, correlation_within
from kwcore.model.additive.gains import Unexplained
from kwcore.model.additive.likelihoods import Likelihood
from kwcore.space.additive.blocks import Block
from kwcore.space.arrays import Floats, Sparse

_FREE = 1e4  # the intercept's strength
_MAX_STRENGTH = 1e3
# As a share of the target's variance. With less, the curves' own small errors would pass for pairs.
MIN_NOISE = 1e-3
_SETTLED = 0.15
MOST_LEVERAGE = 0.9
# What varies inside a large unit is well known however few the units are, so its rows keep some weight.
_LARGEST_UNIT = 10


@dataclass(frozen=True, eq=False)
class Candidate:
    """A block, and what is expected of its strength."""

    block: Block
    start: float
    prior: float
    prior_freedom: float
    gain: float
    """What it is expected to add to the log evidence."""


@dataclass(eq=False)
class Output:
    """The fit of one likelihood. Its coefficients begin with the intercept."""

    likelihood: Likelihood
    fitted: Floats
    coefficients: Floats
    inverse_root: Floats
    """R, where RᵀR is the posterior covariance of the coefficients, each divided by its √λ."""


@dataclass(frozen=True, eq=False)
class _Step:
    """A step of Newton's method for one output, as generalised least squares."""

    responses: Floats
    weights: Floats
    decorrelate: Filter
    rows: float
    """How many rows' worth of noise is left once they are decorrelated. A copy adds none."""

    @classmethod
    def of(cls, output: Output, units: Units) -> "_Step":
        responses, weights = output.likelihood.working(output.likelihood.targets, output.fitted)
        residuals = np.sqrt(weights) * (responses - output.fitted)
        decorrelate, squares = units.decorrelation(residuals), float(residuals @ residuals)
        share = float(np.sum(decorrelate(residuals) ** 2)) / squares if squares else 1.0
        return cls(responses, weights, decorrelate, len(residuals) * min(share, 1.0))

    def whitened(self, values: Floats) -> Floats:
        """The rows of `values` as ordinary least squares may take them."""
        return self.decorrelate((values.T * np.sqrt(self.weights, dtype=values.dtype)).T)

    def normal_equations(self, features: Floats) -> tuple[Floats, Floats, float]:
        """ΦᵀWΦ, ΦᵀWz and zᵀWz."""
        rows, responses = self.whitened(features), self.whitened(self.responses)
        moments = responses.astype(rows.dtype) @ rows
        gram = (rows.T @ rows).astype(np.float64)
        gram.flat[:: len(gram) + 1] *= 1 + 64 * np.finfo(rows.dtype).eps  # positive, despite rounding
        return gram, moments.astype(np.float64), float(responses @ responses)


class Evidence:
    """A fit that grows by blocks. Several likelihoods, one for each class, may share its strengths."""

    def __init__(self, shares: list[Sparse], likelihoods: Sequence[Likelihood], units: Units) -> None:
        rows = shares[0].shape[0]
        self.shares, self._units = shares, units
        self.candidates: list[Candidate] = []
        self.outputs = [Output(each, np.zeros(rows), np.zeros(1), np.eye(1)) for each in likelihoods]
        self._steps = [_Step.of(output, units) for output in self.outputs]
        self.has_noise = likelihoods[0].has_noise
        self.strengths, self.noise = np.zeros(0), 1.0
        if self.has_noise:
            self.noise = max(float(np.mean(self._steps[0].responses ** 2)) / 2, MIN_NOISE)
        # Log odds are too uncertain for the last digits to matter, and half the digits take half the time.
        self._features: NDArray[Any] = np.ones((rows, 1), np.float64 if self.has_noise else np.float32)

    @property
    def widths(self) -> list[int]:
        return [each.block.width for each in self.candidates]

    @property
    def correlation(self) -> float:
        """Between the residuals of two rows of one unit."""
        if (numbers := self._units.numbers) is None:
            return 0.0
        return max(
            correlation_within(numbers, step.weights * (step.responses - output.fitted))
            for step, output in zip(self._steps, self.outputs, strict=True)
        )

    def scores(self) -> list[tuple[Floats, Floats]]:
        """For each output and row: the slope of the log likelihood in f, and its curvature."""
        counts = row_counts(self._units, self.correlation) / self.noise
        return [
            (counts * step.weights * (step.responses - output.fitted), counts * step.weights)
            for step, output in zip(self._steps, self.outputs, strict=True)
        ]

    def unexplained(self, blocks: Sequence[Floats]) -> list[Unexplained]:
        """For each output, what these features, side by side, hold beyond the fit."""
        kind, roots, found = self._features.dtype, self._roots() / np.sqrt(self.noise), []
        features = np.hstack(blocks, dtype=kind)
        for step, output in zip(self._steps, self.outputs, strict=True):
            rows, residuals = step.whitened(features), step.whitened(step.responses - output.fitted)
            explained = (output.inverse_root * roots).astype(kind) @ (step.whitened(self._features).T @ rows)
            information, scores = rows.T @ rows, residuals.astype(kind) @ rows
            scatter = (residuals**2).astype(kind) @ rows**2 / (information.diagonal() + 1e-12)
            information -= explained.T @ explained
            parts = (each.astype(np.float64) / self.noise for each in (scores, information, scatter))
            found.append(Unexplained(*parts))
        return found

    def column_shares(self) -> Floats:
        """Each column's share of the strengths."""
        sums = np.full(len(self.shares), 1e-300)
        for candidate, strength in zip(self.candidates, self.strengths, strict=True):
            sums[list(candidate.block.columns)] += strength
        return np.asarray(sums / sums.sum())

    def add(self, candidates: Sequence[Candidate]) -> None:
        self.candidates += candidates
        self.strengths = np.append(self.strengths, [each.start for each in candidates])
        added = [each.block.features(self.shares) for each in candidates]
        self._features = np.hstack([self._features, *added], dtype=self._features.dtype)

    def settle(self, rounds: int) -> None:
        """Update the strengths up to `rounds` times at each step of Newton's method, and fit with them."""
        for _ in range(self.outputs[0].likelihood.steps):
            self._steps = [_Step.of(output, self._units) for output in self.outputs]
            equations = [step.normal_equations(self._features) for step in self._steps]
            for left in reversed(range(rounds + 1)):
                if self._update(equations, may_change=left > 0) < _SETTLED:
                    break
            for output in self.outputs:
                coefficients = output.coefficients.astype(self._features.dtype)
                output.fitted = (self._features @ coefficients).astype(np.float64)

    def left_out(self) -> Floats:
        """The first output's value at each row, had that row been left out of the fit."""
        step, output = self._steps[0], self.outputs[0]
        spread = step.whitened(self._features) @ (output.inverse_root * self._roots()).T
        leverages = np.minimum(np.einsum("ij,ij->i", spread, spread) / self.noise, MOST_LEVERAGE)
        return np.asarray(output.fitted - (step.responses - output.fitted) * leverages / (1 - leverages))

    def _roots(self) -> Floats:
        return np.asarray(np.sqrt(np.append(_FREE, np.repeat(self.strengths, self.widths))))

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
        if self.has_noise:
            (gram, moments, total), coefficients = equations[0], self.outputs[0].coefficients
            squares = total - coefficients @ (2 * moments - gram @ coefficients)
            noise = max(float(squares) / max(self._steps[0].rows - float(freedom.sum()), 1), MIN_NOISE)
        changes = np.abs(np.log(strengths / self.strengths * self.noise / noise))
        change = max(np.average(changes, weights=block_freedom + 1e-9), abs(np.log(noise / self.noise)))
        if change >= _SETTLED:
            self.strengths, self.noise = strengths, noise
        return float(change)


def inverse_root(precision: Floats) -> Floats:
    """The lower triangle R with RᵀR = precision⁻¹. `precision` is overwritten."""
    lower, fault = lapack.dpotrf(precision.T, lower=True, overwrite_a=True)
    if fault:
        raise np.linalg.LinAlgError("The precision is not positive definite.")
    return np.asarray(lapack.dtrtri(lower, lower=True, overwrite_c=True)[0])


def row_counts(units: Units, correlation: float) -> Floats | float:
    """How much each row counts. At a correlation of 1, the rows of a small unit count once together."""
    if units.numbers is None:
        return 1.0
    sizes = np.minimum(np.bincount(units.numbers)[units.numbers], _LARGEST_UNIT)
    return np.asarray(1 / (1 + (sizes - 1) * correlation))
