"""What do C, gamma, degree and coef0 change?"""

from functools import partial

import streamlit as st

from kwcore.analysis.search.sweep_plan import PARAMETER_NAMES
from kwcore.views.catalog import tabs
from kwcore.views.explore.comparison import compared_runs
from kwcore.views.explore.curves import LESSONS, curves_along
from kwcore.views.explore.grid import lessons, sweep_sentence
from kwcore.views.explore.new_file import scored_file
from kwcore.views.explore.persistence import persistence
from kwcore.views.explore.search import whole_search
from kwcore.views.explore.sweep import whole_sweep
from kwcore.views.parts import wording
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.sweeps import Sweeping
from pages.controls import best_model, comparison, new_file, sweep_setup, sweep_views
from pages.parts import charts, current, link, navigation, sections, text, waiting


def sweep_view(opened: OpenRun, sweeping: Sweeping, shown: str) -> None:
    job = sweeping.job()
    with controls:
        metrics = link_choices.sweep_metric(opened.model)
        metric = link.select("Score", metrics, width=190, help=text.explained(*metrics.labels))
        sweep = sweeping.so_far(metric)
        if shown == "grid":
            colours = link_choices.sweep_colour(sweep)
            link.select("Colour by", colours, width=270, help=text.explained(*colours.labels))
    if job is not None and not job.done():
        cancel = link.catching_errors(partial(sweeping.set_cancelled, True)) if sweeping.is_own else None
        waiting.follow(
            job,
            "Sweeping",
            cancel,
            lambda: sweep_views.grid(opened, sweeping, sweeping.so_far(metric), None),
        )
        return
    if job is not None and job.error is not None:
        waiting.show_failure(job, "The sweep")
    elif len(sweep.cells) < len(sweep.plan.cells):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(f"Cancelled after {len(sweep.cells)} of {len(sweep.plan.cells)} models.")
            if sweeping.is_own:
                st.button("Resume", on_click=link.catching_errors(partial(sweeping.set_cancelled, False)))
    with heading:
        text.answer(sweep_sentence(sweep))
    weights = waiting.ready(sweeping.weights(sweep, opened.classes), "Following the weights")
    if shown == "grid":
        picture, beside = charts.beside("grid", (3, 2))
        with picture:
            sweep_views.grid(opened, sweeping, sweep, weights)
        with beside:
            sections.show(lessons(sweep))
        if weights is not None and sweep.best is not None:
            sections.show(curves_along(opened, sweep, weights, next(iter(sweep.plan.grid)), sweep.best))
        sweep_views.below_grid(sweeping, sweep)
    elif weights is not None and shown == "paths":
        sweep_views.paths(opened, sweep, weights)
    elif weights is not None:
        sections.show(persistence(sweep, weights))
        sweep_views.suggestion(sweeping, sweep)
    fixed = wording.recipe_line(sweeping.base.recipe, without=sweep.plan.grid)
    text.notes([f"The same in every cell: {fixed}."])


def sweep_or_form(opened: OpenRun) -> None:
    if opened.run.imported:
        st.info(
            "A sweep retrains. Add the model's data on Data, and press Train a new model on Train. "
            "Compare works as it is."
        )
    elif (sweep_id := link.params().get("sweep")) is None:
        with heading:
            text.answer(
                "Train a grid of models, and see what the parameters do to the score and to the weights."
            )
        if opened.model.kernel.is_learned:
            sections.show(f"{PARAMETER_NAMES[name]}: {LESSONS[name]}" for name in ("cost", "degree"))
        sweep_setup.form(opened)
    else:
        with st.container():
            sweep_view(opened, Sweeping(opened.runs, opened.run, sweep_id), shown)
        with st.expander("Another sweep"):
            sweep_setup.form(opened)


def search_view(opened: OpenRun) -> None:
    sections.show(whole_search(opened), heading=heading)
    best_model.offer_exact(opened)


def file_view(opened: OpenRun) -> None:
    if opened.second_run is None:
        with heading:
            text.answer(
                "Score a newer file with this model, or repeat the analysis on it and see what changed."
            )
    new_file.next_file(opened)
    sections.show(scored_file(opened), heading=heading)


navigation.guard()
opened = current.opened_run(current.run())
heading, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    shown = link.tabs(tabs("explore", opened))
    st.space("stretch")
    current.class_choice(opened)

sections.show_page(
    "explore",
    opened,
    heading,
    {
        compared_runs: comparison.show,
        scored_file: file_view,
        whole_search: search_view,
        whole_sweep: sweep_or_form,
    },
)
