"""Every kernel is a function of a sum over columns: of g‖x − s‖² for RBF, of g x·s for the others."""

import numpy as np
from scipy import sparse

from kwcore.space.arrays import Floats, Ints, Matrix, is_sparse
from kwcore.space.kernels import Kernel

# An RBF part is capped here, which moves a kernel value by less than 1e-43. In return a part can
# be taken out of a sum, or its factor out of a product, without cancellation or 0 / 0.
FARTHEST = 100.0
CACHED_CELLS = 40_000


def column_parts(kernel: Kernel, vectors: Floats, rows: Floats, edges: Ints) -> Floats:
    """columns × vectors × rows. Column k holds the features from edges[k] to edges[k + 1]."""
    widths = np.diff(edges)
    left, right = (np.ascontiguousarray(side[:, edges[:-1]].T) for side in (vectors, rows))
    if kernel.is_radial:
        parts = left[:, :, None] - right[:, None, :]
        with np.errstate(over="ignore"):
            parts *= parts
    else:
        parts = left[:, :, None] * right[:, None, :]
    for column in np.flatnonzero(widths > 1):
        own = slice(edges[column], edges[column + 1])
        parts[column] = kernel.pairwise(vectors[:, own], rows[:, own])
    parts *= kernel.gamma_value
    return np.minimum(parts, FARTHEST, out=parts) if kernel.is_radial else parts


def other_parts(kernel: Kernel, vectors: Matrix, rows: Matrix, features: Ints) -> Floats:
    """vectors × rows: the sum of the parts of everything but `features`."""
    others = np.setdiff1d(np.arange(rows.shape[1]), features, assume_unique=True)
    if not len(others):
        return np.zeros((vectors.shape[0], rows.shape[0]))
    if is_sparse(rows):
        vectors = sparse.csr_array(vectors)
    # RBF distances are centred on the right side, where the vectors are safe from a wild row.
    return np.ascontiguousarray(kernel.gamma_value * kernel.pairwise(rows[:, others], vectors[:, others]).T)
