"""What to know when a target has many classes."""

import pandas as pd

from kwcore.data.dataset import Dataset
from kwcore.data.examples import Task
from kwcore.sentences.words import mark

_RATING_ADVICE = "For a rating or an amount, choose A quantity on Data: it gives one heatmap for all rows."


def is_ordered(data: Dataset, task: Task) -> bool:
    """A few whole numbers are taken for classes, though they may be a rating."""
    if task != "classification" or data.target is None:
        return False
    targets = data.table[data.target]
    return bool(pd.api.types.is_float_dtype(targets) and targets.nunique() > 2)


def task_notes(data: Dataset, task: Task) -> list[str]:
    if not is_ordered(data, task):
        return []
    return [f"Each value of {mark(data.target)} is taken for a class.", _RATING_ADVICE]
