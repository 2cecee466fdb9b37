"""The three views of a sweep: its grid, its weight paths, and what persists."""

from typing import Any

import streamlit as st

from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_plan import PARAMETER_NAMES
from kwcore.analysis.search.sweep_views import cell_grid, cell_name, cells_along
from kwcore.analysis.search.sweep_weights import SweepWeights
from kwcore.errors import InputError
from kwcore.views.explore.grid import linked_grid_chart
from kwcore.views.explore.paths import weight_paths
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.sweeps import Sweeping
from pages.parts import charts, link, navigation, sections, text


def grid(opened: OpenRun, sweeping: Sweeping, sweep: Sweep, weights: SweepWeights | None) -> None:
    chart = linked_grid_chart(opened, sweep, weights)
    charts.show(chart, "grid", clickable=True)
    if cell := charts.clicked("grid", chart):
        open_cell(sweeping, int(cell_grid(sweep.plan)[cell[1], cell[0]]))


def below_grid(sweeping: Sweeping, sweep: Sweep) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = link.select(
            "Click a cell to open its model, or choose one", link_choices.sweep_cell(sweep), width=330
        )
        if st.button("Open this model"):
            open_cell(sweeping, number)
        suggestion(sweeping, sweep)
    if failed := [(number, reason) for number, reason in enumerate(sweep.failures) if reason]:
        with st.expander(f"Why {len(failed)} of the cells failed"):
            for number, reason in failed:
                text.say(f"{cell_name(sweep.plan, number)}: {reason}")


def suggestion(sweeping: Sweeping, sweep: Sweep) -> None:
    if sweep.simplest is not None:
        label = text.plain(f"Open the simplest good model: {cell_name(sweep.plan, sweep.simplest)}")
        if st.button(label, type="primary", help="The simplest model within one standard error of the best."):
            open_cell(sweeping, sweep.simplest)


def open_cell(sweeping: Sweeping, number: int) -> None:
    try:
        run = sweeping.open_cell(number)
    except InputError as error:
        text.refuse(error)
        return
    stale = dict.fromkeys(link_choices.OF_THE_KERNEL)
    navigation.go("weights", link.changed(run=run.id, cell=None, **stale))


def paths(opened: OpenRun, sweep: Sweep, weights: SweepWeights) -> None:
    plan, params = sweep.plan, link.params()
    through = link_choices.sweep_cell(sweep).read(params)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        link.switch("Along", link_choices.sweep_axis(sweep))
        link.switch("Weights", link_choices.PATH_SCALE)
        link.switch("Terms", link_choices.PATH_TERMS)
    with st.container(horizontal=True, gap="large"):
        for parameter in plan.grid:
            steps = {
                number: f"{plan.cells[number][parameter]:g}"
                for number in cells_along(plan, parameter, through)
            }
            if len(steps) > 1:
                options: dict[str, Any] = {"options": list(steps), "format_func": steps.get, "width": 380}
                link.entry(
                    st.select_slider,
                    PARAMETER_NAMES[parameter],
                    "cell",
                    through,
                    key=f"slide-{parameter}",
                    **options,
                )
    sections.show(weight_paths(opened, sweep, weights))
