"""An additive fit as findings read it: terms by name, and outcomes in the target's own units."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import special

from kwcore.data.dataset import Label
from kwcore.data.examples import Examples
from kwcore.model.additive.learning import Learned
from kwcore.model.additive.problem import column_values
from kwcore.space.additive.tables import Tables, looked_up, shares_of
from kwcore.space.arrays import Floats, Sparse

# One column, or two in the order of their names.
Term: TypeAlias = tuple[str, ...]

_AVERAGED_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Outcome:
    """The fit of a number, or of one class against all others, at some `examples`."""

    examples: Examples
    learned: Learned
    output: int
    label: Label | None
    twins: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For a column, those whose terms are counted as its own."""
    unseen: Floats | None = None
    """What a fit that had not seen a row expected of it."""

    @property
    def tables(self) -> Tables:
        return self.learned.tables[self.output]

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.examples.schema.inputs)}

    @cached_property
    def values(self) -> Floats:
        return column_values(self.examples)

    @cached_property
    def shares(self) -> list[Sparse]:
        return shares_of(self.tables.axes, self.values)

    @cached_property
    def observed(self) -> Floats:
        """Each row's target, or 1 if it is in the class."""
        targets = self.examples.targets
        return targets if self.label is None else 1.0 * (targets == self.examples.classes.index(self.label))

    @cached_property
    def added(self) -> dict[Term, Floats]:
        """What each term adds to each row's decision value."""
        tables, names, shares = self.tables, self.examples.schema.inputs, self.shares
        leaders = {twin: name for name, twins in self.twins.items() for twin in twins}
        added: dict[Term, Floats] = {}

        def add(columns: tuple[int, ...], amounts: Floats) -> None:
            term = tuple(sorted(leaders.get(names[column], names[column]) for column in columns))
            added[term] = added.get(term, 0) + amounts

        for column, curve in enumerate(tables.curves):
            add((column,), shares[column] @ curve)
        for (first, second), surface in tables.surfaces.items():
            add((first, second), looked_up(surface, shares[first], shares[second]))
        return added

    @cached_property
    def fitted(self) -> Floats:
        return np.asarray(self.tables.intercept + sum(self.added.values()))

    @property
    def misses(self) -> Floats:
        """On held-out rows if they are known, since a close fit's own misses are too small."""
        return self.observed - (self.response(self.fitted) if self.unseen is None else self.unseen)

    def response(self, decisions: Floats) -> Floats:
        if self.learned.output_classes:
            return np.asarray(special.expit(decisions))
        outcomes = self.learned.link.apply(decisions)
        return outcomes if self.label is None else np.clip(outcomes, 0, 1)

    def levels(self, removed: Floats, amounts: Floats) -> Floats:
        """The mean outcome if all rows had each of `amounts` in place of what is `removed` from them."""
        rest = np.sort(self.fitted - removed)
        rest = rest[
            ((np.arange(count := min(len(rest), _AVERAGED_ROWS)) + 0.5) * len(rest) / count).astype(int)
        ]
        return np.asarray(self.response(amounts[..., None] + rest).mean(axis=-1))

    def size(self, added: Floats) -> float:
        """The standard deviation of the mean outcome, as all rows get what each row has of `added`."""
        return float(self.row_levels(added, added).std())

    def row_levels(self, removed: Floats, amounts: Floats) -> Floats:
        """`levels` for as many amounts as there are rows."""
        grid = np.linspace(amounts.min(), amounts.max(), 60)
        return np.asarray(np.interp(amounts, grid, self.levels(removed, grid)))


def outcomes_of(learned: Learned, classes: tuple[Label, ...], examples: Examples) -> list[Outcome]:
    """`classes` are those of the rows that were learned from. Two may have been fitted as 0 and 1."""
    labels: list[Label | None] = [classes[place] for place in learned.output_classes]
    return [
        Outcome(examples, learned, output, label)
        for output, label in enumerate(labels or [classes[-1] if classes else None])
    ]
