"""Array types, and the few operations that differ between dense and sparse rows."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = sparse.csr_array
Matrix: TypeAlias = Floats | Sparse

CELLS_AT_ONCE = 4_000_000


def is_sparse(matrix: object) -> TypeGuard[Sparse]:
    return bool(sparse.issparse(matrix))


def dense(matrix: Matrix) -> Floats:
    return np.asarray(matrix.toarray() if is_sparse(matrix) else matrix, dtype=np.float64)


def squared_norms(rows: Matrix) -> Floats:
    if is_sparse(rows):
        return np.asarray(rows.multiply(rows).sum(axis=1), dtype=np.float64).ravel()
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def scale_rows(rows: Matrix, factors: Floats) -> Matrix:
    if is_sparse(rows):
        return sparse.csr_array(rows.multiply(factors[:, None]))
    return rows * factors[:, None]


def side_by_side(parts: Sequence[Matrix]) -> Sparse:
    return sparse.csr_array(sparse.hstack([sparse.csr_array(part) for part in parts], format="csr"))


def batches(count: int, cells_each: int, cells: int = CELLS_AT_ONCE) -> Iterator[slice]:
    """Cut `count` items into runs of about `cells` numbers, to bound memory."""
    size = max(1, cells // max(cells_each, 1))
    for start in range(0, count, size):
        yield slice(start, min(start + size, count))


def seeded_subset(count: int, limit: int, seed: int = 0) -> Ints:
    """All positions below `count`, or `limit` of them drawn at random, in order."""
    if count <= limit:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, limit, replace=False))


def rounded(values: ArrayLike) -> Floats:
    """To the power of ten that leaves their range three digits."""
    numbers = np.asarray(values, dtype=np.float64)
    known = numbers[np.isfinite(numbers)]
    spread = (np.ptp(known) or abs(known[0]) or 1) if len(known) else 1
    return np.round(numbers, 2 - int(np.floor(np.log10(spread))))
