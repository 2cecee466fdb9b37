"""How many digits a number is shown with."""

import numpy as np
from numpy.typing import ArrayLike

_USUAL = 4
_MAX = 14
_LONGEST_WHOLE = 6


def digits_for(values: ArrayLike) -> int:
    """Significant digits that tell these values apart, even if all of them lie far from zero."""
    finite = np.asarray(values, dtype=np.float64).ravel()
    finite = finite[np.isfinite(finite)]
    if not finite.any():
        return _USUAL
    size = float(np.abs(finite).max())
    spread = float(finite.max()) - float(finite.min()) or size
    whole = int(np.log10(size)) + 1
    shared = int(np.log10(size) - np.log10(min(spread, size)))
    return min(max(_USUAL + shared, whole if whole <= _LONGEST_WHOLE else 0), _MAX)


def plain_number(value: float, digits: int = 12) -> str:
    """As people write it: 123,000 for 1.23e+05."""
    return f"{float(f'{value:.{digits}g}'):z,.12g}"


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    edge = min(share, 1 - share)
    return f"{share:.{max(0, -2 - int(np.floor(np.log10(edge)))) if edge else 0}%}"
