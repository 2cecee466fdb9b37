"""How good is the model, on its own data and on a second file?"""

import numpy as np
import pandas as pd

from kwcore.analysis.validation.metrics import LOWER_IS_BETTER, METRIC_NAMES
from kwcore.analysis.validation.scores import CONSTANT_GUESS, THIS_MODEL, Scores
from kwcore.model.model import Model
from kwcore.views.charts.agreement import agreement_chart, binned_agreement, confusion_matrix
from kwcore.views.charts.bars import paired_bars
from kwcore.views.explore.search import choice_sentence
from kwcore.views.parts.digits import plain_number
from kwcore.views.parts.evidence import Instead, overall
from kwcore.views.parts.section import (
    Answer,
    Beside,
    Caution,
    Folded,
    Hint,
    Link,
    Note,
    Part,
    Plot,
    Section,
    Table,
    wait,
)
from kwcore.views.parts.style import Chart
from kwcore.views.shared.plain_score import plain_score
from kwcore.views.shared.predictions import file_notices, goal_choice, scored_rows
from kwcore.views.shared.scores import run_scores, score_sentence
from kwcore.views.shared.separation import separation_sentence
from kwcore.views.train.threshold import has_chances
from kwcore.workspace.open_run import OpenRun


def model_scores(opened: OpenRun) -> Section:
    if opened.run.data is None:
        yield Answer("A score needs rows with actual values. Add the model's data on Data, or a test set.")
        return
    found = yield from wait(run_scores(opened), "Cross-validating")
    plain = plain_score(found, opened.model, goal_choice(opened).read(opened.params), opened.data.target_unit)
    yield overall(Answer(plain), score_sentence(found)) if plain else overall(Answer(score_sentence(found)))
    if found.separation:
        yield overall(Note(separation_sentence(found.separation)))
        yield Hint("To change that, see Make folds under Kernel and settings.")
    if state := opened.search():
        yield overall(choice_sentence(state))
    yield _score_details(opened, found, "scores", with_outcomes=not has_chances(opened))


def second_file_scores(opened: OpenRun) -> Section:
    if (other := opened.second_run) is None:
        return
    scored = yield from wait(scored_rows(opened, other), "Scoring the file")
    yield file_notices(scored)
    if scored.scores.metrics:
        plain = plain_score(scored.scores, opened.model, unit=opened.data.target_unit)
        yield f"{plain} {score_sentence(scored.scores)}"
        yield _score_details(opened, scored.scores, "test-set")
    elif opened.model.task != "one-class":
        yield Caution("This file has no actual values, so its rows get predictions but no score.")
    yield Link("explain", {"explain": "file", "among": None}, "Rank these rows, and download the predictions")


def _score_details(opened: OpenRun, found: Scores, key: str, with_outcomes: bool = True) -> Part:
    """A run with chances has its confusion matrix at the threshold."""
    if not found.metrics:
        return None
    method = Note(
        f"Mean ± standard deviation over {found.folds} folds. Every step is learned anew in each. "
        "The linear model is an SVM with C 1 on standardised features."
    )
    table = overall(Table(found.frame()), method if found.folds else None)
    if not with_outcomes:
        return Folded(table, "All scores")
    return Beside(key, table, outcomes(found, opened.model, key, opened.run.target_order))


def outcomes(scores: Scores, model: Model, key: str, order: list[str]) -> Part:
    """Predicted against actual: a confusion matrix, or a point for each row."""
    if model.classes:
        names = [*map(str, model.classes), "(other)"][: len(scores.confusion)]
        return confusion_matrix(np.array(scores.confusion), names, model.target, key, order)
    reading = "The nearer to the line, the better the prediction."
    if len(scores.actual) < scores.rows:
        reading += f" {len(scores.actual):,} of {scores.rows:,} rows are drawn."
    columns = {"actual": np.array(scores.actual), "predicted": np.array(scores.predicted)}
    title = f"Predictions are typically off by {plain_number(scores.metrics[THIS_MODEL]['mae'][0], 2)}"
    points = Plot(agreement_chart(title, reading, columns), key)
    return Instead(points, lambda: binned_agreement(title, columns, key))


def score_bars(scores: pd.DataFrame) -> Chart:
    """`scores` is the table of `score`. An error is in the target's units, so it has no bar."""
    table = scores.drop(index=list(LOWER_IS_BETTER), errors="ignore").rename(METRIC_NAMES)
    table = table if len(table) else scores.rename(METRIC_NAMES)
    table = table.rename(columns={"score": THIS_MODEL, "baseline": CONSTANT_GUESS}).reset_index(
        names="metric"
    )
    columns = ["metric", CONSTANT_GUESS, THIS_MODEL]
    return paired_bars("Scores on held-out rows", "The mean over the folds.", table[columns], "score")
