"""How the training file writes each column, so that a formula can read that file as it is.

The readers' rules are too many to repeat in SQL. So the cells are compared with what was read from
them: a few replacements cover most, and the rest are listed.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from kwcore.data.cells.dates import read_dates
from kwcore.data.cells.numbers import parse_numbers, plain_numbers
from kwcore.data.cells.text import cell_text
from kwcore.data.columns.schema import schema_of
from kwcore.data.dataset import Dataset, Reading
from kwcore.data.remarks import Kind
from kwcore.data.shaping.steps import DATE_PARTS, first_name, last_name, needed, sources
from kwcore.formats.source import Source
from kwcore.formats.tables.data_file import read_cells, read_data

MAX_LISTED_CELLS = 5000
_HEADER_BYTES = 50_000
# Each is a nested call, and SQLite's parser stops at a depth of about 20.
_MAX_REPLACEMENTS = 6
# A word, or a single character that has no place in a plain number.
_MARK = re.compile(r"[^\W\d]{2,}|[^0-9eE+-]")
_MINUS_SIGNS = ("(", "−", "–")

Replacements: TypeAlias = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Spelling:
    header: str = ""
    replacements: Replacements = ()
    """What makes the text of a number plain, in order. Text without a digit is a gap."""
    listed: Mapping[str, float | str | None] = field(default_factory=dict)
    """The number, level, ISO date or gap (None) of each other cell that is not written as its value."""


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
    if len(merges) > 1 or (not dated and _is_plain(cells, values)):
        return Spelling()
    texts = cells.dropna().drop_duplicates().astype(object).map(cell_text).str.strip(" ").drop_duplicates()
    values = values.iloc[texts.index].set_axis(texts)
    if dated:
        return _of_dates(values.index.to_series(), dated[0].day_first)
    if merges and not merges[0].levels:  # the table no longer holds the numbers
        numbers = parse_numbers(pa.array(texts, pa.string()), data.reading.decimal or ".").values
        values = pd.Series(numbers, values.index).where(values.notna())
    return _of_numbers(values) if values.dtype == float else _of_levels(values)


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


def _of_dates(texts: pd.Series, day_first: bool | None) -> Spelling:
    dates, has_day = read_dates(texts, day_first)
    iso = dates.dt.strftime("%Y-%m-%d").where(has_day, dates.dt.strftime("%Y-%m"))
    odd = iso[~has_day | (iso != texts.str[:10])]
    listed = {text: date if pd.notna(date) else None for text, date in odd.items()}
    return Spelling(listed=listed if len(listed) <= MAX_LISTED_CELLS else {})


def _of_numbers(numbers: pd.Series) -> Spelling:
    """With too many odd cells there is no rule: the formula then stops at their text."""
    marks = Counter(_MARK.findall("0".join(numbers.dropna().index)))
    rules = [_replacements(marks, decimal) for decimal in ".,"]
    rule, odd = min(((rule, _misread(numbers, rule)) for rule in rules), key=lambda pair: len(pair[1]))
    if len(odd) > MAX_LISTED_CELLS:
        return Spelling()
    return Spelling("", rule, {text: None if np.isnan(value) else value for text, value in odd.items()})


def _replacements(marks: Counter[str], decimal: str) -> Replacements:
    def plain(mark: str) -> str:
        if mark.isdecimal():
            return str(unicodedata.decimal(mark))
        return "." if mark == decimal else "-" if mark in _MINUS_SIGNS else ""

    commonest = [mark for mark, _ in marks.most_common() if plain(mark) != mark][:_MAX_REPLACEMENTS]
    # A word goes before its letters, and a thousands point before the decimal comma becomes one.
    return tuple((mark, plain(mark)) for mark in sorted(commonest, key=lambda m: (m == decimal, -len(m))))


def _misread(numbers: pd.Series, replacements: Replacements) -> pd.Series:
    texts = numbers.index.to_series()
    for old, new in replacements:
        texts = texts.str.replace(old, new, regex=False)
    is_number = texts.str.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
    is_gap = ~texts.str.contains("[0-9]")
    return numbers[~((texts.where(is_number).astype(float) == numbers) | (is_gap & numbers.isna()))]
