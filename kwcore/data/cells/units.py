"""The units and currencies that people write beside numbers, and how they convert."""

import math
import re
import unicodedata
from collections.abc import Mapping

FRACTION = "fractions"

# Units that convert exactly, each as a multiple of its family's base.
_FAMILIES: tuple[Mapping[str, float], ...] = (
    {"mg": 1e-3, "g": 1, "kg": 1e3, "oz": 28.349523125, "lb": 453.59237},
    {"mm": 1e-3, "cm": 0.01, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"m2": 1, "sqm": 1, "sqft": 0.09290304, "ft2": 0.09290304, "ha": 1e4},
    {"%": 0.01, "‰": 0.001, "fraction": 1},
    {"ml": 1, "cl": 10, "l": 1e3},
    {"ms": 1e-3, "s": 1, "sec": 1, "min": 60, "h": 3600, "hr": 3600, "hour": 3600},
    {"day": 1, "week": 7},
    {"month": 1, "year": 12},
    {"kb": 1e-3, "mb": 1, "gb": 1e3, "tb": 1e6},
    *(dict.fromkeys(same.split(), 1) for same in ("$ us$ usd", "€ eur", "£ gbp", "¥ 円 jpy")),
)  # fmt: skip
_SHORT_NAMES = {
    "gram": "g", "kilo": "kg", "kilogram": "kg", "pound": "lb", "ounce": "oz", "metre": "m", "meter": "m",
    "inch": "in", "inche": "in", "feet": "ft", "mile": "mi", "litre": "l", "liter": "l", "second": "s",
    "minute": "min", "yr": "year", "mo": "month", "wk": "week",
}  # fmt: skip
_CURRENCY = re.compile(
    r"[A-Z]{0,2}\$|[€£¥₹₩₽円元]|kr\.?|zł|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR|SEK|NOK|DKK|PLN|BRL|MXN"
)


def is_known_unit(unit: str) -> bool:
    return (
        unit in ("°C", "°F")
        or bool(_CURRENCY.fullmatch(unit))
        or any(_plain(unit) in each for each in _FAMILIES)
    )


def conversion(unit: str, into: str) -> tuple[float, float]:
    """The factor, then the offset, that convert a number. The factor is NaN if none does.

    >>> conversion("kg", "g"), conversion("USD", "$"), conversion("¥", "$")
    ((1000.0, 0.0), (1.0, 0.0), (nan, 0.0))
    """
    if {unit, into} == {"°C", "°F"}:
        return (1.8, 32.0) if into == "°F" else (1 / 1.8, -32 / 1.8)
    unit, into = _plain(unit), _plain(into)
    family = next((each for each in _FAMILIES if into in each), {into: 1})
    return family.get(unit, math.nan) / family[into], 0.0


def _plain(unit: str) -> str:
    """Without capitals, a plural or a long name."""
    word = re.sub(
        r"(?<=[a-z]{2})s$", "", unicodedata.normalize("NFKC", unit).lower().replace(" ", "").replace(".", "")
    )
    return _SHORT_NAMES.get(word, word)
