"""Why this value for this row? Which rows should I act on?"""

import streamlit as st

from kwcore.views.catalog import tabs
from kwcore.views.explain.ranked_list import ranked_list
from kwcore.views.explain.row import one_row
from kwcore.views.parts.section import Waiting
from kwcore.views.shared.groups import SEARCHING, has_groups, table_groups
from kwcore.views.shared.predictions import pending_validation
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from pages.controls import background, new_file, row_choice
from pages.parts import charts, current, link, navigation, sections


def list_view(opened: OpenRun) -> None:
    with st.container():
        sections.show(ranked_list(opened), heading=heading)
    if has_groups(opened):  # the choice of a group is offered once they are found
        sections.show([Waiting(table_groups(opened), SEARCHING, quietly=True)])
    new_file.test_set(opened, "Rank the rows of a second file, with or without their true values")


def row_view(opened: OpenRun) -> None:
    with st.container():
        sections.show(pending_validation(opened))
    picture, choice = charts.beside("row")
    with choice:
        row_choice.picker(opened)
        row_choice.what_if(opened)
    with picture:
        sections.show(one_row(opened), heading=heading)


navigation.guard()
opened = current.opened_run(current.run())
heading = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    shown = link.tabs(tabs("explain", opened))
    st.space("stretch")
    if shown == "summary":
        current.class_choice(opened)
    else:
        among = link_choices.among(link.params())
        link.select("Rows of", among, clears=("row", "edits", "order", *link_choices.ROW_FILTER), width=175)
    if shown == "row":
        link.select("Against", link_choices.rival(opened.model), width=175)
    elif shown == "file":
        row_choice.list_choices(opened)

sections.show_page("explain", opened, heading, {ranked_list: list_view, one_row: row_view})
if opened.model.kernel.is_separable:
    background.controls(opened)
