"""Find the best model: its button, and its search while that runs."""

from functools import partial

import streamlit as st

from kwcore.analysis.search.nested import Search
from kwcore.jobs.job import Cancelled
from kwcore.store.run import Recipe, Run
from kwcore.views.explore.search import tried_models
from kwcore.workspace import next_links
from kwcore.workspace.open_run import OpenRun
from pages.parts import link, navigation, sections, text, visitor, waiting

_HELP = "Tries dozens of models, and keeps the additive one unless another is better beyond noise."


def button(run: Run, then: str | None = None, key: str = "best", **style: str) -> None:
    """It leads to the page `then`, or stays on this one."""
    runs = visitor.runs()
    if run.data is None or run.recipe.settings.task == "one-class" or runs.search_of(run):
        return
    if st.button("Find the best model", key=key, icon=":material/auto_awesome:", help=_HELP, **style):  # type: ignore[arg-type]
        params = next_links.for_search(link.params(), run, runs.search(run))
        if then:
            navigation.go(then, params)
        link.replace(params)
        st.rerun()


def follow(run: Run, state: Search) -> None:
    runs = visitor.runs()
    job = runs.training(run)
    if job is not None and job.error is None:
        text.answer("Finding the best model.")
        cancel = job.cancel if runs.owns(run) else None
        waiting.follow(
            job, "Searching", cancel, lambda: sections.show(tried_models(runs.search_of(run) or state))
        )
        return
    if job is not None and not isinstance(job.error, Cancelled):
        text.refuse(job.error)
    else:
        st.info(f"The search stopped after {len(state.outcomes())} models.")
    if runs.owns(run):
        with st.container(horizontal=True):
            st.button(
                "Resume", type="primary", on_click=link.catching_errors(partial(runs.resume_search, run))
            )
            if best := state.best_so_far():
                recipe = Recipe(*best, run.recipe.folding)
                st.button("Take the best so far", on_click=link.catching_errors(partial(_train, run, recipe)))
    sections.show(tried_models(state))


def elsewhere() -> None:
    """Name the visitor's searches that go on beside the link's run."""
    for entry in visitor.runs().running_searches():
        if entry.id != link.params().get("run"):
            label = f"A search for the best model of {text.code(entry.file)} is still running"
            navigation.link_to("train", {"run": entry.id}, label)


def offer_exact(opened: OpenRun) -> None:
    state = opened.search()
    if state is not None and state.exact is not None and state.exact != state.chosen:
        recipe = Recipe(*state.exact, opened.run.recipe.folding)
        st.button("Open the exact model", on_click=link.catching_errors(partial(_train, opened.run, recipe)))


def _train(run: Run, recipe: Recipe) -> None:
    link.replace(next_links.carried_over(link.params(), run, visitor.runs().train(run, recipe)))
