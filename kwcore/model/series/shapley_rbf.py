"""Shapley values of an RBF model, whose kernel is a product with one factor a column.

With u_j the factor at the row, t_j at a background row and q_j(τ) = τ u_j + (1 − τ) t_j, column j
gets (u_j − t_j) ∫₀¹ Π_{h≠j} q_h dτ. A pair has both differences in front, and leaves both out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from kwcore.model.columns import Columns
from kwcore.model.series.kernel_parts import CACHED_CELLS, column_parts
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, Matrix, batches, dense, is_sparse, squared_norms
from kwcore.space.evaluation import KernelSum

STAGE = "Sharing out the decision value"
# The proven error of an integral is kept below the rounding error of a kernel value.
_ROUNDING = 2e-16
_USUAL_NODES = 10


@cache
def gauss_nodes(count: int) -> tuple[Floats, Floats]:
    """Points in (0, 1) and weights that integrate polynomials below degree 2 × count exactly."""
    points, weights = np.polynomial.legendre.leggauss(count)
    return (points + 1) / 2, weights / 2


@dataclass(frozen=True, eq=False)
class _Game:
    """Some support vectors, rows and background rows, on the columns where those rows can differ."""

    first_row: int
    players: Ints
    at_rows: Floats
    """players × vectors × rows"""
    at_background: Floats
    row_weights: Floats


def rbf_steps(
    decision: KernelSum, rows: Matrix, background: Matrix, columns: int, pair_columns: int
) -> float:
    """About how many operations the values take, with the pairs of `pair_columns` columns."""
    players = float(columns)
    if is_sparse(rows) and is_sparse(background):
        players = rows.nnz / max(rows.shape[0], 1) + background.nnz / background.shape[0]
    each = min(players / 2 + 1, _USUAL_NODES) * (players + min(players, pair_columns) ** 2 / 30)
    return float(each * rows.shape[0] * background.shape[0] * len(decision.coefficients))


def rbf_shapley(
    decision: KernelSum, rows: Matrix, background: Matrix, chosen: Columns, with_pairs: bool
) -> tuple[Floats, Floats]:
    """rows × chosen columns, and the pair indices of the one row if asked for."""
    everything = Columns(chosen.schema, np.arange(len(chosen.schema.inputs)))
    place_of = np.full(len(everything), -1)
    place_of[chosen.positions] = np.arange(len(chosen))
    values, pairs = np.zeros((rows.shape[0], len(chosen))), np.zeros((len(chosen) * with_pairs,) * 2)
    games = _sparse_games if is_sparse(rows) else _dense_games
    for game in games(decision, rows, background, everything):
        wanted = np.flatnonzero(place_of[game.players] >= 0)
        if not len(wanted):
            continue
        places = place_of[game.players[wanted]]
        for row in range(game.at_rows.shape[2]):
            own, shared = _integrate(game, row, wanted, with_pairs)
            values[game.first_row + row, places] += own
            if with_pairs:
                pairs[np.ix_(places, places)] += shared
    return values / background.shape[0], pairs / background.shape[0]


def _dense_games(decision: KernelSum, rows: Floats, background: Floats, columns: Columns) -> Iterator[_Game]:
    count = len(decision.coefficients)
    for part in batches(count, len(columns) * max(len(background), len(rows) // 20), CACHED_CELLS):
        report(part.start, count, STAGE)
        at_rows, at_background = (
            np.exp(-column_parts(decision.kernel, decision.vectors[part], some, columns.edges))
            for some in (rows, background)
        )
        yield _Game(0, columns.positions, at_rows, at_background, decision.coefficients[part])


def _sparse_games(decision: KernelSum, rows: Matrix, background: Matrix, columns: Columns) -> Iterator[_Game]:
    """A column that is zero in both rows gets nothing, and its factor is common to every coalition."""
    kernel, by_column, norms = (
        decision.kernel,
        sparse.csc_array(decision.vectors),
        squared_norms(decision.vectors),
    )
    for row in range(rows.shape[0]):
        for other in range(background.shape[0]):
            report(row * background.shape[0] + other, rows.shape[0] * background.shape[0], STAGE)
            both = sparse.vstack([rows[[row]], background[[other]]], format="csr")
            features = np.unique(both.indices)
            players, starts = np.unique(columns.schema.owners[features], return_index=True)
            ends, vectors = dense(both[:, features]), by_column[:, features].tocsr()
            row_weights = decision.coefficients * np.exp(
                -kernel.gamma_value * np.maximum(norms - squared_norms(vectors), 0)
            )
            for part in batches(len(row_weights), len(players), CACHED_CELLS):
                some, edges = dense(vectors[part]), np.append(starts, len(features))
                at_row, at_other = (np.exp(-column_parts(kernel, some, end[None], edges)) for end in ends)
                yield _Game(row, players, at_row, at_other, row_weights[part])


def _integrate(game: _Game, row: int, wanted: Ints, with_pairs: bool) -> tuple[Floats, Floats]:
    players = len(game.players)
    start = game.at_background.reshape(players, -1)
    change = (game.at_rows[:, :, row, None] - game.at_background).reshape(players, -1)
    row_weights = np.repeat(game.row_weights, game.at_background.shape[2])
    values, pairs = np.zeros(len(wanted)), np.zeros((len(wanted) * with_pairs,) * 2)
    factors = np.empty_like(start)
    some = slice(None) if len(wanted) == players else wanted
    for point, weight in zip(*gauss_nodes(_nodes_needed(start, change)), strict=True):
        np.multiply(change, point, out=factors)
        factors += start
        products = factors.prod(axis=0) * (weight * row_weights)
        ratios = factors[some]
        np.divide(change[some], ratios, out=ratios)
        values += ratios @ products
        if with_pairs:
            pairs += (ratios * products) @ ratios.T
    return values, pairs


def _nodes_needed(start: Floats, change: Floats) -> int:
    """Half as many nodes as factors are exact, but far fewer are usually exact to rounding.

    N nodes miss by (N!)⁴ / ((2N + 1) (2N)!³) times a derivative of order 2N, and that is at most
    Π top_j × (Σ |change_j| / top_j)^2N, where top_j is the larger end of factor j.
    """
    enough = (len(start) + 1) // 2
    if enough <= 5:
        return enough
    tops = np.maximum(start, start + change)
    slopes = np.abs(change)
    slopes /= tops
    nodes = np.arange(1, enough)
    constants = np.cumsum(np.log(nodes / (8.0 * (2 * nodes - 1) ** 2 * (2 * nodes + 1))))
    with np.errstate(divide="ignore"):
        heights, growths = np.log(tops.prod(axis=0)), 2 * np.log(slopes.sum(axis=0))
    for count, constant in enumerate(constants, start=1):
        if constant + (heights + count * growths).max() < np.log(_ROUNDING):
            return count
    return enough
