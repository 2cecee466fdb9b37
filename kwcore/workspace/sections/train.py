"""How good is the model?"""

from kwcore.analysis.trust.cautions import training_notes
from kwcore.analysis.validation.predictions import Scored
from kwcore.analysis.validation.scores import Scores
from kwcore.figures import fit
from kwcore.sentences.predictions import score_sentence
from kwcore.sentences.search import choice_sentence
from kwcore.views.parts.section import Answer, Beside, Caution, Link, Note, Part, Plot, Section, Table, wait
from kwcore.workspace.results import Results


def scores(results: Results) -> Section:
    if results.run.data is None:
        yield Answer("A score needs rows with known answers. Add the model's data on Data, or a test set.")
        return
    found = yield from wait(results.scores(), "Cross-validating")
    yield Answer(score_sentence(found))
    if state := results.search():
        yield choice_sentence(state)
    yield _score_details(results, found, "scores")


def training(results: Results) -> Section:
    yield map(Caution, results.cautions())
    yield map(Note, training_notes(results.model, results.data))


def second_file(results: Results) -> Section:
    if (other := results.second_run) is None:
        return
    scored = yield from wait(results.scored(other), "Scoring the file")
    yield notices(scored)
    if scored.scores.metrics:
        yield score_sentence(scored.scores)
        yield _score_details(results, scored.scores, "test-set")
    yield Link("explain", {"explain": "file", "among": None}, "Rank these rows, and download the predictions")


def notices(scored: Scored) -> Part:
    return [(Caution if each.level.may_mislead else Note)(each.sentence) for each in scored.remarks]


def _score_details(results: Results, found: Scores, key: str) -> Part:
    if not found.metrics:
        return None
    method = Note(
        f"Mean ± standard deviation over {found.folds} folds. Every step is learned anew in each. "
        "The linear model is an SVM with C 1 on standardised features."
    )
    chart = fit.outcome_chart(found, results.model, results.with_rows)
    return Beside(key, [Table(found.frame()), method if found.folds else None], Plot(chart, key))
