"""The run that the link names, and the state of its training."""

from dataclasses import replace
from functools import partial

import streamlit as st

from kwcore.analysis.validation.estimate import OFFERED_SAMPLE
from kwcore.jobs.job import Cancelled
from kwcore.model.expansion import Expansion
from kwcore.store.run import Recipe, Run
from kwcore.views.explore.last_change import last_change, run_before
from kwcore.views.parts import wording
from kwcore.views.shared.terms import expansion_at, series_cut
from kwcore.workspace import link_choices, next_links
from kwcore.workspace.open_run import OpenRun
from pages.controls import best_model
from pages.parts import link, navigation, sections, text, visitor, waiting

_FIT_WAIT_SECONDS = 1.0


def run_if_any() -> Run | None:
    run_id = link.params().get("run")
    return None if run_id is None else visitor.runs().open(run_id)


def run() -> Run:
    """The link's run, or else a page that says where to start."""
    if (found := run_if_any()) is None:
        st.info("There is no model here yet. Upload a file or pick a sample, and press Train.")
        navigation.link_to("data", {}, "Go to Data")
        st.stop()
    return found


def train(run: Run, recipe: Recipe | None = None, however_long: bool = False) -> None:
    """Train a revision of `run`, and make it the link's run."""
    link.replace(trained_link(run, recipe, however_long))


def trained_link(run: Run, recipe: Recipe | None = None, however_long: bool = False) -> dict[str, str]:
    """Start training a revision of `run`, and give its link."""
    runs = visitor.runs()
    revised = runs.train(run, recipe, however_long)
    return next_links.carried_over(link.params(), runs.earlier(revised) or run, revised)


def opened_run(run: Run) -> OpenRun:
    """The run with its link. Until it has a model, the earlier model stands in, labelled so."""
    runs = visitor.runs()
    with st.container():
        job = runs.training(run) if run.model is None else None
        if job is not None:
            job.wait(_FIT_WAIT_SECONDS)
            run = runs.open(run.id)
        if run.model is None:
            earlier, searching = runs.earlier(run), runs.search_of(run)
            if searching:
                best_model.follow(run, searching)
            else:
                _untrained(run)
            if earlier is not None:
                back = next_links.carried_over(link.params(), run, earlier)
                st.button(
                    "Back to the last model",
                    type="tertiary",
                    icon=":material/undo:",
                    on_click=link.replace,
                    args=(back,),
                )
            if earlier is None and not searching and job is not None and job.error is None:
                waiting.outline()
            if earlier is None or searching:
                st.stop()
            st.info(text.plain(f"Shown below is the earlier model: {_described(earlier)}."))
            run = earlier
        opened = OpenRun(runs, run, link.params())
        _heading(opened)
    return opened


def expansion(opened: OpenRun) -> Expansion:
    return expansion_at(opened, waiting.needed(series_cut(opened), "Choosing where to cut the series"))


def class_choice(opened: OpenRun) -> None:
    link.select(
        "Classes",
        link_choices.classes(opened.model),
        width=230,
        help="Each pair of classes has its own weights.",
    )


def _described(run: Run) -> str:
    return wording.recipe_line(run.recipe, True) if run.imported else wording.plain_recipe_line(run.recipe)


def _heading(opened: OpenRun) -> None:
    run = opened.run
    entry = visitor.runs().entry(run)
    title = f"**{text.plain(entry.title)}** · " if entry.title else ""
    recipe = _described(run)
    rows = f", only where {entry.which_rows}" * bool(entry.which_rows)
    st.caption(title + text.plain(f"{run.main_file.name}{rows} · {recipe}"), help=text.explained(recipe))
    if entry.note:
        st.text(entry.note)
    if (before := run_before(opened)) is not None:
        with st.container(key="change", horizontal=True, vertical_alignment="center", gap="xsmall"):
            sections.show(last_change(opened, before))
            st.button(
                "Undo", type="tertiary", icon=":material/undo:", on_click=link.replace, args=(before.params,)
            )
            navigation.link_to("explore", link.changed(explore="compare", other=before.run.id), "Compare")


def _untrained(run: Run) -> None:
    runs = visitor.runs()
    job = runs.training(run)
    if job is not None and job.error is None:
        waiting.follow(job, "Training", job.cancel if runs.owns(run) else None)
        return
    if job is not None and not isinstance(job.error, Cancelled):
        text.refuse(job.error)
    elif job is not None:
        st.info("Training was cancelled.")
    if runs.is_long(run):
        _offer_sample(run)
        return
    if job is None:
        st.info("These settings are not trained yet.")
    st.button(
        "Train" if job is None else "Train again",
        type="primary",
        on_click=link.catching_errors(partial(train, run)),
    )


def _offer_sample(run: Run) -> None:
    runs, rows = visitor.runs(), len(run.data or ())
    st.info(f"{rows:,} rows are many for a kernel SVM, whose time grows with the square of the rows.")
    if (seconds := waiting.ready(runs.estimate(run), "Estimating the time")) is not None:
        limit = runs.services.config.time_limit
        text.say(
            f"All rows would take roughly {wording.duration(seconds)}; "
            f"the time limit is {wording.duration(limit)}."
        )
    sampled = replace(run.recipe, settings=run.recipe.settings.changed(sample=OFFERED_SAMPLE))
    kind = "stratified" if run.recipe.settings.task == "classification" else "random"
    with st.container(horizontal=True):
        on_sample, on_all = partial(train, run, sampled), partial(train, run, however_long=True)
        st.button(
            f"Train on a {kind} sample of {OFFERED_SAMPLE:,}",
            type="primary",
            on_click=link.catching_errors(on_sample),
        )
        st.button("Train on all rows", on_click=link.catching_errors(on_all))
