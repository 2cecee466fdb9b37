"""Single rows: their values, with some changed, and which classes contend for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from kwcore.data.columns.schema import Rows, Schema
from kwcore.data.dataset import Column, Dataset, SparseRows
from kwcore.data.shaping.step_values import recalculated
from kwcore.data.shaping.steps import operands
from kwcore.model.columns import choose_columns
from kwcore.model.limits import require_finite
from kwcore.model.matching.positions import table_of
from kwcore.model.model import ClassPair, Model
from kwcore.space.arrays import Floats, Ints, Matrix, dense, is_sparse, seeded_subset

BACKGROUND_ROWS = 100
_SHOWN_COLUMNS = 30


@dataclass(frozen=True)
class Span:
    low: float
    high: float
    is_binary: bool
    """Whether no value lies between the two."""


def vectors_as_data(model: Model) -> Dataset:
    """The support vectors in raw units, to stand in for the data of a model that came without."""
    schema, scaler = model.schema, model.scaler
    columns = tuple(Column(kind.name, kind.type, used=True) for kind in schema.kinds)
    if is_sparse(model.vectors):
        rows = SparseRows(sparse.csr_array(model.vectors.multiply(scaler.scale)), schema.inputs)
        return Dataset("support vectors", pd.DataFrame(index=range(len(rows))), columns, None, rows)
    return Dataset("support vectors", table_of(schema, scaler.raw(model.vectors)), columns, None)


def background_of(data: Dataset, size: int, seed: int) -> Dataset:
    return data.take(seeded_subset(len(data), size, seed))


def preview(data: Dataset, count: int, max_columns: int = _SHOWN_COLUMNS) -> pd.DataFrame:
    table = data.table.iloc[:count, : None if data.sparse is None else 1].reset_index(drop=True)
    if data.sparse is None:
        kept = [name for place, name in enumerate(table) if place < max_columns or name == data.target]
        return table[kept]
    values = dense(data.sparse.values[:count, :max_columns])
    return pd.concat([table, pd.DataFrame(values, columns=list(data.sparse.names[:max_columns]))], axis=1)


def row_values(model: Model, data: Dataset, row: int | None, edits: Mapping[str, float | str]) -> pd.Series:
    """The inputs of one row as the model sees them, gaps filled; with row=None, of a typical row.

    A split column is there as its text, which a typical row lacks.
    """
    schema = model.schema
    if row is None:
        raw = _usual(schema, schema.matrix(background_of(data, 200, 0)))
        raw = np.where(np.isnan(model.scaler.fill), raw, model.scaler.fill)
    else:
        raw = dense(model.scaler.filled(schema.matrix(data.take(np.array([row])))))[0]
    values: dict[str, object] = {
        kind.name: kind.shown(kind.codes(raw[None, schema.features_of(kind.name)])).tolist()[0]
        for kind in map(schema.kind, schema.whole_inputs)
    }
    own = data.table.iloc[[] if row is None else [row]]
    values |= {kind.name: kind.cell_text(own[kind.name]) for kind in schema.split_columns}
    for name, value in calculation(model, data, row, edits).items():
        stays = not np.isnan(value) or model.kernel.is_learned  # there, a gap has an effect of its own
        values[name] = value if stays else _typical(model, data, name)
    return pd.Series(
        values | dict(edits), dtype=object if schema.levels or schema.split_columns else np.float64
    )


def _usual(schema: Schema, raw: Matrix) -> Floats:
    """The mean of each number, and the commonest level of each category."""
    usual = dense(raw.mean(axis=0)).ravel() if is_sparse(raw) else np.array(pd.DataFrame(raw).mean())
    for name in schema.levels:
        own = schema.owners == schema.inputs.index(name)
        places = schema.as_one_column(name, dense(raw[:, own]))
        counts = np.bincount(places[~np.isnan(places)].astype(np.int64), minlength=1)
        usual[own] = schema.level_rows(name)[counts.argmax()]
    return usual


def calculation(
    model: Model, data: Dataset, row: int | None, edits: Mapping[str, float | str]
) -> dict[str, float]:
    """The calculated inputs and what they are calculated from, after the edits. A gap stays one."""
    steps = model.schema.steps
    made = operands(steps, model.schema.inputs)
    names = list(dict.fromkeys([*made, *(name for of in made.values() for name in of)]))
    if not names:
        return {}
    if row is None:
        values, changed = {name: _typical(model, data, name) for name in names}, set(names) - set(made)
    else:
        values, changed = data.table.iloc[[row]].reindex(columns=names).astype(float).iloc[0].to_dict(), set()
    values |= {name: float(edits[name]) for name in names if name in edits}
    return values | recalculated(steps, values, {*changed, *edits})


def _typical(model: Model, data: Dataset, name: str) -> float:
    """What fills a gap in a numeric input, or would in a column that only serves to calculate one."""
    if name in model.schema.inputs and not model.kernel.is_learned:
        return float(model.scaler.fill[model.schema.names.index(name)])
    return float(np.nan_to_num(pd.to_numeric(data.table[name]).median())) if name in data.table else 0.0


def column_values(model: Model, data: Dataset, name: str) -> pd.Series:
    """One input column in raw units, or by level."""
    return input_values(model, data, [name])[name]


def filled_inputs(model: Model, row: Dataset) -> set[str]:
    """The inputs in which the model fills a gap of this row."""
    schema = model.schema
    return {schema.inputs[owner] for owner in schema.owners[np.isnan(dense(schema.matrix(row))[0])]}


def spans(model: Model, data: Dataset, names: Sequence[str]) -> dict[str, Span]:
    """Of each numeric input among `names` that has any value."""
    found = {}
    for name in (name for name in set(names) if model.schema.kind(name).type == "numeric"):
        values = column_values(model, data, name).dropna()
        if len(values) and pd.api.types.is_numeric_dtype(values):
            low, high = float(values.min()), float(values.max())
            found[name] = Span(low, high, low < high and bool(values.isin((low, high)).all()))
    return found


def decisions_for(model: Model, values: pd.Series) -> Floats:
    """1 × class pairs."""
    with np.errstate(over="ignore", invalid="ignore"):
        model, scaled = model.prepare(values)
        return require_finite(model.all_decisions(scaled))


def input_values(model: Model, rows: Rows, names: Sequence[str]) -> pd.DataFrame:
    """Some input columns as the user gave them, gaps and all. A part of a split column is 1 or 0."""
    named, schema = model.schema.named(rows), model.schema
    if not isinstance(named, pd.DataFrame):
        return _features(model.covering(named).schema, named, names)
    table = named.reset_index(drop=True)
    if parts := [name for name in names if schema.kind(name).is_part]:
        table = table.drop(columns=parts, errors="ignore").join(_features(schema, named, parts))
    return table[list(names)]


def _features(schema: Schema, rows: Rows, names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(dense(schema.matrix(rows)[:, choose_columns(schema, names).features]), columns=names)


def margins(model: Model, decisions: Floats) -> Floats:
    """rows × classes: how each fares in its worst decision. Without classes, −f and f."""
    worst = np.full((len(decisions), len(model.classes) or 2), np.inf)
    for values, (a, b) in zip(decisions.T, model.decisions.pairs or [(0, 1)], strict=True):
        worst[:, a], worst[:, b] = np.fmin(worst[:, a], -values), np.fmin(worst[:, b], values)
    return worst


def top_two_classes(model: Model, decisions: Floats, favoured: int | None = None) -> Ints:
    """rows × 2: the strongest other class, then the `favoured` or else the predicted one."""
    own = model.outcomes_from(decisions) if favoured is None else np.full(len(decisions), favoured)
    curves = model.calibration
    strengths = (
        margins(model, decisions) if curves is None else curves.chances(decisions, model.decisions.labels)
    )
    strengths[np.arange(len(own)), own] = -np.inf
    return np.column_stack([strengths.argmax(axis=1), own])


def chance_curve(model: Model, pair: ClassPair) -> tuple[float, float] | None:
    """Slope and offset from the pair's decision value to the log odds of its second class, if that is all."""
    if (
        model.calibration is None
        or pair is None
        or len(model.classes) > 2
        or model.calibration.slopes[0] <= 0
    ):
        return None
    sign = 1 if pair[1] == model.classes[1] else -1
    return float(model.calibration.slopes[0]), sign * float(model.calibration.offsets[0])


def natural_step(value: float) -> float:
    """A round amount by which to nudge a value."""
    return float(10 ** np.floor(np.log10(abs(value)) - 0.5)) if value else 0.1
