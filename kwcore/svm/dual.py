"""A solved SVM under one sign rule. LIBSVM's label order, coefficient layout and rho end here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from kwcore.space.arrays import Floats, Ints, Sparse, dense

_FEW_DECISIONS = 10


@dataclass(frozen=True, eq=False)
class Layout:
    """The arrays of a LIBSVM model, as LIBSVM orders and signs them."""

    sv_coef: Floats
    """(classes − 1) × vectors; one row for regression and one-class."""
    rho: Floats
    labels: tuple[int, ...] = ()
    """LIBSVM's label order, as positions in the sorted classes. Empty without classes."""
    counts: tuple[int, ...] = ()
    """How many of the vectors belong to each of `labels`."""


@dataclass(frozen=True, eq=False)
class Dual:
    """Decision values are K @ coefficients.T + intercepts.

    There is a decision for each pair of classes (a, b) with a < b, in that order, and positive
    means b. Regression and one-class models have one decision.
    """

    coefficients: Sparse
    intercepts: Floats
    labels: tuple[int, ...] = ()
    """LIBSVM's label order, which settles tied votes. Vectors are grouped in this order."""
    counts: tuple[int, ...] = ()

    def arrays(self) -> dict[str, Any]:
        """What is stored, by key."""
        order = {
            "labels": np.array(self.labels, dtype=np.int64),
            "counts": np.array(self.counts, dtype=np.int64),
        }
        return {"coefficients": self.coefficients, "intercepts": self.intercepts, **order}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Dual":
        labels, counts = tuple(arrays["labels"].tolist()), tuple(arrays["counts"].tolist())
        return cls(arrays["coefficients"], arrays["intercepts"], labels, counts)

    def in_units(self, center: float, scale: float) -> "Dual":
        """The regression whose values are center + scale × these."""
        return replace(
            self, coefficients=self.coefficients * scale, intercepts=self.intercepts * scale + center
        )

    @classmethod
    def from_layout(cls, layout: Layout) -> "Dual":
        if not layout.labels:
            return cls(sparse.csr_array(layout.sv_coef), 0.0 - layout.rho)
        blocks = _blocks(layout.labels, layout.counts)
        intercepts, vectors, values = np.zeros(len(blocks)), [], []
        for place in np.argsort([block[0] for block in blocks]):
            decision, sign, rows, columns = blocks[place]
            intercepts[decision] = 0.0 - sign * layout.rho[place]
            vectors.append(columns)
            values.append(sign * layout.sv_coef[rows, columns])
        by_row = np.concatenate(values), np.concatenate(vectors), np.cumsum([0, *map(len, vectors)])
        coefficients = sparse.csr_array(by_row, (len(blocks), sum(layout.counts)))
        coefficients.eliminate_zeros()
        return cls(coefficients, intercepts, layout.labels, layout.counts)

    def to_layout(self) -> Layout:
        if not self.labels:
            return Layout(dense(self.coefficients), 0.0 - self.intercepts)
        sv_coef, rho = np.zeros((len(self.labels) - 1, sum(self.counts))), []
        for decision, sign, rows, columns in _blocks(self.labels, self.counts):
            sv_coef[rows, columns] += sign * dense(self.coefficients[[decision]])[0, columns]
            rho.append(0.0 - sign * self.intercepts[decision])
        return Layout(sv_coef, np.array(rho), self.labels, self.counts)


@dataclass(frozen=True, eq=False)
class Solution:
    support: Ints
    """The training rows that are support vectors, in the order of the dual's coefficients."""
    dual: Dual

    def values(self, kernel_values: Floats) -> Floats:
        """rows × decisions, from the kernel between those rows and all training rows."""
        coefficients = self.dual.coefficients
        shape = (coefficients.shape[0], kernel_values.shape[1])
        # Zeros for the other rows cost less than a copy of the kernel values without them.
        spread = sparse.csr_array(
            (coefficients.data, self.support[coefficients.indices], coefficients.indptr), shape
        )
        return np.asarray(
            kernel_values @ (dense(spread) if shape[0] <= _FEW_DECISIONS else spread).T + self.dual.intercepts
        )


def pair_order(labels: Sequence[int]) -> list[tuple[int, int]]:
    """For each of LIBSVM's pairs, whose positive side is the earlier label: our decision, and its sign."""
    decision_of = {pair: place for place, pair in enumerate(combinations(range(len(labels)), 2))}
    return [(decision_of[min(a, b), max(a, b)], 1 if a > b else -1) for a, b in combinations(labels, 2)]


def _blocks(labels: Sequence[int], counts: Sequence[int]) -> list[tuple[int, int, Ints, Ints]]:
    """`pair_order`, with each pair's places in sv_coef: class i's are in row j − 1, class j's in row i."""
    members = np.split(np.arange(sum(counts)), np.cumsum(counts)[:-1])
    return [
        (*ours, np.repeat([j - 1, i], [counts[i], counts[j]]), np.concatenate([members[i], members[j]]))
        for ours, (i, j) in zip(pair_order(labels), combinations(range(len(labels)), 2), strict=True)
    ]
