"""Small charts of one column each, side by side on one scale."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from kwcore.space.arrays import Floats
from kwcore.views.parts import palette, style
from kwcore.views.parts.digits import compact, plain_number
from kwcore.views.parts.style import Spec

# A panel's parts from the top, in pixels.
_NAME, SMALL_PLOT, _ROWS, _TICKS = 24, 78, 12, 28
_BINS, _FEW_VALUES = 24, 12
_AXIS: Spec = {"tickfont": {"size": style.SMALL}, "fixedrange": True, "nticks": 5, "automargin": False}
# In percent, the roundest first.
_ROUND_CHANGES = (-50, 100, -90, 1000, -75, 300, 50, -25, 25)
_HOVER = "%{hovertext}<extra></extra>"


def has_levels(curve: pd.DataFrame) -> bool:
    """Whether its values are drawn apart. Between two numbers, such as 0 and 1, there is nothing to join."""
    values = curve.value.dropna()
    return len(values) <= 2 or isinstance(values.iloc[0], str)


def value_label(value: str | float | None) -> str:
    if value is None or pd.isna(value):
        return "(empty)"
    return (
        value
        if isinstance(value, str)
        else plain_number(value, 3 if abs(value) < 100 else len(f"{abs(value):.0f}"))
    )


@dataclass
class Panels:
    """A figure's traces and layout, as panels are added. A `curve` has `column`, `value` and `rows`."""

    count: int
    across: int
    plot_height: int
    span: list[float]
    """The ends of the common scale."""
    suffix: str
    is_signed: bool = True
    is_ratio: bool = False
    """Whether amounts are logarithms of ratios, and are labelled as changes in percent."""
    traces: list[Spec] = field(default_factory=list)
    axes: Spec = field(default_factory=dict)
    names: list[Spec] = field(default_factory=list)

    @property
    def height(self) -> int:
        return self._step * math.ceil(self.count / self.across)

    @property
    def layout(self) -> Spec:
        return self.axes | {"annotations": self.names, "margin": {"l": 2, "r": 2, "b": 0}}

    def add_name(self, place: int, name: str, remark: str = "") -> None:
        short = style.shortened(name, 70 if self.count == 1 else 36 - len(remark))
        at = {"x": self._across(place, 0, 1)[0], "y": self._down(place, 0, _NAME - 3)[0]}
        anchors = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        self.names.append(style.cell_label(0, 0, f"<b>{style.escaped(short)}</b>  {remark}") | at | anchors)

    def add_curve(self, place: int, curve: pd.DataFrame) -> None:
        """Its `effect`, in a band from `low` to `high`."""
        known, gap = curve[curve.value.notna()], curve[curve.value.isna()]
        x, on, beside = self._number_axes(place, curve)
        band = {"x": np.r_[x, x[::-1]], "y": np.r_[known.high, known.low[::-1]], "fill": "toself"}
        band |= {"fillcolor": palette.tint(palette.SIZE, 0.2), "mode": "none", "hoverinfo": "skip"}
        line = {
            "x": x,
            "y": known.effect.to_numpy(),
            "mode": "lines",
            "line": {"color": palette.SIZE, "width": 2.5},
        }
        self.traces += [on | band, on | line | self._hover(known)]
        if len(gap):
            point = {"mode": "markers", "x": [0], "y": gap.effect.to_numpy(), "error_y": _whiskers(gap)}
            self.traces.append(
                beside | point | {"marker": {"color": palette.SIZE, "size": 8}} | self._hover(gap)
            )

    def add_bars(self, place: int, curve: pd.DataFrame) -> None:
        """The `effect` of each level, with a line from `low` to `high`."""
        on, y, rows = self._level_axes(place, curve), np.arange(len(curve)), curve.rows.to_numpy(float)
        bars = {"type": "bar", "orientation": "h", "x": curve.effect.to_numpy(), "y": y}
        bars |= {"width": 0.12 + 0.58 * np.sqrt(rows / rows.max()), "error_x": _whiskers(curve)}
        texts = [f" {self._amount(effect)}" for effect in curve.effect]
        if self.count == 1:
            texts = [f"{text} · {count:,.0f} rows" for text, count in zip(texts, rows, strict=True)]
        figures = {
            "mode": "text",
            "x": np.full(len(y), self.span[1]),
            "y": y,
            "text": texts,
            "cliponaxis": False,
        }
        figures |= {"textposition": "middle right", "textfont": {"size": style.SMALL}, "hoverinfo": "skip"}
        self.traces += [on | bars | self._hover(curve) | {"marker": {"color": palette.SIZE}}, on | figures]

    def add_lines(self, place: int, curve: pd.DataFrame, lines: Mapping[str, tuple[str, str]]) -> None:
        """Several columns of `curve`, each with its label and colour: as lines, or for levels as dots."""
        is_known, as_dots = curve.value.notna().to_numpy(), has_levels(curve)
        x, on, beside = (
            (None, self._level_axes(place, curve), {}) if as_dots else self._number_axes(place, curve)
        )
        for symbol, (name, (label, colour)) in enumerate(lines.items()):
            values = curve[name].to_numpy(float)
            texts = np.array(
                [
                    f"{style.escaped(label)}<br>{style.escaped(value_label(value))}: {self._amount(amount)}"
                    for value, amount in zip(curve.value, values, strict=True)
                ]
            )
            looks = {
                "name": style.escaped(style.shortened(label)),
                "legendgroup": name,
                "showlegend": place == 0,
            }
            looks |= {"marker": {"color": colour, "symbol": symbol, "size": 8}, "hovertemplate": _HOVER}
            if as_dots:
                dots = {"mode": "markers", "x": values, "y": np.arange(len(curve)), "hovertext": texts}
                self.traces.append(on | looks | dots)
                continue
            line = {"mode": "lines", "x": x, "y": values[is_known], "hovertext": texts[is_known]}
            self.traces.append(on | looks | line | {"line": {"color": colour, "width": 2}})
            if not is_known.all():
                point = {"mode": "markers", "x": [0], "y": values[~is_known], "hovertext": texts[~is_known]}
                self.traces.append(beside | looks | point | {"showlegend": False})

    def _number_axes(self, place: int, curve: pd.DataFrame) -> tuple[Floats, Spec, Spec]:
        """The known values, and traces to build on: for them, and for the gaps beside the axis."""
        known, has_gaps = curve[curve.value.notna()], bool(curve.value.isna().any())
        values, (own, other) = known.value.to_numpy(float), _axis_numbers(place)
        centres, counts, width = _row_bins(values, known.rows.to_numpy(float))
        domain = self._across(place, 0.19 if self.count > 1 else 0.1, 0.78 if has_gaps else 0.95)
        ticks = {
            "tickangle": 0,
            "tickformat": style.tick_format(values),
            "zeroline": False,
            "showgrid": False,
        }
        ends = [values[0] - width / 2, values[-1] + width / 2]
        bottom = _NAME + self.plot_height
        self.axes |= {
            f"xaxis{own}": _AXIS | ticks | {"domain": domain, "anchor": f"y{other}", "range": ends},
            f"yaxis{own}": self._scale() | {"domain": self._down(place, _NAME, bottom), "anchor": f"x{own}"},
            f"yaxis{other}": _AXIS
            | {"domain": self._down(place, bottom + 1, bottom + _ROWS), "visible": False},
        }
        if has_gaps:
            at = {"domain": self._across(place, 0.82, 0.95), "anchor": f"y{other}", "tickangle": 0}
            self.axes[f"xaxis{other}"] = style.named_axis(["empty"]) | _AXIS | at
        on = {"type": "scatter", "xaxis": f"x{own}", "yaxis": f"y{own}", "showlegend": False}
        bins = {"type": "bar", "x": centres, "y": counts, "width": width, "yaxis": f"y{other}"}
        self.traces.append(on | bins | {"marker": {"color": palette.GREYED}, "hoverinfo": "skip"})
        return values, on, on | {"xaxis": f"x{other}"}

    def _level_axes(self, place: int, curve: pd.DataFrame) -> Spec:
        """A trace to build on, with the levels down the side."""
        own, is_alone = _axis_numbers(place)[0], self.count == 1
        levels = style.named_axis(list(map(value_label, curve.value)), True, 30 if is_alone else 17)
        room = min(
            self.plot_height + _ROWS + (0 if is_alone or not self.is_signed else _TICKS - 6), 32 * len(curve)
        )
        across: Spec = {
            "domain": self._across(place, *((0.3, 0.74) if is_alone else (0.4, 0.78))),
            "anchor": f"y{own}",
        }
        across |= dict.fromkeys(["showticklabels", "showgrid"], is_alone or not self.is_signed)
        down = {"domain": self._down(place, _NAME, _NAME + room), "anchor": f"x{own}"}
        self.axes |= {f"xaxis{own}": self._scale() | across, f"yaxis{own}": levels | _AXIS | down}
        return {"type": "scatter", "xaxis": f"x{own}", "yaxis": f"y{own}", "showlegend": False}

    @property
    def _step(self) -> int:
        return _NAME + self.plot_height + _ROWS + _TICKS

    def _across(self, place: int, start: float, end: float) -> list[float]:
        return [(place % self.across + share) / self.across for share in (start, end)]

    def _down(self, place: int, start: int, end: int) -> list[float]:
        above = place // self.across * self._step
        return [max(1 - (above + pixels) / self.height, 0) for pixels in (end, start)]

    def _scale(self) -> Spec:
        most = 7 if self.count == 1 else 4
        if self.is_ratio:
            ticks = _ratio_ticks(self.span[0], self.span[1], most)
        else:
            ticks = style.round_ticks(self.span[0], self.span[1], most)
        texts = [re.sub(r"\.0+(?!\d)", "", self._amount(tick)) if tick else "0" for tick in ticks]
        return _AXIS | {"range": self.span, "tickvals": ticks, "ticktext": texts, "zeroline": True}

    def _amount(self, amount: float) -> str:
        """With two digits, unless it is small beside the scale."""
        least = style.largest_size(np.array(self.span)) / 10
        if self.is_ratio:
            amount, least = 100 * np.expm1(amount), 100 * least
        text = compact(amount, max(abs(amount), least), self.is_signed)
        if self.suffix and abs(amount) >= 1000:
            text = f"+{plain_number(amount, 2)}"
        return style.escaped(text + self.suffix)

    def _hover(self, lines: pd.DataFrame) -> Spec:
        texts = [
            f"{style.escaped(value_label(line.value))}: {self._amount(line.effect)}<br>"
            f"{self._amount(line.low)} to {self._amount(line.high)} · {line.rows:,} rows"
            for line in lines.itertuples()
        ]
        return {"hovertext": texts, "hovertemplate": _HOVER}


def _axis_numbers(place: int) -> tuple[str, str]:
    """Of the panel's own axes, and of those for its rows and its gaps."""
    return str(2 * place + 1) if place else "", str(2 * place + 2)


def _ratio_ticks(low: float, high: float, most: int) -> list[float]:
    """The logarithms of round changes in percent, far enough apart for their labels."""
    ticks = [0.0]
    for change in [*_ROUND_CHANGES, *style.round_ticks(100 * np.expm1(low), 100 * np.expm1(high), most)]:
        tick = float(np.log1p(change / 100))
        if low <= tick <= high and min(abs(tick - other) for other in ticks) >= (high - low) / (most + 1):
            ticks.append(tick)
    return sorted(ticks)


def _row_bins(values: Floats, rows: Floats) -> tuple[Floats, Floats, float]:
    """Centres, counts and width of even bins. A line's rows lie between it and its neighbours."""
    nearest = max(np.diff(values).min(), np.ptp(values) / 1000)
    if len(values) <= _FEW_VALUES:
        return values, rows, float(max(0.6 * nearest, np.ptp(values) / 60))
    borders = np.r_[values[0], (values[1:] + values[:-1]) / 2, values[-1]]
    edges = np.linspace(values[0], values[-1], int(np.clip(np.ptp(values) / nearest, 8, _BINS)) + 1)
    counts = np.diff(np.interp(edges, borders, np.r_[0, rows.cumsum()]))
    return (edges[1:] + edges[:-1]) / 2, counts, float(0.9 * (edges[1] - edges[0]))


def _whiskers(lines: pd.DataFrame) -> Spec:
    above, below = (lines.high - lines.effect).to_numpy(), (lines.effect - lines.low).to_numpy()
    return {"array": above, "arrayminus": below, "color": palette.INK, "thickness": 1.2, "width": 0}
