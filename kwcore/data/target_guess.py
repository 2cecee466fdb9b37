"""Guessing which column is to be predicted, from its name, its place and its values."""

import re
from collections.abc import Sequence
from typing import NamedTuple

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
# What a name adds to a column's claim. The first pattern that matches counts.
_NAME_POINTS = (
    (-3, r"(.* )?(id|zip|zipcode|postcode|postal|lat|latitude|lon|lng|long|longitude)( code)?"),
    (-3, r"(.* )?(wgt|sample weights?)"),
    (-2, r"sex|gender|male|female|age|race|ethnicity|region|state|country|city|name|marital( status)?|[xz]"),
    (0, r".*\b(prev|previous|prior|past|last|historical|lag|unit|list)\b.*"),
    (3.5, r"(.* )?(price|saleprice|sales|revenue|profit|salary|wages?|charges|quality|strength|yield|mpg|medv"
        r"|demand|cnt|house value|preis|prix|precio|umsatz|価格|売上)( (per|in|usd|eur) ?.*)?"
        r"|time to .*|(.* )?(target|outcome|label)( .*)?"),
    (1.5, r"(.* )?(rating|score|grade|rate|income|earnings|cost|amount|value|spend|tip|count|total|duration"
          r"|delay|output|load|consumption|expectancy|satisfaction|performance|risk|status|type|category)"),
)  # fmt: skip
# In a column of two classes, these name what happened.
_EVENT = re.compile(
    r"\b(spam|fraud\w*|default\w*|churn\w*|exited|left|attrit\w*|surviv\w*|died|death|dead|readmi\w*|converted"
    r"|conversion|approved|accepted|admit(ted)?|purchased?|bought|sold|clicked|subscribed|cancell?ed|failed|failure"
    r"|passed|success|won|win|stroke|disease|diabetes|cancer|malignant|bankrupt|relapse|respon\w*|renewed|deny|denied|purchase|survive)\b"
)
_UNLIKELY_NAME = re.compile(r"year|month|day|week|date|time|fold|split|(remark|comment|note)s?")
_MAX_GUESSED_CLASSES = 30
# Rows still to be predicted may be half of a table.
_MAX_GAP_SHARE = 0.6
_LAST_POINTS, _FIRST_POINTS = 2, 1
# A guess stands without a question if it has so many points, and so many more than any other column.
_SURE_POINTS, _SURE_LEAD = 3.5, 1.5
_MAX_RIVALS = 3


class Guess(NamedTuple):
    name: str
    why: str
    rivals: tuple[str, ...] = ()
    """The next most likely columns, if the guess is weak."""


def guess_target(columns: Sequence[TypedColumn], reasons: Sequence[str]) -> Guess | None:
    """The most likely target. `reasons` are those for leaving each column out."""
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
            return Guess(named[-1].name, "because of its name")

    usable = [column for column, reason in zip(columns, reasons, strict=True) if not reason]
    usable = [column for column in usable if not _UNLIKELY_NAME.fullmatch(words[column.name])] or usable
    while len(usable) > 1 and _is_hardly_filled(usable[-1]):
        usable.pop()
    if not usable or len(columns) < 2:
        return None
    by_name = {column.name: _name_points(column) for column in usable}
    by_name |= {column.name: -2 for column in usable if coordinates and words[column.name] == "y"}
    if max(by_name.values()) < 3 and (guess := _by_layout(columns, reasons, usable)):
        return guess
    return _by_points(usable, by_name)


def _by_layout(
    columns: Sequence[TypedColumn], reasons: Sequence[str], usable: Sequence[TypedColumn]
) -> Guess | None:
    """The first column, where the table's layout says that it is not the last."""
    first = usable[0]
    if len(first.values) < 2 * FEW_VALUES or len(usable) <= 2:
        return None
    if _holds_the_only_classes(usable):
        # Above measurements with names of their own, a first category may be one more fact about the row.
        rivals = (usable[-1].name,) if _name_points(usable[-1]) > 0 else ()
        return Guess(first.name, "since it alone holds classes", rivals)
    if not first.named and usable[1].type == "categorical" and _holds_the_only_classes(usable[1:]):
        return Guess(usable[1].name, "since it alone holds classes")
    names_last = reasons[-1] not in ("", EMPTY, CONSTANT, ROW_NUMBERS, DATES)
    if names_last and not reasons[0] and not any(column.named for column in columns):
        return Guess(first.name, "since the rows' names stand at the other end", (usable[-1].name,))
    return None


def _by_points(usable: Sequence[TypedColumn], by_name: dict[str, float]) -> Guess:
    points = dict(by_name)
    likely = [column for column in usable if by_name[column.name] >= 0] or usable
    first, last = likely[0], likely[-1]
    # The last of several flags is one more flag.
    if _looks_like_classes(last, 5) and not (len(likely) > 2 and _are_alike(last, likely[-2])):
        points[last.name] += 2.5 if _has_two_classes(last) else 1
    points[last.name] += _LAST_POINTS
    if first is not last:
        points[first.name] += _FIRST_POINTS + (
            1.5 if _has_two_classes(first) and by_name[first.name] > 0 else 0
        )
    best, *others = sorted(points, key=points.__getitem__)[::-1]  # the later of equals
    why = "because of its name" if by_name[best] > 0 else "as the last usable column"
    # A last flag is the target in a table of measurements, and among other flags may be one more.
    is_backed = by_name[best] > 0 or sum(_looks_like_classes(column, 5) for column in usable) == 1
    if len(usable) < 3 or (is_backed and points[best] >= max(_SURE_POINTS, points[others[0]] + _SURE_LEAD)):
        return Guess(best, why)
    return Guess(best, why, tuple(name for name in others[:_MAX_RIVALS] if points[name] > 0) or (others[0],))


def _name_points(column: TypedColumn) -> float:
    if column.name.endswith("番号"):  # a number that names, like "id"
        return -3
    words = name_words(re.split(r" ?[(\[（]", column.name)[0] or column.name)
    if (_EVENT.search(words) or words in ("status", "loan status")) and _has_two_classes(column):
        return 5
    return next((points for points, pattern in _NAME_POINTS if re.fullmatch(pattern, words)), 0)


def _has_two_classes(column: TypedColumn) -> bool:
    return _looks_like_classes(column, 2)


def _are_alike(one: TypedColumn, other: TypedColumn) -> bool:
    """Whether two columns hold the same few values, and their names start alike."""
    starts = {name_words(column.name).partition(" ")[0].rstrip("0123456789") for column in (one, other)}
    return len(starts) == 1 and one.named and _looks_like_classes(other, 5)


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
