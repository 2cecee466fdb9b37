"""What the last change of a setting did to the score and the weights, in a line."""

from collections.abc import Generator, Iterator
from dataclasses import replace

from kwcore.analysis.terms.heatmaps import has_signs
from kwcore.analysis.terms.ranking import Selection, informative
from kwcore.analysis.validation.metrics import METRIC_NAMES, tuning_metric
from kwcore.analysis.validation.scores import THIS_MODEL
from kwcore.model.term_table import TermTable
from kwcore.views.parts import wording
from kwcore.views.parts.phrases import score_style
from kwcore.views.parts.section import Note, Part, Section, Waiting
from kwcore.views.parts.wording import mark
from kwcore.views.shared.scores import scores_if_any
from kwcore.views.shared.terms import ranked
from kwcore.workspace import link_choices, next_links
from kwcore.workspace.open_run import OpenRun

_LEADERS, _MOST_SETTINGS = 200, 2


def run_before(opened: OpenRun) -> OpenRun | None:
    """The trained run whose settings were changed to give this one, under the same choices."""
    run = opened.run
    before = opened.runs.earlier(run)
    if before is None or before.data_id != run.data_id or before.recipe == run.recipe or before.model is None:
        return None
    is_alike = before.model.task == opened.model.task
    return (
        OpenRun(opened.runs, before, next_links.carried_over(opened.params, run, before))
        if is_alike
        else None
    )


def last_change(opened: OpenRun, before: OpenRun) -> Section:
    """It holds up no picture: what is still being worked out is waited for quietly."""
    old, new = (wording.settings_of(each.run.recipe) for each in (before, opened))
    changed = [
        f"{name} {old[name]} → {value}" for name, value in new.items() if old.get(name, value) != value
    ]
    yield Note(f"{', '.join(changed[:_MOST_SETTINGS]) or 'Other folds'}.")
    yield _quietly(_weights(opened, before))
    yield _quietly(_scores(opened, before))


def _scores(opened: OpenRun, before: OpenRun) -> Section:
    new, old = (yield from scores_if_any(opened)), (yield from scores_if_any(before))
    if old.folds and new.folds:
        metric = tuning_metric(len(opened.model.classes))
        first, last = (f"{each.metrics[THIS_MODEL][metric][0]:{score_style(metric)}}" for each in (old, new))
        yield Note(f"{METRIC_NAMES[metric]} {first} → {last}.")


def _weights(opened: OpenRun, before: OpenRun) -> Section:
    """Under another kernel a term is not the same thing, so only the leaders are named."""
    measure = link_choices.measure(opened.model).read(opened.params)
    old, new = (yield from _leading(before, measure)), (yield from _leading(opened, measure))
    if not (old and new):
        return
    if before.model.kernel.name != opened.model.kernel.name:
        first, last = (mark(next(iter(each))) for each in (old, new))
        yield Note(f"{last} still leads." if first == last else f"{last} leads, where {first} did.")
        return
    moves = {term: abs(new[term] - old[term]) for term in new if term in old}
    if moves and moves[term := max(moves, key=moves.__getitem__)]:
        yield Note(f"{measure.capitalize()} of {mark(term)} {old[term]:.3g} → {new[term]:.3g}.")


def _leading(opened: OpenRun, measure: str) -> Generator[Part, None, dict[str, float]]:
    terms: TermTable = (yield from ranked(opened, Selection(measure)))[1]
    top = informative(terms, opened.model.term_schema).take(slice(_LEADERS))
    values = top.values(measure) if has_signs(opened.model, measure) else abs(top.values(measure))
    return dict(zip(top.frame(opened.model.term_names).term, values.tolist(), strict=True))


def _quietly(section: Section) -> Iterator[Part]:
    return (
        replace(part, doing="Comparing", quietly=True) if isinstance(part, Waiting) else part
        for part in section
    )
