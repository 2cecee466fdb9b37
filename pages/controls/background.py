"""The rows that stand for "an ordinary row" in pair effects and Shapley values."""

import streamlit as st

from kwcore.views.shared.columns import background_note
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from pages.parts import link, sections


def controls(opened: OpenRun) -> None:
    seed = link_choices.seed(link.params())
    with st.container(horizontal=True, vertical_alignment="center"):
        sections.show(background_note(opened))
        with st.popover("Background", type="tertiary"):
            link.select("Size", link_choices.background_size())
            link.entry(
                st.number_input, "Seed", "seed", seed, min_value=0, max_value=link_choices.MAX_SEED, step=1
            )
