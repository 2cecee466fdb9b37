"""A linear SVM with squared loss on dense rows, by Newton's method.

It minimises ½‖u‖² + Σ c_i d_i², where d_i is the distance of u·x_i + b from the interval where it belongs.
That is LIBLINEAR's problem with a free intercept. Its steps go row by row; these are matrix products.
Keerthi and DeCoste (2005), A modified finite Newton method for fast solution of large scale linear SVMs.
"""

import numpy as np

from kwcore.space.arrays import Floats, batches

_MAX_STEPS = 100
_MAX_HALVINGS = 30


def solve_primal(rows: Floats, low: Floats, high: Floats, costs: Floats, tolerance: float) -> Floats:
    """u, then b. The last column of `rows` must be 1."""
    width = rows.shape[1]
    penalty = np.r_[np.ones(width - 1), 1e-10]
    weights, values = np.zeros(width), np.zeros(len(rows))
    hessian, outside, first_slope = np.diag(penalty), np.zeros(len(rows), dtype=bool), 0.0

    def objective(weights: Floats, values: Floats) -> float:
        return float(penalty @ weights**2 / 2 + costs @ (values - np.clip(values, low, high)) ** 2)

    for _ in range(_MAX_STEPS):
        distances = values - np.clip(values, low, high)
        # Only rows that cross the end of their interval change the Hessian.
        for sign, crossed in ((1, (distances != 0) & ~outside), (-1, (distances == 0) & outside)):
            places = np.flatnonzero(crossed)
            for part in batches(len(places), width):
                block = rows[places[part]]
                block *= np.sqrt(2 * costs[places[part], None])
                hessian += sign * (block.T @ block)
        outside = distances != 0
        gradient = penalty * weights + 2 * (costs * distances) @ rows
        step = -np.linalg.solve(hessian, gradient)
        slope = float(gradient @ step)
        first_slope = first_slope or slope
        before = objective(weights, values)
        if -slope <= tolerance**2 * min(-first_slope, before):
            break
        moves, length = rows @ step, 1.0
        for _ in range(_MAX_HALVINGS):
            if objective(weights + length * step, values + length * moves) <= before + length * slope / 100:
                break
            length /= 2
        weights, values = weights + length * step, values + length * moves
    return weights
