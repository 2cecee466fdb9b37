"""The three views of a sweep: its grid, its weight paths, and what persists."""

from typing import Any

import streamlit as st

from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_plan import PARAMETER_NAMES
from kwcore.analysis.search.sweep_views import cell_grid, cell_name, cells_along
from kwcore.analysis.search.sweep_weights import LEADERS, SweepWeights
from kwcore.errors import InputError
from kwcore.figures import matrices, sweeps
from kwcore.figures.style import with_short_terms
from kwcore.sentences.exploring import persistence_sentence, series_warnings
from kwcore.sentences.words import Sides
from kwcore.workspace import view
from kwcore.workspace.sweeps import Sweeping
from pages.parts import charts, link, navigation, text


def grid(sweeping: Sweeping, sweep: Sweep, weights: SweepWeights | None) -> None:
    choice = view.sweep_colour(sweep)
    key = choice.token(link.params())
    charts.show(
        sweeps.grid_chart(sweep, weights, key, choice.options[key][0]), "grid", clickable=True, width=860
    )
    numbers = cell_grid(sweep.plan)
    if cell := charts.clicked("grid", numbers.shape[1], numbers.shape[0]):
        st.session_state["clicked cell"] = None
        open_cell(sweeping, int(numbers[cell[1], cell[0]]))


def below_grid(sweeping: Sweeping, sweep: Sweep) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = link.select(
            "Click a cell to open its model, or choose one", view.sweep_cell(sweep), width=330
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
    stale = dict.fromkeys(view.OF_THE_KERNEL)
    navigation.go("weights", link.changed(run=run.id, cell=number, **stale))


def paths(sweep: Sweep, weights: SweepWeights, sides: Sides) -> None:
    plan, params = sweep.plan, link.params()
    through = view.sweep_cell(sweep).read(params)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        along = link.switch("Along", view.sweep_axis(sweep))
        normalised = link.switch("Weights", view.PATH_SCALE)
        pairs_only = link.switch("Terms", view.PATH_TERMS)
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
    cells = cells_along(plan, along, through)
    text.warn(series_warnings(weights, cells))
    left, right = charts.beside("paths")
    with left:
        charts.show(
            sweeps.paths_chart(sweep, weights.paths(cells, normalised, pairs_only), along, cells, normalised),
            "paths",
        )
    with right:
        if own := weights.cells.get(through):
            charts.show(
                matrices.term_heatmap(own.heatmap, sides, title=f"Weights at {cell_name(plan, through)}"),
                "slide",
            )
        else:
            st.info(text.plain(sweep.failures[through] or "This cell has no weights yet. Move a slider."))


def persistence(sweeping: Sweeping, sweep: Sweep, weights: SweepWeights) -> None:
    if not sweep.near_best:
        st.info("Without a score there is no best model to compare with. See Weight paths.")
        return
    persistent = weights.persistent(sweep.near_best)
    text.say(persistence_sentence(persistent, len(sweep.near_best)))
    text.warn(series_warnings(weights, sweep.near_best))
    if len(persistent):
        numbers = {name: st.column_config.NumberColumn(format="%.2f") for name in ("lowest", "highest")}
        st.dataframe(
            with_short_terms(persistent),
            hide_index=True,
            column_config=numbers,
            width="content",
            height="content",
        )
    text.note(
        f"To lead is to be among the {LEADERS} largest terms, or the {LEADERS} largest pairs, "
        "always with the same sign. "
        "Lowest and highest are its weight as a share of the model's largest weight."
    )
    suggestion(sweeping, sweep)
