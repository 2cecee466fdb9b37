"""What each degree of a kernel's series contributes, found without forming any term."""

from collections.abc import Iterator

import numpy as np

from kwcore.space.arrays import Floats, Matrix, batches, dense
from kwcore.space.kernels import Kernel

_CACHED_CELLS = 250_000


def sums_by_degree(
    kernel: Kernel, rows: Matrix, vectors: Matrix, coefficients: Floats, degree: int
) -> Floats:
    """Entry [k, x] is Σ w_p φ_p(x) over the terms p of degree k."""
    row_weights = coefficients * kernel.envelope(vectors)
    sums = np.zeros((degree + 1, rows.shape[0]))
    with np.errstate(over="ignore", invalid="ignore"):
        for part in batches(rows.shape[0], vectors.shape[0], _CACHED_CELLS):
            sums[0, part] = row_weights.sum()
            for k, powers in enumerate(_powers(dense(rows[part] @ vectors.T), degree), start=1):
                sums[k, part] = powers @ row_weights
        return np.asarray(kernel.series(degree)[:, None] * sums * kernel.envelope(rows))


def norms_by_degree(kernel: Kernel, vectors: Matrix, coefficients: Floats, degree: int) -> Floats:
    """Σ w_p² over the terms of each degree, for a kernel that has a norm."""
    return np.maximum(sums_by_degree(kernel, vectors, vectors, coefficients, degree) @ coefficients, 0)


def _powers(base: Floats, last: int) -> Iterator[Floats]:
    power = base.copy()
    for k in range(1, last + 1):
        yield power
        if k < last:
            power *= base
