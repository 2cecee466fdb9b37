"""SQL that reads a cell as our reader did, whichever type its column has, and for the steps after that.

A cell is read in stages, each of which names its values for the next. Nested in one expression, they would
be too deep for SQLite's parser.
"""

import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, TypeAlias

from kwcore.data.cells.dates import HOURS, MONTHS, WEEKDAYS
from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.export.formula.dialects import Dialect
from kwcore.export.formula.spelling import USUAL_GAPS, Spelling
from kwcore.export.formula.values import NO, YES, Cell, Made, is_short_number, with_typed_forms

# Expressions by name. Each layer sees only the names of the layer before it.
Layer: TypeAlias = Mapping[str, str]

_SPACES = "\t\n\r\xa0\u3000"
_REPLACEMENTS_IN_A_STAGE = 8
_DIGIT = ["[0-9]"]
_NO_PLAIN_NUMBER = ["[^0-9.+-]", "[.]*[.]", "[0-9.+-][+-]"]
_LEFT_OVER = ["[^0-9.eE +-]", "[0-9.+-][+-]"]
_STEPS = {
    "ratio": "{} / NULLIF({}, 0)",
    "difference": "{} - {}",
    "sum": "{} + {}",
    "product": "{} * {}",
    "log": "CASE WHEN {0} > 0 THEN LN({0}) END",
    "year": "CAST(SUBSTR({}, 1, 4) AS DOUBLE PRECISION)",
    "hour": "{}",
}


def cell_stages(sql: Dialect, source: str, cell: Cell, spelling: Spelling) -> list[Layer]:
    """The last holds the cell's symbol alone, which is NULL for a gap."""
    read = {"number": _number, "level": _level, "date": _date, "hour": _hour}[cell.kind]
    return list(read(sql, source, cell, spelling))


def made_sql(sql: Dialect, made: Made) -> str:
    step, (value, *others) = made.step, [operand.symbol for operand in made.operands]
    if step.kind == "month":
        return _lookup(sql, f"SUBSTR({value}, 6, 2)", {month[:2]: month for month in MONTHS})
    if step.kind == "weekday":
        day = sql.days_since_sunday.format(f"CASE WHEN LENGTH({value}) = 10 THEN {value} END")
        return _lookup(sql, day, {at % 7: name for at, name in enumerate(WEEKDAYS, 1)})
    if step.kind != "merge":
        return _STEPS[step.kind].format(value, *others)
    tests = [
        f"{value} {sign} {sql.number(end)}"
        for sign, end in ((">=", step.low), ("<=", step.high))
        if end is not None
    ]
    test = " AND ".join(tests) or f"{value} IN ({', '.join(map(sql.value, made.merged_values)) or 'NULL'})"
    gap = sql.value(YES if GAP_LEVEL in step.levels else None)
    return sql.first_of([(sql.is_gap(value), gap), (test, sql.value(YES))], sql.value(NO))


def _number(sql: Dialect, source: str, cell: Cell, spelling: Spelling) -> Iterator[Layer]:
    value, digits = cell.symbol, f"{cell.symbol}_"
    # Only SQLite loses digits on the way through text, and only it lets a CASE mix types.
    plain = f"CAST({source} AS TEXT)" if sql.row_columns else source
    tests = []
    if spelling.replacements:
        before, after = sql.value(spelling.around), sql.value(f"{spelling.around}.")
        bare = f"'|' || RTRIM(LTRIM(CAST({source} AS TEXT), {before}), {after}) || '|'"
        yield {value: plain, digits: sql.first_of([(sql.is_text.format(source), bare)])}
        replaced = _replaced(value, [(sql.value(old), sql.value(new)) for old, new in spelling.replacements])
        source, plain = value, sql.choose(sql.is_gap(digits), value, replaced)
        is_odd = f"{sql.matches(digits, spelling.misplaced)} OR {sql.matches(replaced, _LEFT_OVER)}"
        tests = [f"({sql.is_gap(digits)} OR NOT ({is_odd}))"]
    text = f"TRIM(CAST({source} AS TEXT))"
    branches = [
        (" AND ".join([sql.matches(text, _DIGIT), *tests]), sql.as_number.format(plain)),
        (f"LOWER({text}) NOT IN ({_listed(sql, USUAL_GAPS)})", sql.stop("Cannot be read", text)),
    ]
    yield {value: _lookup(sql, text, with_typed_forms(spelling.listed), sql.first_of(branches))}
    if cell.gap_codes:
        codes = ", ".join(map(sql.number, cell.gap_codes))
        yield {value: sql.first_of([(f"{value} NOT IN ({codes})", value)])}


def _date(sql: Dialect, source: str, cell: Cell, spelling: Spelling) -> Iterator[Layer]:
    """As ISO text. Other forms are known only from the training file, and else stop the query."""
    yield {(text := cell.symbol): f"TRIM(CAST({source} AS TEXT))"}
    day, stop = f"SUBSTR({text}, 1, 10)", _no_iso_date(sql, text)
    iso = sql.choose(sql.is_date.format(day), day, stop)
    date = sql.first_of([(f"{text} LIKE '____-__-__%'", iso), (sql.matches(text, _DIGIT), stop)])
    yield {text: _lookup(sql, text, with_typed_forms(spelling.listed), date)}


def _hour(sql: Dialect, source: str, cell: Cell, spelling: Spelling) -> Iterator[Layer]:
    yield {(text := cell.symbol): f"TRIM(CAST({source} AS TEXT))"}
    on_the_clock = f"{text} LIKE '____-__-_____:__%' AND LOWER({text}) NOT LIKE '%m%'"
    branches = [
        (f"{text} LIKE '____-__-__'", sql.value(HOURS[0])),
        (on_the_clock, f"SUBSTR({text}, 12, 2)"),
        (sql.matches(text, _DIGIT), _no_iso_date(sql, text)),
    ]
    yield {text: _lookup(sql, text, with_typed_forms(spelling.hours), sql.first_of(branches))}


def _no_iso_date(sql: Dialect, text: str) -> str:
    return f"CAST({sql.stop('Not an ISO date', text)} AS TEXT)"


def _level(sql: Dialect, source: str, cell: Cell, spelling: Spelling) -> Iterator[Layer]:
    """Case, spaces and the way a number is written are forgiven, unless that leaves two levels."""
    known = with_typed_forms({**cell.levels, **spelling.listed})
    text, folded = cell.symbol, f"{cell.symbol}_"
    layer = dict.fromkeys((text, folded), f"TRIM(COALESCE(CAST({source} AS TEXT), ''))")
    replacements = _foldings(sql, known)
    for start in range(0, len(replacements), _REPLACEMENTS_IN_A_STAGE):
        yield layer | {folded: _replaced(layer[folded], replacements[start:][:_REPLACEMENTS_IN_A_STAGE])}
        layer = {text: text, folded: folded}
    level = other = sql.value(cell.other_level)
    if numbers := cell.forgiven({key: to for key, to in known.items() if is_short_number(key)}, float):
        is_number = f"{sql.matches(text, _DIGIT)} AND NOT {sql.matches(text, _NO_PLAIN_NUMBER)}"
        by_number = _lookup(sql, f"CAST({text} AS DOUBLE PRECISION)", numbers, other)
        level = sql.choose(f"LENGTH({text}) < 16 AND {is_number}", by_number, other)
    forgiven = cell.forgiven(known, _folded)
    level = _lookup(sql, f"LOWER(TRIM({folded}))", forgiven, level)
    exact = {key: to for key, to in known.items() if forgiven.get(_folded(key), ...) != to}
    yield {text: _lookup(sql, text, exact, level)}


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _foldings(sql: Dialect, known: Iterable[str]) -> list[tuple[str, str]]:
    """What leaves of `_folded` only ASCII's case, the one that every database's LOWER knows."""
    mark = sql.character.format(1)
    spaces = [(sql.character.format(ord(space)), "' '") for space in _SPACES]
    spaces += [("' '", f"' ' || {mark}"), (f"{mark} || ' '", "''"), (mark, "''")]
    written = "\n".join(known)
    folded = _folded(written)
    letters = {
        letter: lower
        for letter, lower in _case_foldings().items()
        if lower in folded and (not lower.isascii() or letter in f"{written}ß")
    }
    letters |= {letter: letter for letter in sorted(set(folded)) if not letter.isascii()}
    apart = {unicodedata.normalize("NFD", letter): lower for letter, lower in letters.items()}
    pairs = sorted((apart | letters).items(), key=lambda pair: -len(pair[0]))
    return spaces + [(sql.value(old), sql.value(new)) for old, new in pairs if old != new]


@cache
def _case_foldings() -> dict[str, str]:
    letters = map(chr, range(128, sys.maxunicode // 8))  # no later plane has letters with a case
    return {letter: _folded(letter) for letter in letters if letter.casefold() != letter}


def _replaced(text: str, replacements: Iterable[tuple[str, str]]) -> str:
    for old, new in replacements:
        text = f"REPLACE({text}, {old}, {new})"
    return text


def _listed(sql: Dialect, texts: Iterable[str]) -> str:
    return ", ".join(map(sql.value, texts))


def _lookup(sql: Dialect, key: str, values: Mapping[Any, Any], otherwise: str | None = None) -> str:
    return sql.looked_up(key, [(sql.value(each), sql.value(to)) for each, to in values.items()], otherwise)
