"""Which words, and which pairs of words, carry one row?"""

from collections.abc import Collection, Container, Iterable

import numpy as np
import pandas as pd

from kwcore.analysis.effects.shapley import Shapley
from kwcore.analysis.terms.heatmaps import ranked_pairs
from kwcore.analysis.terms.text import short_names
from kwcore.data.columns.schema import Schema
from kwcore.views.charts.bars import bar_trace, ranking_chart
from kwcore.views.charts.text import coloured_text
from kwcore.views.parts import style
from kwcore.views.parts.section import Note, Part, Plot, Section
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.sides import run_sides
from kwcore.workspace.open_run import OpenRun

_SHOWN_ROW_PAIRS = 6
COLOURS = "Colour is each word's exact Shapley value; point at a word for the number."
ABSENT_WORDS = "Lacking a word counts too, since an average row holds a little of each."


def coloured_row(opened: OpenRun, values: pd.Series, shapley: Shapley | None) -> Section:
    """The text among a row's `values`, if there is any. `shapley` holds its words."""
    schema, pushes = opened.model.schema, {} if shapley is None else shapley.values
    own = {schema.word_inputs[name]: push for name, push in pushes.items() if name in schema.word_inputs}
    reach = style.largest_size(np.array(list(own.values())))
    for column, separator in schema.texts.items():
        marked = {word: push for (where, word), push in own.items() if where == column}
        yield coloured_text(column, values[column] or "(empty)", separator, marked, reach, run_sides(opened))
    yield Note(f"{COLOURS} {run_sides(opened).colours}") if own else None


def row_pairs(opened: OpenRun, shapley: Shapley, own: Container[str]) -> Part:
    """The pairs among the row's `own` words and columns."""
    names = dict(zip(opened.model.features, short_names(opened.model), strict=True))
    kept = [name for name in shapley.pairs if name in own]
    pairs = ranked_pairs(shapley.pairs.loc[kept, kept].rename(index=names, columns=names)).value
    pairs = pairs[pairs != 0].sort_values(key=abs, ascending=False)
    if pairs.empty:
        return None
    shown = pairs.head(_SHOWN_ROW_PAIRS)
    traces = [bar_trace(shown.index, shown.to_numpy(), run_sides(opened).poles.of(shown))]
    reading = unmarked(f"What each pair adds for this row, in the model. {run_sides(opened).colours}")
    table = pd.DataFrame({"term": pairs.index, "pair index": pairs.to_numpy()})
    chart = ranking_chart("Main pairs in this row", reading, traces, table, "pair index", list(shown.index))
    return Plot(chart, "row-pairs")


def word_labels(schema: Schema, names: Iterable[str], held: Collection[str]) -> dict[str, str]:
    return {name: schema.kind(name).fact(name in held, "") for name in names if name in schema.word_inputs}
