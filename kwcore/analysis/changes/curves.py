"""The curves of an old additive model and a new one, on common values and in one unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from kwcore.analysis.effects.amounts import Amounts, Percent, amounts_of, curve_lines, strongest_curves
from kwcore.model.expansion import Expansion, expand
from kwcore.model.model import ClassPair, Model
from kwcore.space.arrays import Floats

_MOST_CURVES = 6
_THIN_END = 0.05
_MIN_ROWS = 15


class Step(NamedTuple):
    """What going from one value of a column to another adds, in each table."""

    start: float | str | None
    end: float | str | None
    before: float
    now: float


@dataclass(frozen=True, eq=False)
class Curves:
    lines: pd.DataFrame
    """`column`, and what `overlaid` gives for it."""
    suffix: str
    """Of the amounts, as in `Amounts`."""

    def step(self, column: str) -> Step | None:
        return largest_change(self.lines[self.lines.column == column], self.suffix == Percent.suffix)


def both_curves(old: Model, new: Model, classes: ClassPair, first: Sequence[str]) -> Curves:
    """The curves of the columns `first`, and then of the new model's strongest."""
    expansions = [expand(model, classes) for model in (old, new)]
    amounts = [amounts_of(expansion) for expansion in expansions]
    if amounts[0].suffix != amounts[1].suffix:
        amounts = [_in_plain_units(expansion) for expansion in expansions]
    suffix, panels = amounts[1].suffix, list[pd.DataFrame]()
    shared = {(kind.name, kind.type) for kind in old.schema.kinds}
    for name in dict.fromkeys([*first, *strongest_curves(expansions[1])]):
        if len(panels) < _MOST_CURVES and (name, new.schema.kind(name).type) in shared:
            before, now = (curve_lines(*each, [name]) for each in zip(expansions, amounts, strict=True))
            if len(lines := overlaid(before, now, suffix == Percent.suffix)) > 1:
                panels.append(lines.assign(column=name))
    none = pd.DataFrame(columns=["column", "value", "before", "now", "rows", "support"])
    return Curves(pd.concat(panels, ignore_index=True)[list(none)] if panels else none, suffix)


@dataclass(frozen=True, eq=False)
class _FromMean(Amounts):
    """What a factor comes to, in the target's units, for a row with the mean prediction."""

    mean: float

    def of(self, effects: Floats, term: Sequence[int]) -> Floats:
        return np.asarray(self.mean * np.expm1(effects))


def _in_plain_units(expansion: Expansion) -> Amounts:
    """For when only one of two tables was fitted as a logarithm, or has chances."""
    model = expansion.model
    if not model.link.is_logarithmic or model.reference is None:
        return Amounts()
    return _FromMean(float(model.link.apply(expansion.decision.values(model.reference)).mean()))


def overlaid(old: pd.DataFrame, new: pd.DataFrame, in_percent: bool) -> pd.DataFrame:
    """Two curves with `value`, `effect` and `rows`, where both have rows: `value`, `before`, `now`, `rows`.

    Each curve is zero on average over its own rows, so both are centred anew on the same rows. `support`
    counts the rows of the table that has fewer there.
    """
    lines = _on_common_values(
        *(each.assign(effect=_additive(each.effect, in_percent)) for each in (old, new))
    )
    for name in ("before", "now") if len(lines) else ():
        centred = lines[name] - np.average(lines[name], weights=lines.rows)
        lines[name] = 100 * np.expm1(centred) if in_percent else centred
    return lines


def largest_change(lines: pd.DataFrame, in_percent: bool) -> Step | None:
    """Of `overlaid` lines, the two well-filled values between which the curves differ most."""
    if len(lines := lines[lines.support >= _MIN_ROWS]) < 2:
        return None
    before, now = (_additive(lines[name], in_percent).to_numpy() for name in ("before", "now"))
    change, noise = now - before, 1 / lines.support.to_numpy()
    clarity = np.abs(change - change[:, None]) / np.sqrt(noise + noise[:, None])
    start, end = sorted(np.unravel_index(clarity.argmax(), clarity.shape))
    steps = np.array([before[end] - before[start], now[end] - now[start]])
    return Step(
        lines.value.iloc[start], lines.value.iloc[end], *(100 * np.expm1(steps) if in_percent else steps)
    )


def _additive(effects: pd.Series, in_percent: bool) -> pd.Series:
    return np.log1p(effects / 100) if in_percent else effects


def _on_common_values(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    both = old.merge(new, on="value", suffixes=("_old", "_new"))
    same = pd.DataFrame({"value": both.value, "before": both.effect_old, "now": both.effect_new})
    same = same.assign(rows=both.rows_old + both.rows_new, support=np.minimum(both.rows_old, both.rows_new))
    known = [each[each.value.notna()] for each in (old, new)]
    if any(len(each) <= 2 or isinstance(each.value.iloc[0], str) for each in known):
        return same
    values = [each.value.to_numpy(float) for each in known]
    rows = pd.concat(known).astype({"value": float}).groupby("value").rows.sum()
    rows = rows.loc[max(each[0] for each in values) : min(each[-1] for each in values)]
    before, now, support = list[float](), list[float](), np.full(len(rows), np.inf)
    for curve, own, effects in zip(known, values, (before, now), strict=True):
        effects += list(np.interp(rows.index, own, curve.effect))
        below = np.interp(rows.index, own, curve.rows.cumsum()) / curve.rows.sum()
        above = np.interp(rows.index, own, curve.rows[::-1].cumsum()[::-1]) / curve.rows.sum()
        support = np.minimum(support, _THIN_END * curve.rows.sum() * (np.minimum(below, above) >= _THIN_END))
    lines = {"value": rows.index.astype(object), "before": before, "now": now, "rows": rows.to_numpy()}
    support = np.where(support > 0, np.maximum(support, _MIN_ROWS), 0)
    return pd.concat([pd.DataFrame(lines | {"support": support}), same[same.value.isna()]], ignore_index=True)
