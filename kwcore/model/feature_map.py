"""The explicit map φ(x), for inputs small enough to write it out."""

import numpy as np
import pandas as pd

from kwcore.data.columns.schema import Rows
from kwcore.errors import InputError, require_whole
from kwcore.space.arrays import dense
from kwcore.space.kernels import MAX_DEGREE, Kernel, require_kernel
from kwcore.space.terms import count_terms, term_name, terms_between
from kwcore.space.tiles import products
from kwcore.space.weights import map_factors

MAX_MAP_TERMS = 2_000_000
MAX_MAP_CELLS = 200_000_000


def feature_map(kernel: Kernel, rows: Rows, max_degree: int | None = None) -> pd.DataFrame:
    """φ(row). φ(x)·φ(y) = K(x, y) for a linear kernel, and a polynomial one whose coef0 is not negative.

    Parameters
    ----------
    kernel : Linear, Polynomial, RBF or Sigmoid
    rows : an array or a numeric DataFrame, taken as it is, without scaling
    max_degree : where an RBF or sigmoid series is cut; by default 2

    Returns
    -------
    DataFrame with a column for each term

    Examples
    --------
    >>> from kwcore import Polynomial
    >>> feature_map(Polynomial(2, gamma=1, coef0=0), [[1, 3]]).round(2)
       x1²  x1 × x2  x2²
    0  1.0     4.24  9.0
    """
    rows = rows.to_frame().T if isinstance(rows, pd.Series) else rows
    try:
        values = np.atleast_2d(dense(rows))
    except (TypeError, ValueError):
        raise InputError(
            "The rows are not a table of numbers; give an array or a numeric DataFrame."
        ) from None
    if values.ndim != 2 or not np.isfinite(values).all():
        raise InputError("The rows must be a table of finite numbers; fill in the gaps.")
    width = values.shape[1]
    names, index = [f"x{j + 1}" for j in range(width)], None
    if isinstance(rows, pd.DataFrame):
        names, index = [str(name) for name in rows.columns], rows.index
    kernel = require_kernel(kernel).resolved(values)
    cut = (
        kernel.last_degree or 2
        if max_degree is None
        else require_whole("max_degree", max_degree, 0, MAX_DEGREE)
    )
    series = kernel.series(cut)
    degrees = np.flatnonzero(series).tolist()
    count = sum(count_terms(width, degree) for degree in degrees)
    if count > MAX_MAP_TERMS or count * len(values) > MAX_MAP_CELLS:
        raise InputError(
            f"Degree {cut} on {width:,} features has {count:,} terms, too many to write out for "
            f"{len(values):,} rows; lower the degree, or give fewer features or rows."
        )
    columns, parts = [], [np.zeros((len(values), 0))]
    for degree in degrees:
        for terms in terms_between(0, width, degree, count):
            parts.append(products(values, terms) * map_factors(series[degree], terms))
            columns += [term_name(names[j] for j in term) for term in terms.tolist()]
    mapped = np.hstack(parts) * kernel.envelope(values)[:, None]
    return pd.DataFrame(mapped, columns=columns, index=index)
