"""Single rows: which ones are worth explaining, and their values with some changed."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from kwcore.analysis.effects.columns import choose_columns
from kwcore.data.dataset import Column, Dataset, Label, SparseRows, as_label
from kwcore.data.raw_table import distinct_names
from kwcore.data.schema import Rows
from kwcore.matching.targets import as_targets
from kwcore.model.model import ClassPair, Model
from kwcore.space.arrays import Floats, Ints, dense, is_sparse, seeded_subset

ROW_ORDERS = ("file", "mistakes", "borderline")
LISTED_ROWS = 500
_SHOWN_COLUMNS = 30


def vectors_as_data(model: Model) -> Dataset:
    """The support vectors in raw units, to stand in for the data of a model that came without."""
    names, scaler = model.schema.inputs, model.scaler
    columns = tuple(Column(name, "numeric", used=True) for name in names)
    if is_sparse(model.vectors):
        rows = SparseRows(sparse.csr_array(model.vectors.multiply(scaler.scale)), names)
        return Dataset("support vectors", pd.DataFrame(index=range(len(rows))), columns, None, rows)
    table = pd.DataFrame(scaler.raw(model.vectors), columns=list(names))
    return Dataset("support vectors", table, columns, None)


def background_of(data: Dataset, size: int, seed: int) -> Dataset:
    return data.take(seeded_subset(len(data), size, seed))


def outcomes(model: Model, data: Dataset, classes: ClassPair) -> pd.DataFrame:
    """For each row: its decision value, its prediction, and if known its target and how wrong that is."""
    values = model.decision_values(data, classes)
    predicted = values if model.task == "regression" else model.predict(data)
    table = pd.DataFrame({"predicted": predicted, "decision value": values})
    if data.target is None or model.task == "one-class":
        return table
    targets = as_targets(model.signature, data.table[data.target].reset_index(drop=True))[0]
    if model.task == "regression":
        return table.assign(actual=targets, wrong=np.abs(targets - values))
    mistaken = targets.notna() & (targets != predicted)
    return table.assign(actual=targets, wrong=mistaken * (1 + np.abs(values)))


def row_orders(model: Model, results: pd.DataFrame) -> list[str]:
    absent = {"mistakes": "wrong" not in results, "borderline": model.task == "regression"}
    return [order for order in ROW_ORDERS if not absent.get(order)]


def listed_rows(model: Model, data: Dataset, results: pd.DataFrame, order: str) -> tuple[Ints, pd.DataFrame]:
    """The first rows in that order: their positions, and a table to choose from."""
    keys = np.zeros(len(results))
    if order != "file":
        keys = (-results.wrong if order == "mistakes" else results["decision value"].abs()).to_numpy()
    rows = np.argsort(keys, kind="stable")[:LISTED_ROWS]
    shown = ["actual", "predicted"] + ["decision value"] * (model.task != "regression")
    head = results.iloc[rows].filter(shown).reset_index(drop=True)
    if model.classes:
        head = head.assign(
            **{name: head[name].map(str, na_action="ignore") for name in head.filter(shown[:2])}
        )
    head.insert(0, "row", rows + 1)
    table = pd.concat([head, preview(data.take(rows), LISTED_ROWS).drop(columns=data.target or [])], axis=1)
    return rows, table.set_axis(distinct_names(list(table))[0], axis=1)


def preview(data: Dataset, count: int, max_columns: int = _SHOWN_COLUMNS) -> pd.DataFrame:
    table = data.table.iloc[:count, : None if data.sparse is None else 1].reset_index(drop=True)
    if data.sparse is None:
        kept = [name for place, name in enumerate(table) if place < max_columns or name == data.target]
        return table[kept]
    values = dense(data.sparse.values[:count, :max_columns])
    return pd.concat([table, pd.DataFrame(values, columns=list(data.sparse.names[:max_columns]))], axis=1)


def row_values(model: Model, data: Dataset, row: int | None, edits: Mapping[str, float | str]) -> pd.Series:
    """The inputs of one row as the model sees them, gaps filled; with row=None, of a typical row."""
    schema = model.schema
    if row is None:
        raw = dense(schema.matrix(background_of(data, 200, 0)).mean(axis=0)).ravel()
        raw = np.where(np.isnan(model.scaler.fill), raw, model.scaler.fill)
    else:
        raw = dense(model.scaler.filled(schema.matrix(data.take(np.array([row])))))[0]
    firsts = np.searchsorted(schema.owners, np.arange(len(schema.inputs)))
    values: dict[str, object] = dict(zip(schema.inputs, raw[firsts].tolist(), strict=True))
    for name, levels in schema.levels.items():
        own = raw[schema.owners == schema.inputs.index(name)]
        values[name] = levels[int(own[0]) if len(levels) == 2 else int(own.argmax())]
    return pd.Series(values | dict(edits), dtype=object if schema.levels else np.float64)


def column_values(model: Model, data: Dataset, name: str) -> pd.Series:
    """One input column in raw units, or by level."""
    if name in data.table and data.sparse is None:
        return data.table[name].reset_index(drop=True)
    column = int(np.searchsorted(model.schema.owners, model.schema.inputs.index(name)))
    return pd.Series(dense(model.schema.matrix(data)[:, [column]])[:, 0])


def predicted_for(model: Model, values: pd.Series) -> object:
    return as_label(model.predict(values)[0])


def closest_contest(model: Model, values: pd.Series) -> tuple[Label, Label]:
    """The class pair in which the row's predicted class does worst."""
    model, scaled = model.prepare(values)
    decisions = model.all_decisions(scaled)
    winner = model.dual.vote(decisions)[0]
    margins = {
        (model.classes[a], model.classes[b]): value if b == winner else -value
        for (a, b), value in zip(model.dual.pairs, decisions[0], strict=True)
        if winner in (a, b)
    }
    return min(margins, key=margins.__getitem__)


def input_values(model: Model, rows: Rows, names: Sequence[str]) -> pd.DataFrame:
    """Some input columns as the user gave them, gaps and all."""
    named = model.schema.named(rows)
    if isinstance(named, pd.DataFrame):
        return named[list(names)].reset_index(drop=True)
    schema = model.covering(named).schema
    return pd.DataFrame(dense(schema.matrix(named)[:, choose_columns(schema, names).features]), columns=names)


def margins(model: Model, decisions: Floats) -> Floats:
    """rows × classes: how each fares in its worst decision. Without classes, −f and f."""
    worst = np.full((len(decisions), len(model.classes) or 2), np.inf)
    for values, (a, b) in zip(decisions.T, model.dual.pairs or [(0, 1)], strict=True):
        worst[:, a], worst[:, b] = np.fmin(worst[:, a], -values), np.fmin(worst[:, b], values)
    return worst


def contests(model: Model, decisions: Floats, favoured: int | None = None) -> Ints:
    """rows × 2: the strongest other class, then the `favoured` or else the predicted one."""
    own = model.outcomes_from(decisions) if favoured is None else np.full(len(decisions), favoured)
    curves = model.calibration
    strengths = margins(model, decisions) if curves is None else curves.chances(decisions, model.dual.labels)
    strengths[np.arange(len(own)), own] = -np.inf
    return np.column_stack([strengths.argmax(axis=1), own])


def natural_step(value: float) -> float:
    """A round amount by which to nudge a value."""
    return float(10 ** np.floor(np.log10(abs(value)) - 0.5)) if value else 0.1
