"""What a model gives along each column of one row, with the others held and the made ones following."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from kwcore.analysis.effects.local_effects import with_features
from kwcore.analysis.effects.rows import input_values
from kwcore.analysis.whatif.aim import Aim
from kwcore.analysis.whatif.space import Domain
from kwcore.data.cells.labels import label_codes
from kwcore.data.columns.schema import Schema
from kwcore.data.dataset import Dataset
from kwcore.data.shaping.step_values import recalculated
from kwcore.model.additive.expansion import BAND
from kwcore.model.familiarity import Familiarity
from kwcore.model.model import Model
from kwcore.space.arrays import Floats, Matrix, is_sparse

_POINTS, _MOST_LEVELS = 25, 8
# A few far values would squeeze all others into a corner.
_CUT_OFF = 0.005


def profile_grids(model: Model, data: Dataset, names: Sequence[str]) -> dict[str, Floats]:
    """The codes along which to draw each column: round numbers over its range, or its commonest levels."""
    inputs = [name for name in names if name in model.schema.inputs]
    table, grids = input_values(model, data, inputs), {}
    for name in (name for name in names if name in table or name in data.table):
        kind, cells = model.schema.kind(name), table[name] if name in table else data.table[name]
        if kind.levels:
            places = label_codes(kind.levels, cells)
            sizes = np.bincount(places[places >= 0], minlength=len(kind.levels))
            grids[name] = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_LEVELS]).astype(np.float64)
            continue
        codes = kind.codes(np.asarray(kind.encode(cells)))
        grids[name] = np.unique(known := codes[~np.isnan(codes)])
        if len(grids[name]) > _POINTS:
            low, high = np.quantile(known, [_CUT_OFF, 1 - _CUT_OFF])
            ends = (low, high) if low < high else grids[name][[0, -1]]
            grids[name] = np.unique(Domain.of(kind, known).nearest(np.linspace(ends[0], ends[1], _POINTS)))
    return grids


def profiles(
    aim: Aim,
    row: pd.Series,
    calculation: Mapping[str, float],
    grids: Mapping[str, Floats],
    familiarity: Familiarity | None,
    edited: Collection[str] = (),
) -> pd.DataFrame:
    """A line for each `column` and `value`: the `result`, its band from `low` to `high`, and `unfamiliar`.

    The row's own value is among them, and `is_current` marks it. `calculation` holds the made columns and
    their parts, with any gaps unfilled. A made column that was `edited` no longer follows them.
    """
    model, schema = aim.model, aim.model.schema
    raw, parts, reaches, lines = schema.matrix(row), [], [], list[tuple[str, object, bool]]()
    for name, grid in grids.items():
        kind = schema.kind(name)
        own = kind.codes(np.asarray(kind.encode(pd.Series([row[name]]))))[0]
        codes = np.union1d(grid, [own])
        changed = {name: codes} | recalculated(schema.steps, {**calculation, name: codes}, [name, *edited])
        changed = {each: own for each, own in changed.items() if each in schema.inputs and np.ndim(own)}
        parts.append(_with_codes(schema, raw[np.zeros(len(codes), np.int64)], changed))
        reaches.append(_reach(model, changed, len(codes)))
        is_current = np.isnan(codes) if np.isnan(own) else codes == own
        lines += zip([name] * len(codes), kind.shown(codes).tolist(), is_current, strict=True)
    scaled = model.scaler.apply(sparse.vstack(parts, format="csr") if is_sparse(raw) else np.vstack(parts))
    decisions = model.all_decisions(scaled)
    low, high = aim.band(decisions, np.vstack(reaches))
    table = pd.DataFrame(lines, columns=["column", "value", "is_current"], dtype=object).astype(
        {"is_current": bool}
    )
    unfamiliar = False if familiarity is None else familiarity.unfamiliar(scaled)
    return table.assign(result=aim.values(decisions), low=low, high=high, unfamiliar=unfamiliar)


def _reach(model: Model, changed: Mapping[str, Floats], count: int) -> Floats:
    """points × decisions: half the width of the 95% band of the changed columns' curves; NaN if not known."""
    squares = np.zeros((count, len(model.decisions.intercepts)))
    for name, codes in changed.items():
        squares += model.decisions.curve_errors(model.schema.inputs.index(name), codes) ** 2
    return BAND * np.sqrt(squares)


def _with_codes(schema: Schema, rows: Matrix, changed: Mapping[str, Floats]) -> Matrix:
    for name, codes in changed.items():
        rows = with_features(rows, schema.features_of(name), schema.kind(name).features(codes))
    return rows
