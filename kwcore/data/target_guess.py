"""Guessing which column is to be predicted."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from kwcore.data.cells.column_types import DATES, FEW_VALUES, FREE_TEXT, TypedColumn
from kwcore.data.roles import CONSTANT, EMPTY, ROW_NUMBERS, are_whole, name_words

# The surer names come first.
TARGET_NAMES = (
    r"target|target (class|variable|value)|目的変数",
    r"labels?|class label|ラベル",
    r"y",
    r"outcome|response|survived|churn(ed)?|diagnosis|attrition",
    r"class(es)?|species|result",
)
_UNLIKELY_NAME = re.compile(r"year|month|day|week|date|time|fold|split|(remark|comment|note)s?")
_MAX_GUESSED_CLASSES = 30
# Rows still to be predicted may be half of a table.
_MAX_GAP_SHARE = 0.6


def guess_target(columns: Sequence[TypedColumn], reasons: Sequence[str]) -> tuple[str, str] | None:
    """A column's name and why it was taken. `reasons` are those for leaving each column out."""
    words = {column.name: name_words(column.name) for column in columns}
    coordinates = {"x", "z"} <= set(words.values())
    for pattern in TARGET_NAMES:
        named = [
            column
            for column, reason in zip(columns, reasons, strict=True)
            if re.fullmatch(pattern, words[column.name]) and reason not in (EMPTY, FREE_TEXT)
            if column.type != "other"
        ]
        if named and not (pattern == "y" and coordinates and named[-1] is not columns[-1]):
            return named[-1].name, "because of its name"

    usable = [column for column, reason in zip(columns, reasons, strict=True) if not reason]
    usable = [column for column in usable if not _UNLIKELY_NAME.fullmatch(words[column.name])] or usable
    while len(usable) > 1 and _is_hardly_filled(usable[-1]):
        usable.pop()
    if not usable or len(columns) < 2:
        return None
    first, last = usable[0], usable[-1]
    if len(last.values) >= 2 * FEW_VALUES and len(usable) > 2:
        if _holds_the_only_classes(usable):
            return first.name, "since it alone holds classes"
        if not first.named and usable[1].type == "categorical" and _holds_the_only_classes(usable[1:]):
            return usable[1].name, "since it alone holds classes"
        names_last = reasons[-1] not in ("", EMPTY, CONSTANT, ROW_NUMBERS, DATES)
        if names_last and not reasons[0] and not any(column.named for column in columns):
            return first.name, "since the rows' names stand at the other end"
    return last.name, "as the last usable column"


def _is_hardly_filled(column: TypedColumn) -> bool:
    is_mark = column.type == "categorical" and len(column.values.categories) == 1
    return is_mark or bool(np.mean(pd.isna(column.values)) > _MAX_GAP_SHARE)


def _holds_the_only_classes(usable: Sequence[TypedColumn]) -> bool:
    """Classes first, then a run of measurements of which the last is nothing special."""
    first, *middle, last = usable
    if not _looks_like_classes(first, _MAX_GUESSED_CLASSES) or _looks_like_classes(last, 2 * FEW_VALUES):
        return False
    if any(column.type != "numeric" or _looks_like_classes(column, 2) for column in [*middle, last]):
        return False
    if first.named and not first.name.isdigit() and len(middle) < FEW_VALUES:
        return False
    return not are_whole(last.values) or any(are_whole(column.values) for column in middle)


def _looks_like_classes(column: TypedColumn, max_levels: int) -> bool:
    if column.type == "categorical":
        return len(column.values.categories) <= max_levels
    return all(
        are_whole(values) and np.sum(~np.isnan(pd.unique(values))) <= min(max_levels, FEW_VALUES)
        for values in (column.values[:100], column.values)
    )
