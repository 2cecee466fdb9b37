"""Charts of how well one thing predicts another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kwcore.space.arrays import Floats, Ints
from kwcore.views.parts import style
from kwcore.views.parts.style import Chart, Spec


def confusion_chart(
    counts: Ints, names: Sequence[str], title: str = "Predicted against actual classes"
) -> Chart:
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = {"type": "heatmap", "z": shares, "text": counts.tolist(), "colorscale": style.SEQUENTIAL}
    cells |= {"zmin": 0, "zmax": 1.4, "showscale": False, "xgap": 2, "ygap": 2}
    cells["hovertemplate"] = "actual %{y}, predicted %{x}<br>%{text} rows (%{z:.1%})<extra></extra>"
    labels = (
        [style.cell_label(j, i, f"{count:,}") for (i, j), count in np.ndenumerate(counts)]
        if len(names) <= 12
        else []
    )
    return style.chart(
        title,
        "Rows on the diagonal are predicted rightly.",
        [cells],
        pd.DataFrame(counts, index=names, columns=names).reset_index(names="(actual)", allow_duplicates=True),
        float(np.clip(45 * len(names), 160, 520)) + 60,
        xaxis=style.named_axis(names) | style.titled("predicted"),
        yaxis=style.named_axis(names, reverse=True) | style.titled("actual"),
        annotations=labels,
        plot_bgcolor=style.PANEL,
    )


def agreement_chart(title: str, reading: str, columns: dict[str, Floats]) -> Chart:
    (across, x), (up, y) = columns.items()
    ends = [x.min(), x.max()] if len(x) else []
    line: Spec = {"type": "scatter", "mode": "lines", "x": ends, "y": ends, "hoverinfo": "skip"}
    line["line"] = {"color": style.NEUTRAL, "width": 1}
    points: Spec = {"type": "scatter", "mode": "markers", "x": x, "y": y}
    points |= {"marker": {"color": style.SIZE, "size": 5, "opacity": 0.55}}
    number = style.number_format([x, y])
    points["hovertemplate"] = f"%{{x:{number}}}, %{{y:{number}}}<extra></extra>"
    axes = {"xaxis": style.titled(across), "yaxis": style.titled(up)}
    return style.chart(title, reading, [points, line], pd.DataFrame(columns), 280, **axes)
