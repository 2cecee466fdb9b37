"""Rows with known answers, as a model that did not learn from them predicts them."""

from dataclasses import dataclass, replace

import numpy as np

from kwcore.analysis.validation.held_out import HeldOut
from kwcore.analysis.validation.probabilities import held_out_chances
from kwcore.analysis.validation.scores import SCORED_ROWS
from kwcore.data.cells.labels import label_codes
from kwcore.data.dataset import Dataset
from kwcore.model.matching.targets import targets_of
from kwcore.model.model import Model
from kwcore.model.threshold import Threshold
from kwcore.space.arrays import Floats, Ints, seeded_subset


@dataclass(frozen=True, eq=False)
class CheckedRows:
    """Classes are positions among the model's."""

    positions: Ints
    """Where each row stands in the data set."""
    actual: Floats
    predicted: Floats
    chances: Floats | None
    """rows × classes"""
    is_held_out: bool
    """False for an imported model, which may have been trained on these rows."""

    def __len__(self) -> int:
        return len(self.positions)

    def at(self, threshold: Threshold | None) -> "CheckedRows":
        """With the predictions that this threshold gives."""
        if threshold is None or self.chances is None:
            return self
        return replace(self, predicted=threshold.outcomes(self.chances).astype(np.float64))


def checked_rows(model: Model, data: Dataset, held: HeldOut | None) -> CheckedRows | None:
    """From `held`; or for an imported model, from its own values on `data`. None if there are no answers."""
    if held is not None:
        chances = held_out_chances(model, held) if model.classes else None
        return CheckedRows(held.positions, held.targets, held.predicted, chances, is_held_out=True)
    if (targets := targets_of(model.signature, data)[0]) is None:
        return None
    codes = label_codes(model.classes, targets) if model.classes else None
    actual = targets.to_numpy(np.float64) if codes is None else np.where(codes < 0, np.nan, codes)
    known = np.flatnonzero(~np.isnan(actual))
    known = known[seeded_subset(len(known), SCORED_ROWS)]
    covering, scaled = model.prepare(data.take(known))
    decisions = covering.all_decisions(scaled)
    chances = model.calibration.chances(decisions, model.decisions.labels) if model.calibration else None
    predicted = model.outcomes_from(decisions).astype(np.float64)
    return CheckedRows(known, actual[known], predicted, chances, is_held_out=False)
