"""A new file for a run: to score it or repeat the analysis on it, with its sheet and its columns mapped."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from kwcore.data.remarks import Remark, Remedy
from kwcore.errors import InputError
from kwcore.formats.source import Source
from kwcore.store.run import Run
from kwcore.views.parts.wording import mark
from kwcore.workspace import link_choices, next_links
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.second_file import DoesNotFit, has_answers, layout_of
from pages.controls import uploads
from pages.parts import link, navigation, text, visitor, widgets

_HELD = "new file that was not taken"
_NEXT = "where a new file leads"
_ASKED_AT_ONCE = 8
_SCORE_HELP = "How the old model does on it, and which columns have shifted."
_REPEAT_HELP = (
    "The same steps, target and model on the new rows, and what changed. The old run stays as it is."
)


@dataclass(frozen=True)
class _Held:
    """An upload that has replaced nothing yet, what is to be done with it, and what stands in the way."""

    run: Run
    file: Source
    chosen: Mapping[str, Any] = field(default_factory=dict)
    """Reading options, such as its sheet and its columns' names."""
    action: "Callable[[_Held], None] | None" = None
    reason: str = ""
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    questions: Sequence[Remark] = ()
    usable_id: str | None = None
    """Its own run, if the user may take it without a score."""


def test_set(opened: OpenRun, label: str) -> None:
    """A file that is scored as soon as it is dropped."""
    about = "Its columns are matched by name, or else by position."
    uploads.box(label, "rows", lambda files: _try(_Held(opened.run, files[0]), _take), help=about)
    _show_state(opened)


def next_file(opened: OpenRun) -> None:
    """A file that waits for the user to say what it is for."""
    label = "A newer file with the same columns, such as next month's"
    uploads.box(label, "next", lambda files: st.session_state.update({_HELD: _Held(opened.run, files[0])}))
    _show_state(opened)


def offer(run: Run) -> None:
    """For an untrained upload that has the columns of the run that was open when it was dropped."""
    if (earlier := uploads.resembled_run(run)) is None:
        return
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.say(f"It has the columns of your run on {mark(earlier.main_file.name)}.")
            _choices(earlier, run)
        _show_held(earlier)


def _show_state(opened: OpenRun) -> None:
    # Beside the box, which may stand too far down for the top of the page to be in view.
    _show_held(opened.run)
    if (other := opened.second_run) is None:
        return
    assert other.data is not None
    reading = other.data.reading

    def read_sheet(sheet: str) -> None:
        _try(_Held(opened.run, opened.services.store.file(other.main_file), {"sheet": sheet}), _take)

    with st.container(horizontal=True, vertical_alignment="center"):
        text.say(_name_of(other))
        if len(reading.sheets) > 1:
            choose = link.catching_errors(read_sheet)
            style = {"options": reading.sheets, "width": 200, "label_visibility": "collapsed"}
            widgets.controlled(st.selectbox, "Sheet", "second-sheet", reading.sheet, choose, **style)
        if _HELD not in st.session_state:
            _choices(opened.run, other, may_score=False)
        st.button("Remove", type="tertiary", on_click=_use, args=(opened.run, None))


def _choices(run: Run, new: Run | _Held, may_score: bool = True) -> None:
    def start(action: Callable[[_Held], None]) -> None:
        if isinstance(new, _Held):
            return _try(new, action)
        file = visitor.runs().services.store.file(new.main_file)
        chosen = {name: value for name, value in layout_of(new.options).items() if value is not None}
        return _try(_Held(run, file, chosen), action)

    if may_score:
        st.button("Score it", on_click=link.catching_errors(start), args=(_score,), help=_SCORE_HELP)
    if not run.imported:
        st.button("Repeat it", on_click=link.catching_errors(start), args=(_repeat,), help=_REPEAT_HELP)


def _show_held(run: Run) -> None:
    if (destination := st.session_state.pop(_NEXT, None)) is not None:
        navigation.go("explore", destination)
    held: _Held | None = st.session_state.get(_HELD)
    if held is None or held.run.id != run.id:
        return
    if held.action is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.say(mark(held.file.name))
            _choices(run, held)
            st.button("Dismiss", type="tertiary", on_click=st.session_state.pop, args=(_HELD, None))
        return
    if held.usable_id is None:
        text.refuse(held.reason)
    else:
        text.warn([held.reason])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for question in held.questions[:_ASKED_AT_ONCE]:
            _ask(held, question)
        if len(held.sheets) > 1:
            read = link.catching_errors(
                lambda sheet: _try(replace(held, chosen={"sheet": sheet}), held.action)
            )
            widgets.controlled(
                st.selectbox, "Try the sheet", "held-sheet", held.sheet, read, options=held.sheets, width=200
            )
        if held.usable_id is not None:
            st.button("Use it without a score", on_click=_use, args=(run, held.usable_id))
        st.button("Dismiss", type="tertiary", on_click=st.session_state.pop, args=(_HELD, None))


def _ask(held: _Held, question: Remark) -> None:
    def answer(label: str) -> None:
        latest = st.session_state.get(_HELD, held)  # two answers may come in one request
        _try(replace(latest, chosen=remedies[label].applied_to(latest.chosen)), held.action)

    remedies: dict[str, Remedy] = {remedy.label: remedy for remedy in question.remedies}
    if remedies:
        name, style = question.columns[0], {"options": list(remedies), "placeholder": "Choose", "width": 300}
        label = f"What has become of {text.code(name)}?"
        widgets.controlled(st.selectbox, label, f"map-{name}", None, link.catching_errors(answer), **style)


def _try(held: _Held, action: Callable[[_Held], None] | None) -> None:
    """Do the action, or else hold the file with the reason why not."""
    assert action is not None
    held = _Held(held.run, held.file, held.chosen, action)
    st.session_state.pop(_HELD, None)
    try:
        action(held)
    except DoesNotFit as error:
        sheets = {"sheets": error.reading.sheets, "sheet": error.reading.sheet}
        st.session_state[_HELD] = replace(held, reason=str(error), questions=error.questions, **sheets)  # type: ignore[arg-type]
    except InputError as error:
        st.session_state[_HELD] = replace(held, reason=str(error))


def _take(held: _Held) -> None:
    """Make it the test set, unless that would replace one that has a score by one that has none."""
    runs, model = visitor.runs(), held.run.model
    new = runs.rows_to_score(held.file, held.run, held.chosen)
    assert new.data is not None and model is not None
    present = OpenRun(runs, held.run, link.params()).second_run
    if present is None or has_answers(model, new) or not has_answers(model, present):
        return _use(held.run, new.id)
    reason = (
        f"{_name_of(new)} has no actual values of {mark(model.signature.target or 'the target')}, so it "
        f"cannot be scored. {_name_of(present)} is still the test set."
    )
    reading = new.data.reading
    st.session_state[_HELD] = replace(
        held, reason=reason, sheets=reading.sheets, sheet=reading.sheet, usable_id=new.id
    )


def _score(held: _Held) -> None:
    new = visitor.runs().rows_to_score(held.file, held.run, held.chosen, asks=True)
    st.session_state[_NEXT] = next_links.for_scoring(_link_of(held.run), new)


def _repeat(held: _Held) -> None:
    new = visitor.runs().repeat(held.file, held.run, held.chosen)
    st.session_state[_NEXT] = next_links.for_repeat(_link_of(held.run), held.run, new)


def _link_of(run: Run) -> dict[str, str]:
    """With the choices that it was last seen with."""
    links = (link.params(), uploads.link_before_upload())
    return next((each for each in links if each.get("run") == run.id), next_links.new_link(run))


def _use(run: Run, second_id: str | None) -> None:
    st.session_state.pop(_HELD, None)
    shows_file = OpenRun(visitor.runs(), run, link.params()).shown_file is not None
    of_a_row = ("row", "edits", "order") if shows_file else ()
    link.update(rows=second_id, **dict.fromkeys(("among", *link_choices.ROW_FILTER, *of_a_row)))


def _name_of(other: Run) -> str:
    sheet = other.data.reading.sheet if other.data is not None else None
    return mark(other.main_file.name) + (f" (sheet {mark(sheet)})" if sheet else "")
