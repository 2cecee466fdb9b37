"""A model written out as weights on named terms: w = Σ c_i φ(s_i)."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.data.columns.schema import Rows
from kwcore.data.dataset import Label
from kwcore.display import card, shows_progress
from kwcore.errors import InputError, listed, require_choice, require_whole
from kwcore.model.decision import DecisionFunction
from kwcore.model.model import ClassPair, Model
from kwcore.model.term_table import MEASURES, NO_FACTOR, TermTable, empty_table, joined
from kwcore.space.arrays import Floats, Ints, Matrix

BLOCK_ROWS = 100_000
MAX_MATRIX_FEATURES = 5000
MAX_TOP_TERMS = 10_000_000
_QUICK_SUM = 2e9


def expand(model: Model, classes: ClassPair = None, max_degree: int | None = None) -> "Expansion":
    """The weights of one decision. Nothing is summed until terms are asked for.

    Parameters
    ----------
    model : what `train`, `read_model` or `from_sklearn` gives
    classes : (negative, positive); by default the first two
    max_degree : where an RBF or sigmoid series is cut; by default the lowest degree that fits the model well

    Returns
    -------
    Expansion

    Examples
    --------
    >>> from kwcore import read_data, train
    >>> table = pd.DataFrame({"a": [1, -1, 1, -1], "b": [1, -1, -1, 1], "y": [1, 1, 0, 0]})
    >>> expansion = expand(train(read_data(table, "y"), cost=100))
    >>> expansion.top(1)[["term", "coefficient"]].round(2)
        term  coefficient
    0  a × b          1.0
    >>> expansion.pair_matrix(["a", "b"]).round(2).loc["a"].abs().tolist()
    [0.0, 1.41]
    >>> expansion.evaluate({"a": 2, "b": 3}).round(1)
    array([6.])
    >>> sum(map(len, expansion.blocks())), expansion.exact
    (6, True)
    """
    if not isinstance(model, Model):
        raise InputError(
            f"A {type(model).__name__} is not a model; pass what train, read_model or from_sklearn gives."
        )
    return model.decision(classes).expand(model, max_degree)


def default_degree(model: Model, classes: ClassPair) -> int:
    """Where `expand` cuts when it is not told."""
    return expand(model, classes).max_degree


@dataclass(frozen=True, eq=False, repr=False)
class Expansion(ABC):
    """What `expand` gives. A kind of decision function supplies its `tables`, and the rest follows."""

    model: Model
    decision: DecisionFunction
    max_degree: int

    def __repr__(self) -> str:
        kind = "exact" if self.exact else "cut"
        return f"<Expansion: {self.term_count:,} terms to degree {self.max_degree}, {kind}>"

    def _repr_html_(self) -> str:
        """Showing it must not set off a long sum."""
        if self.steps > _QUICK_SUM:
            return card(self, pd.DataFrame({"": {"largest terms": "Call top() to work them out."}}))
        return card(self, self.top(10).set_index("term")[["weight", "coefficient"]])

    @property
    def intercept(self) -> float:
        """The part of the decision value that belongs to no term: LIBSVM's −rho."""
        return self.decision.intercept

    @property
    def classes(self) -> tuple[Label, Label] | None:
        """(negative, positive)"""
        return self.decision.classes

    @property
    def names(self) -> tuple[str, ...]:
        """What the factors of a term stand for."""
        return self.model.term_names

    @property
    def steps(self) -> int:
        """About how many operations it takes to work out every term."""
        return self.term_count * self.decision.steps_per_row

    @property
    @abstractmethod
    def exact(self) -> bool:
        """Whether the terms are the whole model, and not a cut series."""

    @property
    @abstractmethod
    def degrees(self) -> list[int]:
        """The degrees that have terms."""

    @property
    @abstractmethod
    def term_count(self) -> int:
        """How many terms there are, or an upper bound."""

    @abstractmethod
    def tables(
        self, with_effect: bool = False, degrees: Sequence[int] | None = None, holding: int | None = None
    ) -> Iterator[TermTable]:
        """Every term, or those of some degrees, or those that hold one factor."""

    @abstractmethod
    def evaluate_scaled(self, scaled: Matrix) -> Floats:
        """`evaluate` for prepared rows."""

    @abstractmethod
    def contributions(self, scaled_row: Matrix, count: int) -> pd.DataFrame:
        """term, features and contribution of the `count` terms that add most to one row. None is zero."""

    def total_contribution(self, scaled_row: Matrix) -> float:
        """What all terms together add to one row."""
        return float(self.decision.values(scaled_row)[0]) - self.intercept

    @shows_progress
    def top(self, count: int = 20, by: str = "weight") -> pd.DataFrame:
        """The `count` largest terms `by` the size of their "weight", "coefficient" or "effect".

        The columns are term, features, degree, weight and coefficient, and effect if ranked by it.
        """
        count = require_whole("count", count, 0, 10**12)
        if (wanted := min(count, self.term_count)) > MAX_TOP_TERMS:
            raise InputError(
                f"{wanted:,} terms are past the limit of {MAX_TOP_TERMS:,} for one table; ask for fewer, "
                "or stream them with blocks() or with 'kernel-weights weights --all --format csv'."
            )
        return self.model.directed(self.largest(count, by).frame(self.names), self.classes)

    def blocks(self) -> Iterator[pd.DataFrame]:
        """Every term, in frames of bounded size."""
        return (table.frame(self.names) for table in self.tables())

    def pair_matrix(self, features: Sequence[str] | None = None) -> pd.DataFrame:
        """Degree-2 weights among `features`, with squares on the diagonal. Beyond the cut they are NaN."""
        names = list(self.names if features is None else features)
        if len(names) > MAX_MATRIX_FEATURES:
            raise InputError(
                f"A matrix of {len(names):,} features is past the limit of {MAX_MATRIX_FEATURES:,}; "
                "name the features that you want, or use top()."
            )
        columns = pd.Index(self.names).get_indexer(names)
        if (columns < 0).any():
            unknown, known = names[columns.argmin()], listed(self.names)
            raise InputError(f"The model has no feature '{unknown}'; it has {known}.")
        return self.model.directed(pd.DataFrame(self.grid(columns, "weight"), names, names), self.classes)

    def curve(self, column: str) -> pd.DataFrame:
        """What a column of an additive model adds to the decision value.

        It has a line for each knot or level, and one for gaps: the `value` in raw units, its `effect`, the
        95% band from `low` to `high`, and the training `rows` nearest to it. It is straight between lines.

        Examples
        --------
        >>> model = kwcore.train(kwcore.read_data("planted.csv"), kwcore.Additive())
        >>> list(kwcore.expand(model).curve("heat"))
        ['value', 'effect', 'low', 'high', 'rows']
        """
        raise InputError("Only a model of the additive kernel has curves. Train with that, or use effects().")

    def surface(self, first: str, second: str) -> pd.DataFrame:
        """What a pair of an additive model adds beyond its two curves; 0 if it has no surface.

        It has a line for each two lines of the curves: their values, the `effect`, and the `rows` nearest.

        Examples
        --------
        >>> model = kwcore.train(kwcore.read_data("planted.csv"), kwcore.Additive())
        >>> list(kwcore.expand(model).surface("heat", "pressure"))
        ['heat', 'pressure', 'effect', 'rows']
        """
        raise InputError("Only a model of the additive kernel has surfaces. Train with that, or use top().")

    def evaluate(self, rows: Rows) -> Floats:
        """Σ weight × φ(row) + intercept, for rows in raw units."""
        return self.evaluate_scaled(self.model.prepare(rows)[1])

    def table(self, with_effect: bool = False) -> TermTable:
        """All terms at once, for expansions that are known to be small."""
        return joined([empty_table(self.max_degree, with_effect), *self.tables(with_effect)])

    def largest(
        self,
        count: int,
        measure: str = "weight",
        degrees: Sequence[int] | None = None,
        holding: int | None = None,
    ) -> TermTable:
        """Like `tables`, keeping only the leaders."""
        require_choice("The measure", measure, MEASURES)
        with_effect = measure == "effect"
        tables = [empty_table(self.max_degree, with_effect), *self.tables(with_effect, degrees, holding)]
        return joined(tables).largest(count, measure)

    def grid(self, columns: Ints, measure: str, shared: tuple[int, ...] = ()) -> Floats:
        """The measure of x_i x_j × shared, for every i and j of `columns`."""
        return np.array([self.line(columns, measure, (*shared, int(column))) for column in columns])

    def line(self, columns: Ints, measure: str, shared: tuple[int, ...] = ()) -> Floats:
        """The measure of x_i × shared, for every i of `columns`."""
        terms = np.column_stack([columns, *(np.full(len(columns), factor) for factor in shared)])
        return self.at(np.sort(terms, axis=1), measure)

    def at(self, factors: Ints, measure: str) -> Floats:
        """The measure of the given terms, laid out as in a TermTable; 0 for one that the model lacks."""
        table = self.table(measure == "effect")
        known = dict(zip(_terms(table.factors), table.values(measure).tolist(), strict=True))
        return np.array([known.get(term, 0.0) for term in _terms(factors)])

    def squared_weights_by_degree(self) -> Floats:
        table = self.table()
        return np.bincount(table.degrees, table.weight**2, self.max_degree + 1).astype(np.float64)

    def degree_shares(self) -> Floats | None:
        """The share of the whole ‖w‖² at each degree up to the cut; None where there is no norm."""
        norms = self.squared_weights_by_degree()
        return norms / norms.sum() if norms.any() else None


def _terms(factors: Ints) -> list[tuple[int, ...]]:
    return [tuple(factor for factor in term if factor != NO_FACTOR) for term in factors.tolist()]
