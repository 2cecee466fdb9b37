"""A tile is a rectangle of terms whose sums over rows are one matrix product."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from scipy import sparse

from kwcore.space.arrays import Floats, Ints, Mask, Matrix, batches, dense, is_sparse, scale_rows
from kwcore.space.cores import blas_threads, spread
from kwcore.space.terms import multiplicity

_SPARSE_ROW_CELLS = 400
# Its square roots cost the last digit, which only a wide product repays.
_WORTH_SYMMETRY = 64


@dataclass(frozen=True, eq=False)
class Tile:
    """The terms head × shared × tail, for every head and tail or only at the places in `pattern`.

    Arrays with a value a term are flat, in row-major or `pattern` order.
    """

    heads: Ints
    shared: tuple[int, ...]
    tails: Ints
    pattern: tuple[Ints, Ints] | None = None

    def __len__(self) -> int:
        return len(self.heads) * len(self.tails) if self.pattern is None else len(self.pattern[0])

    @property
    def degree(self) -> int:
        return int(self.heads.shape[1] + len(self.shared) + self.tails.shape[1])

    def times(self, column: int) -> "Tile":
        """Each term multiplied by one more feature."""
        return replace(self, shared=(*self.shared, column))

    def only(self, kept: Mask) -> "Tile":
        """Of a tile with a pattern."""
        assert self.pattern is not None
        return replace(self, pattern=(self.pattern[0][kept], self.pattern[1][kept]))

    def terms(self, places: Ints) -> Ints:
        if self.pattern is None:
            head, tail = np.divmod(places, len(self.tails))
        else:
            head, tail = self.pattern[0][places], self.pattern[1][places]
        shared = np.tile(np.array(self.shared, dtype=np.int64), (len(places), 1))
        terms = np.hstack([self.heads[head], shared, self.tails[tail]])
        return terms if (terms[:, 1:] >= terms[:, :-1]).all() else np.sort(terms, axis=1)

    def multiplicities(self) -> Floats:
        shared = [np.array(column) for column in self.shared]
        if self.pattern is None:
            factors = [*shared, *self.heads.T[:, :, None], *self.tails.T[:, None, :]]
            return np.broadcast_to(multiplicity(factors), (len(self.heads), len(self.tails))).ravel()
        return multiplicity([*shared, *self.heads[self.pattern[0]].T, *self.tails[self.pattern[1]].T])

    def moments(self, rows: Matrix, row_weights: Floats) -> Floats:
        """Σ_i row_weights_i rows_i^p for each term p."""
        total: Matrix = None
        for part, heads, shared, tails in self._factors(rows):
            scale = row_weights[part] * shared
            if self.heads is self.tails and len(self.heads) >= _WORTH_SYMMETRY and not is_sparse(heads):
                product = _symmetric_product(heads, scale)
            elif heads.shape[1] <= tails.shape[1]:
                product = scale_rows(heads, scale).T @ tails
            else:
                product = heads.T @ scale_rows(tails, scale)
            total = product if total is None else total + product
        if total is None:
            return np.zeros(len(self))
        if self.pattern is None:
            return dense(total).ravel()
        if not is_sparse(total):
            return np.asarray(total.take(self.pattern[0] * total.shape[1] + self.pattern[1]))
        total = sparse.csr_array(total)
        total.sum_duplicates()  # sorted rows are searched by bisection
        return dense(total[self.pattern]).ravel()

    def evaluate(self, rows: Matrix, coefficients: Floats) -> Floats:
        """Σ_p coefficients_p row^p for each row."""
        shape = (len(self.heads), len(self.tails))
        grid: Matrix
        if self.pattern is None:
            grid = coefficients.reshape(shape)
        else:
            grid = sparse.csr_array((coefficients, self.pattern), shape=shape)
            grid = grid if is_sparse(rows) else dense(grid)
        values = np.zeros(rows.shape[0])
        for part, heads, shared, tails in self._factors(rows):
            values[part] = shared * _sandwich(heads, grid, tails)
        return values

    def _factors(self, rows: Matrix) -> Iterator[tuple[slice, Matrix, Floats, Matrix]]:
        for part in batches(
            rows.shape[0], _SPARSE_ROW_CELLS if is_sparse(rows) else len(self.heads) + len(self.tails)
        ):
            some = rows if part.stop - part.start == rows.shape[0] else rows[part]
            columns = [dense(some[:, [j]])[:, 0] if is_sparse(rows) else some[:, j] for j in self.shared]
            shared = reduce(np.multiply, columns) if columns else np.ones(some.shape[0])
            yield part, products(some, self.heads), shared, products(some, self.tails)


def _sandwich(heads: Matrix, grid: Matrix, tails: Matrix) -> Floats:
    """head · grid · tail for each row."""
    if grid.shape[0] == 1:
        return dense(heads)[:, 0] * dense(tails @ dense(grid)[0])
    # A sparse row that holds a common feature meets a whole row of the grid, so its product is not sparse.
    reach = (heads != 0) @ np.diff(grid.indptr) if is_sparse(grid) else np.zeros(0)
    values = np.zeros(heads.shape[0])
    for part in batches(len(values), int(reach.max(initial=0))):
        values[part] = np.asarray(((heads[part] @ grid) * tails[part]).sum(axis=1)).ravel()
    return values


def _symmetric_product(rows: Floats, row_weights: Floats) -> Floats:
    """rowsᵀ diag(row_weights) rows. BLAS does half the work for a matrix times its own transpose."""
    order = np.argsort(row_weights < 0, kind="stable")

    def summed(share: Ints) -> Floats:
        rooted = rows[share]
        rooted *= np.sqrt(np.abs(row_weights[share]))[:, None]
        positive, negative = np.split(rooted, [np.count_nonzero(row_weights[share] >= 0)])
        product = positive.T @ positive
        if len(negative):
            product -= negative.T @ negative
        return np.asarray(product)

    first, *others = spread(summed, np.array_split(order, min(blas_threads(), 2)))
    for other in others:
        first += other
    return first


def products(rows: Matrix, terms: Ints) -> Matrix:
    """row^p, with a column for each term p."""
    if terms.shape[1] == 0:
        return np.ones((rows.shape[0], len(terms)))
    result = _columns(rows, terms[:, 0])
    for factor in terms.T[1:]:
        result = result * _columns(rows, factor)
    return result


def _columns(rows: Matrix, columns: Ints) -> Matrix:
    if len(columns) and columns[-1] - columns[0] + 1 == len(columns) and (columns[1:] > columns[:-1]).all():
        whole = len(columns) == rows.shape[1]
        return rows if whole else rows[:, columns[0] : columns[-1] + 1]  # a view, not a copy
    return rows[:, columns]
