"""What the text of one cell is: a gap, a date, a number or a word."""

import datetime
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kwcore.data.cells.durations import DURATION, hours_in
from kwcore.errors import InputError
from kwcore.space.arrays import Floats, Mask

# A pyarrow array of text, whole or in chunks; pyarrow has no type information.
Texts: TypeAlias = Any

# Case matters here: Na is an element and Nan a name.
GAPS = frozenset(
    {"", "?", "-", "--", "---", "–", "—", ".", "\\N", "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "n.a"}
    | {"NaN", "nan", "NAN", "-nan", "<NA>", "NaT", "NULL", "null", "Null", "(null)", "(blank)", "#NA"}
    | {"missing", "Missing", "MISSING", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
    | {"#NV", "#WERT!"}
)
# These are gaps among numbers, but may be real levels among words.
GAPS_AMONG_NUMBERS = frozenset(
    {gap.lower() for gap in GAPS}
    | {"none", "nil", "unknown", "undefined", "not available", "no data", "nd", "n.d.", "n/d", "k.a.", "tbd"}
    | {"..", "...", "…", "*", "///", "×", "−", "ー", "欠測", "不明"}
)

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[+-]\d\d:?\d\d)?"
_DAY = "|".join(
    (
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",
        r"\d\d?[-/.] ?\d\d?[-/.] ?(?:\d\d|\d{4})",
        r"(?:1[89]|20)\d\d[-/](?:0?[1-9]|1[0-2])",
        r"(?:0?[1-9]|1[0-2])/(?:19|20)\d\d",
        rf"\d\d?(?:st|nd|rd|th|\.)?[- ]?{_MONTH},?[- ]?\d{{2,4}}",
        rf"(?:[a-z]{{3,9}},? )?{_MONTH}[- ](?:\d\d?(?:st|nd|rd|th)?,?[- ])?\d{{2,4}}",
        r"\d{4}年\d\d?月(?:\d\d?日)?",
    )
)
DATE = rf"(?i)^(?:(?:{_DAY})(?:,?[ t]{_CLOCK})?|{_CLOCK})$"

_IS_DATE = re.compile(DATE)
_IS_DURATION = re.compile(DURATION)
_IS_NUMBER = re.compile(
    r"(?i)[-+−(]?[$€£¥₹￥]? ?[-+−]?(?:[.,]?\d+(?:[.,'’]\d+|\s\d{3})*\.?(?:[ed][-+]?\d+)?|inf|infinity)"
    r"\s?[%$€£¥円]?[)-]?"
)


def is_gap(text: str) -> bool:
    return text.lower() in GAPS_AMONG_NUMBERS


def is_value(text: str) -> bool:
    """Whether it looks like a number, date or duration in some spelling, and so unlike a name."""
    return bool(_IS_NUMBER.fullmatch(text) or _IS_DATE.match(text) or _IS_DURATION.match(text))


def tidy(text: str) -> str:
    """Without stray or invisible spaces, and with accents composed."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\u200b", "").replace("\ufeff", ""))
    return " ".join(text.split())


def cell_text(value: object, decimal: str = ".") -> str:
    """The text of a value from a workbook or a DataFrame. A number keeps every digit."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return repr(float(value)).removesuffix(".0").replace(".", decimal)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        return str(pd.Timedelta(value))
    if isinstance(value, bytes):
        return value.decode("utf-8", errors="backslashreplace")
    return str(value)


def as_mask(flags: Any) -> Mask:
    return np.array(flags.fill_null(False).to_numpy(zero_copy_only=False), dtype=bool)


def matches(texts: Texts, pattern: str) -> Mask:
    return as_mask(pc.match_substring_regex(texts, pattern))


def chunks_of(texts: Texts) -> list[Texts]:
    return [chunk for chunk in getattr(texts, "chunks", [texts]) if len(chunk)]


def may_hold(texts: Texts, marks: bytes) -> bool:
    """False only if no cell holds any of these bytes. Far quicker than a search by cell."""
    contents = map(bytes, filter(None, (chunk.buffers()[2] for chunk in chunks_of(texts))))
    return any(mark in content for content in contents for mark in marks)


def as_numbers(values: pd.Series) -> pd.Series:
    """NaN where there is none. True is 1, since scikit-learn takes the columns of pandas.get_dummies so."""
    if pd.api.types.is_float_dtype(values):
        return values
    if pd.api.types.is_timedelta64_dtype(values):
        return values / pd.Timedelta(hours=1)
    numbers = pd.to_numeric(
        values if pd.api.types.is_numeric_dtype(values) else values.astype(object), "coerce"
    )
    if (unread := numbers.isna() & values.notna()).any():
        if numbers.isna().all() and not np.isnan(hours := hours_in(values))[unread].any():
            return pd.Series(hours, values.index, name=values.name)
        return numbers.mask(unread, values.astype(str).str.lower().map({"false": 0.0, "true": 1.0}))
    return numbers


def numbers_in(values: pd.Series) -> Floats:
    """A column that is given to a model as numbers."""
    if values.dtype == np.float64:
        return np.asarray(values)
    numbers = as_numbers(values)
    unread = values[numbers.isna() & values.notna()].astype(str).str.strip()
    if len(unread := unread[unread != ""]):
        raise InputError(
            f"Column '{values.name}' holds '{unread.iloc[0]}' where the model needs a number. "
            "Correct it, leave the cell empty, or pass the table through read_data."
        )
    return np.asarray(numbers.to_numpy(dtype=np.float64, na_value=np.nan))


def rounded_texts(values: Sequence[float]) -> list[str]:
    """Like `rounded_text`, with more digits for values as close as 2016.5 and 2017.1."""
    texts = [rounded_text(value) for value in values]
    if not 0 < (spread := max(values) - min(values)) < 0.01 * max(map(abs, values)):
        return texts
    return [f"{value:,.{max(1 - int(np.floor(np.log10(spread))), 0)}f}" for value in values]


def rounded_text(value: float) -> str:
    """A number for a sentence: four digits, or whole with its thousands marked."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else cell_text(float(f"{value:.4g}"))
