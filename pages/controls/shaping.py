"""Shaping the table by point and click: the steps so far, and a small form for the next."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from kwcore.data.dataset import Dataset
from kwcore.data.shaping.reshape import notes_on
from kwcore.data.shaping.steps import DATE_PARTS, NEW_COLUMNS
from kwcore.errors import InputError
from kwcore.store.run import Run
from kwcore.views.parts.wording import mark, missing_sentences
from kwcore.workspace import shaping
from pages.controls import columns
from pages.parts import link, text

_NEW_COLUMNS = {
    "ratio": "Ratio", "difference": "Difference", "sum": "Sum", "product": "Product", "log": "Logarithm",
    "year": "Year", "month": "Month", "weekday": "Weekday", "hour": "Hour",
}  # fmt: skip
_SECOND_COLUMNS = {"ratio": "Divided by", "difference": "Minus", "sum": "Plus", "product": "Times"}


def show(run: Run, data: Dataset) -> None:
    forms = {"New column": _new_column, "Rename": _rename, "Keep rows": _keep, "Mark as missing": _missing}
    if shaping.columns_for(data, "order"):
        forms["Order levels"] = _order
    if data.target is not None and data.table[data.target].nunique() > 2:
        forms["Merge into two classes"] = _merge
    # A change makes a new run, which closes the form.
    chosen = st.segmented_control("Shape the table", list(forms), key=f"shape-{run.id}")
    if chosen is not None:
        with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
            try:
                forms[chosen](run, data)
            except InputError as error:
                text.refuse(error)
    with st.container(key="steps", gap="xxsmall"):
        for column, sentence in missing_sentences(run.options).items():
            _undoable(
                run, sentence, f"missing-{column}", partial(shaping.without_missing_values, run, column)
            )
        for column, levels in run.options.get("order", {}).items():
            sentence = f"The levels of {mark(column)} start with {', '.join(map(mark, levels))}."
            _undoable(run, sentence, f"order-{column}", partial(shaping.with_order, run, column, ()))
        for place, step in enumerate(shaping.chosen_steps(run)):
            _undoable(run, step.sentence(mark), str(place), partial(shaping.without_step, run, place))
            text.notes(notes_on(data, step))


def _undoable(run: Run, sentence: str, key: str, undone: Callable[[], shaping.Options]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.say(sentence)
        st.button(
            "Undo",
            key=f"undo-{key}",
            type="tertiary",
            icon=":material/undo:",
            on_click=link.catching_errors(lambda: columns.reread(run, undone())),
            help="Later steps that depend on it are undone too.",
        )


def _new_column(run: Run, data: Dataset) -> None:
    if not (kinds := [kind for kind in NEW_COLUMNS if shaping.columns_for(data, kind)]):
        raise InputError("A new column is made from numbers or dates, and this table has neither.")
    kind = st.selectbox("Take the", kinds, format_func=_NEW_COLUMNS.__getitem__, width=130)
    labels = ["Of", *filter(None, [_SECOND_COLUMNS.get(kind)])]
    of = [_column(label, data, kind) for label in labels]
    step: dict[str, Any] = {"step": kind, "of": of}
    if kind in DATE_PARTS and kind != "hour" and of[0] and shaping.is_order_open(data, of[0]):
        orders = {True: "The day", False: "The month"}
        step["day_first"] = st.selectbox("Starting with", orders, None, orders.__getitem__, width=150)
    suggested = shaping.suggested_name(data, step) if all(of) else None
    name = st.text_input("Name", key=f"name-{run.id}", placeholder=suggested, width=180)
    _add(run, "Add", step | {"name": name.strip() or suggested}, all(of))


def _rename(run: Run, data: Dataset) -> None:
    column, name = _column("Column", data, "rename"), st.text_input("New name", width=200)
    _add(run, "Rename it", {"step": "rename", "of": column, "name": name}, bool(column))
    if short := shaping.short_names(data):
        example = text.plain(f"Such as {next(iter(short.values()))}, without what stands in brackets.")
        if st.button("Shorten all long names", help=example):
            steps = [{"step": "rename", "of": old, "name": new} for old, new in short.items()]
            _change(run, shaping.with_steps(run, *steps))


def _keep(run: Run, data: Dataset) -> None:
    column = _column("Where", data, "keep")
    condition = _condition(data, column, "Is") if column else {}
    _add(run, "Keep these rows", {"step": "keep", "of": column, **condition}, bool(column))


def _merge(run: Run, data: Dataset) -> None:
    assert data.target is not None
    text.say(f"Predict whether {mark(data.target)} is:")
    condition = _condition(data, data.target, "One of", suggest=True)
    step = {"step": "merge", "of": [data.target], **condition}
    if st.button("Merge them"):
        _change(run, shaping.with_steps(run, step | {"name": shaping.suggested_name(data, step)}))


def _missing(run: Run, data: Dataset) -> None:
    column = _column("Column", data, "missing")
    values = shaping.commonest_values(data, column) if column else []
    value = st.selectbox(
        "Value", values, None, accept_new_options=True, placeholder="Choose or type", width=180
    )
    if st.button("Treat as missing", disabled=not (column and value)) and column and value:
        _change(run, shaping.with_missing_value(run, column, value))


def _order(run: Run, data: Dataset) -> None:
    column = _column("Column", data, "order")
    levels = list(data.table[column].cat.categories) if column else []
    first = st.multiselect("Levels, first to last", levels, placeholder="Pick them in order", width=360)
    if st.button("Put them in order", disabled=not first) and column:
        _change(run, shaping.with_order(run, column, first))


def _column(label: str, data: Dataset, kind: str) -> str | None:
    return st.selectbox(
        label, shaping.columns_for(data, kind), None, placeholder="Choose a column", width=200
    )


def _condition(data: Dataset, column: str, label: str, suggest: bool = False) -> dict[str, Any]:
    if (levels := shaping.levels_of(data, column)) is not None:
        return {"levels": st.multiselect(label, levels, width=300)}
    start = shaping.upper_cut(data, column) if suggest else None
    low, high = shaping.span_of(data, column)
    end = partial(st.number_input, format="%g", step=1.0, width=140)
    return {
        "low": end("From", value=start, placeholder=f"{low:g}"),
        "high": end("To", value=None, placeholder=f"{high:g}"),
    }


def _add(run: Run, label: str, step: dict[str, Any], is_ready: bool) -> None:
    if st.button(label, key="add-step", disabled=not is_ready):
        _change(run, shaping.with_steps(run, step))


def _change(run: Run, options: shaping.Options) -> None:
    """Not in a callback, so that a refusal stands in the form."""
    columns.reread(run, options)
    st.rerun()
