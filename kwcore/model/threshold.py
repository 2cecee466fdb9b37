"""The chance from which a row is taken for one class."""

import math
from dataclasses import dataclass

import numpy as np

from kwcore.space.arrays import Floats, Ints
from kwcore.svm.calibration import Calibration


@dataclass(frozen=True)
class Threshold:
    """A row is predicted as the class `goal`, a position, if its chance is `chance` or more.

    Any other row gets the likeliest of the other classes.
    """

    goal: int
    chance: float

    def outcomes(self, chances: Floats) -> Ints:
        """The position of each row's class, from rows × classes."""
        others = np.where(np.arange(chances.shape[1]) == self.goal, -1, chances).argmax(axis=1)
        return np.where(chances[:, self.goal] >= self.chance, self.goal, others)

    def cut(self, calibration: Calibration) -> float:
        """Of two classes: the decision value at which the prediction changes. It may be infinite."""
        slope = float(calibration.slopes[0])
        odds = math.log(self.chance / (1 - self.chance)) * (1 if self.goal else -1) - calibration.offsets[0]
        return float(odds / slope) if slope else math.copysign(math.inf, odds)
