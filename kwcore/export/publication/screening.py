"""The one filter: nothing passes that fewer than five rows stand behind, or that does not say how many do."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kwcore.analysis.terms.heatmaps import Heatmap
from kwcore.errors import InputError
from kwcore.export.publication.census import Census
from kwcore.export.publication.lines import screened_lines, screened_series
from kwcore.export.publication.thin_cells import MIN_ROWS, is_thin
from kwcore.jobs.job import Job, JobError, OverMemoryCap, TimedOut
from kwcore.views.parts.evidence import Cells, Evidence, Fallback, Groups, Instead, Lines, Series, Terms
from kwcore.views.parts.section import (
    Beside,
    Download,
    Finding,
    Folded,
    Hint,
    Note,
    Part,
    Plot,
    Table,
    Waiting,
)
from kwcore.views.parts.wording import pieces
from kwcore.workspace import link_choices, next_links
from kwcore.workspace.open_run import OpenRun

LEFT_OUT = Note("Figures that fewer than five rows stand behind are pooled or left out.")
NOT_WORKED_OUT = Note("The rest of this section could not be worked out.")
_FIGURE_OR_QUOTE = re.compile(r"\d|[“\"]|(?<!\w)'")


def as_published(opened: OpenRun) -> OpenRun:
    """Without the choices that name rows, and with the two largest classes if one of the link's is rare."""
    params, sizes = link_choices.choices_without_rows(opened.params), opened.run.class_sizes
    shown = (
        [sizes[opened.model.classes.index(each)] for each in opened.classes or ()] if len(sizes) > 2 else []
    )
    if any(size < MIN_ROWS for size in shown):
        params["classes"] = next_links.new_link(opened.run)["classes"]
    return replace(opened, params=params)


class Screen:
    """Works parts out and filters them. `wait` gives a job's result. A worker's crash is passed on."""

    def __init__(self, census: Census, wait: Callable[[Job[Any]], object]) -> None:
        self._census, self._wait = census, wait

    @classmethod
    def of(cls, opened: OpenRun) -> "Screen":
        """For parts that are drawn from `opened`, which `as_published` gave."""
        return cls(Census(opened.data, opened.model, opened.classes), opened.services.cache.wait_for)

    def __call__(self, part: Part) -> list[Part]:
        """What may be published of `part`: sentences, charts and tables, with nothing left to work out."""
        passed = list(self._passed(part, is_backed=False))
        last = max((place for place, each in enumerate(passed) if each is LEFT_OUT), default=None)
        return [each for place, each in enumerate(passed) if each is not LEFT_OUT or place == last]

    def view(self, view: Callable[[OpenRun], Part], opened: OpenRun) -> list[Part]:
        """What may be published of a view. A fault in it is logged, and spares the other views."""
        try:
            return self(view(opened))
        except JobError:  # a crash says nothing of the run, so it is never stored
            raise
        except Exception:
            logging.getLogger(__name__).exception("A view could not be published")
            return [NOT_WORKED_OUT]

    def _passed(self, part: Part, is_backed: bool) -> Iterator[Part]:
        match part:
            case Hint():
                return
            case Finding() if self._allows_sentence(part, is_backed):
                yield part.opening(self(part.detail))
            case str() if self._allows_sentence(part, is_backed):
                yield part
            case str() if is_backed:
                yield LEFT_OUT
            case Plot() if is_backed and self._allows_table(part.chart.table):
                yield replace(part, opens=None)
            case Table() if is_backed and self._allows_table(part.frame):
                yield replace(part, picks=None, picked=None)
            case Download(make, key, label) if is_backed and self._allows_table(frame := make()):
                yield Download(frame.copy, key, label)
            case Beside():
                sides = [list(self._passed(side, is_backed)) for side in (part.left, part.right)]
                left, right = ([each for each in side if each is not LEFT_OUT] for side in sides)
                yield from [replace(part, left=left, right=right)] if left and right else [*left, *right]
                yield from (each for side in sides for each in side if each is LEFT_OUT)
            case Folded() if self._allows_sentence(part.title, is_backed):
                if content := list(self._passed(part.content, is_backed)):
                    yield replace(part, content=content)
            case Waiting():
                self._wait(part.job)
            case Instead():
                yield from self._passed(part.summary(), is_backed=False)
            case Fallback(lead, otherwise, rest):
                yield from (passed := list(self._passed(lead, is_backed)))
                is_lost = all(each is LEFT_OUT for each in passed)
                yield from self._passed(otherwise if is_lost else rest, is_backed)
            case Evidence():
                yield from self._drawn(part)
            case Iterable() if not isinstance(part, str):
                try:
                    for each in part:
                        yield from self._passed(each, is_backed)
                except (InputError, TimedOut, OverMemoryCap):  # its message may quote a cell
                    yield NOT_WORKED_OUT

    def _drawn(self, evidence: Evidence[Any]) -> Iterator[Part]:
        """The parts of what is left of the numbers."""
        numbers = self._screened(evidence) if self._census.has_enough_rows else None
        if numbers is not None:
            yield from self._passed(evidence.draw(numbers), is_backed=True)
        if numbers is None or _size(numbers) < _size(evidence.numbers):
            yield LEFT_OUT

    def _screened(self, evidence: Evidence[Any]) -> Any:
        """None if nothing is left."""
        census, left = self._census, None
        match evidence:
            case Groups(sizes):
                rests = census.row_count - np.array([*sizes, sum(sizes)])
                is_large = min(sizes, default=MIN_ROWS) >= MIN_ROWS
                return sizes if is_large and not is_thin(rests).any() else None
            case Cells(heatmap):
                return self._screened_cells(heatmap)
            case Terms():
                left = np.flatnonzero([census.shows_term(name) for name in evidence.names()])
            case Lines(frame):
                left = screened_lines(frame, evidence.axes, census)
            case Series(frame):
                left = screened_series(frame, census)
        return left if left is not None and len(left) else None

    def _screened_cells(self, heatmap: Heatmap) -> Heatmap | None:
        shows, third = self._census.shows_term, () if heatmap.third is None else (heatmap.third,)
        heatmap = heatmap.take(np.flatnonzero([shows(name, *third) for name in heatmap.names]))
        names = heatmap.names
        shown = np.array([[shows(first, second, *third) for first in names] for second in names])
        if not names:
            return None
        # Zeros go too: the cells left between them would say which words meet in a row or two.
        return replace(heatmap, values=np.where(shown, heatmap.values, 0), greyed=heatmap.greyed | ~shown)

    def _allows_sentence(self, sentence: str, is_backed: bool) -> bool:
        names = [text for text, is_name in pieces(sentence) if is_name]
        if is_backed:
            return self._census.allows(names)
        wording = "".join(text for text, is_name in pieces(sentence) if not is_name)
        return self._census.columns.issuperset(names) and not _FIGURE_OR_QUOTE.search(wording)

    def _allows_table(self, frame: pd.DataFrame) -> bool:
        """A second line of defence, against a view that draws more than its evidence holds."""
        texts = frame.select_dtypes(exclude="number").to_numpy().ravel()
        names = {text for text in (*texts, *frame.columns, *frame.index) if isinstance(text, str)}
        return not any(map(self._census.is_rare, {factor for name in names for factor in name.split(" × ")}))


def _size(numbers: Any) -> int:
    """How many lines, terms or cells hold something."""
    if isinstance(numbers, Heatmap):
        return int((~numbers.greyed).sum())
    return int((numbers.rows > 0).sum()) if isinstance(numbers, pd.DataFrame) else len(numbers)
