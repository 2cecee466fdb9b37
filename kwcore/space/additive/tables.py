"""A sum of curves and surfaces as lookup tables.

Rows are `values`: a number for each of the user's columns, in raw units. A category is the position of its
level, and NaN is a gap.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse

from kwcore.space.arrays import Floats, Ints, Sparse, batches, dense

Pair: TypeAlias = tuple[int, int]

_CACHED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Axis:
    """The slots of a column: one for each knot, then one for a gap. A category's knots are 0, 1, 2 and so on.

    A function of the column has a number in each slot. It is straight between knots, and flat beyond them.
    """

    knots: Floats
    is_category: bool = False

    @property
    def size(self) -> int:
        return len(self.knots) + 1

    def positions(self, values: Floats) -> Floats:
        """Each value as a slot's number; 2.25 is a quarter of the way from slot 2 to slot 3."""
        positions = np.interp(values, self.knots, np.arange(len(self.knots)))
        return np.where(np.isnan(values), len(self.knots), positions)

    def nearest(self, values: Floats) -> Ints:
        """The slot nearest to each value."""
        return np.rint(self.positions(values)).astype(np.int64)

    def shares(self, values: Floats) -> Sparse:
        """rows × slots: each row's share in the two slots around it. Times a table, it looks the rows up."""
        positions = self.positions(values)
        slots, shares = np.empty((len(values), 2), np.int32), np.empty((len(values), 2))
        slots[:, 0] = np.minimum(positions, self.size - 2)
        slots[:, 1] = slots[:, 0] + 1
        shares[:, 1] = positions - slots[:, 0]
        shares[:, 0] = 1 - shares[:, 1]
        starts = np.arange(0, slots.size + 1, 2, dtype=np.int32)
        return sparse.csr_array((shares.ravel(), slots.ravel(), starts), (len(values), self.size))


def shares_of(axes: tuple[Axis, ...], values: Floats) -> list[Sparse]:
    """`Axis.shares` of every column."""
    return [axis.shares(column) for axis, column in zip(axes, np.asfortranarray(values).T, strict=True)]


def looked_up(surface: Floats, left: Sparse, right: Sparse) -> Floats:
    """The surface at each row, from the rows' shares in its two columns."""
    cells, width = surface.ravel(), surface.shape[1]
    corner = left.indices[::2].astype(np.intp) * width + right.indices[::2]
    stay, move = right.data[::2], right.data[1::2]
    lower = cells[corner] * stay + cells[1:][corner] * move
    upper = cells[width:][corner] * stay + cells[width + 1 :][corner] * move
    return np.asarray(lower * left.data[::2] + upper * left.data[1::2])


def summed_by_slot(amounts: Floats, shares: Sparse) -> Floats:
    """Each row's amount, shared out over the two slots around it."""
    return np.asarray(np.bincount(shares.indices, np.repeat(amounts, 2) * shares.data, shares.shape[1]))


def summed_by_cell(amounts: Floats, left: Sparse, right: Sparse) -> Floats:
    """The transpose of `looked_up`: each row's amount, shared out over the four cells around it."""
    height, width = left.shape[1], right.shape[1]
    corner = left.indices[::2].astype(np.intp) * width + right.indices[::2]
    sums = np.zeros(height * width)
    for down in (0, 1):
        part = amounts * left.data[down::2]
        for across in (0, 1):
            start = down * width + across
            sums[start:] += np.bincount(corner, part * right.data[across::2], len(sums) - start)
    return sums.reshape(height, width)


@dataclass(frozen=True, eq=False)
class Tables:
    """f(x) = intercept + Σ curves[j](x_j) + Σ surfaces[j, l](x_j, x_l), with j < l."""

    axes: tuple[Axis, ...]
    curves: tuple[Floats, ...]
    surfaces: Mapping[Pair, Floats]
    intercept: float = 0.0

    def evaluate(self, values: Floats) -> Floats:
        sums = np.zeros(len(values))
        for part in batches(len(values), 1, _CACHED_ROWS):
            sums[part] = self.at(shares_of(self.axes, values[part]))
        return sums

    def at(self, shares: list[Sparse]) -> Floats:
        """Like `evaluate`, for rows that `shares_of` has placed."""
        sums = np.full(shares[0].shape[0], self.intercept)
        for own, curve in zip(shares, self.curves, strict=True):
            sums += own @ curve
        for (first, second), surface in self.surfaces.items():
            sums += looked_up(surface, shares[first], shares[second])
        return sums

    def curve_values(self, column: int, values: Floats) -> Floats:
        """What the column's curve adds at each of that column's `values`."""
        return np.asarray(self.axes[column].shares(values) @ self.curves[column])

    def surface_values(self, pair: Pair, values: Floats) -> Floats:
        """What the pair's surface adds for each whole row."""
        return looked_up(self.surfaces[pair], *(self.axes[at].shares(values[:, at]) for at in pair))

    def surface_grid(self, pair: Pair, first_values: Floats, second_values: Floats) -> Floats:
        """The surface at every combination of values. The pair may be in any order, or have no surface."""
        first, second = pair
        if first > second:
            return self.surface_grid((second, first), second_values, first_values).T
        if pair not in self.surfaces:
            return np.zeros((len(first_values), len(second_values)))
        lines = self.axes[first].shares(first_values) @ self.surfaces[pair]
        return dense(self.axes[second].shares(second_values) @ lines.T).T

    def dependence(self, column: int, values: Floats, background: Floats) -> Floats:
        """The mean of f over the background, with the column set to each of `values`, up to a constant."""
        sums = self.curve_values(column, values)
        for (first, second), surface in self.surfaces.items():
            if column in (first, second):
                other, own = (second, surface) if column == first else (first, surface.T)
                masses = self.axes[other].shares(background[:, other]).sum(axis=0) / len(background)
                sums += self.axes[column].shares(values) @ (own @ masses)
        return sums

    def shapley(self, values: Floats, background: Floats) -> tuple[Floats, dict[Pair, Floats]]:
        """The Shapley values, rows × columns, and for each surface the interaction that its columns share.

        With s(x, ·) the mean of a surface over the background's second column, and so on, the interaction is
        s(x, y) − s(x, ·) − s(·, y) + s(·, ·). Each column gets half of it, and what it adds alone.
        """
        shares, others = shares_of(self.axes, values), shares_of(self.axes, background)
        masses = [own.sum(axis=0) / len(background) for own in others]
        parts = np.column_stack(
            [own @ curve - mass @ curve for own, mass, curve in zip(shares, masses, self.curves, strict=True)]
        )
        interactions = {}
        for (first, second), surface in self.surfaces.items():
            mean = looked_up(surface, others[first], others[second]).mean()
            of_first = shares[first] @ (surface @ masses[second]) - mean
            of_second = shares[second] @ (masses[first] @ surface) - mean
            joint = looked_up(surface, shares[first], shares[second]) - mean - of_first - of_second
            parts[:, first] += of_first + joint / 2
            parts[:, second] += of_second + joint / 2
            interactions[first, second] = joint
        return parts, interactions
