"""Charts of how well chances hold."""

import numpy as np
import pandas as pd

from kwcore.analysis.validation.probabilities import ChanceScores
from kwcore.views.parts import style
from kwcore.views.parts.style import Chart, Spec


def calibration_chart(scores: ChanceScores) -> Chart:
    names = {"chance": "chance given", "share": "share that came true"}
    reading = "A point is a group of rows with like chances. On the line, the chances come true."
    return _shares("Do the chances come true?", reading, scores.bins.rename(columns=names), "lines+markers")


def gains_chart(scores: ChanceScores, percent: int) -> Chart:
    table = pd.DataFrame({"share of rows picked": np.arange(101) / 100, "share found": scores.gains})
    reading = (
        "Rows are picked from the highest chance down. Grey is picking at random; the dot is the threshold."
    )
    picked, every = scores.reaching[:, percent], scores.reaching[:, 0]
    dot: Spec = {"type": "scatter", "mode": "markers", "hoverinfo": "skip"}
    dot |= {"x": [picked.sum() / every.sum()], "y": [picked[1] / every[1]]}
    return _shares("Gains", reading, table, "lines", dot | {"marker": {"color": style.POSITIVE, "size": 10}})


def _shares(title: str, reading: str, table: pd.DataFrame, mode: str, *marks: Spec) -> Chart:
    across, up = table.columns[:2]
    end = float(table[[across, up]].max(axis=None))
    diagonal: Spec = {"type": "scatter", "mode": "lines", "x": [0, end], "y": [0, end], "hoverinfo": "skip"}
    curve: Spec = {"type": "scatter", "mode": mode, "x": table[across].to_numpy(), "y": table[up].to_numpy()}
    curve["hovertemplate"] = f"{across} %{{x:.1%}}<br>{up} %{{y:.1%}}<extra></extra>"
    traces = [
        diagonal | {"line": {"color": style.NEUTRAL, "width": 1}},
        curve | {"line": {"color": style.SIZE}},
    ]
    xaxis, yaxis = (style.titled(name) | {"tickformat": ".1~%"} for name in (across, up))
    return style.chart(title, reading, [*traces, *marks], table, 280, xaxis=xaxis, yaxis=yaxis)
