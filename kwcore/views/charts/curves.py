"""What columns add, as a panel for each: a curve with its band, or a bar for each level."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from kwcore.space.arrays import Floats
from kwcore.views.charts.panels import SMALL_PLOT, Panels, has_levels, value_label
from kwcore.views.parts import style
from kwcore.views.parts.phrases import joined
from kwcore.views.parts.style import Chart
from kwcore.views.parts.wording import Unit

_LARGE_PLOT, _LEVEL = 280, 26
_FEW_LEVELS, _MOST_LEVELS = 7, 60
# An end of an axis is cut off if it holds less than this share of the rows, and more than this of the room.
_THIN_END, _WIDE_END = 0.01, 0.15
# With less than this share, it is cut off however little room it takes.
_BARE_END = 0.003


def curves_chart(lines: pd.DataFrame, unit: Unit, across: int = 3, title: str | None = None) -> Chart:
    """A panel for each `column` of `lines`, all on one scale. A column alone is large, and has every level.

    `lines` also has `value`, `effect`, `low`, `high` and `rows`. A missing value stands for the gaps.
    """
    curves, remarks = _drawn_parts(lines, ["effect"])
    shown = pd.concat(curves)
    drawn = [_placed(curve, ["effect", "low", "high"], unit.is_ratio) for curve in curves]
    span = _span(pd.concat(drawn).effect.to_numpy(), pd.concat(drawn)[["low", "high"]].to_numpy())
    sizes = len(curves), min(across, len(curves)), _plot_height(curves)
    panels = Panels(*sizes, span, unit.suffix, is_ratio=unit.is_ratio)
    for place, (curve, remark) in enumerate(zip(drawn, remarks, strict=True)):
        panels.add_name(place, curve.column.iloc[0], remark)
        (panels.add_bars if has_levels(curve) else panels.add_curve)(place, curve)
    keys = {False: "grey shows where the rows lie", True: "a thicker bar has more rows"}
    key = joined([keys[kind] for kind in sorted(set(map(has_levels, curves)))])
    reading = f"{unit.change}, other things equal, with 95% bands. {key.capitalize()}."
    title = title or (shape_title(shown, unit) if len(curves) == 1 else _leaders_title(curves, unit))
    return style.chart(title, reading, panels.traces, shown, panels.height, wide=across > 2, **panels.layout)


def overlaid_chart(
    title: str,
    reading: str,
    lines: pd.DataFrame,
    drawn: Mapping[str, tuple[str, str]],
    suffix: str,
    is_signed: bool = True,
) -> Chart:
    """Like `curves_chart`, for several curves a panel. `drawn` gives the columns of `lines` that hold them,
    each with its label and its colour.
    """
    curves, remarks = _drawn_parts(lines, list(drawn))
    shown = pd.concat(curves)
    is_ratio = is_signed and suffix == "%"
    placed = [_placed(curve, list(drawn), is_ratio) for curve in curves]
    span = _span(*[pd.concat(placed)[list(drawn)].to_numpy()] * 2)
    panels = Panels(len(curves), min(3, len(curves)), 2 * SMALL_PLOT, span, suffix, is_signed, is_ratio)
    for place, (curve, remark) in enumerate(zip(placed, remarks, strict=True)):
        panels.add_name(place, curve.column.iloc[0], remark)
        panels.add_lines(place, curve, drawn)
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": style.TEXT}}
    layout = panels.layout | {"showlegend": True, "legend": legend, "headroom": 24}
    table = shown.rename(columns={name: label for name, (label, _) in drawn.items()})
    return style.chart(title, reading, panels.traces, table, panels.height, wide=True, **layout)


def shape_title(curve: pd.DataFrame, unit: Unit) -> str:
    """What one curve shows, as far as its band supports that."""
    name, known = style.shortened(curve.column.iloc[0], style.TERM_WIDTH), curve[curve.value.notna()]
    if not _is_clear(curve):
        return f"{name} makes no clear difference by itself"
    if not has_levels(curve) and _is_clear(known):
        effects = known.effect.to_numpy()
        for sign, word in ((1, "rises"), (-1, "falls")):
            if (np.maximum.accumulate(sign * effects) - sign * effects).max() <= 0.1 * np.ptp(effects):
                return f"{unit.outcome} {word} with {name}"
    top, bottom = map(value_label, curve.value.iloc[curve.effect.to_numpy().argsort()[[-1, 0]]])
    if len(curve) == 2:
        return f"{unit.outcome} is higher where {name} is {style.shortened(top)}"
    ends = f"{style.shortened(top)}, lowest at {style.shortened(bottom)}"
    return f"{unit.outcome} is highest where {name} is {ends}"


def _is_clear(curve: pd.DataFrame) -> bool:
    return bool(curve.low.max() > curve.high.min())


def _leaders_title(curves: list[pd.DataFrame], unit: Unit) -> str:
    """What the first clear curve shows."""
    first = next(filter(_is_clear, curves), None)
    return (
        "None of these columns makes a clear difference by itself"
        if first is None
        else shape_title(first, unit)
    )


def _placed(curve: pd.DataFrame, amounts: list[str], is_ratio: bool) -> pd.DataFrame:
    """Changes in percent multiply, so a halving is drawn as far down as a doubling is up."""
    return curve.assign(**np.log1p(curve[amounts] / 100)) if is_ratio else curve


def _plot_height(curves: list[pd.DataFrame]) -> int:
    if len(curves) > 1:
        return SMALL_PLOT
    return _LEVEL * (len(curves[0]) + 1) if has_levels(curves[0]) else _LARGE_PLOT


def _drawn_parts(lines: pd.DataFrame, amounts: Sequence[str]) -> tuple[list[pd.DataFrame], list[str]]:
    """What is drawn of each column, and a remark where that is not all of its levels."""
    curves, remarks = [], []
    limit = _MOST_LEVELS if lines.column.nunique() == 1 else _FEW_LEVELS
    for _, curve in lines.groupby("column", sort=False):
        kept = _telling_levels(curve, amounts, limit) if has_levels(curve) else _without_far_ends(curve)
        curves.append(kept)
        remarks.append(f"{len(kept)} of {len(curve)}" if has_levels(curve) and len(kept) < len(curve) else "")
    return curves, remarks


def _telling_levels(curve: pd.DataFrame, amounts: Sequence[str], limit: int) -> pd.DataFrame:
    """Those that add most over their rows, in the column's own order."""
    sizes = ((curve[amounts] ** 2).sum(axis=1) * curve.rows).to_numpy()
    return curve.iloc[np.sort(np.argsort(-sizes, kind="stable")[:limit])]


def _without_far_ends(curve: pd.DataFrame) -> pd.DataFrame:
    """A few far rows would squeeze all others into a corner."""
    known = curve[curve.value.notna()]
    values, rows = known.value.to_numpy(float), known.rows.to_numpy()
    beyond = np.minimum(rows.cumsum(), rows[::-1].cumsum()[::-1]) / rows.sum()
    low, high = values[beyond >= _THIN_END][[0, -1]]
    is_far = np.maximum(low - values, values - high) > _WIDE_END * (high - low)
    is_far |= beyond < _BARE_END
    return curve if (~is_far).sum() < 3 else curve.drop(known.index[is_far])


def _span(effects: Floats, bands: Floats) -> list[float]:
    """The scale holds zero, all effects, and the bands as far as they do not flatten the effects."""
    low, high = min(effects.min(), 0), max(effects.max(), 0)
    room = high - low or style.largest_size(bands)
    low, high = np.clip([bands.min(), bands.max()], [low - room / 3, high], [low, high + room / 3])
    return [float(low - 0.04 * room), float(high + 0.04 * room)]
