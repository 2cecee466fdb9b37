"""What changed beyond noise when an analysis was repeated on a new file."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from kwcore.analysis.changes.curves import Curves, both_curves
from kwcore.analysis.changes.effects import EffectChanges, Term, effect_changes
from kwcore.analysis.changes.score import ScoreChange, score_change
from kwcore.analysis.findings.results import Findings
from kwcore.analysis.training import train_with
from kwcore.analysis.validation.folds import Folding
from kwcore.data.checks.shifts import Shift
from kwcore.jobs.job import Job
from kwcore.model.model import ClassPair, Model
from kwcore.model.settings import Settings
from kwcore.space.kernels import Additive
from kwcore.space.terms import term_name
from kwcore.views.charts.curves import overlaid_chart
from kwcore.views.charts.panels import value_label
from kwcore.views.explore.new_file import noise_remark, score_figures, shifted_columns, shifts_between
from kwcore.views.parts import palette, style
from kwcore.views.parts.digits import compact
from kwcore.views.parts.phrases import joined, named
from kwcore.views.parts.section import Answer, Caution, Finding, Note, Plot, Section, wait
from kwcore.views.parts.wording import Unit, mark, unit_of
from kwcore.views.shared.finding_words import Worded
from kwcore.views.shared.findings import table_findings
from kwcore.views.shared.predictions import held_out_scores
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result

_COMPARING = "Looking for what changed"


def is_repeat(one: OpenRun, other: OpenRun) -> bool:
    """Whether two runs ask one question of two files."""
    if not (one.can_refit and other.can_refit) or one.run.main_file.blob == other.run.main_file.blob:
        return False
    return (one.model.target, one.model.task) == (other.model.target, other.model.task)


def what_changed(one: OpenRun, other: OpenRun) -> Section:
    """The file that was uploaded later is the new one."""
    old, new = sorted((one, other), key=lambda each: each.runs.entry(each.run).created)
    classes = one.classes
    yield Note(" ".join(_source(when, each) for when, each in (("Before", old), ("Now", new))))
    yield map(Caution, _differences_in_set_up(old, new))
    yield _score_and_effects(old, new, classes)
    yield _shifts(old, new)


def _source(when: str, opened: OpenRun) -> str:
    sheet = f", sheet {mark(opened.data.reading.sheet)}" if len(opened.data.reading.sheets) > 1 else ""
    return f"{when}: {mark(opened.run.main_file.name)}{sheet}, {len(opened.data):,} rows."


def _differences_in_set_up(old: OpenRun, new: OpenRun) -> list[str]:
    said = []
    if old.run.recipe != new.run.recipe:
        said.append("The two runs' settings differ too, so a change of score may come from those.")
    for when, own, rest in (("old", old, new), ("new", new, old)):
        if columns := [name for name in own.data.features if name not in rest.data.features]:
            said.append(f"Only the {when} run uses {named(columns)}.")
        if labels := [str(label) for label in own.model.classes if label not in rest.model.classes]:
            said.append(f"Only the {when} file has {named(labels)} in {mark(own.model.target)}.")
    return said


def _score_and_effects(old: OpenRun, new: OpenRun, classes: ClassPair) -> Section:
    scores = [held_out_scores(each) for each in (old, new)]
    found = [table_findings(each) for each in (old, new)]
    # Each is waited for by a part of its own, so that they run side by side and none is given up.
    jobs: list[Job[Any]] = [*scores, *found]
    doings = [
        f"{doing} the {when} file"
        for doing in ("Scoring", "Finding what holds in")
        for when in ("old", "new")
    ]
    yield list(map(_until_done, jobs, doings))
    if not all(job.succeeded for job in jobs):
        return
    findings = [job.result() for job in found]
    score = yield from wait(_score_change(new, old), _COMPARING)
    effects = EffectChanges()
    if _have_curves(old, new, classes):
        pairs = tuple(dict.fromkeys(tuple(sorted(pair.columns)) for own in findings for pair in own.pairs))
        effects = yield from wait(_effect_changes(new, old, classes, pairs), _COMPARING)
    yield Answer(f"{_score_sentence(score)} {_effects_sentence(effects)}")
    curves = None
    if effects.tested:
        for each in (old, new):
            yield from wait(_additive_model(each), "Fitting the curves")
        curves = yield from wait(_curves(new, old, classes, effects.changed), "Drawing the curves")
    for term in effects.changed:
        yield Finding(_change_sentence(term, findings, curves))
    if curves is not None and len(curves.lines):
        yield Plot(
            _curves_chart(curves, effects, unit_of(new.model, classes, curves.suffix)), "changed-curves"
        )
    yield _unsettled(findings, effects)


def _until_done(job: Job[Any], doing: str) -> Section:
    yield from wait(job, doing)


def _have_curves(old: OpenRun, new: OpenRun, classes: ClassPair) -> bool:
    both = (old.model, new.model)
    has_classes = all(label in model.classes for label in classes or () for model in both)
    return has_classes and not any(model.schema.has_rare_inputs or model.schema.sparse for model in both)


def _shifts(old: OpenRun, new: OpenRun) -> Section:
    if old.data.sparse is None and new.data.sparse is None:
        yield shifted_columns((yield from wait(_column_shifts(new, old), "Comparing the columns")))


def _score_sentence(change: ScoreChange | None) -> str:
    if change is None:
        return "One of the files has no score."
    moved = {1: "has risen", 0: "has not clearly changed", -1: "has fallen"}[change.direction]
    return f"The score {moved}: on held-out rows, {score_figures(change)} before.{noise_remark(change)}"


def _effects_sentence(effects: EffectChanges) -> str:
    if not effects.tested:
        return "What the columns do cannot be compared: that takes numbers or categories, and enough rows."
    if not effects.changed:
        return "No column's effect has changed beyond noise."
    return f"The effect of {joined([_term_text(term) for term in effects.changed])} has changed."


def _term_text(term: Term) -> str:
    return mark(term_name(term))


def _change_sentence(term: Term, findings: Sequence[Findings], curves: Curves | None) -> str:
    """A finding came or went only if its term has changed: near the limit, chance decides what is listed."""
    before, now = (_stated(own).get(frozenset(term)) for own in findings)
    if now and frozenset(term) not in _holding(findings[0]):
        return f"A new finding. {now}"
    if before and frozenset(term) not in _holding(findings[1]):
        return f"No longer found: {before[0].lower()}{before[1:]}"
    if len(term) == 2 or curves is None or (step := curves.step(term[0])) is None:
        return f"The effect of {_term_text(term)} has changed. {f'Now: {now}' if now else ''}".strip()
    largest, suffix = style.largest_size(np.array(step[2:])), curves.suffix
    was, is_now = (compact(amount, largest, signed=True) + suffix for amount in step[2:])
    start, end = (mark(value_label(value)) for value in step[:2])
    return (
        f"Other things equal, going from {start} to {end} in {mark(term[0])} now makes a difference of "
        f"{is_now}, against {was} before."
    )


def _stated(findings: Findings) -> dict[frozenset[str], str]:
    return {frozenset(found.columns): Worded(found, findings).sentence for found in findings.stated}


def _holding(findings: Findings) -> set[frozenset[str]]:
    """Every term that held-out rows support, also beyond the few that are stated."""
    ranking = findings.ranking
    columns = ranking.column[ranking.matters] if len(ranking) else ()
    return {*(frozenset([name]) for name in columns), *(frozenset(pair.columns) for pair in findings.pairs)}


def _unsettled(findings: Sequence[Findings], effects: EffectChanges) -> Section:
    changed, tested = (set(map(frozenset, terms)) for terms in (effects.changed, effects.tested))
    lone = [
        found.columns
        for own, other in (findings, findings[::-1])
        for found in own.stated
        if frozenset(found.columns) not in _holding(other) | changed
    ]
    for is_tested, why in (
        (True, "no change is sure"),
        (False, "the files share too few rows to tell"),
    ):
        if terms := [_term_text(term) for term in lone if (frozenset(term) in tested) == is_tested]:
            yield Note(f"Only one of the runs has a finding on {joined(terms)}, but {why}.")


def _curves_chart(curves: Curves, effects: EffectChanges, unit: Unit) -> style.Chart:
    drawn = set(curves.lines.column)
    changed = [
        style.shortened(term[0], 20) for term in effects.changed if len(term) == 1 and term[0] in drawn
    ]
    title = f"The effect of {joined(changed)} has changed" if changed else "No change in these curves is sure"
    reading = f"{unit.change}, other things equal, where both files have rows."
    reading += " In the others, no change is sure." if 0 < len(changed) < len(drawn) else ""
    lines = {"before": ("Before", palette.NEUTRAL), "now": ("Now", palette.SIZE)}
    return overlaid_chart(title, reading, curves.lines.drop(columns="support"), lines, curves.suffix)


@result()
def _score_change(new: OpenRun, old: OpenRun) -> Work[ScoreChange | None]:
    before, after = (held_out_scores(each).result().held_out for each in (old, new))
    return (
        Work(lambda: None, 0)
        if before is None or after is None
        else Work(partial(score_change, before, after))
    )


@result()
def _column_shifts(new: OpenRun, old: OpenRun) -> Work[list[Shift]]:
    return shifts_between(new.model, old.sample[0], new.sample[0])


@result()
def _effect_changes(
    new: OpenRun, old: OpenRun, classes: ClassPair, pairs: tuple[Term, ...]
) -> Work[EffectChanges]:
    folding = new.run.recipe.folding
    folding = folding if folding == old.run.recipe.folding else Folding()
    task = partial(effect_changes, old.sample[0], new.sample[0], classes, folding, pairs)
    return Work(task, runner=new.services.slow)


def _additive_model(opened: OpenRun) -> Job[Model]:
    """Curves are about the data, so another kernel's run gets the default fit of its table."""
    if opened.model.kernel.is_learned:
        return Job.finished(opened.model)
    settings = Settings("c-svc" if opened.model.classes else "epsilon-svr")
    return _default_fit(opened, settings, opened.run.recipe.folding)


@result(of_data=True)
def _default_fit(opened: OpenRun, settings: Settings, folding: Folding) -> Work[Model]:
    return Work(
        partial(train_with, opened.sample[0], Additive(), settings, folding), runner=opened.services.slow
    )


@result()
def _curves(new: OpenRun, old: OpenRun, classes: ClassPair, changed: tuple[Term, ...]) -> Work[Curves]:
    before, now = (_additive_model(each).result() for each in (old, new))
    return Work(partial(both_curves, before, now, classes, [term[0] for term in changed if len(term) == 1]))
