"""How the model does on a new file, and which of its columns have shifted."""

from dataclasses import replace
from functools import partial

import pandas as pd

from kwcore.analysis.changes.score import ScoreChange, as_held_out, score_change
from kwcore.analysis.validation.held_out import HeldOut
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.predictions import Scored
from kwcore.data.cells.raw_table import counted
from kwcore.data.checks.shifts import Shift, column_shifts
from kwcore.data.dataset import Dataset
from kwcore.data.remarks import Kind
from kwcore.model.model import Model
from kwcore.store.run import Run
from kwcore.views.parts.phrases import score_style
from kwcore.views.parts.section import Answer, Caution, Folded, Note, Section, Table, wait
from kwcore.views.parts.wording import mark
from kwcore.views.shared.predictions import file_data, held_out_scores, matched_rows, scored_rows
from kwcore.views.shared.scores import score_sentence
from kwcore.views.train.scores import second_file_scores
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result

_OPERATIONS_A_CELL = 200
_WIDE_NOISE = 0.05
_COMPARED = ("numeric", "categorical")


def scored_file(opened: OpenRun) -> Section:
    if (other := opened.second_run) is None:
        return
    yield _verdict(opened, other)
    yield _shifts(opened, other)
    yield Folded(second_file_scores(opened), "The scores in full, and what does not fit the model")


def _verdict(opened: OpenRun, other: Run) -> Section:
    own = yield from wait(held_out_scores(opened), "Cross-validating")
    scored = yield from wait(scored_rows(opened, other), "Scoring the file")
    change = None
    if own.held_out is not None:
        change = yield from wait(_change_on(opened, other), "Comparing the scores")
    if change is None:
        yield Answer(score_sentence(scored.scores))
    else:
        does = {1: "better", 0: "neither clearly better nor worse", -1: "worse"}[change.direction]
        yield Answer(
            f"The model does {does} on {mark(other.main_file.name)}: {score_figures(change)} "
            f"on held-out rows of its own file.{noise_remark(change)}"
        )
    far = [remark.sentence for remark in scored.remarks if remark.kind is Kind.UNLIKE_TRAINING]
    yield map(Caution, far[:1])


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


def noise_remark(change: ScoreChange) -> str:
    """No clear change says little if the scores are very uncertain."""
    is_vague = not change.direction and change.noise > _WIDE_NOISE
    return f" Chance alone could move it by {change.noise:{score_style(change.metric)}}." if is_vague else ""


def shifts_between(model: Model, old: Dataset, new: Dataset) -> Work[list[Shift]]:
    """Among the model's columns and its target. Sentences are all different, so they are not compared."""
    columns = [
        own.name for own in old.columns if own.type in _COMPARED and (own.used or own.name == model.target)
    ]
    task = partial(column_shifts, old.table.filter(columns), new.table.filter(columns), columns)
    return Work(task, _OPERATIONS_A_CELL * len(columns) * (len(old) + len(new)))


@result()
def _file_shifts(opened: OpenRun, other: Run) -> Work[list[Shift]]:
    matched, as_read = matched_rows(opened, other).data, file_data(opened, other).table
    # Matching has made gaps of the levels that the model does not know.
    table = matched.table.copy(deep=False)
    for name in opened.model.schema.levels.keys() & set(table) & set(as_read):
        table[name] = as_read[name].array
    return shifts_between(opened.model, opened.sample[0], replace(matched, table=table))


@result()
def _change_on(opened: OpenRun, other: Run) -> Work[ScoreChange | None]:
    before, scored = held_out_scores(opened).result().held_out, scored_rows(opened, other).result()
    assert before is not None
    return Work(partial(_compared, before, opened.model, scored))


def _compared(before: HeldOut, model: Model, scored: Scored) -> ScoreChange | None:
    after = as_held_out(model, scored)
    return None if after is None else score_change(before, after)
