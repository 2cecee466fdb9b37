"""What a pair of an additive model adds, over the values of its two columns."""

import math
from typing import Any

import numpy as np
import pandas as pd
import scipy

from kwcore.views.charts.matrices import grey_trace, number_trace
from kwcore.views.charts.panels import value_label
from kwcore.views.parts import style
from kwcore.views.parts.digits import compact
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import Sides, Unit

_MOST_TICKS, _MOST_PRINTED = 9, 10


def cells_chart(cells: pd.DataFrame, first: str, second: str, sides: Sides, unit: Unit) -> Chart:
    """`cells` has the value of `first` in `x` and of `second` in `y`, the `effect` and the `rows`.

    Each value gets the same room, so the picture is spent where the rows are.
    """
    (across, xs), (up, ys) = (_places(cells[name]) for name in "xy")
    effects, rows = np.full((len(ys), len(xs)), np.nan), np.zeros((len(ys), len(xs)))
    effects[up, across], rows[up, across] = cells.effect, cells.rows
    # Between numbers the surface is smooth, so a neighbour's rows speak for a cell too.
    nearby = scipy.ndimage.maximum_filter(rows, [3 if _is_smooth(values) else 1 for values in (ys, xs)])
    effects[nearby == 0] = np.nan
    reach, labels = style.largest_size(effects), [list(map(value_label, values)) for values in (xs, ys)]
    texts = [
        [
            style.escaped(f"{x}, {y}: {compact(effect, reach, signed=True)}{unit.suffix} · {count:,.0f} rows")
            for x, effect, count in zip(labels[0], np.nan_to_num(line), counts, strict=True)
        ]
        for y, line, counts in zip(labels[1], effects, rows, strict=True)
    ]
    heat = {"type": "heatmap", "z": effects, "text": texts, "coloraxis": "coloraxis", "hoverongaps": False}
    traces = [heat | {"hovertemplate": "%{text}<extra></extra>", "xgap": 1, "ygap": 1}]
    traces.append(grey_trace(np.isnan(effects)))
    if len(xs) <= _MOST_PRINTED:
        traces.append(number_trace(effects, reach, only_large=len(ys) > 2 * _MOST_PRINTED))
    colours = style.colour_axis(reach, poles=sides.poles)
    colours["colorbar"] |= {"ticksuffix": style.escaped(unit.suffix)}
    names = [style.shortened(name) for name in (first, second)]
    title = f"How {names[0]} and {names[1]} act together"
    less, more = sides.poles.names
    key = f"{more.capitalize()} is more, {less} less, and grey has no rows nearby."
    reading = f"{unit.change}, beyond the two columns' curves. {key}"
    layout = {"xaxis": _axis(xs, first), "yaxis": _axis(ys, second), "coloraxis": colours}
    table = cells[nearby[up, across] > 0].set_axis([first, second, "effect", "rows"], axis=1)
    height = np.clip(16 * len(ys), 300, 640) + 50
    return style.chart(title, reading, traces, table, height, **layout)


def _places(values: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each value's place among the distinct ones: numbers ascending, levels as they come, and gaps last."""
    is_number = not any(isinstance(value, str) for value in values)
    places, distinct = pd.factorize(values.astype(float) if is_number else values, sort=is_number)
    gaps = [None] if (places < 0).any() else []
    return np.where(places < 0, len(distinct), places), [*distinct, *gaps]


def _is_smooth(values: list[Any]) -> bool:
    return len(values) > _MOST_PRINTED and not isinstance(values[0], str)


def _axis(values: list[Any], name: str) -> Spec:
    axis = style.named_axis(list(map(value_label, values)), width=18) | style.titled(name)
    if not _is_smooth(values):
        return axis
    kept = slice(len(values) - 1, None, -math.ceil(len(values) / _MOST_TICKS))
    ticks = {"tickvals": axis["tickvals"][kept], "ticktext": axis["ticktext"][kept]}
    return axis | ticks | {"tickfont": {"size": style.SMALL}}
