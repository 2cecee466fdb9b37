"""Heatmaps with a feature on each axis."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kwcore.analysis.terms.compare import Comparison
from kwcore.analysis.terms.heatmaps import Heatmap
from kwcore.figures import style
from kwcore.figures.style import Chart, Spec
from kwcore.sentences.words import Sides
from kwcore.space.arrays import Floats, Mask

_UNMEASURED = {"automargin": False, "ticklabeloverflow": "allow"}


def term_heatmap(
    heatmap: Heatmap, sides: Sides, limit: float | None = None, title: str | None = None
) -> Chart:
    """`limit` fixes the colour scale, so that heatmaps can be compared."""
    names, measure, signed = heatmap.names, heatmap.measure, heatmap.kind != "gathered"
    suffix = "" if heatmap.third is None else f" × {heatmap.third}"
    blank = heatmap.greyed | np.isnan(heatmap.values)
    values, labels = np.where(blank, np.nan, heatmap.values), _pair_labels(names, suffix)
    reading = f"{sides.colours} The diagonal holds the squares."
    if not signed:
        reading = (
            f"The root sum of squares of the {measure}s of all terms that hold both; stronger colour is more."
        )
    traces = [_cells(values, labels, measure)]
    if blank.any():
        traces.append(_grey(blank))
        reading += (
            " Grey: beyond the cut." if np.isnan(heatmap.values).any() else " Grey: levels of one column."
        )
    layout = _square_axes(names) | {
        "coloraxis": style.colour_axis(limit or style.largest_size(values), signed)
    }
    if heatmap.alone is not None and limit is None:
        traces.append(_side_bars(heatmap, suffix))
        layout["xaxis"]["domain"] = [0, 0.85]
        # Never a finer scale than the cells', which would blow noise up into long bars.
        reach = 1.05 * style.largest_size(heatmap.alone, values)
        side = {"domain": [0.87, 1], "anchor": "y", "range": [-reach, reach], "fixedrange": True}
        tick = float(f"{0.7 * reach:.1g}")
        side["tickvals"] = [-tick, tick]
        layout["xaxis2"] = (
            side
            | _UNMEASURED
            | {
                "tickfont": {"size": 10},
                "zeroline": True,
                "showgrid": False,
                "tickangle": -90,
            }
        )
        layout["annotations"] = [_above(0.935, style.escaped(style.shortened(heatmap.side_label, 14)))]
        reading += f" Bars: each feature {heatmap.side_label}, on a scale of their own."
    of = {"pairs": "each pair", "slice": f"each pair{suffix}", "gathered": "all terms with each pair"}[
        heatmap.kind
    ]
    heading = title or f"{measure.capitalize()} of {of}"
    return style.chart(heading, reading, traces, heatmap.frame(), _height(names), headroom=14, **layout)


def column_matrix(matrix: pd.DataFrame, title: str, reading: str, what: str, signed: bool) -> Chart:
    """A value for each pair of different columns."""
    names = tuple(matrix.columns)
    diagonal = np.eye(len(names), dtype=bool)
    values = np.where(diagonal, np.nan, matrix.to_numpy())
    traces = [_cells(values, _pair_labels(names, ""), what), _grey(diagonal)]
    table = matrix.reset_index(names="(column)", allow_duplicates=True)
    colours = style.colour_axis(style.largest_size(values), signed)
    return style.chart(
        title, reading, traces, table, _height(names), coloraxis=colours, **_square_axes(names)
    )


def _height(names: Sequence[str]) -> int:
    side = min(max(44 * len(names), 260), 450 if len(names) <= 30 else 660)
    return side + int(_square_axes(names)["margin"]["b"])


def _square_axes(names: Sequence[str]) -> Spec:
    """The margins are set here because plotly's own search for them triples the time of a redraw."""
    across, down = style.named_axis(names), style.named_axis(names, reverse=True)
    room = style.label_room(down)
    angle = 0 if len(names) * room <= 280 else -45 if len(names) <= 14 else -90
    below = {0: 40, -45: int(0.72 * room) + 18, -90: room}[angle]
    margin = {"l": room, "r": 62, "b": max(below, 40), "pad": 2, "autoexpand": False}
    axes = {"xaxis": across | _UNMEASURED | {"tickangle": angle}, "yaxis": down | _UNMEASURED}
    return axes | {"margin": margin, "plot_bgcolor": style.PANEL}


def _pair_labels(names: Sequence[str], suffix: str) -> list[list[str]]:
    safe, ending = [style.escaped(style.shortened(name, 80)) for name in names], style.escaped(suffix)
    return [
        [f"{a}²{ending}" if i == j else f"{a} × {b}{ending}" for j, b in enumerate(safe)]
        for i, a in enumerate(safe)
    ]


def _cells(values: Floats, labels: list[list[str]], what: str) -> Spec:
    return {
        "type": "heatmap",
        "z": values,
        "text": labels,
        "coloraxis": "coloraxis",
        "hovertemplate": f"%{{text}}<br>{what} %{{z:.3~g}}<extra></extra>",
        "hoverongaps": False,
        "xgap": 1,
        "ygap": 1,
    }


def _grey(where: Mask) -> Spec:
    scale = [(0, style.GREYED), (1, style.GREYED)]
    cells = {"type": "heatmap", "z": np.where(where, 1, np.nan).astype(np.float32), "xgap": 1, "ygap": 1}
    return cells | {"colorscale": scale, "showscale": False, "hoverinfo": "skip"}


def _side_bars(heatmap: Heatmap, suffix: str) -> Spec:
    assert heatmap.alone is not None
    return {
        "type": "bar",
        "orientation": "h",
        "x": heatmap.alone,
        "y": np.arange(len(heatmap.names)),
        "xaxis": "x2",
        "marker": {"color": style.signed_colours(heatmap.alone)},
        "hovertext": [style.escaped(name + suffix) for name in heatmap.names],
        "hovertemplate": f"%{{hovertext}}<br>{heatmap.measure} %{{x:.3~g}}<extra></extra>",
    }


def _above(x: float, text: str) -> Spec:
    place = {"x": x, "y": 1, "xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom"}
    return place | {"text": text, "showarrow": False, "font": {"size": 11, "color": style.NEUTRAL}}


def strength_matrix(strengths: pd.DataFrame) -> Chart:
    reading = "How far the two together move the model's value beyond their separate effects, in any shape."
    return column_matrix(strengths, "Strength of each pair", reading, "strength", signed=False)


def shapley_matrix(pairs: pd.DataFrame, sides: Sides) -> Chart:
    reading = f"What each pair adds for this row beyond its two columns alone. {sides.colours}"
    return column_matrix(pairs, "Pairs at work in this row", reading, "pair index", signed=True)


def compared_heatmaps(comparison: Comparison, sides: Sides, other_sides: Sides) -> list[Chart]:
    """Both heatmaps and, where it has a meaning, their difference, all on one colour scale."""
    maps = [("This run", comparison.first, sides), ("The other run", comparison.second, other_sides)]
    if comparison.difference is not None:
        maps.append(("The other run less this one", comparison.difference, sides))
    limit = style.largest_size(*(np.where(each.greyed, np.nan, each.values) for _, each, _ in maps))
    return [term_heatmap(each, own, limit=limit, title=f"{name}: {each.measure}") for name, each, own in maps]
