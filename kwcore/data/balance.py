"""How the rows are shared among the classes."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kwcore.data.dataset import Dataset

UNEVEN_RATIO = 2


def is_uneven(sizes: ArrayLike) -> bool:
    """Whether the largest class has at least twice the rows of the smallest."""
    counts = np.asarray(sizes)
    return len(counts := counts[counts > 0]) > 1 and bool(counts.max() >= UNEVEN_RATIO * counts.min())


def class_sizes(data: Dataset) -> pd.Series:
    """The number of rows with each value of the target, in sort order."""
    if data.target is None:
        return pd.Series(dtype=np.int64)
    sizes = data.table[data.target].value_counts().sort_index()
    return sizes[sizes > 0]
