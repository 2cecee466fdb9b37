"""Charts of a sweep."""

import numpy as np
import pandas as pd

from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_plan import PARAMETER_NAMES
from kwcore.analysis.search.sweep_views import (
    SCORE,
    SERIES_FIT,
    VECTORS,
    cell_grid,
    cell_name,
    quantity,
    sweep_table,
)
from kwcore.analysis.search.sweep_weights import SweepWeights, sign_changes
from kwcore.analysis.validation.metrics import LOWER_IS_BETTER, METRIC_NAMES
from kwcore.views.parts import style
from kwcore.views.parts.phrases import score_style
from kwcore.views.parts.style import Chart, Spec

_MAX_LABELLED = 120


def grid_chart(sweep: Sweep, weights: SweepWeights | None, key: str, name: str) -> Chart:
    plan, numbers = sweep.plan, cell_grid(sweep.plan)
    values = quantity(sweep, weights, key)
    failures, near = sweep.failures, sweep.near_best
    texts = [
        "failed" if failure else "" if np.isnan(value) else _short(value, key, sweep.metric)
        for value, failure in zip(values, failures, strict=True)
    ]
    hovers = np.array(
        [f"{cell_name(plan, number)}<br>{text or 'waiting'}" for number, text in enumerate(texts)]
    )
    shade = -values if key == SCORE and sweep.metric in LOWER_IS_BETTER else np.maximum(values, 0)
    known = shade[np.isfinite(shade)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    # Cubing spends the colours on the good cells, where the choice is made.
    shade = ((shade - low) / (high - low or 1)) ** (3 if key == SCORE else 1)
    cells = {
        "type": "heatmap",
        "z": np.nan_to_num(shade)[numbers],
        "text": hovers[numbers].tolist(),
        "zmin": 0,
    }
    cells |= {"zmax": 1.35, "colorscale": style.SEQUENTIAL, "showscale": False, "xgap": 2, "ygap": 2}
    cells["hovertemplate"] = "%{text}<extra></extra>"
    places = {int(number): (j, i) for (i, j), number in np.ndenumerate(numbers)}
    labels = [
        style.cell_label(*places[number], f"<b>★ {text}</b>" if number == sweep.best else text)
        for number, text in enumerate(texts)
        if text and (len(texts) <= _MAX_LABELLED or failures[number])
    ]
    axes: dict[str, Spec] = {"yaxis": {"visible": False}}
    for axis, (parameter, steps) in zip(("xaxis", "yaxis"), plan.grid.items(), strict=False):
        axes[axis] = style.named_axis([f"{step:g}" for step in steps]) | style.titled(
            PARAMETER_NAMES[parameter]
        )
    reading = f"Stronger colour is {'better' if key == SCORE else 'more'}."
    if near:
        reading += " ★ has the best score; framed cells are within one standard error of it."
    return style.chart(
        name,
        reading,
        [cells],
        sweep_table(sweep, weights),
        70 + max(52 * len(numbers), 70) if len(numbers) <= 8 else 520,
        annotations=labels,
        shapes=[_frame(*places[number]) for number in near],
        plot_bgcolor=style.PANEL,
        **axes,
    )


def paths_chart(
    sweep: Sweep, paths: pd.DataFrame, parameter: str, cells: list[int], normalised: bool
) -> Chart:
    steps, x = [sweep.plan.cells[number][parameter] for number in cells], np.arange(len(cells))
    labels = style.distinct_labels(style.term_labels(paths.columns), style.TERM_WIDTH)
    traces: list[Spec] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": x,
            "y": values,
            "name": style.escaped(label),
            "line": {"color": colour, "width": 2},
            "marker": {"symbol": symbol, "size": 6},
            "hovertemplate": f"{style.escaped(term)}<br>%{{y:.3~g}}<extra></extra>",
        }
        for symbol, (term, label, values, colour) in enumerate(
            zip(paths, labels, paths.to_numpy().T, style.SERIES, strict=False)
        )
    ]
    if changes := sign_changes(paths):
        ends = [(a, b, paths.iat[a, column], paths.iat[b, column]) for column, a, b in changes]
        crossings = [a + (b - a) * before / (before - after) for a, b, before, after in ends]
        marker = {"symbol": "circle-open", "size": 13, "line": {"width": 2}}
        marker["color"] = [style.SERIES[column] for column, _, _ in changes]
        marks = {
            "type": "scatter",
            "mode": "markers",
            "x": crossings,
            "y": [0] * len(changes),
            "marker": marker,
        }
        traces.append(marks | {"name": "sign change", "hoverinfo": "name"})
    scores = sweep.scores.iloc[cells]
    score_name = METRIC_NAMES.get(sweep.metric, "Score")
    beneath = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": x,
        "y": scores.score.to_numpy(),
        "yaxis": "y2",
    }
    beneath |= {
        "error_y": {"array": scores.score_std.to_numpy(), "thickness": 1},
        "line": {"color": style.NEUTRAL},
    }
    traces.append(beneath | {"showlegend": False, "hovertemplate": "%{y:.4~g}<extra></extra>"})
    table = paths.copy()
    table.insert(0, score_name, scores.score.to_numpy(), allow_duplicates=True)
    table.insert(0, PARAMETER_NAMES[parameter], steps, allow_duplicates=True)
    return style.chart(
        f"Leading terms as {PARAMETER_NAMES[parameter]} changes",
        "A level line is a term that does not depend on the setting. Rings mark changes of sign. "
        "The score is beneath, with its spread over the folds.",
        traces,
        table,
        540,
        xaxis=style.named_axis([f"{step:g}" for step in steps])
        | style.titled(PARAMETER_NAMES[parameter])
        | {"anchor": "y2"},
        yaxis=style.titled("weight / the largest weight" if normalised else "weight")
        | {"domain": [0.3, 1], "zeroline": True},
        yaxis2=style.titled(score_name, wrap_at=14) | {"domain": [0, 0.22], "nticks": 4},
        **style.legend_below(),
    )


def _short(value: float, key: str, metric: str) -> str:
    if key == SCORE and metric in LOWER_IS_BETTER:
        return f"{value:{score_style(metric)}}"
    if key == SERIES_FIT and value < 0:
        return "below 0"
    if key.startswith("share"):
        return f"{value:.0%}"
    return f"{value:,.0f}" if key == VECTORS else f"{value:.3f}" if abs(value) < 10 else f"{value:.4g}"


def _frame(x: int, y: int) -> Spec:
    corners = {"x0": x - 0.47, "x1": x + 0.47, "y0": y - 0.45, "y1": y + 0.45}
    return corners | {"type": "rect", "line": {"color": style.GOOD, "width": 2.5}}
