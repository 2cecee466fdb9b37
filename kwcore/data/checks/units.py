"""A column whose numbers are not all in one unit or currency."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from kwcore.data.cells.numbers import units_of
from kwcore.data.cells.raw_table import counted
from kwcore.data.cells.units import conversion
from kwcore.data.checks.check import Check, Outcome
from kwcore.data.checks.edits import with_column
from kwcore.data.remarks import Kind, Level, Remedy
from kwcore.data.roles import name_words
from kwcore.errors import listed
from kwcore.space.arrays import Floats

_UNIT_COLUMN = re.compile(r"(.* )?(currency|ccy|uom|units?)( code| of measure)?")
_MONEY = re.compile(r"\b(price|amount|cost|salary|revenue|income|total|value|fee|spend|sales|pay)\b")
# Metres beside centimetres, a share beside a percentage, grams beside kilograms.
_FACTORS = (100, 1000)
_MIN_ROWS = 50


class MixedUnits(Check):
    """Cells are converted to the commonest unit. Those that cannot be, as currencies cannot, are gaps."""

    kind = Kind.MIXED_UNITS

    def outcomes(self) -> Iterator[Outcome]:
        mixed = {name for name, units in self.origin.units.items() if len(units) > 1}
        for column in self.origin.raw.columns:
            if (name := column.name) not in mixed:
                continue
            values = self.numbers(name)
            units = units_of(column.cells)[self.data.in_file(np.arange(len(self.data)))]
            units = pd.Series(units).where(~np.isnan(values) & (units != ""))
            if len(counts := units.value_counts()) < 2:
                continue
            usual = str(counts.index[0])
            ways = {unit: conversion(str(unit), usual) for unit in counts.index}
            converted = [unit for unit, (factor, _) in ways.items() if factor > 0 and factor != 1]
            lost = [unit for unit, (factor, _) in ways.items() if np.isnan(factor)]
            phrases = [
                f"{listed(own, 3)} in {counted(int(counts[own].sum()), 'row')} {fate}"
                for own, fate in (
                    (converted, "is converted"),
                    (lost, "cannot be converted, and is read as a gap"),
                )
                if own
            ]
            if phrases and self.is_undone(name):
                sentence = (
                    f"'{name}' mixes {listed(list(counts.index), 3)}, so its numbers cannot be compared."
                )
                leave_out = [] if name == self.data.target else [Remedy("Leave it out", {"drop": [name]})]
                if name not in self.choices.drop:
                    yield Outcome(self.remark(Level.WARNING, sentence, [name], *leave_out))
            elif phrases:
                scaled = values.copy()
                for unit, (factor, offset) in ways.items():
                    scaled[units == unit] = values[units == unit] * factor + offset
                sentence = f"'{name}' mixes units, and is read in '{usual}': {'; '.join(phrases)}."
                yield self.acted(sentence, [name], partial(with_column, name=name, values=scaled, unit=usual))


class UnwrittenUnits(Check):
    """Bare numbers in several units: by another column that names them, or by two clusters far apart."""

    kind = Kind.UNWRITTEN_UNITS

    def outcomes(self) -> Iterator[Outcome]:
        names = self.own_columns("numeric")
        for currency in self._currency_columns():
            amounts = [
                name for name in names if _MONEY.search(name_words(name)) and not _names_currency(name)
            ]
            if amounts:
                levels = listed(list(self.data.table[currency].cat.categories), 3)
                yield self._asked(
                    f"'{currency}' holds {levels}, so {listed(amounts)} may mix units.", amounts
                )
                return
        for name in names:
            if clusters := _two_clusters(self.numbers(name)[self.sample]):
                low, high = (f"{float(f'{middle:.3g}'):,g}" for middle in clusters)
                evidence = (
                    f"'{name}' has some values near {low} and the others near {high}, as if in two units."
                )
                yield self._asked(evidence, [name])

    def _currency_columns(self) -> Iterator[str]:
        for column in self.data.columns:
            if column.type == "categorical" and _UNIT_COLUMN.fullmatch(name_words(column.name)):
                levels = self.data.table[column.name].cat.categories
                if len(levels) > 1 and levels.str.fullmatch(r"[A-Z]{3}|[$€£¥₹]").all():
                    yield column.name

    def _asked(self, evidence: str, names: list[str]) -> Outcome:
        features = [name for name in names if name != self.data.target]
        if not features:
            sentence = f"{evidence} If so, write it in one unit, or keep the rows of one."
            return Outcome(
                self.remark(Level.QUESTION, sentence, names, self.undoing("It is in one unit", names))
            )
        remedy = Remedy("Leave it out", {"drop": self.in_file(features)})
        return self.asked(f"{evidence} Should it be left out?", names, remedy, "It is in one unit")


def _names_currency(name: str) -> bool:
    return bool(re.search(r"\b(usd|eur|gbp|jpy|chf|dollars?|euros?)\b|[$€£¥]", f"{name_words(name)} {name}"))


def _two_clusters(values: Floats) -> tuple[float, float] | None:
    """The medians of two clusters of like shape, one a hundred or a thousand times the other."""
    values = values[values > 0]
    if len(values) < _MIN_ROWS or values.max() < 50 * values.min():
        return None
    logs = np.log(np.sort(values))
    least = max(5, len(logs) // 50 + 1)
    steps = np.diff(logs[least - 1 : len(logs) - least + 1])
    low, high = np.split(logs, [least + int(steps.argmax())])
    if steps.max() < np.log(5) or min(len(np.unique(low)), len(np.unique(high))) < 5:
        return None
    apart = np.median(high) - np.median(low)
    is_round = any(abs(apart - np.log(factor)) < 0.35 for factor in _FACTORS)
    return (float(np.exp(np.median(low))), float(np.exp(np.median(high)))) if is_round else None
