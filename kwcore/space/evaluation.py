"""The sum Σ c_i K(s_i, x). Every prediction of a kernel model is worked out here."""

from dataclasses import dataclass

import numpy as np

from kwcore.space.arrays import CELLS_AT_ONCE, Floats, Matrix, batches, dense, is_sparse
from kwcore.space.kernels import Kernel
from kwcore.space.quadratic import Quadratic, is_quadratic

# From here on it pays to sum a model of degree 2 into one matrix before scoring.
_MANY_ROWS = 10_000
_CACHED_CELLS = 500_000
_FEW_SUMS = 10


@dataclass(frozen=True, eq=False)
class KernelSum:
    """The parts of one such sum."""

    kernel: Kernel
    vectors: Matrix
    coefficients: Floats


def kernel_sums(kernel: Kernel, rows: Matrix, vectors: Matrix, coefficients: Matrix) -> Floats:
    """rows × sums, for `coefficients` that are sums × vectors."""
    sums = np.zeros((rows.shape[0], coefficients.shape[0]))
    is_narrow = not is_sparse(vectors) and sums.shape[1] * rows.shape[1] < vectors.shape[0]
    if is_quadratic(kernel) and is_narrow and len(sums) > _MANY_ROWS:
        for place, weights in enumerate(dense(coefficients)):
            sums[:, place] = Quadratic(kernel, vectors, weights).values(dense(rows))
        return sums
    coefficients = dense(coefficients) if sums.shape[1] <= _FEW_SUMS else coefficients
    # Each batch reads all vectors again, so a wide one takes more rows.
    cells = max(_CACHED_CELLS, 8 * (vectors.nnz if is_sparse(vectors) else vectors.size))
    for part in batches(len(sums), vectors.shape[0], min(cells, CELLS_AT_ONCE)):
        sums[part] = kernel.matrix(rows[part], vectors) @ coefficients.T
    return sums
