"""Input columns as the units of an explanation: the indicators of a categorical column count as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import sparse

from kwcore.data.columns.schema import Rows, Schema
from kwcore.data.dataset import SparseRows
from kwcore.errors import InputError, listed
from kwcore.model.model import Model
from kwcore.space.arrays import Floats, Ints, Matrix, dense

# Raw numbers in ascending order, or the names of levels.
Grid: TypeAlias = Floats | tuple[str, ...]

GRID_POINTS = 30


@dataclass(frozen=True, eq=False)
class Columns:
    """Some of a schema's inputs, by their positions in it."""

    schema: Schema
    positions: Ints

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def names(self) -> list[str]:
        return [self.schema.inputs[position] for position in self.positions]

    @cached_property
    def edges(self) -> Ints:
        """Column k owns `features[edges[k] : edges[k + 1]]`."""
        widths = np.bincount(self.schema.owners)[self.positions]
        return np.concatenate([[0], np.cumsum(widths)])

    @cached_property
    def features(self) -> Ints:
        firsts = np.searchsorted(self.schema.owners, self.positions)
        return np.arange(self.edges[-1]) + np.repeat(firsts - self.edges[:-1], np.diff(self.edges))

    def own(self, place: int) -> slice:
        return slice(self.edges[place], self.edges[place + 1])


def choose_columns(schema: Schema, names: Sequence[str] | None) -> Columns:
    """The named columns, or all. The name of an indicator stands for its column."""
    if names is None:
        return Columns(schema, np.arange(len(schema.inputs)))
    names = [names] if isinstance(names, str) else list(names)
    known = dict(zip(schema.names, schema.owners.tolist(), strict=True))
    known |= {name: position for position, name in enumerate(schema.inputs)}
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"The model has no column {listed(unknown)}; choose from {listed(schema.inputs)}.")
    if not names:
        raise InputError(f"No column is named; choose from {listed(schema.inputs)}.")
    return Columns(schema, np.array(list(dict.fromkeys(known[name] for name in names))))


def choose_pair(schema: Schema, first: str, second: str) -> Columns:
    pair = choose_columns(schema, [first, second])
    if len(pair) < 2:
        raise InputError(f"Both halves of the pair are '{pair.names[0]}'; choose two different columns.")
    return pair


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


def require_work(what: str, work: float, limit: float, remedy: str) -> None:
    if work > limit:
        raise InputError(f"{what} would take {work:.1e} steps, and the limit is {limit:.0e}; {remedy}.")


def require_finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise InputError(
            "The model's values overflow on these rows; correct a mistyped number, or lower the degree."
        )
    return values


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
        distinct = np.unique(raw)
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
