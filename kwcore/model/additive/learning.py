"""Learning the additive kernel from a table: its bases, its pairs, its strengths, and the target's scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kwcore.data.related_rows import Units
from kwcore.model.additive.curves import CurveSelection
from kwcore.model.additive.evidence import Evidence, Output
from kwcore.model.additive.likelihoods import Likelihood, Logistic, LogNormal, Normal, Tweedie
from kwcore.model.additive.pairs import PairSelection
from kwcore.space.additive.bases import Bases, category_bases, number_bases, tamed
from kwcore.space.additive.blocks import FeatureMap
from kwcore.space.additive.links import Link
from kwcore.space.additive.tables import Pair, Tables, shares_of
from kwcore.space.arrays import Floats, Ints, Sparse, seeded_subset

LEARNING_ROWS = 20_000
_BASIS_ROWS = 100_000
# How many functions each stage may add.
_LINES, _SMOOTH, _ROUGH, _SURFACES = 1200, 400, 300, 450
STAGES = 3
_WORTH_A_STAGE = 0.01  # in log evidence a row
_ROUNDS = 4
_ROUGH_GAIN = 0.3
_MOST_OUTPUTS = 10
_MOST_SURFACES = 3000  # over all pairs of classes
_LONG_TAIL = 0.5  # in skewness
_KNOTS = 24, 48


@dataclass(frozen=True, eq=False)
class Learned:
    """The kernel, and the fit that its strengths came from. Classes are fitted in log odds."""

    bases: Sequence[Bases]
    feature_map: FeatureMap
    outputs: Sequence[Output]
    """One for a number or for two classes; else one for each of the commonest classes against the rest."""
    output_classes: tuple[int, ...]
    noise: float
    """The variance of the noise, in the working units of the likelihood."""
    correlation: float
    """Between the residuals of two rows of one unit."""
    pair_gains: dict[Pair, float]
    """The log evidence for each surface when it was chosen."""
    shifts: Sequence[float]
    """For each output, what keeps the target's mean or the class's share, as a decision value."""

    @property
    def likelihood(self) -> Likelihood:
        return self.outputs[0].likelihood

    @property
    def link(self) -> Link:
        return self.likelihood.link

    @cached_property
    def tables(self) -> list[Tables]:
        """The function of each output."""
        return [
            self.feature_map.tables(
                self.weights(output),
                each.likelihood.center + each.likelihood.scale * each.coefficients[0] + self.shifts[output],
            )
            for output, each in enumerate(self.outputs)
        ]

    def weights(self, output: int) -> Floats:
        """w, in the units of the decision values."""
        roots = np.repeat(np.sqrt(self.feature_map.strengths), np.diff(self.feature_map.edges))
        return np.asarray(
            self.outputs[output].likelihood.scale * self.outputs[output].coefficients[1:] / roots
        )

    def covariance(self, column: int) -> Floats:
        """The posterior covariance of a column's curve in the first output, as slots × slots."""
        places, basis = self.feature_map.curve_basis(column)
        spread = self.outputs[0].inverse_root[:, places + 1] @ basis.T
        tails = np.diag(self.bases[column].tail_variances(self.tables[0].curves[column]))
        return np.asarray(self.likelihood.scale**2 * (spread.T @ spread) + tails)


def learn(
    values: Floats,
    level_counts: Sequence[int],
    targets: Floats,
    class_count: int = 0,
    degree: int = 2,
    units: Units | None = None,
    stages: int = STAGES,
) -> Learned:
    """Learn the kernel from `values`, in which a column with levels holds their positions.

    Classes are 0 to `class_count` − 1. `units` says which rows belong together. Each of the `stages`
    adds finer curves and more pairs, the largest first.
    """
    bases = _bases(values, level_counts)
    axes = tuple(own.axis for own in bases)
    rows = _learning_rows(targets, class_count)
    shares = shares_of(axes, values[rows])
    units = (units or Units()).take(rows)
    classes: tuple[int, ...] = ()
    if class_count:
        sizes = np.bincount(targets.astype(np.int64), minlength=class_count)
        classes = (1,) if class_count == 2 else tuple(sorted(np.argsort(-sizes)[:_MOST_OUTPUTS].tolist()))
        evidence, selection = _curves(
            shares, bases, [Logistic(1.0 * (targets[rows] == at)) for at in classes], units
        )
    else:
        evidence, selection = _curves_on_best_scale(shares, bases, tamed(targets)[rows], units)
    pairs = PairSelection(evidence, bases, _MOST_SURFACES // max(class_count * (class_count - 1) // 2, 1))
    for _ in range(stages):
        added = selection.choose(["smooth", "rough", "tails"], _ROUGH, _ROUGH_GAIN)
        added += pairs.choose(_SURFACES) if degree == 2 else []
        if added:
            evidence.add(added)
            evidence.settle(_ROUNDS)
        if sum(each.gain for each in added) < _WORTH_A_STAGE * len(rows):
            break
    if class_count:
        shifts = [
            Logistic(1.0 * (targets == at)).center - own.likelihood.center
            for at, own in zip(classes, evidence.outputs, strict=True)
        ]
    else:
        likelihood = evidence.outputs[0].likelihood
        decisions = likelihood.center + likelihood.scale * evidence.outputs[0].fitted
        shifts = [likelihood.link.shift_for(likelihood.targets.mean(), decisions)]
    feature_map = FeatureMap(axes, tuple(each.block for each in evidence.candidates), evidence.strengths)
    return Learned(
        bases,
        feature_map,
        evidence.outputs,
        classes,
        evidence.noise,
        evidence.correlation,
        pairs.gains,
        shifts,
    )


def _bases(values: Floats, level_counts: Sequence[int]) -> list[Bases]:
    rows = seeded_subset(len(values), _BASIS_ROWS)
    knots = int(np.clip(np.sqrt(len(values)) / 3, *_KNOTS))
    return [
        category_bases(values[:, column], count) if count else number_bases(values[rows, column], knots)
        for column, count in enumerate(level_counts)
    ]


def _learning_rows(targets: Floats, class_count: int) -> Ints:
    """A sample of a long table. The commonest classes give way, so that a rare one keeps its rows.

    A number keeps its two ends, which decide whether it has a logarithm and how high that may go.
    """
    if not class_count or len(targets) <= LEARNING_ROWS:
        return np.union1d(seeded_subset(len(targets), LEARNING_ROWS), [targets.argmin(), targets.argmax()])
    taken, room = [], LEARNING_ROWS
    members = sorted((np.flatnonzero(targets == at) for at in range(class_count)), key=len)
    for done, own in enumerate(members):
        taken.append(own[seeded_subset(len(own), room // (class_count - done))])
        room -= len(taken[-1])
    return np.sort(np.concatenate(taken))


def _curves(
    shares: list[Sparse], bases: list[Bases], likelihoods: Sequence[Likelihood], units: Units
) -> tuple[Evidence, CurveSelection]:
    """The first stage: lines, levels, gaps and smooth curves."""
    evidence = Evidence(shares, likelihoods, units)
    selection = CurveSelection(evidence, bases)
    evidence.add(selection.choose(["line", "levels", "gap"], _LINES) + selection.choose(["smooth"], _SMOOTH))
    evidence.settle(_ROUNDS)
    evidence.settle(_ROUNDS)
    return evidence, selection


def _curves_on_best_scale(
    shares: list[Sparse], bases: list[Bases], targets: Floats, units: Units
) -> tuple[Evidence, CurveSelection]:
    """`_curves` of the target, or of its logarithm if that predicts left-out rows better."""
    plain = Normal(targets)
    fits = [_curves(shares, bases, [plain], units)]
    skewness = np.mean(((targets - plain.center) / plain.scale) ** 3)
    if targets.min() < 0 or skewness < _LONG_TAIL:
        return fits[0]
    fits.append(
        _curves(shares, bases, [LogNormal(targets) if targets.min() > 0 else Tweedie(targets)], units)
    )
    linear, logarithmic = (_left_out_predictions(evidence) / plain.center for evidence, _ in fits)
    # Weighed plainly, the few largest errors would decide alone.
    weights = 1 / (linear + logarithmic)
    gains = weights * ((linear - targets / plain.center) ** 2 - (logarithmic - targets / plain.center) ** 2)
    doubt = gains.std() / np.sqrt(len(gains))
    # Where the tail is very long, Huber's loss would cut into it; so there the logarithm need only be level.
    needed = doubt if skewness < 2 * _LONG_TAIL else -doubt if targets.min() > 0 else 0
    return fits[int(gains.mean() > needed)]


def _left_out_predictions(evidence: Evidence) -> Floats:
    likelihood = evidence.outputs[0].likelihood
    decisions = likelihood.center + likelihood.scale * evidence.left_out()
    return likelihood.link.apply(decisions + likelihood.link.shift_for(likelihood.targets.mean(), decisions))
