"""What a run predicts for its own rows or a second file's, and with what chances."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from kwcore.analysis.effects.shortlist import usual_goal
from kwcore.analysis.validation.held_out import HeldOut
from kwcore.analysis.validation.predictions import Scored, score_matched, score_own_rows
from kwcore.analysis.validation.probabilities import ChanceScores, calibrated, chance_scores, held_out_chances
from kwcore.analysis.validation.scores import Scores
from kwcore.data.cells.labels import GAP, label_codes
from kwcore.data.dataset import Dataset
from kwcore.jobs.job import Job
from kwcore.model.cut import MAX_CHECKED_ROWS
from kwcore.model.matching.columns import Matched, match_rows
from kwcore.model.matching.shaped import kept_rows
from kwcore.model.model import Model
from kwcore.store.run import Run
from kwcore.workspace import link_choices, row_view
from kwcore.workspace.intake import cells_as_typed
from kwcore.workspace.link_choices import Choice
from kwcore.workspace.results import stripping
from kwcore.workspace.results.base import shareable, shareable_after
from kwcore.workspace.results.validation import ValidationResults

T = TypeVar("T")

_OPERATIONS_A_BYTE = 500


class PredictionResults(ValidationResults):
    @shareable_after(stripping.scores)
    def held_out(self) -> Job[Scores]:
        """What chances wait for. A model that cannot be refitted has nothing to wait for."""
        return self.validation() if self.can_refit else Job.finished(Scores())

    def calibrated(self, wait: bool = True) -> Model:
        """The model with its chances or range of error, if it can have any. Without `wait`, if it has yet."""
        if wait:
            self._services.cache.wait_for(self.held_out())
        model, held = self.model, self._held
        if held is None or model.calibration or model.error_range:
            return model
        return self._remembered(("calibrated",), partial(calibrated, model, held))

    @shareable
    def error_range(self) -> tuple[float, float] | None:
        return self.calibrated(wait=False).error_range

    @property
    def goals(self) -> Choice[int]:
        return row_view.goal(self.model, self.usual_goal())

    @shareable
    def usual_goal(self) -> int:
        return self._remembered(("goal",), partial(usual_goal, self.model, self.data))

    @property
    def second_run(self) -> Run | None:
        if "rows" not in self.params:
            return None
        (other := self.runs.open(self.params["rows"])).require_rows()
        if other.data is None:
            raise link_choices.BadLink("rows", other.id)
        return other

    def matched(self, other: Run) -> Matched:
        assert other.data is not None
        return self._remembered(("matched", other.id), partial(match_rows, self.model.signature, other.data))

    def scored(self, other: Run | None = None) -> Job[Scored]:
        """A second file's rows, or the run's own. They are scored again once there are held-out values."""
        held, model = self._held, self.calibrated(wait=False)
        task = partial(score_own_rows, model, self.data, held)
        if other is not None:
            task = partial(score_matched, model, self.matched(other))
        cost = self._cost(0) * max(1, len(self.file_data(other)) / MAX_CHECKED_ROWS) * 2
        return self._job(("scored", other and other.id, held is None), task, cost, self._for_all_rows)

    def file_data(self, other: Run | None) -> Dataset:
        """A second file or the run's own data, as it was read, without the rows that the model is not for."""
        if other is None or other.data is None:
            return self.data
        return self._remembered(("kept", other.id), partial(kept_rows, other.data, self.matched(other).data))

    def cells(self, other: Run | None) -> Job[pd.DataFrame]:
        run, data = other or self.run, self.file_data(other)
        if "data" not in run.files:
            return Job.finished(data.table)
        file = self._remembered(("file", run.id), partial(self._services.store.file, run.files["data"]))
        task = partial(cells_as_typed, file, data)
        return self._job(("cells", run.id), task, len(file.content) * _OPERATIONS_A_BYTE, self._for_all_rows)

    @shareable
    def chance_scores(self) -> Job[ChanceScores | None]:
        """On the run's own rows, for the class that the link names; None without chances or such rows."""
        goal, held = self.goals.read(self.params), self._held
        task = partial(_chance_scores, self.calibrated(wait=False), self.data, held, goal)
        cost = np.inf if held is None else 1e4 * held.decisions.size
        return self._job(("chance scores", goal, held is None), task, cost, self._for_all_rows)

    @property
    def _held(self) -> HeldOut | None:
        job = self.held_out()
        return job.result().held_out if job.succeeded else None

    def _remembered(self, key: tuple[object, ...], compute: Callable[[], T]) -> T:
        return self._services.cache.value((self.run.id, *key), compute)


def _chance_scores(model: Model, data: Dataset, held: HeldOut | None, goal: int) -> ChanceScores | None:
    if model.calibration is None:
        return None
    if held is not None:
        return chance_scores(held_out_chances(model, held)[:, goal], held.targets == goal)
    if data.target is None:
        return None
    codes = label_codes(model.classes, data.table[data.target])
    known = np.flatnonzero(codes != GAP)
    if goal not in codes:
        return None
    return chance_scores(model.probabilities(data.take(known)).to_numpy()[:, goal], codes[known] == goal)
