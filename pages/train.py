"""Which model, and how good is it?"""

import streamlit as st

from kwcore.analysis.effects.boundary import has_plane
from kwcore.views.explore.search import exact_alternative
from kwcore.views.parts.section import Section
from kwcore.views.train.boundary import decision_boundary
from kwcore.views.train.breakdown import column_choice, has_groups, scores_by_group
from kwcore.views.train.scores import second_file_scores
from kwcore.views.train.threshold import one_threshold
from kwcore.workspace.open_run import OpenRun
from pages.controls import best_model, new_file, threshold
from pages.parts import current, link, navigation, sections


def search_view(opened: OpenRun) -> None:
    with st.container():
        sections.show(exact_alternative(opened))
        best_model.button(opened.run, key="best-on-train")
        if opened.search():
            with st.container(horizontal=True, vertical_alignment="center"):
                navigation.link_to("weights", link.params(), "Next: what it found")
                best_model.offer_exact(opened)
                navigation.link_to(
                    "explore", link.changed(explore="search"), "See every model that was tried"
                )


def groups_view(opened: OpenRun) -> None:
    if has_groups(opened):
        st.subheader("For whom, and when", anchor=False)
        box = st.container()  # filled last, since it opens on the column that the view finds
        sections.show(scores_by_group(opened))
        with box:
            link.select("Split the rows by", column_choice(opened), width=280)


def boundary_view(opened: OpenRun) -> Section:
    if has_plane(opened.model):
        current.class_choice(opened)
    return decision_boundary(opened)


def test_set_view(opened: OpenRun) -> None:
    st.subheader("A test set", anchor=False)
    new_file.test_set(opened, "Rows that the model has not seen, with their actual values")
    sections.show(second_file_scores(opened))
    if opened.second_run is not None:
        navigation.link_to("explore", link.changed(explore="file"), "See which columns have shifted")


navigation.guard()
sections.show_page(
    "train",
    current.opened_run(current.run()),
    with_controls={
        exact_alternative: search_view,
        one_threshold: threshold.show,
        scores_by_group: groups_view,
        decision_boundary: boundary_view,
        second_file_scores: test_set_view,
    },
)
