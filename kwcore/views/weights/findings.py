"""What may be said about the data, in sentences for a mail."""

from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.terms.ranking import Selection, informative, interactions
from kwcore.analysis.trust.cautions import cautions, is_centred
from kwcore.analysis.trust.differences import Difference, Group, differences
from kwcore.analysis.trust.findings import MAX_FINDINGS, Findings, candidates, findings
from kwcore.model.expansion import Expansion
from kwcore.model.model import ClassPair, Model
from kwcore.model.term_table import TermTable
from kwcore.views.interactions.importance import column_importance
from kwcore.views.parts.digits import digits_for, percent, plain_number
from kwcore.views.parts.evidence import Instead, overall, resting_on
from kwcore.views.parts.phrases import contest, with_short_names
from kwcore.views.parts.section import Answer, Caution, Finding, Link, Part, Section, wait
from kwcore.views.parts.wording import class_text, mark, sides_of
from kwcore.views.shared.pairs import of_found_pair, pair_sentence, pair_test_results
from kwcore.views.shared.scores import CHECKING, flaw, run_scores, score_sentence, scores_if_any
from kwcore.views.shared.terms import of_term_table, ranked
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result

NOTHING_STANDS_OUT = "No single column or pair makes a clear difference by itself."
UNTESTED = "That describes the model, and is not tested on unseen rows."
METHOD = (
    "Findings are stated only if the model beats a constant guess on rows that it has not seen. Their "
    "figures are counted in the data, with nothing else held equal, and do not show a cause. A pair is named "
    "or outlined only if a test on the data finds it; other cells may be noise."
)
# Below this share of the largest term, a product may be no more than the solver's own error.
_WORTH_A_MENTION = 0.05


def main_findings(opened: OpenRun) -> Section:
    yield stated_findings(opened, untested=_described(opened))
    yield overall(map(Caution, cautions(opened.model)))
    for remark in opened.data.remarks:
        if remark.level.may_mislead:
            yield Instead(Caution(remark.sentence), partial(overall, Caution(remark.outline)))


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


def stated_findings(opened: OpenRun, untested: Part = None) -> Section:
    """The score, then the findings or the flaw that rules them out; `untested` if nothing is known."""
    if opened.can_refit:
        # All are asked for at once, so that they run side by side.
        _, testing, shuffling = run_scores(opened), pair_test_results(opened), column_importance(opened)
    scores = yield from scores_if_any(opened)
    yield overall(score_sentence(scores)) if scores.metrics or scores.reason else None
    if (found := findings(scores)).verdict != "sound":
        yield flaw(found, opened) if found.is_flawed else untested
        return
    tests = yield from wait(testing, CHECKING, quietly=True)
    yield from wait(shuffling, CHECKING, quietly=True)
    differences = yield from wait(column_differences(opened), CHECKING, quietly=True)
    found = findings(scores, differences, tests.found)
    sentences = map(Finding, finding_sentences(found, opened.model, opened.classes))
    for each, sentence in zip(found.stated, sentences, strict=True):
        yield (
            resting_on([each.high.rows, each.low.rows], sentence)
            if isinstance(each, Difference)
            else of_found_pair(each, sentence)
        )
    yield None if found.stated else NOTHING_STANDS_OUT


@result()
def column_differences(opened: OpenRun) -> Work[tuple[Difference, ...]]:
    """How the target differs by each leading column. It needs `column_importance` to be in."""
    table = column_importance(opened).result().table
    columns = candidates(table[~table.column.isin(opened.model.schema.texts)])
    task = partial(differences, opened.model, opened.data, columns, MAX_FINDINGS)
    return Work(task, runner=opened.runner_for_all_rows)


def finding_sentences(findings: Findings, model: Model, classes: ClassPair) -> list[str]:
    scope = f"For {contest(classes)}: " if classes is not None and len(model.classes) > 2 else ""
    sentences = [
        _difference(each, model)
        if isinstance(each, Difference)
        else scope + pair_sentence(each, model, classes)
        for each in findings.stated
    ]
    return [with_short_names(sentence, model) for sentence in sentences]


def _difference(found: Difference, model: Model) -> str:
    if found.column in model.schema.word_inputs:
        return _of_a_word(found, model)
    means = [found.high.mean, found.low.mean]
    if found.level is None:
        claim, (high, low) = (
            f"{mark(found.measured)} is higher",
            (plain_number(mean, digits_for(means) - 1) for mean in means),
        )
        high += " on average"
    else:
        is_class = found.measured == model.target
        subject = class_text(model, found.level) if is_class else mark(f"{found.measured} = {found.level}")
        claim, (high, low) = f"{subject} is more common", map(percent, means)
    there, elsewhere = f"{_rows(found.high)} ({high})", f"{_rows(found.low)} ({low})"
    return f"{claim} where {mark(found.by)} is {there} than where it is {elsewhere}."


def _of_a_word(found: Difference, model: Model) -> str:
    name, token = model.schema.word_inputs[found.column]
    column, word = mark(name), mark(f"“{token}”")
    means = np.array([found.high.mean, found.low.mean])
    if found.by != found.column:
        there, elsewhere = (f"{_rows(group)} ({percent(group.mean)})" for group in (found.high, found.low))
        return (
            f"{column} has {word} more often where {mark(found.by)} is {there} than where it is {elsewhere}."
        )
    raises = bool(found.high.rows_with)
    if model.classes:
        claim = f"{class_text(model, model.classes[raises])} is more common"
        there, elsewhere = map(percent, means if raises else 1 - means[::-1])
    else:
        claim = f"{mark(found.measured)} is {'higher' if raises else 'lower'} on average"
        there, elsewhere = (
            plain_number(mean, digits_for(means) - 1) for mean in means[:: 1 if raises else -1]
        )
    return f"{claim} where {column} has {word} ({there}) than in the other rows ({elsewhere})."


def _rows(group: Group) -> str:
    if not isinstance(span := group.rows_with, pd.Interval):
        return mark(span)
    low, high = map(plain_number, (span.left, span.right))
    if np.isinf(span.left):
        return f"{high} or less"
    return f"above {low}" if np.isinf(span.right) else f"above {low} and up to {high}"


def lead_sentence(expansion: Expansion, ranked: TermTable, measure: str) -> str:
    """What the largest interaction says, or the largest term if no interaction is worth a mention."""
    model, sides = expansion.model, sides_of(expansion.model, expansion.classes)
    joint, top = (pick(ranked, model.schema).take(slice(1)) for pick in (interactions, informative))
    if not len(top) or not top.values(measure)[0]:
        return "No feature carries any weight."
    is_joint = len(joint) and abs(joint.values(measure)[0]) >= _WORTH_A_MENTION * abs(top.values(measure)[0])
    top = joint if is_joint else top
    term, toward = top.frame(model.term_names).iloc[0], sides.toward(top.values(measure)[0])
    levels = [bool(model.term_schema.indicators[j]) for j in top.factors[0, : term.degree]]
    names = [mark(name) for name in term.features]
    if term.degree == 1:
        return (
            f"{'' if levels[0] else 'Higher '}{names[0]} pushes {toward}, with the largest {measure} of all."
        )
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
