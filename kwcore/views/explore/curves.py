"""What C and the degree do to an additive model's curves."""

import numpy as np
import pandas as pd

from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_plan import PARAMETER_NAMES
from kwcore.analysis.search.sweep_views import cells_along
from kwcore.analysis.search.sweep_weights import SweepWeights
from kwcore.views.charts.curves import overlaid_chart
from kwcore.views.parts import palette
from kwcore.views.parts.evidence import Series
from kwcore.views.parts.section import Part, Plot
from kwcore.views.parts.wording import unit_of
from kwcore.workspace.open_run import OpenRun

LESSONS = {
    "cost": "Low values flatten the curves toward zero. High ones let them follow the rows, noise and all.",
    "degree": "At 1, each column has a curve and nothing more. At 2, pairs get surfaces too, and the curves "
    "keep what a column adds on average.",
    "epsilon": "Errors this small are free, in standard deviations of the noise. It hardly moves the curves.",
}


def curves_along(opened: OpenRun, sweep: Sweep, weights: SweepWeights, parameter: str, through: int) -> Part:
    """The leading curves of each model on the line through one cell, over one another."""
    cells = [number for number in cells_along(sweep.plan, parameter, through) if number in weights.cells]
    curves = {number: own for number in cells if (own := weights.cells[number].curves) is not None}
    if len(curves) < 2:
        return None
    name, first = PARAMETER_NAMES[parameter], next(iter(curves.values()))
    lines = first[["column", "value", "rows"]].assign(
        **{str(number): own.effect for number, own in curves.items()}
    )
    drawn = {
        str(number): (f"{name} {sweep.plan.cells[number][parameter]:g}", palette.tint(palette.SIZE, strength))
        for number, strength in zip(curves, np.linspace(0.33, 1, len(curves)), strict=True)
    }
    unit = unit_of(opened.model, opened.classes, first.attrs["suffix"])

    def draw(some: pd.DataFrame) -> Plot:
        title = _title(some, list(drawn), name)
        reading = f"{unit.change}. A stronger line has a higher {name}."
        return Plot(overlaid_chart(title, reading, some, drawn, unit.suffix), "curves-along")

    return Series(lines, draw)


def _title(lines: pd.DataFrame, drawn: list[str], name: str) -> str:
    first, last = (
        np.sqrt(np.average(lines[each] ** 2, weights=lines.rows)) for each in (drawn[0], drawn[-1])
    )
    if abs(last - first) <= 0.1 * max(first, last):
        return f"The curves keep their size as {name} rises"
    return f"The curves {'grow' if last > first else 'shrink'} as {name} rises"
