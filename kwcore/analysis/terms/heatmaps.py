"""The numbers of a pair heatmap, for a few features of a model of any width."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Literal

import numpy as np
import pandas as pd

from kwcore.analysis.terms.ranking import Selection, informative, interactions, rank_streamed
from kwcore.analysis.terms.text import strongest_inputs
from kwcore.data.columns.schema import Schema
from kwcore.model.expansion import Expansion, expand
from kwcore.model.model import ClassPair, Model
from kwcore.model.term_table import NO_FACTOR, TermTable
from kwcore.space.arrays import Floats, Ints, Mask, dense
from kwcore.space.terms import term_name

Kind = Literal["pairs", "slice", "gathered", "sizes"]

SHOWN_FEATURES = 30


@dataclass(frozen=True, eq=False)
class Heatmap:
    kind: Kind
    """Terms x_i x_j; terms x_i x_j × `third`; the root sum of squares of all terms that hold both; or
    the sizes of an additive model's surfaces.
    """
    measure: str
    names: tuple[str, ...]
    values: Floats
    alone: Floats | None
    """Each feature's first-degree term, or in a slice its product with `third`."""
    greyed: Mask
    """Products of indicators of one column."""
    owners: Ints
    """The input column of each feature shown."""
    feature_count: int
    third: str | None = None
    merged: tuple[int, ...] = ()
    """The lines that stand for all levels of a category. Their values are sizes, with no sign."""

    @property
    def side_label(self) -> str:
        return "alone" if self.third is None else f"× {self.third}"

    def take(self, lines: Ints) -> "Heatmap":
        cells = np.ix_(lines, lines)
        return replace(
            self,
            names=tuple(self.names[line] for line in lines),
            values=self.values[cells],
            alone=None if self.alone is None else self.alone[lines],
            greyed=self.greyed[cells],
            owners=self.owners[lines],
            merged=tuple(np.flatnonzero(np.isin(lines, self.merged)).tolist()),
        )

    def cells_of(self, pairs: Iterable[tuple[str, str]], schema: Schema) -> Mask:
        """Where these pairs of columns or features are."""
        lines = np.array([self.names, [schema.inputs[owner] for owner in self.owners]], dtype=object)
        cells = np.zeros(self.values.shape, dtype=bool)
        for first, second in pairs:
            cells |= np.outer((lines == first).any(axis=0), (lines == second).any(axis=0))
        return cells | cells.T

    def frame(self) -> pd.DataFrame:
        table = pd.DataFrame(
            np.where(self.greyed, np.nan, self.values), index=list(self.names), columns=list(self.names)
        )
        if self.alone is not None:
            table.insert(len(self.names), f"({self.side_label})", self.alone, allow_duplicates=True)
        return table.reset_index(names="(feature)", allow_duplicates=True)


def lines_of(schema: Schema, by_column: bool) -> Ints:
    """For each feature, the first on its line of a heatmap. By column, a category's levels share a line."""
    firsts = np.searchsorted(schema.owners, schema.owners)
    return np.where(schema.indicators & by_column, firsts, np.arange(len(firsts)))


def line_count(schema: Schema, by_column: bool) -> int:
    return len(np.unique(lines_of(schema, by_column)))


def strongest_features(
    ranked: TermTable, schema: Schema, limit: int = SHOWN_FEATURES, by_column: bool = False
) -> Ints:
    """The features of `limit` lines: those of the leading interactions and leading terms, taken in turn."""
    lines = lines_of(schema, by_column)
    if line_count(schema, by_column) <= limit:
        return np.arange(len(lines))
    leaders = [
        part.factors[: 50 * limit].tolist()
        for part in (interactions(ranked, schema), informative(ranked, schema))
    ]
    terms = chain.from_iterable(zip_longest(*leaders, fillvalue=[]))
    chosen = dict.fromkeys(lines[feature] for term in terms for feature in term if feature != NO_FACTOR)
    return np.flatnonzero(np.isin(lines, list(chosen or np.unique(lines))[:limit]))


def strongest_with_curves(ranked: TermTable, limit: int) -> Ints:
    """An additive model's columns: most for their curves, and the rest for the leading surfaces."""
    curves, surfaces = (ranked.factors[ranked.degrees == degree, :degree].ravel() for degree in (1, 2))
    return np.sort(pd.unique(np.r_[curves[: limit * 3 // 5], surfaces, curves])[:limit])


def lacks_pair_terms(expansion: Expansion) -> bool:
    """Whether it has products, but none of just two features."""
    return 2 not in expansion.degrees and max(expansion.degrees, default=0) > 2


def has_signs(model: Model, measure: str) -> bool:
    """A curve may rise and fall, and levels have no order: only its straight-line part points one way."""
    return measure == "coefficient" or not model.kernel.is_learned


def heatmap(
    expansion: Expansion,
    features: Ints,
    measure: str,
    third: int | None = None,
    held: TermTable | None = None,
) -> Heatmap:
    """`held` is every term of the expansion, where that is at hand."""
    schema = expansion.model.term_schema
    owners, indicators = schema.owners[features], schema.indicators[features]
    greyed = (owners[:, None] == owners) & indicators
    shared = () if third is None else (third,)
    kind: Kind = "pairs" if third is None else "slice"
    if third is not None and schema.indicators[third]:
        same = owners == schema.owners[third]
        greyed = greyed | same | same[:, None]
    if third is None and lacks_pair_terms(expansion):
        kind, values = "gathered", _gathered(expansion, features, measure, held)
    else:
        values = expansion.grid(features, measure, shared)
    alone = expansion.line(features, measure, shared) if 1 + len(shared) in expansion.degrees else None
    if expansion.model.kernel.is_learned:  # a column's curve is one term, and has no square
        greyed = np.eye(len(features), dtype=bool)
    if not has_signs(expansion.model, measure):
        kind, values, alone = "sizes", np.abs(values), None if alone is None else np.abs(alone)
    names = tuple(expansion.model.term_names[number] for number in features)
    third_name = None if third is None else expansion.model.term_names[third]
    return Heatmap(kind, measure, names, values, alone, greyed, owners, len(schema.names), third_name)


def column_heatmap(expansion: Expansion, features: Ints, measure: str) -> Heatmap:
    """One cell for each pair of columns. `features` holds all or none of a category's levels.

    Of several terms, a cell has the root sum of squares, or the effect of their sum.
    """
    schema, levels = expansion.model.term_schema, heatmap(expansion, features, measure)
    _, starts, widths = np.unique(lines_of(schema, True)[features], return_index=True, return_counts=True)
    merged, single = widths > 1, np.ix_(starts, starts)
    if measure == "effect":
        pairs, alone = _joint_effects(expansion, features, starts)
    else:
        pairs = np.sqrt(np.add.reduceat(np.add.reduceat(levels.values**2, starts), starts, axis=1))
        alone = np.sqrt(np.add.reduceat(expansion.line(features, measure) ** 2, starts))
    owners = levels.owners[starts]
    names = [schema.inputs[owners[k]] if merged[k] else levels.names[start] for k, start in enumerate(starts)]
    return replace(
        levels,
        names=tuple(names),
        values=np.where(merged[:, None] | merged, pairs, levels.values[single]),
        alone=None if levels.alone is None else np.where(merged, alone, levels.alone[starts]),
        greyed=levels.greyed[single],
        owners=owners,
        feature_count=line_count(schema, True),
        merged=tuple(np.flatnonzero(merged).tolist()),
    )


def _joint_effects(expansion: Expansion, features: Ints, starts: Ints) -> tuple[Floats, Floats]:
    """The spread over the data of the summed terms of each pair of columns, and of each column alone."""
    reference = expansion.model.reference
    assert reference is not None
    rows = dense(reference[:, features])
    weighted = rows * expansion.model.kernel.envelope(reference)[:, None]
    coefficients = expansion.grid(features, "coefficient")

    def spreads(factors: Floats) -> Floats:
        return np.asarray(np.add.reduceat(weighted * factors, starts, axis=1).std(axis=0))

    blocks = np.split(np.arange(len(features)), starts[1:])
    pairs = np.array([spreads(rows[:, block] @ coefficients[block]) for block in blocks])
    return pairs, spreads(expansion.line(features, "coefficient"))


def _gathered(expansion: Expansion, features: Ints, measure: str, held: TermTable | None) -> Floats:
    squares = np.zeros((len(features), len(expansion.model.term_names) + 1))
    for row, feature in enumerate(features):
        tables = (
            expansion.tables(measure == "effect", holding=feature)
            if held is None
            else [held.holding([feature])]
        )
        for table in tables:
            factors = table.factors
            repeats = np.hstack([np.zeros((len(table), 1), bool), factors[:, 1:] == factors[:, :-1]])
            # Each other feature counts once in a term; the row's own feature only if it is there twice.
            second = repeats & ~np.roll(repeats, 1, axis=1)
            counted = np.where(factors == feature, second, ~repeats)
            sizes = np.broadcast_to(table.values(measure)[:, None] ** 2, factors.shape)
            np.add.at(squares[row], factors[counted], sizes[counted])
    return np.sqrt(squares[:, features])


def strongest_columns(model: Model, classes: ClassPair) -> tuple[str, ...]:
    """The input columns of the leading terms."""
    schema, expansion = model.term_schema, expand(model, classes, model.kernel.last_degree or 2)
    features = (
        strongest_features(rank_streamed(expansion, Selection()), schema)
        if not schema.has_rare_inputs
        else (strongest_inputs(expansion, SHOWN_FEATURES))
    )
    return tuple(schema.inputs[owner] for owner in np.unique(schema.owners[features]))


def ranked_pairs(matrix: pd.DataFrame) -> pd.DataFrame:
    """The cells above the diagonal, largest first, as first, second and value under the pair's name."""
    rows, columns = np.triu_indices(len(matrix), 1)
    first, second = matrix.index[rows], matrix.columns[columns]
    names = [term_name(pair) for pair in zip(first, second, strict=True)]
    table = pd.DataFrame(
        {"first": first, "second": second, "value": matrix.to_numpy()[rows, columns]}, index=names
    )
    return table.sort_values("value", ascending=False, kind="stable")


def strongest_part(strengths: pd.DataFrame) -> pd.DataFrame:
    """The columns of the strongest pairs, as many as a heatmap shows."""
    kept = np.sort(np.argsort(-strengths.abs().max().to_numpy(), kind="stable")[:SHOWN_FEATURES])
    return strengths.iloc[kept, kept]
