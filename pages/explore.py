"""What do C, gamma, degree and coef0 change?"""

from functools import partial

import streamlit as st

from kwcore.sentences.exploring import sweep_sentence
from kwcore.views.parts import wording
from kwcore.workspace import link_choices
from kwcore.workspace.results import Results
from kwcore.workspace.sections import explore, search
from kwcore.workspace.sweeps import Sweeping
from pages.controls import best_model, comparison, sweep_setup, sweep_views
from pages.parts import charts, current, link, navigation, sections, text, waiting


def sweep_view(results: Results, sweeping: Sweeping, shown: str) -> None:
    job = sweeping.job()
    with controls:
        metrics = link_choices.sweep_metric(results.model)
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
            lambda: sweep_views.grid(results, sweeping, sweeping.so_far(metric), None),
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
    weights = waiting.ready(sweeping.weights(sweep, results.classes), "Following the weights")
    if shown == "grid":
        picture, lessons = charts.beside("grid", (3, 2))
        with picture:
            sweep_views.grid(results, sweeping, sweep, weights)
        with lessons:
            sections.show(explore.lessons(sweep))
        sweep_views.below_grid(sweeping, sweep)
    elif weights is not None and shown == "paths":
        sweep_views.paths(results, sweep, weights)
    elif weights is not None:
        sections.show(explore.persistence(sweep, weights))
        sweep_views.suggestion(sweeping, sweep)
    fixed = wording.recipe_line(sweeping.base.recipe, without=sweep.plan.grid)
    text.notes([f"The same in every cell: {fixed}."])


navigation.guard()
results = current.results(current.run())
heading, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    views = {"grid": "Grid", "paths": "Weight paths", "persists": "What persists", "compare": "Compare"}
    views = ({"search": "The search"} if results.search() else {}) | views
    shown = link.tabs(
        link_choices.labelled("explore", views, "grid" if "sweep" in link.params() else "search")
    )
    st.space("stretch")
    current.class_choice(results)

if shown == "compare":
    comparison.show(results)
elif shown == "search":
    sections.show(search.whole_search(results), heading=heading)
    best_model.offer_exact(results)
elif not results.with_rows and "sweep" not in link.params():
    st.info("This link holds no sweep. Its owner can run one, and send the link again.")
elif results.run.imported:
    st.info(
        "A sweep retrains. Add the model's data on Data, and press Train a new model on Train. "
        "Compare works as it is."
    )
elif (sweep_id := link.params().get("sweep")) is None:
    with heading:
        text.answer("Train a grid of models, and see what the parameters do to the score and to the weights.")
    sweep_setup.form(results)
else:
    with st.container():
        sweep_view(results, Sweeping(results.runs, results.run, sweep_id), shown)
    if results.with_rows:
        with st.expander("Another sweep"):
            sweep_setup.form(results)
