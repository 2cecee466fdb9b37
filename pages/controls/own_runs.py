"""The visitor's earlier runs. Nobody is shown anyone else's."""

from functools import partial

import streamlit as st

from kwcore.data.cells.raw_table import counted
from kwcore.store.deletion import Deletion, Drafts
from kwcore.store.run import Entry
from kwcore.views import run_list
from kwcore.views.parts.wording import unmarked
from kwcore.workspace import reach
from pages.parts import link, navigation, text, visitor

_AT_FIRST = 6
_NEW_CLAIM = "The operator can print another with `kernel-weights runs hand-over`."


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
        st.caption(whose)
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
            is_all, run_ids = len(found) == len(entries), [entry.id for entry in found]
            label = f"Delete {'all' if is_all else 'these'} {len(found):,}"
            _confirm(label, "all", run_ids, "all" if is_all else "spent")


def accept_claim() -> str | None:
    """Take the run that an owner's link offers, put the plain link in the address, and say what happened."""
    if (secret := link.params().get(reach.CLAIM)) is None:
        return None
    runs = visitor.runs()
    runs.claim(secret)
    link.update(**{reach.CLAIM: None})
    if runs.owns(runs.services.store.entry(link.params().get("run", ""))):
        return "This run is yours. The address now holds the link to pass on."
    return f"This owner's link is used up or incomplete, so it only shows the run. {_NEW_CLAIM}"


def _offer_takeover() -> None:
    if visitor.has_account() and (earlier := visitor.runs_of_browser().mine()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"This browser made {counted(len(earlier), 'run')} without sign-in.", width="content")
            take = partial(visitor.runs().take_over, visitor.runs_of_browser().owner)
            st.button("Move to my account", on_click=link.catching_errors(take))


def _confirm(label: str, key: str, run_ids: list[str], drafts: Drafts = "spent") -> None:
    deletion = visitor.runs().plan_deletion(run_ids, drafts)
    with st.popover(label, type="tertiary", key=f"ask-{key}-{len(run_ids)}"):
        st.markdown(run_list.what_goes(deletion), width=320)
        delete = partial(_delete, run_ids, drafts, deletion)
        st.button("Delete for good", key=f"delete-{key}", on_click=link.catching_errors(delete))


def _delete(run_ids: list[str], drafts: Drafts, confirmed: Deletion) -> None:
    runs = visitor.runs()
    runs.delete(run_ids, drafts, confirmed)
    if not runs.exists(link.params().get("run", "")):
        link.replace({})
