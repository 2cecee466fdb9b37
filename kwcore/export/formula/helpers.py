"""The functions that a Python formula calls. Their source is copied into it, so they need no library."""

import datetime
import math
import re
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


def _level(value: Any, levels: Any, other: Any = None) -> Any:
    """Case and spaces are forgiven, unless that leaves two levels."""
    if (text := _text(value).strip(" ")) in levels:
        return levels[text]
    alike = {level for known, level in levels.items() if _loosely(known) == _loosely(text)}
    return alike.pop() if len(alike) == 1 else other


def _text(value: object) -> str:
    return "" if value is None or (isinstance(value, float) and math.isnan(value)) else str(value)


def _words(value: object, pattern: str, gaps: Any) -> Any:
    text = "" if _text(value).strip() in gaps else str(value)
    folded = unicodedata.normalize("NFC", text).lower().replace("\u2019", "'")
    return set(re.findall(pattern, " ".join(folded.split())))


def _date(value: object, patterns: Any) -> Any:
    """The date, and whether it names a day; None for anything else."""
    text = _text(value).strip().removesuffix(".0")
    if not (found := next(filter(None, (re.search(each, text, re.IGNORECASE) for each in patterns)), None)):
        return None
    year, month, day = int(found["year"]), found["month"].lower(), found.groupdict().get("day")
    number = int(month) if month.isdecimal() else "janfebmaraprmayjunjulaugsepoctnovdec".index(month) // 3 + 1
    try:
        return datetime.date(year if year > 99 else 1969 + (year - 1969) % 100, number, int(day or 1)), bool(
            day
        )
    except ValueError:
        return None


def _calculated(calculate: Any) -> Any:
    """A gap if it meets one, divides by zero or leaves the finite numbers."""
    try:
        return value if math.isfinite(value := calculate()) else None
    except (TypeError, ValueError, ZeroDivisionError):
        return None


def _loosely(text: str) -> str:
    text = _tidy(text).casefold().removesuffix(".0")
    return {"true": "1", "false": "0"}.get(text, text)


def _filled(value: Any, fill: Any) -> Any:
    if value is None and fill is None:
        raise ValueError("The row has a gap, and this model has no value to fill it with.")
    return fill if value is None else value


def _is_level(value: Any, level: str) -> Any:
    return None if value is None else float(value == level)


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
