"""Rankings, as horizontal bars."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kwcore.analysis.trust.stability import NOT_FOUND, NOT_TESTED, STABLE, outcomes
from kwcore.model.term_table import TermTable
from kwcore.space.arrays import Floats
from kwcore.views.parts import palette, style
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import Sides

MAX_BARS = 15


def term_bars(
    ranked: TermTable,
    names: Sequence[str],
    measure: str,
    sides: Sides | None,
    stability: pd.DataFrame | None = None,
) -> Chart:
    """Without `sides`, the terms have sizes and no signs."""
    top = ranked.take(slice(MAX_BARS))
    table, values = top.frame(names), top.values(measure)
    if sides is None:
        traces, reading = [bar_trace(table.term, np.abs(values), palette.SIZE)], "A longer bar adds more."
    else:
        traces, reading = [bar_trace(table.term, values, sides.poles.of(values))], sides.colours
    if stability is not None and len(table):
        bands = stability.drop_duplicates("term").set_index("term").reindex(table.term)
        # The three measures of a term are in proportion, so its band scales with it.
        factor = np.divide(values, top.weight, out=np.zeros(len(top)), where=top.weight != 0)
        low, high = bands.low.to_numpy() * factor, bands.high.to_numpy() * factor
        results = outcomes(stability, table.term)
        traces[0]["marker"]["opacity"] = [1.0 if result == STABLE else 0.35 for result in results]
        traces[0]["hovertext"] = list(map("{}<br>{}".format, traces[0]["hovertext"], results))
        # Beside zero, on the side that is free: why a term whose line does not cross zero is still faded.
        why = [result if result in (NOT_FOUND, NOT_TESTED) else "" for result in results]
        labels = {"type": "scatter", "mode": "text", "x": 0 * values, "y": traces[0]["y"], "text": why}
        labels |= {"textposition": np.where(values > 0, "middle left", "middle right"), "hoverinfo": "skip"}
        traces += [band_trace(low, high), labels | {"textfont": {"size": style.SMALL}, "cliponaxis": False}]
        table = table.assign(low=low, high=high, result=results)
        reading += " A line is the band that the weight is likely to lie in. Only solid bars are stable."
    return ranking_chart(
        led_by(f"Largest terms by {measure}", table.term, values),
        reading,
        traces,
        table.drop(columns="features"),
        measure,
    )


def led_by(topic: str, labels: Sequence[str], values: Floats) -> str:
    """A title that names the longest bar, unless another is as long."""
    sizes = np.abs(np.asarray(values, dtype=np.float64))
    if len(sizes) < 2 or (sizes >= 0.995 * sizes.max()).sum() != 1:
        return topic
    return f"{topic}: {style.term_labels([str(list(labels)[sizes.argmax()])])[0]} leads"


def size_bars(
    sizes: pd.Series, title: str, reading: str, what: str, colours: str | list[str] = palette.SIZE
) -> Chart:
    table = pd.DataFrame({"term": sizes.index, what: sizes.to_numpy()})
    top = sizes.head(MAX_BARS)
    traces = [bar_trace(top.index, top.to_numpy(), colours)]
    return ranking_chart(
        led_by(title, top.index, top.to_numpy()), reading, traces, table, what, list(top.index)
    )


def paired_bars(title: str, reading: str, table: pd.DataFrame, what: str) -> Chart:
    """The table's first column holds the labels, and the next two the bars."""
    top = table.head(MAX_BARS)
    labels = list(top.iloc[:, 0])
    traces = [
        bar_trace(labels, top[name].to_numpy(), colour) | {"name": style.escaped(style.shortened(name, 60))}
        for name, colour in zip(table.columns[1:3], (palette.NEUTRAL, palette.SIZE), strict=True)
    ]
    drawn = ranking_chart(title, reading, traces, table, what, labels)
    drawn.figure.update_layout(style.legend_below(), height=drawn.figure.layout.height + 60)
    return drawn


def bar_trace(labels: Sequence[str], values: Floats, colours: str | list[str]) -> Spec:
    return {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": np.arange(len(values)),
        "marker": {"color": colours},
        "hovertext": [style.escaped(label) for label in labels],
        "hovertemplate": "%{hovertext}<br>%{x:.4~g}<extra></extra>",
    }


def band_trace(low: Floats, high: Floats) -> Spec:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": (low + high) / 2,
        "y": np.arange(len(low)),
        "error_x": {"array": np.abs(high - low) / 2, "color": palette.NEUTRAL, "thickness": 1.5, "width": 3},
        "marker": {"size": 4, "color": palette.NEUTRAL},
        "hoverinfo": "skip",
    }


def ranking_chart(
    title: str,
    reading: str,
    traces: list[Spec],
    table: pd.DataFrame,
    what: str,
    labels: Sequence[str] | None = None,
    **axis: object,
) -> Chart:
    """`table` may go on past the last bar. The chart keeps the lines that it draws."""
    shown = style.term_labels(table.term if labels is None else labels)
    across = style.titled(what) | {"zeroline": True, "showgrid": True, "fixedrange": True} | axis
    down = style.named_axis(shown, reverse=True, width=style.TERM_WIDTH) | {"tickfont": {"size": style.SMALL}}
    return style.chart(
        title, reading, traces, table.head(len(shown)), 60 + 24 * max(len(shown), 2), xaxis=across, yaxis=down
    )
