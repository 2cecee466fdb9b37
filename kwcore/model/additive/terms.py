"""The terms of an additive model: every column's curve, then each pair's surface."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from kwcore.space.additive.blocks import FeatureMap
from kwcore.space.additive.tables import Axis, Pair, Tables
from kwcore.space.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Layout:
    """What all decisions of a model share. Their tables lie end to end in one line of cells."""

    axes: tuple[Axis, ...]
    pairs: tuple[Pair, ...]
    rows: Ints
    """For each cell, how many training rows are nearest to it."""
    owners: Ints
    """For each feature of φ, its term."""

    @classmethod
    def of(cls, feature_map: FeatureMap, values: Floats) -> "Layout":
        axes, pairs = feature_map.axes, tuple(feature_map.pairs)
        slots = [axis.nearest(column).astype(np.int32) for axis, column in zip(axes, values.T, strict=True)]
        rows = [np.bincount(own, minlength=axis.size) for axis, own in zip(axes, slots, strict=True)]
        for first, second in pairs:
            cells = slots[first] * axes[second].size + slots[second]
            rows.append(np.bincount(cells, minlength=axes[first].size * axes[second].size))
        terms = [*((column,) for column in range(len(axes))), *pairs]
        owners = np.array([terms.index(block.columns) for block in feature_map.blocks], dtype=np.int64)
        return cls(axes, pairs, np.concatenate(rows), np.repeat(owners, np.diff(feature_map.edges)))

    @cached_property
    def terms(self) -> list[tuple[int, ...]]:
        """The columns of each term."""
        return [*((column,) for column in range(len(self.axes))), *self.pairs]

    @cached_property
    def starts(self) -> Ints:
        """The first cell of each term."""
        sizes = [np.prod([self.axes[column].size for column in term]) for term in self.terms]
        return np.cumsum([0, *sizes[:-1]])

    def tables(self, cells: Floats, intercept: float = 0.0) -> Tables:
        parts, count = np.split(cells, self.starts[1:]), len(self.axes)
        surfaces = {
            pair: part.reshape(self.axes[pair[0]].size, -1)
            for pair, part in zip(self.pairs, parts[count:], strict=True)
        }
        return Tables(self.axes, tuple(parts[:count]), surfaces, intercept)

    def arrays(self) -> dict[str, Any]:
        return {
            "knots": np.concatenate([axis.knots for axis in self.axes]),
            "knot_counts": np.array([len(axis.knots) for axis in self.axes]),
            "are_categories": np.array([axis.is_category for axis in self.axes]),
            "pairs": np.array(self.pairs, dtype=np.int64).reshape(-1, 2),
            "cell_rows": self.rows,
            "feature_terms": self.owners,
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> "Layout":
        knots = np.split(arrays["knots"], np.cumsum(arrays["knot_counts"])[:-1])
        axes = tuple(Axis(*each) for each in zip(knots, arrays["are_categories"].tolist(), strict=True))
        pairs = tuple((first, second) for first, second in arrays["pairs"].tolist())
        return cls(axes, pairs, arrays["cell_rows"], arrays["feature_terms"])


@dataclass(frozen=True, eq=False)
class Terms:
    """The numbers of a model's terms. Each array has a line for each decision."""

    intercepts: Floats
    cells: Floats
    errors: Floats
    """The posterior standard deviation in each cell of a curve."""
    weights: Floats
    """w."""
    slopes: Floats
    """Each term's straight-line part in scaled columns; 0 if it holds a category of over two levels."""
    spreads: Floats
    """The standard deviation of each term over the training rows."""

    def combined(self, shares: Floats, layout: Layout) -> "Terms":
        """One line, for Σ shares[k] × decision k. Of several decisions, errors and spreads are estimates."""
        used = np.flatnonzero(shares)
        intercepts, cells, weights, slopes = (
            shares[None, used] @ each[used]
            for each in (self.intercepts, self.cells, self.weights, self.slopes)
        )
        errors, spreads = (np.abs(shares[None, used]) @ each[used] for each in (self.errors, self.spreads))
        if len(used) > 1:
            squares = np.add.reduceat(cells**2 * layout.rows, layout.starts, axis=1)
            spreads = np.sqrt(squares / np.add.reduceat(layout.rows, layout.starts))
        return Terms(intercepts + 0.0, cells, errors, weights, slopes, spreads)

    def arrays(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> "Terms":
        return cls(*(arrays[each.name] for each in fields(cls)))


def slopes_and_spreads(
    layout: Layout, values: Floats, features: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """decisions × terms each, over the rows that have these `values` and this φ."""
    lines = [_scaled(axis, column) for axis, column in zip(layout.axes, values.T, strict=True)]
    slopes, spreads = np.zeros((2, len(weights), len(layout.terms)))
    for term in np.unique(layout.owners):
        own = np.flatnonzero(layout.owners == term)
        block, line = features[:, own], np.prod([lines[column] for column in layout.terms[term]], axis=0)
        block -= block.mean(axis=0)
        variances = np.sum(weights[:, own] @ (block.T @ block) * weights[:, own], axis=1) / len(values)
        spreads[:, term] = np.sqrt(np.maximum(variances, 0))
        slopes[:, term] = weights[:, own] @ (line @ block) / (len(values) * line.var() or 1)
    return slopes, spreads


def _scaled(axis: Axis, values: Floats) -> Floats:
    """A number standardised, an indicator centred, and 0 for a gap or for a category of more levels."""
    known, scaled = ~np.isnan(values), np.zeros(len(values))
    if known.any() and len(axis.knots) > 1 and not (axis.is_category and len(axis.knots) > 2):
        unit = np.interp(values[known], axis.knots[[0, -1]], [0, 1])
        scaled[known] = (unit - unit.mean()) / (1 if axis.is_category else unit.std() or 1)
    return scaled
