"""What may be said about the data, in sentences for a mail."""

from functools import partial

from kwcore.analysis.findings.discovery import FULLY_FOLDED_ROWS, LEADING
from kwcore.analysis.findings.results import Findings
from kwcore.analysis.terms.ranking import Selection, informative, interactions
from kwcore.analysis.trust.cautions import cautions, is_centred
from kwcore.analysis.trust.verdict import verdict_of
from kwcore.analysis.validation.metrics import METRIC_NAMES, tuning_metric
from kwcore.analysis.validation.scores import THIS_MODEL, Scores
from kwcore.data.remarks import Kind, Remark
from kwcore.model.expansion import Expansion
from kwcore.model.settings import Settings
from kwcore.model.term_table import TermTable
from kwcore.space.kernels import Additive
from kwcore.views.parts.evidence import Instead, overall
from kwcore.views.parts.phrases import score_style
from kwcore.views.parts.section import Answer, Caution, Folded, Link, Note, Part, Section, wait
from kwcore.views.parts.wording import mark, sides_of
from kwcore.views.shared.finding_words import NOTHING_STANDS_OUT, finding_cautions
from kwcore.views.shared.findings import (
    awaited_findings,
    departure_sentence,
    finding_sentence,
    followed_by_model,
    stated,
    table_findings,
)
from kwcore.views.shared.plain_score import plain_score
from kwcore.views.shared.scores import CHECKING, flaw, score_sentence, scores_if_any
from kwcore.views.shared.separation import separation_sentence
from kwcore.views.shared.terms import of_term_table, ranked
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun

UNTESTED = "That describes the model, and is not tested on held-out rows."
METHOD = (
    "Findings come from a fit of curves and pairs to the table, whatever your kernel, and are stated only if "
    "held-out rows bear them out. They hold the table's other columns equal, and do not show a cause. Ranges "
    "are those of 95%. A pair is named or outlined only if it was found so; other cells may be noise."
)
# Below this share of the largest term, a product may be no more than the solver's own error.
_WORTH_A_MENTION = 0.05


def main_findings(opened: OpenRun) -> Section:
    yield stated_findings(opened) if opened.can_refit else _of_the_model(opened)
    yield overall(map(Caution, cautions(opened.model)))
    yield table_warnings(opened)


def table_warnings(opened: OpenRun) -> Section:
    """What may mislead in the table, and is not settled."""
    # To press Train is to accept the target that stands beside it.
    doubts = [each for each in opened.data.remarks if each.level.may_mislead and each.kind is not Kind.TARGET]
    yield map(_warning, doubts)
    if any(each.remedies for each in doubts):
        yield Link("data", {}, "Settle this on Data")


def stated_findings(opened: OpenRun, key: str = "finding") -> Section:
    """How well the table answers the question, its leading findings, and where the user's model departs."""
    job, is_shared = table_findings(opened), shares_the_findings_score(opened)
    yield None if is_shared else _own_score(opened)
    findings = yield from wait(job, CHECKING, quietly=True)
    yield _score(opened, findings.scores) if is_shared else None
    for place, found in enumerate(findings.stated[:LEADING], 1):
        yield stated(findings, found, f"{key}-{place}")
    if not findings.scores.metrics:
        yield _described(opened)
        return
    if not (findings.stated or opened.data.remarks_of(Kind.FORMULA)):
        yield NOTHING_STANDS_OUT
    yield overall(map(Caution, finding_cautions(findings)))
    if not is_the_findings_fit(opened):
        yield departures(opened, findings)
    elif not findings.stated and (verdict := verdict_of(findings.scores, opened.model.kernel)).is_flawed:
        yield flaw(verdict, opened)


def other_findings(opened: OpenRun) -> Section:
    findings = yield from awaited_findings(opened, quietly=True)
    others = [finding_sentence(findings, each) for each in findings.stated[LEADING:]]
    fit = (
        f"For the fit behind the findings, {_figure(findings.scores, len(findings.classes))}."
        if findings.scores.metrics
        else ""
    )
    method = overall(Note(f"{METHOD} {separation_sentence(findings.scores.separation)}"), Note(fit) or None)
    yield Folded([others, method], "More findings" if others else "How findings are worked out")


def is_the_findings_fit(opened: OpenRun) -> bool:
    """Whether the run's model is the very fit that the findings come from."""
    recipe = opened.run.recipe
    return (
        recipe.kernel == Additive()
        and recipe.settings == Settings(recipe.settings.svm_type)
        and opened.search() is None
    )


def shares_the_findings_score(opened: OpenRun) -> bool:
    """Whether the findings come with the very score that Train shows."""
    return is_the_findings_fit(opened) and len(opened.data) <= FULLY_FOLDED_ROWS


def departures(opened: OpenRun, findings: Findings) -> Section:
    """Where the run's own model does not follow the leading findings."""
    scores = yield from scores_if_any(opened)
    if (verdict := verdict_of(scores, opened.model.kernel)).is_flawed:
        yield flaw(verdict, opened, "Your model")
        return
    shares = yield from wait(followed_by_model(opened, findings), CHECKING, quietly=True)
    missed = [
        departure_sentence(findings, found, shares.get(found.key, 1)) for found in findings.stated[:LEADING]
    ]
    if said := " ".join(filter(None, missed)):
        yield overall(Caution(said))


def _own_score(opened: OpenRun) -> Section:
    yield _score(opened, (yield from scores_if_any(opened)))


def _score(opened: OpenRun, scores: Scores) -> Part:
    if not scores.metrics:
        return overall(score_sentence(scores))
    # Findings speak of the second class.
    plain = plain_score(scores, opened.model, 1, opened.data.target_unit)
    return overall(f"{plain} {_figure(scores, len(opened.model.classes))}. {scores.reason}".strip())


def _figure(scores: Scores, class_count: int) -> str:
    metric = tuning_metric(class_count)
    return f"{METRIC_NAMES[metric]} is {scores.metrics[THIS_MODEL][metric][0]:{score_style(metric)}}"


def _warning(remark: Remark) -> Part:
    return Instead(Caution(remark.sentence), partial(overall, Caution(remark.outline)))


def _of_the_model(opened: OpenRun) -> Section:
    """For a model that cannot be fitted again."""
    scores = yield from scores_if_any(opened)
    yield overall(score_sentence(scores)) if scores.metrics or scores.reason else None
    verdict = verdict_of(scores, opened.model.kernel)
    yield flaw(verdict, opened) if verdict.is_flawed else _described(opened)


def _described(opened: OpenRun) -> Section:
    """Of a model that was trained here no pair is named, since that is for the tests to do."""
    measure = link_choices.measure(opened.model).read(opened.params)
    expansion, terms = yield from ranked(opened, Selection(measure, None if opened.run.imported else 1))
    if len(terms):
        yield of_term_table(
            terms, opened, lambda some: Answer(f"{lead_sentence(expansion, some, measure)} {UNTESTED}")
        )
    if opened.run.data is None:
        yield Link("data", {}, "For a score and effects, add the model's data")


def lead_sentence(expansion: Expansion, ranked: TermTable, measure: str) -> str:
    """What the largest interaction says, or the largest term if no interaction is worth a mention."""
    model, sides = expansion.model, sides_of(expansion.model, expansion.classes)
    joint, top = (pick(ranked, model.schema).take(slice(1)) for pick in (interactions, informative))
    if not len(top) or not top.values(measure)[0]:
        return "No feature carries any weight."
    if model.kernel.is_learned:  # a curve has no one direction
        among = "term" if (ranked.degrees > 1).any() else "column"
        return f"No {among} has a larger {measure} than {mark(top.frame(model.term_names).term[0])}."
    is_joint = len(joint) and abs(joint.values(measure)[0]) >= _WORTH_A_MENTION * abs(top.values(measure)[0])
    top = joint if is_joint else top
    term, toward = top.frame(model.term_names).iloc[0], sides.toward(top.values(measure)[0])
    levels = [bool(model.term_schema.indicators[j]) for j in top.factors[0, : term.degree]]
    names = [mark(name) for name in term.features]
    if term.degree == 1:
        pushes = f"{'' if levels[0] else 'Higher '}{names[0]} pushes {toward}"
        return f"{pushes}. Products aside, no feature has a larger {measure}."
    if model.kernel.is_radial or term.degree > 2 or not is_joint or not is_centred(model):
        among = "Among products of different columns" if is_joint else "Of all terms"
        return f"{among}, {mark(term.term)} has the largest {measure}. Where it is high, it pushes {toward}."
    if all(levels):
        return f"{names[0]} and {names[1]} together push {toward}, beyond their separate effects."
    if any(levels):
        level, number = names if levels[0] else names[::-1]
        return f"With {level}, higher {number} pushes more {toward} than it does otherwise."
    return (
        f"{names[0]} and {names[1]} on the same side of their averages push {toward}, "
        "beyond their separate effects."
    )
