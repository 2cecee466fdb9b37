"""The models that a search has tried."""

import numpy as np
import pandas as pd

from kwcore.analysis.validation.metrics import LOWER_IS_BETTER, METRIC_NAMES
from kwcore.views.parts import style
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import SHAPES

_PREPARATIONS = {
    (False, False): ("as they are", style.NEUTRAL, "circle"),
    (True, False): ("logarithms", style.SERIES[0], "square"),
    (False, True): ("learned scales", style.SERIES[1], "diamond"),
    (True, True): ("both", style.SIZE, "triangle-up"),
}


def candidates_chart(candidates: pd.DataFrame, metric: str) -> Chart:
    """`candidates` is the table of `tune`."""
    scored = candidates[candidates.score.notna()]
    kinds = [SHAPES[None if pd.isna(degree) else int(degree)] for degree in scored.degree]
    lines = [shape for shape in SHAPES.values() if shape in kinds]
    y = np.array([lines.index(kind) for kind in kinds]) + np.random.default_rng(0).uniform(
        -0.28, 0.28, len(kinds)
    )
    parameters = scored.filter(["gamma", "cost", "nu", "epsilon"]).rename(columns={"cost": "C"})
    hovers = np.array(
        [
            ", ".join(f"{name} {value:g}" for name, value in row.dropna().items())
            for _, row in parameters.iterrows()
        ]
    )
    traces: list[Spec] = []
    for (unskew, relevance), (name, colour, symbol) in _PREPARATIONS.items():
        if (own := ((scored.unskew == unskew) & (scored.relevance == relevance)).to_numpy()).any():
            marker = {"color": colour, "symbol": symbol, "size": 9, "opacity": 0.75}
            points = {"x": scored.score[own].to_numpy(), "y": y[own], "hovertext": hovers[own].tolist()}
            traces.append({"type": "scatter", "mode": "markers", "name": name, "marker": marker, **points})
            traces[-1]["hovertemplate"] = "%{x:.4~g}<br>%{hovertext}<extra></extra>"
    if (chosen := scored.chosen.to_numpy()).any():
        ring = {"color": style.GOOD, "symbol": "circle-open", "size": 22, "line": {"width": 3}}
        place = {"x": scored.score[chosen].to_numpy(), "y": y[chosen], "hoverinfo": "skip"}
        traces.append({"type": "scatter", "mode": "markers", "name": "chosen", "marker": ring, **place})
    side = "left" if metric in LOWER_IS_BETTER else "right"
    return style.chart(
        f"{len(scored)} models tried",
        f"A point is a model; further {side} is better. Its colour says how the columns were prepared.",
        traces,
        candidates,
        120 + 62 * len(lines),
        xaxis=style.titled(METRIC_NAMES[metric]) | {"showgrid": True, "zeroline": False},
        yaxis=style.named_axis(lines, reverse=True, width=30),
        **style.legend_below(),
    )
