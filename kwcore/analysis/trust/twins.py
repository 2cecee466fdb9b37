"""Correlated features share an interaction, so a stable pair may only stand in for one of its twins."""

from functools import lru_cache

import numpy as np
from scipy import sparse

from kwcore.space.arrays import Floats, Ints, Matrix, dense, is_sparse, squared_norms

MIN_LIKENESS = 0.7
MAX_TWINS = 10


def find_twins(rows: Matrix, pairs: Ints, owners: Ints, wanted: Ints) -> list[Ints]:
    """For each of `pairs[wanted]`, the places in `pairs` of its twins, closest first.

    (a, b) and (c, d) are twins if |r(a, c) r(b, d)| is high: a feature, or both, is swapped for one
    that is correlated with it. Other levels of the same two columns are not twins.
    """
    rows = sparse.csc_array(rows) if is_sparse(rows) else rows - rows.mean(axis=0)
    count, means = rows.shape[0], dense(rows.mean(axis=0))
    spreads = np.sqrt(np.maximum(squared_norms(rows.T) / count - means**2, 0))
    spreads[spreads == 0] = np.inf

    @lru_cache(maxsize=200)
    def likeness(feature: int) -> Floats:
        covariances = dense(rows[:, [feature]])[:, 0] @ rows / count - means * means[feature]
        return np.asarray(np.abs(covariances) / spreads / spreads[feature])

    twins, columns = [], owners[pairs]
    for place in wanted:
        first, second = (likeness(int(feature))[pairs] for feature in pairs[place])
        alike = np.maximum(first[:, 0] * second[:, 1], first[:, 1] * second[:, 0])
        found = np.flatnonzero((alike >= MIN_LIKENESS) & (columns != columns[place]).any(axis=1))
        twins.append(found[np.argsort(-alike[found], kind="stable")[:MAX_TWINS]])
    return twins
