"""Why this value for this row?"""

import streamlit as st

from kwcore.analysis.effects.rows import closest_contest, column_values, predicted_for
from kwcore.analysis.terms.heatmaps import strongest_part
from kwcore.data.dataset import Label
from kwcore.figures import bars, effects, matrices
from kwcore.sentences import words
from kwcore.sentences.classes import other_contest_sentence
from kwcore.sentences.predictions import NO_SIGMOID_SHAPLEY, row_sentence, summary_sentence
from kwcore.workspace import view
from kwcore.workspace.results import Results
from pages.parts import background, charts, current, link, navigation, row_choice, scores, text, waiting


def row_view(results: Results, columns: tuple[str, ...]) -> None:
    picture, choice = charts.beside("row")
    with choice:
        row_choice.picker(results)
        row_choice.what_if(results, columns)
    with picture:
        waterfall = waiting.ready(results.waterfall(current.expansion(results)), "Adding up the terms")
        if waterfall is not None:
            charts.show(bars.waterfall_chart(waterfall, sides), "waterfall")
            predicted = predicted_for(results.model, results.row_values())
            with heading:
                text.answer(
                    row_sentence(results.model, results.classes, results.row_name, predicted, waterfall)
                )
                if results.classes is not None and predicted not in results.classes:
                    offer_closest_contest(results, results.classes)
    if not results.model.kernel.is_separable:
        st.info(NO_SIGMOID_SHAPLEY)
    elif shapley := waiting.ready(results.shapley(columns), "Working out Shapley values"):
        left, right = charts.beside("shapley")
        with left:
            charts.show(bars.shapley_chart(shapley, sides), "shapley")
        with right:
            charts.show(matrices.shapley_matrix(strongest_part(shapley.pairs), sides), "row-pairs")
        background.columns_note(results, len(columns))
        background.controls(results)


def offer_closest_contest(results: Results, shown: tuple[Label, Label]) -> None:
    closest = closest_contest(results.model, results.row_values())
    with st.container(horizontal=True, vertical_alignment="center"):
        text.say(other_contest_sentence(shown, closest))
        token = view.classes(results.model).token_of(closest)
        st.button("Explain that decision", on_click=link.update, kwargs={"classes": token})


def summary_view(results: Results, columns: tuple[str, ...]) -> None:
    if not results.model.kernel.is_separable:
        st.info(NO_SIGMOID_SHAPLEY)
    elif (values := waiting.ready(results.shapley_summary(columns), "Explaining many rows")) is not None:
        rows = results.summary_rows()
        own = {name: column_values(results.model, rows, name) for name in columns}
        with heading:
            text.answer(summary_sentence(values))
        charts.show(effects.summary_chart(values, own, sides), "summary", width=860)
        background.controls(results)


navigation.guard()
results = current.results(current.run())
sides = words.sides_of(results.model, results.classes)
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
else:
    (row_view if shown == "row" else summary_view)(
        results, waiting.needed(results.columns(), "Finding the strongest columns")
    )
