"""The owner's side of a results-only link: its preview, Publish and Withdraw."""

from datetime import datetime
from functools import partial

import streamlit as st

from kwcore.export.publication import links
from kwcore.export.publication.document import Publication
from kwcore.workspace import sharing
from kwcore.workspace.open_run import OpenRun
from pages.parts import frame, link, published, text, waiting

_PREVIEWED = "run in preview"


def results_link(opened: OpenRun) -> None:
    runs, run = opened.runs, opened.run
    st.markdown("**Results only**")
    text.note(sharing.RESULTS_SHOW)
    if (link_id := runs.services.links.of_run(run.id)) is not None:
        page = frame.last_view() if frame.last_view() in sharing.PAGES_OF_RESULTS else "weights"
        frame.show_link(page, {"run": link_id}, on_page="share")
        if moment := runs.services.links.published_at(link_id):
            when = datetime.fromtimestamp(moment).astimezone()
            st.caption(f"Published on {when:%Y-%m-%d at %H:%M %Z}. It shows nothing that changed since.")
    if not runs.owns(run):
        st.caption("Only the run's owner can publish it.")
        return
    with st.container(horizontal=True):
        st.button(
            "Publish again" if link_id else "Make a results-only link",
            type="secondary" if link_id else "primary",
            on_click=link.catching_errors(partial(_start_preview, opened)),
            disabled=_is_previewed(opened),
            help="You see a preview first.",
        )
        if link_id:
            withdraw = link.catching_errors(partial(sharing.withdraw_results_link, runs, run))
            st.button(
                "Withdraw this link", on_click=withdraw, help="It stops working for everyone who has it."
            )


def preview(opened: OpenRun) -> None:
    """The very parts that Publish stores, once the owner has asked for them."""
    if not _is_previewed(opened):
        return
    with st.container(border=True, key="preview"):
        st.markdown("**Preview: this is all that the link's holder will see**")
        publication = waiting.ready(links.preview(opened), "Working out the pages")
        with st.container(horizontal=True):
            if publication is not None:
                publish = link.catching_errors(partial(_publish, opened, publication))
                st.button("Publish", type="primary", on_click=publish)
            st.button("Close the preview", on_click=_close_preview)
        if publication is not None:
            _pages(publication)


def _pages(publication: Publication) -> None:
    pages = [page for page in sharing.PAGES_OF_RESULTS if page in publication.pages]
    if not pages:
        return
    first = frame.last_view() if frame.last_view() in pages else pages[0]
    page = _switch("Page", {page: page.capitalize() for page in pages}, first, "previewed page")
    published.heading(publication)
    key = f"previewed tab of {page}"
    tab = publication.open_tab(page, st.session_state.get(key))
    published.draw_page(
        publication,
        page,
        tab,
        partial(_switch, "View", publication.tabs(page), publication.open_tab(page, None), key),
    )


def _switch(label: str, labels: dict[str, str], first: str, key: str) -> str:
    chosen = st.segmented_control(
        label,
        list(labels),
        default=first,
        format_func=labels.__getitem__,
        required=True,
        key=key,
        label_visibility="collapsed",
    )
    return chosen or first


def _is_previewed(opened: OpenRun) -> bool:
    return opened.runs.owns(opened.run) and st.session_state.get(_PREVIEWED) == opened.run.id


def _start_preview(opened: OpenRun) -> None:
    links.forget_previews(opened.runs, opened.run)
    st.session_state[_PREVIEWED] = opened.run.id


def _close_preview() -> None:
    st.session_state.pop(_PREVIEWED, None)


def _publish(opened: OpenRun, publication: Publication) -> None:
    links.publish(opened.runs, opened.run, publication)
    _close_preview()
