"""Sentences in the boxes of a slide, in the largest type at which they fit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Pt

from kwcore.views.parts import style
from kwcore.views.parts.wording import mark, pieces, unmarked

FONT = "Arial"
# The colours of the pages' text.
TEXT, FAINT, NAME, WHITE = "#23262d", "#5d626b", "#4b2a85", "#ffffff"
_LINE = 1.25
_NAME_WIDTHS = (60, 40, 24, 16)
# Plain and bold. Where the font is missing, one this much wider may stand in for it.
_WIDEST = (1.1, 1.26)
_NOT_IN_XML = re.compile("[\x00-\x1e\x7f\ud800-\udfff\ufffe\uffff]")


class Box(NamedTuple):
    """In points."""

    left: float
    top: float
    width: float
    height: float

    @property
    def lengths(self) -> list[Pt]:
        return [Pt(each) for each in self]


@dataclass(frozen=True)
class Type:
    """How the text of a box is set."""

    sizes: Sequence[int]
    """From the largest."""
    colour: str = TEXT
    name_colour: str = NAME
    is_bold: bool = False
    anchor: MSO_ANCHOR = MSO_ANCHOR.TOP
    bullet: tuple[str, dict[str, str]] | None = None
    """DrawingML's element for it, and that element's attributes."""

    def indent(self, size: int) -> float:
        return 1.7 * size if self.bullet else 0


def rgb(colour: str) -> Any:
    return RGBColor(*bytes.fromhex(colour[1:]))


def printable(text: str) -> str:
    """On one line, without the characters that XML cannot hold. The marks of names stay."""
    return _NOT_IN_XML.sub(" ", text)


def write(shape: Any, box: Box, sentences: Sequence[str], kind: Type) -> None:
    """Place `shape` in `box`, with a paragraph for each sentence. What cannot fit ends in an ellipsis."""
    shape.left, shape.top, shape.width, shape.height = box.lengths
    size, sentences = _fitted(list(map(printable, sentences)), box, kind)
    frame = shape.text_frame
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, kind.anchor
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for place, sentence in enumerate(sentences):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.alignment, paragraph.space_before = PP_ALIGN.LEFT, Pt(size if place else 0)
        if kind.bullet:
            looks, indent = paragraph._p.pPr, Pt(kind.indent(size))
            looks.attrib.update({"marL": str(indent), "indent": str(-indent)})
            looks.append(looks.makeelement(qn(kind.bullet[0]), kind.bullet[1]))
        for text, is_name in pieces(sentence):
            run = paragraph.add_run()
            run.text = text
            run.font.name, run.font.size, run.font.bold = FONT, Pt(size), kind.is_bold or is_name
            run.font.color.rgb = rgb(kind.name_colour if is_name else kind.colour)


def height_of(sentences: Sequence[str], width: float, size: int, kind: Type) -> float:
    """In points, erring on the tall side."""
    room = (width - kind.indent(size)) / size
    lines = sum(_line_count(sentence, room, kind.is_bold) for sentence in sentences)
    return size * (_LINE * lines + len(sentences) - 1)


def _fitted(sentences: list[str], box: Box, kind: Type) -> tuple[int, list[str]]:
    for width in _NAME_WIDTHS:
        short = [_with_short_names(sentence, width) for sentence in sentences]
        for size in kind.sizes:
            if height_of(short, box.width, size, kind) <= box.height:
                return size, short
    while height_of(short, box.width, size, kind) > box.height and (last := short.pop()):
        short += [f"{last[: len(last) * 9 // 10 - 1]}…"] if len(last) > 20 else []
    return size, short


def _with_short_names(sentence: str, width: int) -> str:
    return "".join(
        mark(style.shortened(text, width)) if is_name else text for text, is_name in pieces(sentence)
    )


def _line_count(sentence: str, room: float, is_bold: bool) -> int:
    """`room` is in ems. A word that is longer than a line is broken."""
    ems = [
        min(style.ems(letter) * _WIDEST[is_bold or is_name], 1.1)
        for text, is_name in pieces(sentence)
        for letter in text
    ]
    lines, used = 1, 0.0
    for word in re.finditer(r"\S+\s*", unmarked(sentence)):
        width = sum(ems[word.start() : word.end()])
        if used and used + width > room:
            lines, used = lines + 1, 0.0
        more, used = divmod(used + width, room)
        lines += int(more)
    return lines
