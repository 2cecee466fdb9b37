"""A sweep's results, arranged along its parameters."""

import numpy as np
import pandas as pd

from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_plan import PARAMETER_NAMES, Plan
from kwcore.analysis.search.sweep_weights import SweepWeights, series_cut
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.space.arrays import Floats, Ints

SCORE = "score"
VECTORS = "vectors"
SERIES_FIT = "fit"


def cell_grid(plan: Plan) -> Ints:
    """Cell numbers, with the first parameter across and the second, if any, down."""
    return np.arange(len(plan.cells)).reshape(len(next(iter(plan.grid.values()))), -1).T


def cells_along(plan: Plan, parameter: str, through: int) -> list[int]:
    """The cells that differ from cell `through` in this parameter alone."""
    fixed = {name: value for name, value in plan.cells[through].items() if name != parameter}
    return [number for number, cell in enumerate(plan.cells) if fixed.items() <= cell.items()]


def cell_name(plan: Plan, number: int) -> str:
    return ", ".join(f"{PARAMETER_NAMES[name]} {value:g}" for name, value in plan.cells[number].items())


def quantity_names(sweep: Sweep) -> dict[str, str]:
    """By key, everything that a cell can be coloured by. It does not depend on how far the sweep is."""
    plan = sweep.plan
    names = {SCORE: METRIC_NAMES[sweep.metric]} if plan.splits else {}
    names |= {} if plan.kernel.is_learned else {VECTORS: "Support vectors"}
    kernels = [plan.recipe(number)[0] for number in range(len(plan.cells))]
    cut = series_cut(plan)
    if any(kernel.has_norm for kernel in kernels):
        degrees = range(1, max(kernel.last_degree or cut for kernel in kernels) + 1)
        names |= {f"share{degree}": f"Share of ‖w‖² at degree {degree}" for degree in degrees}
    if plan.kernel.last_degree is None:
        names[SERIES_FIT] = f"Fit (R²) of the series cut at degree {cut}"
    return names


def quantity(sweep: Sweep, weights: SweepWeights | None, key: str) -> Floats:
    """A value for each cell; NaN where it is not known."""
    if key == SCORE:
        return np.asarray(sweep.scores.score)
    values = np.full(len(sweep.plan.cells), np.nan)
    for number, cell in sweep.cells.items():
        own = weights.cells.get(number) if weights else None
        if key == VECTORS and cell.solution is not None:
            values[number] = len(cell.solution.support)
        elif key == SERIES_FIT and own and own.series_fit is not None:
            values[number] = own.series_fit
        elif key.startswith("share") and own and own.shares is not None:
            degree = int(key.removeprefix("share"))
            values[number] = own.shares[degree] if degree < len(own.shares) else 0
    return values


def sweep_table(sweep: Sweep, weights: SweepWeights | None) -> pd.DataFrame:
    others = {
        name: quantity(sweep, weights, key) for key, name in quantity_names(sweep).items() if key != SCORE
    }
    return sweep.scores.assign(**others)
