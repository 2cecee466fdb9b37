"""What the checks of a table ask and what they did, each with the buttons that answer or undo it."""

from functools import partial
from typing import Any

import streamlit as st

from kwcore.data.cells.raw_table import counted
from kwcore.data.checks.text_offers import text_offers
from kwcore.data.choices import types_of, with_split
from kwcore.data.dataset import Dataset
from kwcore.data.remarks import Level, Remark, Remedy
from kwcore.data.shaping.steps import first_name
from kwcore.store.run import Run
from kwcore.views.data.offers import offer_sentence, remark_sentence, undoable
from kwcore.workspace import shaping
from pages.controls import columns
from pages.parts import current, link, text


def questions(data: Dataset) -> None:
    """All that only the user can tell, in one place."""
    if not (asked := _of_level(data, Level.QUESTION)):
        return
    with st.container(border=True, key="questions", gap="xsmall"):
        st.markdown(":material/help: **Before you train**")
        for place, remark in enumerate(asked):
            text.say(remark_sentence(remark))
            with st.container(horizontal=True):
                _remedies(remark, f"answer-{place}")


def warnings(data: Dataset) -> None:
    for place, remark in enumerate(_of_level(data, Level.WARNING)):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.warn([remark_sentence(remark)])
            _remedies(remark, f"remedy-{place}")


def done(run: Run, data: Dataset) -> None:
    undone = run.options.get("undo", ())
    if not (acts := undoable(data)) and not undone:
        return
    with st.container(key="done", gap="xxsmall"):
        st.markdown("##### What was done to the table", help="Your file itself is never changed.")
        for place, remark in enumerate(acts):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text.say(remark_sentence(remark))
                _remedies(remark, f"undo-check-{place}", type="tertiary", icon=":material/undo:")
        if undone:
            with st.container(horizontal=True, vertical_alignment="center"):
                text.say(
                    "The checks are off."
                    if "all" in undone
                    else f"You turned off {counted(len(undone), 'check')}."
                )
                redo = link.catching_errors(partial(columns.reread, run, {**run.options, "undo": []}))
                st.button("Check again", type="tertiary", icon=":material/redo:", on_click=redo)


def offers(run: Run, data: Dataset) -> None:
    """What may give a better model."""
    for place, remark in enumerate(_of_level(data, Level.OFFER)):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.say(remark_sentence(remark))
            _remedies(remark, f"offer-{place}")
    target = first_name(data.steps, data.target or "")
    for place, (name, separator) in enumerate(text_offers(data).items()):
        types = with_split(types_of(run.options, data), [first_name(data.steps, name)])
        with st.container(horizontal=True, vertical_alignment="center"):
            text.say(offer_sentence(name, separator))
            label = "Use each answer" if separator else "Use its words"
            options = {**run.options, "types": types, "target": target}
            take = link.catching_errors(partial(columns.reread, run, options))
            st.button(label, key=f"as-text-{place}", on_click=take, icon=":material/notes:")


def _of_level(data: Dataset, level: Level) -> list[Remark]:
    return [remark for remark in data.remarks if remark.level is level]


def _remedies(remark: Remark, key: str, **look: Any) -> None:
    for place, remedy in enumerate(remark.remedies):
        take = link.catching_errors(partial(_take, remedy))
        st.button(text.plain(remedy.label), key=f"{key}-{place}", on_click=take, **look)


def _take(remedy: Remedy) -> None:
    """On the link's run, which a quicker click may have replaced since the page was drawn."""
    run = current.run()
    columns.reread(run, shaping.with_remedy(run, remedy))
