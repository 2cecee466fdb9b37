"""Rows in LIBSVM's memory layout, built without a Python step for each value."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy import sparse

from kwcore.space.arrays import Floats, Ints, Matrix, batches, is_sparse
from kwcore.space.cores import spread
from kwcore.space.kernels import Kernel

NODE = np.dtype([("index", np.intc), ("value", np.float64)], align=True)
# A kernel matrix takes 8 bytes a cell: 512 MB at this size.
MAX_GRAM_ROWS = 8000
_STRIP_ROWS = 128  # even, so that a strip never parts two rows that share their nodes


@dataclass(frozen=True, eq=False)
class Nodes:
    """`starts` holds the byte of `buffer` where each row begins."""

    buffer: np.typing.NDArray[np.generic]
    starts: Ints
    precomputed: bool = False


def feature_nodes(rows: Matrix) -> Nodes:
    count, width = rows.shape
    if not is_sparse(rows):
        grid = np.zeros((count, width + 1), dtype=NODE)
        grid["index"] = [*range(1, width + 1), -1]
        grid["value"][:, :width] = rows
        return Nodes(grid.ravel(), np.arange(count) * grid.strides[0])
    rows = sparse.csr_array(rows, copy=True)
    rows.sum_duplicates()  # LIBSVM needs ascending indices, each once
    buffer = np.zeros(rows.nnz + count, dtype=NODE)
    buffer["index"] = -1
    places = np.arange(rows.nnz) + np.repeat(np.arange(count), np.diff(rows.indptr))
    buffer["index"][places], buffer["value"][places] = rows.indices + 1, rows.data
    return Nodes(buffer, (rows.indptr[:-1] + np.arange(count)) * NODE.itemsize)


def gram_nodes(count: int, strip: Callable[[slice], Floats]) -> Nodes:
    """A kernel matrix for LIBSVM to look values up in.

    It is symmetric, so `strip(rows)` gives those rows up to the diagonal only, and they are mirrored.
    """
    # LIBSVM looks values up by position and reads no index. So two rows share their nodes, each
    # keeping its values where the other's indices would be. A row's first value is its number.
    grid = np.empty(((count + 1) // 2, count + 2, 2))
    pair, side = np.divmod(np.arange(count), 2)
    grid[pair, 1, side] = np.arange(1, count + 1)

    def fill(part: slice) -> None:
        lower, above = strip(part), part.start // 2
        for parity in (0, 1):
            values, own = grid[:, 2:, parity], lower[parity::2]
            values[above : above + len(own), : part.stop] = own
            values[:above, part] = lower[:, parity : part.start : 2].T

    spread(fill, list(batches(count, 1, _STRIP_ROWS))[::-1])
    return Nodes(grid, pair * grid.strides[0] + (side + 1) * grid.itemsize, precomputed=True)


@contextmanager
def raised_diagonal(nodes: Nodes, amounts: Floats) -> Iterator[None]:
    """Add `amounts` to the diagonal of a kernel matrix for a while. It is too large to copy."""
    assert nodes.precomputed
    grid, rows = cast(Floats, nodes.buffer), np.arange(len(amounts))
    places = rows // 2, rows + 2, rows % 2
    diagonal = grid[places]
    grid[places] = diagonal + amounts
    try:
        yield
    finally:
        grid[places] = diagonal


def pairwise_nodes(kernel: Kernel, pairwise: Floats) -> Nodes:
    return gram_nodes(len(pairwise), lambda part: kernel.from_pairwise(pairwise[part, : part.stop]))


def kernel_nodes(kernel: Kernel, rows: Matrix) -> Nodes:
    return gram_nodes(rows.shape[0], lambda part: kernel.matrix(rows[part], rows[: part.stop]))


def matrix_pays(rows: Matrix) -> bool:
    """Whether a kernel matrix from a matrix product beats LIBSVM's own loops."""
    return bool(rows.shape[1] >= 32 and 200 <= rows.shape[0] <= MAX_GRAM_ROWS)
