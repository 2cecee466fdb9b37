"""The functions that a Python formula calls. Their source is copied into it, so they need no library."""

import bisect
import datetime
import decimal
import math
import re
import unicodedata
from typing import Any


def _tidy(text: object) -> str:
    visible = str(text).replace("\ufeff", "").replace("\u200b", "")
    return " ".join(unicodedata.normalize("NFC", visible).split())


def _number(value: Any, gap_texts: Any, spelling: Any = None, listed: Any = (), gaps: Any = ()) -> Any:
    """None for a gap. `spelling` is what may surround the digits, what is wrong in them, and what goes."""
    if isinstance(value, (int, float)):
        number = float(value)
    elif (text := str(value).strip(" ")) in listed:
        return listed[text]
    elif text.lower() in gap_texts:
        return None
    else:
        if spelling and isinstance(value, str):
            around, misplaced, replacements = spelling
            if re.search(misplaced, "|" + text.lstrip(around).rstrip(around + ".") + "|"):
                raise ValueError(f"Cannot be read as a number: {value!r}")
            for old, new in replacements:
                text = text.replace(old, new)
        try:
            number = float(text)
        except ValueError:
            raise ValueError(f"Cannot be read as a number: {value!r}") from None
    if math.isinf(number):
        raise ValueError(f"Not a finite number: {value!r}")
    return None if math.isnan(number) or number in gaps else number


def _level(value: Any, levels: Any, other: Any = None, strict: bool = False) -> Any:
    """Case, spaces and the way a number is written are forgiven, unless that leaves two levels."""
    if (text := _text(value).strip(" ")) in levels:
        return levels[text]
    if re.fullmatch(r"-?[0-9]+\.0", text) and text[:-2] in levels:
        return levels[text[:-2]]
    forgiven = [known for known in levels if not strict or known in ("False", "True")]
    alike = {levels[known] for known in forgiven if _loosely(known) == _loosely(text)}
    return alike.pop() if len(alike) == 1 else other


def _text(value: object) -> str:
    return "" if value is None or (isinstance(value, float) and math.isnan(value)) else str(value)


def _parts(value: object, pattern: str, gaps: Any) -> Any:
    text = "" if _text(value).strip() in gaps else str(value)
    folded = unicodedata.normalize("NFC", text).lower().replace("\u2019", "'")
    return set(re.findall(pattern, " ".join(folded.split())))


def _moment(value: object, counted: Any) -> str:
    """A cell's text, or the date and time that a spreadsheet's day number or a Unix time stands for."""
    text = _text(value).strip()
    for pattern, (zero, seconds) in counted.items():
        if re.fullmatch(pattern, text):
            return str(
                datetime.datetime.fromisoformat(zero) + datetime.timedelta(0, round(float(text) * seconds))
            )
    return text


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


def _hour(value: object, clock: str) -> Any:
    """As two digits. A date without a time is at midnight."""
    if not (found := re.search(clock, text := _text(value).strip())):
        return "00" if re.search("[0-9]", text) else None
    hour, half = int(found["hour"]), (found["half"] or "").lower()
    hour = hour % 12 + 12 * half.startswith("p") if half else hour
    return f"{hour:02}" if hour < 24 else None


def _place(value: Any, knots: Any) -> Any:
    """2.25 is a quarter of the way from the third knot to the fourth. A gap is one past the last."""
    if value is None:
        return len(knots)
    if (after := bisect.bisect_right(knots, value)) in (0, len(knots)):
        return max(after - 1, 0)
    return after - 1 + (value - knots[after - 1]) / (knots[after] - knots[after - 1])


def _level_place(level: Any, levels: Any) -> int:
    return int(levels.index(level)) if level in levels else len(levels)


def _calculated(calculate: Any) -> Any:
    """A gap if it meets one, divides by zero or leaves the finite numbers."""
    try:
        return value if math.isfinite(value := calculate()) else None
    except (TypeError, ValueError, ZeroDivisionError):
        return None


def _loosely(text: str) -> Any:
    text = _tidy(text).casefold()
    try:
        number = decimal.Decimal({"true": "1", "false": "0"}.get(text, text))
    except decimal.InvalidOperation:
        return text
    return number if number.is_finite() else text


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
