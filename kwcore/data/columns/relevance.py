"""A factor on each scaled column, larger for those that the target depends on.

The factors are the inverse length scales of a Gaussian process, by maximum marginal likelihood:
Rasmussen and Williams (2006), Gaussian Processes for Machine Learning, sections 5.1 and 5.4.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kwcore.data.columns.schema import Schema
from kwcore.data.columns.steps import Earlier, LinearStep, Options
from kwcore.data.examples import Examples
from kwcore.options import Option
from kwcore.space.arrays import Floats, Ints
from kwcore.space.kernels import RBF

RELEVANCE_ROWS = 1000
# The standard deviation of the normal prior on the logarithm of each factor.
PRIOR = 1.5
_STEPS = 30
_JITTER = 1e-4


@dataclass(frozen=True, eq=False)
class Relevance(LinearStep):
    """Multiplies each feature by its column's factor."""

    factors: Floats

    title = "a learned scale for each column"
    stored_as = ("relevance",)
    option = Option(
        "relevance", "Learned relevance", "Learns a scale for each column, so that idle ones fade.",
        False, bool, only=("c-svc", "nu-svc", "epsilon-svr", "nu-svr"),
    )  # fmt: skip

    @classmethod
    def learn(cls, examples: Examples, earlier: Earlier, options: Options) -> Self | None:
        if examples.schema.sparse:
            return None
        some = examples.sample(RELEVANCE_ROWS)
        targets, count = some.targets[:, None], len(some.classes)
        if count > 2:
            targets = (targets == np.arange(count)).astype(np.float64)
        return cls(relevance_factors(earlier(some.raw), targets, examples.schema.owners))

    @classmethod
    def may_help(cls, examples: Examples) -> bool:
        return super().may_help(examples) and len(examples.schema.inputs) > 1

    @property
    def line(self) -> tuple[Floats, Floats]:
        return np.zeros(len(self.factors)), 1 / self.factors

    def notes(self, schema: Schema) -> list[str]:
        return ["Each column has a learned scale, so compare terms by weight or effect, not by coefficient."]


def relevance_factors(rows: Floats, targets: Floats, owners: Ints) -> Floats:
    """A factor for each feature; those with one owner share it. `targets` has a column for each output.

    The rows keep their spread in all, so that C and gamma mean what they meant.
    """
    from scipy import optimize

    rows, targets = rows - rows.mean(axis=0), targets - targets.mean(axis=0)
    variances = rows.var(axis=0)
    if not (variances.any() and targets.any()):
        return np.ones(len(owners))
    rows, targets = rows / np.sqrt(variances.sum()), targets / targets.std()
    start = np.r_[np.zeros(owners.max() + 1), 0, np.log(0.3)]
    found = optimize.minimize(
        negative_log_posterior, start, (rows, targets, owners), "L-BFGS-B", jac=True,
        bounds=[(-7, 5)] * len(start), options={"maxiter": _STEPS, "maxfun": _STEPS + 10, "ftol": 1e-4},
    )  # fmt: skip
    factors = np.exp(found.x[owners])
    return np.asarray(factors * np.sqrt(variances.sum() / (variances @ factors**2)))


def negative_log_posterior(logs: Floats, rows: Floats, targets: Floats, owners: Ints) -> tuple[float, Floats]:
    """With its gradient. `logs` are those of each column's factor, the signal's variance and the noise's."""
    from scipy.linalg import lapack

    factors, (signal, noise) = logs[:-2], np.exp(logs[-2:])
    stretched, (count, outputs) = rows * np.exp(factors[owners]), targets.shape
    covariance = RBF(1.0).matrix(stretched, stretched)
    covariance *= signal
    noisy = covariance.copy()
    noisy.flat[:: count + 1] += noise + _JITTER
    lower, _ = lapack.dpotrf(noisy.T, lower=True, overwrite_a=True)
    solved, _ = lapack.dpotrs(lower, targets, lower=True)
    value = np.sum(targets * solved) / 2 + outputs * np.log(lower.diagonal()).sum()
    inverse, _ = lapack.dpotri(lower, lower=True, overwrite_c=True)
    inverse += np.tril(inverse, -1).T
    # The value changes by half the sum of `slopes` times the change of the covariance.
    slopes = outputs * inverse.T - solved @ solved.T
    by_noise = noise * slopes.trace() / 2
    slopes *= covariance
    sums = slopes.sum(axis=1)
    by_feature = 2 * np.sum(stretched * (slopes @ stretched - sums[:, None] * stretched), axis=0)
    by_factor = np.bincount(owners, by_feature) + factors / PRIOR**2
    return float(value + factors @ factors / (2 * PRIOR**2)), np.r_[by_factor, sums.sum() / 2, by_noise]
