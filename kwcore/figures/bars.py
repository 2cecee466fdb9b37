"""Rankings and sums, as bars."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from kwcore.analysis.trust.importance import Importance
from kwcore.analysis.trust.stability import NOT_FOUND, NOT_TESTED, STABLE, outcomes
from kwcore.analysis.validation.metrics import LOWER_IS_BETTER, METRIC_NAMES
from kwcore.analysis.validation.scores import CONSTANT_GUESS, THIS_MODEL
from kwcore.model.term_table import TermTable
from kwcore.space.arrays import Floats
from kwcore.views.parts import style
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import Sides

MAX_BARS = 15


def term_bars(
    ranked: TermTable, names: Sequence[str], measure: str, sides: Sides, stability: pd.DataFrame | None = None
) -> Chart:
    top = ranked.take(slice(MAX_BARS))
    table, values = top.frame(names), top.values(measure)
    traces, reading = [bar_trace(table.term, values, style.signed_colours(values))], sides.colours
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
        traces += [_bands(low, high), labels | {"textfont": {"size": 10}, "cliponaxis": False}]
        table = table.assign(low=low, high=high, result=results)
        reading += " A line is the band that the weight is likely to lie in. Only solid bars are stable."
    return ranking_chart(
        f"Largest terms by {measure}", reading, traces, table.drop(columns="features"), measure
    )


def size_bars(
    sizes: pd.Series, title: str, reading: str, what: str, colours: str | list[str] = style.SIZE
) -> Chart:
    table = pd.DataFrame({"term": sizes.index, what: sizes.to_numpy()})
    top = sizes.head(MAX_BARS)
    traces = [bar_trace(top.index, top.to_numpy(), colours)]
    return ranking_chart(title, reading, traces, table, what, list(top.index))


def strength_bars(strengths: pd.Series, found: Collection[str] | None = None) -> Chart:
    """`found` are the pairs that hold in the data, if that was tested."""
    reading = "In the units of the model's value; longer is stronger."
    reading += " Grey ones were not found in the data." * (found is not None)
    colours = [
        style.SIZE if found is None or name in found else style.GREYED for name in strengths.index[:MAX_BARS]
    ]
    return size_bars(strengths, "Strongest pairs in the model", reading, "strength", colours)


def importance_chart(importance: Importance) -> Chart:
    table = importance.table.assign(correlated_with=importance.table.correlated_with.map(", ".join))
    top, what = table.head(MAX_BARS), f"{METRIC_NAMES[importance.metric]} lost"
    drop, spread = top["drop"].to_numpy(), top.drop_std.to_numpy()
    colours = np.where(top.matters, style.SIZE, style.GREYED).tolist()
    traces = [bar_trace(top.column, drop, colours), _bands(drop - spread, drop + spread)]
    sample = f" (in a sample of {importance.rows:,})" * importance.sampled
    reading = f"What the score on held-out rows{sample} loses if the column is shuffled. "
    reading += "Lines show the spread over folds; grey may be noise."
    return ranking_chart("What matters", reading, traces, table, what, list(top.column))


def mean_shapley_bars(values: pd.DataFrame) -> Chart:
    reading = f"The mean size of its Shapley value over {len(values)} rows."
    return size_bars(
        values.abs().mean().sort_values(ascending=False), "How much each column matters", reading, "mean size"
    )


def score_bars(scores: pd.DataFrame) -> Chart:
    """`scores` is the table of `score`. An error is in the target's units, so it has no bar."""
    table = scores.drop(index=list(LOWER_IS_BETTER), errors="ignore").rename(METRIC_NAMES)
    table = table if len(table) else scores.rename(METRIC_NAMES)
    table = table.rename(columns={"score": THIS_MODEL, "baseline": CONSTANT_GUESS}).reset_index(
        names="metric"
    )
    columns = ["metric", CONSTANT_GUESS, THIS_MODEL]
    return _paired("Scores on held-out rows", "The mean over the folds.", table[columns], "score")


def degree_bars(shares: Floats, exact: bool) -> Chart:
    labels, values = [f"degree {degree}" for degree in range(len(shares))], list(shares)
    if not exact:
        labels, values = [*labels, "beyond the cut"], [*values, max(0.0, 1 - shares.sum())]
    table = pd.DataFrame({"term": labels, "share": values})
    table = table[table.share > 1e-9]
    colours = [style.NEUTRAL if label.startswith("beyond") else style.SIZE for label in table.term]
    bars = bar_trace(table.term, table.share.to_numpy(), colours) | {
        "texttemplate": "%{x:.1%}",
        "textposition": "outside",
        "cliponaxis": False,
    }
    reading = "Degree 1 is single features; degree 2 is pairs and squares."
    return ranking_chart(
        "Share of ‖w‖² at each degree", reading, [bars], table, "share", tickformat=".0%", range=[0, 1.15]
    )


def change_bars(moved: pd.DataFrame, measure: str) -> Chart:
    table = moved.rename(columns={"first": "This run", "second": "The other run"})
    return _paired("Terms that moved most", "The largest change comes first.", table, measure)


def importance_pairs(both: Mapping[str, Importance]) -> Chart:
    """What matters in each of two runs, under their names."""
    table = pd.DataFrame({name: each.table.set_index("column")["drop"] for name, each in both.items()})
    table = table.loc[table.max(axis=1).sort_values(ascending=False).index]
    what = f"{METRIC_NAMES[next(iter(both.values())).metric]} lost"
    reading = "What the score on held-out rows loses if the column is shuffled."
    return _paired("What matters in each", reading, table.reset_index(names="column"), what)


def _paired(title: str, reading: str, table: pd.DataFrame, what: str) -> Chart:
    """The table's first column holds the labels, and the next two the bars."""
    top = table.head(MAX_BARS)
    labels = list(top.iloc[:, 0])
    traces = [
        bar_trace(labels, top[name].to_numpy(), colour) | {"name": style.escaped(style.shortened(name, 60))}
        for name, colour in zip(table.columns[1:3], (style.NEUTRAL, style.SIZE), strict=True)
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


def _bands(low: Floats, high: Floats) -> Spec:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": (low + high) / 2,
        "y": np.arange(len(low)),
        "error_x": {"array": np.abs(high - low) / 2, "color": style.NEUTRAL, "thickness": 1.5, "width": 3},
        "marker": {"size": 4, "color": style.NEUTRAL},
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
    shown = style.term_labels(table.term if labels is None else labels)
    across = style.titled(what) | {"zeroline": True, "showgrid": True, "fixedrange": True} | axis
    down = style.named_axis(shown, reverse=True, width=style.TERM_WIDTH) | {"tickfont": {"size": 11}}
    return style.chart(title, reading, traces, table, 60 + 24 * max(len(shown), 2), xaxis=across, yaxis=down)
