"""Which pairs hold in the data, and does the model use them?"""

from kwcore.analysis.findings.results import Finding, Findings
from kwcore.data.cells.raw_table import counted
from kwcore.space.terms import term_name
from kwcore.views.interactions.strengths import model_strengths
from kwcore.views.parts.evidence import overall
from kwcore.views.parts.phrases import named
from kwcore.views.parts.section import Beside, Folded, Link, Note, Section, wait
from kwcore.views.shared.columns import short_answer
from kwcore.views.shared.finding_words import Worded
from kwcore.views.shared.findings import (
    awaited_findings,
    departure_sentence,
    finding_detail,
    followed_by_model,
    of_finding,
    pair_link,
)
from kwcore.workspace.open_run import OpenRun

_DRAWN_PAIRS = 3
METHOD = (
    "A pair is found if it earns a place in a fit of curves and pairs to the table, and held-out rows bear "
    "it out. Your kernel and settings play no part. A pair that is not found may be too weak, or too rare, "
    "for these rows. One that is found need not be a cause."
)


def all_pairs(opened: OpenRun) -> Section:
    """The pairs that hold in the data, then all that the model has learned."""
    yield _found_pairs(opened) if opened.can_refit else None
    yield model_strengths(opened)
    yield Folded(overall(Note(METHOD)), "How the pairs were tested") if opened.can_refit else None


def _found_pairs(opened: OpenRun) -> Section:
    findings = yield from awaited_findings(opened)
    yield overall(short_answer(opened, found_sentence(findings)))
    if not findings.pairs:
        yield Link("interactions", {"interactions": "own"}, "See what each column does")
    for number, found in enumerate(findings.pairs[:_DRAWN_PAIRS]):
        chart = finding_detail(findings, found, f"shape-{number}")
        yield Beside(f"found-{number}", _described_pair(opened, findings, found), chart)
    if others := findings.pairs[_DRAWN_PAIRS:]:
        yield Folded(
            [_described_pair(opened, findings, each) for each in others], "The other pairs that were found"
        )


def _described_pair(opened: OpenRun, findings: Findings, found: Finding) -> Section:
    yield of_finding(found, Worded(found, findings).sentence, _use(opened, findings, found))
    if set(found.columns) <= set(inputs := opened.model.schema.inputs):
        yield Link("interactions", pair_link(*map(inputs.index, found.columns)).changes, "Open this pair")


def _use(opened: OpenRun, findings: Findings, found: Finding) -> Section:
    # Quietly, or each pair would draw the same progress bar.
    shares = yield from wait(followed_by_model(opened, findings), "Looking for it in the model", quietly=True)
    if found.key in shares:
        yield departure_sentence(findings, found, shares[found.key]) or "Your model uses this pair."


def found_sentence(findings: Findings) -> str:
    if findings.ranking.empty:
        return f"No pair could be tested. {findings.scores.reason}".strip()
    if not (pairs := findings.pairs):
        return "No pair was found: as far as these rows show, each column acts on its own."
    names = named([term_name(pair.columns) for pair in pairs])
    return f"{counted(len(pairs), 'pair')} {'acts' if len(pairs) == 1 else 'act'} together: {names}."


def verdict_sentence(findings: Findings, first: str, second: str) -> str:
    """What is known of a pair that was not found."""
    for pair in findings.pairs:
        one, other = ({column, *findings.correlated_with(column)} for column in pair.columns)
        if (first in one and second in other) or (first in other and second in one):
            twin = named([term_name(pair.columns)])
            return f"The data can hardly tell this pair from {twin}, which was found."
    if findings.ranking.empty:
        return "This pair was not tested, so the pictures may show only noise."
    return "This pair was not found in the data, so the pictures may show only noise."
