"""The address bar holds a page's whole state. Widgets show it, and write back to it."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kwcore.errors import InputError
from kwcore.workspace.link_choices import Choice
from pages.parts import text

T = TypeVar("T")

_REFUSAL = "refusal"
_WRITTEN = "queries written"
_PAGE = "page of the link"
_MAX_WRITTEN = 20


def params() -> dict[str, str]:
    """Each request brings the query that the browser had when it was sent. On a slow connection that may
    be one which has since been replaced here, and it must not undo the change. Only Back and Forward may.
    """
    given = st.query_params.to_dict()
    written: list[dict[str, str]] = st.session_state.get(_WRITTEN, [])
    if given not in written or getattr(get_script_run_ctx(), "is_history_navigation", True):
        st.session_state[_WRITTEN] = []
    elif given != written[-1]:
        st.query_params.from_dict(written[-1])
        return dict(written[-1])
    return given


def arrive_at(page: str) -> None:
    """A query that was replaced on another page may be just what this one is asked to show."""
    if st.session_state.get(_PAGE) != page:
        st.session_state.update({_PAGE: page, _WRITTEN: []})


def changed(**changes: object) -> dict[str, str]:
    """The present parameters with some changed; None removes one."""
    return {name: str(value) for name, value in (params() | changes).items() if value is not None}


def update(**changes: object) -> None:
    replace(changed(**changes))


def replace(new: Mapping[str, str]) -> None:
    if new != (old := params()):
        st.session_state[_WRITTEN] = [*st.session_state[_WRITTEN][-_MAX_WRITTEN:], old, dict(new)]
        st.query_params.from_dict(dict(new))  # in one step, so that Back undoes it in one


def catching_errors(action: Callable[[], object]) -> Callable[[], None]:
    """A widget callback whose refusal is shown on the page that follows."""

    def act() -> None:
        try:
            action()
        except InputError as error:
            st.session_state[_REFUSAL] = str(error)

    return act


def show_refusal() -> None:
    if message := st.session_state.pop(_REFUSAL, None):
        text.refuse(message)


def controlled_widget(
    widget: Callable[..., Any], label: str, key: str, value: object, **options: Any
) -> None:
    """Draw a widget that shows `value`.

    A set value is sent once, and a browser that is still loading misses it. It would then report the widget's
    default as the user's choice, so the value is the default too. Only a box that may be emptied has its own.
    """
    if key not in st.session_state or st.session_state[key] != value:  # or it would undo what is being typed
        st.session_state[key] = value
    name, options = getattr(widget, "func", widget).__name__, getattr(widget, "keywords", {}) | options
    start = {"default" if name == "segmented_control" else "value": value}
    if name == "selectbox":
        start = {"index": next((at for at, each in enumerate(options["options"]) if each == value), None)}
    widget(label, key=key, **(start | options))


def select(label: str, choice: Choice[T], *, clears: tuple[str, ...] = (), **options: Any) -> T:
    """A select box, which shows its options literally. With one option there is nothing to draw."""
    return _control(st.selectbox, label, choice, clears, options)


def switch(label: str, choice: Choice[T], **options: Any) -> T:
    """A row of buttons. Its labels are Markdown, so it is for fixed ones only."""
    return _control(st.segmented_control, label, choice, (), options | {"required": True})


def tabs(choice: Choice[T]) -> T:
    return switch("View", choice, label_visibility="collapsed")


def entry(
    widget: Callable[..., Any],
    label: str,
    name: str,
    value: object,
    clears: tuple[str, ...] = (),
    **options: Any,
) -> None:
    """A widget whose value is written to the link as it is."""
    key = options.pop("key", f"link-{name}")
    if label_of := options.get("format_func"):
        _relabel(key, value, label_of(value))

    def write() -> None:
        entered = st.session_state[key]
        update(**dict.fromkeys(clears), **{name: None if entered == "" else entered})

    controlled_widget(widget, label, key, value, on_change=write, **options)


def _relabel(key: str, value: object, shown: str | None) -> None:
    """The browser keeps the label of a choice, and is sent a new one only when the value is set."""
    last_value, last_shown = st.session_state.get(f"label of {key}", (value, shown))
    if last_value == value and last_shown != shown:
        st.session_state[key] = value
    st.session_state[f"label of {key}"] = (value, shown)


def _control(
    widget: Callable[..., Any],
    label: str,
    choice: Choice[T],
    clears: tuple[str, ...],
    options: dict[str, Any],
) -> T:
    token = choice.token(params())
    if len(choice.options) > 1:
        labels = {each: shown for each, (shown, _) in choice.options.items()}
        entry(
            widget, label, choice.name, token, clears, options=list(labels), format_func=labels.get, **options
        )
    return choice.options[token][1]
