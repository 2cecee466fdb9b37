"""Choosing rows to list or one to explain, and changing its values."""

from functools import partial
from typing import Any

import streamlit as st

from kwcore.analysis.effects.rows import natural_step
from kwcore.views.explain.ranked_list import filter_levels, listed_count, row_list
from kwcore.views.shared.columns import working_columns
from kwcore.views.shared.groups import group_choice
from kwcore.views.shared.predictions import file_data, goal_choice
from kwcore.views.shared.rows import chosen_row, column_spans, gaps_of_row, row_position, shown_rows
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from pages.parts import link, sections, text, waiting, widgets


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
    row, rows = row_position(opened), shown_rows(opened)
    has_targets = rows.target is not None and opened.model.task != "one-class"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = None if row is None else row + 1
        options = {"min_value": 1, "max_value": len(rows), "step": 1, "placeholder": "typed in", "width": 150}
        link.entry(partial(st.number_input, value=None), "Row", "row", number, clears=("edits",), **options)
        order = link.select("List", link_choices.order(opened.model, has_targets), width=165)
        st.button("Type one in", on_click=link.update, kwargs={"row": "typed", "edits": None})
    with st.container():
        sections.show(row_list(opened, order))


def what_if(opened: OpenRun) -> None:
    columns = waiting.needed(working_columns(opened), "Finding the strongest columns")
    model, values, original = opened.model, chosen_row(opened), chosen_row(opened, edited=False)
    columns = tuple(name for name in columns if not model.schema.kind(name).is_part)
    spans, filled = column_spans(opened, columns), gaps_of_row(opened)
    edits = link_choices.edits(model, link.params())

    def edited(name: str, entered: float | str) -> None:
        edits[name] = entered
        link.update(
            edits=link_choices.edits_token(
                model, {each: new for each, new in edits.items() if new != original[each]}
            )
        )

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**What if?** Change a value, and watch the result move.")
        if edits:
            st.button("Undo changes", type="tertiary", on_click=link.update, kwargs={"edits": None})
    for place, name in enumerate(column.name for column in model.schema.split_columns):
        key, label = f"text-{place}", text.plain(name) + " ✎" * (name in edits)
        about: dict[str, Any] = {"placeholder": "Type a sentence", "on_change": partial(edited, name)}
        widgets.controlled(st.text_area, label, key, values[name], **about)
    behind = model.schema.changeable[len(model.schema.by_column.inputs) :]
    offered = dict.fromkeys([*columns, *behind, *edits])
    if not (names := [name for name in offered if not model.schema.kind(name).is_split]):
        return
    with st.container(
        horizontal=True,
        height=290 if len(names) > 9 else "content",
        border=True,
        vertical_alignment="bottom",
    ):
        for name in names:
            key = f"value-{model.schema.changeable.index(name)}"
            label = text.plain(name) + " ✎" * (name in edits) + " (filled in)" * (name in filled)
            draw = partial(
                widgets.controlled,
                label=label,
                key=key,
                value=values[name],
                on_change=partial(edited, name),
                width=145,
            )
            if name in model.schema.levels:
                draw(st.selectbox, options=model.schema.levels[name])
            elif (span := spans.get(name)) and span.is_binary and values[name] in (span.low, span.high):
                draw(st.selectbox, options=[span.low, span.high], format_func="{:g}".format)
            else:
                is_made = any(step.name == name for step in model.schema.steps)  # a ratio has 16 digits
                draw(st.number_input, step=natural_step(original[name]), format="%.6g" if is_made else "%g")
