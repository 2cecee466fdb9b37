"""Why this value for this row?"""

import streamlit as st

from kwcore.analysis.effects.rows import closest_contest, predicted_for
from kwcore.sentences.classes import other_contest_sentence
from kwcore.workspace import view
from kwcore.workspace.results import Results
from kwcore.workspace.sections import explain
from pages.parts import (
    background,
    charts,
    current,
    link,
    navigation,
    row_choice,
    scores,
    sections,
    text,
    waiting,
)


def row_view(results: Results) -> None:
    picture, choice = charts.beside("row")
    with choice:
        row_choice.picker(results)
        row_choice.what_if(results, waiting.needed(results.columns(), "Finding the strongest columns"))
    with picture:
        sections.show(explain.row_terms(results), heading=heading)
    if (
        results.classes is not None
        and predicted_for(results.model, results.row_values()) not in results.classes
    ):
        closest = closest_contest(results.model, results.row_values())
        with heading, st.container(horizontal=True, vertical_alignment="center"):
            text.say(other_contest_sentence(results.classes, closest))
            token = view.classes(results.model).token_of(closest)
            st.button("Explain that decision", on_click=link.update, kwargs={"classes": token})
    sections.show(explain.row_columns(results))


navigation.guard()
results = current.results(current.run())
heading = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    shown = link.tabs(
        view.labelled("explain", {"row": "One row", "summary": "Many rows", "file": "Score a file"})
    )
    st.space("stretch")
    current.class_choice(results)

if shown == "file":
    with heading:
        text.answer("Give the model new rows, and download its predictions.")
    scores.second_file(results, "Rows to score, with or without their answers")
elif shown == "row":
    row_view(results)
else:
    sections.show(explain.summary(results), heading=heading)
if shown != "file" and results.model.kernel.is_separable:
    background.controls(results)
