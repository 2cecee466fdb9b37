"""What may be said about the data. Pages and the report state nothing else as a finding."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from kwcore.analysis.trust.differences import Difference
from kwcore.analysis.trust.pair_tests import FoundPair
from kwcore.analysis.validation.scores import CONSTANT_GUESS, THIS_MODEL, Scores

MAX_FINDINGS = 3
# In standard errors of a single test set. Folds share their training rows, which widens the true spread.
_BEYOND_CHANCE = 3.5
_BEYOND_THE_FOLDS = 2


@dataclass(frozen=True)
class Findings:
    verdict: Literal["sound", "untested", "no better", "misses classes"]
    """Only a sound model has findings. An untested one has no held-out score."""
    missed: tuple[int, ...] = ()
    """The positions of the classes that it never predicts."""
    stated: tuple[Difference | FoundPair, ...] = ()

    @property
    def is_flawed(self) -> bool:
        return self.verdict in ("no better", "misses classes")


def findings(
    scores: Scores, differences: Sequence[Difference] = (), pairs: Sequence[FoundPair] = ()
) -> Findings:
    """`differences` are those of `candidates`, and `pairs` those that the tests found, in order.

    Columns and pairs are many, and some pass their tests by chance. So one test of the whole model comes
    first, and bounds how often anything is said about a target that nothing predicts.
    """
    counts = np.array(scores.confusion, ndmin=2)
    if counts.size and (missed := counts.any(axis=1) & ~counts.any(axis=0)).any():
        return Findings("misses classes", tuple(np.flatnonzero(missed).tolist()))
    if not scores.folds:
        return Findings("untested")
    if not _beats_a_constant_guess(scores):
        return Findings("no better")
    columns = differences[: MAX_FINDINGS - bool(pairs)]
    return Findings("sound", stated=(*columns, *pairs[: MAX_FINDINGS - len(columns)]))


def candidates(importance: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """The columns that may be spoken of, each with its stand-ins.

    They matter on held-out rows, or have stand-ins: shuffling one of those costs little, whatever it holds.
    A column gives way to a stand-in that matters more.
    """
    found, leading = {}, set[str]()
    for line in importance.itertuples():
        if (line.matters or line.correlated_with) and leading.isdisjoint(line.correlated_with):
            found[line.column] = line.correlated_with
            leading |= {line.column} if line.matters else set()
    return found


def _beats_a_constant_guess(scores: Scores) -> bool:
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
    gain, spread = own[metric][0] - guess[metric][0], own[metric][1] / np.sqrt(scores.folds - 1)
    return bool(z > _BEYOND_CHANCE and not gain <= _BEYOND_THE_FOLDS * spread)
