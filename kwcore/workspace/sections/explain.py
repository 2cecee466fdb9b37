"""Why this value for this row? Which rows should I act on?"""

from dataclasses import replace
from functools import partial

import pandas as pd

from kwcore.analysis.effects import shortlist
from kwcore.analysis.effects.rows import chance_curve, decisions_for, input_values, own_words
from kwcore.analysis.terms.heatmaps import strongest_part
from kwcore.analysis.validation.predictions import Scored, scored_table
from kwcore.data.cells.raw_table import counted
from kwcore.figures import bars, effects, matrices
from kwcore.figures.steps import shapley_chart, waterfall_chart
from kwcore.sentences import rows as said
from kwcore.sentences.predictions import NO_SIGMOID_SHAPLEY, score_sentence, summary_sentence
from kwcore.sentences.text import ABSENT_WORDS, word_labels
from kwcore.space.arrays import Ints
from kwcore.views.parts.section import (
    Answer,
    Caution,
    Download,
    Folded,
    Note,
    Notice,
    Plot,
    Section,
    Table,
    Waiting,
    wait,
)
from kwcore.workspace import row_view
from kwcore.workspace.results import Results
from kwcore.workspace.sections import text
from kwcore.workspace.sections.chances import miss, pending
from kwcore.workspace.sections.interactions import chosen_columns, columns_note
from kwcore.workspace.sections.train import notices
from kwcore.workspace.sections.weights import expanded

_PICKED_FROM = 500
_PICKER_COLUMNS = 36


def one_row(results: Results) -> Section:
    model, turned, values = results.calibrated(wait=False), results.for_row(), results.row_values()
    decisions = decisions_for(model, values)
    yield Answer(said.row_sentence(model, turned.classes, results.row_name, decisions))
    columns = yield from wait(results.columns(), "Finding the strongest columns")
    filled = results.filled_inputs()
    yield map(Caution, said.value_cautions(values, results.spans(columns), filled))
    if not model.kernel.is_separable:
        yield [
            text.coloured_row(turned, values, None),
            _terms(turned),
            _truth(results, turned),
            Note(NO_SIGMOID_SHAPLEY),
        ]
        return
    schema, held = model.schema, own_words(model.schema, values)
    others = [name for name in columns if name not in schema.word_inputs]
    named = tuple(dict.fromkeys([*columns, *held])) or schema.inputs[:1]
    shapley = yield from wait(turned.shapley(named), "Working out Shapley values")
    labels = said.value_labels(values[others], filled) | word_labels(schema, shapley.values.index, held)
    yield text.coloured_row(turned, values, shapley)
    yield Plot(shapley_chart(shapley, turned.sides, labels, chance_curve(model, turned.classes)), "shapley")
    yield [
        _truth(results, turned),
        Note(ABSENT_WORDS) if schema.words else columns_note(results, len(columns)),
    ]
    if schema.words:
        yield [text.row_pairs(turned, shapley, {*others, *held}), Folded(_terms(turned), "Single terms")]
        return
    pairs = Plot(matrices.shapley_matrix(strongest_part(shapley.pairs), turned.sides), "row-pairs")
    yield Folded([pairs, _terms(turned)], "Pairs of columns, and single terms")


def _truth(results: Results, turned: Results) -> Section:
    if (row := results.row) is not None:
        scored = yield from wait(results.scored(results.shown_file), "Scoring the rows", quietly=True)
        goal = 0 if turned.classes is None else results.model.classes.index(turned.classes[1])
        yield said.truth_sentence(results.model, scored, row, goal, "edits" in results.params) or None


def _terms(results: Results) -> Section:
    expansion = yield from expanded(results)
    steps = yield from wait(results.waterfall(expansion), "Adding up the terms")
    if results.classes:
        yield f"With all terms added up, the decision value is {steps.value:+.4g}."
    yield Plot(waterfall_chart(steps, results.sides), "waterfall")
    yield Note(said.CENTRED_TERMS) if results.model.schema.levels else None


def row_list(results: Results, order: str) -> Section:
    """A table from which to pick the row to explain."""
    scored = yield from wait(results.scored(results.shown_file), "Scoring the rows")
    cells = yield from wait(results.cells(results.shown_file), "Reading the file")
    rows = results.doubtful_first(scored, order)[:_PICKED_FROM]
    table = _row_table(results, scored, rows, cells)
    yield replace(table, frame=table.frame.iloc[:, :_PICKER_COLUMNS], height=250)
    held = scored.held_out[rows]
    source = f"{'each' if held.all() else f'{held.sum():,}'} scored by a model that had not seen it"
    source = source if held.any() else "as the final model predicts them"
    yield Note(f"{len(rows):,} of {len(cells):,} rows are listed, {source}.")


def ranked_list(results: Results) -> Section:
    if (other := results.shown_file) is None:
        yield from wait(results.held_out(), "Cross-validating, for chances and held-out values")
    else:
        yield pending(results)
    scored = yield from wait(results.scored(other), "Scoring the rows")
    cells = yield from wait(results.cells(other), "Reading the file")
    model, goal, among = (
        results.calibrated(wait=False),
        results.goals.read(results.params),
        results.ranked_rows(scored),
    )
    if not len(rows := among[: row_view.top(results.params)]):
        yield Notice("No row fits. Choose another value, or clear the column under Only where.")
        return
    yield Answer(said.list_sentence(model, scored, rows, among, goal, row_view.row_filter(results.params)))
    words, job = None, results.reasons(rows) if model.kernel.is_separable else None
    if job is not None:
        yield [Waiting(job, "Working out the reasons", quietly=False)]
        words = job.result() if job.succeeded else None
    # Until the reasons are there, a download would silently lack them.
    is_complete = job is None or job.done()
    yield replace(
        _row_table(results, scored, rows, cells, words), key="list" if is_complete else None, as_xlsx=True
    )
    every = partial(scored_table, model, scored, cells)
    yield Download(every, "predictions", f"All {counted(len(cells), 'row')} with their predictions, as CSV")
    yield [miss(results), notices(scored), Note(" ".join(said.list_notes(model, scored, rows, goal)))]
    yield score_sentence(scored.scores) if other is not None and scored.scores.metrics else None


def _row_table(
    results: Results, scored: Scored, rows: Ints, cells: pd.DataFrame, words: pd.DataFrame | None = None
) -> Table:
    model, other, params = results.calibrated(wait=False), results.shown_file, results.params
    leading = shortlist.identifiers(results.data, results.file_data(other))
    frame = shortlist.row_table(model, scored, rows, results.goals.read(params), cells, leading, words)
    link = {"explain": "row", "among": other and "file", "edits": None}
    is_open = row_view.VIEWS.read(params) == "row"
    return Table(
        frame,
        shares=[name for name in frame if name.startswith("chance: ") and name not in cells],
        picks=lambda place: link | {"row": rows[place] + 1},
        picked=rows == results.row if is_open else None,
    )


def summary(results: Results) -> Section:
    if not results.model.kernel.is_separable:
        yield Notice(NO_SIGMOID_SHAPLEY)
        return
    columns = yield from chosen_columns(results)
    values = yield from wait(results.shapley_summary(columns), "Explaining many rows")
    some = results.data.take(results.summary_rows())
    own = dict(input_values(results.model, some, columns).items())
    yield Answer(summary_sentence(values))
    chart = effects.summary_chart(values, own, results.sides)
    points = Plot(replace(chart, table=results.summary_table(values)), "summary", 860)
    yield results.if_rows(points, instead=Plot(bars.mean_shapley_bars(values), "summary", 860))
