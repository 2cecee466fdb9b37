"""What a curve does, in the two figures that tell it best. Everything is read off the lines of its chart."""

from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from kwcore.analysis.findings.curves import MIN_ROWS, Curve, round_value
from kwcore.analysis.findings.inputs import is_helper
from kwcore.analysis.findings.likeness import tie_of
from kwcore.analysis.findings.results import ALONG, Estimate, Finding, Shape, Side, Span, Value
from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.roles import are_whole
from kwcore.space.arrays import Floats, Ints, Mask

# As shares of the distance between a chart's lowest and highest line.
TURN = 0.2
STRAIGHT = 0.12
_NEAR_THE_END = 0.3
_STEP_RISE, _STEP_ROWS, _STEP_LINES = 0.75, 0.22, 6
_THIN_SIDE, _TREND, _MOST_PEAKS = 0.1, 0.7, 3
_MOST_NAMED = 4
_MOST_LISTED = 6


@dataclass(frozen=True, eq=False)
class _Part:
    """A side in the making: its weight on each line, and its rows."""

    values: tuple[Value, ...]
    weights: Floats
    rows: Mask


def describe(curve: Curve) -> Finding | None:
    """None if the curve has no two lines to compare."""
    if len(curve.slots) < 2 or not np.ptp(curve.lines.level):
        return None
    lines = curve.lines
    is_gap = (lines.value.isna() | (lines.value == GAP_LEVEL)).to_numpy()
    if is_gap.any() and _gaps_matter_most(curve, is_gap):
        return _finding(curve, Shape.GAP, _some(curve, is_gap, (None,)), _some(curve, ~is_gap, ()))
    if curve.axis.is_category or (~is_gap).sum() <= 2:
        return _of_levels(curve)
    count = int((~is_gap).sum())
    found, tie = _of_numbers(curve, count), tie_of(curve.outcome, curve.column)
    if tie is None:
        return found
    # No two rows lie at its two ends and are alike otherwise.
    found = _by_the_step(curve, count, found, tie.room) if found.shape in ALONG else found
    return replace(found, tied_to=tie.columns)


def _gaps_matter_most(curve: Curve, is_gap: Mask) -> bool:
    levels, rows = curve.lines.level.to_numpy(), curve.lines.rows.to_numpy()

    def squares(own: Mask | slice) -> float:
        return float(rows[own] @ (levels[own] - np.average(levels[own], weights=rows[own])) ** 2)

    return not is_gap.all() and squares(~is_gap) < squares(slice(None)) / 2


def _of_levels(curve: Curve) -> Finding:
    """The few levels that stand out from many; or else the two that differ most surely."""
    levels, rows = curve.lines.level.to_numpy(), curve.lines.rows.to_numpy()
    offers = []
    for shape, signed in ((Shape.HIGHEST, levels), (Shape.LOWEST, -levels)):
        is_near = signed >= signed.max() - _NEAR_THE_END * np.ptp(levels)
        if is_near.sum() <= min(_MOST_LISTED if len(levels) > 20 else _MOST_NAMED, (len(levels) - 1) / 2):
            found = _finding(curve, shape, _some(curve, is_near), _some(curve, ~is_near, ()))
            between = found.change.value**2 * rows[is_near].sum() * rows[~is_near].sum() / rows.sum() ** 2
            offers.append((between / found.size**2, found))
    share, best = max(offers, key=lambda offer: offer[0], default=(0, None))
    if best and len(levels) > _MOST_NAMED and share > 0.5:
        return best
    telling = np.argsort(-rows * (levels - np.average(levels, weights=rows)) ** 2)[:12]
    each = np.eye(len(levels))

    def least_difference(pair: tuple[int, ...]) -> float:
        """With a large group counting for more than a small one."""
        change = curve.contrast(each[pair[0]] - each[pair[1]])
        return float(change.low * min(rows[list(pair)]) ** 0.4)

    first, second = max(combinations(telling[np.argsort(-levels[telling])], 2), key=least_difference)
    if not curve.axis.is_category and len(levels) == 2:
        first, second = 1, 0
    return _finding(curve, Shape.CONTRAST, _some(curve, each[first] > 0), _some(curve, each[second] > 0))


def _of_numbers(curve: Curve, count: int) -> Finding:
    """The first `count` lines hold numbers."""
    levels, each = curve.lines.level.to_numpy()[:count], np.eye(len(curve.slots))
    turns = turning_points(levels)
    if len(turns) == 2:
        return _step(curve, count) or _slope(curve, count)
    if count <= _MOST_NAMED:
        return _of_levels(curve)
    legs = [curve.contrast(each[a] - each[b]) for a, b in pairwise(turns)]
    rows = curve.lines.rows.to_numpy()[:count]
    shares = (rows.cumsum() - rows / 2) / rows.sum()
    # One clear turn, with many rows on either side, is a peak or a dip wherever it lies.
    is_turn = sum(leg.is_clear() for leg in legs) >= 2
    is_one_turn = is_turn and len(turns) == 3 and _THIN_SIDE < shares[turns[1]] < 1 - _THIN_SIDE
    covariance = np.cov(shares, levels, aweights=rows)
    trend = covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])
    if abs(trend) > _TREND and not is_one_turn:
        found = _between_ends(curve, count)
        if found.change.value * trend > 0:
            return replace(found, shape=Shape.UNEVEN)
    if is_turn and len(turns) <= 2 * _MOST_PEAKS + 1:
        return _extremes(curve, count, turns)
    high, low = (_at(curve, count, curve.lines.value[place]) for place in (levels.argmax(), levels.argmin()))
    return _finding(curve, Shape.CONTRAST, high, low)


def turning_points(levels: Floats) -> list[int]:
    """Where the highs and lows lie, in turn, with more than `TURN` of the range between neighbours."""
    least, turns = TURN * np.ptp(levels), list[int]()
    lowest = highest = direction = 0
    for place, level in enumerate(levels):
        lowest, highest = (
            (place if level < levels[lowest] else lowest),
            (place if level > levels[highest] else highest),
        )
        if direction <= 0 and level > levels[lowest] + least:
            turns, direction, highest = [*turns, lowest], 1, place
        elif direction >= 0 and level < levels[highest] - least:
            turns, direction, lowest = [*turns, highest], -1, place
    return [*turns, highest if direction > 0 else lowest] if turns else [0, len(levels) - 1]


def _extremes(curve: Curve, count: int, turns: list[int]) -> Finding:
    """Its peaks, or its dips: whichever lie inside its range and stand out from most rows."""
    levels, rows, offers = curve.lines.level.to_numpy()[:count], curve.lines.rows.to_numpy()[:count], []
    for sign, inner, outer in ((1, Shape.PEAK, Shape.HIGHEST), (-1, Shape.DIP, Shape.LOWEST)):
        heights = sign * levels - (sign * levels).min()
        is_in = np.zeros(len(curve.slots), dtype=bool)
        for number, turn in enumerate(turns):
            beside = heights[turns[max(number - 1, 0) : number + 2]]
            if heights[turn] == beside.max() and heights[turn] >= 0.5 * heights.max():
                foot = np.sort(beside)[-2]
                is_high = heights >= heights[turn] - _NEAR_THE_END * (heights[turn] - foot)
                runs = np.cumsum(~is_high)
                is_in[:count] |= is_high & (runs == runs[turn])
        is_inside = not (is_in[0] or is_in[count - 1])
        offers.append((not is_inside, rows[is_in[:count]].sum(), inner if is_inside else outer, is_in))
    *_, shape, is_in = min(offers, key=lambda offer: offer[:2])
    others = ~is_in & (np.arange(len(is_in)) < count)
    return _finding(
        curve, shape, _some(curve, is_in, _stretches(curve, is_in, count)), _some(curve, others, ())
    )


def _stretches(curve: Curve, is_in: Mask, count: int) -> tuple[Value, ...]:
    """A few values by name, or else each run of lines from its first row to its last."""
    held = np.unique(curve.values[curve.rows_in(is_in)])
    if len(held) <= _MOST_LISTED and are_whole(held):
        return tuple(held.tolist())
    places: Ints = np.flatnonzero(is_in)
    spans = []
    for run in np.split(places, np.flatnonzero(np.diff(places) > 1) + 1):
        own = curve.values[np.isin(curve.row_slots, curve.slots[run])]
        low, high = (round_value(end, curve.values) for end in (own.min(), own.max()))
        spans.append(Span(-np.inf if run[0] == 0 else low, np.inf if run[-1] == count - 1 else high))
    return tuple(span.low if span.low == span.high else span for span in spans)


def _step(curve: Curve, count: int) -> Finding | None:
    """If nearly all of the change happens among a few of the rows, and well inside the range."""
    values, levels, rows = (curve.lines[name].to_numpy(float)[:count] for name in ("value", "level", "rows"))
    shares = (rows.cumsum() - rows / 2) / rows.sum()
    offers = [
        (values[b] - values[a], a, b)
        for a, b in combinations(range(count), 2)
        if abs(levels[b] - levels[a]) >= _STEP_RISE * np.ptp(levels)
        if b - a == 1 or shares[b] - shares[a] <= _STEP_ROWS
        if values[b] - values[a] <= 0.25 * np.ptp(values) and a > 0 and b < count - 1
    ]
    if count < _STEP_LINES or not offers:
        return None
    _, a, b = min(offers)
    places = np.arange(len(curve.slots))
    low, high = (round_value(value, curve.values) for value in values[[a, b]])
    above = _some(curve, (places >= b) & (places < count), (Span(high, np.inf),))
    return _finding(curve, Shape.STEP, above, _some(curve, places <= a, (Span(-np.inf, low),)))


def _between_ends(curve: Curve, count: int) -> Finding:
    """From a low value to a high one, with few rows beyond either."""
    values, levels = (curve.lines[name].to_numpy(float)[:count] for name in ("value", "level"))
    ends = np.clip(np.nanquantile(curve.values, [0.05, 0.95], method="inverted_cdf"), values[0], values[-1])
    if abs(np.diff(np.interp(ends, values, levels))[0]) < 0.5 * np.ptp(levels):
        ends = values[sorted([levels.argmin(), levels.argmax()])]
    low, high = (_at(curve, count, end) for end in ends)
    low = replace(low, rows=low.rows | (curve.values <= ends[0]))
    return _finding(curve, Shape.CURVE, replace(high, rows=high.rows | (curve.values >= ends[1])), low)


def _slope(curve: Curve, count: int) -> Finding:
    """By the step, if a straight line follows it closely."""
    values, levels, rows = (curve.lines[name].to_numpy(float)[:count] for name in ("value", "level", "rows"))
    found = _between_ends(curve, count)
    misses = levels - (_slope_weights(curve, count) @ curve.lines.level) * values
    if np.abs(misses - np.average(misses, weights=rows)).max() > STRAIGHT * np.ptp(levels):
        return found
    return _by_the_step(curve, count, found, np.ptp(values) / 2.5)


def _slope_weights(curve: Curve, count: int) -> Floats:
    """Σ weights × levels is the slope of the straight line that fits them best."""
    values, rows = (curve.lines[name].to_numpy(float)[:count] for name in ("value", "rows"))
    centred = values - np.average(values, weights=rows)
    return np.pad(rows * centred / (rows @ centred**2), (0, len(curve.slots) - count))


def _by_the_step(curve: Curve, count: int, found: Finding, longest: float) -> Finding:
    step = 10.0 ** np.floor(np.log10(longest))
    step = max(step, 1.0) if are_whole(curve.values) else step
    change = curve.contrast(step * _slope_weights(curve, count))
    return replace(found, shape=Shape.LINE, change=change, step=float(step))


def _at(curve: Curve, count: int, value: float) -> _Part:
    """A round value near this one, with the rows that are nearest to it."""
    values, value = curve.lines.value.to_numpy(float)[:count], round_value(value, curve.values)
    weights = np.array([np.interp(value, values, line[:count]) for line in np.eye(len(curve.slots))])
    return _Part((value,), weights, curve.rows_in(weights == weights.max()))


def _some(curve: Curve, lines: Mask, values: tuple[Value, ...] | None = None) -> _Part:
    """These lines, each counting as its rows do. By default they go by their own values."""
    rows = curve.lines.rows.to_numpy() * lines
    if values is None:
        own = curve.lines.value[lines]
        values = tuple(own.astype(object).where(own.notna() & (own != GAP_LEVEL), None))
    return _Part(values, rows / rows.sum(), curve.rows_in(lines))


def _finding(curve: Curve, shape: Shape, first: _Part, second: _Part) -> Finding:
    lines, observed = curve.lines, curve.outcome.observed
    one, other = (
        Side(
            part.values,
            float(part.weights @ lines.level),
            float(observed[part.rows].mean()),
            int(part.rows.sum()),
        )
        for part in (first, second)
    )
    change = curve.contrast(first.weights - second.weights)
    size = np.sqrt(np.cov(lines.level, aweights=lines.rows, ddof=0))
    return Finding(
        (curve.column,),
        curve.outcome.label,
        shape,
        (one, other),
        change,
        lines,
        float(size),
        explained_by=_reversing_column(curve, change, first.rows, second.rows),
        twins=curve.twins,
        every_level=replace(curve, fewest=1).lines if curve.axis.is_category else None,
    )


def _reversing_column(curve: Curve, change: Estimate, first: Mask, second: Mask) -> str | None:
    """If the plain figures go the other way, clearly or by much: the column that differs most against it."""
    outcome, sign = curve.outcome, np.sign(change.value)
    one, other = outcome.observed[first], outcome.observed[second]
    doubt = 2 * np.sqrt(one.var() / len(one) + other.var() / len(other))
    against = sign * (other.mean() - one.mean())
    if min(len(one), len(other)) < MIN_ROWS or against <= min(doubt, 0.1 * abs(change.value)):
        return None
    pulls = {
        term[0]: sign * (added[second].mean() - added[first].mean())
        for term, added in outcome.added.items()
        if len(term) == 1 and term[0] != curve.column
    }
    most = max(pulls, key=pulls.__getitem__, default="")
    return most if pulls.get(most, 0) > 0 and not is_helper(most) else ""
