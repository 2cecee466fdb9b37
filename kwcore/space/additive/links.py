"""From a regression's decision value to its prediction."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import optimize

from kwcore.space.arrays import Floats


@dataclass(frozen=True)
class Link:
    """prediction = f"""

    name: ClassVar[str] = "identity"
    is_logarithmic: ClassVar[bool] = False
    """Whether f is the prediction's logarithm, so that a term multiplies the prediction by exp(term)."""

    def apply(self, decisions: Floats) -> Floats:
        return decisions

    def shift_for(self, mean: float, decisions: Floats) -> float:
        """What must be added to `decisions` for their predictions to have this mean."""
        return mean - float(decisions.mean())


@dataclass(frozen=True)
class NonNegative(Link):
    """prediction = max(f, 0), for a target that was never negative."""

    name = "non-negative"

    def apply(self, decisions: Floats) -> Floats:
        return np.maximum(decisions, 0)

    def shift_for(self, mean: float, decisions: Floats) -> float:
        highest = super().shift_for(mean, decisions)
        if mean <= 0 or decisions.min() + highest >= 0:
            return highest
        shifted = (decisions + highest) / mean
        lower = optimize.brentq(lambda by: self.apply(shifted + by).mean() - 1, -shifted.max(), 1)
        return highest + float(lower) * mean


@dataclass(frozen=True)
class Exponential(Link):
    """prediction = exp(f), for a target with a long tail."""

    name, is_logarithmic = "exponential", True

    def apply(self, decisions: Floats) -> Floats:
        return np.exp(decisions)

    def shift_for(self, mean: float, decisions: Floats) -> float:
        largest = decisions.max()
        return float(np.log(mean) - largest - np.log(np.exp(decisions - largest).mean()))


IDENTITY, NON_NEGATIVE, EXPONENTIAL = Link(), NonNegative(), Exponential()
LINKS = {link.name: link for link in (IDENTITY, NON_NEGATIVE, EXPONENTIAL)}
