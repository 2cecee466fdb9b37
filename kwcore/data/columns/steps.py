"""What a step of preparation is: learned, applied, undone, stored, described and written as a formula."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from scipy import sparse

from kwcore.data.columns.language import Language
from kwcore.data.columns.schema import Schema
from kwcore.data.examples import Examples
from kwcore.errors import InputError
from kwcore.options import Option
from kwcore.space.arrays import Floats, Ints, Mask, Matrix, dense, is_sparse, side_by_side

# The training options, by their names.
Options: TypeAlias = Mapping[str, Any]
# Takes raw features through the steps that come before the one being learned.
Earlier: TypeAlias = Callable[[Matrix], Matrix]
Features: TypeAlias = Ints | slice

ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Step(ABC):
    """Changes each feature alone. Its fields are arrays with a number for each feature."""

    title: ClassVar[str]
    """What it does, as a noun for a sentence."""
    stored_as: ClassVar[tuple[str, ...]]
    """The key of each field in a stored model. Once released, a key never changes."""
    option: ClassVar[Option | None] = None
    """The switch that asks for it. Without one, it is always learned."""

    @classmethod
    @abstractmethod
    def learn(cls, examples: Examples, earlier: Earlier, options: Options) -> Self | None:
        """The step for these training rows, or None if it has nothing to do."""

    @classmethod
    def may_help(cls, examples: Examples) -> bool:
        """Whether a search should try its switch on these rows."""
        return not examples.schema.sparse

    @property
    @abstractmethod
    def changed(self) -> Mask:
        """For each feature, whether the step changes it."""

    @abstractmethod
    def forward(self, values: Floats, features: Features) -> Floats:
        """Dense values of some features, after the step."""

    def undo(self, values: Floats, features: Features) -> Floats:
        """The inverse of `forward`. A step that loses something leaves the values as they are."""
        return values

    def apply(self, rows: Matrix) -> Matrix:
        """All features after the step. Of sparse rows, those after the last that it changes stay sparse."""
        if not is_sparse(rows):
            return self.forward(rows, ALL)
        if not (count := int(np.flatnonzero(self.changed).max(initial=-1)) + 1):
            return rows
        return side_by_side([self.forward(dense(rows[:, :count]), slice(count)), rows[:, count:]])

    def written(self, language: Language, value: str, feature: int) -> str:
        """One feature after the step, as an expression of its `value` before it."""
        raise InputError(f"This model uses {self.title}, which a formula cannot hold. Train it without.")

    def renamed(self, names: list[str]) -> list[str]:
        """What the features are called after the step."""
        return names

    def notes(self, schema: Schema) -> list[str]:
        """What a reader of the weights should know of it."""
        return []

    def record(self) -> dict[str, Any]:
        values = (getattr(self, each.name) for each in fields(self))
        return dict(zip(self.stored_as, values, strict=True))

    @classmethod
    def read(cls, arrays: Mapping[str, Any]) -> Self | None:
        """The step that `record` stored among `arrays`, if it did."""
        return cls(*(arrays[key] for key in cls.stored_as)) if cls.stored_as[0] in arrays else None


class LinearStep(Step):
    """(value − center) / scale. A range file can hold it, and a formula folds it into its coefficients."""

    @property
    @abstractmethod
    def line(self) -> tuple[Floats, Floats]:
        """The centre and the scale of each feature."""

    @property
    def changed(self) -> Mask:
        center, scale = self.line
        return np.asarray((center != 0) | (scale != 1))

    def forward(self, values: Floats, features: Features) -> Floats:
        center, scale = self.line
        scaled = values - center[features]
        scaled /= scale[features]
        return scaled

    def undo(self, values: Floats, features: Features) -> Floats:
        center, scale = self.line
        return values * scale[features] + center[features]

    def apply(self, rows: Matrix) -> Matrix:
        center, scale = self.line
        if is_sparse(rows) and not center.any():
            return sparse.csr_array((rows.data / scale[rows.indices], rows.indices, rows.indptr), rows.shape)
        return super().apply(rows)

    def written(self, language: Language, value: str, feature: int) -> str:
        center, scale = self.line
        return f"(({value} {language.signed(-center[feature])}) / {language.number(scale[feature])})"


def dense_part(rows: Matrix, schema: Schema) -> Floats:
    """The features that steps learn from: all but those that stay sparse."""
    return dense(rows[:, : schema.dense_width] if is_sparse(rows) else rows)


def padded(values: Floats, schema: Schema, value: float) -> Floats:
    """`values` for the dense part, and then `value` for each other feature."""
    return np.append(values, np.full(len(schema.names) - len(values), value))
