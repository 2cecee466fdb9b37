"""The Shapley values of many rows."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.effects.rows import input_values
from kwcore.analysis.effects.shapley import quick_row_count, shapley_values, summed_table
from kwcore.space.arrays import Ints, seeded_subset
from kwcore.views.charts.bars import MAX_BARS, led_by
from kwcore.views.parts import palette, style
from kwcore.views.parts.section import Answer, Notice, Plot, Section, wait
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import Sides, mark, unmarked
from kwcore.views.shared.columns import against_background, chosen_columns
from kwcore.views.shared.rows import NO_SIGMOID_SHAPLEY
from kwcore.views.shared.sides import run_sides
from kwcore.workspace import link_choices
from kwcore.workspace.link_choices import BACKGROUND
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, immediate, result

SUMMARY_ROWS = 50


def many_rows(opened: OpenRun) -> Section:
    if not opened.model.kernel.is_separable:
        yield Notice(NO_SIGMOID_SHAPLEY)
        return
    columns = yield from chosen_columns(opened)
    values = yield from wait(shapley_summary(opened, columns), "Explaining many rows")
    some = opened.data.take(summary_rows(opened))
    own = dict(input_values(opened.model, some, columns).items())
    yield Answer(summary_sentence(values))
    chart = summary_chart(values, own, run_sides(opened))
    yield Plot(replace(chart, table=summary_table(opened, columns)), "summary", 860)


def summary_rows(opened: OpenRun) -> Ints:
    count = min(SUMMARY_ROWS, quick_row_count(opened.model, opened.background, opened.classes))
    return seeded_subset(len(opened.data), count, link_choices.seed(opened.params) + 1)


@result("classes", *BACKGROUND)
def shapley_summary(opened: OpenRun, columns: tuple[str, ...]) -> Work[pd.DataFrame]:
    some = opened.data.take(summary_rows(opened))
    task = partial(shapley_values, opened.model, rows=some, columns=columns, **against_background(opened))
    return Work(task, runner=opened.services.slow)


@immediate("classes", *BACKGROUND)
def summary_table(opened: OpenRun, columns: tuple[str, ...]) -> pd.DataFrame:
    """The values of `shapley_summary`, which must be in, with each row's number and total."""
    values = shapley_summary(opened, columns).result()
    return summed_table(
        opened.model, opened.data, summary_rows(opened), opened.background, opened.classes, values
    )


def summary_sentence(values: pd.DataFrame) -> str:
    sizes = values.abs().mean()
    return (
        f"Over {len(values)} rows, {mark(sizes.idxmax())} moves the result most: "
        f"by {sizes.max():.3g} on average."
    )


def summary_chart(values: pd.DataFrame, columns: Mapping[str, pd.Series], sides: Sides) -> Chart:
    """A point for each row and column, more strongly coloured where the row's own value is high."""
    order = values.abs().mean().sort_values(ascending=False).index[:MAX_BARS]
    random, traces = np.random.default_rng(0), []
    for place, name in enumerate(order):
        own = columns[name]
        marker: Spec = {"size": 6, "color": palette.NEUTRAL, "opacity": 0.6}
        if pd.api.types.is_float_dtype(own):
            marker = {"size": 6, "color": own.rank(pct=True).to_numpy(), "cmin": 0, "cmax": 1}
            marker |= {"colorscale": palette.SEQUENTIAL, "line": {"width": 0.7, "color": palette.SIZE}}
        trace = {"type": "scatter", "mode": "markers", "x": values[name].to_numpy(), "marker": marker}
        trace |= {
            "y": place + random.uniform(-0.28, 0.28, len(values)),
            "hovertext": list(map(style.escaped, own)),
        }
        traces.append(trace | {"hovertemplate": "at %{hovertext}: %{x:.3~g}<extra></extra>"})
    reading = (
        f"A point is one row's Shapley value; right is {sides.toward(1)}. Strong purple is a high value "
    )
    reading += "in that column, faint is a low one; grey is a category."
    axes = {
        "xaxis": style.titled(f"Shapley value, in {sides.decision}") | {"zeroline": True},
        "yaxis": style.named_axis(order, True, 32),
    }
    return style.chart(
        led_by(f"Shapley values of {len(values)} rows", order, values[order].abs().mean().to_numpy()),
        unmarked(reading),
        traces,
        values,
        70 + 28 * len(order),
        **axes,
    )
