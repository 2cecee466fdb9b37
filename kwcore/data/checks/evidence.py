"""The target as numbers that a check can compare between rows."""

import numpy as np
import pandas as pd

from kwcore.data.dataset import Dataset
from kwcore.space.arrays import Floats, Ints

_MAX_CLASSES = 4


def target_signals(data: Dataset, rows: Ints) -> list[Floats]:
    """For these rows, an indicator of each of the largest classes, or the number without its extremes."""
    values = data.table[data.target].iloc[rows]
    if not data.has_classes:
        return [np.clip(values.to_numpy(), *np.quantile(values, [0.01, 0.99]))]
    codes = pd.factorize(values)[0]
    largest = np.argsort(-np.bincount(codes), kind="stable")
    return [
        (codes == code).astype(np.float64) for code in largest[: 1 if len(largest) == 2 else _MAX_CLASSES]
    ]
