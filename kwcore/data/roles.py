"""Which columns are no use as features, and why."""

import re

import numpy as np
import pandas as pd

from kwcore.data.cells.column_types import DATES, FEW_VALUES, FREE_TEXT, TypedColumn
from kwcore.data.columns.words import is_prose
from kwcore.space.arrays import Floats

TARGET = "the target"
BY_CHOICE = "by choice"
EMPTY = "empty"
CONSTANT = "the same in every row"
ROW_NUMBERS = "row numbers"
IDENTIFIER = "an identifier"
SAME_WHERE_FILLED = "the same wherever it is filled"
GIVES_TARGET_AWAY = "it gives the target away"
SAMPLE_WEIGHTS = "the weights of a sample"
MANY_LEVELS = "too many categories"
MAX_LEVELS = 500

# More levels than this need so many rows each, and their indicators must fit in memory.
_FREE_LEVELS, _ROWS_A_LEVEL, _MAX_INDICATOR_CELLS = 100, 4, 50_000_000
# Fewer rows than this can count 1, 2, 3 or all differ by chance.
_ENOUGH_TO_COUNT = 20
_ENOUGH_TO_DIFFER = 10
_ENOUGH_TICKS = 4
# What R and pandas call a column of row names.
_UNNAMED = ("...1", "Unnamed: 0")
SAVED_INDEX = re.compile(r"__index_level_\d+__")
_ROW_NAME = re.compile(
    r"#|№|(s |sl |sr )?(no|nr|num)|index|idx|row ?(names?|num|number|no)?|obs|unnamed \d+( \d+)?"
    r"|level 0|index level \d+|serial|番号"
)
_ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid|identifier)( \d+)?|id .*"
    r"|(.* )?(customer|client|user|order|account|serial|sample|case|patient"
    r"|row|record|phone|code|invoice|employee|ticket|student|subject|passenger) ?(id|no|nr|num|number|code)"
)
# Whoever a row is about. A level for each would let a model recognise them instead of learning.
_PERSON_NAME = re.compile(
    r"(.* )?(patient|subject|participant|respondent|person|individual|customer|client|user|member|employee"
    r"|student|account|household|session)( ?(id|no|nr|num|number|code|key|name))?"
)
_DATE_NAME = re.compile(r"(?!.* to date)(.* )?(date|datetime|timestamp)( of .*| time)?|day|datum|日付")
# A spreadsheet's day numbers, 20240131, and Unix time.
_DATE_RANGES = ((10_000, 70_000), (19_000_101, 21_001_231), (1e8, 1e19))
# These name durations and amounts too, so they hold dates only within this century's first decades.
_MOMENT_NAME = re.compile(r"(.* )?(start|end|time|ts|epoch|unix|created|updated)( at| on)?|.+ed (at|on)")
_MOMENT_RANGES = ((36_526, 51_136), (946e6, 2e9), (1e12, 2e12))


def name_words(name: str) -> str:
    """`customerID` and `Customer_Id` both give "customer id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|[#№]", spaced.lower()))


def names_an_identifier(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name_words(name)))


def reason_to_leave_out(column: TypedColumn, unnamed_first: bool, alone: bool) -> str:
    """A short phrase, or "" if the column is fit to be a feature.

    A first column that the header leaves blank holds row names. A column that is `alone`
    with the target is kept even if it counts 1, 2, 3.
    """
    gaps = pd.isna(column.values)
    if gaps.all():
        return EMPTY
    if column.type in ("other", "text"):
        return column.reason
    if SAVED_INDEX.fullmatch(column.name):
        return ROW_NUMBERS
    unnamed = unnamed_first or column.name in _UNNAMED
    if column.type == "categorical":
        return _categorical_reason(column, unnamed)
    return _numeric_reason(column, column.values[~gaps] if gaps.any() else column.values, unnamed, alone)


def _numeric_reason(column: TypedColumn, values: Floats, unnamed: bool, alone: bool) -> str:
    if values.min() == values.max():
        return _constant_reason(len(values), len(column.values))
    words = name_words(column.name)
    ranges = (
        _DATE_RANGES
        if _DATE_NAME.fullmatch(words)
        else _MOMENT_RANGES
        if _MOMENT_NAME.fullmatch(words)
        else ()
    )
    if any(low <= values.min() <= values.max() <= high for low, high in ranges):
        return DATES
    steps_by_one = float(values[-1]) - float(values[0]) == len(values) - 1 and bool(
        np.all(values[1:] == values[:-1] + 1)
    )
    is_row_name = unnamed or _ROW_NAME.fullmatch(words)
    is_id_name = _ID_NAME.fullmatch(words) or (" " not in words and _PERSON_NAME.fullmatch(words))
    if not (steps_by_one or is_row_name or is_id_name) or not are_whole(values):
        return ""
    if is_row_name:
        rising = bool(np.all(values[1:] > values[:-1]))
        # Tables that were joined count from the start again.
        counts = steps_by_one or (len(values) >= _ENOUGH_TO_DIFFER and np.mean(np.diff(values) == 1) >= 0.8)
        if counts or ((unnamed or (rising and len(values) >= _ENOUGH_TO_DIFFER)) and _all_differ(values)):
            return ROW_NUMBERS
    if is_id_name and (_all_differ(values) or len(pd.unique(values)) > FEW_VALUES):
        return IDENTIFIER
    if steps_by_one and values[0] in (0, 1) and len(values) >= _ENOUGH_TO_COUNT and not alone:
        return ROW_NUMBERS
    return ""


def _categorical_reason(column: TypedColumn, unnamed: bool) -> str:
    levels = column.values.categories
    rows = int(np.sum(column.values.codes >= 0))
    if len(levels) == 1:
        is_tick_box = column.gaps_are_level and rows >= _ENOUGH_TICKS
        return "" if is_tick_box else _constant_reason(rows, len(column.values))
    words = name_words(column.name)
    named_so = unnamed or bool(_ID_NAME.fullmatch(words) or _ROW_NAME.fullmatch(words)) or words == "name"
    if named_so and len(levels) == rows:
        return IDENTIFIER
    reason = reason_of_many_levels(len(levels), rows)
    are_numbered = len(levels) > FEW_VALUES and levels[:100].str.contains(r"\d").all()
    if (_PERSON_NAME.fullmatch(words) and (are_numbered or len(levels) > 3 * FEW_VALUES)) or (
        named_so and len(levels) > _FREE_LEVELS
    ):
        reason = IDENTIFIER
    if rows >= _ENOUGH_TO_DIFFER and len(levels) > rows / 2:
        if np.mean([level.count(" ") + 1 for level in levels[:1000]]) >= 4:
            return FREE_TEXT
        if len(levels) >= 0.95 * rows:
            reason = IDENTIFIER
    may_be_text = reason or len(levels) > _FREE_LEVELS
    return FREE_TEXT if may_be_text and is_prose(list(levels[:1000])) else reason


def reason_of_many_levels(levels: int, rows: int) -> str:
    """Why a category is left out if its levels are too many for its rows, or else ""."""
    most = min(MAX_LEVELS, rows / _ROWS_A_LEVEL, _MAX_INDICATOR_CELLS / max(rows, 1))
    is_usable = levels <= max(_FREE_LEVELS, most) and levels <= max(2 * FEW_VALUES, rows / 2)
    return "" if is_usable else f"{MANY_LEVELS} ({levels:,})"


def _constant_reason(filled: int, rows: int) -> str:
    if rows == 1:
        return ""
    return CONSTANT if filled == rows else SAME_WHERE_FILLED


def are_whole(values: Floats) -> bool:
    """Gaps aside. The first few values usually settle it."""
    return not any(np.any(np.floor(part) < part) for part in (values[:50], values))


def _all_differ(values: Floats) -> bool:
    return len(pd.unique(values)) == len(values)
