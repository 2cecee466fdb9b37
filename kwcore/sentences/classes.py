"""What to know when a target has many classes."""

import pandas as pd

from kwcore.data.dataset import Dataset
from kwcore.data.examples import Task


def is_ordered(data: Dataset, task: Task) -> bool:
    """A few whole numbers are taken for classes, though they may be a rating."""
    if task != "classification" or data.target is None:
        return False
    targets = data.table[data.target]
    return bool(pd.api.types.is_float_dtype(targets) and targets.nunique() > 2)
