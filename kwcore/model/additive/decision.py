"""A sum of curves and surfaces, as a decision function. Its prepared rows are the raw features."""

from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kwcore.data.columns.schema import Schema
from kwcore.data.dataset import Label
from kwcore.errors import require_whole
from kwcore.model.additive.expansion import AdditiveExpansion
from kwcore.model.additive.terms import Layout, Terms
from kwcore.model.columns import Columns
from kwcore.model.decision import DecisionFunction, Decisions
from kwcore.model.model import Model
from kwcore.space.additive.links import LINKS, Link
from kwcore.space.additive.tables import Pair, Tables, shares_of
from kwcore.space.arrays import Floats, Ints, Matrix, batches
from kwcore.space.kernels import MAX_DEGREE

_CACHED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class AdditiveDecision(DecisionFunction):
    schema: Schema
    layout: Layout
    terms: Terms
    """With one line."""
    degree: int
    members: Ints

    @cached_property
    def tables(self) -> Tables:
        """The function as lookup tables, for rows as `schema.codes` gives them."""
        return self.layout.tables(self.terms.cells[0], self.intercept)

    def values(self, scaled: Matrix) -> Floats:
        return self.tables.evaluate(self.schema.codes(scaled))

    def rounding_scale(self, scaled: Matrix) -> float:
        return float(np.maximum.reduceat(np.abs(self.terms.cells[0]), self.layout.starts).sum()) + abs(
            self.intercept
        )

    @property
    def steps_per_row(self) -> int:
        return len(self.layout.terms)

    @property
    def support_places(self) -> Ints:
        return self.members

    def expand(self, model: Model, max_degree: int | None) -> AdditiveExpansion:
        cut = self.degree if max_degree is None else require_whole("max_degree", max_degree, 0, MAX_DEGREE)
        return AdditiveExpansion(model, self, min(cut, self.degree))

    @property
    def has_pairs(self) -> bool:
        return bool(self.layout.pairs)

    def shapley_steps(self, rows: Matrix, background: Matrix, columns: Columns, with_pairs: bool) -> float:
        return float(20 * (rows.shape[0] + background.shape[0]) * self.steps_per_row)

    def shapley(
        self, rows: Matrix, background: Matrix, columns: Columns, with_pairs: bool
    ) -> tuple[Floats, Floats]:
        parts, joint = self.tables.shapley(self.schema.codes(rows), self.schema.codes(background))
        pairs = (
            _among(columns, {pair: own[0] for pair, own in joint.items()}) if with_pairs else np.zeros((0, 0))
        )
        return parts[:, columns.positions], pairs

    def pair_strengths(self, background: Matrix, columns: Columns) -> Floats:
        values = self.schema.codes(background)
        joint = self.tables.shapley(values, values)[1]
        strengths = _among(columns, {pair: own.std() for pair, own in joint.items()})
        return strengths[np.triu_indices(len(columns), 1)]

    def pair_dependence(
        self, background: Matrix, pair: Columns, at_x: Floats, at_y: Floats
    ) -> tuple[Floats, Floats, Floats]:
        tables, values, count = self.tables, self.schema.codes(background), background.shape[0]
        first, second = pair.positions.tolist()
        x, y = (
            np.r_[values[:, column], self.schema.kinds[column].codes(points)]
            for column, points in ((first, at_x), (second, at_y))
        )
        of_x, of_y = tables.dependence(first, x, values), tables.dependence(second, y, values)
        joint = tables.surface_grid((second, first), y, x)
        joint = (
            joint - joint[:count].mean(axis=0) - joint[:, :count].mean(axis=1)[:, None] + of_x + of_y[:, None]
        )
        return of_x, of_y, np.r_[joint.diagonal()[:count], joint[count:, count:].ravel()]


def _among(columns: Columns, by_pair: dict[Pair, float]) -> Floats:
    """columns × columns, symmetric."""
    places = {position: place for place, position in enumerate(columns.positions.tolist())}
    matrix = np.zeros((len(columns), len(columns)))
    for (first, second), value in by_pair.items():
        if first in places and second in places:
            matrix[places[first], places[second]] = value
    return matrix + matrix.T


@dataclass(frozen=True, eq=False)
class AdditiveDecisions(Decisions):
    schema: Schema
    layout: Layout
    terms: Terms
    degree: int
    target_link: Link
    class_vectors: tuple[int, ...]
    """How many of the vectors belong to each class."""

    @property
    def intercepts(self) -> Floats:
        return self.terms.intercepts

    @property
    def labels(self) -> tuple[int, ...]:
        return tuple(range(len(self.class_vectors)))

    @property
    def counts(self) -> tuple[int, ...]:
        return self.class_vectors

    @property
    def link(self) -> Link:
        return self.target_link

    def factors(self, schema: Schema) -> Schema:
        return Schema(schema.inputs)

    def values(self, scaled: Matrix) -> Floats:
        values = np.zeros((scaled.shape[0], len(self.intercepts)))
        for part in batches(len(values), 1, _CACHED_ROWS):
            shares = shares_of(self.layout.axes, self.schema.codes(scaled[part]))
            for place, tables in enumerate(self.tables):
                values[part, place] = tables.at(shares)
        return values

    def curve_errors(self, column: int, codes: Floats) -> Floats:
        axis, start = self.layout.axes[column], self.layout.starts[column]
        return np.asarray(axis.shares(codes) @ self.terms.errors[:, start : start + axis.size].T)

    @cached_property
    def tables(self) -> list[Tables]:
        """Each decision as lookup tables."""
        return list(map(self.layout.tables, self.terms.cells, self.intercepts.tolist()))

    def combined(self, shares: Floats, classes: tuple[Label, Label] | None) -> AdditiveDecision:
        terms, members = self.terms.combined(shares, self.layout), np.arange(self.vectors.shape[0])
        if self.labels:
            used = [label for pair, share in zip(self.pairs, shares, strict=True) if share for label in pair]
            members = members[np.isin(np.repeat(self.labels, self.counts), used)]
        intercept = float(terms.intercepts[0])
        return AdditiveDecision(intercept, classes, self.schema, self.layout, terms, self.degree, members)

    def arrays(self) -> dict[str, Any]:
        own = {
            "vectors": self.vectors,
            "link": np.array(self.link.name),
            "link_parameters": np.array(astuple(self.link), np.float64),
            "counts": np.array(self.counts, np.int64),
        }
        return own | self.layout.arrays() | self.terms.arrays()

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any], schema: Schema, degree: int) -> "AdditiveDecisions":
        layout, terms, link = (
            Layout.from_arrays(arrays),
            Terms.from_arrays(arrays),
            LINKS[str(arrays["link"])](*arrays["link_parameters"].tolist()),
        )
        return cls(arrays["vectors"], schema, layout, terms, degree, link, tuple(arrays["counts"].tolist()))
