"""The weight of each pair of features, as a heatmap."""

from dataclasses import replace
from functools import partial

import numpy as np

from kwcore.analysis.effects.amounts import Amounts
from kwcore.analysis.terms.heatmaps import (
    Heatmap,
    column_heatmap,
    heatmap,
    lacks_pair_terms,
    line_count,
    strongest_features,
    strongest_with_curves,
)
from kwcore.analysis.terms.ranking import Selection
from kwcore.analysis.terms.text import short_names
from kwcore.model.expansion import Expansion
from kwcore.space.arrays import Ints
from kwcore.views.charts.matrices import term_heatmap
from kwcore.views.parts.evidence import Cells, overall
from kwcore.views.parts.section import Beside, Hint, Link, Note, Plot, Section, wait
from kwcore.views.parts.wording import Unit
from kwcore.views.shared.curves import run_amounts, run_unit
from kwcore.views.shared.findings import known_pairs, pair_link
from kwcore.views.shared.scores import is_flawed
from kwcore.views.shared.sides import run_sides
from kwcore.views.shared.terms import all_terms, ranked
from kwcore.views.weights.curves import opened_term
from kwcore.views.weights.words import heatmap_words, term_link
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result


def pair_heatmap(opened: OpenRun) -> Section:
    """An additive model has its curves beside it, or the term that a click has opened."""
    cells = _heatmap(opened)
    yield Beside("weights", cells, opened_term(opened)) if opened.model.kernel.is_learned else cells


def _heatmap(opened: OpenRun) -> Section:
    model, params = opened.model, opened.params
    measure = link_choices.measure(model).read(params)
    expansion, terms = yield from ranked(opened, Selection(measure))
    by_column = shows_columns(opened, expansion) and link_choices.BY_COLUMN.read(params)
    features = strongest_features(
        terms, model.term_schema, link_choices.shown_features(model).read(params), by_column
    )
    if model.kernel.is_learned:
        features = strongest_with_curves(terms, link_choices.shown_features(model).read(params))
    elif model.term_schema.has_rare_inputs:
        chosen = yield from heatmap_words(opened, expansion, link_choices.shown_features(model).read(params))
        features, by_column = (features, by_column) if chosen is None else (chosen, False)
    job = heatmap_cells(opened, expansion, features, measure, _third(opened, expansion), by_column)
    cells = yield from wait(job, "Summing the pairs")
    if model.term_schema.has_rare_inputs and not by_column:
        cells = replace(cells, names=tuple(map(short_names(model).__getitem__, features)))
    reading = None
    if cells.kind == "sizes":
        cells, reading = in_users_units(cells, run_amounts(opened), run_unit(opened))

    def opens(column: int, row: int) -> Link:
        owners = cells.owners[[column, row]]
        if model.kernel.is_learned:
            return Link("weights", {"open": "-".join(map(str, np.unique(owners)))})
        if owners.min() >= len(model.term_schema.whole_inputs):
            return term_link(opened, np.searchsorted(model.term_schema.owners, owners))
        return pair_link(*owners)

    def draw(some: Heatmap) -> Section:
        flawed, found = is_flawed(opened), None
        if not flawed and some.third is None and (known := known_pairs(opened)) is not None:
            found = some.cells_of(known, model.term_schema)
        yield Plot(
            term_heatmap(some, run_sides(opened), found, faded=flawed, reading=reading),
            "heatmap",
            opens=opens,
        )

    yield Cells(cells, draw)
    if model.kernel.is_learned:
        yield Hint("Click a cell for its surface, or a bar for its curve.")
        yield overall(Note(" ".join(heatmap_notes(cells, expansion))) or None)
        return
    action = "see the rows that hold its words" if model.term_schema.has_rare_inputs else "open that pair"
    yield Hint(f"Click a cell to {action}.")
    notes = ["The diagonal is a column's own curve."] * (not model.term_schema.has_rare_inputs)
    yield overall(Note(" ".join([*notes, *heatmap_notes(cells, expansion)])) or None)


def in_users_units(cells: Heatmap, amounts: Amounts, unit: Unit) -> tuple[Heatmap, str | None]:
    """Sizes with the strongest curve or pair first, and how to read them if they are effects."""
    assert cells.alone is not None
    order = np.argsort(-np.maximum(cells.alone, cells.values.max(axis=0)), kind="stable")
    if cells.measure != "effect":
        return cells.take(order), None
    factor = amounts.per_decision
    told = replace(cells, values=factor * cells.values, alone=factor * cells.alone).take(order)
    change = unit.change[0].lower() + unit.change[1:]
    return told, f"Typical {change}. A blank pair adds nothing to its two curves."


def shows_columns(opened: OpenRun, expansion: Expansion) -> bool:
    """Whether the heatmap can have a line for each column, in place of one for each level."""
    schema = opened.model.term_schema
    has_levels = line_count(schema, by_column=True) < len(schema.names)
    return has_levels and _third(opened, expansion) is None and not lacks_pair_terms(expansion)


def _third(opened: OpenRun, expansion: Expansion) -> int | None:
    choice = link_choices.feature("third", "", opened.model.term_names, (), opened.params)
    return choice.read(opened.params) if 3 in expansion.degrees else None


@result()
def heatmap_cells(
    opened: OpenRun,
    expansion: Expansion,
    features: Ints,
    measure: str,
    third: int | None,
    by_column: bool = False,
) -> Work[Heatmap]:
    terms = all_terms(opened, expansion, measure)
    task = partial(heatmap, expansion, features, measure, third, terms)
    if by_column:
        task = partial(column_heatmap, expansion, features, measure)
    return Work(task, np.inf if terms is None else 0)


def heatmap_notes(heatmap: Heatmap, expansion: Expansion) -> list[str]:
    notes, kernel = [], expansion.model.kernel
    if len(heatmap.names) < heatmap.feature_count:
        what = "columns" if kernel.is_learned else "features"
        notes.append(f"These are the {len(heatmap.names)} strongest of {heatmap.feature_count:,} {what}.")
    if heatmap.kind == "gathered":
        degrees = " and ".join(map(str, expansion.degrees[:3])) + ", …" * (len(expansion.degrees) > 3)
        notes.append(
            f"With coef0 0 this kernel has only terms of degree {degrees}, "
            "so no pair has a weight of its own. "
            "Each cell gathers the terms that hold both features. Set coef0 to 1 to get degree-2 terms."
        )
    elif kernel.last_degree == 1 and kernel.is_learned:
        notes.append("At degree 1 there are curves and no pairs. Choose degree 2 for pairs.")
    elif kernel.last_degree == 1:
        notes.append(
            "A linear model has no products, so every pair is zero. Choose a polynomial kernel for pairs."
        )
    elif heatmap.kind == "pairs" and 2 not in expansion.degrees:
        notes.append(
            f"Up to degree {expansion.max_degree}, this series has no products. Raise the cut to see some."
        )
    if kernel.is_radial:
        notes.append(
            "An RBF product is no evidence of an interaction, since it also offsets the kernel's bell shape. "
            "Interactions measures pairs directly."
        )
    return notes
