"""How good the model is, and what may be said about the data."""

from collections.abc import Generator

from kwcore.analysis.trust.findings import findings, leading_columns
from kwcore.analysis.validation.scores import Scores
from kwcore.figures.section import Caution, Finding, Part, Section, wait
from kwcore.sentences.findings import NOTHING_STANDS_OUT, finding_sentences, flaw_sentence
from kwcore.sentences.predictions import score_sentence
from kwcore.workspace.results import Results

_CHECKING = "Checking on unseen rows what can be said"


def scored(results: Results) -> Generator[Part, None, Scores]:
    if results.run.data is None or results.model.task == "one-class":
        return Scores()
    return (yield from wait(results.scores(), _CHECKING, quietly=True))


def is_flawed(results: Results) -> bool:
    """As far as is known yet."""
    return (
        results.run.data is not None
        and (job := results.scores()).succeeded
        and findings(job.result()).is_flawed
    )


def stated(results: Results, untested: Part = None) -> Section:
    """The score, then the findings or the flaw that rules them out; `untested` if nothing is known."""
    if results.can_refit:
        for start in (
            results.scores,
            results.pair_tests,
            results.importance,
        ):  # so that they run side by side
            start()
    scores = yield from scored(results)
    yield score_sentence(scores) if scores.metrics or scores.reason else None
    if (found := findings(scores)).standing != "sound":
        yield Caution(flaw_sentence(found, results.model)) if found.is_flawed else untested
        return
    tests = yield from wait(results.pair_tests(), _CHECKING, quietly=True)
    importance = yield from wait(results.importance(), _CHECKING, quietly=True)
    job = results.differences(leading_columns(importance.table))
    found = findings(scores, (yield from wait(job, _CHECKING, quietly=True)), tests.found)
    yield (
        map(Finding, finding_sentences(found, results.model, results.classes))
        if found.stated
        else NOTHING_STANDS_OUT
    )
