"""The terms of an expansion in order of size, to be searched and filtered."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.data.columns.schema import Schema
from kwcore.model.expansion import Expansion
from kwcore.model.term_table import NO_FACTOR, TermTable
from kwcore.space.arrays import Ints, Mask
from kwcore.space.terms import term_name

MAX_HELD_TERMS = 300_000
LISTED_TERMS = 20_000
_CHEAP_EFFECTS = 2e9


@dataclass(frozen=True)
class Selection:
    """Which terms to rank. `holding` is a feature's number."""

    measure: str = "weight"
    degree: int | None = None
    holding: int | None = None


def fits_in_memory(expansion: Expansion) -> bool:
    return expansion.term_count <= MAX_HELD_TERMS


def effects_are_cheap(expansion: Expansion) -> bool:
    rows = expansion.model.reference
    return rows is not None and rows.shape[0] * expansion.term_count <= _CHEAP_EFFECTS


def rank_held(table: TermTable, selection: Selection) -> TermTable:
    if selection.degree is not None:
        table = table.take(table.degrees == selection.degree)
    if selection.holding is not None:
        table = table.holding([selection.holding])
    return table.largest(len(table), selection.measure)


def rank_streamed(expansion: Expansion, selection: Selection) -> TermTable:
    degrees = None if selection.degree is None else [selection.degree]
    return expansion.largest(LISTED_TERMS, selection.measure, degrees, selection.holding)


def informative(table: TermTable, schema: Schema) -> TermTable:
    """Without the constant, and without products within one categorical column."""
    return table.take((table.degrees > 0) & ~table.within_a_category(schema))


def mixes_columns(table: TermTable, schema: Schema) -> Mask:
    """Which terms multiply features of different columns."""
    owners = schema.owners[table.factors]
    return np.asarray(((owners != owners[:, :1]) & (table.factors != NO_FACTOR)).any(axis=1))


def interactions(table: TermTable, schema: Schema) -> TermTable:
    table = informative(table, schema)
    return table.take(mixes_columns(table, schema))


def names_of(factors: Ints, names: tuple[str, ...]) -> list[str]:
    return [term_name(names[j] for j in term if j != NO_FACTOR) for term in np.asarray(factors).tolist()]


def offered_features(ranked: TermTable, schema: Schema, limit: int = 1000) -> Ints:
    """All features, or for a wide model those of its leading terms."""
    if len(schema.names) <= limit:
        return np.arange(len(schema.names))
    return np.asarray(pd.unique(ranked.factors[ranked.factors != NO_FACTOR])[:limit])
