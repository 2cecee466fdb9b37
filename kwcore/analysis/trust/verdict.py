"""Whether a model's weights deserve to be read, going by its scores on held-out rows."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from kwcore.analysis.validation.scores import CONSTANT_GUESS, THIS_MODEL, Scores
from kwcore.space.kernels import Kernel

# In standard errors of a single test set. Folds share their training rows, which widens the true spread.
_BEYOND_CHANCE = 3.5
_BEYOND_THE_FOLDS = 2
# Rows of a large unit still differ, so they never count for less than this.
_LEAST_COUNT = 1 / 8


@dataclass(frozen=True)
class Verdict:
    kind: Literal["sound", "untested", "no better", "misses classes"]
    """An untested model has no held-out score."""
    missed: tuple[int, ...] = ()
    """The positions of the classes that it never predicts."""

    @property
    def is_flawed(self) -> bool:
        return self.kind in ("no better", "misses classes")


def verdict_of(scores: Scores, kernel: Kernel) -> Verdict:
    """A learned kernel fits chances, so its weights speak of a rare class even if it never predicts it."""
    counts = np.array(scores.confusion, ndmin=2)
    if counts.size and not kernel.is_learned and (missed := counts.any(axis=1) & ~counts.any(axis=0)).any():
        return Verdict("misses classes", tuple(np.flatnonzero(missed).tolist()))
    if not scores.folds:
        return Verdict("untested")
    return Verdict("sound" if beats_a_constant_guess(scores) else "no better")


def beats_a_constant_guess(scores: Scores) -> bool:
    """By more than chance gives on so many rows, and by more than the folds disagree."""
    own, guess = scores.metrics[THIS_MODEL], scores.metrics[CONSTANT_GUESS]
    if sizes := [sum(row) for row in scores.confusion if any(row)]:
        # With two rows in a class, a fold may hold none of it, and then has no AUC.
        metric = "auc" if np.isfinite(own["auc"][0]) else "balanced_accuracy"
        # The variance of an AUC by chance: Mann and Whitney (1947).
        variances = [(a + b + 1) / (12 * a * b) for a, b in combinations(sizes, 2)]
        z = (own[metric][0] - guess[metric][0]) / np.sqrt(np.mean(variances) / (len(sizes) - 1))
    else:
        metric, errors = "r2", (own["rmse"][0], guess["rmse"][0])
        z = np.sqrt(scores.rows * (1 - (errors[0] / errors[1]) ** 2)) if errors[0] < errors[1] else 0
    if scores.separation is not None:
        z *= np.sqrt(np.clip(scores.separation.units / scores.rows, _LEAST_COUNT, 1))
    gain, spread = own[metric][0] - guess[metric][0], own[metric][1] / np.sqrt(scores.folds - 1)
    return bool(z > _BEYOND_CHANCE and not gain <= _BEYOND_THE_FOLDS * spread)
