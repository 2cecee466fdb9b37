"""Widgets that show a value from the server, and report only the user's own changes to it.

Every request carries the value that each widget had when it was sent, and a busy browser goes on sending
values that the server has since replaced. So a widget's value is never replaced: the widget is, by one with a
new key. Whatever changes under the present key was changed by the user.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.state import get_session_state

_CONTROLS = "controls"

# Cells of a table, by the row's place and the column's name.
Cells = dict[tuple[int, str], Any]


@dataclass
class _Control:
    key: str
    generation: int
    seen: Any
    """What the browser is known to hold."""
    on_change: Callable[[Any], object]
    read: Callable[[Any], Any]
    """From the widget's state to what `seen` is compared with."""
    label_of: Callable[[Any], object] = str
    is_current: bool = True
    beneath: Any = None
    """A table as it was sent, under the browser's edits."""

    @property
    def widget_key(self) -> str:
        return f"{self.key}--{self.generation}" if self.generation else self.key


def controlled(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: object,
    on_change: Callable[[Any], object],
    **options: Any,
) -> None:
    """Draw a widget that shows `value`. `on_change` is given what the user changes it to."""
    name, options = getattr(widget, "func", widget).__name__, getattr(widget, "keywords", {}) | options
    label_of = options.get("format_func", str)

    def agrees(old: _Control) -> bool:
        """The browser holds a choice by its label, which can change while the choice stays."""
        has_label = value is not None and "format_func" in options
        return bool(old.seen == value) and not (has_label and old.label_of(value) != label_of(value))

    control = _register(_Control(key, 0, value, on_change, lambda state: state, label_of), agrees)
    start = {"default" if name in ("segmented_control", "multiselect") else "value": value}
    if name == "selectbox":
        start = {"index": next((at for at, each in enumerate(options["options"]) if each == value), None)}
    # A box that may be emptied has no default, and a browser that is still loading misses a value sent once.
    if start.keys() & options.keys() and not _was_reported(control):
        st.session_state[control.widget_key] = value
    widget(label, key=control.widget_key, on_change=apply_changes, **(start | options))


def editor(table: pd.DataFrame, key: str, on_change: Callable[[Cells], object], **options: Any) -> None:
    """Draw a table that stays in place while it is edited. `on_change` is given the newly changed cells.

    The browser forgets an edit that equals the cell beneath it. So that cell is kept as it was, and an edit
    that is gone was taken back by the user.
    """

    def changed(cells: Cells) -> None:
        cells = {(place, name): control.beneath[name].iloc[place] for place, name in control.seen} | cells
        if new := {cell: value for cell, value in cells.items() if (cell, value) not in control.seen.items()}:
            on_change(new)

    def agrees(old: _Control) -> bool:
        """An edit that was refused or undone must not linger in the table."""
        if not old.seen:
            return True
        # Streamlit drops the edits of a table that was off the page, or has another form.
        has_form = len(old.beneath) == len(table) and old.beneath.dtypes.equals(table.dtypes)
        if not has_form or old.widget_key not in st.session_state:
            return False
        return all(table[name].iloc[place] == value for (place, name), value in old.seen.items())

    before = _controls().get(key)
    control = _register(_Control(key, 0, {}, changed, _edited_cells, beneath=table.copy()), agrees)
    if before is not None:
        for place, name in control.seen:
            control.beneath.loc[table.index[place], name] = before.beneath[name].iloc[place]
    st.data_editor(control.beneath, key=control.widget_key, on_change=apply_changes, **options)


def apply_changes() -> None:
    """Act on each change once. Every page begins with this, as its request may have cut a callback short."""
    for control in list(_controls().values()):
        if not control.is_current or control.widget_key not in st.session_state:
            continue
        if (value := control.read(st.session_state[control.widget_key])) != control.seen:
            try:
                control.on_change(value)
            except Exception:
                control.is_current = False  # or every request would fail in the same way
                raise
            control.seen = value


def replace_all() -> None:
    """Have every widget drawn anew, for another page."""
    for control in _controls().values():
        control.is_current = False


def _controls() -> dict[str, _Control]:
    controls: dict[str, _Control] = st.session_state.setdefault(_CONTROLS, {})
    return controls


def _register(control: _Control, agrees: Callable[[_Control], bool]) -> _Control:
    """`control` takes the place of the one under its key, and keeps that one's widget if it `agrees`."""
    if (old := _controls().get(control.key)) is not None:
        if old.is_current and agrees(old):
            control.generation, control.seen = old.generation, old.seen
        else:
            control.generation = old.generation + 1
    _controls()[control.key] = control
    return control


def _was_reported(control: _Control) -> bool:
    """Whether the last request came from a browser that had drawn the widget."""
    state = get_session_state()._state
    return state._get_widget_id(control.widget_key) in state._new_widget_state


def _edited_cells(state: Any) -> Cells:
    rows = state["edited_rows"]
    return {(int(place), name): value for place, row in rows.items() for name, value in row.items()}
