"""A kernel's sum written out as weights on products of features: w = Σ c_i φ(s_i)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from kwcore.errors import InputError, require_choice
from kwcore.model.expansion import BLOCK_ROWS, Expansion
from kwcore.model.limits import require_finite
from kwcore.model.series.cut import degrees_with_terms
from kwcore.model.term_table import MEASURES, NO_FACTOR, TermTable, empty_table, joined
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, Matrix, batches, dense, is_sparse
from kwcore.space.evaluation import kernel_sums
from kwcore.space.kernels import MAX_DEGREE
from kwcore.space.presence import folded_series, repeats_a_binary
from kwcore.space.series import norms_by_degree, sums_by_degree
from kwcore.space.summation import summed_tiles, term_count
from kwcore.space.tiles import Tile
from kwcore.space.weights import coefficient_factors, weight_factors

if TYPE_CHECKING:
    from kwcore.model.series.decision import SeriesDecision


@dataclass(frozen=True, eq=False, repr=False)
class SeriesExpansion(Expansion):
    """Terms are summed a tile at a time, so they need not fit in memory together."""

    decision: "SeriesDecision"

    @property
    def exact(self) -> bool:
        """Whether the terms are the whole model, and not a cut series."""
        return self.max_degree == self.model.kernel.last_degree

    @cached_property
    def degrees(self) -> list[int]:
        """The degrees that have terms."""
        if self.model.schema.binary_features:
            return [int(degree) for degree in np.flatnonzero(self._folded_series.any(axis=1))]
        return degrees_with_terms(self.decision, self.max_degree)

    @cached_property
    def term_count(self) -> int:
        """An upper bound for sparse vectors."""
        return sum(term_count(self.decision.vectors, degree) for degree in self.degrees)

    def blocks(self) -> Iterator[pd.DataFrame]:
        """Every term, in frames of bounded size. A sparse model leaves out terms that weigh nothing."""
        for tile, moments in self._tiles(self.degrees):
            for part in batches(len(tile), 1, BLOCK_ROWS):
                yield self._table(tile, moments, np.arange(part.start, part.stop)).frame(self.model.features)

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

    def degree_shares(self) -> Floats | None:
        """It is exact for RBF too."""
        kernel, vectors, coefficients = (
            self.decision.kernel,
            self.decision.vectors,
            self.decision.coefficients,
        )
        if not kernel.has_norm:
            return None
        if self.term_count < 10 * len(coefficients):
            norms = self.squared_weights_by_degree()
        else:
            norms = norms_by_degree(kernel, vectors, coefficients, self.max_degree)
        if self.exact:
            whole = norms.sum()
        else:
            whole = coefficients @ kernel_sums(kernel, vectors, vectors, coefficients[None])[:, 0]
        return np.asarray(np.nan_to_num(norms / whole)) if whole > 0 else None

    def contributions(self, scaled_row: Matrix, count: int) -> pd.DataFrame:
        row, names = dense(scaled_row)[0, : len(self.names)], self.names
        used = np.flatnonzero(row) if row.any() else np.arange(1)
        vectors = self.decision.vectors[:, used] * row[used]
        decision = replace(
            self.decision, vectors=sparse.csr_array(vectors) if is_sparse(vectors) else vectors
        )
        weights = self.row_weights * float(self.model.kernel.envelope(scaled_row)[0])
        table = _AtRow(self.model, decision, self.max_degree, weights).largest(count, "coefficient")
        frame = table.take(table.coefficient != 0).frame([names[feature] for feature in used])
        return frame[["term", "features"]].assign(contribution=frame.coefficient)

    def total_contribution(self, scaled_row: Matrix) -> float:
        decision, width = self.decision, len(self.names)
        sums = sums_by_degree(
            decision.kernel, scaled_row[:, :width], decision.vectors, decision.coefficients, self.max_degree
        )
        # An index that no vector uses is in no term, but it is in the envelope.
        return float(require_finite(sums).sum() * decision.kernel.envelope(scaled_row[:, width:])[0])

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
        """The tile's a_k. Where binary features take over their own powers, there is one for each term."""
        schema = self.model.schema
        if not schema.binary_features:
            return np.asarray(self._series[tile.degree])
        terms = tile.terms(np.arange(len(tile))) if terms is None else terms
        folded = self._folded_series[tile.degree, (terms >= schema.binary_features.start).sum(axis=1)]
        return np.where(repeats_a_binary(terms, schema.binary_features), 0, folded)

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
                if self.model.schema.binary_features and not (kept := self._series_in(tile) != 0).all():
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


@dataclass(frozen=True, eq=False, repr=False)
class _AtRow(SeriesExpansion):
    """With each vector multiplied by the row, the coefficient of a term is its contribution."""

    weights_at_row: Floats

    @cached_property
    def row_weights(self) -> Floats:
        return self.weights_at_row
