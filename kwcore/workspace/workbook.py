"""A run's results as one xlsx file. It holds no row of the data."""

import pandas as pd

from kwcore.analysis.terms.heatmaps import strongest_features
from kwcore.analysis.terms.ranking import Selection
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.scores import Scores
from kwcore.export.tables import INTERCEPT_NAME
from kwcore.export.xlsx import xlsx
from kwcore.sentences.predictions import score_sentence
from kwcore.sentences.weights import check_sentence, heatmap_notes
from kwcore.views.parts import wording
from kwcore.workspace import link_choices
from kwcore.workspace.results import Results
from kwcore.workspace.results_only import without_rows

MAX_MATRIX_FEATURES = 60


def workbook_of(results: Results) -> bytes:
    """Summary, terms, pairs and scores, for the link's class pair and measure. It waits for each."""
    entry, done = results.runs.entry(results.run), results.runs.services.cache.wait_for
    results = Results(results.runs, without_rows(results.run, results.run.id), results.params)
    model = results.model
    measure, expansion = (
        link_choices.measure(model).read(results.params),
        results.expansion(done(results.cut())),
    )
    terms = done(results.ranked(expansion, Selection(measure)))
    summary = {"Title": entry.title, "Note": entry.note} | wording.facts_of(results.run)
    summary |= {
        "A positive number pushes": results.sides.toward(1),
        "A negative number pushes": results.sides.toward(-1),
        "Terms": f"The largest {len(terms):,} by {measure}. {wording.MEASURE_HELP[measure]}",
        "Check": check_sentence(done(results.check(expansion)), expansion.max_degree),
        "Cautions": " ".join([*results.cautions(), *results.data.warnings]),
    }
    intercept = {"term": [INTERCEPT_NAME], "weight": expansion.intercept, "coefficient": expansion.intercept}
    listed = terms.frame(model.features).drop(columns="features")
    sheets = {"Terms": pd.concat([pd.DataFrame(intercept), listed])[listed.columns]}
    if model.kernel.last_degree != 1:
        features = strongest_features(terms, model.schema, MAX_MATRIX_FEATURES)
        cells = done(results.heatmap(expansion, features, measure, None))
        sheets["Pairs"] = cells.frame()
        about = f"Each cell is the {measure} of the product of two features."
        summary["Pairs"] = " ".join([about, *heatmap_notes(cells, expansion)])
    if results.run.data is not None:
        scores = done(results.scores())
        summary["Score"] = score_sentence(scores)
        sheets |= {"Scores": _score_table(scores)} if scores.metrics else {}
    lines = [(name, wording.unmarked(text)) for name, text in summary.items() if text]
    return xlsx(
        {"Summary": pd.DataFrame(lines, columns=["Kernel Weights", ""]), **sheets}, coloured=["Pairs"]
    )


def _score_table(scores: Scores) -> pd.DataFrame:
    lines = [
        (who, METRIC_NAMES[metric], *values)
        for who, metrics in scores.metrics.items()
        for metric, values in metrics.items()
    ]
    table = pd.DataFrame(lines, columns=["model", "metric", "score", "standard deviation over the folds"])
    return table if scores.folds else table.iloc[:, :-1]
