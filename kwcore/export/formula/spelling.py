"""How the training file writes each column, so that a formula can read that file as it is.

The readers' rules are too many to repeat in SQL. So the cells are compared with what was read from
them: a few replacements cover most, and the rest are listed. What neither covers stops the formula.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from kwcore.data.cells.dates import HOURS, read_dates, read_hours
from kwcore.data.cells.numbers import parse_numbers, plain_numbers
from kwcore.data.cells.text import GAPS, cell_text
from kwcore.data.columns.schema import schema_of
from kwcore.data.dataset import Dataset, Reading
from kwcore.data.remarks import Kind
from kwcore.data.shaping.steps import DATE_PARTS, Step, first_name, last_name, needed, sources
from kwcore.formats.source import Source
from kwcore.formats.tables.data_file import read_cells, read_data

MAX_LISTED_CELLS = 5000
_HEADER_BYTES = 50_000
# Each is a nested call, and SQLite's parser stops at a depth of about 20.
_MAX_REPLACEMENTS = 6
# A word, or a single character that has no place in a plain number.
_MARK = re.compile(r"[^\W\d]{2,}|[^0-9eE+-]")
_ISO_TIME = r"\d{4}-\d\d-\d\d([ T]([01]\d|2[0-3]):\d\d[^mM]*)?"
_MINUS_SIGNS = ("(", "−", "–")
_GROUPING_MARKS = ",.' ’\xa0\u202f"
# In lower case. Other text in place of a number is a gap only if the training file used it as one.
USUAL_GAPS = ("", "-", ".", "?", "#n/a", "<na>", "\\n", "missing", "n/a", "na", "nan", "none", "null")

Replacements: TypeAlias = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Spelling:
    header: str = ""
    replacements: Replacements = ()
    """What makes the text of a number plain, in order."""
    listed: Mapping[str, float | str | None] = field(default_factory=dict)
    """The number, level, ISO date or gap (None) of each other cell that is not written as its value."""
    hours: Mapping[str, str | None] = field(default_factory=dict)
    """The hour of each date that is not written the ISO way."""

    @property
    def around(self) -> str:
        """The characters that may stand before or after a number's digits."""
        return "".join(sorted({*"".join(old for old, _ in self.replacements), *"+- "} - set(".,")))

    @property
    def misplaced(self) -> list[str]:
        """What must not stand in the digits, once they are stripped of `around` and put between bars.

        Without this check, dropping the thousands marks would make 125 of "12,5".
        """
        decimal = "," if (",", ".") in self.replacements else "."
        marks = "".join(old for old, new in self.replacements if old in _GROUPING_MARKS and not new)
        mark, digit = f"[{marks}]", "[0-9]"
        after = ["[^0-9]", f"{digit}[^0-9]", f"{digit * 2}[^0-9{marks}]", digit * 4]
        before = ["[|]", "[|][0]", digit * 4, f"[{decimal}]*"]
        wrong = [mark + each for each in after] + [each + mark for each in before]
        return [f"[^0-9eE|{decimal}{marks}+-]", *(wrong if marks else [])]


def as_regex(patterns: Sequence[str]) -> str:
    """Any of these GLOB patterns, which hold only sets of characters and *."""
    return "|".join(patterns).replace("*", ".*")


Spellings: TypeAlias = Mapping[str, Spelling]


def spellings_of(data: Dataset, file: Source, options: Mapping[str, Any]) -> Spellings:
    """`data` is what `read_data` made of `file` with these options."""
    read = set(sources(data.steps, data.features))
    if data.file_rows is not None:  # a formula also scores the rows that a step or a check left out
        steps = [step.record() for step in data.steps if step.kind != "keep"]
        undo = [*options.get("undo", ()), Kind.TOTALS.option]
        data = read_data(file, **{**options, "steps": steps, "undo": undo})
    cells, schema = read_cells(file, data.reading), schema_of(data)
    headers, found = cells.attrs["headers"], {}
    repeated = {header for header, count in Counter(headers.values()).items() if count > 1}
    for name in filter(read.__contains__, cells):
        header = name if headers[name] in repeated else _untrimmed(headers[name], file, data.reading)
        found[name] = Spelling(header)
        if not schema.kind(last_name(data.steps, name)).is_split:
            found[name] = replace(_spelling(data, name, cells[name]), header=header)
    return found


def _spelling(data: Dataset, name: str, cells: pd.Series) -> Spelling:
    last = last_name(data.steps, name)
    values, merges = data.table[last], [step for step in needed(data.steps, [last]) if step.kind == "merge"]
    dated = [
        step for step in data.steps if step.kind in DATE_PARTS and first_name(data.steps, step.of[0]) == name
    ]
    if len(merges) > 1:
        return Spelling()
    decimal = data.reading.decimal or "."
    if not dated and _is_plain(cells, values) and (decimal == "." or cells.dtype == float):
        gaps = sorted(
            GAPS.intersection(cell.strip() for cell in map(cell_text, cells[values.isna()].unique()))
        )
        return Spelling(listed={text: None for text in gaps if text.lower() not in USUAL_GAPS})
    texts = cells.dropna().drop_duplicates().astype(object).map(cell_text).str.strip(" ").drop_duplicates()
    values = values.iloc[texts.index].set_axis(texts)
    if dated:
        return _of_dates(values.index.to_series(), dated)
    if merges and not merges[0].levels:  # the table no longer holds the numbers
        numbers = parse_numbers(pa.array(texts, pa.string()), decimal).values
        values = pd.Series(numbers, values.index).where(values.notna())
    return _of_numbers(values, decimal) if values.dtype == float else _of_levels(values)


def _untrimmed(header: str, file: Source, reading: Reading) -> str:
    """With the spaces after a separator and the Windows line ends, which the reader drops."""
    if reading.encoding is None or len(reading.separator or "") != 1:
        return header
    top = file.content[:_HEADER_BYTES].decode(reading.encoding, "ignore")
    edge = re.escape(reading.separator or "")
    name = r"\r?\n".join(map(re.escape, header.split("\n")))
    found = re.search(rf'(?m)(?:^\ufeff?|{edge})"?( *{name})"?(?:{edge}|\r?$)', top)
    return found[1] if found else header


def _is_plain(cells: pd.Series, values: pd.Series) -> bool:
    if values.dtype != float:
        return False
    numbers = cells if cells.dtype == float else plain_numbers(pa.array(cells, pa.string()), ".")
    return numbers is not None and np.array_equal(numbers, values, equal_nan=True)


def _of_levels(levels: pd.Series) -> Spelling:
    return Spelling(listed={text: to if pd.notna(to) else None for text, to in levels.items() if text != to})


def _of_dates(texts: pd.Series, steps: Sequence[Step]) -> Spelling:
    day_first = next((step.day_first for step in steps if step.day_first is not None), None)
    dates, has_day = read_dates(texts, day_first)
    iso = dates.dt.strftime("%Y-%m-%d").where(has_day, dates.dt.strftime("%Y-%m"))
    spelling = Spelling(listed=_if_few(iso[~has_day | (iso != texts.str[:10])]))
    if not any(step.kind == "hour" for step in steps):
        return spelling
    hours = pd.Series(read_hours(texts), texts.index).map(dict(enumerate(HOURS)))
    return replace(spelling, hours=_if_few(hours[~texts.str.fullmatch(_ISO_TIME)]))


def _if_few(odd: pd.Series) -> dict[str, Any]:
    few = odd if len(odd) <= MAX_LISTED_CELLS else odd[:0]
    return {text: value if pd.notna(value) else None for text, value in few.items()}


def _of_numbers(numbers: pd.Series, decimal: str) -> Spelling:
    """With too many odd cells there is no rule: the formula then stops at their text."""
    marks = Counter(_MARK.findall("0".join(numbers.dropna().index)))
    rules = [Spelling("", _replacements(marks, each)) for each in dict.fromkeys([decimal, *".,"])]
    rule, odd = min(((rule, _misread(numbers, rule)) for rule in rules), key=lambda pair: len(pair[1]))
    return replace(rule, listed=_if_few(odd)) if len(odd) <= MAX_LISTED_CELLS else Spelling()


def _replacements(marks: Counter[str], decimal: str) -> Replacements:
    def plain(mark: str) -> str:
        return "." if mark == decimal else "-" if mark in _MINUS_SIGNS else ""

    # Beside a decimal comma, a point is never taken for the decimal mark.
    found = [*(",." if decimal == "," else ""), *(mark for mark, _ in marks.most_common())]
    commonest = [mark for mark in dict.fromkeys(found) if plain(mark) != mark and not mark.isdecimal()]
    # A word goes before its letters, and a thousands point before the decimal comma becomes one.
    ordered = sorted(commonest[:_MAX_REPLACEMENTS], key=lambda mark: (mark == decimal, -len(mark)))
    return tuple((mark, plain(mark)) for mark in ordered)


def _misread(numbers: pd.Series, rule: Spelling) -> pd.Series:
    texts = plain = numbers.index.to_series()
    for old, new in rule.replacements:
        plain = plain.str.replace(old, new, regex=False)
    digits = "|" + texts.str.lstrip(rule.around).str.rstrip(f"{rule.around}.") + "|"
    is_number = plain.str.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
    is_number &= ~digits.str.contains(as_regex(rule.misplaced))
    is_gap = texts.str.lower().isin(USUAL_GAPS)
    return numbers[~((plain.where(is_number).astype(float) == numbers) | (is_gap & numbers.isna()))]
