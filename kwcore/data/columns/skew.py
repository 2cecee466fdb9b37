"""Which columns have a long tail, and the shifted logarithm that evens each out."""

import numpy as np

from kwcore.space.arrays import Floats

LONG_TAIL = 1.0
_MIN_DISTINCT = 5
# Where the lowest value is put above zero, as a share of the way from it to the mean.
_OFFSETS = (0.03, 0.1, 0.3, 1.0)


def find_logarithms(raw: Floats) -> tuple[Floats, Floats] | None:
    """Each column's lowest value and its shift, or NaN; None if no column has a long tail."""
    floor, shift = np.full((2, raw.shape[1]), np.nan)
    for column, values in enumerate(raw.T):
        values = values[~np.isnan(values)]
        if len(values) and _skewness(values) > LONG_TAIL and len(np.unique(values)) >= _MIN_DISTINCT:
            floor[column], shift[column] = values.min(), _best_shift(values)
    return None if np.isnan(floor).all() else (floor, shift)


def _best_shift(values: Floats) -> float:
    """None, where the plain logarithm is even enough: it is the easiest to read."""
    low = float(values.min())
    if low > 0 and abs(_skewness(np.log(values))) <= LONG_TAIL:
        return 0.0
    shifts = [share * float(values.mean() - low) - low for share in _OFFSETS]
    return min(shifts, key=lambda shift: abs(_skewness(np.log(values + shift))))


def _skewness(values: Floats) -> float:
    centred = values - values.mean()
    centred /= np.abs(centred).max() or 1  # so that no cube overflows
    squares = centred * centred
    return float(np.mean(squares * centred) / (squares.mean() ** 1.5 or 1))
