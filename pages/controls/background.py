"""The rows that stand for "an ordinary row" in pair effects and Shapley values."""

import streamlit as st

from kwcore.workspace import link_choices
from kwcore.workspace.results import Results
from pages.parts import link, text


def controls(results: Results) -> None:
    seed = link_choices.seed(link.params())
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notes([results.background_sentence])
        if not results.with_rows:
            return
        with st.popover("Background", type="tertiary"):
            link.select("Size", link_choices.background_size())
            link.entry(
                st.number_input, "Seed", "seed", seed, min_value=0, max_value=link_choices.MAX_SEED, step=1
            )
