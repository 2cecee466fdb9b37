"""Choosing rows to list, or one to explain."""

from functools import partial

import streamlit as st

from kwcore.views.explain.ranked_list import filter_levels, listed_count, row_list
from kwcore.views.shared.groups import group_choice
from kwcore.views.shared.predictions import file_data, goal_choice
from kwcore.views.shared.rows import row_position, shown_rows
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from pages.parts import link, sections


def list_choices(opened: OpenRun) -> None:
    params, table = link.params(), file_data(opened, opened.shown_file).table
    link.select(
        "Likeliest to be" if opened.model.classes else "First the",
        goal_choice(opened),
        clears=("group",),
        width=150,
    )
    size = partial(st.number_input, min_value=1, max_value=link_choices.MAX_LISTED, step=50, width=135)
    link.entry(size, "How many", "top", listed_count(opened))
    choose = partial(st.selectbox, index=None, width=160)
    if groups := {token: label for token, (label, group) in group_choice(opened).options.items() if group}:
        offer = partial(choose, options=list(groups), format_func=groups.get, placeholder="any group")
        chosen = params.get("group") if params.get("group") in groups else None
        link.entry(offer, "In the group", "group", chosen, clears=("top",))
    where = params.get("where") if params.get("where") in table else None
    columns = {"options": list(table), "placeholder": "any row"}
    link.entry(choose, "Only where", "where", where, link_choices.ROW_FILTER[1:], **columns)
    if where is None:
        return
    if (levels := filter_levels(opened, where)) is not None:
        offered = list(dict.fromkeys([*levels, *filter(None, [params.get("is")])]))
        box = partial(choose, options=offered, placeholder="choose or type", accept_new_options=True)
        link.entry(box, "is", "is", params.get("is"))
        return
    for name in ("from", "to"):
        limit = partial(st.number_input, value=None, format="%g", step=1.0, width=100)
        link.entry(limit, name, name, link_choices.limit(params, name))


def picker(opened: OpenRun) -> None:
    has_targets = shown_rows(opened).target is not None and opened.model.task != "one-class"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        row_number(opened)
        order = link.select("List", link_choices.order(opened.model, has_targets), width=165)
        type_in(opened)
    with st.container():
        sections.show(row_list(opened, order))


def row_number(opened: OpenRun) -> None:
    number = None if (row := row_position(opened)) is None else row + 1
    options = {"min_value": 1, "max_value": len(shown_rows(opened)), "step": 1, "placeholder": "typed in"}
    field = partial(st.number_input, value=None, width=150)
    link.entry(field, "Row", "row", number, clears=("edits", "aim"), **options)


def type_in(opened: OpenRun) -> None:
    """A sentence is typed where its words are coloured, and other values under What if."""
    tab = {} if opened.model.schema.split_columns else {"explain": "whatif"}
    st.button("Type one in", on_click=link.update, kwargs={"row": "typed", "edits": None} | tab)
