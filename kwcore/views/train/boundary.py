"""The decision over the plane of a model with two features."""

from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.effects.boundary import Boundary, boundary, has_plane
from kwcore.model.model import ClassPair
from kwcore.views.charts.points import row_traces
from kwcore.views.parts import palette, style
from kwcore.views.parts.section import Plot, Section, wait
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import Sides
from kwcore.views.shared.sides import run_sides
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result


def decision_boundary(opened: OpenRun) -> Section:
    if has_plane(opened.model):
        grid = yield from wait(_boundary_grid(opened), "Drawing the boundary")
        chart = boundary_chart(grid, run_sides(opened), opened.classes, opened.model.task == "regression")
        yield Plot(chart, "boundary", 720)


@result("classes")
def _boundary_grid(opened: OpenRun) -> Work[Boundary]:
    return Work(
        partial(boundary, opened.model, opened.data, opened.classes), runner=opened.runner_for_all_rows
    )


def boundary_chart(boundary: Boundary, sides: Sides, classes: ClassPair, regression: bool) -> Chart:
    values = np.exp(boundary.values) if sides.is_logarithmic else boundary.values
    plane = {"x": boundary.x, "y": boundary.y, "z": values}
    middle = float(np.median(values)) if regression else 0.0
    reach = float(np.quantile(np.abs(values - middle), 0.9)) or 1.0
    colours = style.colour_axis(reach, middle=middle, poles=sides.poles)
    traces: list[Spec] = [
        {"type": "heatmap", **plane, "coloraxis": "coloraxis", "opacity": 0.55, "zsmooth": "best"}
    ]
    traces[0]["hovertemplate"] = f"%{{z:{style.number_format(values)}}}<extra></extra>"
    if not regression:
        contours = {"coloring": "none", "start": 0, "end": 0, "size": 1}
        line = {"contours": contours, "line": {"color": palette.NEUTRAL, "width": 2.5}}
        traces.append({"type": "contour", **plane, **line, "hoverinfo": "skip", "showlegend": False})
    x, y = boundary.points.T
    traces += row_traces(
        x, y, None if regression else boundary.targets, classes, 6 + 4 * boundary.is_support, sides.poles
    )
    table = pd.DataFrame(values, index=boundary.y, columns=boundary.x).reset_index(names=boundary.names[1])
    axes = {
        f"{axis}axis": style.titled(name)
        | {"showgrid": False, "zeroline": False, "range": [grid[0], grid[-1]]}
        for axis, name, grid in zip("xy", boundary.names, (boundary.x, boundary.y), strict=True)
    }
    columns = " and ".join(boundary.names)
    title = f"How {columns} {'set the prediction' if regression else 'divide the rows'}"
    reading = sides.colours + " Larger points are support vectors." * bool(boundary.is_support.any())
    return style.chart(title, reading, traces, table, 400, coloraxis=colours, **axes, **style.legend_below())
