"""Why this value for this row? What would change it? Which rows should I act on?"""

from collections.abc import Callable

import streamlit as st

from kwcore.views.catalog import View, tabs
from kwcore.views.explain.optimum import best_settings, smallest_change
from kwcore.views.explain.profiler import FIRST_SHOWN, NO_CAUSE, row_profiles
from kwcore.views.explain.ranked_list import ranked_list
from kwcore.views.explain.row import one_row
from kwcore.views.parts.section import Note, Part, Section, Waiting
from kwcore.views.shared.groups import SEARCHING, has_groups, table_groups
from kwcore.views.shared.predictions import goal_choice, pending_validation
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from pages.controls import background, new_file, row_choice, what_if
from pages.parts import charts, current, link, navigation, sections


def list_view(opened: OpenRun) -> None:
    with st.container():
        sections.show(ranked_list(opened), heading=heading)
    if has_groups(opened):  # the choice of a group is offered once they are found
        sections.show([Waiting(table_groups(opened), SEARCHING, quietly=True)])
    new_file.test_set(opened, "Rank the rows of a second file, with or without their actual values")


def row_view(opened: OpenRun) -> None:
    with st.container():
        sections.show(pending_validation(opened))
    picture, choice = charts.beside("row")
    with choice:
        row_choice.picker(opened)
        what_if.texts(opened)
        with st.container(horizontal=True, vertical_alignment="center"):
            navigation.link_to("explain", link.changed(explain="whatif"), "What if? Change this row's values")
            what_if.undo(opened)
    with picture:
        sections.show(one_row(opened), heading=heading)


def profiler_view(opened: OpenRun) -> None:
    with st.container():
        sections.show(pending_validation(opened))
    what_if.texts(opened)
    sections.show(row_profiles(opened, what_if.Values(opened)), heading=heading)
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(opened.model.schema.changeable) > FIRST_SHOWN:
            link.switch("Columns", link_choices.PROFILED, label_visibility="collapsed")
        sections.show(Note(NO_CAUSE))


def change_view(opened: OpenRun) -> Section:
    st.subheader("The smallest change that reaches a goal", anchor=False)
    what_if.change_request(opened)
    return smallest_change(opened)


def best_view(opened: OpenRun) -> None:
    limits, found = charts.beside("best", (2, 3))
    with limits:
        what_if.limits(opened)
    with found:
        sections.show(best_settings(opened), heading=heading)


navigation.guard()
opened = current.opened_run(current.run())
heading = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    shown = link.tabs(tabs("explain", opened))
    st.space("stretch")
    if shown == "summary":
        current.class_choice(opened)
    elif shown == "best":
        link.select(
            "Likeliest to be" if opened.model.classes else "Aim for the", goal_choice(opened), width=175
        )
    else:
        among = link_choices.among(link.params())
        link.select("Rows of", among, clears=("row", "edits", "order", *link_choices.ROW_FILTER), width=175)
    if shown == "row":
        link.select("Against", link_choices.rival(opened.model), width=175)
    elif shown == "whatif":
        what_if.undo(opened)
        row_choice.row_number(opened)
        row_choice.type_in(opened)
        if opened.model.classes:
            link.select("Chance of", goal_choice(opened), width=150)
    elif shown == "file":
        row_choice.list_choices(opened)

views: dict[View, Callable[[OpenRun], Part]] = {ranked_list: list_view, one_row: row_view}
views |= {row_profiles: profiler_view, smallest_change: change_view, best_settings: best_view}
sections.show_page("explain", opened, heading, views)
if opened.model.kernel.is_separable and shown not in ("whatif", "best"):
    background.controls(opened)
