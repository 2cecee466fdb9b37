"""The guesses made in reading a file, each of which can be changed."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from kwcore.data.dataset import Reading
from pages.parts import link

_ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "big5", "cp949"]
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", "whitespace": "Spaces"}
_DECIMALS = {".": "Point: 1.5", ",": "Comma: 1,5"}
# A change to one of these can rename every column.
_ABOUT_COLUMNS = ("target", "types", "use", "drop")


def form(
    name: str, options: Mapping[str, Any], reading: Reading | None, read: Callable[[dict[str, Any]], None]
) -> None:
    """`reading` is None for a file that could not be read."""
    found = {} if reading is None else vars(reading)

    def field(widget: Callable[..., Any], label: str, option: str, **arguments: Any) -> None:
        value = found.get(option) if reading else options.get(option)
        if reading is not None and value is None:
            return
        key = link.hold(f"reading-{name}-{option}", value)

        def changed() -> None:
            kept = {
                each: chosen
                for each, chosen in options.items()
                if option == "decimal" or each not in _ABOUT_COLUMNS
            }
            entered = {option: st.session_state[key]}
            read({each: chosen for each, chosen in (kept | entered).items() if chosen not in (None, [])})

        widget(label, key=key, on_change=link.acting(changed), width=170, placeholder="Guess", **arguments)

    def select(label: str, option: str, labels: Mapping[str, str], **arguments: Any) -> None:
        known = dict.fromkeys([*labels, *filter(None, [found.get(option), options.get(option)])])
        shown = {value: labels.get(value, value) for value in known}
        field(
            st.selectbox,
            label,
            option,
            options=list(known),
            index=None,
            format_func=lambda value: shown.get(value, value),
            **arguments,
        )

    with st.container(horizontal=True):
        select(
            "Sheet",
            "sheet",
            {sheet: sheet for sheet in found.get("sheets", ())},
            accept_new_options=reading is None,
        )
        select("Encoding", "encoding", {each: each for each in _ENCODINGS}, accept_new_options=True)
        select("Separator", "separator", _SEPARATORS, accept_new_options=True)
        select("Decimal mark", "decimal", _DECIMALS)
        field(st.number_input, "Rows above the table", "skip_rows", value=None, min_value=0, step=1)
        field(st.number_input, "Header rows", "header_rows", value=None, min_value=0, step=1)
        if reading is None:
            dropped = options.get("drop", [])
            key = link.hold(f"reading-{name}-drop", dropped[0] if dropped else "")
            leave_out = link.acting(
                lambda: read({**options, "drop": list(filter(None, [st.session_state[key]]))})
            )
            st.text_input("Leave out the column", key=key, on_change=leave_out, width=170)
