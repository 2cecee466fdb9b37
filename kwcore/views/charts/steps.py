"""One row's result, step by step."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from kwcore.views.charts.bars import bar_trace, led_by, ranking_chart
from kwcore.views.parts import palette, style
from kwcore.views.parts.digits import digits_for, plain_number
from kwcore.views.parts.phrases import percent
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import Sides, unmarked


def steps_chart(
    title: str,
    reading: str,
    steps: list[tuple[str, float]],
    total: float,
    sides: Sides,
    curve: tuple[float, float] | None = None,
) -> Chart:
    labels, values = [label for label, _ in steps], np.array([value for _, value in steps])
    ends = np.cumsum(values)
    starts, lengths = np.r_[0, ends[:-1], 0], np.r_[values, total]
    # Far from zero, bars from zero would dwarf the steps, and cut ones would mislead. Chances have no zero.
    as_marks = curve is not None or sides.is_logarithmic or bool(abs(ends[0]) >= 3 * np.ptp(ends) > 0)
    if as_marks:
        starts[[0, -1]], lengths[[0, -1]] = (values[0], total), 0
    low, high = min(starts.min(), ends.min()), max(starts.max(), ends.max())
    room = 0.3 * (high - low) or 1
    axis: Spec = {"range": [low - room, high + room]}
    if sides.is_logarithmic:
        what, reading = sides.value, f"{reading} Each step multiplies what stands before it."
        first, last = (plain_number(level, 3) for level in np.exp([values[0], total]))
        texts = [first, *(f"{change:+z.1%}" for change in np.expm1(values[1:])), last]
        levels = [float(f"{level:.2g}") for level in np.exp(np.linspace(low, high, 4))]
        axis |= {
            "tickvals": np.log(levels).tolist(),
            "ticktext": list(map(plain_number, levels)),
            "zeroline": False,
        }
    elif curve is None:
        what, level = sides.value, f".{digits_for(ends)}g"
        texts = [f"{values[0]:{level}}", *(f"{value:+.3g}" for value in values[1:]), f"{total:{level}}"]
        reading += " Grey marks the start and the result; zero is off the axis." * as_marks
    else:
        what, (slope, offset) = unmarked(f"chance of {sides.positive}"), curve
        texts = [percent(chance) for chance in expit(slope * np.r_[ends, total] + offset)]
        reading += " Beside each step is the chance so far."
        axis |= _chance_ticks(curve, low, high)
    title = (
        led_by(title, labels[1:-1], values[1:-1])
        if abs(values[-1]) < np.abs(values[1:]).max(initial=0)
        else title
    )
    labels.append(f"= {what}")
    bars = bar_trace(labels, lengths, [palette.NEUTRAL, *sides.poles.of(values[1:]), palette.NEUTRAL])
    bars |= {"base": starts, "text": texts, "textposition": "outside", "textfont": {"size": style.SMALL}}
    bars |= {"cliponaxis": False, "hovertemplate": "%{hovertext}<br>%{text}<extra></extra>"}
    bars["marker"]["line"] = {
        "color": palette.NEUTRAL,
        "width": [4 * as_marks, *[0] * (len(steps) - 1), 4 * as_marks],
    }
    table = pd.DataFrame({"term": labels, "value": [*values, total]})
    return ranking_chart(title, reading, [bars], table, what, **axis)


def _chance_ticks(curve: tuple[float, float], low: float, high: float) -> Spec:
    """Round chances, placed at the decision values that give them."""
    slope, offset = curve
    chances = np.unique(expit(slope * np.linspace(low, high, 5) + offset).round(2).clip(0.01, 0.99))
    places, texts = ((logit(chances) - offset) / slope).tolist(), list(map(percent, chances))
    return {"tickvals": places, "ticktext": texts, "zeroline": False}
