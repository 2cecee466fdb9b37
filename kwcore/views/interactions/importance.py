"""Which columns matter most?"""

import numpy as np

from kwcore.analysis.effects.local_effects import MAX_COUNTED_ROWS, MAX_MOVED_ROWS
from kwcore.analysis.findings.results import Findings
from kwcore.views.charts.bars import MAX_BARS, bar_trace, led_by, ranking_chart
from kwcore.views.interactions.effects import (
    MAX_CURVES,
    column_effects,
    effects_chart,
    largest_effects,
    own_effects,
)
from kwcore.views.parts import palette
from kwcore.views.parts.evidence import Series, overall
from kwcore.views.parts.phrases import MAX_NAMED, class_pair_text, named
from kwcore.views.parts.section import Answer, Folded, Note, Plot, Section, wait
from kwcore.views.parts.style import Chart
from kwcore.views.parts.wording import mark, unmarked
from kwcore.views.shared.columns import chosen_columns, columns_note, short_answer, short_notes
from kwcore.views.shared.findings import ranked_for_classes
from kwcore.views.shared.scores import CHECKING
from kwcore.views.shared.sides import run_sides
from kwcore.workspace.open_run import OpenRun


def what_matters(opened: OpenRun) -> Section:
    """The table's ranking of columns, and the model's effect of each. Without a ranking, only those."""
    job = ranked_for_classes(opened) if opened.can_refit else None
    if job is not None:
        yield _ranking(opened)
        if not job.done():
            return
    if job is not None and job.succeeded and not (ranking := job.result().ranking).empty:
        leading = tuple(ranking.column[ranking.column.isin(opened.model.schema.inputs)][:MAX_CURVES])
        yield own_effects(opened, leading) if leading else None
    else:
        columns = yield from chosen_columns(opened)
        table = yield from wait(column_effects(opened, columns), "Working out each column's effect")
        leading = tuple(largest_effects(table))
        yield Answer(f"On its own, {mark(leading[0])} moves the model's value most.")
        yield Series(
            table, lambda lines: Plot(effects_chart(lines, run_sides(opened), leading), "own-effects")
        )
    yield columns_note(opened, len(leading))
    method = (
        "An effect moves rows only a small step from their own values, and adds the steps up. So the model "
        "is never asked about rows far from real ones. The dots hold the other columns' doing too, and "
        f"can differ from it. Up to {MAX_COUNTED_ROWS:,} rows are counted, and {MAX_MOVED_ROWS:,} moved."
    )
    yield Folded(overall(Note(method)))


def _ranking(opened: OpenRun) -> Section:
    findings = yield from wait(ranked_for_classes(opened), CHECKING)
    scope = (
        f"For {class_pair_text(opened.classes)}: " if opened.classes and len(opened.model.classes) > 2 else ""
    )
    if not findings.ranking.empty:
        yield overall(
            short_answer(opened, scope + ranking_sentence(findings)),
            Plot(ranking_bars(findings, unmarked(scope)), "importance"),
            short_notes(opened, correlation_sentences(findings)),
        )


def ranking_sentence(findings: Findings) -> str:
    """It calls a column the first only if its bar is the longest."""
    ranking = findings.ranking
    if not (leading := list(ranking.column[ranking.matters][:MAX_NAMED])):
        return "No column is shown to matter: held-out rows bear none of them out."
    first, *others = leading
    if first != ranking.column[0]:
        return f"Held-out rows bear out {named(leading)}."
    return f"{mark(first)} matters most" + (f", then {named(others)}." if others else ".")


def correlation_sentences(findings: Findings) -> list[str]:
    covered, groups = set(), []
    for line in findings.ranking.itertuples():
        if line.correlated_with and line.column not in covered:
            covered |= set(line.correlated_with)
            groups.append(f"{mark(line.column)} with {named(line.correlated_with)}")
    lead = "Columns that stand in for one another share their credit in ways that the data cannot settle"
    return [f"{lead}: {'; '.join(groups[:MAX_NAMED])}."] if groups else []


def ranking_unit(findings: Findings) -> tuple[float, str]:
    """The factor that sizes are shown with, and what they are then."""
    return (
        (100, "typical change of the rate, in points")
        if findings.classes
        else (1, f"typical change of {findings.target}")
    )


def ranking_bars(findings: Findings, scope: str = "") -> Chart:
    (factor, what), ranking = ranking_unit(findings), findings.ranking
    table = ranking.assign(
        size=factor * ranking["size"], correlated_with=ranking.correlated_with.map(", ".join)
    )
    top = table.head(MAX_BARS)
    sizes, colours = top["size"].to_numpy(), np.where(top.matters, palette.SIZE, palette.GREYED).tolist()
    title = led_by("What matters", top.column, sizes) if top.matters[0] else "What matters"
    reading = "How far each column moves the outcome, other things equal, with its pairs. Grey may be noise."
    return ranking_chart(
        scope + title, reading, [bar_trace(top.column, sizes, colours)], table, what, list(top.column)
    )
