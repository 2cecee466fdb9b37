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
MAX_LEVELS = 100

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
_DATE_NAME = re.compile(r"(?!.* to date)(.* )?(date|datetime|timestamp)( of .*| time)?|day|datum|日付")
# A spreadsheet's day numbers, 20240131, and Unix time.
_DATE_RANGES = ((10_000, 70_000), (19_000_101, 21_001_231), (1e8, 1e19))


def name_words(name: str) -> str:
    """`customerID` and `Customer_Id` both give "customer id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|[#№]", spaced.lower()))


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
    if _DATE_NAME.fullmatch(words) and any(
        low <= values.min() <= values.max() <= high for low, high in _DATE_RANGES
    ):
        return DATES
    steps_by_one = float(values[-1]) - float(values[0]) == len(values) - 1 and bool(
        np.all(values[1:] == values[:-1] + 1)
    )
    is_row_name, is_id_name = unnamed or _ROW_NAME.fullmatch(words), _ID_NAME.fullmatch(words)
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
    reason = ""
    if len(levels) > MAX_LEVELS or len(levels) > max(2 * FEW_VALUES, rows / 2):
        reason = f"too many categories ({len(levels):,})"
    if rows >= _ENOUGH_TO_DIFFER and len(levels) > rows / 2:
        if np.mean([level.count(" ") + 1 for level in levels[:1000]]) >= 4:
            return FREE_TEXT
        if len(levels) >= 0.95 * rows:
            reason = IDENTIFIER
    return FREE_TEXT if reason and is_prose(list(levels[:1000])) else reason


def _constant_reason(filled: int, rows: int) -> str:
    if rows == 1:
        return ""
    return CONSTANT if filled == rows else "the same wherever it is filled"


def are_whole(values: Floats) -> bool:
    """Gaps aside. The first few values usually settle it."""
    return not any(np.any(np.floor(part) < part) for part in (values[:50], values))


def _all_differ(values: Floats) -> bool:
    return len(pd.unique(values)) == len(values)
