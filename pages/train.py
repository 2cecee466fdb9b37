"""Which model, and how good is it?"""

import streamlit as st

from kwcore.analysis.effects.boundary import has_plane
from kwcore.figures import fit
from kwcore.workspace.sections import search, train
from pages.controls import best_model, chances, parameters, scores
from pages.parts import charts, current, link, navigation, sections, waiting

navigation.guard()
run = current.run()
parameters.sidebar(run)
results = current.results(run)
model = results.model

with st.container():
    sections.show(train.scores(results), train.training(results), search.exact_alternative(results))
    if results.search():
        with st.container(horizontal=True, vertical_alignment="center"):
            navigation.link_to("weights", link.params(), "Next: what it found")
            best_model.offer_exact(results)
            navigation.link_to("explore", link.changed(explore="search"), "See every model that was tried")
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
