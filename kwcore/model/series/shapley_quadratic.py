"""Shapley values at degree 2 or less, in closed form.

On the way from a background row z to the row x, a feature gets its own step times the slope half way:
(x_j − z_j) (∇f(x) + ∇f(z))_j / 2. So the whole background enters through three averages.
"""

import numpy as np

from kwcore.model.columns import Columns
from kwcore.model.series.shapley_rbf import STAGE
from kwcore.progress import report
from kwcore.space.arrays import Floats, Matrix, batches, dense
from kwcore.space.evaluation import KernelSum
from kwcore.space.quadratic import Quadratic


def quadratic_shapley(decision: KernelSum, rows: Matrix, background: Matrix, chosen: Columns) -> Floats:
    """rows × chosen columns."""
    function = Quadratic(decision.kernel, decision.vectors, decision.coefficients)
    count, cells = background.shape[0], max(decision.vectors.shape)
    middle = dense(background.mean(axis=0)).ravel()
    mean_slope, covariance = np.zeros((2, len(middle)))
    for part in batches(count, cells):
        slopes = function.gradients(background[part])
        mean_slope += slopes.sum(axis=0) / count
        covariance += ((dense(background[part]) - middle) * slopes).sum(axis=0) / count
    values = np.zeros((rows.shape[0], len(chosen)))
    for part in batches(rows.shape[0], cells):
        report(part.start, rows.shape[0], STAGE)
        shares = (dense(rows[part]) - middle) * (function.gradients(rows[part]) + mean_slope) - covariance
        values[part] = np.add.reduceat(shares[:, chosen.features], chosen.edges[:-1], axis=1) / 2
    return values
