"""The functions that a Python formula calls. Their source is copied into it, so they need no library."""

import math
import unicodedata
from typing import Any


def _tidy(text: object) -> str:
    visible = str(text).replace("\ufeff", "").replace("\u200b", "")
    return " ".join(unicodedata.normalize("NFC", visible).split())


def _number(value: Any, replacements: Any = (), listed: Any = (), gaps: Any = ()) -> Any:
    """None for a gap, which is also any text without a digit."""
    if not isinstance(value, (int, float)):
        value = str(value).strip(" ")
        if value in listed:
            return listed[value]
        for old, new in replacements:
            value = value.replace(old, new)
        if not set(value) & set("0123456789"):
            return None
    return None if math.isnan(number := float(value)) or number in gaps else number


def _level(value: Any, levels: Any, listed: Any = ()) -> Any:
    """None for a gap or a level that is not known. Case and spaces are forgiven unless levels clash then."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    text = str(value).strip(" ")
    if text in listed:
        return listed[text]
    if text in levels:
        return text
    alike = [level for level in levels if _loosely(level) == _loosely(text)]
    return alike[0] if len(alike) == 1 else None


def _loosely(text: str) -> str:
    text = _tidy(text).casefold().removesuffix(".0")
    return {"true": "1", "false": "0"}.get(text, text)


def _filled(value: Any, fill: Any) -> Any:
    if value is None and fill is None:
        raise ValueError("The row has a gap, and this model has no value to fill it with.")
    return fill if value is None else value


def _unskewed(value: float, floor: float, shift: float) -> float:
    """Below the lowest training value, the logarithm goes on along its tangent."""
    return math.log(max(value, floor) + shift) + min(value - floor, 0) / (floor + shift)


def _chance(log_odds: float) -> float:
    """Never quite 0 or 1, as in LIBSVM."""
    return min(max((1 + math.tanh(log_odds / 2)) / 2, 1e-7), 1 - 1e-7)


def _coupled(wins: Any, order: Any) -> Any:
    """Each class's chance, from the chance that b beats a for each pair (a, b), as LIBSVM finds it."""
    wins = {**wins, **{(b, a): 1 - chance for (a, b), chance in wins.items()}}
    q = {(a, b): -wins[a, b] * wins[b, a] for a, b in wins}
    q.update({(a, a): sum(wins[a, b] ** 2 for b in order if b != a) for a in order})
    p = dict.fromkeys(order, 1 / len(order))

    def excess() -> Any:
        slopes = {a: sum(q[a, b] * p[b] for b in order) for a in order}
        mean = sum(p[a] * slopes[a] for a in order)
        return {a: mean - slope for a, slope in slopes.items()}

    for _ in range(100):
        if max(map(abs, excess().values())) < 0.005 / len(order):
            break
        for a in order:
            step = excess()[a] / q[a, a]
            p = {b: (p[b] + step * (a == b)) / (1 + step) for b in order}
    return p
