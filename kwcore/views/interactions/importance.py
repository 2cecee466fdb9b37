"""Which columns matter most?"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from kwcore.analysis.effects.local_effects import MAX_COUNTED_ROWS, MAX_MOVED_ROWS, leading_inputs
from kwcore.analysis.terms.text import require_some
from kwcore.analysis.trust.importance import Importance, importance
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.data.dataset import Dataset
from kwcore.model.model import Model
from kwcore.store.run import Recipe
from kwcore.views.charts.bars import MAX_BARS, band_trace, bar_trace, ranking_chart
from kwcore.views.interactions.effects import (
    MAX_CURVES,
    column_effects,
    effects_chart,
    largest_effects,
    own_effects,
)
from kwcore.views.parts import palette
from kwcore.views.parts.evidence import Series, overall
from kwcore.views.parts.phrases import MAX_NAMED, named
from kwcore.views.parts.section import Answer, Folded, Note, Plot, Section, wait
from kwcore.views.parts.style import Chart
from kwcore.views.parts.wording import mark
from kwcore.views.shared.columns import chosen_columns, columns_note, short_answer, short_notes
from kwcore.views.shared.sides import run_sides
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Stored, Work, result


def what_matters(opened: OpenRun) -> Section:
    """Columns in the order of what shuffling them costs; where that cannot be had, of their effects."""
    job = column_importance(opened) if opened.can_refit else None
    if job is not None:
        yield _importance(opened)
    if job is None or job.error is not None:
        columns = yield from chosen_columns(opened)
        table = yield from wait(column_effects(opened, columns), "Working out each column's effect")
        leading = tuple(largest_effects(table))
        yield Answer(f"On its own, {mark(leading[0])} moves the model's value most.")
        yield Series(
            table, lambda lines: Plot(effects_chart(lines, run_sides(opened), leading), "own-effects")
        )
    elif job.done():
        names = (name for name in job.result().table.column if not opened.model.schema.kind(name).is_split)
        leading = tuple(names)[:MAX_CURVES]
        yield own_effects(opened, leading)
    else:
        return
    yield columns_note(opened, len(leading))
    method = (
        "An effect moves rows only a small step from their own values, and adds the steps up. So the model "
        "is never asked about rows far from real ones. The dots hold the other columns' doing too, and "
        f"can differ from it. Up to {MAX_COUNTED_ROWS:,} rows are counted, and {MAX_MOVED_ROWS:,} moved."
    )
    yield Folded(overall(Note(method)))


def _importance(opened: OpenRun) -> Section:
    importance = yield from wait(column_importance(opened), "Shuffling each column")
    yield overall(
        short_answer(opened, importance_sentence(importance)),
        Plot(importance_chart(importance), "importance"),
        short_notes(opened, correlation_sentences(importance)),
    )


def _importance_record(found: Importance) -> dict[str, Any]:
    return vars(found) | {"table": found.table.to_dict("list")}


def _importance_from(record: dict[str, Any]) -> Importance:
    table = pd.DataFrame(record["table"]).rename(columns={"stand_ins": "correlated_with"})
    table = table.assign(correlated_with=table.correlated_with.map(tuple))
    return Importance(table, record["metric"], record["rows"], record["sampled"])


@result(stored=Stored("importance", _importance_record, _importance_from))
def column_importance(opened: OpenRun) -> Work[Importance]:
    return Work(partial(_shuffle_columns, opened.model, opened.sample[0], opened.run.recipe))


def _shuffle_columns(model: Model, data: Dataset, recipe: Recipe) -> Importance:
    columns = require_some(leading_inputs(model, None))
    return importance(data, recipe.kernel, recipe.settings, recipe.folding, columns)


def importance_sentence(importance: Importance) -> str:
    leading = importance.table[importance.table.matters]
    if leading.empty:
        return "No single column is shown to matter: shuffling any one costs the model no more than noise."
    first, *others = leading.column[:MAX_NAMED]
    return f"{mark(first)} matters most to the model" + (f", then {named(others)}." if others else ".")


def correlation_sentences(importance: Importance) -> list[str]:
    covered, groups = set(), []
    for column, correlated_with in zip(
        importance.table.column, importance.table.correlated_with, strict=True
    ):
        if correlated_with and column not in covered:
            covered |= set(correlated_with)
            groups.append(f"{mark(column)} with {named(correlated_with)}")
    lead = "Columns that stand in for one another share their credit in ways that the data cannot settle"
    return [f"{lead}: {'; '.join(groups[:MAX_NAMED])}."] if groups else []


def importance_chart(importance: Importance) -> Chart:
    table = importance.table.assign(correlated_with=importance.table.correlated_with.map(", ".join))
    top, what = table.head(MAX_BARS), f"{METRIC_NAMES[importance.metric]} lost"
    drop, spread = top["drop"].to_numpy(), top.drop_std.to_numpy()
    colours = np.where(top.matters, palette.SIZE, palette.GREYED).tolist()
    traces = [bar_trace(top.column, drop, colours), band_trace(drop - spread, drop + spread)]
    sample = f" (in a sample of {importance.rows:,})" * importance.sampled
    reading = f"What the score on held-out rows{sample} loses if the column is shuffled. "
    reading += "Lines show the spread over folds; grey may be noise."
    return ranking_chart("What matters", reading, traces, table, what, list(top.column))
