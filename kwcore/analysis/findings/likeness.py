"""Columns that hold much the same information."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg

from kwcore.analysis.findings.fits import Outcome
from kwcore.analysis.findings.inputs import is_helper
from kwcore.analysis.trust.twins import MIN_LIKENESS
from kwcore.analysis.trust.variables import variables_of
from kwcore.data.examples import Examples
from kwcore.space.additive.bases import tamed
from kwcore.space.arrays import dense

_TWINS, _COPIES = 0.95, 0.995
_COMPARED_ROWS = 3000
# The share of the twins' joint effect that may be lost by naming an earlier one.
_LOST = 0.005
# A column is tied if, with the others held equal, it keeps less than this share of its spread.
_TIED = 0.25
# Beside a column's effect, one that is smaller than this share of it is all the same held equal or not.
_NEGLIGIBLE = 0.1


class Tie(NamedTuple):
    columns: tuple[str, ...]
    """The one or two that it goes with most."""
    room: float
    """How far it varies, in nine rows of ten, among rows that are alike otherwise."""


def twins_of(outcome: Outcome) -> dict[str, tuple[str, ...]]:
    """The columns that add something, the largest first, each with those that are nearly the same.

    A fit shares an effect among such columns at will, and nobody can move one and hold the others equal.
    """
    spreads = {term[0]: added.std() for term, added in outcome.added.items() if len(term) == 1}
    names = [name for name in sorted(spreads, key=lambda name: -spreads[name]) if spreads[name] > 0]
    names = [name for name in names if not is_helper(name)]
    if not names:
        return {}
    step = len(outcome.fitted) // _COMPARED_ROWS + 1
    ranks = pd.DataFrame(outcome.values[::step, [outcome.places[name] for name in names]]).rank()
    with np.errstate(invalid="ignore", divide="ignore"):
        are_alike = np.atleast_2d(np.corrcoef([outcome.added[name,][::step] for name in names])) >= _TWINS
        # Between a column and its copy in other units, the terms may even cancel.
        are_alike |= np.abs(np.corrcoef(ranks.fillna(ranks.mean()), rowvar=False)) >= _COPIES
    found, is_free = {}, np.ones(len(names), dtype=bool)
    for place, name in enumerate(names):
        if is_free[place]:
            is_free[place] = False
            followers = np.flatnonzero(is_free & are_alike[place])
            is_free[followers] = False
            group = [name, *(names[follower] for follower in followers)]
            leader = _leader(outcome, group, step) if len(followers) else name
            found[leader] = tuple(other for other in group if other != leader)
    return found


def _leader(outcome: Outcome, group: Sequence[str], step: int) -> str:
    """The first in the table that can carry their joint effect alone. Main columns tend to come first."""
    joint, misses = np.sum([outcome.added[name,][::step] for name in group], axis=0), {}
    for name in sorted(group, key=outcome.places.__getitem__):
        place = outcome.places[name]
        shares = dense(outcome.tables.axes[place].shares(outcome.values[::step, place]))
        misses[name] = np.var(joint - shares @ np.linalg.lstsq(shares.T @ shares, shares.T @ joint)[0])
    return next(name for name, miss in misses.items() if miss <= min(misses.values()) + _LOST * joint.var())


def tie_of(outcome: Outcome, column: str) -> Tie | None:
    """If other columns all but fix this number, as its parts fix a weight, and one works against it.

    Its curve then spans far more than it ever moves the outcome.
    """
    place, least = outcome.places[column], _NEGLIGIBLE * outcome.added[column,].std()
    names = [name for name in outcome.twins if name != column and outcome.added[name,].std() > least]
    rows = np.flatnonzero(~np.isnan(outcome.values[:, place]))
    rows = rows[:: len(rows) // _COMPARED_ROWS + 1]
    if not names or len(rows) < 10 * len(names) or len(outcome.tables.axes[place].knots) <= 2:
        return None
    parts = [(outcome.values[rows, outcome.places[name]], outcome.added[name,][rows]) for name in names]
    design = pd.DataFrame(np.column_stack([each for part in parts for each in part]))
    design = ((design - design.mean()) / design.std()).fillna(0).to_numpy()
    own = tamed(outcome.values[rows, place])
    own = own - own.mean()
    slopes = np.linalg.lstsq(design, own, rcond=1e-6)[0]
    free = own - design @ slopes
    room, span = (np.ptp(np.quantile(each, [0.05, 0.95])) for each in (free, own))
    if not 0 < room < _TIED * span or free.std() > _TIED * own.std():
        return None
    pulls = (design * slopes).reshape(len(rows), -1, 2).sum(axis=2).std(axis=0)
    most = [at for at in np.argsort(-pulls)[:2] if pulls[at] > pulls.max() / 4]
    is_undone = any(np.cov(parts[at][1], outcome.added[column,][rows])[0, 1] < 0 for at in most)
    return Tie(tuple(names[at] for at in most), float(room)) if is_undone else None


def correlated_columns(examples: Examples, names: Sequence[str]) -> list[tuple[str, ...]]:
    """For each of `names`, the columns that may stand in for it, closest first.

    Of two numbers that goes by their correlation, of two categories by Cramér's V, and else by their ratio.
    """
    variables = [each for each in variables_of(examples.sample(_COMPARED_ROWS)) if not is_helper(each.name)]
    if not variables:
        return [() for _ in names]
    spans = [each.probes[0] for each in variables]
    spans = [linalg.orth(span) if span.shape[1] > 1 else span / (np.linalg.norm(span) or 1) for span in spans]
    widths = np.array([span.shape[1] for span in spans])
    starts, joined = widths.cumsum() - widths, np.hstack(spans)
    squares = np.add.reduceat(np.add.reduceat((joined.T @ joined) ** 2, starts), starts, axis=1)
    likeness = np.sqrt(squares / np.minimum.outer(widths, widths))
    np.fill_diagonal(likeness, 0)
    found = {
        each.name: tuple(variables[other].name for other in np.argsort(-line) if line[other] >= MIN_LIKENESS)
        for each, line in zip(variables, likeness, strict=True)
    }
    return [found.get(name, ()) for name in names]
