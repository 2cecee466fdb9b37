"""Evening out a long tail with a shifted logarithm."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from kwcore.data.columns.language import Language
from kwcore.data.columns.schema import Schema
from kwcore.data.columns.steps import Earlier, Features, Options, Step, dense_part, padded
from kwcore.data.examples import Examples
from kwcore.errors import listed
from kwcore.options import Option
from kwcore.space.arrays import Floats, Mask

LONG_TAIL = 1.0
_MIN_DISTINCT = 5
# Where the lowest value is put above zero, as a share of the way from it to the mean.
_OFFSETS = (0.03, 0.1, 0.3, 1.0)


@dataclass(frozen=True, eq=False)
class Logarithm(Step):
    """log(value + shift). Below the floor, the lowest training value, it goes on along its tangent."""

    floor: Floats
    """NaN for a feature without a logarithm."""
    shift: Floats

    title = "logarithms for long tails"
    stored_as = ("floor", "shift")
    option = Option(
        "unskew", "Log of long tails", "Takes the logarithm of columns with a few very large values.",
        False, bool,
    )  # fmt: skip

    @classmethod
    def learn(cls, examples: Examples, earlier: Earlier, options: Options) -> Self | None:
        raw = dense_part(examples.raw, examples.schema)  # filled gaps would make any tail look longer
        floor, shift = np.full((2, raw.shape[1]), np.nan)
        for feature, values in enumerate(raw.T):
            if _has_long_tail(values := values[~np.isnan(values)]):
                floor[feature], shift[feature] = values.min(), _best_shift(values)
        if np.isnan(floor).all():
            return None
        return cls(padded(floor, examples.schema, np.nan), padded(shift, examples.schema, np.nan))

    @classmethod
    def may_help(cls, examples: Examples) -> bool:
        return super().may_help(examples) and any(
            _has_long_tail(values[~np.isnan(values)]) for values in examples.raw.T
        )

    @property
    def changed(self) -> Mask:
        return ~np.isnan(self.floor)

    def forward(self, values: Floats, features: Features) -> Floats:
        own, values = self.changed[features], values.astype(np.float64)
        floor, shift, raw = self.floor[features][own], self.shift[features][own], values[..., own]
        below = np.minimum(raw - floor, 0) / (floor + shift)
        values[..., own] = np.log(np.maximum(raw, floor) + shift) + below
        return values

    def undo(self, values: Floats, features: Features) -> Floats:
        own, values = self.changed[features], values.astype(np.float64)
        floor, shift, logs = self.floor[features][own], self.shift[features][own], values[..., own]
        lowest = np.log(floor + shift)
        below = np.minimum(logs - lowest, 0) * (floor + shift)
        values[..., own] = np.exp(np.maximum(logs, lowest)) - shift + below
        return values

    def written(self, language: Language, value: str, feature: int) -> str:
        floor, shift = self.floor[feature], self.shift[feature]
        curve = language.call("log", f"{value} {language.signed(shift)}")
        slope = f"({value} {language.signed(-floor)}) / {language.number(floor + shift)}"
        tangent = f"{slope} {language.signed(math.log(floor + shift))}"
        return language.choose(f"{value} > {language.number(floor)}", curve, tangent)

    def renamed(self, names: list[str]) -> list[str]:
        names = list(names)
        for feature in np.flatnonzero(self.changed):
            name = f"log {names[feature]}"
            while name in names:
                name += " (unskewed)"
            names[feature] = name
        return names

    def notes(self, schema: Schema) -> list[str]:
        names = [schema.names[feature] for feature in np.flatnonzero(self.changed)]
        return [f"Long tails are evened out by a logarithm, shifted where need be: {listed(names)}."]


def _has_long_tail(values: Floats) -> bool:
    return bool(len(values)) and _skewness(values) > LONG_TAIL and len(np.unique(values)) >= _MIN_DISTINCT


def _best_shift(values: Floats) -> float:
    """The shift that evens the values out best, or 0 if the plain logarithm does well enough."""
    low = float(values.min())
    if low > 0 and abs(_skewness(np.log(values))) <= LONG_TAIL:
        return 0.0
    shifts = [share * float(values.mean() - low) - low for share in _OFFSETS]
    return min(shifts, key=lambda shift: abs(_skewness(np.log(values + shift))))


def _skewness(values: Floats) -> float:
    centred = values - values.mean()
    centred /= np.abs(centred).max() or 1  # so that no cube overflows
    squares = centred * centred
    return float(np.mean(squares * centred) / (squares.mean() ** 1.5 or 1))
