"""Other ways to read a column that Data offers."""

import pandas as pd

from kwcore.data.dataset import Dataset
from kwcore.data.examples import Task
from kwcore.views.parts.wording import mark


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
