"""The few columns that do most to give each row its result."""

import numpy as np
import pandas as pd

from kwcore.analysis.effects.rows import input_values, top_two_classes
from kwcore.analysis.effects.shapley import shapley_values
from kwcore.data.columns.schema import Rows
from kwcore.data.dataset import SparseRows
from kwcore.display import shows_progress
from kwcore.errors import InputError, require_whole
from kwcore.model.model import ClassPair, Model
from kwcore.space.arrays import Ints, batches


@shows_progress
def reasons(
    model: Model, rows: Rows, background: Rows, count: int = 3, *, classes: ClassPair = None
) -> pd.DataFrame:
    """Each row's main reasons: the columns with the largest exact Shapley values.

    Parameters
    ----------
    model : Model
    rows : rows in raw units
    background : rows in raw units
        Ordinary rows to compare with; a hundred drawn at random are enough.
    count : int, default 3
    classes : (negative, positive)
        By default the two classes, or with more, each row's runner-up and predicted class.

    Returns
    -------
    DataFrame
        `count` lines a row, largest first: `row` (its position, from 0), `column`, the row's own `value`,
        and `push`, the Shapley value. With more than two classes, also `toward` and `against`.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 2, 0, 2], "y": ["no", "yes", "no", "yes"]})
    >>> model = kwcore.train(kwcore.read_data(table, "y"), kwcore.Linear(), cost=100)
    >>> kwcore.reasons(model, table[:2], table, count=1).round(2)
       row column value  push
    0    0      b     0  -1.0
    1    1      b     2   1.0
    """
    count, named = require_whole("count", count, 1, 10**9), model.schema.named(rows)
    if classes is not None or len(model.classes) <= 2:
        return model.directed(_of_one_decision(model, named, background, count, classes), classes)
    return reasons_between_top_classes(model, named, background, count)


def reasons_between_top_classes(
    model: Model, named: pd.DataFrame | SparseRows, background: Rows, count: int, favoured: int | None = None
) -> pd.DataFrame:
    """For the class at `favoured`, or else each row's predicted class, against its strongest rival."""
    _require_rows(named)
    covering, scaled = model.prepare(named)
    pairs, parts = top_two_classes(model, covering.all_decisions(scaled), favoured), []
    for rival, own in np.unique(pairs, axis=0):
        rows = np.flatnonzero((pairs == (rival, own)).all(axis=1))
        pair = model.classes[rival], model.classes[own]
        part = _of_one_decision(model, _take(named, rows), background, count, pair)
        parts.append(part.assign(row=rows[part.row], toward=pair[1], against=pair[0]))
    return pd.concat(parts).sort_values("row", kind="stable", ignore_index=True)


def _of_one_decision(
    model: Model, named: pd.DataFrame | SparseRows, background: Rows, count: int, classes: ClassPair
) -> pd.DataFrame:
    _require_rows(named)
    parts = []
    for part in batches(len(named), len(model.features)):
        some = _take(named, np.arange(part.start, part.stop))
        pushes = shapley_values(model, some, background, classes)
        largest = np.argsort(-pushes.abs().to_numpy(), axis=1, kind="stable")[:, :count]
        rows, places = np.repeat(np.arange(len(some)), largest.shape[1]), largest.ravel()
        used, among_used = np.unique(places, return_inverse=True)
        values = input_values(model, some, list(pushes.columns[used])).to_numpy(dtype=object)
        found = {"row": rows + part.start, "column": pushes.columns[places]}
        found |= {"value": pd.Series(values[rows, among_used], dtype=object)}
        parts.append(pd.DataFrame(found | {"push": pushes.to_numpy()[rows, places]}))
    return pd.concat(parts, ignore_index=True)


def _require_rows(named: pd.DataFrame | SparseRows) -> None:
    if not len(named):
        raise InputError("There are no rows to give reasons for; give at least one.")


def _take(named: pd.DataFrame | SparseRows, rows: Ints) -> pd.DataFrame | SparseRows:
    return SparseRows(named.values[rows], named.names) if isinstance(named, SparseRows) else named.iloc[rows]
