"""Which models a search tries next, and which it takes. Both follow from the scores so far."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from kwcore.data.columns.scaler import OPTIONAL_STEPS
from kwcore.model.settings import Settings
from kwcore.space.arrays import Floats
from kwcore.space.kernels import RBF, Additive, Kernel, Linear, Polynomial

# In scores from 0 to 1. A search moves on only for a gain, and noise never excuses a larger loss.
MIN_GAIN = 0.001
MAX_NOISE = 0.005
_WORTH_REFINING = 0.015
_BOUNDS = {"cost": (2.0**-12, 2.0**15), "nu": (0.01, 0.9), "epsilon": (0.005, 1.0), "gamma": (1e-12, 1e12)}


class Candidate(NamedTuple):
    kernel: Kernel
    settings: Settings

    @property
    def is_exact(self) -> bool:
        return self.kernel.last_degree is not None


# The merit of each candidate in each fold, in the order tried; higher is better. NaN if it was skipped.
FoldScores: TypeAlias = Mapping[Candidate, Floats]


@dataclass(frozen=True)
class Strategy:
    """The additive kernel comes first, and has nothing to tune.

    Each of the others starts with every preparation, and climbs from its leader while that gains.
    """

    settings: Settings
    gamma: float
    """The middle of the range of gamma."""
    switches: Mapping[str, object]
    """The options to try both off and on, with their values when on."""
    fixed: Collection[str]
    with_additive: bool = True
    """Whether the additive kernel applies. It holds every linear model, so none is tried beside it."""

    def next(self, tried: FoldScores) -> list[Candidate]:
        """Nothing once the search is over. The quickest come first, so that a short search has a result."""
        for wanted in (self._starts(plain=True), self._starts(plain=False), self._climbs(tried)):
            if new := [candidate for candidate in dict.fromkeys(wanted) if candidate not in tried]:
                return new
        return []

    def _starts(self, plain: bool) -> Iterator[Candidate]:
        switches = {} if plain else self.switches
        kernels = [(Linear(), 0.25), (Polynomial(2, self.gamma), 1), (RBF(self.gamma), 4)]
        if self.with_additive:
            del kernels[0]
            weights = switches.get("class_weights", self.settings.class_weights)
            yield Candidate(Additive(), self.settings.changed(class_weights=weights))
        for chosen in product((False, True), repeat=len(switches)):
            changes = {
                name: on for (name, on), wanted in zip(switches.items(), chosen, strict=True) if wanted
            }
            for kernel, cost in kernels:
                start = {} if "cost" in self.fixed or "cost" not in self.settings.tunable else {"cost": cost}
                yield Candidate(kernel, self.settings.changed(**changes, **start))

    def _climbs(self, tried: FoldScores) -> Iterator[Candidate]:
        means = _means(tried)
        leaders: dict[str, Candidate] = {}
        for candidate, mean in means.items():
            if mean > means[leaders.setdefault(candidate.kernel.name, candidate)] + MIN_GAIN:
                leaders[candidate.kernel.name] = candidate
        leaders.pop(Additive.name, None)
        for leader in leaders.values():
            steps = [*self._steps(leader, 4, ("nu",)), *self._neighbours(leader, means)]
            if all(step in tried for step in steps):
                steps = list(self._variants(leader, means[leader] > max(means.values()) - _WORTH_REFINING))
            yield from steps

    def _neighbours(self, leader: Candidate, means: Mapping[Candidate, float]) -> Iterator[Candidate]:
        if leader.kernel.is_radial:
            yield from self._steps(leader, 4, ("cost", "gamma"))
            for near in self._steps(leader, 4, ("cost",)):  # along the ridge of the scores
                yield from self._across(leader, near)
            return
        # In a polynomial a step up can make the fit crawl, and seldom gains more than the step down loses.
        for name, factor in (("cost", 4), ("gamma", 2)):
            *up, down = [*self._steps(leader, factor, (name,))] or [leader]
            yield down
            yield from up if means[leader] - means.get(down, np.inf) > MAX_NOISE else ()

    def _variants(self, leader: Candidate, is_contender: bool) -> Iterator[Candidate]:
        kernel, settings = leader
        if kernel.last_degree == 2:
            yield Candidate(kernel.changed(degree=3), settings)
        if is_contender:
            yield from self._steps(leader, 2, ("gamma",) if kernel.is_radial else ())
            yield from self._steps(leader, 4, ("epsilon",))
            for name, on in self.switches.items():
                other = self.settings.parameters[name] if settings.parameters[name] == on else on
                yield Candidate(kernel, settings.changed(**{name: other}))

    def _across(self, leader: Candidate, near: Candidate) -> Iterator[Candidate]:
        """A higher C goes with a lower gamma."""
        factor = leader.settings.cost / near.settings.cost
        yield Candidate(near.kernel.changed(gamma=near.kernel.gamma_value * factor), near.settings)

    def _steps(self, leader: Candidate, factor: int, names: tuple[str, ...]) -> Iterator[Candidate]:
        """Factors are powers of two, so that a step back meets the very same candidate."""
        kernel, settings = leader
        values = settings.tunable | kernel.parameters
        for name, way in product(names, (factor, 1 / factor)):
            if (
                name in values
                and name not in self.fixed
                and _BOUNDS[name][0] <= values[name] * way <= _BOUNDS[name][1]
            ):
                change = {name: values[name] * way}
                yield (
                    Candidate(kernel.changed(**change), settings)
                    if name == "gamma"
                    else Candidate(kernel, settings.changed(**change))
                )


def best_of(tried: FoldScores) -> Candidate | None:
    means = _means(tried)
    return max(means, key=means.__getitem__, default=None)


def choose(tried: FoldScores, exact: bool = False) -> Candidate | None:
    """The additive kernel, unless another is better beyond noise. Else the simplest within noise of the best.

    Noise is the standard error of the difference, fold against fold.
    """
    tried = {
        candidate: fold_scores for candidate, fold_scores in tried.items() if candidate.is_exact or not exact
    }
    if (best := best_of(tried)) is None:
        return None
    means = _means(tried)

    def is_near(candidate: Candidate) -> bool:
        losses = (tried[best] - tried[candidate])[~np.isnan(tried[best] - tried[candidate])]
        error = losses.std(ddof=1) / np.sqrt(len(losses)) if len(losses) > 1 else 0
        noise = np.clip(error, MIN_GAIN, MAX_NOISE)
        if candidate.kernel.is_learned and not best.kernel.is_learned:
            # The best of dozens is ahead partly by luck, which the one additive model has not had.
            noise = max(2 * error, MAX_NOISE)
        return bool(means[best] - means[candidate] <= noise)

    def complexity(candidate: Candidate) -> tuple[float, ...]:
        kernel, settings = candidate
        if kernel.is_learned:
            return (0, bool(settings.class_weights))
        # With the hinge loss, an unbalanced model can rank rows well and never predict the rare class.
        steps = (
            not settings.class_weights,
            *(settings.parameters[name] for name in reversed(OPTIONAL_STEPS)),
        )
        return (kernel.last_degree or np.inf, *steps, -means[candidate])

    return min(filter(is_near, means), key=complexity)


def _means(tried: FoldScores) -> dict[Candidate, float]:
    return {
        candidate: float(np.nanmean(fold_scores))
        for candidate, fold_scores in tried.items()
        if not np.isnan(fold_scores).all()
    }
