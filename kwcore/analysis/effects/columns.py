"""Rows and grids of values, prepared for an explanation."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from kwcore.data.columns.schema import Rows
from kwcore.data.dataset import SparseRows
from kwcore.errors import InputError
from kwcore.model.columns import Columns
from kwcore.model.model import Model
from kwcore.space.arrays import Floats, Ints, Matrix, dense

# Raw numbers in ascending order, or the names of levels.
Grid: TypeAlias = Floats | tuple[str, ...]

GRID_POINTS = 30


def prepare_both(model: Model, rows: Rows, background: Rows) -> tuple[Model, Matrix, Matrix]:
    """`Model.prepare` for two sets of rows, which may each use indices that the other does not."""
    both = model.covering(model.schema.named(background)).covering(model.schema.named(rows))

    def scaled(some: Rows) -> Matrix:
        own, values = model.prepare(some)
        if own.schema.inputs == both.schema.inputs:
            return values
        return both.schema.matrix(SparseRows(sparse.csr_array(values), own.schema.inputs))

    return both, scaled(rows), require_background(scaled(background))


def require_background(scaled: Matrix) -> Matrix:
    if scaled.shape[0] == 0:
        raise InputError("The background has no rows; give at least one row of the data.")
    return scaled


def require_one_row(scaled: Matrix) -> None:
    if scaled.shape[0] != 1:
        raise InputError(f"{scaled.shape[0]:,} rows are given where one is explained; choose one row.")


def raw_features(model: Model, rows: Rows, columns: Columns) -> Floats:
    """The features of `columns` in raw units, with gaps filled as the model fills them."""
    return dense(model.scaler.filled(model.schema.matrix(rows))[:, columns.features])


def column_grid(model: Model, column: str, features: Ints, raw: Floats) -> tuple[Grid, Floats]:
    """Points that cover a column, as the user knows them and as scaled features."""
    grid: Grid
    if column in model.schema.levels:
        grid = model.schema.levels[column]
        points = model.schema.level_rows(column)
    else:
        distinct = np.unique(raw[~np.isnan(raw)])
        grid = (
            distinct if len(distinct) <= GRID_POINTS else np.linspace(distinct[0], distinct[-1], GRID_POINTS)
        )
        points = grid[:, None]
    return grid, model.scaler.scaled(points, features)


def column_values(model: Model, column: str, features: Ints, scaled: Floats) -> np.typing.NDArray[np.generic]:
    """Scaled features of one column, back as raw numbers or level names."""
    raw = model.scaler.raw(scaled, features)
    if column not in model.schema.levels:
        return raw[:, 0]
    levels = np.array(model.schema.levels[column], dtype=object)
    return levels[model.schema.as_one_column(column, raw).astype(np.int64)]
