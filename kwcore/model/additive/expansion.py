"""An additive model's weights: a term for each column, and for each pair that has a surface."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kwcore.model.columns import choose_columns, choose_pair
from kwcore.model.expansion import Expansion
from kwcore.model.term_table import NO_FACTOR, TermTable
from kwcore.space.arrays import Floats, Ints, Matrix

if TYPE_CHECKING:
    from kwcore.model.additive.decision import AdditiveDecision

BAND = 1.96  # standard deviations, for 95%


@dataclass(frozen=True, eq=False, repr=False)
class AdditiveExpansion(Expansion):
    """Its factors are the user's columns.

    A term's `weight` is the length of its block of w, its `coefficient` its straight-line part in scaled
    columns, and its `effect` the standard deviation of what it adds to the training rows. Each has the sign
    of the straight-line part.
    """

    decision: "AdditiveDecision"

    @property
    def exact(self) -> bool:
        return self.max_degree == self.decision.degree

    @property
    def degrees(self) -> list[int]:
        return list(range(1, self.max_degree + 1))

    @property
    def term_count(self) -> int:
        return len(self._all_terms)

    def tables(
        self, with_effect: bool = False, degrees: Sequence[int] | None = None, holding: int | None = None
    ) -> Iterator[TermTable]:
        table = self._all_terms
        table = table if with_effect else TermTable(table.factors, table.weight, table.coefficient)
        table = table if degrees is None else table.take(np.isin(table.degrees, degrees))
        yield table if holding is None else table.holding([holding])

    def top(self, count: int = 20, by: str = "weight") -> pd.DataFrame:
        """The `count` largest terms `by` the size of their "weight", "coefficient" or "effect"."""
        lines = super().top(count, by)
        return lines.assign(effect=np.copysign(lines.effect, lines.weight)) if "effect" in lines else lines

    def grid(self, columns: Ints, measure: str, shared: tuple[int, ...] = ()) -> Floats:
        pairs = np.sort(np.stack(np.meshgrid(columns, columns), axis=-1).reshape(-1, 2), axis=1)
        values = np.zeros(len(pairs)) if shared else self.at(pairs, measure)
        return values.reshape(len(columns), len(columns))

    def evaluate_scaled(self, scaled: Matrix) -> Floats:
        return np.asarray(sum(self._term_values(scaled), start=np.full(scaled.shape[0], self.intercept)))

    def contributions(self, scaled_row: Matrix, count: int) -> pd.DataFrame:
        added = np.array([values[0] for values in self._term_values(scaled_row)])
        table = TermTable(self._all_terms.factors, added, added).take(added != 0).largest(count)
        return table.frame(self.names)[["term", "features"]].assign(contribution=table.weight)

    def total_contribution(self, scaled_row: Matrix) -> float:
        return float(self.evaluate_scaled(scaled_row)[0]) - self.intercept

    def curve(self, column: str) -> pd.DataFrame:
        place, layout = int(choose_columns(self.model.schema, [column]).positions[0]), self.decision.layout
        slots, values = self._lines(place)
        cells, terms = layout.starts[place] + slots, self.decision.terms
        effect, reach = terms.cells[0, cells], BAND * terms.errors[0, cells]
        lines = {"value": values, "effect": effect, "low": effect - reach, "high": effect + reach}
        return self._noted(pd.DataFrame(lines | {"rows": layout.rows[cells]}), column=self.names[place])

    def surface(self, first: str, second: str) -> pd.DataFrame:
        pair, layout = choose_pair(self.model.schema, first, second), self.decision.layout
        a, b = pair.positions.tolist()
        (down, first_values), (across, second_values) = self._lines(a), self._lines(b)
        effect, rows = np.zeros((2, layout.axes[a].size, layout.axes[b].size))
        if (key := (min(a, b), max(a, b))) in layout.pairs:
            effect, rows = (
                self.decision.tables.surfaces[key],
                layout.tables(layout.rows.astype(float)).surfaces[key],
            )
            effect, rows = (effect, rows) if a < b else (effect.T, rows.T)
        elif self.model.reference is not None:
            codes = self.model.schema.codes(self.model.reference)
            np.add.at(rows, (layout.axes[a].nearest(codes[:, a]), layout.axes[b].nearest(codes[:, b])), 1)
        cells = np.ix_(down, across)
        columns = [np.repeat(first_values, len(across)), np.tile(second_values, len(down))]
        columns += [effect[cells].ravel(), rows[cells].ravel().astype(np.int64)]
        lines = pd.DataFrame(dict(enumerate(columns))).set_axis([*pair.names, "effect", "rows"], axis=1)
        return self._noted(lines, pair=tuple(pair.names))

    @cached_property
    def _all_terms(self) -> TermTable:
        layout, terms = self.decision.layout, self.decision.terms
        factors = np.array([(*term, NO_FACTOR)[:2] for term in layout.terms])
        lengths = np.sqrt(np.bincount(layout.owners, terms.weights[0] ** 2, len(factors)))
        signs = np.where(terms.slopes[0] < 0, -1.0, 1.0)
        table = TermTable(
            factors[:, : self.max_degree], signs * lengths, terms.slopes[0], signs * terms.spreads[0]
        )
        return table.take((factors != NO_FACTOR).sum(axis=1) <= self.max_degree)

    def _term_values(self, scaled: Matrix) -> Iterator[Floats]:
        tables, values = self.decision.tables, self.model.schema.codes(scaled)
        for term in self.decision.layout.terms[: self.term_count]:
            first, last = term[0], term[-1]
            yield (
                tables.curve_values(first, values[:, first])
                if first == last
                else tables.surface_values((first, last), values)
            )

    def _lines(self, column: int) -> tuple[Ints, NDArray[Any]]:
        """The slots that training rows lie in, and their values as the user knows them."""
        layout = self.decision.layout
        axis, start = layout.axes[column], layout.starts[column]
        slots = np.flatnonzero(layout.rows[start : start + axis.size])
        return slots, self.model.schema.kinds[column].shown(np.append(axis.knots, np.nan)[slots])

    def _noted(self, lines: pd.DataFrame, **notes: object) -> pd.DataFrame:
        lines.attrs.update(notes, is_logarithmic=self.model.link.is_logarithmic)
        return self.model.directed(lines, self.classes)
