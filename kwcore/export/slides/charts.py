"""A sketch as one of PowerPoint's own charts, whose numbers can be edited there."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from kwcore.export.slides.text import FAINT, FONT, TEXT, Box, printable, rgb
from kwcore.export.xlsx import xlsx
from kwcore.views.parts import palette, style
from kwcore.views.parts.digits import in_unit
from kwcore.views.summary.sketches import Bars, Curve, Sketch

_NO_ENTRY = f'<c:legendEntry {nsdecls("c")}><c:idx val="{{}}"/><c:delete val="1"/></c:legendEntry>'
_GRID = "#eceef1"
_NARROW = 330
_BAR_ROOM = 90


def add_chart(shapes: Any, box: Box, sketch: Sketch, description: str) -> None:
    """`description` is what a screen reader says of it."""
    size = 11 if box.width < _NARROW else 13
    frame = (
        _curve(shapes, box, sketch, size) if isinstance(sketch, Curve) else _bars(shapes, box, sketch, size)
    )
    frame._element.nvGraphicFramePr.cNvPr.set("descr", printable(description))
    chart, guides = frame.chart, [place for place, each in enumerate(sketch.traces) if each.is_guide]
    chart.font.name, chart.font.size, chart.font.color.rgb = FONT, Pt(size), rgb(TEXT)
    chart.has_title, chart.has_legend = False, len(sketch.traces) - len(guides) > 1
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
        for place in reversed(guides):
            chart.legend._element.legendPos.addnext(parse_xml(_NO_ENTRY.format(place)))


def _bars(shapes: Any, box: Box, bars: Any, size: int) -> Any:
    width = int(box.width / size * 0.8)
    labels = style.distinct_labels([printable(label) for label in bars.labels], width - 6 * bool(bars.rows))
    if bars.rows:
        labels = [f"{label} ({rows:,} rows)" for label, rows in zip(labels, bars.rows, strict=True)]
    names = style.distinct_labels([printable(each.name) for each in bars.traces], 3 * width // 2)
    # Excel would round a half up where the sentences round it to even.
    values = np.array([[round(value, bars.places) for value in each.values] for each in bars.traces])
    data = CategoryChartData()
    data.categories = labels
    for name, shown in zip(names, values.tolist(), strict=True):
        data.add_series(name, shown)
    box = box._replace(height=min(box.height, _BAR_ROOM * (len(labels) * (1 + len(names)) / 2 + 0.5)))
    frame = shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *box.lengths, data)
    chart = frame.chart
    # python-pptx's own workbook would take a label such as "=1+1" for a formula.
    sheet = pd.DataFrame(zip(labels, *values, strict=True), columns=[" ", *names])
    chart.part.chart_workbook.update_from_xlsx_blob(xlsx({"Sheet1": sheet}))
    _style_bars(chart.plots[0], bars, _number_format(bars.unit, 10.0**-bars.places))
    down, across = chart.category_axis, chart.value_axis
    down.reverse_order, down.major_tick_mark = True, XL_TICK_MARK.NONE
    down.tick_label_position, down.format.line.color.rgb = XL_TICK_LABEL_POSITION.LOW, rgb(palette.NEUTRAL)
    across.visible = across.has_major_gridlines = False
    # Bars start at zero, and leave room for their figures.
    low, high = min(values.min(), 0), max(values.max(), 0)
    room = ((high - low) or 1) * (0.5 if box.width < _NARROW else 0.25)
    across.minimum_scale, across.maximum_scale = float(low - room * (low < 0)), float(high + room)
    return frame


def _style_bars(plot: Any, bars: Bars, number_format: str) -> None:
    plot.gap_width, plot.vary_by_categories = 55, False
    for series, trace in zip(plot.series, bars.traces, strict=True):
        series.invert_if_negative = False
        figures = series.data_labels
        figures.show_value, figures.number_format, figures.number_format_is_linked = (
            True,
            number_format,
            False,
        )
        fills = [(series, trace.colour), *zip(series.points, bars.colours, strict=False)]
        for filled, colour in fills:
            filled.format.fill.solid()
            filled.format.fill.fore_color.rgb = rgb(colour)
        # PowerPoint would leave a bar of its own colour white if it is negative.
        for point in series._element.dPt_lst:
            point.idx.addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))


def _curve(shapes: Any, box: Box, curve: Curve, size: int) -> Any:
    data = XyChartData()
    for trace in curve.traces:
        series = data.add_series(trace.name)
        for point in zip(curve.places, trace.values, strict=True):
            series.add_data_point(*point)
    frame = shapes.add_chart(XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS, *box.lengths, data)
    chart = frame.chart
    for series, trace in zip(chart.plots[0].series, curve.traces, strict=True):
        line = series.format.line
        line.color.rgb, line.width = rgb(trace.colour), Pt(0.75 if trace.is_guide else 3)
        line.dash_style = MSO_LINE.DASH if trace.is_guide else MSO_LINE.SOLID
        series.smooth, series.marker.style = False, XL_MARKER_STYLE.NONE
    across, up = chart.category_axis, chart.value_axis
    digits = len(f"{max(map(abs, curve.places)):,.0f}")
    step = _scale(across, curve.places, int(np.clip(1.25 * box.width / size / (digits + 1.3), 3, 7)))
    across.maximum_scale = min(across.maximum_scale, max(curve.places) + step / 4)
    is_like_years = min(curve.places) >= 1000 and max(curve.places) < 2200
    across.tick_labels.number_format = "0" if is_like_years and step >= 1 else _number_format("", step)
    step = _scale(up, [value for trace in curve.traces for value in trace.values], 6)
    up.tick_labels.number_format = _number_format(curve.unit, step)
    across.has_major_gridlines = False
    up.major_gridlines.format.line.color.rgb = rgb(_GRID)
    title = across.axis_title.text_frame
    title.text = style.shortened(printable(curve.across), int(box.width / size * 1.4))
    font = title.paragraphs[0].runs[0].font
    font.size, font.bold, font.color.rgb = Pt(size), False, rgb(FAINT)
    return frame


def _scale(axis: Any, values: Sequence[float], most_ticks: int) -> float:
    """Give an axis round ends around the values, and return the step between its ticks."""
    low, high = min(values), max(values)
    step = style.round_step(low, high if high > low else low + 1, most_ticks)
    step = max(step, 1) if all(value == round(value) for value in values) else step
    axis.minimum_scale, axis.maximum_scale = step * math.floor(low / step), step * math.ceil(high / step)
    axis.major_unit, axis.major_tick_mark = step, XL_TICK_MARK.NONE
    axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    axis.format.line.fill.background()
    return step


def _number_format(unit: str | None, least: float) -> str:
    """Excel's code for values in `unit`, or for shares, with the decimals that show a step of `least`."""
    decimals = max(0, -math.floor(math.log10((least or 1) * (100 if unit is None else 1)) + 1e-9))
    digits = "#,##0" + f".{'0' * decimals}" * bool(decimals)
    if unit is None:
        return f"{digits}%"
    before, _, after = in_unit(1, printable(unit).replace('"', "")).partition("1")
    return f'"{before}"' * bool(before) + digits + f'"{after}"' * bool(after)
