"""Two runs side by side."""

import re

import streamlit as st

from kwcore.errors import InputError
from kwcore.views.explore.comparison import compared_runs
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from pages.controls import own_runs
from pages.parts import link, sections, widgets


def show(opened: OpenRun) -> None:
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        _choose(opened)
    if (other := opened.other()) is None:
        st.info(
            "Choose one of your other runs, or paste a colleague's link. "
            "Each change of a parameter makes a run."
        )
        return
    with controls:
        link.switch(
            "Compare by", link_choices.measure(opened.model, other.model, name="by", preferred="effect")
        )
    sections.show(compared_runs(opened))


def _choose(opened: OpenRun) -> None:
    chosen = link.params().get("other")
    entries = [entry for entry in opened.runs.mine() if entry.has_model and entry.id != opened.run.id]
    labels = {entry.id: f"{entry.title or entry.file}: {own_runs.describe(entry)}" for entry in entries}
    if chosen is not None:
        labels.setdefault(chosen, "The linked run")
    options = {
        "options": list(labels),
        "index": None,
        "format_func": labels.get,
        "placeholder": "One of your runs",
    }
    link.entry(st.selectbox, "Compare with", "other", chosen, clears=("by",), **options)

    def pasted(address: str) -> None:
        found = re.search(r"(?:^|[?&]run=)([0-9a-f]{32})(?:$|&)", address.strip())
        if found is None:
            raise InputError("That is not a link to a run. Copy the whole address of one of its pages.")
        link.update(other=opened.runs.open(found[1]).id, by=None)

    widgets.controlled(
        st.text_input, "Or paste a link", "pasted", "", link.catching_errors(pasted), width=200
    )
