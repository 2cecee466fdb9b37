"""The chart of a finding: the very lines that its sentence was made from."""

import numpy as np
import pandas as pd

from kwcore.views.charts.panels import Panels, has_levels
from kwcore.views.parts import palette, style
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.finding_words import Worded, value_text

_PLOT, _LEVEL, _MOST_LEVELS = 220, 24, 30
EQUAL, PLAIN = "Other things equal", "As counted"
_HEADINGS = {"level": EQUAL.lower(), "plain": PLAIN.lower()}


def column_chart(worded: Worded, lines: pd.DataFrame) -> Chart:
    """With the plain figures beside the curve if they tell another story."""
    found, is_rate = worded.found, worded.found.label is not None
    if found.columns[0] in worded.findings.words:
        lines = lines.assign(value=np.where(lines.value, "with the word", "without it"))
    if has_levels(lines) and len(lines) > _MOST_LEVELS:
        ends = lines.level.rank(method="first")
        lines = lines[np.minimum(ends, len(lines) + 1 - ends) <= _MOST_LEVELS // 2]
    figures = ["level", "low", "high", "plain"]
    curve = lines.assign(**(100 if is_rate else 1) * lines[figures])
    is_reversed, as_levels = found.explained_by is not None, has_levels(curve)
    drawn = curve[["level", "plain"] if is_reversed else figures[:3]].to_numpy()
    low, high = drawn.min(), drawn.max()
    if as_levels and not is_reversed:
        low, high = min(low, 0), max(high, 0)
    span = [float(low - 0.04 * (high - low)), float(high + 0.04 * (high - low))]
    height = max(_LEVEL * (len(curve) + 1), 80) if as_levels else _PLOT
    panels = Panels(1, 1, height, span, "%" if is_rate else "", is_signed=False)
    panels.add_name(0, unmarked(worded.name(found.columns[0])))
    layout, reading = {}, f"{measured(worded)}, other things equal, with 95% bands."
    if is_reversed:
        panels.add_lines(0, curve, {"level": (EQUAL, palette.SIZE), "plain": (PLAIN, palette.NEUTRAL)})
        layout, reading = style.legend_below() | {"margin": {"l": 2, "r": 2, "b": 36}}, f"{measured(worded)}."
    else:
        (panels.add_bars if as_levels else panels.add_curve)(0, curve.assign(effect=curve.level))
    if len(lines) < len(found.lines) and as_levels:
        reading += f" {len(lines)} of {len(found.lines)} levels are drawn."
    table = lines.rename(columns=_HEADINGS)
    height = panels.height + (36 if is_reversed else 0)
    return style.chart(
        unmarked(worded.title), reading, panels.traces, table, height, **panels.layout | layout
    )


def pair_chart(worded: Worded) -> Chart:
    """A line for each of two values of the first column. The distance between them is its effect."""
    found = worded.found
    first, second = found.columns
    table = found.lines.assign(
        first=[unmarked(worded.where(first, (value,))) for value in found.lines["first"]],
        second=[unmarked(value_text(value)) for value in found.lines["second"]],
    )
    if second in worded.findings.words:
        table["second"] = np.where(found.lines["second"], "with the word", "without it")
    lines = [table[: len(table) // 2], table[len(table) // 2 :]]
    number = style.number_format(table.level) if found.label is None else ".0%"
    traces: list[Spec] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": np.arange(len(line)),
            "y": line.level.to_numpy(),
            "name": style.escaped(style.shortened(line["first"].iloc[0], 60)),
            "line": {"color": colour, "width": 2.5},
            "marker": {"size": 9, "symbol": symbol},
            "customdata": line.rows.to_numpy(),
            "hovertemplate": f"%{{y:{number}}} · %{{customdata:,}} rows<extra></extra>",
        }
        for line, colour, symbol in zip(
            lines, (palette.NEUTRAL, palette.SIZE), ("circle", "diamond"), strict=True
        )
    ]
    return style.chart(
        unmarked(worded.title),
        f"{measured(worded)}, {worded.kind}. The distance between the lines is the effect.",
        traces,
        table.drop(columns="level" if found.is_counted else []).rename(columns=_HEADINGS),
        250,
        xaxis=style.named_axis(list(lines[0]["second"])) | style.titled(unmarked(worded.name(second))),
        yaxis={
            "tickformat": style.tick_format(table.level) if found.label is None else number,
            "nticks": 5,
            "fixedrange": True,
        },
        **style.legend_below(),
    )


def measured(worded: Worded) -> str:
    """What the values of its chart are."""
    subject = unmarked(worded.subject)
    return f"Average {subject}" if worded.found.label is None else subject[0].upper() + subject[1:]
