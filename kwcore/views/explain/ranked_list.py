"""Which rows should I act on, and why those?"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.effects import shortlist
from kwcore.analysis.effects.shortlist import RowFilter, goal_reasons
from kwcore.analysis.groups.segments import Group, Segments
from kwcore.analysis.validation.predictions import Scored, scored_table
from kwcore.data.cells.raw_table import counted
from kwcore.data.columns.schema import Schema
from kwcore.data.dataset import Dataset
from kwcore.jobs.job import Job
from kwcore.model.model import Model
from kwcore.space.arrays import Ints, Mask
from kwcore.space.quadratic import is_quadratic
from kwcore.views.parts.phrases import percent
from kwcore.views.parts.section import Answer, Download, Note, Notice, Section, Table, Waiting, wait
from kwcore.views.parts.wording import class_text, mark
from kwcore.views.shared.group_words import GroupWords
from kwcore.views.shared.groups import SEARCHING, has_groups, linked_group, table_groups
from kwcore.views.shared.predictions import (
    calibrated_model,
    file_data,
    file_notices,
    goal_choice,
    held_out_scores,
    out_of_fold,
    pending_validation,
    run_threshold,
    scored_rows,
    typed_cells,
    validated_model,
)
from kwcore.views.shared.rows import (
    decision_rule_notes,
    prediction_text,
    row_position,
    shown_rows,
    unknown_levels,
    value_text,
)
from kwcore.views.shared.scores import score_sentence
from kwcore.views.train.probabilities import calibration_warning
from kwcore.workspace import link_choices
from kwcore.workspace.link_choices import BACKGROUND, ROW_FILTER, SHOWN_FILE
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, immediate, result

_PICKED_FROM = 500
_PICKER_COLUMNS = 36


def ranked_list(opened: OpenRun) -> Section:
    if (other := opened.shown_file) is None:
        yield from wait(held_out_scores(opened), "Cross-validating, for chances and held-out values")
    else:
        yield pending_validation(opened)
    scored = yield from wait(scored_rows(opened, other), "Scoring the rows")
    cells = yield from wait(typed_cells(opened, other), "Reading the file")
    if "group" in opened.params and has_groups(opened):
        yield from wait(table_groups(opened), SEARCHING)
    model, goal = calibrated_model(opened, wait=False), goal_choice(opened).read(opened.params)
    among = ranked_rows(opened, scored)
    if not len(rows := among[: listed_count(opened)]):
        yield Notice("No row fits. Choose another value or group, or clear the column under Only where.")
        return
    yield Answer(list_sentence(model, scored, rows, among, goal, _narrowing(opened)))
    words, job = None, row_reasons(opened, rows) if model.kernel.is_separable else None
    if job is not None:
        yield [Waiting(job, "Working out the reasons", quietly=False)]
        words = job.result() if job.succeeded else None
    # Until the reasons are there, a download would silently lack them.
    is_complete = job is None or job.done()
    yield replace(
        _row_table(opened, scored, rows, cells, words), key="list" if is_complete else None, as_xlsx=True
    )
    every = partial(scored_table, model, scored, cells)
    yield Download(every, "predictions", f"All {counted(len(cells), 'row')} with their predictions, as CSV")
    yield [
        calibration_warning(opened),
        file_notices(scored),
        Note(" ".join(list_notes(model, scored, rows, goal))),
    ]
    yield score_sentence(scored.scores) if other is not None and scored.scores.metrics else None


def listed_count(opened: OpenRun) -> int:
    """The link's number of rows; or else all of its group, or all that reach a threshold for its class."""
    threshold, goal = run_threshold(opened, wait=False), goal_choice(opened).read(opened.params)
    usual = link_choices.top(opened.params)
    if "top" not in opened.params and (members := _group_members(opened)) is not None:
        return int(members.sum()) or usual
    if "top" in opened.params or threshold is None or threshold.goal != goal:
        return usual
    job = scored_rows(opened, opened.shown_file)
    if not job.succeeded or (chances := job.result().chances) is None:
        return usual
    return (
        int(np.count_nonzero(chances[ranked_rows(opened, job.result()), goal] >= threshold.chance)) or usual
    )


def row_list(opened: OpenRun, order: str) -> Section:
    """A table from which to pick the row to explain."""
    scored = yield from wait(scored_rows(opened, opened.shown_file), "Scoring the rows")
    cells = yield from wait(typed_cells(opened, opened.shown_file), "Reading the file")
    rows = rows_in_order(opened, scored, order)[:_PICKED_FROM]
    table = _row_table(opened, scored, rows, cells)
    yield replace(table, frame=table.frame.iloc[:, :_PICKER_COLUMNS], height=250)
    held = scored.held_out[rows]
    source = f"{'each' if held.all() else f'{held.sum():,}'} scored by a model that had not seen it"
    source = source if held.any() else "as the final model predicts them"
    yield Note(f"{len(rows):,} of {len(cells):,} rows are listed, {source}.")


def _row_table(
    opened: OpenRun, scored: Scored, rows: Ints, cells: pd.DataFrame, words: pd.DataFrame | None = None
) -> Table:
    model, other, params = calibrated_model(opened, wait=False), opened.shown_file, opened.params
    leading = shortlist.identifiers(opened.data, file_data(opened, other))
    frame = shortlist.row_table(model, scored, rows, goal_choice(opened).read(params), cells, leading, words)
    link = {"explain": "row", "among": other and "file", "edits": None}
    is_open = params.get("explain", "row") == "row"
    return Table(
        frame,
        shares=[name for name in frame if name.startswith("chance: ") and name not in cells],
        picks=lambda place: link | {"row": rows[place] + 1},
        picked=rows == row_position(opened) if is_open else None,
    )


def ranked_rows(opened: OpenRun, scored: Scored) -> Ints:
    """Every row that passes the link's filter and is in its group, the nearest to its goal first."""
    ranked, members = _filtered_rows(opened, scored), _group_members(opened)
    return ranked if members is None else ranked[members[ranked]]


@immediate("goal", *SHOWN_FILE, *ROW_FILTER)
def _filtered_rows(opened: OpenRun, scored: Scored) -> Ints:
    row_filter = link_choices.row_filter(opened.params)
    among = None if row_filter is None else row_filter.mask(file_data(opened, opened.shown_file).table)
    return shortlist.ranked(opened.model, scored, goal_choice(opened).read(opened.params), among)


def _group_members(opened: OpenRun) -> Mask | None:
    group = linked_group(opened)
    return None if group is None else _members(opened, table_groups(opened).result(), group)


@immediate(*SHOWN_FILE)
def _members(opened: OpenRun, found: Segments, group: Group) -> Mask:
    return found.members(group, shown_rows(opened))


def _narrowing(opened: OpenRun) -> str:
    """What the listed rows have in common, as in "plan is basic"."""
    group, row_filter = linked_group(opened), link_choices.row_filter(opened.params)
    of_group = [] if group is None else [GroupWords(table_groups(opened).result()).short_rule(group)]
    return ", and ".join([*of_group, *([] if row_filter is None else [filter_text(row_filter)])])


@immediate()
def rows_in_order(opened: OpenRun, scored: Scored, order: str) -> Ints:
    return shortlist.doubtful_first(opened.model, scored, order)


@immediate(*SHOWN_FILE)
def filter_levels(opened: OpenRun, column: str) -> list[str] | None:
    return shortlist.levels_to_narrow_by(file_data(opened, opened.shown_file).table[column])


def row_reasons(opened: OpenRun, listed: Ints) -> Job[pd.DataFrame]:
    """The reasons for each of the listed rows, in words."""
    return _row_reasons(opened, listed, out_of_fold(opened) is not None)


@result("goal", *SHOWN_FILE, *BACKGROUND)
def _row_reasons(opened: OpenRun, listed: Ints, is_validated: bool) -> Work[pd.DataFrame]:
    model = validated_model(opened) if is_validated else opened.model
    goal = goal_choice(opened).read(opened.params)
    rows, unknown = shown_rows(opened).take(listed), unknown_levels(opened, listed)
    task = partial(worded_reasons, model, rows, unknown, opened.background, goal)
    return Work(task, runner=None if is_quadratic(model.kernel) else opened.services.slow)


def worded_reasons(
    model: Model, rows: Dataset, unknown: pd.DataFrame, background: Dataset, goal: int
) -> pd.DataFrame:
    """`unknown` has a line for each row. The model took those cells as gaps, but a reason quotes them."""
    reasons = goal_reasons(model, rows, background, goal)
    for name, cells in unknown.items():
        given = cells.to_numpy()[reasons.row]
        reasons["value"] = reasons.value.mask((reasons.column == name) & pd.notna(given), given)
    return reason_words(reasons, model.schema)


def reason_words(reasons: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """A line for each row, and a column for each of its reasons. One without any push is left blank."""

    words = [
        f"{schema.kind(name).fact(value, value_text(value))} ({'raises' if push > 0 else 'lowers'} it)"
        if push
        else ""
        for name, value, push in zip(reasons.column, reasons.value, reasons.push, strict=True)
    ]
    table = pd.DataFrame(np.array(words, dtype=object).reshape(reasons.row.nunique(), -1))
    return table.rename(columns=lambda place: f"reason {place + 1}")


def list_sentence(model: Model, scored: Scored, rows: Ints, among: Ints, goal: int, narrowing: str) -> str:
    """`rows` are the first of `among`."""
    scope = counted(len(among), "row") + (f" where {narrowing}" if narrowing else "")
    start = (
        f"Here are all {scope}, from" if len(rows) == len(among) else f"Of {scope}, these {len(rows):,} are"
    )
    if model.task == "regression":
        ends = " to ".join(prediction_text(model, scored.predictions[row]) for row in rows[[0, -1]])
        what = mark(model.target) if model.target else "value"
        return f"{start} the {'highest' if goal else 'lowest'} in predicted {what}: {ends}."
    if not model.classes:
        return f"{start} the most {'usual' if goal else 'unusual'}."
    start += f" the likeliest to be {class_text(model, model.classes[goal])}"
    if scored.chances is None:
        return f"{start}, by decision value."
    own, every = (percent(scored.chances[some, goal].mean()) for some in (rows, among))
    return (
        f"{start}. Their chance is {own} on average"
        + f", against {every} for all" * (len(rows) < len(among))
        + "."
    )


def held_out_notes(scored: Scored) -> list[str]:
    if scored.held_out.all():
        return ["Values are held out: each comes from a model that was trained without its row."]
    if not (count := int(scored.held_out.sum())):
        return []
    return [f"The values of {counted(count, 'row')} are held out. The others come from the final model."]


def list_notes(model: Model, scored: Scored, rows: Ints, goal: int) -> list[str]:
    notes = held_out_notes(scored)
    if scored.chances is not None:
        notes += decision_rule_notes(model, scored.decisions[rows], scored.chances[rows])
    if model.kernel.is_separable:
        result = "the prediction" if model.task == "regression" else "the decision value"
        result = f"the chance of {class_text(model, model.classes[goal])}" if model.classes else result
        notes.append(f"A reason raises or lowers {result} in the final model; it need not be a cause.")
    return [
        *notes,
        "Your cells come back as typed, but in a CSV file one that looks like a formula gains a '.",
    ]


def filter_text(row_filter: RowFilter) -> str:
    """As in "age is at least 30"."""
    limits = {"at least": row_filter.low, "at most": row_filter.high}
    between = " and ".join(
        f"{word} {value_text(limit)}" for word, limit in limits.items() if limit is not None
    )
    condition = between if row_filter.level is None else mark(row_filter.level)
    return f"{mark(row_filter.column)} is {condition}"
