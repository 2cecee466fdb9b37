"""A run's summary, through the publication's filter: what slides hold, and what reports open with."""

from kwcore.export.publication.screening import NOT_WORKED_OUT, Screen, as_published
from kwcore.views.parts.section import Headline, Part, Question
from kwcore.views.summary.topics import TOPICS
from kwcore.workspace.open_run import OpenRun

SUMMARY = "summary"
"""Its name among the pages of a publication."""


def summary_of(opened: OpenRun) -> list[list[Part]]:
    """Each topic's parts: its question if it has one, its one headline, and the rest. It waits for each."""
    opened = as_published(opened)
    screen = Screen.of(opened)
    return [topic for view in TOPICS if (topic := _headed(screen.view(view, opened)))]


def _headed(parts: list[Part]) -> list[Part]:
    """Under the first headline that the filter has left. Without one, the topic has nothing to say."""
    headline = next((part for part in parts if isinstance(part, Headline)), None)
    if headline is None:
        return [Headline(NOT_WORKED_OUT)] if any(part is NOT_WORKED_OUT for part in parts) else []
    questions = [part for part in parts if isinstance(part, Question)]
    rest = [part for part in parts if not isinstance(part, Headline | Question)]
    return [*questions, Headline(headline.removesuffix(".")), *rest]
