"""The rows of a data set that can be learned from, as arrays."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from kwcore.data.balance import is_uneven
from kwcore.data.columns.schema import Schema, schema_of
from kwcore.data.dataset import Dataset, Label, as_label, sorted_labels
from kwcore.data.related_rows import Units
from kwcore.errors import InputError
from kwcore.space.arrays import Floats, Ints, Matrix, seeded_subset

Task: TypeAlias = Literal["classification", "regression", "one-class"]

MAX_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Examples:
    """Unscaled features with their targets: a position in `classes`, a number, or 1 for one-class."""

    schema: Schema
    raw: Matrix
    targets: Floats
    classes: tuple[Label, ...]
    target: str | None
    positions: Ints
    """Where each row stands in the data set."""
    units: Units | None = None
    """Which rows belong together, once that has been looked into."""

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def is_uneven(self) -> bool:
        return bool(self.classes) and is_uneven(np.bincount(self.targets.astype(np.int64)))

    def take(self, rows: Ints) -> "Examples":
        taken = replace(self, raw=self.raw[rows], targets=self.targets[rows], positions=self.positions[rows])
        return taken if self.units is None else replace(taken, units=self.units.take(rows))

    def without_empty_classes(self) -> "Examples":
        if not self.classes or np.bincount(self.targets.astype(np.int64), minlength=len(self.classes)).all():
            return self
        present, targets = np.unique(self.targets.astype(np.int64), return_inverse=True)
        return replace(
            self, targets=targets.astype(np.float64), classes=tuple(self.classes[at] for at in present)
        )

    def sample(self, limit: int, seed: int = 0) -> "Examples":
        """About `limit` rows at random, with the classes in their proportions and none left out."""
        if len(self) <= limit or not self.classes:
            return self.take(seeded_subset(len(self), limit, seed))
        chosen = []
        for code in np.unique(self.targets):
            members = np.flatnonzero(self.targets == code)
            share = max(2, round(limit * len(members) / len(self)))
            chosen.append(members[seeded_subset(len(members), share, seed + int(code))])
        return self.take(np.sort(np.concatenate(chosen)))


def examples_of(data: Dataset, task: Task, gaps: str = "fill", min_count: int = 1) -> Examples:
    """Rows without a target are left out, and with gaps="drop" so are rows with any gap."""
    if not isinstance(data, Dataset):
        raise InputError(f"The data is a {type(data).__name__}; pass it through read_data first.")
    if task != "one-class" and data.target is None:
        raise InputError(
            f"{data.name} has no target. Choose the column to predict, or train a one-class model."
        )
    schema = schema_of(data, gap_levels=gaps != "drop")
    if not data.features:
        raise InputError(
            f"{data.name} has no column that can serve as a feature. Choose at least one to use."
        )
    raw = schema.matrix(data)
    usable = np.ones(len(data), dtype=bool)
    if task != "one-class":
        usable &= data.table[data.target].notna().to_numpy()
    if gaps == "drop" and not schema.sparse:
        usable &= ~np.isnan(raw).any(axis=1)
    rows = np.flatnonzero(usable)
    if len(rows) < 2:
        raise InputError(
            f"{data.name} has {len(rows)} of {len(data):,} rows that can be used, and training needs two. "
            "Add rows, fill gaps instead of dropping them, or leave out the columns with many gaps."
        )
    table = data.table
    if not usable.all():
        table, raw = table.iloc[rows], raw[rows]
    schema, raw = schema.with_parts(table, raw, min_count)
    if task == "one-class":
        return Examples(schema, raw, np.ones(len(rows)), (), None, rows)
    values = table[data.target]
    targets, classes = (
        _classes(values, data) if task == "classification" else (_numeric_targets(values, data), ())
    )
    return Examples(schema, raw, targets, classes, data.target, rows)


def _classes(values: pd.Series, data: Dataset) -> tuple[Floats, tuple[Label, ...]]:
    codes, distinct = pd.factorize(values)
    where = f"The target '{data.target}' of {data.name}"
    if len(distinct) == 1:
        raise InputError(
            f"{where} has one class only, '{as_label(distinct[0])}'. "
            "Choose another target, add rows of a second class, or train a one-class model."
        )
    if len(distinct) > MAX_CLASSES:
        raise InputError(
            f"{where} has {len(distinct):,} classes, and the limit is {MAX_CLASSES}. "
            "Choose another target, or regression if it is a quantity."
        )
    classes = sorted_labels(distinct)
    targets = np.array([classes.index(as_label(value)) for value in distinct], dtype=np.float64)[codes]
    own = data.own_labels or ({"False": False, "True": True} if classes == ["False", "True"] else {})
    return targets, tuple(own.get(label, label) for label in classes)


def _numeric_targets(values: pd.Series, data: Dataset) -> Floats:
    numbers = pd.to_numeric(values.astype(object), errors="coerce").to_numpy(dtype=np.float64)
    if not np.isfinite(numbers).all():
        raise InputError(
            f"The target '{data.target}' of {data.name} holds '{values[~np.isfinite(numbers)].iloc[0]}', and "
            "regression needs finite numbers. Train a classifier, or choose another target."
        )
    return np.asarray(numbers)
