"""An additive model's curves and surfaces in the user's units: the target's, percent, or points of chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit

from kwcore.model.additive.decision import AdditiveDecision
from kwcore.model.expansion import Expansion, expand
from kwcore.model.model import Model
from kwcore.model.settings import pair_positions
from kwcore.space.additive.tables import Tables
from kwcore.space.arrays import Floats, seeded_subset

_AVERAGED_ROWS, _COUPLED_ROWS = 2000, 300


@dataclass(frozen=True, eq=False)
class Amounts:
    """What a term adds, as it is: in the target's units, or in those of the decision value."""

    suffix: ClassVar[str] = ""

    @property
    def per_decision(self) -> float:
        """What a small step of the decision value amounts to."""
        return 1.0

    def of(self, effects: Floats, term: Sequence[int]) -> Floats:
        """What these values of the curve or surface of the columns `term` amount to."""
        return effects


class Percent(Amounts):
    """By how much a term multiplies the prediction, where that is fitted as its logarithm."""

    suffix = "%"

    @property
    def per_decision(self) -> float:
        return 100.0

    def of(self, effects: Floats, term: Sequence[int]) -> Floats:
        return np.asarray(100 * np.expm1(effects))


@dataclass(frozen=True, eq=False)
class Points(Amounts):
    """How far the rows' mean chance moves if the term has one value in all of them."""

    decision: AdditiveDecision
    codes: Floats
    odds: Floats
    """Each row's log odds of the second class against the first."""
    slope: float
    shares: Floats
    """How much each row counts, by its chance to be of either class. They sum to 1."""

    suffix = " pts"

    @property
    def per_decision(self) -> float:
        return float(100 * self.slope * self.shares @ (expit(self.odds) * expit(-self.odds)))

    def of(self, effects: Floats, term: Sequence[int]) -> Floats:
        tables, first, last = self.decision.tables, min(term), max(term)
        if first == last:
            own = tables.curve_values(first, self.codes[:, first])
        elif (first, last) in tables.surfaces:
            own = tables.surface_values((first, last), self.codes)
        else:
            return effects
        chances = expit(self.odds + self.slope * (effects[:, None] - own))
        return np.asarray(100 * (chances - expit(self.odds)) @ self.shares)


def amounts_of(expansion: Expansion) -> Amounts:
    """The units in which this decision is told."""
    model, decision = expansion.model, expansion.decision
    if model.link.is_logarithmic:
        return Percent()
    if model.calibration is None or model.reference is None or not isinstance(decision, AdditiveDecision):
        return Amounts()
    a, b = pair_positions(model.classes, expansion.classes)
    place = model.decisions.pairs.index((min(a, b), max(a, b)))
    if (slope := float(model.calibration.slopes[place])) <= 0:
        return Amounts()
    rows = model.reference[seeded_subset(model.reference.shape[0], _AVERAGED_ROWS)]
    odds = slope * decision.values(rows) + np.sign(b - a) * model.calibration.offsets[place]
    shares = model.calibration.chances(model.all_decisions(rows), model.decisions.labels)[:, [a, b]].sum(
        axis=1
    )
    return Points(decision, model.schema.codes(rows), odds, slope, shares / shares.sum())


def strongest_curves(expansion: Expansion) -> list[str]:
    """All columns, by the spread of what their curves add."""
    terms = expansion.largest(len(expansion.names), "effect", degrees=[1])
    return [expansion.names[column] for column in terms.factors[:, 0]]


def curve_lines(expansion: Expansion, amounts: Amounts, columns: Sequence[str]) -> pd.DataFrame:
    """The `curve` of each of `columns` in turn, under its name in `column`."""
    curves = []
    for name in columns:
        curve, term = expansion.curve(name), [expansion.names.index(name)]
        told = {part: amounts.of(curve[part].to_numpy(), term) for part in ("effect", "low", "high")}
        curves.append(
            pd.DataFrame({"column": name, "value": curve.value.astype(object), **told, "rows": curve.rows})
        )
    return pd.concat(curves, ignore_index=True)


def class_chances(model: Model, count: int) -> pd.DataFrame:
    """The `count` strongest columns' lines, with each class's mean chance in percent under its place."""
    assert model.calibration is not None and model.reference is not None
    rows = model.reference[seeded_subset(model.reference.shape[0], _COUPLED_ROWS)]
    codes, decisions = model.schema.codes(rows), model.all_decisions(rows)
    expansions, curves = [expand(model, pair) for pair in model.class_pairs], []
    every, sizes = np.arange(len(model.term_names)), np.array(model.decisions.counts) + 1.0
    spreads = sum(
        min(sizes[a], sizes[b]) * each.line(every, "effect") ** 2
        for each, (a, b) in zip(expansions, model.decisions.pairs, strict=True)
    )
    for column in np.argsort(-spreads, kind="stable")[:count].tolist():
        name = model.term_names[column]
        own = [each.curve(name) for each in expansions]
        rest = decisions - np.column_stack(
            [_tables(each).curve_values(column, codes[:, column]) for each in expansions]
        )
        moved = rest + np.column_stack([curve.effect for curve in own])[:, None]
        chances = model.calibration.chances(moved.reshape(-1, len(own)), model.decisions.labels)
        means = pd.DataFrame(100 * chances.reshape(*moved.shape[:2], -1).mean(axis=1)).rename(columns=str)
        curves.append(
            pd.DataFrame({"column": name, "value": own[0].value.astype(object), **means, "rows": own[0].rows})
        )
    return pd.concat(curves, ignore_index=True)


def _tables(expansion: Expansion) -> Tables:
    assert isinstance(expansion.decision, AdditiveDecision)
    return expansion.decision.tables


def surface_cells(expansion: Expansion, amounts: Amounts, first: str, second: str) -> pd.DataFrame:
    """The pair's `surface`, with the values of `first` in `x` and those of `second` in `y`."""
    cells = expansion.surface(first, second).set_axis(["x", "y", "effect", "rows"], axis=1)
    term = [expansion.names.index(name) for name in (first, second)]
    return cells.assign(effect=amounts.of(cells.effect.to_numpy(), term))
