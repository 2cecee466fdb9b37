"""Heatmaps with a feature on each axis."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kwcore.analysis.terms.heatmaps import Heatmap
from kwcore.space.arrays import Floats, Mask
from kwcore.space.terms import term_name
from kwcore.views.charts.bars import led_by
from kwcore.views.parts import palette, style
from kwcore.views.parts.digits import compact
from kwcore.views.parts.palette import UP_AND_DOWN, Poles
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import Sides

FADED = 0.3
_GREY = palette.tint(palette.NEUTRAL, 0.25)
_UNMEASURED = {"automargin": False, "ticklabeloverflow": "allow"}
# Up to this many lines every cell has room for its number; up to the second, the large ones have.
ALL_PRINTED, SOME_PRINTED = 12, 22
_LARGE = 0.35
# Of the strongest column. A finer scale would make a faint pair look strong.
_SMALLEST_REACH = 0.25
NONE_FOUND = ": none found in the data"
_OUTLINED = " Outlined: found in the data."
_UNSIGNED = {
    "gathered": "Each cell gathers all terms that hold both; stronger colour is more.",
    "sizes": "Stronger colour is more. A blank pair adds nothing beyond its two curves.",
}


def term_heatmap(
    heatmap: Heatmap,
    sides: Sides,
    found: Mask | None = None,
    limit: float | None = None,
    title: str | None = None,
    faded: bool = False,
    reading: str | None = None,
) -> Chart:
    """`found` is None until the pairs are tested. `limit` fixes the colour scale, to compare heatmaps."""
    names, measure, signed = heatmap.names, heatmap.measure, heatmap.kind in ("pairs", "slice")
    suffix = "" if heatmap.third is None else f" × {heatmap.third}"
    blank = heatmap.greyed | np.isnan(heatmap.values)
    values, labels = np.where(blank, np.nan, heatmap.values), _pair_labels(names, suffix)
    merged = np.isin(np.arange(len(names)), heatmap.merged)
    sized, reach = merged[:, None] | merged, limit or style.largest_size(values)
    if heatmap.kind == "sizes" and heatmap.alone is not None and limit is None:
        reach = max(reach, _SMALLEST_REACH * heatmap.alone.max())
    reading = reading or (sides.colours if signed else _UNSIGNED[heatmap.kind])
    traces = [cell_trace(np.where(sized, np.nan, values), labels, measure)]
    # Sizes share the page with their curves, and have less room for names.
    layout = matrix_axes(names, names, top_width=18 if heatmap.kind == "sizes" else style.LABEL_WIDTH)
    layout["coloraxis"] = style.colour_axis(reach, signed, poles=sides.poles)
    layout["coloraxis"]["showscale"] = bool(np.nan_to_num(values).any())
    if merged.any():
        traces.append(cell_trace(np.where(sized, values, np.nan), labels, f"{measure} of all levels, size"))
        traces[-1]["coloraxis"] = "coloraxis2"
        layout["coloraxis2"] = style.colour_axis(reach, signed=False) | {"showscale": False}
        reading += " Purple, ±: depends on the level."
    if heatmap.alone is not None and title is None:
        colours = np.where(merged | (not signed), palette.SIZE, sides.poles.of(heatmap.alone)).tolist()
        traces.append(_side_bars(heatmap, colours, merged, suffix))
        layout |= _side_axes(heatmap, layout, values)
    traces = [trace | {"opacity": FADED} for trace in traces] if faded else traces
    if blank.any():
        traces.append(grey_trace(blank))
        reading += " Grey: beyond the cut." * bool(np.isnan(heatmap.values).any())
    if len(names) <= (SOME_PRINTED if title is None else ALL_PRINTED * 2 // 3):
        printed = np.where(values < reach / 20, np.nan, values) if heatmap.kind == "sizes" else values
        traces.append(number_trace(printed, reach, len(names) > ALL_PRINTED, sized))
    if found is not None and found.any():
        traces.append(_outlines(found))
        reading += _OUTLINED
    if heatmap.kind == "sizes" and not np.nan_to_num(values).any():
        middle = (len(names) - 1) / 2
        label = style.cell_label(0, 0, "This model uses<br>no pair of these") | {
            "x": 1.4 * middle,
            "y": 0.4 * middle,
        }
        layout["annotations"] = [*layout.get("annotations", ()), label]
    is_wide = title is None and heatmap.kind != "sizes"
    heading = title or _heading(heatmap, values, found)
    return style.chart(heading, reading, traces, heatmap.frame(), _height(names), wide=is_wide, **layout)


def _heading(heatmap: Heatmap, values: Floats, found: Mask | None) -> str:
    """What is drawn, and the pair that leads, unless the tests did not find it in the data."""
    each = "all terms with each pair" if heatmap.kind == "gathered" else "each pair"
    topic = f"{heatmap.measure.capitalize()} of {each}{f' × {heatmap.third}' if heatmap.third else ''}"
    if heatmap.kind == "sizes" and not np.nan_to_num(values).any():
        alone = np.zeros(len(heatmap.names)) if heatmap.alone is None else heatmap.alone
        return led_by(f"{heatmap.measure.capitalize()} of each column and pair", heatmap.names, alone)
    if found is not None and not found.any() and heatmap.kind != "gathered":
        return topic + NONE_FOUND
    rows, columns = np.triu_indices(len(heatmap.names))
    pairs = [term_name(heatmap.names[line] for line in cell) for cell in zip(rows, columns, strict=True)]
    sizes = np.abs(np.nan_to_num(values[rows, columns]))
    may_be_noise = found is not None and not found[rows, columns][sizes.argmax()]
    return topic if may_be_noise else led_by(topic, pairs, sizes)


def column_matrix(
    matrix: pd.DataFrame,
    title: str,
    reading: str,
    what: str,
    poles: Poles | None,
    found: Sequence[tuple[str, str]] = (),
) -> Chart:
    """A value for each pair of different columns. Without `poles`, the values are sizes."""
    names = tuple(matrix.columns)
    diagonal = np.eye(len(names), dtype=bool)
    values = np.where(diagonal, np.nan, matrix.to_numpy())
    traces = [cell_trace(values, _pair_labels(names, ""), what), grey_trace(diagonal)]
    if (marked := np.array([[(a, b) in found or (b, a) in found for a in names] for b in names])).any():
        traces.append(_outlines(marked))
        reading += _OUTLINED
    table = matrix.reset_index(names="(column)", allow_duplicates=True)
    colours = style.colour_axis(style.largest_size(values), poles is not None, poles=poles or UP_AND_DOWN)
    return style.chart(
        title, reading, traces, table, _height(names), coloraxis=colours, **matrix_axes(names, names)
    )


def _height(names: Sequence[str]) -> int:
    return max(min(44 * len(names), 340), 220, min(20 * len(names), 480), 12 * len(names))


def matrix_axes(
    top: Sequence[str],
    left: Sequence[str],
    width: int = style.LABEL_WIDTH,
    room_across: int = 280,
    top_width: int = style.LABEL_WIDTH,
) -> Spec:
    """The margins are set here because plotly's own search for them triples the time of a redraw."""
    across, down = style.named_axis(top, width=top_width), style.named_axis(left, reverse=True, width=width)
    room = style.label_room(across)
    angle = 0 if len(top) * room <= room_across else 30 if len(top) <= 12 else 45 if len(top) <= 30 else 90
    above = int(room * np.sin(np.radians(angle))) if angle else 22
    overhang = style.label_room(across | {"ticktext": across["ticktext"][-1:]}) * np.cos(np.radians(angle))
    margin = {
        "l": style.label_room(down),
        "r": max(int(overhang) - 15, 62),
        "b": 10,
        "pad": 2,
        "autoexpand": False,
    }
    axes = {"xaxis": across | _UNMEASURED | {"tickangle": -angle, "side": "top"}, "yaxis": down | _UNMEASURED}
    return axes | {"margin": margin, "headroom": above, "plot_bgcolor": palette.PANEL}


def _pair_labels(names: Sequence[str], suffix: str) -> list[list[str]]:
    safe, ending = [style.escaped(style.shortened(name, 80)) for name in names], style.escaped(suffix)
    return [
        [f"{a}²{ending}" if i == j else f"{a} × {b}{ending}" for j, b in enumerate(safe)]
        for i, a in enumerate(safe)
    ]


def cell_trace(values: Floats, labels: list[list[str]], what: str) -> Spec:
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


def grey_trace(where: Mask) -> Spec:
    scale = [(0, _GREY), (1, _GREY)]
    cells = {"type": "heatmap", "z": np.where(where, 1, np.nan).astype(np.float32), "xgap": 1, "ygap": 1}
    return cells | {"colorscale": scale, "showscale": False, "hoverinfo": "skip"}


def _printed(values: Floats, reach: float, either_way: Mask) -> list[str]:
    """All to the same place. The sign tells a size from a signed value where the colours cannot."""
    return [
        f"{'±' if either else ''}{compact(value, reach)}"
        for value, either in zip(values, either_way, strict=True)
    ]


def number_trace(values: Floats, reach: float, only_large: bool, either_way: Mask | None = None) -> Spec:
    shown = np.abs(values) >= (_LARGE * reach if only_large else 0)
    rows, columns = np.nonzero(shown)
    texts = _printed(values[shown], reach, (~shown if either_way is None else either_way)[shown])
    points = {"type": "scatter", "mode": "text", "x": columns, "y": rows, "hoverinfo": "skip"}
    return points | {"text": texts, "textfont": {"size": style.SMALL if only_large else style.TEXT}}


def _outlines(found: Mask) -> Spec:
    """A box just inside each cell, so that neighbours stay apart."""
    rows, columns = np.nonzero(found)
    x = (columns[:, None] + 0.46 * np.array([-1, 1, 1, -1, -1, np.nan])).ravel()
    y = (rows[:, None] + 0.43 * np.array([-1, -1, 1, 1, -1, np.nan])).ravel()
    line = {"line": {"color": palette.INK, "width": 1.5}, "hoverinfo": "skip", "name": "found"}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y} | line


def _side_bars(heatmap: Heatmap, colours: list[str], merged: Mask, suffix: str) -> Spec:
    """All bars start at the names, so that their lengths compare; colour and number give the sign."""
    assert heatmap.alone is not None
    return {
        "type": "bar",
        "orientation": "h",
        "x": np.abs(heatmap.alone),
        "y": np.arange(len(heatmap.names)),
        "xaxis": "x2",
        "marker": {"color": colours},
        "text": _printed(heatmap.alone, style.largest_size(heatmap.alone), merged),
        "textposition": "outside",
        "textfont": {"size": style.TEXT if len(heatmap.names) <= ALL_PRINTED else style.SMALL},
        "constraintext": "none",
        "cliponaxis": False,
        "customdata": heatmap.alone,
        "hovertext": [style.escaped(name + suffix) for name in heatmap.names],
        "hovertemplate": f"%{{hovertext}}<br>{heatmap.measure} %{{customdata:.3~g}}<extra></extra>",
    }


def _side_axes(heatmap: Heatmap, layout: Spec, cells: Floats) -> Spec:
    """The bars stand between the names and the cells."""
    assert heatmap.alone is not None
    # Never a finer scale than the cells', which would blow noise up into long bars.
    reach = 1.5 * style.largest_size(np.r_[heatmap.alone, cells.ravel()])
    room = 0.25 if heatmap.kind == "sizes" else 0.19
    side = {"domain": [0, room], "anchor": "y", "range": [0, reach], "fixedrange": True, "visible": False}
    place = {"x": 0, "y": 1, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    label = style.escaped(style.shortened("On its own" if heatmap.third is None else heatmap.side_label, 18))
    return {
        "xaxis": layout["xaxis"] | {"domain": [room + 0.015, 1]},
        "xaxis2": side | _UNMEASURED,
        "yaxis": layout["yaxis"] | {"anchor": "x2"},
        "annotations": [
            place | {"text": f"<b>{label}</b>", "showarrow": False, "font": {"size": style.TEXT}}
        ],
    }
