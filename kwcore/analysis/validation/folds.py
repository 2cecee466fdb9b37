"""Cutting rows into folds for cross-validation."""

import warnings
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from kwcore.analysis.validation.units import (
    find_units,
    group_units,
    ordered_units,
    period_starts,
    shuffled_units,
)
from kwcore.data.dataset import Dataset
from kwcore.data.examples import Examples
from kwcore.data.related_rows import Units
from kwcore.errors import InputError, listed, require_choice, require_whole
from kwcore.space.arrays import Ints

# (training rows, test rows), as positions in the examples.
Split: TypeAlias = tuple[Ints, Ints]

FOLD_KINDS = ("auto", "stratified", "groups", "order")
MIN_ROWS = 6
# scikit-learn balances groups one by one, which is slow and needless for more than these.
_BALANCED_UNITS = 1000


class NoScore(InputError):
    """The data cannot be cross-validated."""


@dataclass(frozen=True)
class Folding:
    """Folds as the table calls for them; or shuffled, of whole groups, or in the order of time."""

    count: int = 5
    kind: str = "auto"
    group: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "count", require_whole("The number of folds", self.count, 2, 100))
        object.__setattr__(self, "seed", require_whole("seed", self.seed, 0, 2**32 - 1))
        require_choice("The kind of folds", self.kind, FOLD_KINDS)

    @property
    def arguments(self) -> dict[str, str | bool | None]:
        """The `group` and `in_order` that give this kind of folds."""
        return {"group": self.group, "in_order": {"order": True, "stratified": False}.get(self.kind)}


class Separation(NamedTuple):
    """What the folds kept apart, without the rows."""

    kind: str = "rows"
    """As in `Units`."""
    columns: tuple[str, ...] = ()
    units: int = 0
    was_asked_for: bool = False


def folding_for(group: str | None, in_order: bool | None, count: int = 5, seed: int = 0) -> Folding:
    by_order = "auto" if in_order is None else "order" if in_order else "stratified"
    return Folding(count, by_order if group is None else "groups", group, seed)


def with_units(data: Dataset, examples: Examples, folding: Folding) -> Examples:
    """The examples, knowing which of them belong together. Fits, folds and tests all go by that."""
    if examples.units is not None:
        return examples
    match folding.kind:
        case "auto":
            units = find_units(data, examples)
        case "groups":
            units = group_units(data, examples, folding.group)
        case "order":
            units = ordered_units(data, examples)
        case _:
            units = shuffled_units(examples)
    return replace(examples, units=units)


def separation_of(examples: Examples, folding: Folding) -> Separation:
    units = examples.units or Units()
    count = len(examples if units.numbers is None else np.unique(units.numbers))
    return Separation(units.kind, units.columns, count, folding.kind != "auto")


def make_splits(examples: Examples, folding: Folding) -> list[Split]:
    """The folds of `with_units` examples; fewer than asked for if a class or the units are fewer."""
    if examples.target is None:
        raise NoScore("A one-class model has no actual values to be scored against.")
    if len(examples) < MIN_ROWS:
        raise NoScore(f"{len(examples)} rows are too few for a score; it takes at least {MIN_ROWS}.")
    count, units = min(folding.count, len(examples) // 2), examples.units or Units()
    if examples.classes:
        sizes = np.bincount(examples.targets.astype(np.int64))
        count = min(count, int(sizes.min()))
        if count < 2:
            rare = examples.classes[sizes.argmin()]
            raise NoScore(f"Class '{rare}' has one row, too few for a score. Add rows of it, or remove it.")
    if units.times is None:
        splits = _shuffled(examples, units, count, folding.seed)
    else:
        splits = _forward(units.times, units.copies, count)
    splits = [
        (train, test)
        for train, test in splits
        if len(test) and len(train) > 1 and not (examples.classes and np.ptp(examples.targets[train]) == 0)
    ]
    if len(splits) < 2:
        lack = "only one class" if examples.classes else "too few rows"
        raise NoScore(f"These folds leave {lack} to train on. Use shuffled folds.")
    return splits


def _shuffled(examples: Examples, units: Units, count: int, seed: int) -> list[Split]:
    from sklearn import model_selection

    targets, numbers = examples.targets, np.arange(len(examples)) if units.numbers is None else units.numbers
    _, firsts, numbers = np.unique(numbers, return_index=True, return_inverse=True)
    if len(firsts) < 2:
        raise NoScore(
            f"{listed(units.columns)} has only one group. Choose another column, or shuffled folds."
        )
    with warnings.catch_warnings(action="ignore"):
        if units.numbers is not None and len(firsts) <= _BALANCED_UNITS:
            kind = model_selection.StratifiedGroupKFold if examples.classes else model_selection.GroupKFold
            splitter = kind(min(count, len(firsts)), shuffle=True, random_state=seed)
            return list(splitter.split(targets, targets, numbers))
        kind = model_selection.StratifiedKFold if examples.classes else model_selection.KFold
        parts = kind(count, shuffle=True, random_state=seed).split(firsts, targets[firsts])
        tested = [np.isin(numbers, test) for _, test in parts]
    return [(np.flatnonzero(~own), np.flatnonzero(own)) for own in tested]


def _forward(times: Ints, copies: Ints | None, count: int) -> list[Split]:
    """Each period, after the rows before it that it holds no copy of."""
    periods, splits = np.searchsorted(period_starts(times, count), times, side="right"), []
    for period in range(1, periods.max() + 1):
        train, test = np.flatnonzero(periods < period), np.flatnonzero(periods == period)
        splits.append((train if copies is None else train[~np.isin(copies[train], copies[test])], test))
    return splits
