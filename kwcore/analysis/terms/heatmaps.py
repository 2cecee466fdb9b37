"""The numbers of a pair heatmap, for a few features of a model of any width."""

from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Literal

import numpy as np
import pandas as pd

from kwcore.analysis.terms.ranking import Selection, informative, interactions, rank_streamed
from kwcore.data.schema import Schema
from kwcore.model.expansion import Expansion, expand
from kwcore.model.model import ClassPair, Model
from kwcore.model.term_table import NO_FACTOR, TermTable
from kwcore.space.arrays import Floats, Ints, Mask
from kwcore.space.terms import term_name

SHOWN_FEATURES = 30


@dataclass(frozen=True, eq=False)
class Heatmap:
    kind: Literal["pairs", "slice", "gathered"]
    """Terms x_i x_j; terms x_i x_j × `third`; or the root sum of squares of all terms that hold both."""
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

    @property
    def side_label(self) -> str:
        return "alone" if self.third is None else f"× {self.third}"

    def frame(self) -> pd.DataFrame:
        table = pd.DataFrame(self.values, index=list(self.names), columns=list(self.names))
        if self.alone is not None:
            table.insert(len(self.names), f"({self.side_label})", self.alone, allow_duplicates=True)
        return table.reset_index(names="(feature)", allow_duplicates=True)


def strongest_features(ranked: TermTable, schema: Schema, limit: int = SHOWN_FEATURES) -> Ints:
    """The features of the leading interactions and the leading terms, taken in turn; in the model's order."""
    if len(schema.names) <= limit:
        return np.arange(len(schema.names))
    leaders = [
        part.factors[: 50 * limit].tolist()
        for part in (interactions(ranked, schema), informative(ranked, schema))
    ]
    terms = chain.from_iterable(zip_longest(*leaders, fillvalue=[]))
    chosen = dict.fromkeys(feature for term in terms for feature in term if feature != NO_FACTOR)
    return np.sort(list(chosen)[:limit]) if chosen else np.arange(limit)


def heatmap(
    expansion: Expansion,
    features: Ints,
    measure: str,
    third: int | None = None,
    held: TermTable | None = None,
) -> Heatmap:
    """`held` is every term of the expansion, where that is at hand."""
    schema = expansion.model.schema
    owners, indicators = schema.owners[features], schema.indicators[features]
    greyed = (owners[:, None] == owners) & indicators
    shared = () if third is None else (third,)
    kind: Literal["pairs", "slice", "gathered"] = "pairs" if third is None else "slice"
    if third is not None and schema.indicators[third]:
        same = owners == schema.owners[third]
        greyed = greyed | same | same[:, None]
    if third is None and 2 not in expansion.degrees and max(expansion.degrees, default=0) > 2:
        kind, values = "gathered", _gathered(expansion, features, measure, held)
    else:
        values = expansion.grid(features, measure, shared)
    alone = expansion.line(features, measure, shared) if 1 + len(shared) in expansion.degrees else None
    names = tuple(expansion.model.features[number] for number in features)
    third_name = None if third is None else expansion.model.features[third]
    return Heatmap(kind, measure, names, values, alone, greyed, owners, len(schema.names), third_name)


def _gathered(expansion: Expansion, features: Ints, measure: str, held: TermTable | None) -> Floats:
    squares = np.zeros((len(features), len(expansion.model.features) + 1))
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
    schema, expansion = model.schema, expand(model, classes, model.kernel.last_degree or 2)
    ranked = rank_streamed(expansion, Selection())
    return tuple(
        schema.inputs[owner] for owner in np.unique(schema.owners[strongest_features(ranked, schema)])
    )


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
