"""A slide for each topic of the summary. Sentences and charts come from the views; this only places them."""

import copy
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE, PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR
from pptx.oxml.ns import qn
from pptx.util import Pt

from kwcore.export.slides.charts import add_chart
from kwcore.export.slides.text import FAINT, NAME, WHITE, Box, Type, height_of, printable, rgb, write
from kwcore.export.summary import summary_of
from kwcore.views.parts import palette
from kwcore.views.parts.glossary import meanings_in
from kwcore.views.parts.section import Caution, Finding, Folded, Headline, Note, Part, Question
from kwcore.views.parts.wording import pieces, unmarked
from kwcore.views.summary.sketches import Sketched
from kwcore.workspace.open_run import OpenRun

# In points, on a slide of 16 by 9.
_WIDTH, _HEIGHT, _MARGIN, _GAP, _PANEL = 960, 540, 48, 36, 380
_TITLE_BOX = Box(_MARGIN, 28, _WIDTH - 2 * _MARGIN, 72)
_BODY_BOX = Box(_MARGIN, 128, _WIDTH - 2 * _MARGIN, 364)
_FOOT_BOX = Box(_MARGIN, 506, 800, 16)
_NUMBER_BOX = Box(_WIDTH - _MARGIN - 48, 502, 56, 22)

_TITLE = Type((28, 26, 24, 22, 20, 18), is_bold=True, anchor=MSO_ANCHOR.BOTTOM)
_QUESTION = Type((36, 32, 28, 24, 20), WHITE, WHITE, is_bold=True, anchor=MSO_ANCHOR.BOTTOM)
_ON_PANEL = Type((19, 18, 16, 14, 12), WHITE, WHITE)
_BULLETS = Type((19, 18, 17, 16, 15, 14, 13, 12), bullet=("a:buChar", {"char": "•"}))
_NUMBERED = replace(_BULLETS, bullet=("a:buAutoNum", {"type": "arabicPeriod"}))
_CHART_TITLE = Type((13, 12, 11), is_bold=True)
_SMALL = Type((12, 11, 10), FAINT, FAINT)
_FOOT = Type((10,), FAINT, FAINT)

_JARGON = re.compile(r"\b(kernel|gamma|coef0|epsilon|nu|SVM)\b", re.IGNORECASE)
_SEE_THE_NOTES = "The notes hold a technical caution about the model."


def slides_of(opened: OpenRun) -> bytes:
    """Three to five slides, which hold nothing that a results-only link would not."""
    entry = opened.runs.entry(opened.run)
    source = f"{entry.file}{', some of its rows' * bool(entry.which_rows)}"
    return slides_file(summary_of(opened), entry.title, entry.note, source)


def slides_file(topics: Sequence[Sequence[Part]], title: str, note: str, source: str) -> bytes:
    """`title` and `note` are the owner's, and `source` names the table."""
    deck, layout = _empty_deck(title or source)
    for topic in topics:
        slide = deck.slides.add_slide(layout)
        if any(isinstance(part, Question) for part in topic):
            _opening(slide, topic, title, source)
        else:
            _ordinary(slide, topic, source)
            number = next(each for each in layout.placeholders if _is_number(each))
            slide.shapes._spTree.append(copy.deepcopy(number._element))
            slide.shapes[-1]._element.nvSpPr.cNvPr.id = max(each.shape_id for each in slide.shapes) + 1
        notes = [*note.splitlines()] * (len(deck.slides) == 1) + list(_sentences(topic))
        slide.notes_slide.notes_text_frame.text = "\n".join(printable(unmarked(each)) for each in notes)
    file = io.BytesIO()
    deck.save(file)
    return file.getvalue()


def _empty_deck(title: str) -> tuple[Any, Any]:
    """With one layout, of a title and the slide's number."""
    deck: Any = Presentation()
    layout = deck.slide_layouts.get_by_name("Title Only")
    for other in [each for each in deck.slide_layouts if each.name != layout.name]:
        deck.slide_layouts.remove(other)
    for shape in deck.slide_master.placeholders:
        shape.left, shape.width = (
            each * Pt(_WIDTH) // deck.slide_width for each in (shape.left, shape.width)
        )
    deck.slide_width, deck.slide_height = Pt(_WIDTH), Pt(_HEIGHT)
    for shape in layout.placeholders:
        if _is_number(shape) or shape.placeholder_format.idx == 0:
            box = _NUMBER_BOX if _is_number(shape) else _TITLE_BOX
            shape.left, shape.top, shape.width, shape.height = box.lengths
    about, now = deck.core_properties, datetime.now(UTC)
    about.title, about.created, about.modified = printable(unmarked(title))[:255], now, now
    about.author = about.last_modified_by = about.comments = ""
    return deck, layout


def _is_number(placeholder: Any) -> bool:
    return bool(placeholder.placeholder_format.type == PP_PLACEHOLDER.SLIDE_NUMBER)


def _opening(slide: Any, topic: Sequence[Part], title: str, source: str) -> None:
    """The question and its score on a dark panel, and the answer beside it."""
    _rectangle(slide, Box(0, 0, _PANEL, _HEIGHT), NAME)
    width, left = _PANEL - _MARGIN - _GAP, _PANEL + _GAP + 8
    _text(slide, Box(_MARGIN, 40, width, 48), [title] * bool(title), replace(_ON_PANEL, sizes=(16, 14, 12)))
    _text(slide, Box(_MARGIN, 96, width, 164), _of_kind(topic, Question), _QUESTION)
    _rectangle(slide, Box(_MARGIN, 276, 56, 4), palette.SIZE)
    _text(slide, Box(_MARGIN, 298, width, 190), _said(topic), _ON_PANEL)
    _text(slide, _FOOT_BOX._replace(width=width), [source], replace(_FOOT, colour=WHITE))
    charts, room = _of_kind(topic, Sketched), _WIDTH - _MARGIN - left
    heading = Box(left, 28 if charts else 160, room, 100)
    write(slide.shapes.title, heading, _of_kind(topic, Headline), _TITLE)
    for chart in charts:
        _chart(slide, Box(left, 148, room, 356), chart)


def _ordinary(slide: Any, topic: Sequence[Part], source: str) -> None:
    """Sentences beside one chart, or charts side by side."""
    write(slide.shapes.title, _TITLE_BOX, _of_kind(topic, Headline), _TITLE)
    _rectangle(slide, Box(_MARGIN, 108, 56, 4), palette.SIZE)
    said, charts, box = _said(topic), _of_kind(topic, Sketched), _BODY_BOX
    if said:
        width = box.width * (0.52 if charts else 1)
        is_list = len(_of_kind(topic, Finding)) > 1
        _text(slide, box._replace(width=width), said, _NUMBERED if is_list else _BULLETS)
        box = box._replace(left=box.left + width + _GAP, width=box.width - width - _GAP)
    for place, chart in enumerate(charts):
        width = (box.width + _GAP) / len(charts)
        own = box._replace(left=box.left + place * width, width=width - _GAP)
        if not said and [chart.title] * len(charts) != _of_kind(topic, Headline):
            _text(slide, own._replace(height=66), [chart.title], _CHART_TITLE)
            own = own._replace(top=own.top + 68, height=own.height - 68)
        _chart(slide, own, chart)
    _text(slide, _FOOT_BOX, [" · ".join([source, *_of_kind(topic, Note)])], _FOOT)


def _chart(slide: Any, box: Box, plot: Sketched) -> None:
    """Under the line that says how to read it."""
    reading = [plot.sketch.reading]
    height = min(height_of(reading, box.width, _SMALL.sizes[0], _SMALL), 48)
    _text(slide, box._replace(height=height), reading, _SMALL)
    below = box._replace(top=box.top + height + 4, height=box.height - height - 4)
    add_chart(slide.shapes, below, plot.sketch, plot.chart.title)


def _text(slide: Any, box: Box, sentences: Sequence[str], kind: Type) -> None:
    if sentences:
        write(slide.shapes.add_textbox(*box.lengths), box, sentences, kind)


def _rectangle(slide: Any, box: Box, colour: str) -> None:
    shape = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *box.lengths)
    shape.fill.solid()
    shape.fill.fore_color.rgb = rgb(colour)
    shape._element.remove(shape._element.find(qn("p:style")))  # the theme's outline and shadow


def _of_kind(topic: Sequence[Part], kind: type) -> list[Any]:
    return [part for part in topic if isinstance(part, kind)]


def _said(topic: Sequence[Part]) -> list[str]:
    """The sentences of a slide's body. A caution in technical words is only pointed to."""
    said = [part for part in _of_kind(topic, str) if not isinstance(part, Question | Headline | Note)]
    plain = [part for part in said if not (isinstance(part, Caution) and _is_technical(part))]
    return plain + [_SEE_THE_NOTES] * (len(plain) < len(said))


def _is_technical(sentence: str) -> bool:
    wording = (text for text, is_name in pieces(sentence) if not is_name)
    return bool(meanings_in([sentence])) or any(map(_JARGON.search, wording))


def _sentences(parts: Any) -> Iterator[str]:
    """All of a topic's sentences in full, those that are folded away among them."""
    for part in parts:
        if isinstance(part, Folded):
            yield from _sentences(part.content)
        elif isinstance(part, str):
            yield part
