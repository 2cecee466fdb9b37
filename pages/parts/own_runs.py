"""The visitor's earlier runs. Nobody is shown anyone else's."""

from datetime import datetime
from functools import partial

import streamlit as st

from kwcore.sentences import words
from kwcore.store.run import Entry
from pages.parts import link, navigation, text, visitor

_AT_FIRST = 6


def describe(entry: Entry) -> str:
    state = words.recipe_line(entry.recipe, entry.imported) if entry.has_model else "not trained"
    return f"{state} · {datetime.fromtimestamp(entry.created):%d %b %Y, %H:%M:%S}"


def listing() -> None:
    if not (entries := visitor.runs().mine()):
        return
    st.subheader("Your runs", anchor=False)
    st.caption("Made in this browser. Deleting a run ends its links.")
    shown = st.session_state.get("runs shown", _AT_FIRST)
    with st.container(key="own-runs", gap="xxsmall"):
        for entry in entries[:shown]:
            with st.container(horizontal=True, vertical_alignment="center"):
                page = "weights" if entry.has_model else "data"
                navigation.link_to(page, {"run": entry.id}, text.plain(entry.title or entry.file))
                text.note(describe(entry))
                _confirm("Delete", entry.id, [entry.id])
    with st.container(horizontal=True):
        if len(entries) > shown:
            st.button("Show more", on_click=st.session_state.update, args=({"runs shown": 4 * shown},))
        if len(entries) > 1:
            _confirm(f"Delete all {len(entries)}", "all", [entry.id for entry in entries])


def _confirm(label: str, key: str, run_ids: list[str]) -> None:
    with st.popover(label, type="tertiary", key=f"ask-{key}-{len(run_ids)}"):
        st.button("Delete for good", key=f"delete-{key}", on_click=link.acting(partial(_delete, run_ids)))


def _delete(run_ids: list[str]) -> None:
    runs = visitor.runs()
    runs.delete(run_ids)
    if not runs.exists(link.params().get("run", "")):
        link.replace({})
