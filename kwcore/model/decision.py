"""What every kind of decision function offers. Rows are scaled, as the model prepares them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from kwcore.data.columns.schema import Schema
from kwcore.data.dataset import Label
from kwcore.model.columns import Columns
from kwcore.space.additive.links import IDENTITY, Link
from kwcore.space.arrays import Floats, Ints, Matrix

if TYPE_CHECKING:
    from kwcore.model.expansion import Expansion
    from kwcore.model.model import Model


@dataclass(frozen=True, eq=False)
class DecisionFunction(ABC):
    """One function f of a row: a regression's value, or the decision between two classes."""

    intercept: float
    classes: tuple[Label, Label] | None
    """(negative, positive)"""

    @abstractmethod
    def values(self, scaled: Matrix) -> Floats:
        """f for each row."""

    def rounding_scale(self, scaled: Matrix) -> float:
        """About the largest sum of the sizes of what `values` adds up on these rows."""
        return float(np.abs(self.values(scaled)).max(initial=0)) + abs(self.intercept)

    @property
    @abstractmethod
    def steps_per_row(self) -> int:
        """About how many parts `values` adds up for one row."""

    @property
    def support_places(self) -> Ints:
        """Which of the model's vectors f rests on."""
        return np.arange(0)

    @abstractmethod
    def expand(self, model: "Model", max_degree: int | None) -> "Expansion":
        """f as weights on terms. None leaves the degree to the function."""

    @property
    @abstractmethod
    def has_pairs(self) -> bool:
        """Whether two columns can do more together than each alone."""

    @property
    def is_separable(self) -> bool:
        """Whether it has exact Shapley values and pair strengths."""
        return True

    @abstractmethod
    def shapley_steps(self, rows: Matrix, background: Matrix, columns: Columns, with_pairs: bool) -> float:
        """About how many operations `shapley` takes."""

    @abstractmethod
    def shapley(
        self, rows: Matrix, background: Matrix, columns: Columns, with_pairs: bool
    ) -> tuple[Floats, Floats]:
        """Shapley values, rows × columns; and `with_pairs`, the one row's pair indices above the diagonal."""

    @abstractmethod
    def pair_strengths(self, background: Matrix, columns: Columns) -> Floats:
        """The spread of PD_jl − PD_j − PD_l over the background, in the order of `np.triu_indices`."""

    @abstractmethod
    def pair_dependence(
        self, background: Matrix, pair: Columns, at_x: Floats, at_y: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The partial dependence on the first column, on the second and on both, up to a constant each.

        Each holds its values at the background rows, then those on its grid; y × x for both, flattened.
        `at_x` and `at_y` are points × the column's features.
        """


@dataclass(frozen=True, eq=False)
class Decisions(ABC):
    """All decision functions of a model.

    There is one for each pair of classes (a, b) with a < b, in that order, and positive means b.
    Regression and one-class models have one.
    """

    vectors: Matrix
    """The rows that the solver rested them on, sparse exactly when the schema is. There may be none."""

    @property
    @abstractmethod
    def intercepts(self) -> Floats:
        """The constant of each decision."""

    @property
    @abstractmethod
    def labels(self) -> tuple[int, ...]:
        """The classes' positions, in the order that settles tied votes. Empty without classes."""

    @property
    def counts(self) -> tuple[int, ...]:
        """How many of the vectors belong to each of `labels`."""
        return (0,) * len(self.labels)

    @property
    def link(self) -> Link:
        """From a regression's decision value to its prediction."""
        return IDENTITY

    def curve_errors(self, column: int, codes: Floats) -> Floats:
        """rows × decisions: the standard deviation of what an input adds at these values; NaN if unknown."""
        return np.full((len(codes), len(self.intercepts)), np.nan)

    def factors(self, schema: Schema) -> Schema:
        """The schema whose features are the factors of their terms."""
        return schema

    @abstractmethod
    def values(self, scaled: Matrix) -> Floats:
        """rows × decisions."""

    @abstractmethod
    def combined(self, shares: Floats, classes: tuple[Label, Label] | None) -> DecisionFunction:
        """The function Σ shares[k] × decision k."""

    @abstractmethod
    def arrays(self) -> dict[str, Any]:
        """What is stored, by key."""

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.labels)), 2))

    def vote(self, values: Floats) -> Ints:
        """The winning class of each row, with ties settled as LIBSVM settles them."""
        rank = np.argsort(self.labels)
        votes = np.zeros((len(values), len(self.labels)), dtype=np.int64)
        for column, (a, b) in zip(values.T, self.pairs, strict=True):
            for_b = column > 0 if rank[b] < rank[a] else column >= 0
            votes[:, rank[b]] += for_b
            votes[:, rank[a]] += ~for_b
        return np.asarray(np.array(self.labels)[votes.argmax(axis=1)])
