"""An additive fit as findings read it: terms by name, and outcomes in the target's own units."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import special

from kwcore.data.dataset import Label
from kwcore.data.examples import Examples
from kwcore.model.additive.fitting import column_values
from kwcore.model.additive.learning import Learned
from kwcore.space.additive.tables import Tables, looked_up, shares_of
from kwcore.space.arrays import Floats

# One column, or two in the table's order.
Term: TypeAlias = tuple[str, ...]

_AVERAGED_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Outcome:
    """The fit of a number, or of one class against all others, at some `examples`."""

    examples: Examples
    learned: Learned
    output: int
    label: Label | None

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
    def observed(self) -> Floats:
        """Each row's target, or 1 if it is in the class."""
        targets = self.examples.targets
        return targets if self.label is None else 1.0 * (targets == self.examples.classes.index(self.label))

    @cached_property
    def added(self) -> dict[Term, Floats]:
        """What each term adds to each row's decision value."""
        tables, names = self.tables, self.examples.schema.inputs
        shares = shares_of(tables.axes, self.values)
        added: dict[Term, Floats] = {
            (name,): own @ curve for name, own, curve in zip(names, shares, tables.curves, strict=True)
        }
        for (a, b), surface in tables.surfaces.items():
            added[names[a], names[b]] = looked_up(surface, shares[a], shares[b])
        return added

    @cached_property
    def fitted(self) -> Floats:
        return np.asarray(self.tables.intercept + sum(self.added.values()))

    @cached_property
    def slope(self) -> float:
        """What a small change of the decision value does to the outcome, on average."""
        step = 0.01 * self.fitted.std() or 1.0
        return float(np.diff(self.levels(np.zeros(len(self.fitted)), np.array([0, step])))[0] / step)

    def response(self, decisions: Floats) -> Floats:
        return self.learned.link.apply(decisions) if self.label is None else special.expit(decisions)

    def levels(self, removed: Floats, amounts: Floats) -> Floats:
        """The mean outcome if all rows had each of `amounts` in place of what is `removed` from them."""
        rest = np.sort(self.fitted - removed)
        rest = rest[
            ((np.arange(count := min(len(rest), _AVERAGED_ROWS)) + 0.5) * len(rest) / count).astype(int)
        ]
        return np.asarray(self.response(amounts[..., None] + rest).mean(axis=-1))

    def size(self, added: Floats) -> float:
        """The standard deviation of the mean outcome, as all rows get what each row has of `added`."""
        amounts = np.linspace(added.min(), added.max(), 20)
        return float(np.interp(added, amounts, self.levels(added, amounts)).std())


def outcomes_of(learned: Learned, classes: tuple[Label, ...], examples: Examples) -> list[Outcome]:
    """`classes` are those of the rows that were learned from."""
    labels: list[Label | None] = [classes[place] for place in learned.output_classes]
    return [Outcome(examples, learned, output, label) for output, label in enumerate(labels or [None])]
