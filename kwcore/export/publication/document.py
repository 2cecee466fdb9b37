"""A publication, and the bytes that it is stored as. It holds drawn parts, and no way back to a run."""

import gzip
import json
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import plotly.io

from kwcore.views.parts.section import (
    Answer,
    Beside,
    Caution,
    Download,
    Finding,
    Folded,
    Headline,
    Note,
    Notice,
    Part,
    Plot,
    Question,
    Table,
)
from kwcore.views.parts.style import Chart

VERSION = 1
_SENTENCES = {
    kind.__name__: kind for kind in (str, Answer, Caution, Finding, Headline, Note, Notice, Question)
}


@dataclass(frozen=True)
class Block:
    """The parts of one view, and its own tab if it has one."""

    page: str
    tab: str
    label: str
    shown_under: list[str]
    is_reported: bool
    parts: list[Part]


@dataclass(frozen=True)
class Publication:
    title: str
    note: str
    file: str
    about: str
    """The file and the kind of model, in a line."""
    blocks: list[Block]
    first_tabs: dict[str, str]
    """By page, the tab that the owner had open."""
    sheets: list[Part]
    """The workbook's tables."""

    @property
    def pages(self) -> list[str]:
        return list(dict.fromkeys(block.page for block in self.blocks if block.shown_under))

    def tabs(self, page: str) -> dict[str, str]:
        """Each tab's label, under its token."""
        return {block.tab: block.label for block in self.blocks if block.page == page and block.tab}

    def open_tab(self, page: str, asked: str | None) -> str:
        """A tab that was not published is ignored."""
        tabs = self.tabs(page)
        return next((tab for tab in (asked, self.first_tabs.get(page), *tabs) if tab and tab in tabs), "")

    def shown(self, page: str, tab: str) -> list[Block]:
        """What a page draws under a tab, in reading order."""
        return [block for block in self.blocks if block.page == page and tab in block.shown_under]

    def to_bytes(self) -> bytes:
        blocks = [vars(block) | {"parts": _record(block.parts)} for block in self.blocks]
        record = vars(self) | {"version": VERSION, "blocks": blocks, "sheets": _record(self.sheets)}
        return gzip.compress(json.dumps(record).encode(), compresslevel=3, mtime=0)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Publication":
        record = json.loads(gzip.decompress(content))
        del record["version"]
        blocks = [Block(**block | {"parts": _part(block["parts"])}) for block in record["blocks"]]
        return cls(**record | {"blocks": blocks, "sheets": _part(record["sheets"])})


def _record(part: Part) -> Any:
    match part:
        case list():
            return [_record(each) for each in part]
        case Finding(detail=list() as detail):
            return {"kind": "Finding", "text": part, "detail": _record(detail)}
        case str():
            return {
                "kind": next(kind for kind in type(part).__mro__ if kind in _SENTENCES.values()).__name__,
                "text": part,
            }
        case Plot(chart, key, width):
            figure = json.loads(plotly.io.to_json(chart.figure, validate=False))
            figure["layout"].pop("template", None)  # each medium brings its own
            drawn = {"title": chart.title, "reading": chart.reading, "figure": figure}
            return {"kind": "Plot", "key": key, "width": width, **drawn, "table": _frame_record(chart.table)}
        case Table():
            greyed = None if part.greyed is None else part.greyed.tolist()
            looks = {"of_terms": part.of_terms, "greyed": greyed, "shares": list(part.shares)}
            looks["colours"] = list(part.colours)
            return {"kind": "Table", "key": part.key, **looks, "table": _frame_record(part.frame)}
        case Download(make, key, label):
            return {"kind": "Download", "key": key, "label": label, "table": _frame_record(make())}
        case Beside(key, left, right, widths):
            return {"kind": "Beside", "key": key, "sides": _record([left, right]), "widths": widths}
        case Folded(content, title):
            return {"kind": "Folded", "title": title, "content": _record(content)}
    raise TypeError(f"A {type(part).__name__} cannot be published.")


def _part(record: Any) -> Any:
    match record:
        case list():
            return [_part(each) for each in record]
        case {"kind": "Finding", "detail": detail}:
            return Finding(record["text"]).opening(_part(detail))
        case {"kind": "Plot"}:
            figure = go.Figure(record["figure"], _validate=False)
            chart = Chart(record["title"], record["reading"], figure, _frame(record["table"]))
            return Plot(chart, record["key"], record["width"])
        case {"kind": "Table"}:
            greyed = None if record["greyed"] is None else np.array(record["greyed"], bool)
            looks = {name: record[name] for name in ("of_terms", "shares", "colours")}
            return Table(_frame(record["table"]), record["key"], greyed=greyed, **looks)
        case {"kind": "Download"}:
            return Download(partial(_frame, record["table"]), record["key"], record["label"])
        case {"kind": "Beside", "sides": [left, right], "widths": [first, second]}:
            return Beside(record["key"], _part(left), _part(right), (first, second))
        case {"kind": "Folded"}:
            return Folded(_part(record["content"]), record["title"])
    return _SENTENCES[record["kind"]](record["text"])


def _frame_record(frame: pd.DataFrame) -> dict[str, Any]:
    cells = [[_plain(value) for value in values.tolist()] for _, values in frame.items()]
    # Whole numbers in an index may be the numbers of rows.
    index = None if pd.api.types.is_integer_dtype(frame.index) else list(map(str, frame.index))
    return {"columns": list(map(str, frame.columns)), "index": index, "cells": cells}


def _plain(value: object) -> object:
    if isinstance(value, tuple | list):
        return ", ".join(map(str, value))
    if isinstance(value, np.generic):
        return value.item()
    return value if isinstance(value, bool | int | float) else None if pd.isna(value) else str(value)


def _frame(record: dict[str, Any]) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(record["cells"])), index=record["index"])
    return frame.set_axis(record["columns"], axis=1)
