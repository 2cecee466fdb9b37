"""Chances on Train: whose, and from which threshold a row is picked."""

from functools import partial

import streamlit as st

from kwcore.views.shared.predictions import goal_choice
from kwcore.views.train.probabilities import reliability
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from pages.parts import link, sections


def show(opened: OpenRun) -> None:
    model = opened.model
    if model.classes and opened.run.data is not None and (opened.can_refit or model.calibration):
        st.subheader("Chances", anchor=False)
        with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
            link.select("Chance of", goal_choice(opened), width=180)
            slider = partial(st.slider, min_value=1, max_value=99, format="%d%%", width=360)
            link.entry(slider, "Threshold", "threshold", link_choices.threshold(link.params()))
    sections.show(reliability(opened))
