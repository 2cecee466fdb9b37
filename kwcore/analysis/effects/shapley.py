"""Exact Shapley values and pair indices of the decision value, against background rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kwcore.analysis.effects.columns import prepare_both, require_one_row
from kwcore.data.columns.schema import Rows
from kwcore.data.dataset import Dataset
from kwcore.display import card, shows_progress
from kwcore.errors import InputError
from kwcore.model.columns import Columns, choose_columns
from kwcore.model.decision import DecisionFunction
from kwcore.model.limits import require_finite, require_work
from kwcore.model.model import ClassPair, Model
from kwcore.space.arrays import Floats, Ints, Matrix

MAX_PAIR_COLUMNS = 1000
MAX_VALUES = 100_000_000
QUICK_STEPS = 4e9
_PAIRED_OF_MANY = 60


@dataclass(frozen=True, eq=False, repr=False)
class Shapley:
    """Over all columns, base + values.sum() is `value`."""

    base: float
    """The mean decision value of the background."""
    value: float
    """The row's decision value."""
    values: pd.Series
    pairs: pd.DataFrame
    """The Shapley interaction index: symmetric, with a zero diagonal."""

    def __repr__(self) -> str:
        return f"<Shapley: from {self.base:.4g} to {self.value:.4g}, over {len(self.values):,} columns>"

    def _repr_html_(self) -> str:
        return card(self, self.values.sort_values(key=abs, ascending=False).to_frame("Shapley value"))


@shows_progress
def shapley(
    model: Model,
    row: Rows,
    background: Rows,
    classes: ClassPair = None,
    *,
    columns: Sequence[str] | None = None,
) -> Shapley:
    """Share one row's decision value among the columns, exactly (Štrumbelj and Kononenko 2014).

    Parameters
    ----------
    model : Model
    row : one row in raw units
    background : rows in raw units
        A column that is left out of a coalition takes its values from these.
    classes : (negative, positive), default the first two
    columns : names, default all
        Limits what is returned; every column still plays.

    Returns
    -------
    Shapley
        `base`, `value`, `values` by column, and the interaction index `pairs`.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 2, 0, 2], "y": ["no", "yes", "no", "yes"]})
    >>> model = kwcore.train(kwcore.read_data(table, "y"), kwcore.Linear(), cost=100)
    >>> kwcore.shapley(model, {"a": 1, "b": 2}, table).values.abs().round(2).to_dict()
    {'a': 0.0, 'b': 1.0}
    """
    model, scaled, others = prepare_both(model, row, background)
    require_one_row(scaled)
    decision, chosen = model.decision(classes), choose_columns(model.schema, columns)
    values, pairs = _share_out(decision, scaled, others, chosen, with_pairs=True)
    pairs = np.triu(pairs, 1)
    matrix = pd.DataFrame(pairs + pairs.T, index=chosen.names, columns=chosen.names)
    matrix.attrs["measure"] = "pair index"
    return Shapley(
        base=float(decision.values(others).mean()),
        value=float(decision.values(scaled)[0]),
        values=pd.Series(values[0], index=chosen.names),
        pairs=model.directed(matrix, classes),
    )


def shapley_values(
    model: Model,
    rows: Rows,
    background: Rows,
    classes: ClassPair = None,
    *,
    columns: Sequence[str] | None = None,
) -> pd.DataFrame:
    """The Shapley values of many rows: rows × columns. A table's index is kept."""
    named = model.schema.named(rows)
    model, scaled, others = prepare_both(model, named, background)
    chosen = choose_columns(model.schema, columns)
    values, _ = _share_out(model.decision(classes), scaled, others, chosen, with_pairs=False)
    return pd.DataFrame(
        values, index=named.index if isinstance(named, pd.DataFrame) else None, columns=chosen.names
    )


def shapley_of_many(
    model: Model, row: Rows, background: Rows, classes: ClassPair, columns: Sequence[str]
) -> Shapley:
    """`shapley`, with pairs among the leading columns only: a long text has a column for each word."""
    if len(columns) <= _PAIRED_OF_MANY:
        return shapley(model, row, background, classes, columns=columns)
    values = shapley_values(model, row, background, classes, columns=columns).iloc[0]
    leading = list(values.abs().nlargest(_PAIRED_OF_MANY).index)
    return replace(shapley(model, row, background, classes, columns=leading), values=values)


def summed_table(
    model: Model, data: Dataset, rows: Ints, background: Rows, classes: ClassPair, values: pd.DataFrame
) -> pd.DataFrame:
    """The `values` of some rows, with their numbers and all that it takes for each line to add up."""
    base = float(model.decision_values(background, classes).mean())
    results, table = model.decision_values(data.take(rows), classes), values.reset_index(drop=True)
    if len(values.columns) < len(model.schema.inputs):
        table.insert(table.shape[1], "all others", results - base - table.sum(axis=1), allow_duplicates=True)
    start = pd.DataFrame({"row": rows + 1, "an average row": base})
    return pd.concat([start, table, pd.Series(results, name="result")], axis=1)


def quick_row_count(model: Model, background: Rows, classes: ClassPair = None) -> int:
    """How many rows like the background's `shapley_values` explains in some ten seconds; at least one."""
    model, rows, others = prepare_both(model, background, background)
    steps = model.decision(classes).shapley_steps(
        rows, others, choose_columns(model.schema, None), with_pairs=False
    )
    return max(1, int(QUICK_STEPS * rows.shape[0] / max(steps, 1)))


def _share_out(
    decision: DecisionFunction, rows: Matrix, background: Matrix, chosen: Columns, with_pairs: bool
) -> tuple[Floats, Floats]:
    steps = decision.shapley_steps(rows, background, chosen, with_pairs)
    if with_pairs and len(chosen) > MAX_PAIR_COLUMNS:
        raise InputError(
            f"Pairs of {len(chosen):,} columns are past the limit of {MAX_PAIR_COLUMNS:,}; name fewer."
        )
    if rows.shape[0] * len(chosen) > MAX_VALUES:
        raise InputError(
            f"{rows.shape[0]:,} rows of {len(chosen):,} columns are past the limit of {MAX_VALUES:,} "
            "values; explain fewer rows, or name fewer columns."
        )
    remedy = "name fewer columns" if with_pairs else "explain fewer rows"
    require_work("These Shapley values", steps, f"use fewer background rows, or {remedy}")
    with np.errstate(over="ignore", invalid="ignore"):
        values, pairs = decision.shapley(rows, background, chosen, with_pairs)
    return require_finite(values), require_finite(pairs)
