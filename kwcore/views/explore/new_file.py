"""How the model does on a new file, and which of its columns have shifted."""

from functools import partial

import pandas as pd

from kwcore.analysis.changes.score import ScoreChange, as_held_out, score_change
from kwcore.analysis.validation.held_out import HeldOut
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.predictions import Scored
from kwcore.data.cells.raw_table import counted
from kwcore.data.checks.shifts import Shift, column_shifts
from kwcore.data.dataset import Dataset
from kwcore.model.model import Model
from kwcore.store.run import Run
from kwcore.views.parts.phrases import score_style
from kwcore.views.parts.section import Answer, Note, Section, Table, wait
from kwcore.views.parts.wording import mark
from kwcore.views.shared.predictions import held_out_scores, matched_rows, scored_rows
from kwcore.views.train.scores import second_file_scores
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result

_OPERATIONS_A_CELL = 200


def scored_file(opened: OpenRun) -> Section:
    if (other := opened.second_run) is None:
        return
    yield _verdict(opened, other)
    yield _shifts(opened, other)
    yield second_file_scores(opened)


def _verdict(opened: OpenRun, other: Run) -> Section:
    if (yield from wait(held_out_scores(opened), "Cross-validating")).held_out is None:
        return
    yield from wait(scored_rows(opened, other), "Scoring the file")
    if (change := (yield from wait(_change_on(opened, other), "Comparing the scores"))) is not None:
        does = {1: "does better", 0: "does as well, within the noise,", -1: "does worse"}[change.direction]
        yield Answer(
            f"The model {does} on {mark(other.main_file.name)}: {score_figures(change)} "
            "on unseen rows of its own file."
        )


def _shifts(opened: OpenRun, other: Run) -> Section:
    if opened.run.data is not None and opened.data.sparse is None:
        found = yield from wait(_file_shifts(opened, other), "Comparing the columns")
        yield shifted_columns(found)


def shifted_columns(shifts: list[Shift]) -> Section:
    if not shifts:
        yield "No column's values have shifted beyond noise."
        return
    top = shifts[0]
    rest = f" {counted(len(shifts) - 1, 'more column')} shifted too." if len(shifts) > 1 else ""
    yield f"{mark(top.column)} has shifted most: {top.after} now, against {top.before} before.{rest}"
    lines = [(each.column, each.size, each.before, each.after) for each in shifts]
    yield Table(pd.DataFrame(lines, columns=["column", "shift", "before", "now"]), "shifts", shares=["shift"])
    yield Note("A shift is the share of the rows that would have to change for the two files to look alike.")


def score_figures(change: ScoreChange) -> str:
    now, before = (f"{value:{score_style(change.metric)}}" for value in (change.after, change.before))
    return f"{METRIC_NAMES[change.metric]} is {now}, against {before}"


def shifts_between(model: Model, old: Dataset, new: Dataset) -> Work[list[Shift]]:
    """Among the model's columns and its target. Sentences are all different, so they are not compared."""
    columns = [
        own.name for own in old.columns if own.type != "text" and (own.used or own.name == model.target)
    ]
    task = partial(column_shifts, old.table.filter(columns), new.table.filter(columns), columns)
    return Work(task, _OPERATIONS_A_CELL * len(columns) * (len(old) + len(new)))


@result()
def _file_shifts(opened: OpenRun, other: Run) -> Work[list[Shift]]:
    return shifts_between(opened.model, opened.sample[0], matched_rows(opened, other).data)


@result()
def _change_on(opened: OpenRun, other: Run) -> Work[ScoreChange | None]:
    before, scored = held_out_scores(opened).result().held_out, scored_rows(opened, other).result()
    assert before is not None
    return Work(partial(_compared, before, opened.model, scored))


def _compared(before: HeldOut, model: Model, scored: Scored) -> ScoreChange | None:
    after = as_held_out(model, scored)
    return None if after is None else score_change(before, after)
