"""Curves and surfaces as a formula: each column finds its place on an axis, and each term is looked up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from kwcore.data.columns.language import Language, Table
from kwcore.export.formula.plan import Plan, Sum, Term, Variable
from kwcore.export.formula.values import symbols
from kwcore.model.model import Model
from kwcore.model.term_table import NO_FACTOR, TermTable
from kwcore.space.additive.tables import Axis, Tables
from kwcore.space.arrays import Floats


@dataclass(frozen=True, eq=False)
class Place(Variable):
    """The number of a column's slot, which for a number may lie between two."""

    axis: Axis

    def written(self, language: Language, cell: str) -> str:
        if self.axis.is_category:
            return language.level_place(cell, self.kind.levels)
        return language.place(cell, *self.tables)

    def values(self, prepared: Floats) -> Floats:
        return self.axis.positions(self.kind.codes(prepared))

    @property
    def tables(self) -> tuple[Table, ...]:
        return () if self.axis.is_category else (Table(f"k{self.symbol[1:]}", self.axis.knots),)


@dataclass(frozen=True, eq=False)
class Lookup(Term):
    """A table with a dimension for each variable, and straight lines between its entries."""

    variables: tuple[Place, ...]
    table: Table

    def written(self, language: Language) -> str:
        def between(found: tuple[str, ...]) -> str:
            if len(found) == len(self.variables):
                return language.entry(self.table, *found)
            place = self.variables[len(found)]
            if place.axis.is_category:
                return between((*found, place.symbol))
            below, above = (language.call(name, place.symbol) for name in ("floor", "ceil"))
            share = f"({place.symbol} - {below})"
            return f"({between((*found, below))} * (1 - {share}) + {between((*found, above))} * {share})"

        return f"+ {between(())}"

    def values(self, variables: Mapping[str, Floats]) -> Floats:
        places = [variables[each.symbol] for each in self.variables]
        return np.asarray(scipy.ndimage.map_coordinates(self.table.values, places, order=1, mode="nearest"))

    @property
    def tables(self) -> tuple[Table, ...]:
        return (self.table,)


def plan_of_lookups(model: Model, decisions: Sequence[Tables], kept: Sequence[TermTable]) -> Plan:
    """Each decision's tables, for those of its terms that are `kept`."""
    schema, place_symbol, table_symbol = model.schema, symbols("p"), symbols("t")
    terms = [[tuple(at for at in row if at != NO_FACTOR) for row in each.factors.tolist()] for each in kept]
    places = {}
    for at in sorted({at for own in terms for term in own for at in term}):
        kind = schema.kind(schema.inputs[at])
        features = range(len(schema.names))[schema.features_of(kind.name)]
        places[at] = Place(place_symbol(kind.name), kind, features, decisions[0].axes[at])

    def lookup(tables: Tables, term: tuple[int, ...]) -> Lookup:
        values = tables.curves[term[0]] if len(term) == 1 else tables.surfaces[term[0], term[1]]
        symbol = table_symbol(" by ".join(schema.inputs[at] for at in term))
        return Lookup(tuple(places[at] for at in term), Table(symbol, values))

    sums = [
        Sum(tuple(lookup(tables, term) for term in sorted(own, key=lambda t: (len(t), t))), tables.intercept)
        for tables, own in zip(decisions, terms, strict=True)
    ]
    return Plan.of(model, list(places.values()), sums)
