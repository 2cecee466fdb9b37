"""What columns add, as a panel for each: a curve with its band, or a bar for each level."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from kwcore.space.arrays import Floats
from kwcore.views.parts import palette, style
from kwcore.views.parts.digits import compact, plain_number
from kwcore.views.parts.phrases import joined
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import Unit

EMPTY = "(empty)"
# A panel's parts from the top, in pixels.
_NAME, _PLOT, _ROWS, _TICKS = 24, 86, 12, 26
_LARGE_PLOT, _LEVEL = 290, 24
_FEW_LEVELS, _MOST_LEVELS = 6, 40
_BINS, _FEW_VALUES = 24, 12
# An end of an axis is cut off if it holds less than this share of the rows, and more than this of the room.
_THIN_END, _WIDE_END = 0.01, 0.15


def curves_chart(lines: pd.DataFrame, unit: Unit, across: int = 3, title: str | None = None) -> Chart:
    """A panel for each `column` of `lines`, all on one scale. A column alone is drawn large, with every level.

    `lines` also has `value`, `effect`, `low`, `high` and `rows`. A missing value stands for the gaps.
    """
    curves = [_drawn_part(own, lines.column.nunique() == 1) for _, own in lines.groupby("column", sort=False)]
    shown, is_alone = pd.concat(curves), len(curves) == 1
    plot = (max(_LEVEL * len(shown), 110) if has_levels(shown) else _LARGE_PLOT) if is_alone else _PLOT
    grid = _Grid(len(curves), min(across, len(curves)), plot, _span(shown), unit)
    for place, curve in enumerate(curves):
        name, left_out = curve.column.iloc[0], (lines.column == curve.column.iloc[0]).sum() - len(curve)
        if has_levels(curve):
            grid.add_levels(place, curve)
        else:
            grid.add_curve(place, curve)
        of_how_many = f"{len(curve)} of {len(curve) + left_out} levels" if left_out else ""
        grid.add_name(place, name, of_how_many if has_levels(curve) else "")
    reading = f"{unit.change}, other columns held equal. Bands hold the true value 19 times in 20."
    kinds = set(map(has_levels, curves))
    reading += " Grey shows where the rows lie." if False in kinds else ""
    reading += " A thicker bar has more rows." if True in kinds else ""
    title = title or (shape_title(shown, unit) if is_alone else _leaders_title(curves, unit))
    layout = grid.layout | {"annotations": grid.notes, "margin": {"l": 2, "r": 2, "b": 0}}
    return style.chart(title, reading, grid.traces, shown, grid.height, wide=across > 2, **layout)


def has_levels(curve: pd.DataFrame) -> bool:
    """Whether it is drawn as bars. Between two numbers, such as 0 and 1, there is nothing to join."""
    values = curve.value.dropna()
    return len(values) <= 2 or isinstance(values.iloc[0], str)


def value_label(value: object) -> str:
    if pd.isna(value):
        return EMPTY
    return value if isinstance(value, str) else plain_number(float(value), 4 if abs(value) < 1000 else 7)  # type: ignore[arg-type]


def shape_title(curve: pd.DataFrame, unit: Unit) -> str:
    """What one curve shows, as far as its band supports that."""
    name, known = style.shortened(curve.column.iloc[0]), curve[curve.value.notna()]
    if not _is_clear(curve):
        return f"{name} makes no clear difference by itself"
    if not has_levels(curve) and _is_clear(known):
        effects = known.effect.to_numpy()
        for sign, word in ((1, "rises"), (-1, "falls")):
            if (np.maximum.accumulate(sign * effects) - sign * effects).max() <= 0.1 * np.ptp(effects):
                return f"{unit.outcome} {word} with {name}"
    top, bottom = (value_label(curve.value.iloc[place]) for place in curve.effect.to_numpy().argsort()[[-1, 0]])
    return f"{unit.outcome} is highest at {name} {style.shortened(top)}, lowest at {style.shortened(bottom)}"


def _is_clear(curve: pd.DataFrame) -> bool:
    return bool(curve.low.max() > curve.high.min())


def _leaders_title(curves: list[pd.DataFrame], unit: Unit) -> str:
    names = [style.shortened(curve.column.iloc[0], 20) for curve in curves if _is_clear(curve)][:2]
    return f"{unit.outcome} moves with {joined(names)}" if names else "No column makes a clear difference by itself"


def _drawn_part(curve: pd.DataFrame, is_alone: bool) -> pd.DataFrame:
    """Of many levels those that add most and least; of numbers, all but a far end that few rows reach."""
    if has_levels(curve):
        if len(curve) <= (limit := _MOST_LEVELS if is_alone else _FEW_LEVELS):
            return curve
        telling = curve.iloc[np.argsort(-(curve.effect**2 * curve.rows).to_numpy(), kind="stable")[:limit]]
        return telling.sort_values("effect", ascending=False)
    known = curve[curve.value.notna()]
    values, rows = known.value.to_numpy(float), known.rows.to_numpy()
    is_thin = np.minimum(rows.cumsum(), rows[::-1].cumsum()[::-1]) < _THIN_END * rows.sum()
    low, high = values[~is_thin][[0, -1]]
    is_far = np.maximum(low - values, values - high) > _WIDE_END * (high - low)
    return curve if (~is_far).sum() < 3 else curve.drop(known.index[is_far])


def _span(lines: pd.DataFrame) -> list[float]:
    """The scale holds zero, all effects, and the bands unless they would flatten the effects."""
    low, high = min(lines.effect.min(), 0), max(lines.effect.max(), 0)
    room = high - low or style.largest_size(lines.high.to_numpy())
    low, high = max(min(lines.low.min(), low), low - room / 2), min(max(lines.high.max(), high), high + room / 2)
    return [low - 0.04 * room, high + 0.04 * room]


def _row_bins(values: Floats, rows: Floats) -> tuple[Floats, Floats, float]:
    """Centres, counts and width of even bins. A line's rows lie between it and its neighbours."""
    if len(values) <= _FEW_VALUES:
        return values, rows, float(max(0.6 * np.diff(values).min(), np.ptp(values) / 60))
    borders = np.r_[values[0], (values[1:] + values[:-1]) / 2, values[-1]]
    count = int(np.clip(np.ptp(values) / np.diff(values).min(), 8, _BINS))
    edges = np.linspace(values[0], values[-1], count + 1)
    counts = np.diff(np.interp(edges, borders, np.r_[0, rows.cumsum()]))
    return (edges[1:] + edges[:-1]) / 2, counts, float(0.9 * (edges[1] - edges[0]))


@dataclass
class _Grid:
    """The panels of a chart, as they are added."""

    count: int
    across: int
    plot: int
    span: list[float]
    unit: Unit
    traces: list[Spec] = field(default_factory=list)
    layout: Spec = field(default_factory=dict)
    notes: list[Spec] = field(default_factory=list)

    @property
    def height(self) -> int:
        return (_NAME + self.plot + _ROWS + _TICKS) * math.ceil(self.count / self.across)

    def add_name(self, place: int, name: str, remark: str) -> None:
        text = f"<b>{style.escaped(style.shortened(name, 70 if self.count == 1 else 34 - len(remark)))}</b>  {remark}"
        at = {"x": self._across(place, 0, 1)[0], "y": self._down(place, 0, _NAME - 3)[0]}
        anchors = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        self.notes.append(style.cell_label(0, 0, text) | at | anchors)

    def add_curve(self, place: int, curve: pd.DataFrame) -> None:
        known, gap = curve[curve.value.notna()], curve[curve.value.isna()]
        x, (on, rows_on) = known.value.to_numpy(float), self._axes(place)
        centres, counts, width = _row_bins(x, known.rows.to_numpy(float))
        ends = [x[0] - width / 2, x[-1] + width / 2]
        indent = 0.2 if self.count > 1 else 0.11
        self.layout[f"xaxis{on['xaxis'][1:]}"] = _AXIS | {
            "domain": self._across(place, indent, 0.78 if len(gap) else 0.95),
            "anchor": rows_on["yaxis"],
            "range": ends,
            "zeroline": False,
            "showgrid": False,
            "tickangle": 0,
            "tickformat": style.tick_format(x),
        }
        self.layout[f"yaxis{on['yaxis'][1:]}"] = self._effect_axis() | {
            "domain": self._down(place, _NAME, _NAME + self.plot),
            "anchor": on["xaxis"],
        }
        self.layout[f"yaxis{rows_on['yaxis'][1:]}"] = _HIDDEN | {
            "domain": self._down(place, _NAME + self.plot + 1, _NAME + self.plot + _ROWS)
        }
        band = {"x": np.r_[x, x[::-1]], "y": np.r_[known.high, known.low[::-1]], "fill": "toself"}
        band |= {"fillcolor": palette.tint(palette.SIZE, 0.2), "mode": "none", "hoverinfo": "skip"}
        line = {"x": x, "y": known.effect.to_numpy(), "mode": "lines", "line": {"color": palette.SIZE, "width": 2.5}}
        bins = {"type": "bar", "x": centres, "y": counts, "width": width, "hoverinfo": "skip"}
        self.traces += [
            on | band | {"type": "scatter"},
            on | line | self._hover(known) | {"type": "scatter"},
            rows_on | bins | {"marker": {"color": palette.GREYED}},
        ]
        if len(gap):
            self._add_gap(place, gap)

    def _add_gap(self, place: int, gap: pd.DataFrame) -> None:
        """It is no number, so it stands beside the axis."""
        on, rows_on = self._axes(place)
        own = f"x{2 * place + 2}"
        axis = style.named_axis(["empty"]) | _AXIS | {"domain": self._across(place, 0.82, 0.95), "tickangle": 0}
        self.layout[f"xaxis{own[1:]}"] = axis | {"anchor": rows_on["yaxis"]}
        point = {"type": "scatter", "mode": "markers", "x": [0], "y": gap.effect.to_numpy(), "xaxis": own}
        marks = {"marker": {"color": palette.SIZE, "size": 8}, "error_y": _whiskers(gap)}
        self.traces.append(on | point | marks | self._hover(gap))

    def add_levels(self, place: int, curve: pd.DataFrame) -> None:
        on, is_alone = self._axes(place)[0], self.count == 1
        names = style.named_axis(list(map(value_label, curve.value)), reverse=True, width=26 if is_alone else 17)
        self.layout[f"xaxis{on['xaxis'][1:]}"] = self._effect_axis() | {
            "domain": self._across(place, *((0.3, 0.72) if is_alone else (0.4, 0.78))),
            "anchor": on["yaxis"],
            "showticklabels": is_alone,
            "showgrid": is_alone,
        }
        room = min(self.plot + (_ROWS if is_alone else _ROWS + _TICKS - 8), 34 * len(curve))
        self.layout[f"yaxis{on['yaxis'][1:]}"] = names | _AXIS | {
            "domain": self._down(place, _NAME, _NAME + room),
            "anchor": on["xaxis"],
        }  # fmt: skip
        y, rows = np.arange(len(curve)), curve.rows.to_numpy(float)
        bars = {"type": "bar", "orientation": "h", "x": curve.effect.to_numpy(), "y": y}
        bars |= {"width": 0.15 + 0.6 * np.sqrt(rows / rows.max()), "error_x": _whiskers(curve)}
        texts = [f" {self._amount(effect)}" for effect in curve.effect]
        if is_alone:
            texts = [f"{text} · {count:,.0f} rows" for text, count in zip(texts, rows, strict=True)]
        figures = {"type": "scatter", "mode": "text", "x": np.full(len(y), self.span[1]), "y": y, "text": texts}
        figures |= {"textposition": "middle right", "textfont": {"size": style.SMALL}, "cliponaxis": False}
        self.traces += [
            on | bars | self._hover(curve) | {"marker": {"color": palette.SIZE}},
            on | figures | {"hoverinfo": "skip"},
        ]

    def _axes(self, place: int) -> tuple[Spec, Spec]:
        """Those of the panel's effects, and of its rows."""
        number = str(2 * place + 1) if place else ""
        return {"xaxis": f"x{number}", "yaxis": f"y{number}"}, {"xaxis": f"x{number}", "yaxis": f"y{2 * place + 2}"}

    def _across(self, place: int, start: float, end: float) -> list[float]:
        return [(place % self.across + share) / self.across for share in (start, end)]

    def _down(self, place: int, start: int, end: int) -> list[float]:
        above = place // self.across * (_NAME + self.plot + _ROWS + _TICKS)
        return [max(1 - (above + pixels) / self.height, 0) for pixels in (end, start)]

    def _effect_axis(self) -> Spec:
        ticks = style.round_ticks(*self.span, most=7 if self.count == 1 else 4)
        texts = [self._amount(tick) if tick else "0" for tick in ticks]
        return _AXIS | {"range": self.span, "tickvals": ticks, "ticktext": texts, "zeroline": True}

    def _amount(self, effect: float) -> str:
        return style.escaped(compact(effect, style.largest_size(np.array(self.span)), signed=True) + self.unit.suffix)

    def _hover(self, lines: pd.DataFrame) -> Spec:
        texts = [
            f"{style.escaped(value_label(line.value))}: {self._amount(line.effect)}<br>"
            f"{self._amount(line.low)} to {self._amount(line.high)} · {line.rows:,} rows"
            for line in lines.itertuples()
        ]
        return {"hovertext": texts, "hovertemplate": "%{hovertext}<extra></extra>"}


_AXIS: Spec = {"tickfont": {"size": style.SMALL}, "fixedrange": True, "nticks": 5, "automargin": False}
_HIDDEN: Spec = {"visible": False, "fixedrange": True, "automargin": False}


def _whiskers(lines: pd.DataFrame) -> Spec:
    reach = {"array": (lines.high - lines.effect).to_numpy(), "arrayminus": (lines.effect - lines.low).to_numpy()}
    return reach | {"color": palette.NEUTRAL, "thickness": 1.5, "width": 0}
