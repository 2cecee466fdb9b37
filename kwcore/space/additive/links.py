"""From a regression's decision value to its prediction."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy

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
        lower = scipy.optimize.brentq(lambda by: self.apply(shifted + by).mean() - 1, -shifted.max(), 1)
        return highest + float(lower) * mean


@dataclass(frozen=True)
class Exponential(Link):
    """prediction = exp(min(f, ceiling)), for a target with a long tail.

    A row that is extreme in several columns would multiply up to a value far beyond any that was seen.
    """

    ceiling: float
    """The logarithm of the highest training target."""
    name, is_logarithmic = "exponential", True

    def apply(self, decisions: Floats) -> Floats:
        return np.exp(np.minimum(decisions, self.ceiling))

    def shift_for(self, mean: float, decisions: Floats) -> float:
        lowest = float(np.log(mean) - scipy.special.logsumexp(decisions) + np.log(len(decisions)))
        if decisions.max() + lowest <= self.ceiling:
            return lowest
        highest = self.ceiling - decisions.min() + 1
        return float(
            scipy.optimize.brentq(
                lambda by: self.apply(decisions + by).mean() / mean - 1, lowest - 1, highest
            )
        )


IDENTITY, NON_NEGATIVE = Link(), NonNegative()
LINKS: dict[str, type[Link]] = {kind.name: kind for kind in (Link, NonNegative, Exponential)}
