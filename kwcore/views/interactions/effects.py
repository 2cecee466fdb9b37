"""What each column does to the model's value, in the data's own units."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.effects.local_effects import observed_effects
from kwcore.views.parts import palette, style
from kwcore.views.parts.evidence import Series
from kwcore.views.parts.section import Plot, Section, wait
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import Sides, unmarked
from kwcore.views.shared.curves import model_curves
from kwcore.views.shared.sides import run_sides
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result

MAX_CURVES = 12
_CURVES_ACROSS = 3


def own_effects(
    opened: OpenRun, columns: tuple[str, ...], width: int | None = None, key: str = "own-effects"
) -> Section:
    if opened.model.kernel.is_learned:
        yield model_curves(opened, columns, key)
        return
    table = yield from wait(column_effects(opened, columns), "Working out each column's effect")
    yield Series(table, lambda lines: Plot(effects_chart(lines, run_sides(opened), columns), key, width))


@result("classes")
def column_effects(opened: OpenRun, columns: tuple[str, ...]) -> Work[pd.DataFrame]:
    return Work(partial(observed_effects, opened.model, opened.sample[0], opened.classes, columns))


def largest_effects(effects: pd.DataFrame) -> list[str]:
    """The columns whose effects vary most over the rows."""
    sizes = (effects.effect**2 * effects.rows).groupby(effects.column, sort=False).sum()
    return list(sizes.nlargest(MAX_CURVES).index)


def effects_chart(effects: pd.DataFrame, sides: Sides, columns: Sequence[str] | None = None) -> Chart:
    """A panel for each of `columns`: its effect, what was observed, and beneath them the number of rows."""
    by_column = dict(list(effects.groupby("column", sort=False)))
    curves = [by_column[name] for name in columns or largest_effects(effects) if name in by_column]
    across, shown = min(_CURVES_ACROSS, len(curves)), pd.concat(curves)
    down = math.ceil(len(curves) / across)
    step = 235 + 45 * any(isinstance(curve.value.iloc[0], str) for curve in curves)
    reach, reading = 1.1 * style.largest_size(shown.effect), f"Purple is the model; up is {sides.toward(1)}."
    observed_axis: Spec = {}
    if "observed" in shown:
        reading += f" Dots are the {'mean' if sides.is_regression else 'share'} in the data (right scale)."
        observed_axis = {"range": [0, 1.08 * shown.observed.max()], "tickformat": ".0%"}
        if sides.is_regression:
            mean = np.average(shown.observed, weights=shown.rows)
            reach = max(reach, 1.1 * style.largest_size(shown.observed - mean))
            observed_axis = {"range": [mean - reach, mean + reach]}
    traces: list[Spec] = []
    layout, names = {}, []
    small = {"tickfont": {"size": style.SMALL}, "fixedrange": True, "nticks": 5}
    for place, curve in enumerate(curves):
        row, column = divmod(place, across)
        top, left, right = 1 - row / down, (column + 0.04) / across, (column + 0.96) / across
        x, y, beside, beneath = (str(number) if number > 1 else "" for number in _axis_numbers(place))
        is_levels = isinstance((values := list(curve.value))[0], str)
        at = {"x": np.arange(len(curve)) if is_levels else np.array(values), "xaxis": f"x{x}"}
        axis = style.named_axis(values, width=14) | {"tickangle": -30} if is_levels else {"zeroline": False}
        layout[f"xaxis{x}"] = (
            axis | small | {"domain": [left, right], "anchor": f"y{beneath}", "automargin": False}
        )
        heights = [top - pixels / step / down for pixels in (190, 166, 162, 24)]
        layout[f"yaxis{y}"] = small | {"domain": heights[2:], "anchor": f"x{x}", "range": [-reach, reach]}
        layout[f"yaxis{y}"] |= {"showticklabels": column == 0, "zeroline": True}
        layout[f"yaxis{beneath}"] = {"domain": heights[:2], "visible": False, "fixedrange": True}
        traces.append(at | _effect_trace(curve, is_levels) | {"yaxis": f"y{y}"})
        traces.append(at | _rows_trace(curve, is_levels) | {"yaxis": f"y{beneath}"})
        if "observed" in curve:
            layout[f"yaxis{beside}"] = small | observed_axis | {"overlaying": f"y{y}", "anchor": f"x{x}"}
            layout[f"yaxis{beside}"] |= {"side": "right", "showticklabels": column == across - 1}
            layout[f"yaxis{beside}"] |= {"showgrid": False, "zeroline": False, "tickmode": "auto"}
            traces.append(at | _observed_trace(curve, sides) | {"yaxis": f"y{beside}"})
        name = style.cell_label(0, 0, style.escaped(style.shortened(curve.column.iloc[0], 34)))
        names.append(name | {"x": left, "y": heights[3], "xref": "paper", "yref": "paper"})
        names[-1] |= {"xanchor": "left", "yanchor": "bottom"}
    reading = unmarked(f"{reading} Grey bars count the rows.")
    return style.chart(
        "Each column's own effect", reading, traces, shown, step * down, annotations=names, **layout
    )


def _axis_numbers(panel: int) -> tuple[int, ...]:
    """One axis across; then those of the effect, the observed values and the rows."""
    return panel + 1, 3 * panel + 1, 3 * panel + 2, 3 * panel + 3


def _effect_trace(curve: pd.DataFrame, is_levels: bool) -> Spec:
    trace: Spec = {"type": "scatter", "mode": "lines", "line": {"color": palette.SIZE, "width": 2.5}}
    if is_levels:
        trace = {"type": "bar", "marker": {"color": palette.SIZE}, "width": 0.55}
    return trace | {"y": curve.effect.to_numpy(), "hovertemplate": "%{x}: %{y:+.3~g}<extra></extra>"}


def _observed_trace(curve: pd.DataFrame, sides: Sides) -> Spec:
    number = style.number_format(curve.observed) if sides.is_regression else ".0%"
    marker = {"color": palette.INK, "size": 3 + 6 * np.sqrt(curve.rows / curve.rows.max()).to_numpy()}
    hover = {"hovertemplate": f"%{{x}}: %{{y:{number}}} in the data<extra></extra>"}
    return {"type": "scatter", "mode": "markers", "y": curve.observed.to_numpy(), "marker": marker} | hover


def _rows_trace(curve: pd.DataFrame, is_levels: bool) -> Spec:
    width = 0.55 if is_levels else (curve.value.iloc[-1] - curve.value.iloc[0]) / 70 or 1
    hover = {"hovertemplate": "%{x}: %{y:,} rows<extra></extra>"}
    return {
        "type": "bar",
        "y": curve.rows.to_numpy(),
        "width": width,
        "marker": {"color": palette.GREYED},
    } | hover
