"""A control model, in which a product of two features cannot stand in for the curve of one.

Where features are skewed or correlated, a kernel that is poor at curves borrows products to bend a
main effect, and does so in every refit. The control takes normal scores, and has a free curve for each.
"""

import numpy as np
from scipy import sparse

from kwcore.analysis.trust.resampling import curve_map, normal_scores
from kwcore.space.arrays import Floats, Matrix, dense, is_sparse, seeded_subset, squared_norms
from kwcore.space.kernels import Kernel

CURVE_DEGREE = 7
# The curves together vary this many times as much as the model's own kernel.
CURVE_SHARE = 3.0
# Their variance times C is at least this, or a small C would flatten them along with the rest.
MIN_FREEDOM = 2.0


def control_rows(rows: Matrix, kernel: Kernel, cost: float) -> tuple[Matrix, Matrix]:
    """The rows as normal scores, and the map of their curves.

    Scores are stretched to the spread of their feature, so that the kernel's parameters still fit.
    """
    scored, curves = _of_sparse(rows) if is_sparse(rows) else _of_dense(rows)
    some = scored[seeded_subset(rows.shape[0], 500)]
    values = kernel.matrix(some, some)
    wanted = max(CURVE_SHARE * abs(values.diagonal().mean() - values.mean()), MIN_FREEDOM / cost)
    variance = squared_norms(curves).mean() - (dense(curves.mean(axis=0)) ** 2).sum()
    return scored, curves * np.sqrt(wanted / variance)


def _of_dense(rows: Floats) -> tuple[Floats, Floats]:
    scored, curves = rows.copy(), []
    for feature in scored.T:
        if len(np.unique(feature)) > 2:
            scores = normal_scores(feature)
            feature[:] = scores * (feature.std() / scores.std())
            curves.append(curve_map(scores, CURVE_DEGREE))
        else:
            curves.append((feature == feature[0])[:, None].astype(np.float64))
    # A product of features that are off centre would carry their main effects too.
    return scored - scored.mean(axis=0), np.hstack(curves)


def _of_sparse(rows: Matrix) -> tuple[Matrix, Matrix]:
    """Scores and curves are shifted so that zeros stay zeros."""
    scored = sparse.csc_array(rows, copy=True)
    scored.eliminate_zeros()
    # Columns: the score of each stored value, and of a zero in its feature.
    ranks = np.tile([1.0, -1.0], (scored.nnz, 1))
    for feature in np.flatnonzero(np.diff(scored.indptr) > 1):
        own = slice(*scored.indptr[feature : feature + 2])
        values = scored.data[own]
        if values.min() < values.max():
            repeats = np.append(np.ones(len(values)), max(rows.shape[0] - len(values), 1))
            scores = normal_scores(np.append(values, 0.0), repeats)
            ranks[own, 0], ranks[own, 1] = scores[:-1], scores[-1]
            shifted = scores[:-1] - scores[-1]
            values[:] = shifted * (np.linalg.norm(values) / np.linalg.norm(shifted))
    mapped = curve_map(ranks[:, 0], CURVE_DEGREE) - curve_map(ranks[:, 1], CURVE_DEGREE)
    curves = [sparse.csc_array((part, scored.indices, scored.indptr), rows.shape) for part in mapped.T.copy()]
    return scored.tocsr(), sparse.hstack(curves, format="csr")
