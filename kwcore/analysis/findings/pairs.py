"""What a pair does: the effect of its stronger column, in each of a few groups of the other."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from kwcore.analysis.findings.curves import MIN_ROWS, round_value
from kwcore.analysis.findings.fits import Outcome, Term
from kwcore.analysis.findings.results import Estimate, Finding, Shape, Side, Span, Value
from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.roles import are_whole
from kwcore.model.additive.expansion import BAND
from kwcore.space.arrays import Floats, Ints

# A step back of this share of the range does not break a steady change, and one of twice that no trend.
SLACK = 0.2
# An effect of the other sign that is smaller than this share of the largest may owe its sign to chance.
_REVERSAL = 0.25
_BEYOND_DOUBT = 3.5  # standard errors, on each side
_FAVOUR = 1.5
_MOST_LEVELS = 8
_ROWS_A_CELL = 15


def describe_pair(outcome: Outcome, term: Term) -> Finding | None:
    """None if too few rows lie in the cells that would show it, either way round."""
    ordered = sorted(term, key=lambda name: -outcome.added[name,].std())
    offers = [_one_way(outcome, term, *names) for names in (ordered, ordered[::-1])]
    found = [
        (clearness * favour, each)
        for (clearness, each), favour in zip(offers, (_FAVOUR, 1), strict=True)
        if each
    ]
    return max(found, key=lambda offer: offer[0])[1] if found else None


def counted_reversal(outcome: Outcome, first: str, second: str) -> Finding | None:
    """If `second` turns the effect of `first` round in the plain figures, beyond all doubt.

    Words such as "good" and "bad" take each other's place, so a fit needs the pair of only one with "not".
    """
    (down, first_values), (across, second_values) = _groups(outcome, first), _groups(outcome, second)
    cells = pd.Series(outcome.observed).groupby([down, across]).agg(["mean", "size"])
    if len(first_values) != 2 or len(cells) != 4 or cells["size"].min() < MIN_ROWS:
        return None
    means, rows = (cells[name].to_numpy().reshape(2, 2) for name in ("mean", "size"))
    effects, errors = means[1] - means[0], outcome.observed.std() * np.sqrt((1 / rows).sum(axis=0))
    if effects.prod() >= 0 or (np.abs(effects) < _BEYOND_DOUBT * errors).any():
        return None
    one, other = (Side((second_values[b],), effects[b], effects[b], int(rows[:, b].sum())) for b in (0, 1))
    change, reach = float(effects[0] - effects[1]), BAND * float(np.linalg.norm(errors))
    lines = {
        "first": [value for value in first_values for _ in range(2)],
        "second": second_values * 2,
        "level": means.ravel(),
    }
    return Finding(
        (first, second),
        outcome.label,
        Shape.REVERSES,
        (one, other),
        Estimate(change, change - reach, change + reach),
        pd.DataFrame(lines | {"plain": means.ravel(), "rows": rows.ravel()}),
        abs(change) * float(down.std() * across.std()),
        moved=tuple(first_values),
        is_counted=True,
    )


def _one_way(outcome: Outcome, term: Term, first: str, second: str) -> tuple[float, Finding | None]:
    """The finding about the effect of `first`, after how much of the surface it shows."""
    (down, first_values), (across, second_values) = _groups(outcome, first), _groups(outcome, second)
    shape, known = (len(first_values), len(second_values)), (down >= 0) & (across >= 0)
    cells = np.where(known, down * shape[1] + across, -1)
    rows = np.bincount(cells[known], minlength=np.prod(shape)).reshape(shape)
    joint, plain = (
        _means(cells, own, rows.size).reshape(shape) for own in (outcome.added[term], outcome.observed)
    )
    added = amounts = outcome.added[term] + outcome.added[first,] + outcome.added[second,]
    for name, groups, count in ((first, down, shape[0]), (second, across, shape[1])):
        # Each column adds the same on average all along its group, so that only the pair bends the lines.
        own = outcome.added[name,]
        amounts = amounts + known * (
            _means(groups, own, count)[groups] - _means(cells, own, rows.size)[cells]
        )
    levels = _means(cells, outcome.row_levels(added, amounts), rows.size).reshape(shape)

    def shown(pair: tuple[int, int]) -> float:
        if (filled := rows[list(pair)].min(axis=0) >= MIN_ROWS).sum() < 2:
            return 0.0
        weights = 1 / (1 / rows[np.ix_(pair, filled)]).sum(axis=0)
        changes = np.diff(joint[np.ix_(pair, filled)], axis=0)[0]
        favour = _FAVOUR if pair == (0, shape[0] - 1) else 1  # from low to high is easier to follow
        return favour * float(np.sqrt(weights @ (changes - np.average(changes, weights=weights)) ** 2))

    moved = max(combinations(range(shape[0]), 2), key=shown, default=None)
    if moved is None or not shown(moved):
        return 0.0, None
    filled = np.flatnonzero(rows[list(moved)].min(axis=0) >= MIN_ROWS)
    effects, plain_effects = (np.diff(own[list(moved)][:, filled], axis=0)[0] for own in (levels, plain))
    is_ordered = len(filled) > 2 and not outcome.tables.axes[outcome.places[second]].is_category
    kind, ends = _shape(effects, is_ordered)
    one, other = (
        Side(
            (second_values[filled[end]],),
            float(effects[end]),
            float(plain_effects[end]),
            int(rows[moved, filled[end]].sum()),
        )
        for end in ends
    )
    corners = np.array([a * shape[1] + filled[end] for a in moved for end in ends])
    reach = BAND * _standard_error(outcome, cells, corners)
    lines = pd.DataFrame(
        [
            (first_values[a], second_values[b], levels[a, b], plain[a, b], rows[a, b])
            for a in moved
            for b in filled
        ],
        columns=["first", "second", "level", "plain", "rows"],
    )
    return shown(moved), Finding(
        (first, second),
        outcome.label,
        kind,
        (one, other),
        Estimate(change := one.level - other.level, change - reach, change + reach),
        lines,
        outcome.size(outcome.added[term]),
        moved=tuple(first_values[place] for place in moved),
    )


def _shape(effects: Floats, is_ordered: bool) -> tuple[Shape, tuple[int, int]]:
    """With the two groups to quote: the first and the last, or those of the largest effect and the least."""
    sizes = effects * np.sign(effects[np.abs(effects).argmax()])
    extremes = int(sizes.argmax()), int(sizes.argmin())
    if sizes.min() < -_REVERSAL * sizes.max():
        return Shape.REVERSES, extremes
    is_up = abs(sizes[-1]) > abs(sizes[0])
    rising = np.abs(sizes) if is_up else -np.abs(sizes)
    back, ends = (np.maximum.accumulate(rising) - rising).max(), (0, len(effects) - 1)
    if is_ordered and back <= SLACK * np.ptp(rising):
        return Shape.GROWS if is_up else Shape.SHRINKS, ends
    if is_ordered and back <= 2 * SLACK * np.ptp(rising) and rising[-1] - rising[0] > np.ptp(rising) / 2:
        return Shape.TENDS_TO_GROW if is_up else Shape.TENDS_TO_SHRINK, ends
    return Shape.VARIES, extremes


def _groups(outcome: Outcome, column: str) -> tuple[Ints, list[Value]]:
    """Each row's group, or −1, and what the groups are: common levels, or up to four stretches."""
    values, kind = outcome.values[:, outcome.places[column]], outcome.examples.schema.kind(column)
    is_gap = np.isnan(values)
    distinct, counts = np.unique(values[~is_gap], return_counts=True)
    most = int(np.clip(np.sqrt(len(values) / _ROWS_A_CELL), 2, 4))
    if kind.levels or len(distinct) <= most:
        common = np.sort(distinct[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]])
        names = [None if name == GAP_LEVEL else name for name in kind.shown(common).tolist()]
        return np.where(np.isin(values, common), np.searchsorted(common, values), -1), names
    cuts = np.quantile(values[~is_gap], np.arange(1, most) / most, method="inverted_cdf")
    cuts = np.unique([round_value(cut, values) for cut in np.minimum(cuts, distinct[-2])])
    groups, spans = np.where(is_gap, -1, np.searchsorted(cuts, values)), []
    for low, high in pairwise([-np.inf, *cuts, np.inf]):
        own = distinct[(distinct > low) & (distinct <= high)]
        is_next = len(own) and are_whole(own) and own[0] == low + 1 and low < 100
        span = Span(float(low + 1), float(high)) if is_next else Span(float(low), float(high), is_above=True)
        spans.append(float(own[0]) if len(own) == 1 else span)
    return groups, list(spans)


def _means(groups: Ints, amounts: Floats, count: int) -> Floats:
    known = groups >= 0
    sizes = np.bincount(groups[known], minlength=count)
    return np.asarray(np.bincount(groups[known], amounts[known], count) / np.maximum(sizes, 1))


def _standard_error(outcome: Outcome, cells: Ints, corners: Ints) -> float:
    """Of the difference between two differences of cells' means, from the misses of each unit."""
    signs = sum(
        sign * (cells == cell) / np.sum(cells == cell)
        for sign, cell in zip((1, -1, -1, 1), corners, strict=True)
    )
    pulls, units = signs * outcome.misses, outcome.examples.units
    by_unit = pulls if units is None or units.numbers is None else np.bincount(units.numbers, pulls)
    return float(np.sqrt(max(pulls @ pulls, by_unit @ by_unit)))
