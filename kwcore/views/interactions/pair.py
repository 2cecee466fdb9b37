"""What two columns do together: their surface, and the terms and rows behind it."""

from collections.abc import Generator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from kwcore.analysis.effects import rows
from kwcore.analysis.effects.columns import Grid
from kwcore.analysis.effects.pair_detail import (
    MAX_SURFACE_ROWS,
    Surface,
    contributing_rows,
    pair_surface,
    pair_terms,
    surface_cells,
)
from kwcore.analysis.effects.rows import background_of, column_values
from kwcore.analysis.terms.heatmaps import ranked_pairs
from kwcore.model.expansion import Expansion
from kwcore.model.model import ClassPair
from kwcore.model.term_table import TermTable
from kwcore.space.arrays import Floats
from kwcore.space.terms import term_name
from kwcore.views.charts.points import row_traces
from kwcore.views.interactions.effects import own_effects
from kwcore.views.interactions.pairs import verdict_sentence
from kwcore.views.interactions.strengths import has_strengths, strength_table
from kwcore.views.parts import palette, style
from kwcore.views.parts.evidence import Instead, Lines, Terms, overall
from kwcore.views.parts.section import Beside, Folded, Note, Notice, Part, Plot, Section, Table, wait
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import Sides, mark
from kwcore.views.shared import curves
from kwcore.views.shared.columns import against_background, chosen_columns, short_answer
from kwcore.views.shared.finding_words import Worded
from kwcore.views.shared.findings import awaited_findings, of_finding
from kwcore.views.shared.sides import run_sides
from kwcore.views.shared.terms import expanded, term_table
from kwcore.workspace import link_choices
from kwcore.workspace.link_choices import BACKGROUND
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result

_DRAWN_ROWS = 600
_FADED = 0.15


def one_pair(opened: OpenRun) -> Section:
    first, second = yield from chosen_pair(opened)
    if first == second:
        yield Notice("That is one column twice, so here is its own effect.")
        yield own_effects(opened, (first,), 600)
        return
    yield _verdict(opened, first, second) if opened.can_refit else None
    surface = yield from wait(model_surface(opened, first, second), "Working out the surface")
    strength = f"In the model, this pair has a strength of {surface.strength:.3g}."
    pictures = Instead(_surfaces(opened, surface), partial(_pooled_surfaces, opened, surface))
    yield Terms(np.arange(1), lambda _: [strength, pictures], lambda: [term_name((first, second))])
    yield own_effects(opened, (first, second), key="two-effects")
    behind = Folded(_terms_and_rows(opened, first, second), "The terms and rows behind this pair")
    yield None if opened.model.kernel.is_learned else Instead(behind, lambda: None)


def _surfaces(opened: OpenRun, surface: Surface) -> Section:
    model, sides, first, second = opened.model, run_sides(opened), surface.first, surface.second
    drawn = background_of(opened.data, _DRAWN_ROWS, 0)
    targets = None if drawn.target is None else drawn.table[drawn.target]
    rows = (column_values(model, drawn, first), column_values(model, drawn, second), targets)
    joint = Plot(surface_chart(surface, sides, False, rows, opened.classes), "joint")
    yield Beside("surfaces", joint, _added(opened, surface))
    if surface.rows < len(opened.data):
        yield Note(f"The colours rest on a sample of {surface.rows:,} rows.")
    if len(opened.data) > _DRAWN_ROWS:
        yield Note(f"Points are {_DRAWN_ROWS} of the {len(opened.data):,} rows.")


def _pooled_surfaces(opened: OpenRun, surface: Surface) -> Section:
    """Both pictures without their points, in cells that each hold several rows."""

    def draw(cells: pd.DataFrame) -> Part:
        joint, interaction = (cells.pivot_table(name, "y", "x") for name in ("joint", "interaction"))
        x, y = (
            tuple(axis) if isinstance(grid, tuple) else axis.to_numpy(float)
            for axis, grid in ((joint.columns, surface.x), (joint.index, surface.y))
        )
        pooled = replace(surface, x=x, y=y, joint=joint.to_numpy(), interaction=interaction.to_numpy())
        return Beside(
            "surfaces", Plot(surface_chart(pooled, run_sides(opened), False), "joint"), _added(opened, pooled)
        )

    cells = yield from wait(rows_on_surface(opened, surface), "Placing the rows")
    yield Lines(cells, draw, [("x", surface.first), ("y", surface.second)])


def _added(opened: OpenRun, surface: Surface) -> Part:
    """What the pair adds. An additive model holds that as a term of its own."""
    if opened.model.kernel.is_learned:
        return curves.model_surface(opened, surface.first, surface.second, "pure")
    return Plot(surface_chart(surface, run_sides(opened), True), "pure")


def chosen_pair(opened: OpenRun) -> Generator[Part, None, tuple[str, str]]:
    """The link's pair, or else the first that was found, or else the model's strongest."""
    if pair := link_choices.pair(opened.model, opened.params):
        return pair
    for found in (yield from awaited_findings(opened)).pairs if opened.can_refit else ():
        if set(found.columns) <= set(opened.model.schema.inputs):
            return found.columns[0], found.columns[1]
    columns = yield from chosen_columns(opened)
    if not has_strengths(opened):
        return columns[0], columns[-1]
    strongest = ranked_pairs((yield from wait(strength_table(opened, columns), "Measuring every pair"))).iloc[
        0
    ]
    return strongest["first"], strongest["second"]


def _verdict(opened: OpenRun, first: str, second: str) -> Section:
    findings = yield from awaited_findings(opened, quietly=True)
    found = next((each for each in findings.pairs if {first, second} == set(each.columns)), None)
    if found is None:
        yield overall(short_answer(opened, verdict_sentence(findings, first, second)))
    else:
        yield of_finding(found, short_answer(opened, Worded(found, findings).sentence))


def _terms_and_rows(opened: OpenRun, first: str, second: str) -> Section:
    expansion = yield from expanded(opened)
    held, rows = yield from wait(terms_of_pair(opened, expansion, first, second), "Finding the pair's terms")
    if not len(held):
        yield Note("No term of this model holds both columns.")
        return
    terms: Part = ["Terms that hold both columns", term_table(held, opened)]
    if not opened.model.solver.has_support_vectors:
        yield terms  # landmarks are random rows, and none of them is behind a weight
        return
    known = rows.row.notna().all()
    shown = pd.concat(
        [(rows.row if known else rows.vector) + 1, rows[["first", "second", "contribution"]]], axis=1
    )
    shown.columns = ["(row)" if known else "(support vector)", first, second, "(contribution)"]
    title = f"Training rows that add most to the weight of {mark(rows.term.iloc[0] if len(rows) else '')}"
    yield Beside("pair-tables", terms, [title, Table(shown)])


@result("classes", *BACKGROUND)
def model_surface(opened: OpenRun, first: str, second: str) -> Work[Surface]:
    pair: dict[str, Any] = {
        "first": first,
        "second": second,
        "rows": rows.background_of(opened.data, MAX_SURFACE_ROWS, 0),
    }
    return Work(partial(pair_surface, opened.model, **pair, **against_background(opened)))


@result("classes")
def rows_on_surface(opened: OpenRun, surface: Surface) -> Work[pd.DataFrame]:
    sample = background_of(opened.data, MAX_SURFACE_ROWS, 0)
    return Work(partial(surface_cells, opened.model, surface, sample, opened.classes))


@result()
def terms_of_pair(
    opened: OpenRun, expansion: Expansion, first: str, second: str
) -> Work[tuple[TermTable, pd.DataFrame]]:
    return Work(partial(_terms_with_rows, expansion, first, second), opened.operations(expansion.term_count))


def _terms_with_rows(expansion: Expansion, first: str, second: str) -> tuple[TermTable, pd.DataFrame]:
    return pair_terms(expansion, first, second), contributing_rows(expansion, first, second)


def surface_chart(
    surface: Surface,
    sides: Sides,
    pure: bool,
    rows: tuple[pd.Series, pd.Series, pd.Series | None] | None = None,
    classes: ClassPair = None,
) -> Chart:
    """The model's value for the rows in each place, or with `pure` only what the two columns add together."""
    values, middle = (
        (surface.interaction, 0.0) if pure else (surface.joint, surface.level if sides.is_regression else 0.0)
    )
    empty = np.isnan(surface.joint)
    solid = np.where(empty, np.nan, values)
    # A floor under the scale keeps the rounding noise of an additive model from looking like a pattern.
    reach = max(style.largest_size(solid - middle), 1e-6 * style.largest_size(surface.joint))
    (x, across), (y, up) = _axis(surface.x, surface.first), _axis(surface.y, surface.second)
    cells: Spec = {"type": "heatmap", "x": x, "y": y, "coloraxis": "coloraxis", "hoverongaps": False}
    hover = f"%{{x}}, %{{y}}<br>%{{z:{style.number_format(values)}}}<extra></extra>"
    traces = [cells | {"z": solid, "hovertemplate": hover, "opacity": 1 if rows is None else 0.7}]
    title, reading = (
        "What the model says there",
        f"The mean {sides.value} for the rows nearby; blank where there are hardly any.",
    )
    if pure:
        title, reading = (
            "What the pair adds",
            "Beyond each column's own effect; faded where there are no rows.",
        )
        traces.append(cells | {"z": np.where(empty, values, np.nan), "opacity": _FADED, "hoverinfo": "skip"})
    if rows is not None:
        random = np.random.default_rng(0)
        traces += row_traces(
            _positions(rows[0], surface.x, random),
            _positions(rows[1], surface.y, random),
            rows[2],
            classes,
            4,
            sides.poles,
        )
    table = pd.DataFrame(values, index=list(surface.y), columns=list(surface.x))
    table = table.reset_index(names=surface.second, allow_duplicates=True)
    colours = style.colour_axis(reach, middle=middle, poles=sides.poles)
    layout = {"xaxis": across, "yaxis": up, "coloraxis": colours, "plot_bgcolor": palette.PANEL}
    return style.chart(
        title, f"{reading} {sides.colours}", traces, table, 380, **layout, **style.legend_below()
    )


def _axis(grid: Grid, name: str) -> tuple[Floats, Spec]:
    if isinstance(grid, tuple):
        return np.arange(len(grid), dtype=np.float64), style.named_axis(grid, width=18) | style.titled(name)
    return np.asarray(grid), style.titled(name) | {
        "showgrid": False,
        "zeroline": False,
        "range": style.outer_range(grid),
    }


def _positions(values: pd.Series, grid: Grid, random: np.random.Generator) -> Floats:
    if not isinstance(grid, tuple):
        return np.asarray(values, dtype=np.float64)
    codes = pd.Index(list(grid)).get_indexer(values.astype(object))
    return np.where(codes < 0, np.nan, codes + random.uniform(-0.35, 0.35, len(codes)))
