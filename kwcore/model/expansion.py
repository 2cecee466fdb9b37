"""A model written out as weights on named terms: w = Σ c_i φ(s_i)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from kwcore.data.columns.schema import Rows
from kwcore.data.dataset import Label
from kwcore.display import card, shows_progress
from kwcore.errors import InputError, listed, require_choice, require_whole
from kwcore.model.cut import default_cut, degrees_with_terms, require_affordable
from kwcore.model.model import ClassPair, Decision, Model
from kwcore.model.term_table import MEASURES, NO_FACTOR, TermTable, empty_table, joined
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, Matrix, batches, dense, is_sparse
from kwcore.space.kernels import MAX_DEGREE
from kwcore.space.presence import folded_series, repeats_a_word
from kwcore.space.summation import summed_tiles, term_count
from kwcore.space.tiles import Tile
from kwcore.space.weights import coefficient_factors, weight_factors

BLOCK_ROWS = 100_000
MAX_MATRIX_FEATURES = 5000
MAX_TOP_TERMS = 10_000_000
# Sparse vectors this full take less memory, and far less time, as a plain array.
_FULL_ENOUGH = 0.5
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
    decision = model.decision(classes)
    vectors = decision.vectors
    if (
        is_sparse(vectors)
        and not model.schema.words
        and vectors.nnz >= _FULL_ENOUGH * math.prod(vectors.shape)
    ):
        decision = replace(decision, vectors=dense(vectors))
    last = model.kernel.last_degree
    if max_degree is None:
        cut = last or default_cut(model, decision)
    else:
        cut = min(require_whole("max_degree", max_degree, 0, MAX_DEGREE), last or MAX_DEGREE)
    require_affordable(decision, cut)
    return Expansion(model, decision, cut)


@dataclass(frozen=True, eq=False, repr=False)
class Expansion:
    """What `expand` gives. Terms are summed a tile at a time, so they need not fit in memory together."""

    model: Model
    decision: Decision
    max_degree: int

    def __repr__(self) -> str:
        kind = "exact" if self.exact else "cut"
        return f"<Expansion: {self.term_count:,} terms to degree {self.max_degree}, {kind}>"

    def _repr_html_(self) -> str:
        """Showing it must not set off a long sum."""
        if self.term_count * len(self.row_weights) > _QUICK_SUM:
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
    def exact(self) -> bool:
        """Whether the terms are the whole model, and not a cut series."""
        return self.max_degree == self.model.kernel.last_degree

    @cached_property
    def degrees(self) -> list[int]:
        """The degrees that have terms."""
        if self.model.schema.words:
            return [int(degree) for degree in np.flatnonzero(self._folded_series.any(axis=1))]
        return degrees_with_terms(self.decision, self.max_degree)

    @cached_property
    def term_count(self) -> int:
        """An upper bound for sparse vectors."""
        return sum(term_count(self.decision.vectors, degree) for degree in self.degrees)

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
        return self.model.directed(self.largest(count, by).frame(self.model.features), self.classes)

    def blocks(self) -> Iterator[pd.DataFrame]:
        """Every term, in frames of bounded size. A sparse model leaves out terms that weigh nothing."""
        for tile, moments in self._tiles(self.degrees):
            for part in batches(len(tile), 1, BLOCK_ROWS):
                yield self._table(tile, moments, np.arange(part.start, part.stop)).frame(self.model.features)

    def pair_matrix(self, features: Sequence[str] | None = None) -> pd.DataFrame:
        """Degree-2 weights among `features`, with squares on the diagonal. Beyond the cut they are NaN."""
        names = list(self.model.features if features is None else features)
        if len(names) > MAX_MATRIX_FEATURES:
            raise InputError(
                f"A matrix of {len(names):,} features is past the limit of {MAX_MATRIX_FEATURES:,}; "
                "name the features that you want, or use top()."
            )
        columns = pd.Index(self.model.features).get_indexer(names)
        if (columns < 0).any():
            unknown, known = names[columns.argmin()], listed(self.model.features)
            raise InputError(f"The model has no feature '{unknown}'; it has {known}.")
        return self.model.directed(pd.DataFrame(self.grid(columns, "weight"), names, names), self.classes)

    def evaluate(self, rows: Rows) -> Floats:
        """Σ weight × φ(row) + intercept, for rows in raw units."""
        return self.evaluate_scaled(self.model.prepare(rows)[1])

    def evaluate_scaled(self, scaled: Matrix) -> Floats:
        envelope = self.model.kernel.envelope(scaled)
        scaled = self._like_vectors(scaled[:, : len(self.model.features)])
        total = np.zeros(scaled.shape[0])
        with np.errstate(over="ignore", invalid="ignore"):
            for tile, moments in self._tiles(self.degrees, stage="Checking the weights against the model"):
                total += tile.evaluate(scaled, self._series_in(tile) * tile.multiplicities() * moments)
            return envelope * total + self.intercept

    def tables(
        self, with_effect: bool = False, degrees: Sequence[int] | None = None, holding: int | None = None
    ) -> Iterator[TermTable]:
        """Every term, or those of some degrees, or those that hold one feature."""
        for tile, moments in self._tiles(self.degrees if degrees is None else degrees, holding):
            yield self._table(
                tile, moments, np.arange(len(tile)), self._spread(tile) if with_effect else None
            )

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
        kept, waiting, threshold = [empty_table(self.max_degree, measure == "effect")], 0, 0.0
        for tile, moments in self._tiles(self.degrees if degrees is None else degrees, holding):
            spread = self._spread(tile) if measure == "effect" else None
            sizes = np.abs(moments if spread is None else moments * spread)
            # μ is at most k!, so most terms are ruled out before their own μ is worked out.
            power = 0.5 if measure == "weight" else 1.0
            max_mu = float(math.factorial(tile.degree)) ** power
            factors = np.abs(self._series_in(tile)) ** power
            factor = factors.max()
            if factors.ndim:
                sizes *= factors / factor
            floor = threshold / factor
            if not threshold and 0 < count < len(sizes):
                # At least `count` terms reach the count-th highest peak, which is quicker to find.
                run = max(1, len(sizes) // (20 * count))
                peaks = np.maximum.reduceat(sizes, np.arange(0, len(sizes), run))
                floor = np.partition(peaks, -count)[-count]
            places = np.flatnonzero(sizes >= floor / max_mu * (1 - 1e-12))
            if len(places):
                kept.append(self._table(tile, moments, places, spread))
                waiting += len(places)
            if waiting > 2 * count:
                kept, waiting = [joined(kept).largest(count, measure)], count
                threshold = float(np.abs(kept[0].values(measure)).min(initial=np.inf))
        return joined(kept).largest(count, measure)

    def grid(self, columns: Ints, measure: str, shared: tuple[int, ...] = ()) -> Floats:
        """The measure of x_i x_j × shared, for every i and j of `columns`."""
        tile = Tile(columns[:, None], shared, columns[:, None])
        values = self._measure(tile, measure).reshape(len(columns), len(columns))
        return np.triu(values) + np.triu(values, 1).T

    def line(self, columns: Ints, measure: str, shared: tuple[int, ...] = ()) -> Floats:
        """The measure of x_i × shared, for every i of `columns`."""
        return self._measure(Tile(np.zeros((1, 0), dtype=np.int64), shared, columns[:, None]), measure)

    def at(self, factors: Ints, measure: str) -> Floats:
        """The measure of the given terms, laid out as in a TermTable."""
        values, degrees = np.zeros(len(factors)), (factors != NO_FACTOR).sum(axis=1)
        for degree in np.unique(degrees):
            terms = factors[degrees == degree, :degree]
            values[degrees == degree] = self._measure(Tile(terms, (), np.zeros((1, 0), np.int64)), measure)
        return values

    @cached_property
    def row_weights(self) -> Floats:
        """v_i = c_i e(s_i)"""
        return self.decision.coefficients * self.model.kernel.envelope(self.decision.vectors)

    @cached_property
    def _series(self) -> Floats:
        return self.model.kernel.series(self.max_degree)

    @cached_property
    def _folded_series(self) -> Floats:
        return folded_series(self._series)

    def _series_in(self, tile: Tile, terms: Ints | None = None) -> Floats:
        """The tile's a_k. Where words take over their own powers, there is one for each term."""
        schema = self.model.schema
        if not schema.words:
            return np.asarray(self._series[tile.degree])
        terms = tile.terms(np.arange(len(tile))) if terms is None else terms
        folded = self._folded_series[tile.degree, (terms >= schema.first_word).sum(axis=1)]
        return np.where(repeats_a_word(terms, schema.first_word), 0, folded)

    def _tiles(
        self, degrees: Sequence[int], holding: int | None = None, stage: str = "Summing the weights"
    ) -> Iterator[tuple[Tile, Floats]]:
        vectors, row_weights, fewer = self.decision.vectors, self.row_weights, 0
        if holding is not None:
            row_weights, fewer = row_weights * dense(vectors[:, [holding]])[:, 0], 1
        wanted = [degree - fewer for degree in degrees if degree in self.degrees and degree >= fewer]
        done, total = 0, sum(term_count(vectors, degree) for degree in wanted)
        for degree in wanted:
            for tile, moments in summed_tiles(vectors, row_weights, degree):
                if not np.isfinite(moments.sum() * self._series[degree + fewer]):
                    raise InputError(
                        f"Terms of degree {degree} overflow; scale the features or lower the degree."
                    )
                done += len(tile)
                tile = tile if holding is None else tile.times(holding)
                if self.model.schema.words and not (kept := self._series_in(tile) != 0).all():
                    tile, moments = tile.only(kept) if kept.any() else tile, moments[kept]
                if len(moments):
                    yield tile, moments
                report(done, total, stage)

    def _table(self, tile: Tile, moments: Floats, places: Ints, spread: Floats | None = None) -> TermTable:
        terms = tile.terms(places)
        a = self._series_in(tile, terms)
        weight = weight_factors(a, terms) * moments[places]
        coefficient = coefficient_factors(a, terms) * moments[places]
        factors = np.full((len(places), self.max_degree), NO_FACTOR)
        factors[:, : tile.degree] = terms
        return TermTable(
            factors, weight, coefficient, None if spread is None else coefficient * spread[places]
        )

    def _measure(self, tile: Tile, measure: str) -> Floats:
        if tile.degree > self.max_degree:
            beyond = tile.degree > (self.model.kernel.last_degree or MAX_DEGREE)
            return np.full(len(tile), 0.0 if beyond else np.nan)
        moments = tile.moments(self.decision.vectors, self.row_weights)
        spread = self._spread(tile) if measure == "effect" else None
        return self._table(tile, moments, np.arange(len(tile)), spread).values(measure)

    def _spread(self, tile: Tile) -> Floats:
        """The standard deviation of e(x) x^p over the data."""
        rows, squares, envelope = self._reference
        mean = tile.moments(rows, envelope / len(envelope))
        mean_square = tile.moments(squares, envelope**2 / len(envelope))
        variance = mean_square - mean**2
        return np.sqrt(np.where(variance > 1e-13 * mean_square, variance, 0))

    @cached_property
    def _reference(self) -> tuple[Matrix, Matrix, Floats]:
        if self.model.reference is None:
            raise InputError("An effect is a spread over data, and this model has none. Add its data.")
        rows = self._like_vectors(self.model.reference)
        return rows, rows * rows, self.model.kernel.envelope(rows)

    def _like_vectors(self, rows: Matrix) -> Matrix:
        return sparse.csr_array(rows) if is_sparse(self.decision.vectors) else dense(rows)
