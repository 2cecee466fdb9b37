"""A row's profiles: small charts side by side on one scale, each with a dot at the row's own value."""

import textwrap
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.views.charts.panels import has_levels, value_label
from kwcore.views.parts import palette, style
from kwcore.views.parts.style import Chart, Spec

ACROSS = 4
_HEIGHT, _LABEL_ROOM = 180, 56
_AXIS: Spec = {"tickfont": {"size": style.SMALL}, "fixedrange": True, "nticks": 5, "automargin": False}


@dataclass(frozen=True)
class Scale:
    """What all profiles of a row share."""

    span: tuple[float, float]
    is_chance: bool
    colour: str

    @classmethod
    def of(cls, lines: pd.DataFrame, is_chance: bool, colour: str) -> "Scale":
        values = lines[["result", "low", "high"]].to_numpy(float)
        low, high = 0 if is_chance else float(np.nanmin(values)), float(np.nanmax(values))
        room = 0.08 * (high - low or abs(high) or 1)
        return cls((low - room / 2, high + room), is_chance, colour)

    def text(self, value: float) -> str:
        return f"{value:.0%}" if self.is_chance and self.span[1] > 0.1 else self._finely(value)

    def _finely(self, value: float) -> str:
        places = 2 - int(np.floor(np.log10(self.span[1] - self.span[0])))
        if self.is_chance:
            return f"{value:.{max(places - 3, 0)}%}"
        return f"{round(value, places):z,.{max(places, 0)}f}"


def profile_chart(lines: pd.DataFrame, scale: Scale, title: str) -> Chart:
    """A panel for each of up to `ACROSS` columns. A click on a point reports its line of `lines`."""
    traces, layout = [], dict[str, Spec]()
    ticks = {"tickformat": "~%" if scale.is_chance else style.tick_format(scale.span), "zeroline": False}
    for place, (_, curve) in enumerate(lines.reset_index(drop=True).groupby("column", sort=False)):
        own = str(place + 1) if place else ""
        across, x = _axis(curve)
        domain = [(place + 0.17) / ACROSS, (place + 0.96) / ACROSS]
        layout[f"xaxis{own}"] = across | _AXIS | {"domain": domain, "anchor": f"y{own}", "showgrid": False}
        layout[f"yaxis{own}"] = _AXIS | ticks | {"range": list(scale.span), "anchor": f"x{own}"}
        on = {"type": "scatter", "xaxis": f"x{own}", "yaxis": f"y{own}", "hoverinfo": "skip"}
        traces += [on | trace for trace in _traces(curve.assign(x=x), scale)]
    drawn = style.chart(title, "", traces, lines, _HEIGHT, **layout)
    margin = {"t": 4, "b": _LABEL_ROOM, "l": 0, "r": 0}
    drawn.figure.layout.update(title=None, height=_HEIGHT, margin=margin, hovermode="x", hoverdistance=-1)
    return drawn


def _axis(curve: pd.DataFrame) -> tuple[Spec, np.ndarray]:
    """And the place of each line on it."""
    if not has_levels(curve):
        x = curve.value.to_numpy(float)
        return {"tickformat": style.tick_format(x[~np.isnan(x)]), "tickangle": 0, "zeroline": False}, x
    labels = list(map(value_label, curve.value))
    axis = style.named_axis(labels, width=11) | {"tickangle": -35}
    if len(labels) <= 4:
        width = 40 // len(labels)
        short = (own.replace("_", " ") for own in style.distinct_labels(labels, 2 * width))
        lines = (textwrap.wrap(own, width) for own in short)
        axis |= {"tickangle": 0, "ticktext": ["<br>".join(map(style.escaped, own[:3])) for own in lines]}
    return axis, np.arange(len(labels))


def _traces(curve: pd.DataFrame, scale: Scale) -> list[Spec]:
    known, colour = curve[curve.x.notna()], scale.colour
    x, y = known.x.to_numpy(float), known.result.to_numpy(float)
    low, high = known.low.to_numpy(float), known.high.to_numpy(float)
    texts = [
        f"{style.escaped(value_label(line.value))}: {style.escaped(scale.text(line.result))}"
        + ("<br>unlike the data" if line.unfamiliar else "")
        for line in known.itertuples()
    ]
    heard = {"x": x, "y": y, "hovertext": texts, "hoverinfo": "text", "meta": "points"}
    heard["customdata"] = [[0, int(place)] for place in known.index]
    if has_levels(curve):
        whiskers = {"array": high - y, "arrayminus": y - low, "color": palette.tint(colour, 0.3), "width": 0}
        marker = {"color": colour, "size": 8, "symbol": np.where(known.unfamiliar, "circle-open", "circle")}
        traces = [heard | {"mode": "markers", "marker": marker, "error_y": whiskers | {"thickness": 6}}]
    else:
        band = {"x": np.r_[x, x[::-1]], "y": np.r_[high, low[::-1]], "fill": "toself", "mode": "none"}
        solid = {"x": x, "y": np.where(known.unfamiliar, np.nan, y), "line": {"color": colour, "width": 2.5}}
        traces = [
            band | {"fillcolor": palette.tint(colour, 0.15)},
            heard | {"mode": "lines", "line": {"color": colour, "width": 1.5, "dash": "dot"}},
            solid | {"mode": "lines"},
        ]
    now = known[known.is_current]
    dot = {
        "x": now.x.tolist(),
        "y": now.result.tolist(),
        "mode": "markers+text",
        "textposition": "top center",
    }
    dot |= {"text": [style.escaped(scale.text(value)) for value in now.result], "cliponaxis": False}
    dot |= {"marker": {"color": colour, "size": 11, "line": {"color": palette.INK, "width": 2}}}
    return [*traces, dot | {"textfont": {"size": style.TEXT}}]
