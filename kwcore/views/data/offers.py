"""What Data says of the remarks on a table, and the other ways to read a column that it offers."""

import re

import pandas as pd

from kwcore.data.dataset import Dataset
from kwcore.data.examples import Task
from kwcore.data.remarks import Kind, Level, Remark
from kwcore.views.parts.wording import mark

_MAX_MARKED = 20


def undoable(data: Dataset) -> list[Remark]:
    """What was done to the table and can be undone. What changes no result comes last."""
    acts = [each for each in data.remarks if each.level in (Level.DONE, Level.NOTE) and each.remedies]
    return sorted(acts, key=lambda each: (each.kind is Kind.SCALES, each.kind is not Kind.GIVEAWAY))


def remark_sentence(remark: Remark) -> str:
    """With its columns marked as names."""
    names = "|".join(map(re.escape, sorted(remark.columns[:_MAX_MARKED], key=len, reverse=True)))
    return re.sub(f"'({names})'", lambda found: mark(found[1]), remark.sentence) if names else remark.sentence


def is_ordered(data: Dataset, task: Task) -> bool:
    """A few whole numbers are taken for classes, though they may be a rating."""
    if task != "classification" or data.target is None:
        return False
    targets = data.table[data.target]
    return bool(pd.api.types.is_float_dtype(targets) and targets.nunique() > 2)


def offer_sentence(column: str, separator: str) -> str:
    if separator:
        return f"{mark(column)} seems to list ticked answers, with {mark(separator)} between them."
    return f"{mark(column)} is free text, and is left out."
