"""Whether rows that are scored are the ones that the model was trained on."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kwcore.space.arrays import Floats, Matrix, batches, dense, seeded_subset, squared_norms

if TYPE_CHECKING:
    from kwcore.model.model import Model

_TRIED_ROWS = 50
# LIBSVM's files keep six digits of a scaled value.
_SAME = 1e-10


def was_trained_on(model: "Model", scaled: Matrix) -> bool:
    """Most of its support vectors are among the rows, or most of the rows are among those it knows."""
    known = model.vectors if model.settings is None or model.reference is None else model.reference
    if model.kernel.is_learned:  # its rows are raw, and may have gaps
        return any(_mostly_equal(dense(a), dense(b)) for a, b in ((known, scaled), (scaled, known)))
    return _mostly_among(model.vectors, scaled) or _mostly_among(scaled, known)


def _mostly_equal(some: Floats, others: Floats) -> bool:
    hashes = [pd.util.hash_pandas_object(pd.DataFrame(rows), index=False) for rows in (some, others)]
    return bool(2 * hashes[0].isin(hashes[1]).sum() > len(some))


def _mostly_among(some: Matrix, others: Matrix) -> bool:
    some = some[seeded_subset(some.shape[0], _TRIED_ROWS)]
    norms, found = squared_norms(some), np.zeros(some.shape[0], dtype=bool)
    for part in batches(others.shape[0], _TRIED_ROWS):
        distances = squared_norms(others[part])[:, None] - 2 * dense(others[part] @ some.T) + norms
        found |= (distances <= _SAME * norms).any(axis=0)
    return bool(2 * found.sum() > len(found))
