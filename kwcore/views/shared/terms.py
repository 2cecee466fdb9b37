"""A run's expansion, its terms in order, and how well they describe the model."""

from collections.abc import Callable, Generator
from functools import partial

import numpy as np

from kwcore.analysis.terms import ranking
from kwcore.analysis.terms.ranking import Selection
from kwcore.jobs.job import Job
from kwcore.model.check import Check, check
from kwcore.model.expansion import Expansion, default_degree, expand
from kwcore.model.term_table import TermTable
from kwcore.views.parts.evidence import Terms
from kwcore.views.parts.section import Part, Table, wait
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import IN_PLACE_OPERATIONS, Work, immediate, result


def series_cut(opened: OpenRun) -> Job[int]:
    """The highest degree that is shown: the link's, the kernel's own, or one that fits the model well."""
    if chosen := link_choices.cut(opened.model).read(opened.params) or opened.model.kernel.last_degree:
        return Job.finished(chosen)
    return _automatic_cut(opened)


@result("classes")
def _automatic_cut(opened: OpenRun) -> Work[int]:
    task = partial(default_degree, opened.model, opened.classes)
    return Work(task, 3 * opened.operations())


@immediate("classes")
def expansion_at(opened: OpenRun, cut: int) -> Expansion:
    return expand(opened.model, opened.classes, cut)


def all_terms(opened: OpenRun, expansion: Expansion, measure: str) -> TermTable | None:
    """Every term, where that is quickly had. All views of such a model share this one summation."""
    slow = expansion.steps > IN_PLACE_OPERATIONS
    lacks_effects = measure == "effect" and not ranking.effects_are_cheap(expansion)
    if slow or lacks_effects or not ranking.fits_in_memory(expansion):
        return None
    return _whole_table(opened, expansion)


@immediate()
def _whole_table(opened: OpenRun, expansion: Expansion) -> TermTable:
    return expansion.table(ranking.effects_are_cheap(expansion))


@result()
def ranked_terms(opened: OpenRun, expansion: Expansion, selection: Selection) -> Work[TermTable]:
    if (terms := all_terms(opened, expansion, selection.measure)) is not None:
        return Work(partial(ranking.rank_held, terms, selection), operations=0)
    return Work(partial(ranking.rank_streamed, expansion, selection))


@result()
def term_check(opened: OpenRun, expansion: Expansion) -> Work[Check]:
    return Work(partial(check, expansion), opened.operations(expansion.term_count))


def expanded(opened: OpenRun) -> Generator[Part, None, Expansion]:
    return expansion_at(opened, (yield from wait(series_cut(opened), "Choosing where to cut the series")))


def ranked(opened: OpenRun, selection: Selection) -> Generator[Part, None, tuple[Expansion, TermTable]]:
    expansion = yield from expanded(opened)
    return expansion, (yield from wait(ranked_terms(opened, expansion, selection), "Summing the weights"))


def of_term_table(terms: TermTable, opened: OpenRun, draw: Callable[[TermTable], Part]) -> Terms:
    """Parts that are drawn from `terms`, or in a publication from those that may be shown."""
    names = partial(ranking.names_of, terms.factors[: ranking.LISTED_TERMS], opened.model.term_names)
    return Terms(np.arange(len(terms)), lambda kept: draw(terms.take(kept)), names)


def term_table(terms: TermTable, opened: OpenRun) -> Table:
    shown = terms.take(slice(ranking.LISTED_TERMS))
    frame = shown.frame(opened.model.term_names).drop(columns="features")
    return Table(frame, "all-terms", True, shown.within_a_category(opened.model.term_schema))


def check_sentence(check: Check, cut: int) -> str:
    where = f"{len(check.model_values):,} {'rows' if check.on_data else 'support vectors'}"
    error = f"{check.largest_error:.2g}"
    if check.quality == "exact":
        return f"Exact: on {where}, the terms give the model's own decision values to within {error}."
    if check.exact:
        return (
            f"Do not trust these weights: on {where}, "
            f"rounding takes their sum up to {error} from the model's "
            f"own decision values. {'Lower gamma or the degree' if check.scaled else 'Scale the features'}."
        )
    fit = f"{check.r2:.4f}" if check.r2 > -10 else "far below 0"
    figures = f"cut at degree {cut}; on {where}, R² {fit}, largest error {error}"
    if check.quality == "poor":
        remedy = " or lower gamma" if check.scaled else ", lower gamma or scale the features"
        return (
            f"These terms do not describe the model ({figures}). Raise the cut{remedy}. "
            "Interactions and Explain work from the model itself, and stay exact."
        )
    return f"{'A close' if check.quality == 'good' else 'Only a rough'} approximation: {figures}."
