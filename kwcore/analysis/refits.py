"""The same SVM fitted again and again on random halves of its rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from kwcore.analysis.resampling import dealt, normal_scores, units_of
from kwcore.space.arrays import Floats, Ints, Matrix, batches, dense
from kwcore.space.kernels import Kernel
from kwcore.svm.nodes import Gram, Nodes, feature_nodes
from kwcore.svm.objective import Objective
from kwcore.svm.solver import check_size, solve

REFITS = 40
# A kernel matrix of this many rows takes 256 MB. Longer halves are thinned to it, which widens the bands.
MOST_REFIT_ROWS = 4000


def draw_halves(rows: Matrix, strata: Floats, seed: int) -> list[Ints]:
    """Random halves, each with half of every class."""
    random, (units, unit_strata) = np.random.default_rng(seed), units_of(rows, strata)
    halves = []
    for _ in range(REFITS):
        half = np.flatnonzero(dealt(unit_strata, 2, random)[units] == 0)
        if len(half) > MOST_REFIT_ROWS:
            members = [half[strata[half] == stratum] for stratum in np.unique(strata)]
            sizes = [max(1, len(own) * (MOST_REFIT_ROWS - 1) // len(half)) for own in members]
            drawn = [
                random.choice(own, size, replace=False) for own, size in zip(members, sizes, strict=True)
            ]
            half = np.sort(np.concatenate(drawn))
        halves.append(half)
    return halves


def refit_coefficients(
    rows: Matrix, answers: Floats, kernel: Kernel, objective: Objective, halves: list[Ints]
) -> Iterator[Floats]:
    """For each half, every row's coefficient c_i: zero unless it is a support vector there."""
    check_size(kernel, rows)
    for half, nodes in zip(halves, _nodes(rows, kernel, halves), strict=True):
        # C multiplies a sum over rows, so fewer rows need a larger C to mean the same model.
        own = replace(objective, cost=objective.cost * len(answers) / len(half))
        if own.svm_type == "nu-svc":
            smaller = min(answers[half].mean(), 1 - answers[half].mean())
            own = replace(own, nu=min(own.nu, 0.999 * 2 * smaller))
        solution = solve(nodes, answers[half], kernel, own)
        coefficients = np.zeros(len(answers))
        coefficients[half[solution.support]] = dense(solution.dual.coefficients)[0]
        yield coefficients


def on_normal_scores(rows: Matrix) -> Matrix:
    """Each feature's normal scores, moved and stretched to where the feature was, so that gamma still fits.

    Sparse rows keep their zeros, and a feature with two values stays as it is.
    """
    if not sparse.issparse(rows):
        scored = rows.copy()
        for feature in scored.T:
            if len(np.unique(feature)) > 2:
                scores = normal_scores(feature)
                feature[:] = feature.mean() + (scores - scores.mean()) * (feature.std() / scores.std())
        return scored
    scored = sparse.csc_array(rows, copy=True)
    scored.eliminate_zeros()
    for feature in np.flatnonzero(np.diff(scored.indptr) > 1):
        values = scored.data[scored.indptr[feature] : scored.indptr[feature + 1]]
        if values.min() < values.max():
            zeros = max(rows.shape[0] - len(values), 1)
            scores = normal_scores(np.append(values, 0.0), np.append(np.ones(len(values)), zeros))
            scores = scores[:-1] - scores[-1]
            values[:] = scores * (np.linalg.norm(values) / np.linalg.norm(scores))
    return scored.tocsr()


def _nodes(rows: Matrix, kernel: Kernel, halves: list[Ints]) -> Iterator[Nodes]:
    if rows.shape[0] <= MOST_REFIT_ROWS:
        whole = _filled(Gram(rows.shape[0]), kernel, rows)
        yield from (replace(whole, starts=whole.starts[half]) for half in halves)
    elif rows.shape[1] < 8:
        yield from (feature_nodes(rows[half]) for half in halves)
    else:
        gram = Gram(max(map(len, halves)))
        yield from (_filled(gram, kernel, rows[half]) for half in halves)


def _filled(gram: Gram, kernel: Kernel, rows: Matrix) -> Nodes:
    count = rows.shape[0]
    values = gram.values(count)
    for part in batches(count, count, 400_000):
        values[part] = kernel.matrix(rows[part], rows)
    return gram.nodes(count)
