"""The additive kernel's feature map: φ(x) is √λ_t φ_t(x) for each block t, side by side."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from kwcore.space.additive.tables import Axis, Pair, Tables, shares_of, summed_by_cell
from kwcore.space.arrays import Floats, Ints, Sparse, dense


@dataclass(frozen=True, eq=False)
class CurveBlock:
    """Functions of one column, as slots × functions."""

    columns: tuple[int]
    basis: Floats

    @property
    def width(self) -> int:
        return int(self.basis.shape[1])

    def features(self, shares: list[Sparse]) -> Floats:
        """rows × functions."""
        return np.asarray(shares[self.columns[0]] @ self.basis)

    def table(self, weights: Floats) -> Floats:
        """The weighted sum of the functions, in each slot."""
        return self.basis @ weights

    def moments(self, sums: Floats) -> Floats:
        """Σ c_i φ(x_i), from the sum of the c_i in each slot."""
        return sums @ self.basis


@dataclass(frozen=True, eq=False)
class SurfaceBlock:
    """Functions of two columns: left(x) right(y) − left_average(x) − right_average(y).

    Each array is slots × functions. The averages are what the products add through one column alone.
    """

    columns: Pair
    left: Floats
    right: Floats
    left_average: Floats
    right_average: Floats

    @property
    def width(self) -> int:
        return int(self.left.shape[1])

    def features(self, shares: list[Sparse]) -> Floats:
        first, second = (shares[column] for column in self.columns)
        products = first @ self.left
        products *= second @ self.right
        products -= first @ self.left_average
        products -= second @ self.right_average
        return np.asarray(products)

    def table(self, weights: Floats) -> Floats:
        averages = np.add.outer(self.left_average @ weights, self.right_average @ weights)
        return np.asarray((self.left * weights) @ self.right.T - averages)

    def moments(self, sums: Floats) -> Floats:
        averages = sums.sum(axis=1) @ self.left_average + sums.sum(axis=0) @ self.right_average
        return np.asarray(np.sum(self.left * (sums @ self.right), axis=0) - averages)

    def along(self, column: int, others: Floats) -> Floats:
        """slots × functions: how they add up as one column moves from each of its slots to the next.

        `others` has a line for each such step, with the other column's share of the rows in each slot.
        """
        sides = [(self.left, self.left_average), (self.right, self.right_average)]
        (own, average), (other, _) = sides if column == self.columns[0] else sides[::-1]
        steps = np.diff(own, axis=0) * (others @ other) - np.diff(average, axis=0)
        return np.vstack([np.zeros(self.width), steps.cumsum(axis=0)])


Block: TypeAlias = CurveBlock | SurfaceBlock


@dataclass(frozen=True, eq=False)
class FeatureMap:
    axes: tuple[Axis, ...]
    blocks: tuple[Block, ...]
    strengths: Floats
    """λ for each block."""

    @cached_property
    def edges(self) -> Ints:
        """Block t holds the features from edges[t] to edges[t + 1]."""
        return np.cumsum([0, *(block.width for block in self.blocks)])

    @property
    def width(self) -> int:
        return int(self.edges[-1])

    @cached_property
    def pairs(self) -> list[Pair]:
        """The pairs that have a surface, in order."""
        return sorted({block.columns for block in self.blocks if isinstance(block, SurfaceBlock)})

    def features(self, values: Floats, with_constant: bool = False) -> Floats:
        """φ, as rows × features; `with_constant`, then a feature that is 1."""
        shares, features = shares_of(self.axes, values), np.ones((len(values), self.width + with_constant))
        for block, root, own in self._parts:
            np.multiply(block.features(shares), root, out=features[:, own])
        return features

    def tables(self, weights: Floats, intercept: float = 0.0) -> Tables:
        """The function w·φ(x) + intercept."""
        sums: dict[tuple[int, ...], Floats] = {
            (at,): np.zeros(axis.size) for at, axis in enumerate(self.axes)
        }
        for block, root, own in self._parts:
            sums[block.columns] = sums.get(block.columns, 0) + block.table(root * weights[own])
        curves = tuple(sums[column,] for column in range(len(self.axes)))
        return Tables(self.axes, curves, {pair: sums[pair] for pair in self.pairs}, intercept)

    def summed(self, shares: list[Sparse], coefficients: Floats) -> Floats:
        """w = Σ c_i φ(x_i), without forming φ: a row touches two slots of a curve and four of a surface."""
        sums: dict[tuple[int, ...], Floats] = {(at,): coefficients @ own for at, own in enumerate(shares)}
        for pair in self.pairs:
            sums[pair] = summed_by_cell(coefficients, shares[pair[0]], shares[pair[1]])
        weights = np.zeros(self.width)
        for block, root, own in self._parts:
            weights[own] = root * block.moments(sums[block.columns])
        return weights

    def curve_basis(self, column: int) -> tuple[Ints, Floats]:
        """The features that make up a column's curve, and their values as slots × features."""
        places, bases = [np.zeros(0, np.int64)], [np.zeros((self.axes[column].size, 0))]
        for block, root, own in self._parts:
            if isinstance(block, CurveBlock) and block.columns == (column,):
                places.append(np.arange(own.start, own.stop))
                bases.append(root * block.basis)
        return np.concatenate(places), np.hstack(bases)

    def effect_basis(self, column: int, shares: list[Sparse]) -> tuple[Ints, Floats]:
        """`curve_basis`, and what the column's surfaces add as it moves and the other columns stay.

        A number moves a step at a time, in the rows that lie at that step (Apley and Zhu 2020, accumulated
        local effects). A level or a gap is given to all rows.
        """
        own_shares, (features, basis) = shares[column], self.curve_basis(column)
        places, bases, masses = [features], [basis], own_shares.mean(axis=0)
        for block, root, own in self._parts:
            if isinstance(block, SurfaceBlock) and column in block.columns:
                cells = dense(own_shares.T @ shares[sum(block.columns) - column])
                near = cells[:-1] + cells[1:]
                near[0 if self.axes[column].is_category else -1 :] = cells.sum(axis=0)
                along = block.along(column, near / np.maximum(near.sum(axis=1, keepdims=True), 1e-9))
                places.append(np.arange(own.start, own.stop))
                bases.append(root * (along - masses @ along))
        return np.concatenate(places), np.hstack(bases)

    @cached_property
    def _parts(self) -> list[tuple[Block, float, slice]]:
        places = map(slice, self.edges[:-1], self.edges[1:])
        return list(zip(self.blocks, np.sqrt(self.strengths).tolist(), places, strict=True))
