"""Terms with their numbers, kept as arrays until some of them are shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.data.columns.schema import Schema
from kwcore.space.arrays import Floats, Ints, Mask
from kwcore.space.terms import term_name

MEASURES = ("weight", "coefficient", "effect")
NO_FACTOR = -1


@dataclass(frozen=True, eq=False)
class TermTable:
    factors: Ints
    """A row of ascending feature numbers for each term, filled up on the right with NO_FACTOR."""
    weight: Floats
    coefficient: Floats
    effect: Floats | None = None
    """The spread of the term's contribution over the data, with the sign of its weight."""

    def __len__(self) -> int:
        return len(self.weight)

    @property
    def degrees(self) -> Ints:
        return np.asarray((self.factors != NO_FACTOR).sum(axis=1))

    def values(self, measure: str) -> Floats:
        values: Floats = getattr(self, measure)
        return values

    def take(self, places: Ints | Mask | slice) -> "TermTable":
        effect = None if self.effect is None else self.effect[places]
        return TermTable(self.factors[places], self.weight[places], self.coefficient[places], effect)

    def largest(self, count: int, measure: str = "weight") -> "TermTable":
        """The largest terms by size, in order. Equal ones keep their present order."""
        sizes = np.abs(self.values(measure))
        places = np.arange(len(sizes))
        if 0 < count < len(sizes):
            places = np.flatnonzero(sizes >= np.partition(sizes, -count)[-count])
        return self.take(places[np.argsort(-sizes[places], kind="stable")[:count]])

    def holding(self, features: Sequence[int] | Ints) -> "TermTable":
        """The terms that hold any of these features."""
        return self.take(np.flatnonzero(np.isin(self.factors, features).any(axis=1)))

    def within_a_category(self, schema: Schema) -> Mask:
        """Which terms multiply indicators of one column. They say nothing about an interaction."""
        owners = np.where(self.factors == NO_FACTOR, -1, schema.owners[self.factors])
        indicators = schema.indicators[self.factors] & (self.factors != NO_FACTOR)
        return np.asarray((indicators[:, 1:] & (owners[:, 1:] == owners[:, :-1])).any(axis=1))

    def frame(self, names: Sequence[str]) -> pd.DataFrame:
        features = [tuple(names[j] for j in row if j != NO_FACTOR) for row in self.factors.tolist()]
        columns = {
            "term": pd.Series([term_name(term) for term in features], dtype="str"),
            "features": pd.Series(features, dtype=object),
            "degree": self.degrees,
            "weight": self.weight,
            "coefficient": self.coefficient,
        }
        return pd.DataFrame(columns if self.effect is None else columns | {"effect": np.abs(self.effect)})


def empty_table(width: int, with_effect: bool) -> TermTable:
    nothing = np.zeros(0)
    return TermTable(np.zeros((0, width), dtype=np.int64), nothing, nothing, nothing if with_effect else None)


def joined(tables: Sequence[TermTable]) -> TermTable:
    effects = [table.effect for table in tables if table.effect is not None]
    return TermTable(
        np.concatenate([table.factors for table in tables]),
        np.concatenate([table.weight for table in tables]),
        np.concatenate([table.coefficient for table in tables]),
        np.concatenate(effects) if effects else None,
    )
