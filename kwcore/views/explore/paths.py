"""How the leading weights move along one parameter of a sweep."""

import numpy as np
import pandas as pd

from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_plan import PARAMETER_NAMES
from kwcore.analysis.search.sweep_views import cell_name, cells_along
from kwcore.analysis.search.sweep_weights import SweepWeights, sign_changes
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.space.arrays import Ints
from kwcore.views.charts.matrices import term_heatmap
from kwcore.views.explore.curves import curves_along
from kwcore.views.explore.grid import series_warnings
from kwcore.views.parts import palette, style
from kwcore.views.parts.evidence import Cells, Terms, overall
from kwcore.views.parts.section import Beside, Caution, Notice, Part, Plot, Section
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.shared.sides import run_sides
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun

# Each path is named in the legend. No class is in this picture.
_COLOURS = [palette.SIZE, palette.NEUTRAL, *list(palette.CLASS_COLOURS.values())[::-1]]


def weight_paths(opened: OpenRun, sweep: Sweep, weights: SweepWeights) -> Section:
    params = opened.params
    through, along = link_choices.sweep_cell(sweep).read(params), link_choices.sweep_axis(sweep).read(params)
    cells, normalised = cells_along(sweep.plan, along, through), link_choices.PATH_SCALE.read(params)
    yield overall(map(Caution, series_warnings(weights, cells)))
    lines = weights.paths(cells, normalised, link_choices.PATH_TERMS.read(params))
    slide: Part = Notice(sweep.failures[through] or "This cell has no weights yet. Move a slider.")
    if own := weights.cells.get(through):
        title = f"Weights at {cell_name(sweep.plan, through)}"
        slide = Cells(
            own.heatmap, lambda some: Plot(term_heatmap(some, run_sides(opened), title=title), "slide")
        )

    def draw(terms: Ints) -> Plot:
        return Plot(paths_chart(sweep, lines.iloc[:, terms], along, cells, normalised), "paths")

    yield curves_along(opened, sweep, weights, along, through)
    yield Beside("paths", Terms(np.arange(lines.shape[1]), draw, lambda: lines.columns), slide)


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
            zip(paths, labels, paths.to_numpy().T, _COLOURS, strict=False)
        )
    ]
    if changes := sign_changes(paths):
        ends = [(a, b, paths.iat[a, column], paths.iat[b, column]) for column, a, b in changes]
        crossings = [a + (b - a) * before / (before - after) for a, b, before, after in ends]
        marker = {"symbol": "circle-open", "size": 13, "line": {"width": 2}}
        marker["color"] = [_COLOURS[column] for column, _, _ in changes]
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
        "line": {"color": palette.NEUTRAL},
    }
    traces.append(beneath | {"showlegend": False, "hovertemplate": "%{y:.4~g}<extra></extra>"})
    table = paths.copy()
    table.insert(0, score_name, scores.score.to_numpy(), allow_duplicates=True)
    table.insert(0, PARAMETER_NAMES[parameter], steps, allow_duplicates=True)
    return style.chart(
        f"{_turning(len({column for column, _, _ in changes}))} as {PARAMETER_NAMES[parameter]} grows",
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


def _turning(count: int) -> str:
    if not count:
        return "The leading terms keep their signs"
    return f"{count} of the leading terms {'changes' if count == 1 else 'change'} sign"
