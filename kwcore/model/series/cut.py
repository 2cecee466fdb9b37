"""Where to cut a series, and the limit on how much is expanded."""

import numpy as np

from kwcore.errors import InputError
from kwcore.model.check import GOOD_FIT, checked_rows, r_squared
from kwcore.model.model import Model
from kwcore.space.arrays import is_sparse
from kwcore.space.evaluation import KernelSum, kernel_sums
from kwcore.space.series import sums_by_degree
from kwcore.space.summation import product_count, term_count

DEFAULT_CUT_TERMS = 1_000_000
HIGHEST_DEFAULT_CUT = 30

MAX_TERMS = 2_000_000_000
MAX_DENSE_PRODUCTS = 5e12
MAX_SPARSE_PRODUCTS = 1e9


def default_cut(model: Model, decision: KernelSum) -> int:
    """The lowest degree from 2 that fits the model well, or else the best one within the term budget."""
    counts = np.cumsum([float(count) for count in _term_counts(decision, HIGHEST_DEFAULT_CUT)])
    highest = max(2, int(np.searchsorted(counts, DEFAULT_CUT_TERMS, side="right")) - 1)
    if highest == 2:
        return 2
    rows = checked_rows(model)
    exact = kernel_sums(decision.kernel, rows, decision.vectors, decision.coefficients[None])[:, 0]
    sums = sums_by_degree(decision.kernel, rows, decision.vectors, decision.coefficients, highest)
    with np.errstate(invalid="ignore", over="ignore"):
        fits = np.array([r_squared(exact, partial) for partial in np.cumsum(sums, axis=0)[2:]])
    if fits.max() <= 0:
        return 2  # more terms would only be more noise
    return 2 + int(np.argmax(fits >= min(GOOD_FIT, fits.max())))


def degrees_with_terms(decision: KernelSum, cut: int) -> list[int]:
    with np.errstate(over="ignore", invalid="ignore"):
        return [int(degree) for degree in np.flatnonzero(decision.kernel.series(cut))]


def require_affordable(decision: KernelSum, cut: int) -> None:
    degrees = degrees_with_terms(decision, cut)
    terms = sum(term_count(decision.vectors, degree) for degree in degrees)
    products = sum(product_count(decision.vectors, degree) for degree in degrees)
    are_sparse = is_sparse(decision.vectors)
    max_products = MAX_SPARSE_PRODUCTS if are_sparse else MAX_DENSE_PRODUCTS
    if terms > MAX_TERMS or products > max_products:
        vectors, features = decision.vectors.shape
        raise InputError(
            f"Degree {cut} on {features:,} features has {'up to ' if are_sparse else ''}{terms:,} terms, "
            f"over {vectors:,} support vectors. The limit is {MAX_TERMS:,} terms and {max_products:.0e} "
            "products of a term and a vector; lower the degree or select fewer features."
        )


def _term_counts(decision: KernelSum, cut: int) -> list[int]:
    degrees = degrees_with_terms(decision, cut)
    return [term_count(decision.vectors, k) if k in degrees else 0 for k in range(cut + 1)]
