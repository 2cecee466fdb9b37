"""Which rows of a table belong together, and how to take their likeness out of a least-squares fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np
from scipy import sparse

from kwcore.space.arrays import Floats, Ints

UnitKind: TypeAlias = Literal["rows", "copies", "groups", "blocks", "order"]
Filter: TypeAlias = Callable[[Floats], Floats]

# A row is predicted from the mean of the rows that lie between each two of these distances before it.
_LAGS = (1, 2, 3, 5, 9, 17)
_MOST_LIKENESS = 0.99


@dataclass(frozen=True, eq=False)
class Units:
    """What no fold may split. Each array has a line for each row, or is None where it does not apply."""

    kind: UnitKind = "rows"
    columns: tuple[str, ...] = ()
    """The columns that tell the groups apart, or that hold the date."""
    numbers: Ints | None = None
    """The row's group, block of time, or set of copies. Without them, each row is a unit."""
    copies: Ints | None = None
    """The same number for rows that are equal in every feature."""
    times: Ints | None = None
    """The row's place in time. With them, a fold is scored on rows later than all that it is trained on."""
    sequence: Ints | None = None
    """The row's place in an order in which it resembles the rows before it."""

    def take(self, rows: Ints) -> "Units":
        def taken(own: Ints | None) -> Ints | None:
            return None if own is None else own[rows]

        return replace(
            self,
            numbers=taken(self.numbers),
            copies=taken(self.copies),
            times=taken(self.times),
            sequence=taken(self.sequence),
        )

    def decorrelation(self, residuals: Floats) -> Filter:
        """The linear map of rows that leaves these residuals about independent, and no larger.

        Least squares on the mapped rows count what a unit's rows share once, and what differs in full.
        """
        if self.sequence is not None:
            return _innovations(self.sequence, residuals)
        if self.numbers is None:
            return np.asarray
        numbers = np.unique(self.numbers, return_inverse=True)[1]
        correlation = min(correlation_within(numbers, residuals), _MOST_LIKENESS)
        if self.kind == "blocks":  # a run may hold two people, whose difference must not count in full
            factors = (1 + (np.bincount(numbers)[numbers] - 1) * correlation) ** -0.5
            return lambda values: (values.T * factors.astype(values.dtype)).T
        return partial(_less_shared_part, numbers, correlation)


def correlation_within(numbers: Ints, residuals: Floats) -> float:
    """The correlation between the residuals of two rows with the same number, from 0 to 1."""
    sizes, sums, squares = (np.bincount(numbers, amounts) for amounts in (None, residuals, residuals**2))
    most = float((sizes - 1) @ squares)
    return float(np.clip((sums @ sums - squares.sum()) / most, 0, 1)) if most else 0.0


def _less_shared_part(numbers: Ints, correlation: float, values: Floats) -> Floats:
    """The transform of a random-effects model (Fuller and Battese 1973)."""
    is_shared = np.bincount(numbers)[numbers] > 1
    if not is_shared.all():  # a row on its own stays as it is, and most rows may be such
        mapped = values.copy()
        if is_shared.any():
            mapped[is_shared] = _less_shared_part(numbers[is_shared], correlation, values[is_shared])
        return mapped
    numbers = np.unique(numbers, return_inverse=True)[1]
    sizes, rows = np.bincount(numbers), np.arange(len(numbers))
    within, between = (1 - correlation) ** -0.5, (1 + (sizes - 1) * correlation) ** -0.5
    shares = ((between - within) / sizes)[numbers].astype(values.dtype)
    return np.asarray(within * values + (sparse.csr_array((shares, (numbers, rows))) @ values)[numbers])


def _innovations(sequence: Ints, residuals: Floats) -> Filter:
    """Each row less what the rows before it lead one to expect (Cochrane and Orcutt 1949)."""
    order, rows = np.argsort(sequence, kind="stable"), np.arange(len(sequence))
    places, averages = np.argsort(order), []
    for near, far in pairwise(_LAGS):
        earlier = order[np.maximum(places[:, None] - np.arange(near, far), 0)].ravel()
        cells = np.repeat(rows, far - near), earlier
        averages.append(sparse.csr_array((np.full(len(earlier), 1 / (far - near)), cells), (len(rows),) * 2))
    centred = residuals - residuals.mean()
    weights = np.linalg.lstsq(np.column_stack([each @ centred for each in averages]), centred)[0]
    weights *= _MOST_LIKENESS / max(weights.sum(), _MOST_LIKENESS)
    matrix = sparse.eye_array(len(rows)) - sum(
        each * weight for each, weight in zip(averages, weights, strict=True)
    )
    left = float(np.linalg.norm(matrix @ centred))
    matrix = sparse.csr_array(matrix * (float(np.linalg.norm(centred)) / left if left else 1))
    return lambda values: np.asarray(matrix.astype(values.dtype) @ values)
