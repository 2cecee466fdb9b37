"""Chances on Train: whose, and from which threshold a row is picked."""

from functools import partial

import streamlit as st

from kwcore.workspace import row_view
from kwcore.workspace.results import Results
from kwcore.workspace.sections import chances
from pages.parts import link, sections


def show(results: Results) -> None:
    model = results.model
    if model.classes and results.run.data is not None and (results.can_refit or model.calibration):
        st.subheader("Chances", anchor=False)
        with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
            link.select("Chance of", results.goals, width=180)
            slider = partial(st.slider, min_value=1, max_value=99, format="%d%%", width=360)
            link.entry(slider, "Threshold", "threshold", row_view.threshold(link.params()))
    sections.show(chances.reliability(results))
