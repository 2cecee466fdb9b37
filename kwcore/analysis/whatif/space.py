"""The rows that a search may try. A row is a line of codes: each number, or the position of each level."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from kwcore.data.cells.labels import GAP_LEVEL, OTHER_LEVEL, label_codes
from kwcore.data.columns.kinds import Kind
from kwcore.data.columns.schema import Rows, Schema
from kwcore.data.roles import are_whole
from kwcore.data.shaping.step_values import recalculated, with_columns
from kwcore.data.shaping.steps import operands
from kwcore.errors import InputError, listed
from kwcore.space.arrays import Floats, Mask

# A number moves in round steps, of which its usual range has at least this many.
_STEPS = 300


@dataclass(frozen=True, eq=False)
class Domain:
    """The values that one column may take: any round number from `low` to `high`, or one of `choices`."""

    kind: Kind
    low: float
    high: float
    choices: Floats | None
    decimals: int
    is_whole: bool
    spread: float
    """The size of a change that counts as much as one of level."""
    usual: float

    @classmethod
    def of(cls, kind: Kind, codes: Floats) -> "Domain":
        unnamed = [at for at, level in enumerate(kind.levels) if level in (GAP_LEVEL, OTHER_LEVEL)]
        known = codes[~np.isnan(codes) & ~np.isin(codes, unnamed)]
        if not len(known):
            return cls(kind, np.nan, np.nan, np.array([np.nan]), 0, False, 1.0, np.nan)
        (distinct, sizes), is_whole = np.unique(known, return_counts=True), are_whole(known)
        ends = float(distinct[0]), float(distinct[-1])
        if kind.levels or len(distinct) <= 2:
            return cls(kind, *ends, distinct, 0, is_whole, ends[1] - ends[0] or 1.0, distinct[sizes.argmax()])
        low, middle, high = np.quantile(known, [0.01, 0.5, 0.99], method="lower")
        decimals = -int(np.floor(np.log10((high - low or ends[1] - ends[0]) / _STEPS)))
        spread = float(known.clip(low, high).std() or known.std())
        return cls(kind, *ends, None, min(decimals, 0) if is_whole else decimals, is_whole, spread, middle)

    @property
    def is_fixed(self) -> bool:
        return self.low == self.high if self.choices is None else len(self.choices) == 1

    def holds(self, codes: Floats) -> Mask:
        if self.choices is not None:
            return np.isin(codes, self.choices)
        return np.asarray((codes >= self.low) & (codes <= self.high))

    def nearest(self, codes: Floats) -> Floats:
        """The nearest round values that it may take. A gap, or a level that it may not, becomes its usual."""
        codes = np.where(np.isnan(codes), self.usual, codes)
        if self.choices is None:
            return np.asarray(codes.round(self.decimals).clip(self.low, self.high) + 0.0)
        if self.kind.levels:
            return np.where(
                self.holds(codes), codes, self.usual if self.usual in self.choices else self.choices[0]
            )
        return np.asarray(self.choices[np.abs(codes[:, None] - self.choices).argmin(axis=1)])

    def drawn(self, count: int, random: np.random.Generator) -> Floats:
        """Values from all over it, and often its very ends."""
        if self.choices is not None:
            return random.choice(self.choices, count)
        return self.nearest(self.low + (self.high - self.low) * random.uniform(-0.1, 1.1, count))

    def limited(self, limit: Any) -> "Domain":
        """`limit` is one value, a pair of ends of which either may be None, or some levels."""
        is_many = isinstance(limit, Collection) and not isinstance(limit, str)
        given = list(limit) if is_many else [limit]
        return self._among(given) if self.kind.levels else self._between(given if is_many else given * 2)

    def _among(self, levels: list[Any]) -> "Domain":
        assert self.choices is not None
        codes = label_codes(self.kind.levels, pd.Series(levels, dtype=object)).astype(np.float64)
        if not len(codes) or not self.holds(codes).all():
            lacking = listed(
                [level for level, held in zip(levels, self.holds(codes), strict=True) if not held]
            )
            self._refuse(
                f"it has no level {lacking}; choose from {listed(list(self.kind.shown(self.choices)))}"
            )
        return replace(self, choices=np.unique(codes))

    def _between(self, ends: list[Any]) -> "Domain":
        if len(ends) != 2 or not all(end is None or (isinstance(end, Real) and end == end) for end in ends):
            self._refuse("give one number, or the lowest and the highest as a pair, with None for no limit")
        low, high = (
            float(usual if end is None else end) for end, usual in zip(ends, (-np.inf, np.inf), strict=True)
        )
        if low > high:
            self._refuse(f"its lowest value, {low:.12g}, is above its highest, {high:.12g}")
        asked = (
            f"{low:.12g}"
            if low == high
            else " and ".join(
                f"{word} {end:.12g}"
                for word, end in (("at least", low), ("at most", high))
                if np.isfinite(end)
            )
        )
        if not (low <= self.high and high >= self.low):
            self._refuse(f"it is to be {asked}, and the data has only {self.low:.12g} to {self.high:.12g}")
        low, high = max(low, self.low), min(high, self.high)
        if self.is_whole:
            low, high = float(np.ceil(low)), float(np.floor(high))
        choices = (
            None if self.choices is None else self.choices[(self.choices >= low) & (self.choices <= high)]
        )
        if low > high or (choices is not None and not len(choices)):
            held = "whole numbers" if choices is None else f"{self.low:.12g} and {self.high:.12g}"
            self._refuse(f"it is to be {asked}, and the data has only {held}")
        return replace(self, low=low, high=high, choices=choices)

    def _refuse(self, reason: str) -> NoReturn:
        raise InputError(f"The limit on '{self.kind.name}' cannot be met: {reason}.")


@dataclass(frozen=True, eq=False)
class RowSpace:
    """A domain for each of a model's columns, and for those from which it calculates some."""

    schema: Schema
    domains: Mapping[str, Domain]
    real: Floats
    """The rows of the data."""
    limited: tuple[str, ...] = ()

    @classmethod
    def of(cls, schema: Schema, data: Rows) -> "RowSpace":
        if schema.sparse:
            raise InputError(
                "Settings can be searched among numbers and categories, and this model reads text or over "
                "a thousand sparse columns. Train one without those."
            )
        real = codes_of(schema, data)
        domains = {
            name: Domain.of(schema.kind(name), own)
            for name, own in zip(schema.changeable, real.T, strict=True)
        }
        return cls(schema, domains, real)

    @cached_property
    def made(self) -> dict[str, tuple[str, ...]]:
        """The calculated columns, each with its parts."""
        return operands(self.schema.steps, self.schema.inputs)

    def within(self, limits: Mapping[str, Any]) -> "RowSpace":
        if not isinstance(limits, Mapping):
            raise InputError('Give the limits by column, as in {"cement": (None, 300), "age": 28}.')
        self._require_known(limits)
        domains = {name: self.domains[name].limited(limit) for name, limit in limits.items()}
        for name in (name for name in domains if name in self.made and domains[name].is_fixed):
            parts = listed(self.made[name])
            raise InputError(
                f"'{name}' follows {parts}, so it cannot be locked. Give it a range, or lock those."
            )
        return replace(self, domains={**self.domains, **domains}, limited=tuple(limits))

    def movable(self, names: Collection[str] | None) -> Mask:
        """For each column, whether it is among `names`, which by default are all that follow no other."""
        self._require_known(names or ())
        for name in self.made.keys() & set(names or ()):
            raise InputError(f"'{name}' follows {listed(self.made[name])}. Let those change instead.")
        return np.array([name not in self.made and (names is None or name in names) for name in self.domains])

    def _require_known(self, names: Collection[str]) -> None:
        if unknown := [name for name in names if name not in self.domains]:
            raise InputError(
                f"The model has no column {listed(unknown)}; choose from {listed(list(self.domains))}."
            )

    def nearest(self, rows: Floats, cells: Mask) -> Floats:
        """`rows`, with these cells made values that they may take, and the calculated columns made true."""
        rows, cells = rows.copy(), np.broadcast_to(cells, rows.shape)
        for column, own, domain in zip(rows.T, cells.T, self.domains.values(), strict=True):
            column[own] = domain.nearest(column[own])
        columns = dict(zip(self.domains, rows.T, strict=True))
        for name, values in recalculated(self.schema.steps, columns, columns.keys() - self.made).items():
            columns[name][:] = values
        return rows

    def meets_limits(self, rows: Floats) -> Mask:
        places = list(self.domains)
        met = [self.domains[name].holds(rows[:, places.index(name)]) for name in self.limited]
        return np.asarray(np.all([np.ones(len(rows), dtype=bool), *met], axis=0))

    def distances(self, rows: Floats, other: Floats) -> Floats:
        """rows × columns, in spreads. Another level, or a value for a gap, is 1."""
        spreads, has_levels = np.array(
            [(own.spread, bool(own.kind.levels)) for own in self.domains.values()]
        ).T
        steps = np.abs(rows - other) / spreads
        return np.where(differs(rows, other), np.where((has_levels > 0) | np.isnan(steps), 1, steps), 0)

    def raw(self, rows: Floats) -> Floats:
        """The model's features, unscaled."""
        return self.schema.from_codes(rows[:, : len(self.schema.inputs)])

    def table(self, rows: Floats) -> pd.DataFrame:
        """As the user knows them."""
        columns = {}
        for (name, domain), codes in zip(self.domains.items(), rows.T, strict=True):
            values = pd.Series(domain.kind.shown(codes))
            is_whole = (
                not domain.kind.levels
                and domain.is_whole
                and are_whole(codes)
                and (np.abs(codes) < 2**53).all()
            )
            columns[name] = values.astype(np.int64) if is_whole else values.mask(values == GAP_LEVEL)
        return pd.DataFrame(columns)


def codes_of(schema: Schema, rows: Rows) -> Floats:
    """rows × `schema.changeable`."""
    named, behind = schema.named(rows), schema.changeable[len(schema.inputs) :]
    codes = schema.codes(schema.matrix(named))
    if not behind or not isinstance(named, pd.DataFrame):
        return codes
    named = with_columns(named, schema.steps, behind, schema.gap_codes)
    if lacking := [name for name in behind if name not in named]:
        raise InputError(f"The rows lack {listed(lacking)}, from which the model calculates a column.")
    return np.hstack([codes, *(schema.kind(name).encode(named[name]) for name in behind)])


def differs(rows: Floats, other: Floats) -> Mask:
    return np.asarray((rows != other) & ~(np.isnan(rows) & np.isnan(other)))
