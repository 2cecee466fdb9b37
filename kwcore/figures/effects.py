"""What one or two columns do to the model's value, in the data's own units."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kwcore.analysis.effects.pair_detail import Surface
from kwcore.analysis.effects.strengths import Curve
from kwcore.figures import style
from kwcore.figures.bars import MAX_BARS
from kwcore.figures.points import row_traces
from kwcore.figures.style import Chart, Spec
from kwcore.model.model import ClassPair
from kwcore.sentences.words import Sides, unmarked
from kwcore.space.arrays import Floats

MAX_CURVES = 12
_CURVES_ACROSS = 3


def strongest_curves(curves: Sequence[Curve]) -> list[Curve]:
    return sorted(curves, key=lambda curve: -curve.strength)[:MAX_CURVES]


def curves_chart(curves: Sequence[Curve], sides: Sides, title: str = "Each column's own effect") -> Chart:
    across = min(_CURVES_ACROSS, len(curves))
    down = math.ceil(len(curves) / across)
    step = 205 + 45 * any(_has_levels(curve.grid) for curve in curves)
    reach = 1.1 * style.largest_size(*(curve.values for curve in curves))
    traces, layout, names = [], {}, []
    for place, curve in enumerate(curves):
        row, column = divmod(place, across)
        key, top = str(place + 1) if place else "", 1 - row / down
        left, right = (column + 0.04) / across, (column + 0.96) / across
        trace: Spec = {
            "type": "scatter",
            "mode": "lines",
            "x": curve.grid,
            "line": {"color": style.SIZE, "width": 2.5},
        }
        axis: Spec = {"nticks": 7, "zeroline": False}
        if _has_levels(curve.grid):
            trace = {"type": "bar", "x": np.arange(len(curve.grid)), "marker": {"color": style.SIZE}}
            axis = style.named_axis(list(curve.grid), width=14) | {"tickangle": -40}
        traces.append(trace | {"y": curve.values, "xaxis": f"x{key}", "yaxis": f"y{key}"})
        traces[-1]["hovertemplate"] = "%{x}: %{y:.3~g}<extra></extra>"
        small = {"tickfont": {"size": 10}, "fixedrange": True}
        layout[f"xaxis{key}"] = (
            axis | small | {"domain": [left, right], "anchor": f"y{key}", "automargin": False}
        )
        domain = [top - 160 / step / down, top - 24 / step / down]
        layout[f"yaxis{key}"] = small | {"domain": domain, "anchor": f"x{key}", "range": [-reach, reach]}
        layout[f"yaxis{key}"] |= {"showticklabels": column == 0, "zeroline": True, "nticks": 5}
        name = style.cell_label(0, 0, style.escaped(style.shortened(curve.column, 30 if across < 3 else 26)))
        names.append(name | {"x": left, "y": domain[1], "xref": "paper", "yref": "paper"})
        names[-1] |= {"xanchor": "left", "yanchor": "bottom"}
    parts = [
        pd.DataFrame({"column": each.column, "value": list(each.grid), "effect": each.values})
        for each in curves
    ]
    reading = unmarked(f"With the other columns averaged out, on one scale. Up is {sides.toward(1)}.")
    return style.chart(title, reading, traces, pd.concat(parts), step * down, annotations=names, **layout)


def surface_chart(
    surface: Surface,
    sides: Sides,
    pure: bool,
    rows: tuple[pd.Series, pd.Series, pd.Series | None] | None = None,
    classes: ClassPair = None,
) -> Chart:
    """The joint effect around its average, or with `pure` what is left of it without the two own effects."""
    values, middle = (surface.interaction, 0.0) if pure else (surface.joint, surface.level)
    # A floor under the scale keeps the rounding noise of an additive model from looking like a pattern.
    reach = max(style.largest_size(values - middle), 1e-6 * style.largest_size(surface.joint))
    (x, across), (y, up) = _axis(surface.x, surface.first), _axis(surface.y, surface.second)
    traces: list[Spec] = [{"type": "heatmap", "x": x, "y": y, "z": values, "coloraxis": "coloraxis"}]
    traces[0]["hovertemplate"] = f"%{{x}}, %{{y}}<br>%{{z:{style.number_format(values)}}}<extra></extra>"
    if rows is not None:
        traces[0]["opacity"] = 0.7
        random = np.random.default_rng(0)
        placed = [
            _positions(column, grid, random)
            for column, grid in zip(rows, (surface.x, surface.y), strict=False)
        ]
        traces += row_traces(placed[0], placed[1], rows[2], classes, 5)
    title, reading = (
        "The pair's joint effect",
        "The model's value around its average, other columns averaged out.",
    )
    if pure:
        title, reading = (
            "The pure interaction",
            "The joint effect less each column's own, on a scale of its own.",
        )
    reading += f" {sides.colours}"
    table = pd.DataFrame(values, index=list(surface.y), columns=list(surface.x))
    table = table.reset_index(names=surface.second, allow_duplicates=True)
    colours = style.colour_axis(reach, middle=middle)
    layout = {"xaxis": across, "yaxis": up, "coloraxis": colours, "plot_bgcolor": style.PANEL}
    return style.chart(title, reading, traces, table, 380, **layout, **style.legend_below())


def own_effects_of(surface: Surface) -> list[Curve]:
    own = (
        (surface.first, surface.x, surface.first_effect),
        (surface.second, surface.y, surface.second_effect),
    )
    return [Curve(column, grid, values, float(np.std(values))) for column, grid, values in own]


def summary_chart(values: pd.DataFrame, columns: Mapping[str, pd.Series], sides: Sides) -> Chart:
    """A point for each row and column, more strongly coloured where the row's own value is high."""
    order = values.abs().mean().sort_values(ascending=False).index[:MAX_BARS]
    random, traces = np.random.default_rng(0), []
    for place, name in enumerate(order):
        own = columns[name]
        marker: Spec = {"size": 6, "color": style.NEUTRAL, "opacity": 0.6}
        if pd.api.types.is_float_dtype(own):
            marker = {"size": 6, "color": own.rank(pct=True).to_numpy(), "cmin": 0, "cmax": 1}
            marker |= {"colorscale": style.SEQUENTIAL, "line": {"width": 0.7, "color": style.SIZE}}
        trace = {"type": "scatter", "mode": "markers", "x": values[name].to_numpy(), "marker": marker}
        trace |= {
            "y": place + random.uniform(-0.28, 0.28, len(values)),
            "hovertext": list(map(style.escaped, own)),
        }
        traces.append(trace | {"hovertemplate": "at %{hovertext}: %{x:.3~g}<extra></extra>"})
    reading = (
        f"A point is one row's Shapley value; right is {sides.toward(1)}. Strong violet is a high value "
    )
    reading += "in that column, faint is a low one; grey is a category."
    axes = {
        "xaxis": style.titled("Shapley value") | {"zeroline": True},
        "yaxis": style.named_axis(order, True, 32),
    }
    return style.chart(
        f"Shapley values of {len(values)} rows",
        unmarked(reading),
        traces,
        values,
        70 + 28 * len(order),
        **axes,
    )


def _has_levels(grid: Any) -> bool:
    return isinstance(grid[0], str)


def _axis(grid: Any, name: str) -> tuple[Floats, Spec]:
    if _has_levels(grid):
        return np.arange(len(grid), dtype=np.float64), style.named_axis(grid, width=18) | style.titled(name)
    return np.asarray(grid), style.titled(name) | {
        "showgrid": False,
        "zeroline": False,
        "range": style.outer_range(grid),
    }


def _positions(values: pd.Series, grid: Any, random: np.random.Generator) -> Floats:
    if not _has_levels(grid):
        return np.asarray(values, dtype=np.float64)
    codes = pd.Index(list(grid)).get_indexer(values.astype(object))
    return np.where(codes < 0, np.nan, codes + random.uniform(-0.35, 0.35, len(codes)))
