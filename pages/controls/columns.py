"""A data set's target, task and columns, each of which can be changed."""

from typing import Any, get_args

import pandas as pd
import streamlit as st

from kwcore.analysis.effects.rows import preview
from kwcore.data.cells.column_types import FREE_TEXT
from kwcore.data.choices import types_of, with_split
from kwcore.data.dataset import ColumnType, Dataset
from kwcore.data.examples import Task
from kwcore.data.shaping.steps import first_name
from kwcore.store.run import Recipe, Run
from kwcore.workspace.recipes import for_task
from pages.controls import reading
from pages.parts import current, link, text, visitor, widgets

_TASKS = {"classification": "Classes", "regression": "A quantity", "one-class": "Outliers (one-class)"}
_MAX_LISTED = 1000
_PREVIEW_ROWS = 100


def reread(run: Run, options: dict[str, Any]) -> None:
    link.move_to(visitor.runs().reread(run, options).id)


def revise(run: Run, recipe: Recipe) -> None:
    link.move_to(visitor.runs().revise(run, recipe).id)


def target_and_task(run: Run, data: Dataset) -> None:
    widgets.controlled(
        st.selectbox,
        "Target",
        "target",
        data.target or "",
        options=[*data.table, ""],
        format_func=lambda name: name or "(none)",
        on_change=link.catching_errors(_set_target),
        width=280,
        help="The column to predict.",
    )
    widgets.controlled(
        st.selectbox,
        "Predict",
        "task",
        run.recipe.settings.task,
        options=list(_TASKS) if data.target else ["one-class"],
        format_func=_TASKS.__getitem__,
        on_change=link.catching_errors(_set_task),
        width=200,
    )


def details(run: Run, data: Dataset) -> None:
    columns, rows, how = st.tabs(["Columns", "First rows", "How it was read"])
    with columns:
        _column_table(run, data)
    with rows:
        shown = preview(data, _PREVIEW_ROWS, max_columns=60)
        st.dataframe(shown, hide_index=True, height=330)
        st.caption(
            f"{len(shown):,} of {len(data):,} rows, {shown.shape[1]:,} of {len(data.columns):,} columns."
        )
    with how:
        for note in data.notes:
            text.note(note)
        st.caption(
            f"Recognised as: {data.reading.format}. Change any guess that is wrong, "
            "or clear it to guess again."
        )
        reading.form("run", run.options, data.reading, reading.change)


def _column_table(run: Run, data: Dataset) -> None:
    listed = data.columns[:_MAX_LISTED]
    table = pd.DataFrame(
        {
            "Use": [column.used for column in listed],
            "Column": [column.name for column in listed],
            "Type": [column.type for column in listed],
            "Gaps": [column.missing for column in listed],
            "Mean": [column.mean for column in listed],
            "Why left out": [
                "the target" if column.name == data.target else column.reason for column in listed
            ],
        }
    )
    names = [first_name(data.steps, column.name) for column in listed]
    widgets.editor(
        table,
        "columns",
        link.catching_errors(
            lambda cells: _edit({(names[at], what): new for (at, what), new in cells.items()})
        ),
        hide_index=True,
        placeholder="",
        disabled=True if run.imported else ["Column", "Gaps", "Mean", "Why left out"],
        column_config={
            "Use": st.column_config.CheckboxColumn(width=60, pinned=True),
            "Type": st.column_config.SelectboxColumn(options=get_args(ColumnType), required=True),
            "Mean": st.column_config.NumberColumn(format="%.5g"),
        },
    )
    if len(listed) < len(data.columns):
        st.caption(f"The first {len(listed):,} of {len(data.columns):,} columns are listed.")


def _latest() -> tuple[Run, Dataset]:
    """The link's run, which a quicker change may have replaced since the page was drawn."""
    run = current.run()
    assert run.data is not None
    return run, run.data


def _set_target(name: str) -> None:
    run, data = _latest()
    target = first_name(data.steps, name)
    others = {
        option: [name for name in run.options.get(option, ()) if name != target] for option in ("use", "drop")
    }
    reread(run, {**run.options, **others, "target": target})


def _set_task(task: Task) -> None:
    run, data = _latest()
    revise(run, for_task(run.recipe, data, task))


def _edit(cells: dict[tuple[str, str], Any]) -> None:
    """Apply changes to Use and Type, each under its column's name in the file."""
    run, data = _latest()
    use, drop = set(run.options.get("use", ())), set(run.options.get("drop", ()))
    types = types_of(run.options, data)
    free_text = {first_name(data.steps, column.name) for column in data.columns if column.reason == FREE_TEXT}
    for (name, what), new in cells.items():
        use, drop = use - {name}, drop - {name}
        if what == "Type":
            types[name] = new
    for (name, what), new in cells.items():
        if what == "Use":
            (use if new else drop).add(name)
            types = with_split(types, [name] if new and name in free_text else [])
    target = first_name(data.steps, data.target or "")
    reread(run, {**run.options, "target": target, "use": sorted(use), "drop": sorted(drop), "types": types})
