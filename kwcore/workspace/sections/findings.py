"""How good the model is, and what may be said about the data."""

from collections.abc import Generator

from kwcore.analysis.trust.findings import Findings, findings
from kwcore.analysis.validation.scores import Scores
from kwcore.sentences.findings import NOTHING_STANDS_OUT, finding_sentences, flaw_sentence
from kwcore.sentences.predictions import score_sentence
from kwcore.views.parts.section import Caution, Finding, Part, Section, wait
from kwcore.workspace.results import Results

_CHECKING = "Checking on unseen rows what can be said"


def scored(results: Results) -> Generator[Part, None, Scores]:
    if not _can_be_scored(results):
        return Scores()
    return (yield from wait(results.scores(), _CHECKING, quietly=True))


def is_flawed(results: Results) -> bool:
    """As far as is known yet."""
    if not _can_be_scored(results) or not (job := results.scores()).succeeded:
        return False
    return findings(job.result()).is_flawed


def flaw(found: Findings, results: Results, who: str = "This model") -> Caution:
    return Caution(flaw_sentence(found, results.model, who, results.search() is not None))


def flaw_if_any(results: Results) -> Section:
    """For a view that shows the model without its score."""
    if (found := findings((yield from scored(results)))).is_flawed:
        yield flaw(found, results)


def stated(results: Results, untested: Part = None) -> Section:
    """The score, then the findings or the flaw that rules them out; `untested` if nothing is known."""
    if results.can_refit:
        # All are asked for at once, so that they run side by side.
        _, testing, shuffling = results.scores(), results.pair_tests(), results.importance()
    scores = yield from scored(results)
    yield score_sentence(scores) if scores.metrics or scores.reason else None
    if (found := findings(scores)).verdict != "sound":
        yield flaw(found, results) if found.is_flawed else untested
        return
    tests = yield from wait(testing, _CHECKING, quietly=True)
    importance = yield from wait(shuffling, _CHECKING, quietly=True)
    differences = yield from wait(results.differences(importance), _CHECKING, quietly=True)
    sentences = finding_sentences(findings(scores, differences, tests.found), results.model, results.classes)
    yield map(Finding, sentences) if sentences else NOTHING_STANDS_OUT


def _can_be_scored(results: Results) -> bool:
    return results.run.data is not None and results.model.task != "one-class"
