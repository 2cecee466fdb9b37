"""Curves as a scorecard: one number of points for each range and level, and what that costs."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.export.formula.lookups import Lookup
from kwcore.export.formula.plan import Plan
from kwcore.space.arrays import Floats, Ints, Matrix

# The usual scale of credit scoring: this score at these odds, and so many points double the odds.
SCORE, ODDS, DOUBLING = 600, 50, 20

_MAX_RANGES, _MIN_ROWS, _MIN_SHARE = 10, 5, 0.01
# A range is split only if that takes this much from the mean squared error, in log odds.
_WORTH_A_SPLIT = 1e-4


@dataclass(frozen=True, eq=False)
class Lines:
    """A column's ranges or levels, and last its gap."""

    term: Lookup
    edges: Floats
    """For a number, where each range but the first starts."""
    log_odds: Floats
    shares: Floats
    """Of the rows."""


@dataclass(frozen=True, eq=False)
class Scorecard:
    """Its log odds are those of the class `favoured`."""

    favoured: int
    base: float
    columns: list[Lines]
    same_predictions: float
    """The share of rows, with whole points on the usual scale."""
    mean_shift: float
    """Of a row's chance, on that scale."""
    largest_shift: float


def scorecard_of(plan: Plan, rows: Matrix, favoured: int) -> Scorecard | None:
    """None unless the model has two classes with chances, and nothing but curves."""
    model, terms = plan.model, plan.sums[0].terms
    curves = [term for term in terms if isinstance(term, Lookup) and len(term.variables) == 1]
    calibration = model.calibration
    if len(model.classes) != 2 or calibration is None or len(curves) < len(terms) or not rows.shape[0]:
        return None
    sign, codes = 1 if favoured else -1, model.schema.codes(rows)
    slope, offset = sign * float(calibration.slopes[0]), sign * float(calibration.offsets[0])
    base, per_unit = slope * plan.sums[0].intercept + offset, DOUBLING / math.log(2)
    columns, points = [], np.zeros(len(codes))
    for term in curves:
        lines, places = _lines(term, slope, codes[:, model.schema.inputs.index(term.variables[0].kind.name)])
        columns.append(lines)
        points += np.round(per_unit * lines.log_odds)[places]
    start = SCORE - per_unit * math.log(ODDS)
    log_odds = (round(start + per_unit * base) + points - start) / per_unit
    exact = model.all_decisions(rows)
    carded = (log_odds[:, None] - offset) / slope if slope else exact
    before, after = (calibration.chances(each, model.decisions.labels)[:, 0] for each in (exact, carded))
    same, shifts = model.outcomes_from(exact) == model.outcomes_from(carded), np.abs(after - before)
    return Scorecard(favoured, base, columns, float(same.mean()), float(shifts.mean()), float(shifts.max()))


def line_names(lines: Lines, shown: list[str]) -> list[str]:
    """What each line stands for. `shown` are its edges as they are to be written."""
    if levels := lines.term.variables[0].kind.levels:
        return [*("" if level == GAP_LEVEL else level for level in levels), "(empty)"]
    if not shown:
        return ["any number", "(empty)"]
    inner = [f"{start} to under {end}" for start, end in pairwise(shown)]
    return [f"under {shown[0]}", *inner, f"{shown[-1]} or more", "(empty)"]


def _lines(term: Lookup, slope: float, values: Floats) -> tuple[Lines, Ints]:
    """The lines, and that of each row."""
    axis, table = term.variables[0].axis, slope * term.table.values
    edges, places, known = np.zeros(0), axis.nearest(values), ~np.isnan(values)
    if not axis.is_category:
        exact = np.interp(values[known], axis.knots, table[:-1])
        edges = _edges(values[known], exact)
        places = np.where(known, np.searchsorted(edges, values, side="right"), len(edges) + 1)
        means = np.bincount(places[known], exact, 1) / np.bincount(places[known], minlength=1).clip(1)
        table = np.append(means, table[-1])
    return Lines(term, edges, table, np.bincount(places, minlength=len(table)) / len(values)), places


def _edges(values: Floats, heights: Floats) -> Floats:
    """Round numbers that cut the curve into steps as close to it as may be."""
    from sklearn.tree import DecisionTreeRegressor

    if not len(values):
        return values
    distinct, ranks = np.unique(values, return_inverse=True)  # the tree works in single precision
    least = max(_MIN_ROWS, int(_MIN_SHARE * len(values)))
    tree = DecisionTreeRegressor(
        max_leaf_nodes=_MAX_RANGES,
        min_samples_leaf=least,
        min_impurity_decrease=_WORTH_A_SPLIT,
        random_state=0,
    ).fit(ranks[:, None], heights)
    starts = np.sort(distinct[np.ceil(tree.tree_.threshold[tree.tree_.feature >= 0]).astype(np.int64)])
    ordered = np.sort(values)
    sizes = np.diff([0, *np.searchsorted(ordered, starts), len(values)])
    # An edge may move past a quarter of the rows of either range.
    return np.array([_roundest(edge, ordered, min(sizes[at : at + 2]) / 4) for at, edge in enumerate(starts)])


def _roundest(edge: float, ordered: Floats, rows: float) -> float:
    """The roundest number near `edge` with fewer than that many of the values between the two."""
    for digits in range(1, 17):
        for each in (float(f"{edge:.{digits}g}"), float(f"{2 * edge:.{digits}g}") / 2):
            is_as_whole = each.is_integer() or not edge.is_integer()
            if is_as_whole and np.ptp(np.searchsorted(ordered, [edge, each])) < rows:
                return each
    return edge
