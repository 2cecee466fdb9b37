"""Where to cut a series, and the limit on how much is expanded."""

import numpy as np

from kwcore.errors import InputError
from kwcore.model.model import Decision, Model
from kwcore.space.arrays import Floats, Matrix, is_sparse, seeded_subset
from kwcore.space.series import sums_by_degree
from kwcore.space.summation import product_count, term_count

GOOD_FIT = 0.99
DEFAULT_CUT_TERMS = 1_000_000
HIGHEST_DEFAULT_CUT = 30
MAX_CHECKED_ROWS = 2000

MAX_TERMS = 2_000_000_000
MAX_DENSE_PRODUCTS = 5e12
MAX_SPARSE_PRODUCTS = 1e9


def checked_rows(model: Model, decision: Decision) -> Matrix:
    """The scaled rows on which an expansion is compared with its model."""
    rows = decision.vectors if model.reference is None else model.reference
    return rows[seeded_subset(rows.shape[0], MAX_CHECKED_ROWS)]


def r_squared(exact: Floats, approximate: Floats) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        error = float(np.sum((exact - approximate) ** 2))
    if not np.isfinite(error):
        return -np.inf
    spread = float(np.sum((exact - exact.mean()) ** 2)) if len(exact) else 0.0
    return 1 - error / spread if spread > 0 else float(error == 0)


def default_cut(model: Model, decision: Decision) -> int:
    """The lowest degree from 2 that fits the model well, or else the best one within the term budget."""
    counts = np.cumsum([float(count) for count in _term_counts(decision, HIGHEST_DEFAULT_CUT)])
    highest = max(2, int(np.searchsorted(counts, DEFAULT_CUT_TERMS, side="right")) - 1)
    if highest == 2:
        return 2
    rows = checked_rows(model, decision)
    exact = decision.values(rows) - decision.intercept
    sums = sums_by_degree(decision.kernel, rows, decision.vectors, decision.coefficients, highest)
    with np.errstate(invalid="ignore", over="ignore"):
        fits = np.array([r_squared(exact, partial) for partial in np.cumsum(sums, axis=0)[2:]])
    if fits.max() <= 0:
        return 2  # more terms would only be more noise
    return 2 + int(np.argmax(fits >= min(GOOD_FIT, fits.max())))


def degrees_with_terms(decision: Decision, cut: int) -> list[int]:
    with np.errstate(over="ignore", invalid="ignore"):
        return [int(degree) for degree in np.flatnonzero(decision.kernel.series(cut))]


def require_affordable(decision: Decision, cut: int) -> None:
    degrees = degrees_with_terms(decision, cut)
    terms = sum(term_count(decision.vectors, degree) for degree in degrees)
    products = sum(product_count(decision.vectors, degree) for degree in degrees)
    are_sparse = is_sparse(decision.vectors)
    max_products = MAX_SPARSE_PRODUCTS if are_sparse else MAX_DENSE_PRODUCTS
    if terms > MAX_TERMS or products > max_products:
        vectors, features = decision.vectors.shape
        raise InputError(
            f"Degree {cut} on {features:,} features has {'up to ' * are_sparse}{terms:,} terms, over "
            f"{vectors:,} support vectors. The limit is {MAX_TERMS:,} terms and {max_products:.0e} "
            "products of a term and a vector; lower the degree or select fewer features."
        )


def _term_counts(decision: Decision, cut: int) -> list[int]:
    degrees = degrees_with_terms(decision, cut)
    return [term_count(decision.vectors, k) if k in degrees else 0 for k in range(cut + 1)]
