"""What speaks for each of many classes."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.effects.amounts import class_chances
from kwcore.analysis.terms.overview import Overview, overview
from kwcore.model.expansion import Expansion
from kwcore.model.model import Model
from kwcore.space.arrays import Ints
from kwcore.views.charts.curves import overlaid_chart
from kwcore.views.charts.matrices import (
    ALL_PRINTED,
    FADED,
    SOME_PRINTED,
    cell_trace,
    matrix_axes,
    number_trace,
)
from kwcore.views.parts import palette, style
from kwcore.views.parts.evidence import Series, Terms, overall, resting_on
from kwcore.views.parts.section import Hint, Link, Note, Notice, Plot, Section, wait
from kwcore.views.parts.style import Chart
from kwcore.views.parts.wording import class_text, unmarked
from kwcore.views.shared.scores import is_flawed
from kwcore.views.shared.terms import expanded
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result

_SHOWN_CURVES = 6


def all_classes(opened: OpenRun) -> Section:
    """A curve has no one sign to speak for a class, so an additive model shows each class's chance."""
    return _class_curves(opened) if opened.model.kernel.is_learned else _class_weights(opened)


def _class_curves(opened: OpenRun) -> Section:
    model, largest = (
        opened.model,
        np.argsort(np.negative(opened.run.class_sizes or opened.model.decisions.counts)),
    )
    if model.calibration is None:
        yield Notice("This model has no chances. Choose two classes under Heatmap or Curves.")
        return
    lines = yield from wait(_chances_by_column(opened), "Working out each class's chance")
    places = np.sort(largest[: len(palette.CLASS_COLOURS)])
    drawn = {
        str(place): (unmarked(class_text(model, model.classes[place])), palette.class_colour(place))
        for place in places
    }

    def draw(some: pd.DataFrame) -> Plot:
        title = f"How {style.shortened(some.column.iloc[0])} and other columns shift {model.target}"
        reading = "The chance of each class, other things equal. Grey shows where the rows lie."
        return Plot(overlaid_chart(title, reading, some, drawn, "%", is_signed=False), "overview")

    yield resting_on(opened.run.class_sizes, Series(lines[["column", "value", *drawn, "rows"]], draw))
    if len(places) < len(model.classes):
        yield overall(Note(f"Shown are the {len(places)} largest of {len(model.classes)} classes."))


@result()
def _chances_by_column(opened: OpenRun) -> Work[pd.DataFrame]:
    return Work(partial(class_chances, opened.model, _SHOWN_CURVES))


def _class_weights(opened: OpenRun) -> Section:
    model, expansion = opened.model, (yield from expanded(opened))
    job = class_overview(opened, expansion, link_choices.measure(model).read(opened.params))
    found = yield from wait(job, "Summing each class's weights")

    def opens(column: int, row: int) -> Link:
        shown = "words" if model.schema.has_rare_inputs else "heatmap"
        return Link(
            "weights", {"weights": shown, "classes": link_choices.pair_token(*found.rival(row, column))}
        )

    def draw(kept: Ints) -> Plot:
        some = replace(found, terms=[found.terms[line] for line in kept], values=found.values[kept])
        return Plot(overview_chart(some, model, is_flawed(opened)), "overview", opens=opens)

    # Each class is held against all others, so a rare one is in every cell.
    yield resting_on(opened.run.class_sizes, Terms(np.arange(len(found.terms)), draw, lambda: found.terms))
    yield Hint("Click a cell to open that class against the one that differs most from it.")
    if len(found.classes) < len(model.classes):
        yield overall(Note(f"Shown are {len(found.classes)} of {len(model.classes)} classes."))


@result()
def class_overview(opened: OpenRun, expansion: Expansion, measure: str) -> Work[Overview]:
    operations = opened.operations(expansion.term_count) * len(opened.model.classes)
    return Work(partial(overview, expansion, measure), operations)


def overview_chart(overview: Overview, model: Model, faded: bool = False) -> Chart:
    table, reach = overview.frame(model), style.largest_size(overview.values)
    classes = [str(model.classes[place]) for place in overview.classes]
    labels = [[style.escaped(f"{term}, for {name}") for name in classes] for term in overview.terms]
    traces = []
    for column, place in enumerate(overview.classes):
        own = np.where(np.arange(len(classes)) == column, overview.values, np.nan)
        scale = palette.diverging(palette.NEUTRAL, palette.class_colour(place))
        looks = {"coloraxis": None, "colorscale": scale, "zmin": -reach, "zmax": reach, "showscale": False}
        traces.append(
            cell_trace(own, labels, f"mean {overview.measure}") | looks | {"opacity": FADED if faded else 1}
        )
    if len(classes) <= SOME_PRINTED:
        traces.append(number_trace(overview.values, reach, only_large=len(classes) > ALL_PRINTED))
    headings = [unmarked(class_text(model, name)) for name in classes] if len(classes) <= 6 else classes
    layout = matrix_axes(headings, style.term_labels(overview.terms), style.TERM_WIDTH, room_across=600)
    reading = (
        f"A term's mean {overview.measure} for the class against each other class. "
        "Colour speaks for the class, grey against it."
    )
    height = 24 * max(len(overview.terms), 4) + 10
    return style.chart("What speaks for each class", reading, traces, table, height, wide=True, **layout)
