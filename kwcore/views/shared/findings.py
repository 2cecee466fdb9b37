"""A run's findings, which all runs on the same table, target and folds share; and how one is shown."""

from collections.abc import Callable, Generator
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.findings.departures import MISSED, followed
from kwcore.analysis.findings.discovery import discover
from kwcore.analysis.findings.fits import Term
from kwcore.analysis.findings.results import Finding, Findings
from kwcore.analysis.validation.folds import Folding
from kwcore.data.cells.labels import label_codes
from kwcore.data.dataset import Label
from kwcore.data.examples import Task
from kwcore.jobs.job import Job
from kwcore.space.terms import term_name
from kwcore.views.charts.findings import column_chart, pair_chart
from kwcore.views.parts import section
from kwcore.views.parts.evidence import Fallback, Series, Terms, overall, resting_on
from kwcore.views.parts.phrases import named
from kwcore.views.parts.section import Link, Note, Part, Plot, Section, wait
from kwcore.views.parts.wording import mark
from kwcore.views.shared.finding_words import Outlined, Worded
from kwcore.views.shared.scores import CHECKING
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result


def table_findings(opened: OpenRun) -> Job[Findings]:
    """For a run that `can_refit`."""
    return _table_findings(opened, opened.model.task, opened.run.recipe.folding)


@result(of_data=True)
def _table_findings(opened: OpenRun, task: Task, folding: Folding) -> Work[Findings]:
    return Work(partial(discover, opened.data, task, folding), runner=opened.runner_for_all_rows)


def ranked_for_classes(opened: OpenRun) -> Job[Findings]:
    """Of many classes, the findings in the rows of the two that the link names."""
    if len(opened.model.classes) <= 2 or opened.classes is None:
        return table_findings(opened)
    return _findings_between(opened, tuple(opened.classes), opened.run.recipe.folding)


@result(of_data=True)
def _findings_between(opened: OpenRun, classes: tuple[Label, ...], folding: Folding) -> Work[Findings]:
    data = opened.data
    rows = np.flatnonzero(label_codes(classes, data.table[data.target]) >= 0)
    return Work(
        partial(discover, data.take(rows), "classification", folding), runner=opened.runner_for_all_rows
    )


def awaited_findings(opened: OpenRun, quietly: bool = False) -> Generator[Part, None, Findings]:
    return (yield from wait(table_findings(opened), CHECKING, quietly))


def known_pairs(opened: OpenRun) -> list[tuple[str, str]] | None:
    """The pairs that hold in the data, as the model names and orders them; None until that is known."""
    if not opened.can_refit or not (job := table_findings(opened)).succeeded or job.result().ranking.empty:
        return None
    inputs = opened.model.schema.inputs
    pairs = (
        sorted(pair.columns, key=inputs.index) for pair in job.result().pairs if {*pair.columns} <= {*inputs}
    )
    return [(first, second) for first, second in pairs]


@result()
def followed_by_model(opened: OpenRun, findings: Findings) -> Work[dict[Term, float]]:
    sample = opened.data.take(findings.positions)
    return Work(partial(followed, findings, opened.model, sample))


def departure_sentence(findings: Findings, found: Finding, share: float) -> str | None:
    """None if the model has enough of the finding."""
    if share >= MISSED:
        return None
    what = " with ".join(map(Worded(found, findings).name, found.columns))
    if share < -MISSED:
        return f"Your model has the effect of {what} the other way round."
    return f"Your model gives {'the pair ' if found.is_pair else ''}{what} little or no weight."


def of_finding(found: Finding, *parts: Part) -> Part:
    """Parts that give a finding's figures, with the rows behind those."""
    sizes = found.lines.rows.tolist() if found.is_pair else [side.rows for side in found.sides]
    backed = resting_on(sizes, *parts)
    return (
        Terms(np.arange(1), lambda _: backed, lambda: [term_name(found.columns)]) if found.is_pair else backed
    )


def stated(findings: Findings, found: Finding, key: str) -> Part:
    """Its sentence, which opens its chart. A publication that must hold it back still names its columns."""
    worded, outlined = Worded(found, findings), Outlined(found, findings)
    whole = section.Finding(worded.sentence).opening(list(finding_detail(findings, found, key)))
    outline = section.Finding(outlined.sentence).opening(outlined_chart(outlined, key))
    return Fallback(of_finding(found, whole), overall(outline))


def finding_sentence(findings: Findings, found: Finding, kind: type[str] = str) -> Part:
    """Like `stated`, without the chart."""
    whole, outline = (kind(each(found, findings).sentence) for each in (Worded, Outlined))
    return Fallback(of_finding(found, whole), overall(outline))


def finding_chart(
    worded: Worded,
    key: str,
    as_part: Callable[[Plot], Part] = lambda plot: plot,
    lines: pd.DataFrame | None = None,
) -> Part:
    """Its title may name levels, so it is to be shown only where the finding's sentence is."""
    found = worded.found
    if found.is_pair:
        return of_finding(found, as_part(Plot(pair_chart(worded), key, 720)))

    def draw(some: pd.DataFrame) -> Part:
        return as_part(Plot(column_chart(worded, some.drop(columns="column")), key, 720))

    return Series((found.lines if lines is None else lines).assign(column=found.columns[0]), draw)


def outlined_chart(outlined: Outlined, key: str, as_part: Callable[[Plot], Part] = lambda plot: plot) -> Part:
    """With the hidden levels pooled. None for a pair or a word, whose chart would spell out the finding."""
    found = outlined.found
    is_telling = found.is_pair or found.columns[0] in outlined.findings.words
    return None if is_telling else finding_chart(outlined, key, as_part, found.every_level)


def finding_detail(findings: Findings, found: Finding, key: str) -> Section:
    """Its chart, and what else bears on it."""
    worded = Worded(found, findings)
    yield finding_chart(worded, key)
    yield of_finding(found, Note(worded.pair_range)) if found.is_pair else None
    for column in found.columns:
        if others := [
            name for name in findings.correlated_with(column) if name not in (*found.twins, *found.columns)
        ]:
            yield Note(
                f"{mark(column)} goes closely with {named(others)}, which may deserve some of the credit."
            )


def pair_link(first: int, second: int) -> Link:
    return Link("interactions", {"first": first, "second": second, "interactions": "pair"})
