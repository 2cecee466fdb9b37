"""What a formula computes from raw columns, before it is written in any language.

Cells are read and shaped (`values`), each becomes one or more variables, and a decision sums terms of those.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kwcore.data.columns.kinds import Kind
from kwcore.data.columns.language import Language, Table
from kwcore.data.shaping.steps import needed, which_rows
from kwcore.export.formula.values import Cell, Made, values_for
from kwcore.model.model import Model
from kwcore.space.arrays import Floats, Matrix, batches, dense


@dataclass(frozen=True, eq=False)
class Variable(ABC):
    """A number that is worked out from one column."""

    symbol: str
    kind: Kind
    features: range
    """The model's features that it stands for."""

    @abstractmethod
    def written(self, language: Language, cell: str) -> str:
        """As an expression of its column's cell."""

    @abstractmethod
    def values(self, prepared: Floats) -> Floats:
        """What `written` gives, from rows × its features as the model prepares them."""

    @property
    def tables(self) -> tuple[Table, ...]:
        return ()


@dataclass(frozen=True, eq=False)
class Term(ABC):
    variables: tuple[Variable, ...]

    @abstractmethod
    def written(self, language: Language) -> str:
        """As the next part of a sum: "+ " or "- ", and an expression of its variables."""

    @abstractmethod
    def values(self, variables: Mapping[str, Floats]) -> Floats | float:
        """What `written` gives, from the values of the variables by their symbols."""

    @property
    def tables(self) -> tuple[Table, ...]:
        return ()


@dataclass(frozen=True)
class Sum:
    """A decision: envelope × Σ terms, plus the intercept."""

    terms: tuple[Term, ...]
    intercept: float

    @property
    def tables(self) -> list[Table]:
        return [table for term in self.terms for table in term.tables]


@dataclass(frozen=True, eq=False)
class Plan:
    model: Model
    values: tuple[Cell | Made, ...]
    columns: Mapping[str, str]
    """The symbol among `values` of each column that variables come from."""
    variables: tuple[Variable, ...]
    sums: tuple[Sum, ...]
    """One for each of the model's class pairs."""
    distance: tuple[Term, ...] = ()
    """For RBF, the envelope is exp(−Σ these)."""

    @classmethod
    def of(
        cls, model: Model, variables: Sequence[Variable], sums: Sequence[Sum], distance: Sequence[Term] = ()
    ) -> "Plan":
        values, columns = values_for(model.schema, dict.fromkeys(each.kind.source for each in variables))
        return cls(model, tuple(values), columns, tuple(variables), tuple(sums), tuple(distance))

    @property
    def cells(self) -> list[Cell]:
        return [value for value in self.values if isinstance(value, Cell)]

    @property
    def made(self) -> list[Made]:
        return [value for value in self.values if isinstance(value, Made)]

    @property
    def tables(self) -> list[Table]:
        knots = [table for variable in self.variables for table in variable.tables]
        return knots + [table for each in self.sums for table in each.tables]

    @property
    def class_pairs(self) -> list[tuple[int, int, bool]]:
        """For each decision: the negative and positive class, and whether exactly 0 is positive."""
        order = self.model.decisions.labels
        return [(a, b, order.index(a) < order.index(b)) for a, b in self.model.decisions.pairs]

    @property
    def notes(self) -> list[str]:
        """For the formula's first lines. Each stays on its line, whatever names it holds."""
        model, steps = self.model, self.model.schema.steps
        notes = [f"Trained only on rows where {which_rows(steps)}."] if which_rows(steps) else []
        notes += map(str, needed(steps, self.columns))
        if threshold := model.threshold:
            goal = model.classes[threshold.goal]
            notes.append(f"The prediction is '{goal}' from a chance of {threshold.chance:.1%}.")
        elif model.calibration is not None and len(model.classes) == 2:
            chance = model.calibration.chances(np.zeros((1, 1)), model.decisions.labels)[0, 1]
            notes.append(f"The prediction is '{model.classes[1]}' from a chance of {chance:.1%}.")
        elif model.calibration is not None:
            notes.append(
                "The prediction is the class that wins most of its pairs, and not always the likeliest."
            )
        return ["".join(char if char.isprintable() else " " for char in note) for note in notes]

    def variable_values(self, prepared: Matrix) -> Iterator[tuple[slice, dict[str, Floats]]]:
        """Runs of these rows, each with the values of the variables by their symbols."""
        used = [feature for variable in self.variables for feature in variable.features]
        edges = np.cumsum([len(variable.features) for variable in self.variables])
        for part in batches(prepared.shape[0], len(used)):
            own = np.split(np.asfortranarray(dense(prepared[part][:, used])), edges, axis=1)
            yield (
                part,
                {each.symbol: each.values(rows) for each, rows in zip(self.variables, own, strict=False)},
            )

    def decisions(self, prepared: Matrix) -> Floats:
        """What the formula gives for these rows, as rows × decisions."""
        sums = np.zeros((prepared.shape[0], len(self.sums)))
        for part, variables in self.variable_values(prepared):
            envelope = np.exp(-sum(term.values(variables) for term in self.distance))
            for place, each in enumerate(self.sums):
                sums[part, place] = envelope * sum(term.values(variables) for term in each.terms)
        return sums + [each.intercept for each in self.sums]
