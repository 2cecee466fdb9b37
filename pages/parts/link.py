"""The address bar holds a page's whole state. Widgets show it, and write back to it."""

from collections.abc import Callable, Mapping
from typing import Any, ParamSpec, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kwcore.errors import InputError
from kwcore.workspace.link_choices import Choice
from kwcore.workspace.next_links import with_second_file
from pages.parts import text, visitor, widgets

T = TypeVar("T")
P = ParamSpec("P")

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
        widgets.replace_all()
        st.session_state.update({_PAGE: page, _WRITTEN: []})


def is_at(page: str) -> bool:
    return bool(st.session_state.get(_PAGE) == page)


def changed(**changes: object) -> dict[str, str]:
    """The present parameters with some changed; None removes one."""
    return {name: str(value) for name, value in (params() | changes).items() if value is not None}


def update(**changes: object) -> None:
    replace(changed(**changes))


def replace(new: Mapping[str, str]) -> None:
    if new != (old := params()):
        st.session_state[_WRITTEN] = [*st.session_state[_WRITTEN][-_MAX_WRITTEN:], old, dict(new)]
        st.query_params.from_dict(dict(new))  # in one step, so that Back undoes it in one


def move_to(run_id: str) -> None:
    """Go to the same file read or shaped in another way. The choices of a view do not apply to it."""
    replace(with_second_file(params(), {"run": run_id}))


def catching_errors(action: Callable[P, object], where: str = "") -> Callable[P, None]:
    """A widget callback that checks the sign-in and the link again. Its refusal shows on the next page.

    That is at the top, unless `where` names a place that calls `show_refusal` itself.
    """

    def act(*given: P.args, **named: P.kwargs) -> None:
        try:
            visitor.require_access(params())
            action(*given, **named)
        except InputError as error:
            st.session_state[_REFUSAL + where] = str(error)

    return act


def show_refusal(where: str = "") -> None:
    if message := st.session_state.pop(_REFUSAL + where, None):
        text.refuse(message)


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

    def write(entered: object) -> None:
        update(**dict.fromkeys(clears), **{name: None if entered == "" else entered})

    widgets.controlled(widget, label, key, value, write, **options)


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
