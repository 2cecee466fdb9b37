"""What was guessed in reading a file and what may mislead, each with the control that changes it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from kwcore.data.checks import suspicions
from kwcore.data.choices import types_of
from kwcore.data.dataset import Dataset, Reading
from kwcore.data.remarks import Kind
from kwcore.data.shaping.steps import first_name
from kwcore.store.run import Run
from kwcore.views.data.offers import offer_sentence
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


def warnings(run: Run, data: Dataset) -> None:
    """What may mislead, each with its remedy if there is one."""
    for place, remark in enumerate(each for each in data.remarks if each.level.may_mislead):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.warn([remark.sentence])
            for remedy in remark.remedies:
                take = link.catching_errors(partial(change, remedy.applied_to(run.options)))
                st.button(remedy.label, key=f"remedy-{place}", on_click=take)
    if not run.imported:
        _offer_text(run, data)
    for remark in data.remarks_of(Kind.ENCODING):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.say(remark.sentence)
            _Fields("note", vars(data.reading), change).encoding(label_visibility="collapsed")


def _offer_text(run: Run, data: Dataset) -> None:
    target = first_name(data.steps, data.target or "")
    for place, (name, separator) in enumerate(suspicions.text_offers(data).items()):
        types = {**types_of(run.options, data), first_name(data.steps, name): "text"}
        with st.container(horizontal=True, vertical_alignment="center"):
            text.say(offer_sentence(name, separator))
            label = "Use each answer" if separator else "Use its words"
            take = link.catching_errors(partial(change, {"types": types, "target": target}))
            st.button(label, key=f"as-text-{place}", on_click=take, icon=":material/notes:")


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
