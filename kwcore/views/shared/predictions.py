"""What a run predicts for its own rows or a second file's, and with what probabilities."""

from functools import partial

import pandas as pd

from kwcore.analysis.effects.shortlist import usual_goal
from kwcore.analysis.validation.held_out import HeldOut
from kwcore.analysis.validation.predictions import Scored, score_matched, score_own_rows
from kwcore.analysis.validation.probabilities import calibrated
from kwcore.analysis.validation.scores import Scores
from kwcore.data.dataset import Dataset
from kwcore.jobs.job import Job
from kwcore.model.check import MAX_CHECKED_ROWS
from kwcore.model.matching.columns import Matched, match_rows
from kwcore.model.matching.shaped import kept_rows
from kwcore.model.model import Model
from kwcore.store.run import Run
from kwcore.views.parts.section import Caution, Note, Part, Section, wait
from kwcore.views.shared.scores import cross_validation
from kwcore.workspace import link_choices
from kwcore.workspace.intake import cells_as_typed
from kwcore.workspace.link_choices import Choice
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, immediate, result

_OPERATIONS_A_BYTE = 500


def held_out_scores(opened: OpenRun) -> Job[Scores]:
    """What probabilities wait for. A model that cannot be refitted has nothing to wait for."""
    return cross_validation(opened) if opened.can_refit else Job.finished(Scores())


def out_of_fold(opened: OpenRun) -> HeldOut | None:
    """Each row's held-out values; None until they are in, and if there are none."""
    job = held_out_scores(opened)
    return job.result().held_out if job.succeeded else None


def calibrated_model(opened: OpenRun, wait: bool = True) -> Model:
    """The model with its probabilities or range of error, if it can have any.

    Without `wait`, it is the plain model for as long as the cross-validation runs.
    """
    if wait:
        opened.services.cache.wait_for(held_out_scores(opened))
    model = opened.model.validated
    # Ranges are learned anew, since a stored model may have one width for all predictions.
    return model if out_of_fold(opened) is None or model.calibration else _calibrated(opened)


@immediate()
def _calibrated(opened: OpenRun) -> Model:
    held_out = cross_validation(opened).result().held_out
    assert held_out is not None
    return calibrated(opened.model, held_out)


def goal_choice(opened: OpenRun) -> Choice[int]:
    return link_choices.goal(opened.model, _usual_goal(opened))


@immediate()
def _usual_goal(opened: OpenRun) -> int:
    return usual_goal(opened.model, opened.data)


@immediate()
def matched_rows(opened: OpenRun, other: Run) -> Matched:
    assert other.data is not None
    return match_rows(opened.model.signature, other.data)


def scored_rows(opened: OpenRun, other: Run | None = None) -> Job[Scored]:
    """A second file's rows, or the run's own. They are scored again once there are held-out values."""
    return _scored_rows(opened, other, out_of_fold(opened) is not None)


@result()
def _scored_rows(opened: OpenRun, other: Run | None, is_validated: bool) -> Work[Scored]:
    model = calibrated_model(opened) if is_validated else opened.model.validated
    task = partial(score_own_rows, model, opened.data, out_of_fold(opened) if is_validated else None)
    if other is not None:
        task = partial(score_matched, model, matched_rows(opened, other))
    operations = 2 * opened.operations() * max(1, len(file_data(opened, other)) / MAX_CHECKED_ROWS)
    return Work(task, operations, opened.runner_for_all_rows)


def file_data(opened: OpenRun, other: Run | None) -> Dataset:
    """A second file or the run's own data, as it was read, without the rows that the model is not for."""
    return opened.data if other is None else _kept_rows(opened, other)


@immediate()
def _kept_rows(opened: OpenRun, other: Run) -> Dataset:
    assert other.data is not None
    return kept_rows(other.data, matched_rows(opened, other).data)


def typed_cells(opened: OpenRun, other: Run | None) -> Job[pd.DataFrame]:
    """The cells of `file_data` as they stand in the file."""
    if "data" not in (other or opened.run).files:
        return Job.finished(file_data(opened, other).table)
    return _cells_of_file(opened, other)


@result()
def _cells_of_file(opened: OpenRun, other: Run | None) -> Work[pd.DataFrame]:
    file = opened.services.store.file((other or opened.run).files["data"])
    task = partial(cells_as_typed, file, file_data(opened, other))
    return Work(task, len(file.content) * _OPERATIONS_A_BYTE, opened.runner_for_all_rows)


def pending_validation(opened: OpenRun) -> Section:
    """For a view that can be drawn without chances, and is drawn again once they are there."""
    yield from wait(
        held_out_scores(opened), "Cross-validating, for chances and held-out values", quietly=True
    )


def file_notices(scored: Scored) -> Part:
    return [(Caution if each.level.may_mislead else Note)(each.sentence) for each in scored.remarks]
