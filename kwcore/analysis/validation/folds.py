"""Cutting rows into folds for cross-validation."""

import warnings
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from kwcore.data.dataset import Dataset
from kwcore.data.examples import Examples
from kwcore.errors import InputError, listed, require_choice, require_whole
from kwcore.space.arrays import Ints

# (training rows, test rows), as positions in the examples.
Split: TypeAlias = tuple[Ints, Ints]

FOLD_KINDS = ("stratified", "groups", "order")
MIN_ROWS = 6
_BLOCKS = 20


class NoScore(InputError):
    """The data cannot be cross-validated."""


@dataclass(frozen=True)
class Folding:
    """Shuffled folds with the classes in proportion, whole groups, or consecutive blocks of rows."""

    count: int = 5
    kind: str = "stratified"
    group: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "count", require_whole("The number of folds", self.count, 2, 100))
        object.__setattr__(self, "seed", require_whole("seed", self.seed, 0, 2**32 - 1))
        require_choice("The kind of folds", self.kind, FOLD_KINDS)


def make_splits(data: Dataset, examples: Examples, folding: Folding) -> list[Split]:
    """The folds, fewer than asked for if the smallest class or the number of groups is smaller."""
    from sklearn import model_selection

    if examples.target is None:
        raise NoScore("A one-class model has no right answers to be scored against.")
    if len(examples) < MIN_ROWS:
        raise NoScore(f"{len(examples)} rows are too few for a score; it takes at least {MIN_ROWS}.")
    count, groups = min(folding.count, len(examples) // 2), None
    if examples.classes:
        sizes = np.bincount(examples.targets.astype(np.int64))
        count = min(count, int(sizes.min()))
        if count < 2:
            rare = examples.classes[sizes.argmin()]
            raise NoScore(f"Class '{rare}' has one row, too few for a score. Add rows of it, or remove it.")
    if folding.kind == "order":
        splitter = model_selection.KFold(count)
    elif folding.kind == "groups":
        groups = _groups(data, examples, folding.group)
        kind = model_selection.StratifiedGroupKFold if examples.classes else model_selection.GroupKFold
        splitter = kind(min(count, len(np.unique(groups))), shuffle=True, random_state=folding.seed)
    else:
        kind = model_selection.StratifiedKFold if examples.classes else model_selection.KFold
        splitter = kind(count, shuffle=True, random_state=folding.seed)
    with warnings.catch_warnings(action="ignore"):
        splits = [
            split for split in splitter.split(examples.targets, examples.targets, groups) if len(split[1])
        ]
    if examples.classes and any(len(np.unique(examples.targets[train])) < 2 for train, _ in splits):
        raise NoScore("These folds leave only one class to train on. Use stratified folds.")
    return splits


def folding_for(group: str | None, in_order: bool, count: int = 5, seed: int = 0) -> Folding:
    return Folding(
        count, "groups" if group is not None else "order" if in_order else "stratified", group, seed
    )


def kept_together(data: Dataset, examples: Examples, folding: Folding) -> Ints | None:
    """For each row, the group or the block of consecutive rows that no split may part; None if any may."""
    if folding.kind == "order":
        return np.arange(len(examples)) * _BLOCKS // len(examples)
    return _groups(data, examples, folding.group) if folding.kind == "groups" else None


def _groups(data: Dataset, examples: Examples, column: str | None) -> Ints:
    if column not in data.table:
        raise InputError(
            f"There is no column '{column}' to group by; choose from {listed(list(data.table))}."
        )
    groups, distinct = pd.factorize(data.table[column].iloc[examples.positions], use_na_sentinel=False)
    if len(distinct) < 2:
        raise NoScore(f"'{column}' has only one group. Choose another column, or stratified folds.")
    return np.asarray(groups)
