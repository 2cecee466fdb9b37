"""How the training file writes each column, so that a formula can read that file as it is.

The readers' rules are too many to repeat in SQL. So the cells are compared with what was read from
them: a few replacements cover most, and the rest are listed.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from kwcore.data.dataset import Dataset, Reading
from kwcore.data.numbers import plain_numbers
from kwcore.formats.source import Source
from kwcore.formats.tables.data_file import read_cells

MAX_LISTED_NUMBERS = 1000
_HEADER_BYTES = 50_000
# Each is a nested call, and SQLite's parser stops at a depth of about 20.
_MAX_REPLACEMENTS = 6
# A word, or a single character that has no place in a plain number.
_MARK = re.compile(r"[^\W\d]{2,}|[^0-9eE+-]")
_MINUS_SIGNS = ("(", "−", "–")

Replacements: TypeAlias = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Spelling:
    header: str
    replacements: Replacements = ()
    """What makes the text of a number plain, in order. Text without a digit is a gap."""
    listed: Mapping[str, float | str | None] = field(default_factory=dict)
    """The number, level or gap (None) of each other cell that is not written as its value."""


Spellings: TypeAlias = Mapping[str, Spelling]


def spellings_of(data: Dataset, file: Source) -> Spellings:
    """`file` is the one that `data` was read from."""
    cells, found = read_cells(file, data.reading), {}
    headers = cells.attrs["headers"]
    repeated = {header for header, count in Counter(headers.values()).items() if count > 1}
    for column in data.columns:
        if (name := column.name) not in cells or column.type == "other":
            continue
        header = name if headers[name] in repeated else _untrimmed(headers[name], file, data.reading)
        if pd.api.types.is_numeric_dtype(cells[name]) or _is_plain(cells[name], data.table[name]):
            found[name] = Spelling(header)
            continue
        texts = cells[name].fillna("").str.strip(" ").reset_index(drop=True).drop_duplicates()
        values = data.table[name].iloc[texts.index].set_axis(texts)
        found[name] = (_of_numbers if column.type == "numeric" else _of_levels)(header, values)
    return found


def _untrimmed(header: str, file: Source, reading: Reading) -> str:
    """With the spaces after a separator and the Windows line ends, which the reader drops."""
    if reading.encoding is None or len(reading.separator or "") != 1:
        return header
    top, edge = (
        file.content[:_HEADER_BYTES].decode(reading.encoding, "ignore"),
        re.escape(reading.separator or ""),
    )
    name = r"\r?\n".join(map(re.escape, header.split("\n")))
    found = re.search(rf'(?m)(?:^\ufeff?|{edge})"?( *{name})"?(?:{edge}|\r?$)', top)
    return found[1] if found else header


def _is_plain(texts: pd.Series, values: pd.Series) -> bool:
    numbers = plain_numbers(pa.array(texts, pa.string()), ".") if values.dtype == float else None
    return numbers is not None and np.array_equal(numbers, values, equal_nan=True)


def _of_levels(header: str, levels: pd.Series) -> Spelling:
    odd = {text: level if pd.notna(level) else None for text, level in levels.items() if text != level}
    return Spelling(header, listed=odd)


def _of_numbers(header: str, numbers: pd.Series) -> Spelling:
    """With too many odd cells, as in dates, there is no rule: the formula then stops at their text."""
    marks = Counter(_MARK.findall("0".join(numbers.dropna().index)))
    rules = [_replacements(marks, decimal) for decimal in ".,"]
    rule, odd = min(((rule, _misread(numbers, rule)) for rule in rules), key=lambda pair: len(pair[1]))
    if len(odd) > MAX_LISTED_NUMBERS:
        return Spelling(header)
    return Spelling(header, rule, {text: None if np.isnan(value) else value for text, value in odd.items()})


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
