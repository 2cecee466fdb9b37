"""One column's curve in the target's units, with what the plain figures say beside it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from kwcore.analysis.findings.fits import Outcome
from kwcore.analysis.findings.results import Estimate
from kwcore.data.roles import are_whole
from kwcore.model.additive.expansion import BAND
from kwcore.space.additive.tables import Axis
from kwcore.space.arrays import Floats, Ints, Mask, dense

MIN_ROWS = 10
_THIN_END = 0.01


@dataclass(frozen=True, eq=False)
class Curve:
    """Arrays have a line for each of `slots`: those that enough rows lie in, or between."""

    outcome: Outcome
    column: str
    fewest: int = MIN_ROWS
    """The rows that a line needs."""

    @property
    def twins(self) -> tuple[str, ...]:
        return self.outcome.twins.get(self.column, ())

    @property
    def axis(self) -> Axis:
        return self.outcome.tables.axes[self.outcome.places[self.column]]

    @property
    def values(self) -> Floats:
        """Of each row."""
        return self.outcome.values[:, self.outcome.places[self.column]]

    @cached_property
    def row_slots(self) -> Ints:
        return self.axis.nearest(self.values)

    @cached_property
    def slots(self) -> Ints:
        rows = np.bincount(self.row_slots, minlength=self.axis.size)
        least = min(self.fewest, max(len(self.values) // 10, 5))
        is_kept = rows >= least
        if not self.axis.is_category and len(self.axis.knots) > 2:
            beyond = np.minimum(rows[:-1].cumsum(), rows[-2::-1].cumsum()[::-1])
            is_kept[:-1] = (beyond >= max(least, _THIN_END * rows[:-1].sum())) & (rows[:-1] > 0)
        return np.flatnonzero(is_kept)

    @cached_property
    def added(self) -> Floats:
        """To each row's decision value, by the column and its twins."""
        return np.asarray(sum(self.outcome.shares[at] @ own for at, (own, _) in self._effects.items()))

    @cached_property
    def lines(self) -> pd.DataFrame:
        """value, level, low, high, plain, rows. The band is that of the distance from an average row."""
        effects, covariance = self._estimate
        rows, sums = (
            np.bincount(self.row_slots, amounts, self.axis.size)[self.slots]
            for amounts in (None, self.outcome.observed)
        )
        centring = np.eye(len(rows)) - rows / rows.sum()
        reach = BAND * np.sqrt(np.maximum(np.diag(centring @ covariance @ centring.T), 0))
        level, low, high = self.outcome.levels(
            self.added, np.array([effects, effects - reach, effects + reach])
        )
        kind = self.outcome.examples.schema.kind(self.column)
        values = kind.shown(np.append(self.axis.knots, np.nan)[self.slots])
        return pd.DataFrame(
            {"value": values, "level": level, "low": low, "high": high, "plain": sums / rows, "rows": rows}
        )

    def contrast(self, weights: Floats) -> Estimate:
        """Σ weights × levels, for weights that add up to zero."""
        effects, covariance = self._estimate
        # The curve is moved, as far as its doubt allows, in the way that changes this sum most.
        pull = covariance @ weights
        moved = BAND * pull / np.sqrt(max(float(weights @ pull), 1e-300))
        ends = self.outcome.levels(self.added, np.array([effects - moved, effects + moved])) @ weights
        value = float(weights @ self.lines.level)
        return Estimate(value, min(value, *ends.tolist()), max(value, *ends.tolist()))

    def rows_in(self, lines: Mask) -> Mask:
        return np.isin(self.row_slots, self.slots[lines])

    @cached_property
    def _estimate(self) -> tuple[Floats, Floats]:
        """The effect in each line, on the scale of the decision values, and their covariance."""
        outcome, place = self.outcome, self.outcome.places[self.column]
        (effects, root), shares = self._effects[place], outcome.shares[place]
        tails = outcome.learned.bases[place].tail_variances(effects)
        if self.twins:
            inverse = np.linalg.pinv(dense(shares.T @ shares), hermitian=True)
            for twin in map(outcome.places.__getitem__, self.twins):
                along, own = inverse @ dense(shares.T @ outcome.shares[twin]), self._effects[twin]
                effects, root = effects + along @ own[0], root + along @ own[1]
        root = root[self.slots]
        return effects[self.slots], root @ root.T + np.diag(tails[self.slots])

    @cached_property
    def _effects(self) -> dict[int, tuple[Floats, Floats]]:
        """For the column and each twin: its effect in each slot, and R, where R Rᵀ is their covariance."""
        outcome, found = self.outcome, {}
        weights, output = outcome.learned.weights(outcome.output), outcome.learned.outputs[outcome.output]
        for place in map(outcome.places.__getitem__, (self.column, *self.twins)):
            features, basis = outcome.learned.feature_map.effect_basis(place, outcome.shares)
            root = output.likelihood.scale * basis @ output.inverse_root[:, features + 1].T
            found[place] = basis @ weights[features], root
        return found


def round_value(value: float, column: Floats) -> float:
    """A value as one would quote it: to two digits of the column's spread, or of itself if it is small."""
    low, high = np.nanquantile(column, [0.05, 0.95])
    spread = high - low or np.nanmax(column) - np.nanmin(column)
    size = min(spread, abs(value)) if np.nanmin(column) > 0 else spread
    decimals = 1 - int(np.floor(np.log10(size)))
    return float(round(value, min(decimals, 0) if are_whole(column) else decimals))
