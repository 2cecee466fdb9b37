"""Charts of how well one thing predicts another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kwcore.analysis.effects.boundary import Boundary
from kwcore.analysis.validation.scores import Scores
from kwcore.figures.points import row_traces
from kwcore.model.check import Check
from kwcore.model.model import ClassPair, Model
from kwcore.space.arrays import Floats, Ints
from kwcore.views.parts import style
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import Sides

_BINS = 24


def outcome_chart(scores: Scores, model: Model, with_rows: bool = True) -> Chart:
    """`with_rows=False` bins the points, so that no single row can be read from the chart."""
    if model.classes:
        names = [*map(str, model.classes), "(other)"][: len(scores.confusion)]
        return confusion_chart(np.array(scores.confusion), names)
    reading = "The nearer to the line, the better the prediction."
    if len(scores.actual) < scores.rows:
        reading += f" {len(scores.actual):,} of {scores.rows:,} rows are drawn."
    columns = {"actual": np.array(scores.actual), "predicted": np.array(scores.predicted)}
    return _against("Predicted against actual", reading, columns, with_rows)


def check_chart(check: Check) -> Chart:
    columns = {"model's decision value": check.model_values, "w·φ(x) − rho": check.expansion_values}
    return _against(
        "The terms against the model", "On the line, the terms add up to the model's own value.", columns
    )


def boundary_chart(boundary: Boundary, sides: Sides, classes: ClassPair, regression: bool) -> Chart:
    values, plane = boundary.values, {"x": boundary.x, "y": boundary.y, "z": boundary.values}
    middle = float(np.median(values)) if regression else 0.0
    reach = float(np.quantile(np.abs(values - middle), 0.9)) or 1.0
    colours = style.colour_axis(reach, middle=middle)
    traces: list[Spec] = [
        {"type": "heatmap", **plane, "coloraxis": "coloraxis", "opacity": 0.55, "zsmooth": "best"}
    ]
    traces[0]["hovertemplate"] = f"%{{z:{style.number_format(values)}}}<extra></extra>"
    if not regression:
        contours = {"coloring": "none", "start": 0, "end": 0, "size": 1}
        line = {"contours": contours, "line": {"color": style.NEUTRAL, "width": 2.5}}
        traces.append({"type": "contour", **plane, **line, "hoverinfo": "skip", "showlegend": False})
    x, y = boundary.points.T
    traces += row_traces(x, y, None if regression else boundary.targets, classes, 6 + 4 * boundary.is_support)
    table = pd.DataFrame(values, index=boundary.y, columns=boundary.x).reset_index(names=boundary.names[1])
    axes = {
        f"{axis}axis": style.titled(name)
        | {"showgrid": False, "zeroline": False, "range": [grid[0], grid[-1]]}
        for axis, name, grid in zip("xy", boundary.names, (boundary.x, boundary.y), strict=True)
    }
    title = "The prediction over both features" if regression else "The decision boundary"
    reading = sides.colours + " Larger points are support vectors." * bool(boundary.is_support.any())
    return style.chart(title, reading, traces, table, 400, coloraxis=colours, **axes, **style.legend_below())


def confusion_chart(
    counts: Ints, names: Sequence[str], title: str = "Predicted against actual classes"
) -> Chart:
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = {"type": "heatmap", "z": shares, "text": counts.tolist(), "colorscale": style.SEQUENTIAL}
    cells |= {"zmin": 0, "zmax": 1.4, "showscale": False, "xgap": 2, "ygap": 2}
    cells["hovertemplate"] = "actual %{y}, predicted %{x}<br>%{text} rows (%{z:.1%})<extra></extra>"
    labels = (
        [style.cell_label(j, i, f"{count:,}") for (i, j), count in np.ndenumerate(counts)]
        if len(names) <= 12
        else []
    )
    return style.chart(
        title,
        "Rows on the diagonal are predicted rightly.",
        [cells],
        pd.DataFrame(counts, index=names, columns=names).reset_index(names="(actual)", allow_duplicates=True),
        float(np.clip(45 * len(names), 160, 520)) + 60,
        xaxis=style.named_axis(names) | style.titled("predicted"),
        yaxis=style.named_axis(names, reverse=True) | style.titled("actual"),
        annotations=labels,
        plot_bgcolor=style.PANEL,
    )


def _against(title: str, reading: str, columns: dict[str, Floats], with_rows: bool = True) -> Chart:
    (across, x), (up, y) = columns.items()
    ends = [x.min(), x.max()] if len(x) else []
    line: Spec = {"type": "scatter", "mode": "lines", "x": ends, "y": ends, "hoverinfo": "skip"}
    line["line"] = {"color": style.NEUTRAL, "width": 1}
    points: Spec = {"type": "scatter", "mode": "markers", "x": x, "y": y}
    points |= {"marker": {"color": style.SIZE, "size": 5, "opacity": 0.55}}
    number = style.number_format([x, y])
    points["hovertemplate"] = f"%{{x:{number}}}, %{{y:{number}}}<extra></extra>"
    if not with_rows:
        counts, x_edges, y_edges = np.histogram2d(x, y, _BINS)
        points = {
            "type": "heatmap",
            "x": x_edges,
            "y": y_edges,
            "z": counts.T,
            "colorscale": style.SEQUENTIAL,
        }
        points |= {"showscale": False, "hovertemplate": "%{z} rows<extra></extra>"}
    axes = {"xaxis": style.titled(across), "yaxis": style.titled(up)}
    return style.chart(title, reading, [points, line], pd.DataFrame(columns), 280, **axes)
