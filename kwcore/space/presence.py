"""Features that are 0 or 1, as words are. Then x² = x, so terms that differ only in such powers are one.

A term of degree k with t of them stands for every term of degree K ≥ k that raises those to powers.
Their coefficients add up to that of the one term, if in its a_k μ M the a_k is replaced by

    Σ_K a_K · K! / (k! (K − k + t)!) · (the ways to deal K − k + t factors to t of them, none left out).
"""

import math

import numpy as np
from scipy import special

from kwcore.space.arrays import Floats, Ints, Mask


def folded_series(series: Floats) -> Floats:
    """What replaces a_k, by k and t."""
    folded = np.zeros((len(series), len(series)))
    folded[:, 0] = series
    for k in range(1, len(series)):
        for t in range(1, k + 1):
            for extra in np.flatnonzero(series[k:]).tolist():
                ways = math.factorial(t) * special.stirling2(extra + t, t, exact=True)
                folded[k, t] += series[k + extra] * (
                    math.perm(k + extra, extra) * ways / math.factorial(extra + t)
                )
    return folded


def repeats_a_binary(terms: Ints, binary: range) -> Mask:
    """Which terms hold one of the `binary` features, which are the last, more than once."""
    return np.asarray(((terms[:, 1:] == terms[:, :-1]) & (terms[:, 1:] >= binary.start)).any(axis=1))
