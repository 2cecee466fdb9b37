"""Why this value for this row?"""

from kwcore.analysis.effects.rows import column_values, predicted_for
from kwcore.analysis.terms.heatmaps import strongest_part
from kwcore.figures import bars, effects, matrices
from kwcore.figures.section import Answer, Beside, Notice, Plot, Section, wait
from kwcore.sentences.predictions import NO_SIGMOID_SHAPLEY, row_sentence, summary_sentence
from kwcore.workspace.results import Results
from kwcore.workspace.sections.interactions import chosen_columns, columns_note
from kwcore.workspace.sections.weights import expanded


def row_terms(results: Results) -> Section:
    model, expansion = results.model, (yield from expanded(results))
    steps = yield from wait(results.waterfall(expansion), "Adding up the terms")
    predicted = predicted_for(model, results.row_values())
    yield Answer(row_sentence(model, results.classes, results.row_name, predicted, steps))
    yield Plot(bars.waterfall_chart(steps, results.sides), "waterfall")


def row_columns(results: Results) -> Section:
    if not results.model.kernel.is_separable:
        yield Notice(NO_SIGMOID_SHAPLEY)
        return
    columns = yield from chosen_columns(results)
    shapley = yield from wait(results.shapley(columns), "Working out Shapley values")
    pairs = Plot(matrices.shapley_matrix(strongest_part(shapley.pairs), results.sides), "row-pairs")
    yield Beside("shapley", Plot(bars.shapley_chart(shapley, results.sides), "shapley"), pairs)
    yield columns_note(results, len(columns))


def summary(results: Results) -> Section:
    if not results.model.kernel.is_separable:
        yield Notice(NO_SIGMOID_SHAPLEY)
        return
    columns = yield from chosen_columns(results)
    values = yield from wait(results.shapley_summary(columns), "Explaining many rows")
    own = {name: column_values(results.model, results.summary_rows(), name) for name in columns}
    yield Answer(summary_sentence(values))
    points = Plot(effects.summary_chart(values, own, results.sides), "summary", 860)
    yield results.if_rows(points, instead=Plot(bars.mean_shapley_bars(values), "summary", 860))
