"""The largest terms, as bars and as a table to search."""

from functools import partial

from kwcore.analysis.terms.heatmaps import has_signs
from kwcore.analysis.terms.ranking import LISTED_TERMS, Selection, informative
from kwcore.analysis.terms.search import search
from kwcore.data.cells.raw_table import counted
from kwcore.model.term_table import TermTable
from kwcore.views.charts.bars import term_bars
from kwcore.views.parts.section import Beside, Note, Notice, Plot, Section
from kwcore.views.shared.sides import run_sides
from kwcore.views.shared.terms import of_term_table, ranked, term_table
from kwcore.views.weights.words import opener
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun


def largest_terms(opened: OpenRun) -> Section:
    model, params = opened.model, opened.params
    measure, degree = link_choices.measure(model).read(params), link_choices.degree((), params).read(params)
    holding = link_choices.feature("feature", "", model.term_names, (), params).read(params)
    expansion, listed = yield from ranked(opened, Selection(measure, degree, holding))
    found = search(listed, model.term_names, params.get("search", ""))
    if not len(found):
        yield Notice(f"No term up to degree {expansion.max_degree} matches. Clear the search or a filter.")
        return
    yield of_term_table(found, opened, partial(_bars_and_table, opened, measure, len(listed)))


def _bars_and_table(opened: OpenRun, measure: str, listed: int, found: TermTable) -> Section:
    model = opened.model
    table, leading = term_table(found, opened), informative(found, model.term_schema)
    chart = term_bars(
        leading, model.term_names, measure, run_sides(opened) if has_signs(model, measure) else None
    )
    opens = opener(opened, leading.factors) if model.term_schema.has_rare_inputs else None
    yield Beside("terms", Plot(chart, "terms", opens=opens), table)
    has_grey = table.greyed is not None and bool(table.greyed.any())
    yield Note(terms_note(len(found), listed, has_grey))


def terms_note(found: int, listed: int, has_grey: bool) -> str:
    note = f"{counted(found, 'term')}."
    if found > LISTED_TERMS:
        note += f" The download holds the largest {LISTED_TERMS:,}; Share has them all."
    if listed == LISTED_TERMS:
        note += f" Search covers the largest {listed:,} that pass the filters, which cover all terms."
    return note + " Grey terms multiply levels of one column, and are no interactions." * has_grey
