"""SQL that reads one cell as the model's reader did, whichever type the database gave its column."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from kwcore.export.formula_dialects import Dialect
from kwcore.export.formula_spelling import Spelling

T = TypeVar("T")

_SPACES = " \t\n\r\xa0"
_TRUTHS = dict.fromkeys(["true", "t", "yes", "y", "1"], 1) | dict.fromkeys(["false", "f", "no", "n", "0"], 0)


def number_sql(sql: Dialect, cell: str, spelling: Spelling, gaps: Sequence[float]) -> str:
    """NULL for a gap, or for one of the numbers that stand for one."""
    text = f"CAST({cell} AS TEXT)"
    # Only SQLite loses digits on the way through text, and only it lets a CASE mix types.
    plain = as_is = text if sql.row_columns else cell
    for old, new in spelling.replacements:
        plain = f"REPLACE({plain}, {sql.value(old)}, {sql.value(new)})"
    if spelling.replacements:
        plain = f"CASE WHEN {sql.is_text.format(cell)} THEN {plain} ELSE {as_is} END"
    number = f"CASE WHEN {sql.has_digit.format(plain)} THEN {sql.as_number.format(plain)} END"
    for gap in gaps:
        number = f"NULLIF({number}, {sql.number(gap)})"
    listed = _with_typed_forms(spelling.listed)
    return _lookup(f"TRIM({text})", {sql.value(key): sql.value(to) for key, to in listed.items()}, number)


def level_sql(sql: Dialect, cell: str, spelling: Spelling, levels: Sequence[str]) -> str:
    """NULL for a gap or a level that is not known. Case and spaces are forgiven unless levels clash then."""
    known = _with_typed_forms({level: level for level in levels} | dict(spelling.listed))
    text = f"TRIM(CAST({cell} AS TEXT))"
    squeezed = {re.sub(f"[{_SPACES}]", "", key): level for key, level in known.items()}
    folded = {key.lower(): level for key, level in squeezed.items()}
    if any(folded[re.sub(f"[{_SPACES}]", "", key).lower()] != level for key, level in known.items()):
        return _lookup(text, {sql.value(key): sql.value(level) for key, level in known.items()}, "NULL")
    for space in _SPACES:
        text = f"REPLACE({text}, {sql.character.format(ord(space))}, '')"
    keys = {f"LOWER({sql.value(key)})": sql.value(level) for key, level in squeezed.items()}
    return _lookup(f"LOWER({text})", keys, "NULL")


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
