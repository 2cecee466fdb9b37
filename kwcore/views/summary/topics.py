"""What a meeting is told, topic by topic. A topic opens with its `Headline`, and folds its method away."""

from collections.abc import Callable, Generator
from functools import partial

from kwcore.analysis.findings.discovery import LEADING
from kwcore.analysis.findings.results import Findings
from kwcore.analysis.terms.heatmaps import has_signs
from kwcore.analysis.terms.ranking import Selection, informative
from kwcore.analysis.trust.cautions import cautions
from kwcore.analysis.trust.verdict import verdict_of
from kwcore.model.expansion import Expansion
from kwcore.model.term_table import TermTable
from kwcore.views.charts.bars import term_bars
from kwcore.views.interactions import groups
from kwcore.views.interactions.importance import correlation_sentences, ranking_bars, ranking_sentence
from kwcore.views.parts import palette, wording
from kwcore.views.parts.evidence import Fallback, overall, resting_on
from kwcore.views.parts.section import (
    Answer,
    Caution,
    Finding,
    Folded,
    Headline,
    Note,
    Part,
    Plot,
    Section,
    wait,
)
from kwcore.views.shared.finding_words import (
    NO_DETAILS,
    NOTHING_STANDS_OUT,
    Outlined,
    Worded,
    finding_cautions,
)
from kwcore.views.shared.findings import (
    awaited_findings,
    finding_chart,
    finding_sentence,
    of_finding,
    outlined_chart,
)
from kwcore.views.shared.group_words import GroupWords
from kwcore.views.shared.groups import SEARCHING, has_groups, table_groups
from kwcore.views.shared.plain_score import plain_score
from kwcore.views.shared.predictions import goal_choice
from kwcore.views.shared.scores import flaw, score_sentence, scores_if_any
from kwcore.views.shared.separation import separation_sentence
from kwcore.views.shared.sides import run_sides
from kwcore.views.shared.terms import of_term_table, ranked
from kwcore.views.summary import sketches
from kwcore.views.weights import findings as weights
from kwcore.views.weights.question import question
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun

_MORE_CHARTS = 3


def the_answer(opened: OpenRun) -> Section:
    """The question, how well it is answered, and which columns matter."""
    yield question(opened)
    findings = yield from _findings(opened)
    is_shared = findings is not None and weights.shares_the_findings_score(opened)
    scores = findings.scores if findings and is_shared else (yield from scores_if_any(opened))
    plain = plain_score(scores, opened.model, unit=opened.data.target_unit)
    yield overall(Answer(plain)) if plain else None
    if findings is not None:
        plot = sketches.ranking_sketch(Plot(ranking_bars(findings), "summary-ranking"), findings)
        yield overall(Headline(ranking_sentence(findings)), plot)
    yield Headline("What the model has learned" if plain else "This model has no score on held-out rows")
    recipe = wording.recipe_line(opened.run.recipe, opened.run.imported)
    yield Folded(
        overall(score_sentence(scores), Note(separation_sentence(scores.separation)) or None, recipe)
    )


def the_findings(opened: OpenRun) -> Section:
    """The leading findings, beside the chart of the first."""
    if (findings := (yield from _findings(opened))) is None:
        yield _of_the_model(opened)
        return
    yield [finding_sentence(findings, found, Finding) for found in findings.stated[:LEADING]]
    yield [_charted(Worded(found, findings), "summary-finding") for found in findings.stated[:1]]
    if not findings.stated:
        yield Headline(NOTHING_STANDS_OUT)
        yield "That does not show that nothing matters. It may take more rows, or other columns."
    others = [finding_sentence(findings, each) for each in findings.stated[LEADING:]]
    yield Folded([others, overall(Note(weights.METHOD))], "More findings, and the method")


def the_curves(opened: OpenRun) -> Section:
    """The charts of the findings that follow the first."""
    if (findings := (yield from _findings(opened))) is not None:
        charted = findings.stated[1 : 1 + _MORE_CHARTS]
        yield [_charted(Worded(each, findings), f"summary-curve-{k}") for k, each in enumerate(charted)]
        yield Folded([finding_sentence(findings, each) for each in charted], "Their figures")


def the_groups(opened: OpenRun) -> Section:
    if not has_groups(opened):
        return
    found = yield from wait(table_groups(opened), SEARCHING)
    words, colour = GroupWords(found), palette.class_colour(goal_choice(opened).read(opened.params))
    for group in found.groups:
        yield Fallback(
            resting_on([group.rows], Headline(words.title(group)), Finding(words.sentence(group))),
            overall(Headline(outline := words.outline(group)), Finding(f"{outline}. {NO_DETAILS}")),
        )
    if found.groups:
        plot = sketches.groups_sketch(
            Plot(groups.groups_chart(found, colour), "summary-groups"), found, colour
        )
        yield resting_on([group.rows for group in found.groups], plot)
        yield Folded(overall(Note(groups.METHOD)))


def the_limits(opened: OpenRun) -> Section:
    if (findings := (yield from _findings(opened))) is None:
        yield Headline("This describes the model, and does not show a cause")
        verdict = verdict_of((yield from scores_if_any(opened)), opened.model.kernel)
        yield flaw(verdict, opened) if verdict.is_flawed else None
        yield overall(map(Caution, cautions(opened.model)))
        yield weights.table_warnings(opened)
        yield "What a model leans on may be chance, or may stand in for something that the table lacks."
        return
    if findings.stated:
        yield Headline("These findings show what goes together, and do not prove a cause")
    yield Headline("A cause may be too small to show, or missing from the table")
    yield overall(map(Caution, finding_cautions(findings)))
    yield weights.table_warnings(opened)
    yield None if weights.is_the_findings_fit(opened) else weights.departures(opened, findings)
    yield overall(
        f"All of this rests on {len(opened.data):,} rows. It may not hold for other rows, or at other times.",
        "Only the table's own columns are held equal. Something that it lacks may lie behind a finding.",
        "A finding is stated only if held-out rows bear it out. Ranges in brackets are those of 95%.",
        correlation_sentences(findings),
    )


TOPICS: list[Callable[[OpenRun], Section]] = [the_answer, the_findings, the_curves, the_groups, the_limits]


def _findings(opened: OpenRun) -> Generator[Part, None, Findings | None]:
    """None unless the table could be fitted and checked."""
    findings = (yield from awaited_findings(opened)) if opened.can_refit else None
    return None if findings is None or findings.ranking.empty else findings


def _charted(worded: Worded, key: str) -> Part:
    outlined = Outlined(worded.found, worded.findings)
    return Fallback(
        of_finding(worded.found, Headline(worded.title)),
        [
            overall(Headline(outlined.title)),
            outlined_chart(outlined, key, partial(sketches.finding_sketch, outlined)),
        ],
        rest=finding_chart(worded, key, partial(sketches.finding_sketch, worded)),
    )


def _of_the_model(opened: OpenRun) -> Section:
    model, sides = opened.model, run_sides(opened)
    measure = link_choices.measure(model).read(opened.params)
    expansion, terms = yield from ranked(opened, Selection(measure, None if opened.run.imported else 1))

    def draw(expansion: Expansion, some: TermTable) -> Section:
        signed = sides if has_signs(model, measure) else None
        chart = term_bars(informative(some, model.term_schema), model.term_names, measure, signed)
        yield Finding(f"{weights.lead_sentence(expansion, some, measure)} {weights.UNTESTED}")
        if len(chart.table):
            yield Headline(f"The model leans most on {wording.mark(chart.table.term.iloc[0])}")
            yield sketches.terms_sketch(
                Plot(chart, "summary-terms"), measure, sides.poles if signed else None
            )

    yield of_term_table(terms, opened, partial(draw, expansion)) if len(terms) else None
    yield Headline("Nothing can be said of single columns")
