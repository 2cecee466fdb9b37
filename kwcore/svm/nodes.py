"""Rows in LIBSVM's memory layout, built without a Python step for each value."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from kwcore.space.arrays import Floats, Ints, Matrix, batches
from kwcore.space.cores import spread
from kwcore.space.kernels import Kernel

NODE = np.dtype([("index", np.intc), ("value", np.float64)], align=True)
# A kernel matrix takes 16 bytes a cell: 1 GB at this size.
MOST_GRAM_ROWS = 8000
_CACHED_CELLS = 65_536
_STRIP_ROWS = 192


@dataclass(frozen=True, eq=False)
class Nodes:
    """`starts` holds the place in `buffer` where each row begins."""

    buffer: Matrix
    starts: Ints
    precomputed: bool = False


def feature_nodes(rows: Matrix) -> Nodes:
    count, width = rows.shape
    if not sparse.issparse(rows):
        grid = np.zeros((count, width + 1), dtype=NODE)
        grid["index"] = [*range(1, width + 1), -1]
        grid["value"][:, :width] = rows
        return Nodes(grid.ravel(), np.arange(count) * (width + 1))
    rows = sparse.csr_array(rows, copy=True)
    rows.sum_duplicates()  # LIBSVM needs ascending indices, each once
    buffer = np.zeros(rows.nnz + count, dtype=NODE)
    buffer["index"] = -1
    places = np.arange(rows.nnz) + np.repeat(np.arange(count), np.diff(rows.indptr))
    buffer["index"][places], buffer["value"][places] = rows.indices + 1, rows.data
    return Nodes(buffer, rows.indptr[:-1] + np.arange(count))


class Gram:
    """A kernel matrix for LIBSVM to look values up in. One buffer can be filled again and again."""

    def __init__(self, most_rows: int) -> None:
        # Lookup is by position. LIBSVM reads no index of a precomputed row, so none is written.
        self._buffer = np.empty(most_rows * (most_rows + 1), dtype=NODE)

    def values(self, count: int) -> Floats:
        """The count × count matrix, to be written into."""
        grid = self._buffer[: count * (count + 1)].reshape(count, count + 1)["value"]
        grid[:, 0] = np.arange(1, count + 1)
        return grid[:, 1:]

    def nodes(self, count: int) -> Nodes:
        return Nodes(self._buffer, np.arange(count) * (count + 1), precomputed=True)

    def fill(self, kernel: Kernel, pairwise: Floats) -> Nodes:
        values = self.values(len(pairwise))
        for part in batches(len(pairwise), len(pairwise), _CACHED_CELLS):
            values[part] = kernel.from_pairwise(pairwise[part])
        return self.nodes(len(pairwise))


def matrix_nodes(matrix: Floats) -> Nodes:
    """Nodes for a kernel matrix that is already at hand."""
    gram = Gram(len(matrix))
    gram.values(len(matrix))[:] = matrix
    return gram.nodes(len(matrix))


def best_nodes(kernel: Kernel, rows: Matrix) -> Nodes:
    """A kernel matrix from BLAS where that beats LIBSVM's own loops, else the rows themselves."""
    count, width = rows.shape
    if sparse.issparse(rows) or width < 32 or not 200 <= count <= MOST_GRAM_ROWS:
        return feature_nodes(rows)
    gram = Gram(count)
    values = gram.values(count)

    def fill(part: slice) -> None:
        # The matrix is symmetric, so each strip is worked out up to the diagonal only, and mirrored.
        strip = kernel.matrix(rows[part], rows[: part.stop])
        values[part, : part.stop] = strip
        values[: part.start, part] = strip[:, : part.start].T

    spread(fill, list(batches(count, 1, _STRIP_ROWS))[::-1])
    return gram.nodes(count)
