"""A run's results as one xlsx file. It holds no row of the data."""

import pandas as pd

from kwcore.analysis.terms.heatmaps import strongest_features
from kwcore.analysis.terms.ranking import Selection
from kwcore.analysis.trust.cautions import cautions
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.scores import Scores
from kwcore.export.tables import INTERCEPT_NAME
from kwcore.export.xlsx import xlsx
from kwcore.views.parts import wording
from kwcore.views.shared.scores import run_scores, score_sentence
from kwcore.views.shared.sides import run_sides
from kwcore.views.shared.terms import check_sentence, expansion_at, ranked_terms, series_cut, term_check
from kwcore.views.weights.heatmap import heatmap_cells, heatmap_notes
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun

MAX_MATRIX_FEATURES = 60


def workbook_of(opened: OpenRun) -> bytes:
    """Summary, terms, pairs and scores, for the link's class pair and measure. It waits for each."""
    entry, done = opened.runs.entry(opened.run), opened.services.cache.wait_for
    model = opened.model
    measure, expansion = (
        link_choices.measure(model).read(opened.params),
        expansion_at(opened, done(series_cut(opened))),
    )
    terms = done(ranked_terms(opened, expansion, Selection(measure)))
    summary = {"Title": entry.title, "Note": entry.note} | wording.facts_of(opened.run)
    summary |= {
        "A positive number pushes": run_sides(opened).toward(1),
        "A negative number pushes": run_sides(opened).toward(-1),
        "Terms": f"The largest {len(terms):,} by {measure}. {wording.MEASURE_HELP[measure]}",
        "Check": check_sentence(done(term_check(opened, expansion)), expansion.max_degree),
        "Cautions": " ".join([*cautions(model), *opened.data.warnings]),
    }
    intercept = {"term": [INTERCEPT_NAME], "weight": expansion.intercept, "coefficient": expansion.intercept}
    listed = terms.frame(model.term_names).drop(columns="features")
    sheets = {"Terms": pd.concat([pd.DataFrame(intercept), listed])[listed.columns]}
    if model.kernel.last_degree != 1:
        features = strongest_features(terms, model.term_schema, MAX_MATRIX_FEATURES)
        cells = done(heatmap_cells(opened, expansion, features, measure, None))
        sheets["Pairs"] = cells.frame()
        about = f"Each cell is the {measure} of the product of two features."
        summary["Pairs"] = " ".join([about, *heatmap_notes(cells, expansion)])
    if opened.run.data is not None:
        scores = done(run_scores(opened))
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
