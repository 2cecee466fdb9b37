"""The columns that effects are worked out for, and the background of rows behind those effects."""

from collections.abc import Generator
from functools import partial
from typing import Any

from kwcore.analysis.effects.local_effects import MAX_INPUTS, leading_inputs
from kwcore.analysis.terms.text import require_some
from kwcore.data.dataset import Dataset
from kwcore.jobs.job import Job
from kwcore.views.parts.evidence import overall
from kwcore.views.parts.phrases import with_short_names
from kwcore.views.parts.section import Answer, Note, Part, Section, wait
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result


def working_columns(opened: OpenRun) -> Job[tuple[str, ...]]:
    """The input columns to work on: all, or for a wide model those of the leading terms."""
    if len(opened.model.schema.inputs) <= MAX_INPUTS and not opened.model.schema.has_rare_inputs:
        return Job.finished(opened.model.schema.inputs)
    return _leading_columns(opened)


@result("classes")
def _leading_columns(opened: OpenRun) -> Work[tuple[str, ...]]:
    return Work(partial(leading_inputs, opened.model, opened.classes))


def chosen_columns(opened: OpenRun) -> Generator[Part, None, tuple[str, ...]]:
    return require_some((yield from wait(working_columns(opened), "Finding the strongest columns")))


def columns_note(opened: OpenRun, shown: int) -> Part:
    total = len(opened.model.schema.inputs)
    return overall(Note(f"Shown are the {shown} strongest of {total:,} columns.")) if shown < total else None


def short_answer(opened: OpenRun, sentence: str) -> Answer:
    return Answer(with_short_names(sentence, opened.model))


def short_notes(opened: OpenRun, sentences: list[str]) -> Part:
    return [Note(with_short_names(each, opened.model)) for each in sentences]


def against_background(opened: OpenRun) -> dict[str, Any]:
    """The arguments that every function of effects takes beside the model."""
    return {"background": opened.background, "classes": opened.classes}


def background_note(opened: OpenRun) -> Section:
    seed, is_data = link_choices.seed(opened.params), opened.run.data is not None
    yield overall(Note(background_sentence(len(opened.background), opened.data, seed, is_data)))


def background_sentence(size: int, data: Dataset, seed: int, is_data: bool) -> str:
    rows = f"all {size:,}" if size == len(data) else f"{size} of the {len(data):,}"
    drawn = "" if size == len(data) else f", drawn with seed {seed}"
    remedy = (
        "" if is_data else " Support vectors are unusual rows; add the model's data for a fairer picture."
    )
    return f"Exact for a background of {rows} {'rows' if is_data else 'support vectors'}{drawn}.{remedy}"
