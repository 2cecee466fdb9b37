"""The SVM on the additive kernel, solved by LIBSVM or on φ. Both give w and the intercept.

With the squared loss they minimise ½‖w‖² + Σ c_i d_i², where d_i is the distance of w·φ(x_i) + b from the
interval where it belongs.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np
import scipy

from kwcore.model.additive.evidence import inverse_root
from kwcore.progress import report
from kwcore.space.additive.blocks import FeatureMap
from kwcore.space.additive.tables import shares_of
from kwcore.space.arrays import Floats, Ints, Mask, Sparse, batches, seeded_subset
from kwcore.space.kernels import Kernel
from kwcore.svm.dual import Solution
from kwcore.svm.landmarks import RunTasks
from kwcore.svm.libsvm_call import solve, solve_hard_margin
from kwcore.svm.nodes import gram_nodes, raised_diagonal
from kwcore.svm.objective import Objective
from kwcore.svm.primal import solve_primal

DENSE_ROWS = 25_000
_PART_ROWS = 50_000
_MAX_PASSES = 100


@dataclass(frozen=True, eq=False)
class Intervals:
    """One decision's problem: its rows, where the value of each belongs, and the cost of missing that."""

    rows: Ints
    low: Floats
    high: Floats
    costs: Floats
    is_second: Mask
    """Which rows are of the second class, if there are classes."""

    def take(self, places: Ints | slice) -> "Intervals":
        return Intervals(*(getattr(self, each.name)[places] for each in fields(self)))

    def distances(self, values: Floats) -> Floats:
        return values - np.clip(values, self.low, self.high)

    def sample(self, limit: int) -> "Intervals":
        """About `limit` rows, each with the cost of those that it stands for. A rare class goes in whole."""
        if len(self.rows) <= limit:
            return self
        sides = sorted((np.flatnonzero(self.is_second == side) for side in (False, True)), key=len)
        few = min(len(sides[0]), limit // 2)
        taken = [
            own[seeded_subset(len(own), count)] for own, count in zip(sides, (few, limit - few), strict=True)
        ]
        factors = [len(own) / max(len(some), 1) for own, some in zip(sides, taken, strict=True)]
        sample = self.take(np.concatenate(taken))
        return replace(sample, costs=sample.costs * np.repeat(factors, list(map(len, taken))))


def solve_with_libsvm(
    features: Floats, targets: Floats, costs: Floats, kernel: Kernel, objective: Objective, announce: bool
) -> Solution:
    """On the kernel matrix φφᵀ. For the squared loss, each row has its own cost."""
    nodes = gram_nodes(len(features), lambda part: features[part] @ features[: part.stop].T)
    if objective.loss == "hinge":
        return solve(nodes, targets, kernel, objective, announce)
    with raised_diagonal(nodes, 0.5 / costs):
        return solve_hard_margin(
            nodes, targets, kernel, replace(objective, cost=float(costs.max())), announce
        )


def posterior_root(features: Floats, values: Floats, problem: Intervals) -> Floats:
    """R, with RᵀR the inverse Hessian in w and then b. `features` end with 1, and give the `values`."""
    is_held = (problem.distances(values) != 0) | np.isfinite(problem.high - problem.low)
    hessian = np.diag(np.r_[np.ones(features.shape[1] - 1), 1e-6])
    for part in batches(len(features), features.shape[1]):
        block = features[part][is_held[part]]
        block *= np.sqrt(2 * problem.costs[part][is_held[part], None])
        hessian += block.T @ block
    return inverse_root(hessian)


def solve_on_features(
    feature_map: FeatureMap, values: Floats, problem: Intervals, tolerance: float, run: RunTasks
) -> tuple[Floats, Floats]:
    """w and then b, and their `posterior_root`.

    Newton's method solves a sample. Its Hessian then guides L-BFGS over all rows, whose passes need no φ.
    """
    sample = problem.sample(DENSE_ROWS)
    features = feature_map.features(values[sample.rows], with_constant=True)
    start = solve_primal(features, sample.low, sample.high, sample.costs, tolerance)
    root = posterior_root(features, features @ start, sample)
    if sample is problem:
        return start, root
    del features
    parts = [problem.take(part) for part in batches(len(problem.rows), 1, _PART_ROWS)]
    shares = [shares_of(feature_map.axes, values[part.rows]) for part in parts]
    passes = iter(range(1, 10**9))

    def tasks(weights: Floats) -> Iterator[partial[tuple[float, Floats]]]:
        return (partial(_loss, feature_map, *part, weights) for part in zip(shares, parts, strict=True))

    def objective(steps: Floats) -> tuple[float, Floats]:
        done = next(passes)
        report(min(done, 9), 10, f"Pass {done} over {len(problem.rows):,} rows")
        weights = start + steps @ root
        losses, gradients = zip(*run(tasks(weights)), strict=True)
        gradient = np.sum(gradients, axis=0) + np.append(weights[:-1], 0)
        return float(sum(losses) + weights[:-1] @ weights[:-1] / 2), root @ gradient

    # A step of 1 is one posterior standard deviation, so this stops far within the noise.
    options = {"gtol": 100 * tolerance, "ftol": 0, "maxfun": _MAX_PASSES}
    found = scipy.optimize.minimize(
        objective, np.zeros(len(start)), method="L-BFGS-B", jac=True, options=options
    )
    return start + found.x @ root, root


def _loss(
    feature_map: FeatureMap, shares: list[Sparse], part: Intervals, weights: Floats
) -> tuple[float, Floats]:
    """Σ c_i d_i² over a part, and its gradient in w and b."""
    distances = part.distances(feature_map.tables(weights[:-1], weights[-1]).at(shares))
    slopes = 2 * part.costs * distances
    return float(slopes @ distances / 2), np.append(feature_map.summed(shares, slopes), slopes.sum())
