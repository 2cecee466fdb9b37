"""Groups that stand out. Two thirds of the units choose a rule, and the other third must bear it out.

Each third checks in turn. The best rule that holds is taken, and the search goes on in the other rows.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from kwcore.analysis.groups.beam import Beam, merit
from kwcore.analysis.groups.conditions import Conditions, Rule, rows_of
from kwcore.analysis.validation.folds import Folding, with_units
from kwcore.analysis.validation.scores import SCORED_ROWS
from kwcore.data.cells.labels import class_position
from kwcore.data.columns.schema import Rows, Schema
from kwcore.data.dataset import Dataset, Label
from kwcore.data.examples import examples_of
from kwcore.data.related_rows import Units, correlation_within
from kwcore.space.arrays import Floats, Mask

MAX_GROUPS = 5
MIN_ROWS = 30
_MIN_CHOOSING_ROWS, _MIN_CHECKED_ROWS = 20, 5
# Three rules are tested for the first group, so noise gives one in at most two tables of a hundred.
_FIRST_ALARM, _LATER_ALARM = 0.006, 0.02
# The changes of so many consecutive rows of a series count as one unit.
_STRETCH = 5
# So that a few wild targets neither make a group nor hide one.
_CLIPPED_SHARE = 0.005


@dataclass(frozen=True)
class Group:
    """All the table's rows that meet a rule. Groups may overlap."""

    rule: Rule
    rows: int
    mean: float
    share: float
    """Of all rows of the class, or of the target's total."""
    checked_rows: int
    checked_mean: float
    """In those of its rows that had no part in choosing the rule."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(condition.column for condition in self.rule))


@dataclass(frozen=True, eq=False)
class Segments:
    target: str
    label: Label | None
    """The class whose rate is meant; None for the target's mean."""
    is_high: bool
    rows: int
    mean: float
    has_shares: bool
    """Whether the target is never negative, so that a part of its total means something."""
    unit: str
    schema: Schema
    groups: tuple[Group, ...] = ()

    def members(self, group: Group, rows: Rows) -> Mask:
        """Which of any rows belong to one of the groups."""
        return rows_of(group.rule, self.schema, self.schema.matrix(rows))


def find_segments(data: Dataset, label: Label | None, is_high: bool, folding: Folding) -> Segments:
    """The groups with the highest rate of the class `label`; without one, with a high or a low mean."""
    everything = examples_of(data, "regression" if label is None else "classification")
    examples = with_units(data, everything.sample(SCORED_ROWS), folding)
    values, sampled, schema = everything.targets, examples.targets, everything.schema
    if label is not None:
        place = class_position(everything.classes, label)
        label = everything.classes[place]
        values, sampled = ((own == place).astype(np.float64) for own in (values, sampled))
    facts = len(values), float(values.mean()), bool(values.min() >= 0 and values.any())
    blank = Segments(str(data.target), label, is_high, *facts, data.target_unit, schema)
    units, scores = examples.units or Units(), _scores(sampled if is_high else -sampled)
    if scores is None or len(examples) < 2 * MIN_ROWS:
        return blank
    thirds, groups = _thirds(units, len(examples), folding.seed), list[Group]()
    conditions, free = Conditions.on(schema, examples.raw), np.ones(len(examples), dtype=bool)
    while conditions.listed and len(groups) < MAX_GROUPS:
        offers, level = [], _LATER_ALARM if groups else _FIRST_ALARM
        for is_checking in (third for third in thirds if 0 < third.sum() < len(third)):
            places = Beam(conditions, scores, ~is_checking, free, _MIN_CHOOSING_ROWS).best()
            if (
                not places
                or _p_value((own := conditions.rows(places) & free), scores, is_checking, units) > level
            ):
                continue
            rule = tuple(conditions.listed[place] for place in places)
            is_unseen = np.isin(everything.positions, examples.positions[is_checking])
            group = _group(rule, values, rows_of(rule, schema, everything.raw), is_unseen)
            stands_out = all((mean > blank.mean) == is_high for mean in (group.mean, group.checked_mean))
            if stands_out and group.rows >= MIN_ROWS:
                offers.append((merit(scores[own].sum(), own.sum(), len(rule)), group, own))
        if not offers:
            break
        _, group, own = max(offers, key=lambda offer: offer[0])
        groups.append(group)
        free = free & ~own
    return replace(blank, groups=tuple(groups))


def _scores(values: Floats) -> Floats | None:
    """Standardised; None if they do not vary."""
    clipped = values.clip(*np.quantile(values, [_CLIPPED_SHARE, 1 - _CLIPPED_SHARE]))
    values = clipped if np.ptp(clipped) else values
    return (values - values.mean()) / values.std() if np.ptp(values) else None


def _thirds(units: Units, rows: int, seed: int) -> list[Mask]:
    numbers = np.arange(rows) if units.numbers is None else np.unique(units.numbers, return_inverse=True)[1]
    places = np.random.default_rng(seed).permutation(numbers.max() + 1)[numbers] % 3
    return [places == third for third in range(3)]


def _p_value(members: Mask, scores: Floats, is_checking: Mask, units: Units) -> float:
    """How often chance would put the checking rows among `members` so far above all checking rows."""
    if min((members & is_checking).sum(), (~members & is_checking).sum()) < _MIN_CHECKED_ROWS:
        return 1.0
    weights, scores = members - members[is_checking].mean(), scores - scores[is_checking].mean()
    numbers, is_series = units.numbers, units.sequence is not None
    if units.sequence is not None:  # series that merely drift together share levels, but not their changes
        order = np.argsort(units.sequence, kind="stable")
        places = np.argsort(order)
        weights, scores = (own - own[order[np.maximum(places - 1, 0)]] for own in (weights, scores))
        numbers = places // _STRETCH
    numbers = (np.arange(len(scores)) if numbers is None else numbers)[is_checking]
    weights, scores = weights[is_checking], scores[is_checking]
    total, likeness = weights @ scores, correlation_within(numbers, scores)
    # A series may have few changes, and a fitted slope would pass through their chance meetings.
    residuals = scores if is_series else scores - weights * total / (weights @ weights)
    # The larger of two variances: the group's own, and the one that it would have if it were like all rows.
    own = np.square(np.bincount(numbers, weights * residuals)).sum()
    shared = np.square(np.bincount(numbers, weights)).sum()
    usual = scores.var() * ((1 - likeness) * weights @ weights + likeness * shared)
    freedom = min(len(np.unique(numbers[members[is_checking] == side])) for side in (True, False)) - 1
    return float(stdtr(freedom, -total / np.sqrt(max(own, usual)))) if freedom and usual else 1.0


def _group(rule: Rule, values: Floats, members: Mask, is_unseen: Mask) -> Group:
    checked = members & is_unseen
    share = float(values[members].sum() / values.sum()) if values.sum() else np.nan
    sizes = int(members.sum()), int(checked.sum())
    return Group(
        rule, sizes[0], float(values[members].mean()), share, sizes[1], float(values[checked].mean())
    )
