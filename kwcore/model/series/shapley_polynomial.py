"""Shapley values of a polynomial model, without forming its terms.

Let δ_j = g s_j·(x_j − z_j) be what column j adds to r + g s·z on the way from background row z to
row x. The kernel is d! times the coefficient of ε^d in exp(ε (r + g s·z)) Π_j exp(ε δ_j): a product,
as for RBF. With w(y) = 1 + τ (e^y − 1) and h(y) = (e^y − 1) / w(y), column j gets that coefficient of

    ∫₀¹ h(ε δ_j) G dτ,  where  G = exp(ε (r + g s·z)) Π_l w(ε δ_l),

and a pair has two factors h. G needs only the sums Σ_l δ_l^k, which are matrix products.
"""

import math
from dataclasses import dataclass

import numpy as np

from kwcore.errors import InputError
from kwcore.model.columns import Columns
from kwcore.model.series.shapley_rbf import STAGE, gauss_nodes
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, Matrix, batches, dense, is_sparse, side_by_side
from kwcore.space.evaluation import KernelSum

# The series of h cancels against G by a factor of up to d! / π^d: 5e4 at this degree.
HIGHEST_DEGREE = 15
_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class _Moves:
    """δ_j at background row b and vector i is the one non-zero steps[b, k] slopes[i, k] that j owns."""

    steps: Matrix
    slopes: Matrix
    owners: Ints


def polynomial_steps(decision: KernelSum, rows: Matrix, background: Matrix, pair_features: int) -> float:
    """About how many operations the values take, with the pairs of `pair_features` features."""
    degree, vectors = decision.kernel.last_degree or 1, decision.vectors
    width = vectors.nnz / max(vectors.shape[0], 1) * 10 if is_sparse(vectors) else vectors.shape[1]
    each = (
        degree**3 / 4 + degree * width / 15 + degree * (degree - 1) * (pair_features + pair_features**2 / 60)
    )
    return float(each * rows.shape[0] * background.shape[0] * vectors.shape[0])


def polynomial_shapley(
    decision: KernelSum, rows: Matrix, background: Matrix, chosen: Columns, with_pairs: bool
) -> tuple[Floats, Floats]:
    """rows × chosen columns, and the pair indices of the one row if asked for."""
    kernel, degree = decision.kernel, decision.kernel.last_degree or 1
    if degree > HIGHEST_DEGREE:
        raise InputError(
            f"At degree {degree}, rounding would spoil the Shapley values; "
            f"lower the degree to {HIGHEST_DEGREE} or less, or use the waterfall of terms."
        )
    place_of = np.full(len(chosen.schema.inputs), -1)
    place_of[chosen.positions] = np.arange(len(chosen))
    values, pairs = np.zeros((rows.shape[0], len(chosen))), np.zeros((len(chosen) * with_pairs,) * 2)
    count = len(decision.coefficients)
    for part in batches(count, background.shape[0] * degree, 4 * _CELLS):
        vectors, row_weights = decision.vectors[part] * kernel.gamma_value, decision.coefficients[part]
        start = dense(background @ vectors.T) + kernel.offset
        for row in range(rows.shape[0]):
            report(part.start * rows.shape[0] + row * len(row_weights), count * rows.shape[0], STAGE)
            moves = _moves(vectors, rows[[row]], background, chosen)
            places = place_of[moves.owners]
            wanted = np.flatnonzero(places >= 0)
            own, shared = _integrate(moves, start, row_weights, degree, wanted, with_pairs)
            np.add.at(values[row], places[wanted], own)
            if with_pairs:
                np.add.at(pairs, np.ix_(places[wanted], places[wanted]), shared)
    return values / background.shape[0], pairs / background.shape[0]


def _moves(vectors: Matrix, row: Matrix, background: Matrix, chosen: Columns) -> _Moves:
    owners, widths = chosen.schema.owners, np.bincount(chosen.schema.owners)
    steps = row[np.zeros(background.shape[0], dtype=np.int64)] - background
    single = np.flatnonzero(widths[owners] == 1)
    if is_sparse(steps):
        single = np.intersect1d(single, steps.indices)
    moves = [(steps[:, single], vectors[:, single], owners[single])]
    # A categorical column moves in one of a few ways: one for each level in the background.
    for column in np.flatnonzero(widths > 1):
        own = np.flatnonzero(owners == column)
        _, firsts, way = np.unique(dense(background[:, own]), axis=0, return_index=True, return_inverse=True)
        slopes = vectors[:, own] @ steps[firsts][:, own].T
        moves.append((np.eye(len(firsts))[way], slopes, np.full(len(firsts), column)))
    all_steps, all_slopes, all_owners = zip(*moves, strict=True)
    join = side_by_side if is_sparse(steps) else np.hstack
    return _Moves(join(all_steps), join(all_slopes), np.hstack(all_owners))


def _integrate(
    moves: _Moves, start: Floats, row_weights: Floats, degree: int, wanted: Ints, with_pairs: bool
) -> tuple[Floats, Floats]:
    steps, slopes = _powers(moves.steps, degree), _powers(moves.slopes, degree)
    sums = {k: dense(steps[k] @ slopes[k].T) for k in range(1, degree)}
    points, weights = gauss_nodes((degree + 1) // 2)
    h = np.array([_h_series(point, degree) for point in points])
    g = np.zeros((degree, len(points), *start.shape))
    for node, point in enumerate(points):
        # G' = G (log G)' gives each coefficient from those before it.
        logs = {
            k: start + point * s if k == 1 else point * (1 - point) * h[node, k - 1] * s
            for k, s in sums.items()
        }
        g[0, node] = math.factorial(degree) * weights[node] * row_weights
        for n in range(1, degree):
            for k in range(1, n + 1):
                g[n, node] += logs[k] * g[n - k, node]
            g[n, node] /= n

    values, pairs = np.zeros(len(moves.owners)), np.zeros((len(wanted) * with_pairs,) * 2)
    for p in range(1, degree + 1):
        values += dense((steps[p] * (np.tensordot(h[:, p], g[degree - p], 1) @ slopes[p])).sum(axis=0))
    if with_pairs and degree > 1 and len(wanted):
        some_steps, some_slopes = dense(moves.steps[:, wanted]), dense(moves.slopes[:, wanted])
        for part in batches(len(some_steps), some_slopes.size, _CELLS):
            deltas = _powers((some_steps[part, None] * some_slopes).reshape(-1, len(wanted)), degree - 1)
            for p in range(1, degree):
                partners = sum(
                    np.tensordot(h[:, p] * h[:, q], g[degree - p - q, :, part], 1).reshape(-1, 1) * deltas[q]
                    for q in range(1, degree - p + 1)
                )
                pairs += deltas[p].T @ partners
    return values[wanted], pairs


def _h_series(point: float, degree: int) -> Floats:
    """The Taylor coefficients of h, from h = (e^y − 1) (1 − τ h)."""
    series = np.zeros(degree + 1)
    for n in range(1, degree + 1):
        series[n] = 1 / math.factorial(n) - point * sum(
            series[n - k] / math.factorial(k) for k in range(1, n)
        )
    return series


def _powers(base: Matrix, last: int) -> dict[int, Matrix]:
    powers = {1: base}
    for k in range(2, last + 1):
        powers[k] = powers[k - 1] * base
    return powers
