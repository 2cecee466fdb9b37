"""The one number by which a changed row is judged."""

from dataclasses import dataclass

import numpy as np

from kwcore.analysis.effects.rows import margins
from kwcore.model.model import Model
from kwcore.space.arrays import Floats

PREDICTION, CHANCE, DECISION = "prediction", "chance", "decision value"


@dataclass(frozen=True, eq=False)
class Aim:
    """`goal` is the position of a class. Without classes, 1 is high and 0 low."""

    model: Model
    goal: int

    @property
    def name(self) -> str:
        if self.model.task == "regression":
            return PREDICTION
        return DECISION if self.model.calibration is None else CHANCE

    @property
    def sign(self) -> int:
        """1 if higher values are better, and else −1."""
        return 1 if self.model.classes or self.goal else -1

    @property
    def turning_point(self) -> float | None:
        """The value from which the model's answer is the goal; None for a regression."""
        if self.name != CHANCE:
            return None if self.name == PREDICTION else 0.0
        if (threshold := self.model.threshold) is None:
            return 0.5
        return threshold.chance if threshold.goal == self.goal else 1 - threshold.chance

    def values(self, decisions: Floats) -> Floats:
        model = self.model
        if self.name == PREDICTION:
            return model.link.apply(decisions[:, 0])
        if model.calibration is not None:
            return model.calibration.chances(decisions, model.decisions.labels)[:, self.goal]
        return margins(model, decisions)[:, self.goal if model.classes else 1]

    def band(self, decisions: Floats, reach: Floats) -> Floats:
        """2 × rows: a regression's range, or else the values of decisions that are off by `reach`; or NaN."""
        if self.model.error_range is not None:
            return self.model.error_range.around(self.values(decisions))
        if np.isnan(reach).any() or not self.model.classes:
            return np.full((2, len(decisions)), np.nan)
        toward = np.array([(b == self.goal) - (a == self.goal) for a, b in self.model.decisions.pairs])
        return np.sort([self.values(decisions + side * toward * reach) for side in (-1, 1)], axis=0)
