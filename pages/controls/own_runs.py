"""The visitor's earlier runs. Nobody is shown anyone else's."""

from functools import partial

import streamlit as st

from kwcore.data.cells.raw_table import counted
from kwcore.store.run import Entry
from kwcore.views import run_list
from kwcore.views.parts.wording import unmarked
from pages.parts import link, navigation, text, visitor

_AT_FIRST = 6


def describe(entry: Entry) -> str:
    return unmarked(_line(entry))


def _line(entry: Entry) -> str:
    return run_list.line(visitor.runs(), entry, st.context.timezone)


def listing() -> None:
    _offer_takeover()
    if not (entries := visitor.runs().mine()):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Your runs", anchor=False, width="content")
        whose = "Your account's, in any browser." if visitor.has_account() else "Made in this browser."
        st.caption(f"{whose} Deleting a run ends its links.")
        hint = "Search titles, notes, files, targets, models"
        wanted = st.text_input("Search your runs", placeholder=hint, label_visibility="collapsed", width=320)
    found, shown = run_list.search(entries, wanted), st.session_state.get("runs shown", _AT_FIRST)
    with st.container(key="own-runs", gap="xsmall"):
        for entry in found[:shown]:
            # In one wrapping row, Delete would slip beside the next run on a narrow page.
            about, action = st.columns((7, 1))
            with about.container(horizontal=True, vertical_alignment="center", gap="xxsmall"):
                page = "weights" if entry.has_model else "data"
                navigation.link_to(page, {"run": entry.id}, text.plain(entry.title or entry.file))
                text.note(_line(entry))
            with action.container(horizontal_alignment="right"):
                _confirm("Delete", entry.id, [entry.id])
    with st.container(horizontal=True, vertical_alignment="center"):
        if not found:
            st.caption(f"None of your {counted(len(entries), 'run')} matches.")
        if len(found) > shown:
            more = {"runs shown": 4 * shown}
            st.button(f"Show more of {len(found):,}", on_click=st.session_state.update, args=(more,))
        if len(found) > 1:
            which = "all" if len(found) == len(entries) else "these"
            _confirm(f"Delete {which} {len(found):,}", "all", [entry.id for entry in found])


def _offer_takeover() -> None:
    if visitor.has_account() and (earlier := visitor.runs_of_browser().mine()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"This browser made {counted(len(earlier), 'run')} without sign-in.", width="content")
            take = partial(visitor.runs().take_over, visitor.runs_of_browser().owner)
            st.button("Move to my account", on_click=link.catching_errors(take))


def _confirm(label: str, key: str, run_ids: list[str]) -> None:
    with st.popover(label, type="tertiary", key=f"ask-{key}-{len(run_ids)}"):
        st.button(
            "Delete for good", key=f"delete-{key}", on_click=link.catching_errors(partial(_delete, run_ids))
        )


def _delete(run_ids: list[str]) -> None:
    runs = visitor.runs()
    runs.delete(run_ids)
    if not runs.exists(link.params().get("run", "")):
        link.replace({})
