"""A model's preparation: the steps that take raw features to the scaled ones that its kernel sees."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kwcore.data.columns.fill import Fill
from kwcore.data.columns.language import Language
from kwcore.data.columns.logarithm import Logarithm
from kwcore.data.columns.rare_words import RareWords
from kwcore.data.columns.relevance import Relevance
from kwcore.data.columns.scaling import Scaling
from kwcore.data.columns.schema import Schema
from kwcore.data.columns.steps import ALL, Features, LinearStep, Options, Step
from kwcore.data.examples import Examples
from kwcore.space.arrays import Floats, Mask, Matrix

# In the order in which they are learned and applied.
STEPS: tuple[type[Step], ...] = (Fill, RareWords, Logarithm, Scaling, Relevance)
# Those that a training option asks for, by its name.
OPTIONAL_STEPS = {step.option.name: step for step in STEPS if step.option}
RESHAPING_OPTIONS = [name for name, step in OPTIONAL_STEPS.items() if not issubclass(step, LinearStep)]

# More rows would change no scale by a thousandth, and take several copies of the table.
_LEARNING_ROWS = 250_000


@dataclass(frozen=True, eq=False)
class Scaler:
    """The learned steps for `width` features. Without any, features pass as they are, gaps and all."""

    steps: tuple[Step, ...]
    width: int

    @classmethod
    def linear(cls, center: Floats, scale: Floats, fill: Floats | None = None) -> "Scaler":
        """(raw − center) / scale. Without `fill`, a gap is refused."""
        fill = np.full(len(scale), np.nan) if fill is None else fill
        return cls((Fill(fill), Scaling(center, scale)), len(scale))

    @classmethod
    def identity(cls, width: int) -> "Scaler":
        return cls.linear(np.zeros(width), np.ones(width))

    def apply(self, raw: Matrix) -> Matrix:
        for step in self.steps:
            raw = step.apply(raw)
        return raw

    def scaled(self, raw: Floats, features: Features = ALL) -> Floats:
        """`apply` for dense values of some features."""
        for step in self.steps:
            raw = step.forward(raw, features)
        return raw

    def raw(self, scaled: Floats, features: Features = ALL) -> Floats:
        """The inverse of `scaled`."""
        for step in reversed(self.steps):
            scaled = step.undo(scaled, features)
        return scaled

    def only(self, kind: type[Step]) -> "Scaler":
        """The steps of one kind."""
        return Scaler(tuple(step for step in self.steps if isinstance(step, kind)), self.width)

    def filled(self, raw: Matrix) -> Matrix:
        return self.only(Fill).apply(raw)

    @property
    def fill(self) -> Floats:
        """What stands in for a gap in each feature; NaN if nothing does."""
        fills = (step.values for step in self.steps if isinstance(step, Fill))
        return next(fills, np.full(self.width, np.nan))

    @property
    def fillable(self) -> Mask:
        """For each feature, whether a gap in it is let through."""
        return ~np.isnan(self.fill) if self.only(Fill).steps else np.ones(self.width, dtype=bool)

    @cached_property
    def before_scaling(self) -> "Scaler":
        """The steps up to the last that is not linear. `center` and `scale` do the rest."""
        ends = [place for place, step in enumerate(self.steps, 1) if not isinstance(step, LinearStep)]
        return Scaler(self.steps[: max(ends, default=0)], self.width)

    @cached_property
    def _line(self) -> tuple[Floats, Floats]:
        center, scale = np.zeros(self.width), np.ones(self.width)
        for step in self.steps[len(self.before_scaling.steps) :]:
            assert isinstance(step, LinearStep)
            center, scale = center + step.line[0] * scale, scale * step.line[1]
        return center, scale

    @property
    def center(self) -> Floats:
        return self._line[0]

    @property
    def scale(self) -> Floats:
        return self._line[1]

    @property
    def reshaping(self) -> "Scaler":
        """The steps that make another feature of a value: neither filling it, nor only scaling it."""
        steps = (step for step in self.before_scaling.steps if not isinstance(step, Fill | RareWords))
        return Scaler(tuple(steps), self.width)

    def names(self, raw_names: Iterable[str]) -> tuple[str, ...]:
        """What the features are called after the steps."""
        names = list(raw_names)
        for step in self.steps:
            names = step.renamed(names)
        return tuple(names)

    def notes(self, schema: Schema, options: Options) -> list[str]:
        """What the steps did, and which were asked for in vain."""
        notes = [note for step in self.steps for note in step.notes(schema)]
        unmet = [step for name, step in OPTIONAL_STEPS.items() if options[name] and not self.only(step).steps]
        if unmet and schema.sparse:
            titles = " and ".join(step.title for step in unmet)
            notes.append(f"Not learned on data that stays sparse: {titles}.")
        return notes

    def written(self, language: Language, value: str, feature: int) -> str:
        """One feature after the steps, as an expression of its raw `value`."""
        for step, changed in zip(self.steps, self._changed, strict=True):
            value = step.written(language, value, feature) if changed[feature] else value
        return value

    @cached_property
    def _changed(self) -> list[Mask]:
        return [step.changed for step in self.steps]

    def record(self) -> dict[str, Any]:
        return {key: array for step in self.steps for key, array in step.record().items()}

    @classmethod
    def read(cls, arrays: Mapping[str, Any], width: int) -> "Scaler":
        """The steps that `record` stored among `arrays`."""
        return cls(tuple(filter(None, (step.read(arrays) for step in STEPS))), width)


def learn_scaler(examples: Examples, options: Options) -> Scaler:
    """Every step that these training options ask for, learned from `examples` alone."""
    examples = examples if len(examples) <= _LEARNING_ROWS else examples.sample(_LEARNING_ROWS)
    scaler = Scaler((), examples.raw.shape[1])
    for kind in STEPS:
        is_wanted = kind.option is None or options[kind.option.name]
        if is_wanted and (step := kind.learn(examples, scaler.apply, options)):
            scaler = Scaler((*scaler.steps, step), scaler.width)
    return scaler
