"""What was guessed in reading a file, each with the control that changes it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from kwcore.data.dataset import Dataset, Reading
from kwcore.data.remarks import Kind
from pages.parts import current, link, text, visitor, widgets

_ENCODINGS = {
    "utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Western (cp1252)", "cp1250": "Central European (cp1250)",
    "cp1251": "Cyrillic (cp1251)", "cp1253": "Greek (cp1253)", "cp1254": "Turkish (cp1254)",
    "cp1255": "Hebrew (cp1255)", "cp1256": "Arabic (cp1256)", "cp1257": "Baltic (cp1257)",
    "cp874": "Thai (cp874)", "cp932": "Japanese (cp932)", "gb18030": "Chinese (gb18030)",
    "big5": "Traditional Chinese (big5)", "cp949": "Korean (cp949)", "mac-roman": "Old Mac (mac-roman)",
}  # fmt: skip
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", "whitespace": "Spaces"}
_DECIMALS = {".": "Point: 1.5", ",": "Comma: 1,5"}

# Reads the file again with some options changed; None means to guess.
Change = Callable[[dict[str, Any]], None]


def change(changes: dict[str, Any]) -> None:
    link.move_to(visitor.runs().with_reading(current.run(), changes).id)


def encoding_choice(data: Dataset) -> None:
    for remark in data.remarks_of(Kind.ENCODING):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.say(remark.sentence)
            _Fields("note", vars(data.reading), change).encoding(label_visibility="collapsed")


def form(name: str, options: Mapping[str, Any], reading: Reading | None, read: Change) -> None:
    """`reading` is None for a file that could not be read, and then every option is offered."""
    fields = _Fields(name, options if reading is None else vars(reading), read, every=reading is None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sheets = {sheet: sheet for sheet in (reading.sheets if reading else ())}
        fields.select("Sheet", "sheet", sheets, accept_new_options=reading is None)
        fields.encoding()
        fields.select("Separator", "separator", _SEPARATORS, accept_new_options=True)
        fields.select("Decimal mark", "decimal", _DECIMALS)
        count = {"value": None, "min_value": 0, "step": 1, "width": 170, "placeholder": "Guess"}
        fields.draw(st.number_input, "Rows above the table", "skip_rows", **count)
        fields.draw(st.number_input, "Header rows", "header_rows", **count)
        if reading is None or reading.format != "libsvm":
            fields.draw(st.checkbox, "Each column is a sample (transpose)", "transpose", default=False)
        if reading is None:
            key, dropped = f"reading-{name}-drop", next(iter(options.get("drop", [])), "")
            leave_out = link.catching_errors(lambda column: read({"drop": [column] if column else []}))
            widgets.controlled(st.text_input, "Leave out the column", key, dropped, leave_out, width=170)


class _Fields:
    def __init__(self, name: str, values: Mapping[str, Any], read: Change, every: bool = False) -> None:
        self.name, self.values, self.read, self.every = name, values, read, every

    def draw(
        self, widget: Callable[..., Any], label: str, option: str, default: Any = None, **more: Any
    ) -> None:
        if (value := self.values.get(option, default)) is not None or self.every:
            key = f"reading-{self.name}-{option}"
            reread = link.catching_errors(lambda new: self.read({option: new}))
            widgets.controlled(partial(widget, **more), label, key, value, reread)

    def select(
        self, label: str, option: str, labels: Mapping[str, str], width: int = 170, **more: Any
    ) -> None:
        known = list(dict.fromkeys([*labels, *filter(None, [self.values.get(option)])]))
        more |= {"format_func": lambda value: labels.get(value, value), "placeholder": "Guess"}
        self.draw(st.selectbox, label, option, options=known, index=None, width=width, **more)

    def encoding(self, **more: Any) -> None:
        self.select("Encoding", "encoding", _ENCODINGS, width=250, accept_new_options=True, **more)
