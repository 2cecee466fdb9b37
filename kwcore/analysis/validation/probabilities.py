"""Chances and ranges of error from held-out values, and how well chances hold."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import bdtr, bdtrc

from kwcore.analysis.validation.held_out import HeldOut
from kwcore.model.model import Model
from kwcore.model.ranges import ErrorRange
from kwcore.space.arrays import Floats, Mask
from kwcore.svm.calibration import Calibration

_MAX_BINS = 10
_ROWS_A_BIN = 20
_HARMLESS_MISS = 0.05
_MISS_BY_LUCK = 0.01


def calibrated(model: Model, held: HeldOut) -> Model:
    """Each row counts once, so chances keep the classes' real shares even if the fit was balanced."""
    if model.classes:
        return replace(
            model, calibration=Calibration.fitted(held.decisions, held.targets, model.decisions.pairs)
        )
    return replace(model, error_range=ErrorRange.fitted(held.predicted, held.targets))


def complete_decisions(model: Model, held: HeldOut) -> Floats:
    """The held-out values, in which a class that a fold never saw loses to each class that it did see."""
    gaps = np.isnan(held.decisions)
    if not gaps.any():
        return held.decisions
    first, second = np.array(model.decisions.pairs).T
    seen = np.column_stack(
        [~gaps[:, (first == k) | (second == k)].all(axis=1) for k in range(held.class_count)]
    )
    return np.where(gaps, 1.0 * seen[:, second] - seen[:, first], held.decisions)


def held_out_chances(model: Model, held: HeldOut) -> Floats:
    """rows × classes. A fold's curves are fitted on the other folds, so no row helps to set its own."""
    chances, decisions = np.zeros((len(held.folds), held.class_count)), complete_decisions(model, held)
    for fold in np.unique(held.folds):
        own = held.folds == fold
        curves = Calibration.fitted(held.decisions[~own], held.targets[~own], model.decisions.pairs)
        chances[own] = curves.chances(decisions[own], model.decisions.labels)
    return chances


@dataclass(frozen=True, eq=False)
class ChanceScores:
    """How the chances of one class compare with what happened. It holds no single row."""

    brier: float
    """The mean squared difference between chance and outcome."""
    bins: pd.DataFrame
    """For groups of rows with like chances: their mean `chance`, the `share` in the class, and `rows`."""
    gains: Floats
    """For k from 0 to 100, the share of the class that the k% of rows with the highest chances hold."""
    share: float
    """The class's share of all rows."""

    @property
    def worst_miss(self) -> tuple[float, float] | None:
        """The chance and the share of the group in which they differ most, if luck cannot explain it."""
        chances, shares, rows = (self.bins[name].to_numpy() for name in ("chance", "share", "rows"))
        hits = np.rint(shares * rows).astype(np.int64)
        luck = 2 * np.minimum(bdtr(hits, rows, chances), bdtrc(hits - 1, rows, chances)) * len(rows)
        misses = np.abs(shares - chances) * (luck < _MISS_BY_LUCK)
        worst = misses.argmax()
        return (float(chances[worst]), float(shares[worst])) if misses[worst] > _HARMLESS_MISS else None


def chance_scores(chances: Floats, hits: Mask, threshold: float | None = None) -> ChanceScores:
    """`hits` marks the rows that are in the class. There must be at least one.

    No group straddles `threshold`: its counts less those at the threshold could be those of a row or two.
    """
    rows = pd.DataFrame({"chance": chances, "share": hits})
    edges = np.quantile(chances, np.linspace(0, 1, np.clip(len(hits) // _ROWS_A_BIN, 2, _MAX_BINS) + 1))
    if threshold is not None:
        edges[1 + np.abs(edges[1:-1] - threshold).argmin()] = np.nextafter(threshold, 0)
    groups = rows.groupby(np.searchsorted(edges[1:-1], chances))
    return ChanceScores(
        brier=float(np.mean((chances - hits) ** 2)),
        bins=groups.mean().assign(rows=groups.size()).reset_index(drop=True),
        gains=hits_among_highest(chances, hits, np.linspace(0, len(hits), 101)) / hits.sum(),
        share=float(hits.mean()),
    )


def hits_among_highest(chances: Floats, hits: Mask, counts: Floats) -> Floats:
    """For each count, how many of that many rows with the highest chances are hits."""
    # Rows with equal chances are taken together, or the order of the file would pass for skill.
    tied = pd.Series(hits).groupby(chances).agg(["size", "sum"])[::-1].cumsum()
    return np.asarray(np.interp(counts, np.r_[0, tied["size"]], np.r_[0, tied["sum"]]))
