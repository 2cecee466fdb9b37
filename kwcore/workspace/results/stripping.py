"""Results that hold something of single rows, as a results-only link gets them.

The ends of an axis are values of single rows, so axes are rounded.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from kwcore.analysis.effects.columns import Grid
from kwcore.analysis.effects.pair_detail import Surface
from kwcore.analysis.validation.scores import Scores
from kwcore.model.check import Check
from kwcore.model.term_table import TermTable
from kwcore.space.arrays import rounded


def scores(found: Scores) -> Scores:
    points = sorted(zip(rounded(found.actual).tolist(), rounded(found.predicted).tolist(), strict=True))
    return replace(found, actual=[a for a, _ in points], predicted=[b for _, b in points], held_out=None)


def check(found: Check) -> Check:
    return replace(found, model_values=np.zeros(0), expansion_values=np.zeros(0))


def effects(table: pd.DataFrame) -> pd.DataFrame:
    values = table.value.astype(object)
    for _, own in values.groupby(table.column):
        if not isinstance(own.iloc[0], str):
            values[own.index] = rounded(own)
    # A mean may be that of one row.
    return table.assign(value=values, **{name: rounded(table[name]) for name in {"observed"} & set(table)})


def surface(found: Surface) -> Surface:
    return replace(found, x=_grid(found.x), y=_grid(found.y))


def pair_terms(found: tuple[TermTable, pd.DataFrame]) -> tuple[TermTable, pd.DataFrame]:
    return found[0], found[1].head(0)


def _grid(grid: Grid) -> Grid:
    return grid if isinstance(grid, tuple) else rounded(grid)
