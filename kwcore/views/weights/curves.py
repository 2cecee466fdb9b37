"""What each column of an additive model adds, and the one curve or surface that was opened."""

from kwcore.analysis.effects.amounts import strongest_curves
from kwcore.views.parts.evidence import overall
from kwcore.views.parts.section import Link, Note, Section
from kwcore.views.parts.style import LABEL_WIDTH, distinct_labels
from kwcore.views.shared.curves import model_curves, model_surface, whole_expansion
from kwcore.views.shared.findings import pair_link
from kwcore.workspace import link_choices
from kwcore.workspace.link_choices import Choice
from kwcore.workspace.open_run import OpenRun

BESIDE_THE_HEATMAP, MOST_CURVES = 6, 60


def all_curves(opened: OpenRun) -> Section:
    columns = strongest_curves(whole_expansion(opened))
    yield model_curves(opened, tuple(columns[:MOST_CURVES]), "all-curves")
    if len(columns) > MOST_CURVES:
        yield overall(Note(f"These are the {MOST_CURVES} strongest of {len(columns):,} columns."))


def opened_term(opened: OpenRun) -> Section:
    """The term that the link has open, or else the strongest curves."""
    names, term = opened.model.term_names, term_choice(opened).read(opened.params)
    if len(term) == 2:
        yield model_surface(opened, names[term[0]], names[term[1]], "surface")
        more = pair_link(*term)
        yield Link(more.page, more.changes, "Is this pair real? See it in the data")
    else:
        columns = [names[term[0]]] if term else strongest_curves(whole_expansion(opened))[:BESIDE_THE_HEATMAP]
        yield model_curves(opened, tuple(columns), "curves", across=2)


def term_choice(opened: OpenRun) -> Choice[tuple[int, ...]]:
    """Every column and every pair that has a surface, the strongest first."""
    expansion = whole_expansion(opened)
    factors = expansion.largest(expansion.term_count, "effect").factors
    return link_choices.open_term(
        distinct_labels(expansion.names, LABEL_WIDTH),
        [term[term >= 0].tolist() for term in factors],
        opened.params,
    )
