"""Why this value for this row? Which rows should I act on?"""

import streamlit as st

from kwcore.workspace import row_view
from kwcore.workspace.sections import chances, explain
from pages.controls import background, row_choice, scores
from pages.parts import charts, current, link, navigation, sections

navigation.guard()
results = current.results(current.run())
heading = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    shown = link.tabs(row_view.VIEWS)
    st.space("stretch")
    if shown == "summary":
        current.class_choice(results)
    else:
        among = row_view.among(link.params())
        link.select("Rows of", among, clears=("row", "edits", "order", *row_view.NARROWING), width=175)
    if shown == "row":
        link.select("Against", row_view.rival(results.model), width=175)
    elif shown == "file":
        row_choice.list_choices(results)

if shown == "file":
    with st.container():
        sections.show(explain.ranked_list(results), heading=heading)
    scores.second_file(results, "Rank the rows of a second file, with or without their true values")
elif shown == "row":
    with st.container():
        sections.show(chances.pending(results))
    picture, choice = charts.beside("row")
    with choice:
        row_choice.picker(results)
        row_choice.what_if(results)
    with picture:
        sections.show(explain.one_row(results), heading=heading)
else:
    sections.show(explain.summary(results), heading=heading)
if results.model.kernel.is_separable:
    background.controls(results)
