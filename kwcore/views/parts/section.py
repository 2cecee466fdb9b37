"""What pages and the report are made of. A section is a generator of parts, in reading order."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from kwcore.jobs.job import Job
from kwcore.space.arrays import Mask
from kwcore.views.parts.style import Chart

T = TypeVar("T")

# A plain string is a sentence. None is skipped. Nested parts wait for their jobs without holding up the rest.
Part: TypeAlias = (
    "str | Plot | Html | Table | Download | Link | Beside | Folded | Waiting | Iterable[Part] | None"
)
Section: TypeAlias = Iterator[Part]


class Answer(str):
    """What a page opens with."""


class Question(str):
    """What the findings answer."""


class Headline(str):
    """What a topic of the summary shows, in a line."""


class Finding(str):
    """One of a few statements about the data."""

    detail: Part = None

    def opening(self, detail: Part) -> "Finding":
        """The same sentence, with the chart and the figures that it opens."""
        finding = Finding(self)
        finding.detail = detail
        return finding


class Caution(str):
    """It changes the reading, so it stands above the picture."""


class Notice(str):
    """Why there is nothing to show, and what to do."""


class Note(str):
    """Small print."""


class Hint(Note):
    """What a click does. A report leaves it out, since nothing opens there."""


@dataclass(frozen=True)
class Html:
    """Markup that a view has made, with users' text escaped."""

    markup: str


@dataclass(frozen=True)
class Link:
    """A page, with changes to the view choices. The report leaves it out."""

    page: str
    changes: Mapping[str, object]
    label: str = ""


@dataclass(frozen=True)
class Plot:
    chart: Chart
    key: str
    """Unique on its page; it names the download."""
    width: int | None = None
    opens: Callable[[int, int], Link] | None = None
    """Where a click on the cell in that column and row leads."""
    is_bare: bool = False
    """Whether it is one strip of a larger picture, and so has no downloads of its own."""


@dataclass(frozen=True)
class Table:
    """Its first rows are shown. With a `key`, all of them can be downloaded."""

    frame: pd.DataFrame
    key: str | None = None
    of_terms: bool = False
    """Whether long names in its `term` column are to be shortened as in the charts."""
    greyed: Mask | None = None
    shares: Sequence[str] = ()
    """The columns to show in percent."""
    picks: Callable[[int], Mapping[str, object]] | None = None
    """The view choices that open the row at this place."""
    picked: Mask | None = None
    as_xlsx: bool = False
    height: int = 500
    colours: Sequence[str] = ()
    """Of its negative and its positive numbers, in a workbook."""


@dataclass(frozen=True)
class Download:
    """A table that is too long to show, and is made only when it is asked for. The report leaves it out."""

    make: Callable[[], pd.DataFrame]
    key: str
    label: str


@dataclass(frozen=True)
class Beside:
    key: str
    left: Part
    right: Part
    widths: tuple[int, int] = (1, 1)


@dataclass(frozen=True)
class Folded:
    content: Part
    title: str = "How this was worked out"


@dataclass(frozen=True)
class Waiting:
    job: Job[Any]
    doing: str
    quietly: bool


def wait(job: Job[T], doing: str, quietly: bool = False) -> Generator[Part, None, T]:
    """`result = yield from wait(...)`. A page shows progress in place of the rest of the section.

    It first gives the job a moment to end, unless it is to wait `quietly`, as for slow work above a picture.
    """
    yield Waiting(job, doing, quietly)
    return job.result()
