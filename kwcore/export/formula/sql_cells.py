"""SQL that reads a cell as our reader did, whichever type its column has, and for the steps after that."""

import re
from collections.abc import Iterator, Mapping
from typing import TypeVar

from kwcore.data.cells.dates import MONTHS, WEEKDAYS
from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.export.formula.dialects import Dialect
from kwcore.export.formula.spelling import Spelling
from kwcore.export.formula.values import NO, YES, Cell, Made

T = TypeVar("T")

_SPACES = " \t\n\r\xa0"
_TRUTHS = dict.fromkeys(["true", "t", "yes", "y", "1"], 1) | dict.fromkeys(["false", "f", "no", "n", "0"], 0)
_STEPS = {
    "ratio": "{} / NULLIF({}, 0)",
    "difference": "{} - {}",
    "sum": "{} + {}",
    "product": "{} * {}",
    "log": "CASE WHEN {0} > 0 THEN LN({0}) END",
    "year": "CAST(SUBSTR({}, 1, 4) AS DOUBLE PRECISION)",
}


def cell_sql(sql: Dialect, source: str, cell: Cell, spelling: Spelling) -> str:
    """NULL for a gap."""
    return {"number": _number, "level": _level, "date": _date}[cell.kind](sql, source, cell, spelling)


def made_sql(sql: Dialect, made: Made) -> str:
    step, (value, *others) = made.step, [operand.symbol for operand in made.operands]
    if step.kind == "month":
        return _lookup(f"SUBSTR({value}, 6, 2)", {sql.value(m[:2]): sql.value(m) for m in MONTHS}, "NULL")
    if step.kind == "weekday":
        day = sql.days_since_sunday.format(f"CASE WHEN LENGTH({value}) = 10 THEN {value} END")
        return _lookup(day, {str(at % 7): sql.value(name) for at, name in enumerate(WEEKDAYS, 1)}, "NULL")
    if step.kind != "merge":
        return _STEPS[step.kind].format(value, *others)
    tests = [
        f"{value} {sign} {sql.number(end)}"
        for sign, end in ((">=", step.low), ("<=", step.high))
        if end is not None
    ]
    test = " AND ".join(tests) or f"{value} IN ({', '.join(map(sql.value, made.merged_values)) or 'NULL'})"
    gap = sql.value(YES if GAP_LEVEL in step.levels else None)
    return f"CASE WHEN {value} IS NULL THEN {gap} WHEN {test} THEN {sql.value(YES)} ELSE {sql.value(NO)} END"


def _number(sql: Dialect, source: str, cell: Cell, spelling: Spelling) -> str:
    text = f"CAST({source} AS TEXT)"
    # Only SQLite loses digits on the way through text, and only it lets a CASE mix types.
    plain = as_is = text if sql.row_columns else source
    for old, new in spelling.replacements:
        plain = f"REPLACE({plain}, {sql.value(old)}, {sql.value(new)})"
    if spelling.replacements:
        plain = f"CASE WHEN {sql.is_text.format(source)} THEN {plain} ELSE {as_is} END"
    number = f"CASE WHEN {sql.has_digit.format(plain)} THEN {sql.as_number.format(plain)} END"
    for gap in cell.gap_codes:
        number = f"NULLIF({number}, {sql.number(gap)})"
    listed = _with_typed_forms(spelling.listed)
    return _lookup(f"TRIM({text})", {sql.value(key): sql.value(to) for key, to in listed.items()}, number)


def _date(sql: Dialect, source: str, cell: Cell, spelling: Spelling) -> str:
    """As ISO text. Other forms are known only from the training file, and else stop the query."""
    text = f"TRIM(CAST({source} AS TEXT))"
    stop = sql.as_number.format(f"('Not an ISO date: ' || {text})")
    date = f"CASE WHEN {text} LIKE '____-__-__%' THEN SUBSTR({text}, 1, 10) "
    date += f"WHEN {sql.has_digit.format(text)} THEN CAST({stop} AS TEXT) END"
    listed = _with_typed_forms(spelling.listed)
    return _lookup(text, {sql.value(key): sql.value(to) for key, to in listed.items()}, date)


def _level(sql: Dialect, source: str, cell: Cell, spelling: Spelling) -> str:
    """Case and spaces are forgiven, unless levels clash then."""
    known = _with_typed_forms({**cell.levels, **spelling.listed})
    text, other = f"TRIM(COALESCE(CAST({source} AS TEXT), ''))", sql.value(cell.other_level)
    squeezed = {(re.sub(f"[{_SPACES}]", "", key), level) for key, level in known.items()}
    folded = {(key.lower(), level) for key, level in squeezed}
    if len(dict(folded)) < len(folded):
        return _lookup(text, {sql.value(key): sql.value(level) for key, level in known.items()}, other)
    for space in _SPACES:
        text = f"REPLACE({text}, {sql.character.format(ord(space))}, '')"
    keys = {f"LOWER({sql.value(key)})": sql.value(level) for key, level in sorted(squeezed)}
    return _lookup(f"LOWER({text})", keys, other)


def _lookup(key: str, values: Mapping[str, str], otherwise: str) -> str:
    if not values:
        return otherwise
    branches = [f"  WHEN {each} THEN {value}" for each, value in values.items()]
    return "\n".join([f"CASE {key}", *branches, f"  ELSE {otherwise}", "END"])


def _with_typed_forms(values: Mapping[str, T]) -> dict[str, T]:
    taken = {text.lower() for text in values}
    forms = {form: to for text, to in values.items() for form in _typed_forms(text) if form not in taken}
    return {**values, **forms}


def _typed_forms(text: str) -> Iterator[str]:
    """What a text becomes in a database that loads it as a number, a truth value or a time."""
    if re.fullmatch(r"[-+]?[0-9]*\.?[0-9]+", text) and len(text) < 16:
        yield from (repr(float(text)), repr(float(text)).removesuffix(".0"))
    if (truth := _TRUTHS.get(text.lower())) is not None:
        yield from (("false", "0", "0.0"), ("true", "1", "1.0"))[truth]
    if re.fullmatch("[0-9]?[0-9]:[0-9]{2}", text):
        yield f"{text:0>5}:00"
