"""Which model, and how good is it?"""

import streamlit as st

from kwcore.analysis.effects.boundary import has_plane
from kwcore.figures import fit
from kwcore.workspace.sections import train
from pages.parts import chances, charts, current, navigation, parameters, scores, sections, waiting

navigation.guard()
run = current.run()
parameters.sidebar(run)
results = current.results(run)
model = results.model

with st.container():
    sections.show(train.scores(results), train.training(results))
chances.show(results)
if not results.with_rows:
    st.stop()

if has_plane(model):
    current.class_choice(results)
    if boundary := waiting.ready(results.boundary(), "Drawing the boundary"):
        charts.show(
            fit.boundary_chart(boundary, results.sides, results.classes, model.task == "regression"),
            "boundary",
            width=720,
        )

st.subheader("A test set", anchor=False)
scores.second_file(results, "Rows that the model has not seen, with their answers")
sections.show(train.second_file(results))
