"""An additive model's own curves and surfaces, for whichever view shows them."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.effects.amounts import Amounts, amounts_of, curve_lines, surface_cells
from kwcore.model.expansion import Expansion
from kwcore.space.terms import term_name
from kwcore.views.charts.curves import curves_chart
from kwcore.views.charts.surfaces import cells_chart
from kwcore.views.parts.evidence import Lines, Series, Terms, overall
from kwcore.views.parts.section import Notice, Part, Plot, Section
from kwcore.views.parts.wording import Unit, mark, unit_of
from kwcore.views.shared.sides import run_sides
from kwcore.views.shared.terms import expansion_at
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import immediate


def model_curves(opened: OpenRun, columns: tuple[str, ...], key: str, across: int = 3) -> Part:
    def draw(lines: pd.DataFrame) -> Plot:
        chart = curves_chart(lines, run_unit(opened), across)
        return Plot(chart, key, 720 if len(columns) == 1 else None)

    return Series(curves_of(opened, columns), draw)


def model_surface(opened: OpenRun, first: str, second: str, key: str) -> Section:
    cells = _surface_of(opened, first, second)
    if not cells.effect.any():
        said = f"{mark(first)} and {mark(second)} add nothing beyond their own curves, in this model."
        yield overall(Notice(said))
        return

    def draw(some: pd.DataFrame) -> Plot:
        return Plot(cells_chart(some, first, second, run_sides(opened), run_unit(opened)), key)

    picture = Lines(cells, draw, [("x", first), ("y", second)])
    yield Terms(np.arange(1), lambda _: picture, partial(list, [term_name((first, second))]))


def whole_expansion(opened: OpenRun) -> Expansion:
    assert opened.model.kernel.last_degree is not None
    return expansion_at(opened, opened.model.kernel.last_degree)


def run_unit(opened: OpenRun) -> Unit:
    unit, own = unit_of(opened.model, opened.classes, run_amounts(opened).suffix), opened.data.target_unit
    is_in_own = own and not unit.suffix and not opened.model.classes
    return replace(unit, change=f"{unit.change}, in {own}") if is_in_own else unit


@immediate("classes")
def run_amounts(opened: OpenRun) -> Amounts:
    return amounts_of(whole_expansion(opened))


@immediate("classes")
def curves_of(opened: OpenRun, columns: tuple[str, ...]) -> pd.DataFrame:
    return curve_lines(whole_expansion(opened), run_amounts(opened), columns)


@immediate("classes")
def _surface_of(opened: OpenRun, first: str, second: str) -> pd.DataFrame:
    return surface_cells(whole_expansion(opened), run_amounts(opened), first, second)
