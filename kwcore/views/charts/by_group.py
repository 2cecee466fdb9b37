"""Figures of groups as dots with their ranges: levels down the side, or periods along the bottom."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from kwcore.views.parts import style
from kwcore.views.parts.style import Chart, Spec

_MOST_TICKS = 12


class Dots(NamedTuple):
    figure: str
    """Its column. Those that add " low" and " high" hold its range."""
    label: str
    colour: str


def group_chart(
    table: pd.DataFrame,
    title: str,
    reading: str,
    series: Sequence[Dots],
    unit: str,
    in_time: bool,
    as_share: bool,
) -> Chart:
    """`table` has a line for each `group`, with its `rows`."""
    place, value = ("x", "y") if in_time else ("y", "x")
    number = ".0%" if as_share else ",.3~r"
    labels = [
        f"{style.escaped(name)}, {rows:,} rows" for name, rows in zip(table.group, table.rows, strict=True)
    ]
    traces, drawn = [], ["group", "rows"]
    for position, each in enumerate(series):
        drawn += (names := [each.figure, f"{each.figure} low", f"{each.figure} high"])
        middle, low, high = table[names].to_numpy(np.float64).T
        shift = (0.08 if in_time else 0.22) * (position - (len(series) - 1) / 2)
        trace: Spec = {"type": "scatter", "mode": "lines+markers" if in_time else "markers", value: middle}
        trace |= {place: np.arange(len(table)) + shift, "name": style.escaped(style.shortened(each.label))}
        trace |= {"marker": {"color": each.colour, "size": 7}, "line": {"color": each.colour, "width": 1.5}}
        ends = {"array": np.nan_to_num(high - middle), "arrayminus": np.nan_to_num(middle - low)}
        trace[f"error_{value}"] = ends | {"type": "data", "color": each.colour, "thickness": 1, "width": 0}
        trace |= {"text": labels, "hovertemplate": f"%{{text}}<br>%{{{value}:{number}}}<extra></extra>"}
        traces.append(trace)
    names_axis = style.named_axis(table.group.tolist(), reverse=not in_time)
    if in_time:
        step = -(-len(table) // _MOST_TICKS)
        names_axis |= {key: names_axis[key][::step] for key in ("tickvals", "ticktext")}
    else:
        sized = zip(names_axis["ticktext"], table.rows, strict=True)
        names_axis["ticktext"] = [f"{name} ({rows:,})" for name, rows in sized]
        reading += " Rows are in brackets."
    is_error = len(series) == 1 or as_share
    values_axis = style.titled(unit) | {"tickformat": number, "rangemode": "tozero" if is_error else "normal"}
    layout = {f"{place}axis": names_axis, f"{value}axis": values_axis}
    layout |= style.legend_below() if len(series) > 1 else {}
    height = 280 if in_time else 110 + 26 * len(table)
    return style.chart(title, reading, traces, table[drawn], height, **layout)
