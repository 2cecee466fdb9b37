"""How a target scatters around the additive function. Each kind reduces to weighted least squares."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy import special

from kwcore.space.additive.links import IDENTITY, NON_NEGATIVE, Exponential, Link
from kwcore.space.arrays import Floats

# A residual beyond this many standard deviations pulls no harder than one at that distance (Huber's loss).
_FAR = 3.0
# The largest change of a row's log odds that one step of Newton's method asks for.
_LONGEST_STEP = 5.0


@dataclass(frozen=True, eq=False)
class Likelihood(ABC):
    """The function is learned in working units: the decision value is center + scale × f."""

    targets: Floats
    signal: ClassVar[float] = 0.5
    """The variance of f that is expected beforehand."""
    has_noise: ClassVar[bool] = True
    """Whether the variance of the noise is learned, or follows from f."""
    steps: ClassVar[int] = 2
    """How many steps of Newton's method a stage of learning takes."""

    @property
    def center(self) -> float:
        return 0.0

    @property
    def scale(self) -> float:
        return 1.0

    @property
    def link(self) -> Link:
        return IDENTITY

    @abstractmethod
    def working(self, targets: Floats, fitted: Floats) -> tuple[Floats, Floats]:
        """The responses and weights whose least squares are one step of Newton's method from `fitted`."""


class Logistic(Likelihood):
    """Targets of 0 and 1, in log odds."""

    signal, has_noise = 2.0, False

    @cached_property
    def center(self) -> float:
        return float(special.logit((self.targets.sum() + 0.5) / (len(self.targets) + 1)))

    def working(self, targets: Floats, fitted: Floats) -> tuple[Floats, Floats]:
        chances = special.expit(np.clip(self.center + fitted, -15, 15))
        weights = np.maximum(chances * (1 - chances), np.abs(targets - chances) / _LONGEST_STEP)
        return fitted + (targets - chances) / weights, weights


class Normal(Likelihood):
    """A number, standardised. A far residual counts for less."""

    steps = 1

    @cached_property
    def center(self) -> float:
        return float(self.transformed(self.targets).mean())

    @cached_property
    def scale(self) -> float:
        deviations = self.transformed(self.targets) - self.center
        largest = np.abs(deviations).max()
        return float(largest * (deviations / largest).std()) or 1.0 if largest else 1.0

    @property
    def link(self) -> Link:
        return NON_NEGATIVE if self.targets.min() >= 0 else IDENTITY

    def transformed(self, targets: Floats) -> Floats:
        return targets

    def working(self, targets: Floats, fitted: Floats) -> tuple[Floats, Floats]:
        responses = (self.transformed(targets) - self.center) / self.scale
        sizes = np.abs(responses - fitted)
        far = _FAR * max(np.quantile(sizes, 0.95) / 1.96, sizes.mean(), 1e-3)
        return responses, far / np.maximum(sizes, far) if fitted.any() else np.ones(len(sizes))


class LogNormal(Normal):
    """A positive number, as its logarithm."""

    @property
    def link(self) -> Link:
        return Exponential(float(np.log(self.targets.max())))

    def transformed(self, targets: Floats) -> Floats:
        return np.log(targets)


class Tweedie(Likelihood):
    """A number that may be zero, by the logarithm of its mean. Its variance grows as mean^1.5."""

    power: ClassVar[float] = 1.5
    steps = 3

    @cached_property
    def center(self) -> float:
        return float(np.log(self.targets.mean()))

    @property
    def link(self) -> Link:
        return Exponential(float(np.log(self.targets.max())))

    def working(self, targets: Floats, fitted: Floats) -> tuple[Floats, Floats]:
        relative = targets / np.exp(self.center)
        # From a constant, the first step would overshoot wherever the mean is many times the overall one.
        means = np.exp(np.clip(fitted, -15, 15)) if fitted.any() else (relative + 1) / 2
        return np.log(means) + relative / means - 1, means ** (2 - self.power)
