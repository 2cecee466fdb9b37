"""Picking a row to explain, and changing its values."""

from functools import partial
from typing import Any

import streamlit as st

from kwcore.analysis.effects import rows
from kwcore.sentences.digits import digits_for
from kwcore.workspace import view
from kwcore.workspace.results import Results
from pages.parts import link, text, waiting

_ORDERS = {"file": "In file order", "mistakes": "Mistakes first", "borderline": "Borderline first"}


def picker(results: Results) -> None:
    row, count = view.row(link.params(), len(results.data)), len(results.data)
    if (outcomes := waiting.ready(results.outcomes(), "Scoring the rows")) is None:
        return
    orders = {order: _ORDERS[order] for order in rows.row_orders(results.model, outcomes)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = None if row is None else row + 1
        options = {"min_value": 1, "max_value": count, "step": 1, "placeholder": "typed in", "width": 120}
        link.entry(partial(st.number_input, value=None), "Row", "row", number, clears=("edits",), **options)
        order = link.select("List", view.labelled("order", orders), width=165)
        st.button("Type one in", on_click=link.update, kwargs={"row": "typed", "edits": None})
    positions, table = rows.listed_rows(results.model, results.data, outcomes, order)
    key = f"rows-{results.run.id}-{order}-{row}"

    def picked() -> None:
        for place, _ in st.session_state[key]["selection"]["cells"]:
            link.update(row=positions[place] + 1, edits=None)

    numbers = {
        name: st.column_config.NumberColumn(format=f"%.{digits_for(values)}g")
        for name, values in table.select_dtypes("float").items()
    }
    st.dataframe(
        table,
        hide_index=True,
        height=215,
        key=key,
        on_select=picked,
        selection_mode="single-cell",
        column_config=numbers,
    )
    st.caption(
        f"Click a row to explain it. {len(table):,} of {count:,} are listed, "
        "as the final model predicts them."
    )


def what_if(results: Results, columns: tuple[str, ...]) -> None:
    model, values, original = results.model, results.row_values(), results.row_values(edited=False)
    edits = view.edits(model, link.params())

    def edited(name: str, key: str) -> None:
        entered = edits | {name: st.session_state[key]}
        link.update(
            edits=view.edits_token(
                model, {each: new for each, new in entered.items() if new != original[each]}
            )
        )

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**What if?** Change a value, and watch the result move.")
        if edits:
            st.button("Undo changes", type="tertiary", on_click=link.update, kwargs={"edits": None})
    with st.container(
        horizontal=True,
        height=290 if len(columns) > 9 else "content",
        border=True,
        vertical_alignment="bottom",
    ):
        for name in dict.fromkeys([*columns, *edits]):
            key = link.hold(f"value-{model.schema.inputs.index(name)}", values[name])
            label = text.plain(name) + " ✎" * (name in edits)
            options: dict[str, Any] = {"key": key, "on_change": partial(edited, name, key), "width": 145}
            if name in model.schema.levels:
                st.selectbox(label, model.schema.levels[name], **options)
            else:
                st.number_input(label, step=rows.natural_step(original[name]), format="%g", **options)
