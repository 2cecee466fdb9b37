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


def compact(value: float, largest: float, signed: bool = False) -> str:
    """In few characters, to the place at which `largest` has two digits: 0.31, 48, 1.2k, 35M."""
    power, sign = int(np.floor(np.log10(largest))), "+" if signed else ""
    if not -4 <= power < 12:
        return f"{value:{sign}.1e}".replace("-", "−") if value else "0"
    thousands = max(power // 3, 0)
    decimals = max(1 - (power - 3 * thousands), 0)
    if not (rounded := round(value / 1000**thousands, decimals)):
        return "0"
    digits = f"{rounded:{sign}.{decimals}f}".replace("-", "−")
    return digits + ("", "k", "M", "bn")[thousands]


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    edge = min(share, 1 - share)
    return f"{share:.{max(0, -2 - int(np.floor(np.log10(edge)))) if edge else 0}%}"


def in_unit(value: float, unit: str, digits: int = 2) -> str:
    """With a currency's sign before it, or another unit after it."""
    if unit.endswith(tuple("$£€¥₹₩")):
        return f"{'-' if value < 0 else ''}{unit}{plain_number(abs(value), digits)}"
    return plain_number(value, digits) + (unit if unit in ("", "%") else f" {unit}")
