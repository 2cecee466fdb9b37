"""A second file to score, and its sheet."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from kwcore.errors import InputError
from kwcore.formats.source import Source
from kwcore.store.run import Run
from kwcore.views.parts.wording import mark
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.second_file import DoesNotFit, has_answers
from pages.controls import uploads
from pages.parts import link, text, visitor, widgets

_HELD = "second file that was not taken"


@dataclass(frozen=True)
class _Held:
    """An upload that has replaced nothing yet, and why."""

    run_id: str
    file: Source
    reason: str
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    usable_id: str | None = None
    """Its own run, if the user may take it all the same."""


def second_file(opened: OpenRun, label: str) -> None:
    about = "Its columns are matched by name, or else by position."
    uploads.box(label, "rows", lambda files: _read(opened, files[0]), help=about)
    # Beside the box, which stands too far down for the top of the page to be in view.
    if (held := st.session_state.get(_HELD)) is not None and held.run_id == opened.run.id:
        _show_held(opened, held)
    if (other := opened.second_run) is not None:
        _show_present(opened, other)


def _show_held(opened: OpenRun, held: _Held) -> None:
    if held.usable_id is None:
        text.refuse(held.reason)
    else:
        text.warn([held.reason])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(held.sheets) > 1:
            read = link.catching_errors(partial(_read, opened, held.file))
            widgets.controlled(
                st.selectbox, "Try the sheet", "held-sheet", held.sheet, read, options=held.sheets, width=200
            )
        if held.usable_id is not None:
            st.button("Use it without a score", on_click=_use, args=(opened, held.usable_id))
        st.button("Dismiss", type="tertiary", on_click=st.session_state.pop, args=(_HELD, None))


def _show_present(opened: OpenRun, other: Run) -> None:
    assert other.data is not None
    reading = other.data.reading

    def read_sheet(sheet: str) -> None:
        _read(opened, opened.services.store.file(other.main_file), sheet)

    with st.container(horizontal=True, vertical_alignment="center"):
        text.say(_name_of(other))
        if len(reading.sheets) > 1:
            choose = link.catching_errors(read_sheet)
            style = {"options": reading.sheets, "width": 200, "label_visibility": "collapsed"}
            widgets.controlled(st.selectbox, "Sheet", "second-sheet", reading.sheet, choose, **style)
        st.button("Remove", type="tertiary", on_click=_use, args=(opened, None))


def _read(opened: OpenRun, file: Source, sheet: str | None = None) -> None:
    """Take the file, unless it does not fit, or would replace one that has a score by one that has none."""
    held = partial(_Held, opened.run.id, file)
    try:
        new = visitor.runs().rows_to_score(file, opened.run, sheet)
    except DoesNotFit as error:
        st.session_state[_HELD] = held(str(error), error.reading.sheets, error.reading.sheet)
        return
    except InputError as error:
        st.session_state[_HELD] = held(str(error))
        return
    assert new.data is not None
    present, model = opened.second_run, opened.model
    if present is not None and has_answers(model, present) and not has_answers(model, new):
        reason = (
            f"{_name_of(new)} has no true values of {mark(model.signature.target or 'the target')}, so it "
            f"cannot be scored. {_name_of(present)} is still the test set."
        )
        st.session_state[_HELD] = held(reason, new.data.reading.sheets, new.data.reading.sheet, new.id)
    else:
        _use(opened, new.id)


def _use(opened: OpenRun, run_id: str | None) -> None:
    st.session_state.pop(_HELD, None)
    of_a_row = () if opened.shown_file is None else ("row", "edits", "order")
    link.update(rows=run_id, **dict.fromkeys(("among", *link_choices.ROW_FILTER, *of_a_row)))


def _name_of(other: Run) -> str:
    sheet = other.data.reading.sheet if other.data is not None else None
    return mark(other.main_file.name) + (f" (sheet {mark(sheet)})" if sheet else "")
