"""Rows in the order in which to look at them or act on them.

A `goal` is the position of the class that the user is after. Without classes, 1 is high and 0 low.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kwcore.analysis.effects.reasons import reasons, reasons_between_top_classes
from kwcore.analysis.effects.rows import margins
from kwcore.analysis.validation.predictions import (
    RANGE_NAMES,
    UNFAMILIAR,
    UNFAMILIAR_IN,
    Scored,
    chance_names,
    free_names,
)
from kwcore.data.cells.labels import label_codes
from kwcore.data.dataset import Dataset, as_label, labels_in_order
from kwcore.data.roles import IDENTIFIER, ROW_NUMBERS
from kwcore.data.shaping.steps import first_name
from kwcore.errors import InputError, listed
from kwcore.model.model import Model
from kwcore.space.arrays import Ints, Mask

MAX_LISTED_LEVELS = 200
_FEW_NUMBERS = 12


@dataclass(frozen=True)
class RowFilter:
    """The rows whose `column` is `level`, or else lies between two numbers."""

    column: str
    level: str | None = None
    low: float | None = None
    high: float | None = None

    def mask(self, table: pd.DataFrame) -> Mask:
        if self.column not in table:
            raise InputError(f"There is no column '{self.column}'; choose from {listed(list(table))}.")
        values = table[self.column]
        if self.level is not None:
            return np.asarray(label_codes([self.level], values) == 0)
        if not pd.api.types.is_float_dtype(values):
            raise InputError(f"'{self.column}' holds no numbers, so it has no range. Name one of its values.")
        low, high = -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high
        return np.asarray(values.between(low, high))


def levels_to_narrow_by(values: pd.Series) -> list[str] | None:
    """A column's commonest values, in order; None for a quantity, which takes a range."""
    counts = values.value_counts()
    if pd.api.types.is_float_dtype(values) and len(counts) > _FEW_NUMBERS:
        return None
    return [str(label) for label in labels_in_order(counts.index[counts > 0][:MAX_LISTED_LEVELS].to_series())]


def usual_of_two(sizes: Ints) -> int:
    """The position of the clearly rarer of two classes of these sizes, or else of the second."""
    return int(sizes[0] > 0.8 * sizes[1])


def usual_goal(model: Model, data: Dataset) -> int:
    """The clearly rarer of two classes, or else the last; an outlier, or a high value."""
    if len(model.classes) == 2 and data.target is not None:
        codes = label_codes(model.classes, data.table[data.target])
        return usual_of_two(np.bincount(codes[codes >= 0], minlength=2))
    return len(model.classes) - 1 if model.classes else int(model.task == "regression")


def ranked(model: Model, scored: Scored, goal: int, among: Mask | None = None) -> Ints:
    """The rows nearest the goal come first: by chance if there is one, and else by decision value."""
    keys = [-margins(model, scored.decisions)[:, goal]]
    order = np.lexsort(keys if scored.chances is None else [*keys, -scored.chances[:, goal]])
    return order if among is None else order[among[order]]


def doubtful_first(model: Model, scored: Scored, order: str) -> Ints:
    """The rows in "file" order, or with the worst "mistakes" or the most "borderline" first."""
    keys = np.zeros(len(scored.decisions))
    if order == "borderline":
        keys = np.abs(margins(model, scored.decisions).max(axis=1))
    elif order == "mistakes" and scored.targets is not None and model.classes:
        mistaken = (scored.targets.notna() & (scored.targets != scored.predictions)).to_numpy()
        keys = np.where(mistaken, -1 - margins(model, scored.decisions).max(axis=1).clip(0), 0)
    elif order == "mistakes" and scored.targets is not None:
        keys = -np.abs(scored.targets.to_numpy() - scored.predictions)
    return np.argsort(keys, kind="stable")


def goal_reasons(model: Model, rows: Dataset, background: Dataset, goal: int, count: int = 3) -> pd.DataFrame:
    """`reasons`, signed so that a positive push raises the goal's chance, or else the predicted value."""
    if len(model.classes) > 2:
        return reasons_between_top_classes(model, model.schema.named(rows), background, count, goal)
    pair = (model.classes[1 - goal], model.classes[goal]) if model.classes else None
    return reasons(model, rows, background, count, classes=pair)


def identifiers(*files: Dataset) -> list[str]:
    """The columns that tell the rows apart, in any of these files, as the file names them."""
    labels = (IDENTIFIER, ROW_NUMBERS, "identifiers or free text")
    return [
        first_name(data.steps, column.name)
        for data in files
        for column in data.columns
        if column.reason in labels
    ]


def row_table(
    model: Model,
    scored: Scored,
    rows: Ints,
    goal: int,
    cells: pd.DataFrame,
    leading: list[str],
    words: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """For some rows: their `leading` cells, their numbers and results, any reasons, and their other cells."""
    ours: dict[str, Any] = {"row": rows + 1}
    if scored.chances is not None:
        ours[chance_names(model)[goal]] = scored.chances[rows, goal]
    elif model.task != "regression":
        ours["decision value"] = margins(model, scored.decisions[rows])[:, goal if model.classes else 1]
    ours["prediction"] = _shown(model, pd.Series(scored.predictions[rows]))
    if model.error_range is not None:
        ours |= zip(RANGE_NAMES, model.error_range.around(scored.predictions[rows]), strict=True)
    if scored.unfamiliar is not None and scored.unfamiliar[rows].any():
        ours[UNFAMILIAR] = scored.unfamiliar[rows]
    if any(own[rows].any() for own in scored.unfamiliar_in.values()):
        ours[UNFAMILIAR_IN] = scored.unfamiliar_columns(rows)
    if scored.targets is not None:
        ours["actual"] = _shown(model, scored.targets.iloc[rows].reset_index(drop=True))
    ours |= {} if words is None else dict(words.items())
    table = pd.DataFrame(ours).set_axis(free_names(ours, cells.columns), axis=1)
    own = cells.iloc[rows].reset_index(drop=True)
    first = [name for name in own if name in leading]
    return pd.concat([own[first], table, own.drop(columns=first)], axis=1)


def _shown(model: Model, values: pd.Series) -> pd.Series:
    """Classes as text, since the true ones may be numbers and words at once."""
    return values.map(lambda label: str(as_label(label)), na_action="ignore") if model.classes else values
