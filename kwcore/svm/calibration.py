"""From decision values to chances, by the rules of `svm-predict -b 1`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import expit, logit

from kwcore.space.arrays import Floats, Mask, batches
from kwcore.svm.dual import pair_order

# The share of a regression's errors that its range holds. LIBSVM stores the scale of a Laplace
# distribution of errors instead, and that share of it lies within LAPLACE_REACH scales of zero.
RANGE_SHARE = 0.9
LAPLACE_REACH = -math.log(1 - RANGE_SHARE)

# LIBSVM's own limits, kept so that an imported model gives the same digits here as there.
_LEAST_CHANCE = 1e-7
_COUPLING_TOLERANCE = 0.005
_MAX_STEPS = 100


@dataclass(frozen=True, eq=False)
class Calibration:
    """Between the two classes of a decision f, the second has the log odds slope × f + offset."""

    slopes: Floats
    offsets: Floats

    @classmethod
    def fitted(cls, decisions: Floats, targets: Floats, pairs: Sequence[tuple[int, int]]) -> "Calibration":
        """Platt's curve for each pair (Lin, Lin and Weng 2007). Decision values that are NaN are skipped."""
        curves = []
        for values, (a, b) in zip(decisions.T, pairs, strict=True):
            rows = ((targets == a) | (targets == b)) & ~np.isnan(values)
            curves.append(_platt(values[rows], targets[rows] == b))
        return cls(*np.array(curves).T)

    @classmethod
    def from_libsvm(cls, prob_a: Floats, prob_b: Floats, labels: Sequence[int]) -> "Calibration":
        decisions, signs = np.array(pair_order(labels)).T
        places = np.argsort(decisions)
        return cls(-prob_a[places], (-signs * prob_b)[places])

    def to_libsvm(self, labels: Sequence[int]) -> tuple[Floats, Floats]:
        """probA and probB."""
        decisions, signs = np.array(pair_order(labels)).T
        return -self.slopes[decisions], -signs * self.offsets[decisions]

    def chances(self, decisions: Floats, labels: Sequence[int]) -> Floats:
        """rows × classes, from rows × decisions. `labels` is LIBSVM's order of the classes."""
        second = expit(decisions * self.slopes + self.offsets).clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
        if len(labels) == 2:
            return np.column_stack([1 - second, second])
        chances = np.zeros((len(decisions), len(labels)))
        for part in batches(len(decisions), len(labels) ** 2):
            chances[part] = _coupled(second[part], labels)
        return chances


def _platt(values: Floats, positive: Mask) -> tuple[float, float]:
    """Slope and offset, by Newton's method. Smoothed targets keep a small sample from claiming certainty."""
    ones, zeros = int(positive.sum()), int((~positive).sum())
    targets = np.where(positive, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    flat = float(logit(targets.mean())) if len(values) else 0.0
    if not len(values) or values.min() == values.max():
        return 0.0, flat
    center, scale = values.mean(), values.std()
    design = np.column_stack([(values - center) / scale, np.ones(len(values))])

    def loss(curve: Floats) -> float:
        odds = design @ curve
        return float(np.sum(np.logaddexp(0, odds) - targets * odds))

    curve = np.array([0.0, flat])
    for _ in range(_MAX_STEPS):
        chances = expit(design @ curve)
        curvature = design.T * (chances * (1 - chances)) @ design + 1e-12 * np.eye(2)
        step, before = np.linalg.solve(curvature, design.T @ (targets - chances)), loss(curve)
        while loss(curve + step) > before:
            step /= 2
        curve += step
        if np.abs(step).max() < 1e-7:
            break
    if curve[0] <= 0:
        return 0.0, flat  # no better than guessing; a falling curve would turn every reason round
    return curve[0] / scale, curve[1] - curve[0] * center / scale


def _coupled(second: Floats, labels: Sequence[int]) -> Floats:
    """The chances p that minimise pᵀQp (method 2 of Wu, Lin and Weng 2004), one class at a time."""
    count = len(labels)
    a, b = np.array(list(combinations(range(count), 2))).T
    wins = np.zeros((len(second), count, count))
    wins[:, a, b], wins[:, b, a] = 1 - second, second
    q = -wins * wins.transpose(0, 2, 1)
    q[:, range(count), range(count)] = (wins**2).sum(axis=1)
    chances, rows = np.full((len(second), count), 1 / count), np.arange(len(second))
    for _ in range(_MAX_STEPS):
        p = chances[rows]
        slopes = np.einsum("rij,rj->ri", q, p)
        errors = np.abs(slopes - (p * slopes).sum(axis=1, keepdims=True)).max(axis=1)
        if not (moving := errors >= _COUPLING_TOLERANCE / count).any():
            break
        rows, q, p, slopes = rows[moving], q[moving], p[moving], slopes[moving]
        for label in labels:
            step = ((p * slopes).sum(axis=1) - slopes[:, label]) / q[:, label, label]
            p[:, label] += step
            p, slopes = p / (1 + step[:, None]), (slopes + step[:, None] * q[:, label]) / (1 + step[:, None])
        chances[rows] = p
    return chances
