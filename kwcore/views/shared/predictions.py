"""What a run predicts for its own rows or a second file's, and with what probabilities."""

from dataclasses import replace
from functools import partial

import pandas as pd

from kwcore.analysis.effects.shortlist import usual_goal
from kwcore.analysis.validation.checked_rows import CheckedRows, checked_rows
from kwcore.analysis.validation.costs import Stakes, threshold_for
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
from kwcore.model.threshold import Threshold
from kwcore.store.run import Run
from kwcore.views.parts.section import Caution, Note, Part, Section, wait
from kwcore.views.shared.scores import cross_validation
from kwcore.workspace import link_choices
from kwcore.workspace.intake import cells_as_typed
from kwcore.workspace.link_choices import Choice
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, immediate, result
from kwcore.workspace.stakes import stakes_of

_OPERATIONS_A_BYTE = 500
_OPERATIONS_A_ROW = 50_000


def held_out_scores(opened: OpenRun) -> Job[Scores]:
    """What probabilities wait for. A model that cannot be refitted has nothing to wait for."""
    return cross_validation(opened) if opened.can_refit else Job.finished(Scores())


def out_of_fold(opened: OpenRun) -> HeldOut | None:
    """Each row's held-out values; None until they are in, and if there are none."""
    job = held_out_scores(opened)
    return job.result().held_out if job.succeeded else None


def calibrated_model(opened: OpenRun, wait: bool = True) -> Model:
    """The model as it decides: `validated_model`, with the one threshold. A result cannot read that."""
    model, threshold = validated_model(opened, wait), run_threshold(opened, wait)
    return model if threshold is None else replace(model, threshold=threshold)


def validated_model(opened: OpenRun, wait: bool = True) -> Model:
    """The model with its probabilities or ranges, if it can have any.

    Without `wait`, it is the plain model for as long as the cross-validation runs.
    """
    if wait:
        opened.services.cache.wait_for(held_out_scores(opened))
    model = opened.model.validated
    # Ranges are learned anew, since a stored model may have one width for all predictions.
    return model if out_of_fold(opened) is None or model.calibration else _calibrated(opened)


def run_stakes(opened: OpenRun) -> Stakes:
    """What is at stake in acting on a class, for a model with classes."""
    return stakes_of(opened, _usual_goal(opened))


def run_threshold(opened: OpenRun, wait: bool = True) -> Threshold | None:
    """The one threshold; None if none is set, and without `wait`, while the cross-validation runs."""
    if (
        not opened.model.classes
        or opened.run.data is None
        or not (stakes := run_stakes(opened)).sets_threshold
    ):
        return None
    if wait:
        opened.services.cache.wait_for(held_out_scores(opened))
    return _threshold(opened, stakes) if held_out_scores(opened).succeeded else None


@immediate()
def _threshold(opened: OpenRun, stakes: Stakes) -> Threshold | None:
    checked, goal = opened.services.cache.wait_for(checked_predictions(opened)), stakes.goal_in(opened.model)
    return None if checked is None or goal is None else threshold_for(stakes, goal, checked, len(opened.data))


def checked_predictions(opened: OpenRun) -> Job[CheckedRows | None]:
    """The run's own rows with their answers and held-out values. None until those are in, if ever."""
    if opened.run.data is None or (opened.can_refit and out_of_fold(opened) is None):
        return Job.finished(None)
    return _checked_rows(opened)


@result()
def _checked_rows(opened: OpenRun) -> Work[CheckedRows | None]:
    held_out = out_of_fold(opened)
    task = partial(checked_rows, validated_model(opened), opened.data, held_out)
    if held_out is None:
        return Work(task, runner=opened.runner_for_all_rows)
    return Work(task, 1e4 * held_out.decisions.size, opened.services.threads)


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
    return _scored_rows(opened, other, out_of_fold(opened) is not None, run_threshold(opened, wait=False))


@result()
def _scored_rows(
    opened: OpenRun, other: Run | None, is_validated: bool, threshold: Threshold | None
) -> Work[Scored]:
    model = validated_model(opened) if is_validated else opened.model.validated
    model = model if threshold is None else replace(model, threshold=threshold)
    task = partial(score_own_rows, model, opened.data, out_of_fold(opened) if is_validated else None)
    if other is not None:
        task = partial(score_matched, model, matched_rows(opened, other))
    operations = 2 * opened.operations() * max(1, len(file_data(opened, other)) / MAX_CHECKED_ROWS)
    operations += _OPERATIONS_A_ROW * len(file_data(opened, other))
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
