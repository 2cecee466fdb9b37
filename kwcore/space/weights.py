"""From a term's moment to its weight and its coefficient.

A term p of degree k has the multiplicity μ = k! / Π p_j!, and the moment M = Σ_i c_i e(s_i) s_i^p.
With a_k from the kernel's series:

    map          φ_p(x) = √(|a_k| μ) e(x) x^p
    weight       w_p    = √(|a_k| μ) sign(a_k) M
    coefficient  b_p    = a_k μ M,  so that  w_p φ_p(x) = b_p e(x) x^p

Each function takes a_k (one, or one a term), and terms of that degree as rows of feature numbers.
"""

import numpy as np

from kwcore.space.arrays import Floats, Ints
from kwcore.space.terms import multiplicity


def map_factors(a: float | Floats, terms: Ints) -> Floats:
    return np.sqrt(np.abs(coefficient_factors(a, terms)))


def weight_factors(a: float | Floats, terms: Ints) -> Floats:
    return np.asarray(np.sign(a) * map_factors(a, terms))


def coefficient_factors(a: float | Floats, terms: Ints) -> Floats:
    return np.broadcast_to(a * multiplicity(list(terms.T)), len(terms))
