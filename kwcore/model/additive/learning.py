"""Learning the additive kernel from a table: its bases, its pairs, its strengths, and the target's scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kwcore.model.additive.evidence import Evidence, Output
from kwcore.model.additive.likelihoods import Likelihood, Logistic, LogNormal, Normal, Tweedie
from kwcore.model.additive.selection import Selection
from kwcore.space.additive.bases import Bases, category_bases, number_bases, tamed
from kwcore.space.additive.blocks import FeatureMap
from kwcore.space.additive.links import Link
from kwcore.space.additive.tables import Pair, Tables, shares_of
from kwcore.space.arrays import Floats, Ints, Sparse, seeded_subset

LEARNING_ROWS = 20_000
_BASIS_ROWS = 100_000
# How many functions each stage may add.
_LINES, _SMOOTH, _ROUGH, _SURFACES = 1200, 400, 300, 450
_PAIR_STAGES = 2
_ROUNDS = 4
_ROUGH_GAIN = 0.5
_MOST_OUTPUTS = 10
_MOST_SURFACES = 3000  # over all pairs of classes
_LONG_TAIL = 0.5
_KNOTS = 24
_SCALES = None


@dataclass(frozen=True, eq=False)
class Learned:
    """The kernel, and the fit that its strengths came from. Classes are fitted in log odds."""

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
    shift: float
    """What keeps the target's mean, in the units of the decision values."""

    @property
    def likelihood(self) -> Likelihood:
        return self.outputs[0].likelihood

    @property
    def link(self) -> Link:
        return self.likelihood.link

    @cached_property
    def tables(self) -> list[Tables]:
        """The function of each output."""
        roots = np.repeat(np.sqrt(self.feature_map.strengths), np.diff(self.feature_map.edges))
        return [
            self.feature_map.tables(
                each.likelihood.scale * each.coefficients[1:] / roots,
                each.likelihood.center + each.likelihood.scale * each.coefficients[0] + self.shift,
            )
            for each in self.outputs
        ]

    def covariance(self, column: int, output: int = 0) -> Floats:
        """The posterior covariance of a column's curve, as slots × slots."""
        places, basis = self.feature_map.curve_basis(column)
        spread = self.outputs[output].inverse_root[:, places + 1] @ basis.T
        return np.asarray(self.outputs[output].likelihood.scale ** 2 * (spread.T @ spread))


def learn(
    values: Floats,
    level_counts: Sequence[int],
    targets: Floats,
    class_count: int = 0,
    degree: int = 2,
    units: Ints | None = None,
) -> Learned:
    """Learn the kernel from `values`, in which a column with levels holds their positions.

    Classes are 0 to `class_count` − 1. Rows with the same number in `units` belong together.
    """
    bases = _bases(values, level_counts)
    axes = tuple(own.axis for own in bases)
    rows = _learning_rows(targets, class_count)
    shares = shares_of(axes, values[rows])
    units = None if units is None else np.unique(units[rows], return_inverse=True)[1]
    classes: tuple[int, ...] = ()
    if class_count:
        sizes = np.bincount(targets.astype(np.int64), minlength=class_count)
        classes = (1,) if class_count == 2 else tuple(sorted(np.argsort(-sizes)[:_MOST_OUTPUTS].tolist()))
        evidence, selection = _curves(
            shares, bases, [Logistic(1.0 * (targets[rows] == at)) for at in classes], units
        )
    else:
        evidence, selection = _curves_on_best_scale(shares, bases, tamed(targets)[rows], units)
    most_pairs = _MOST_SURFACES // max(class_count * (class_count - 1) // 2, 1)
    for _ in range(_PAIR_STAGES):
        added = selection.curves(["smooth", "rough", "tails"], _ROUGH, _ROUGH_GAIN)
        added += selection.surfaces(_SURFACES, most_pairs) if degree == 2 else []
        evidence.add(added)
        evidence.settle(_ROUNDS)
        if not added:
            break
    first, shift = evidence.outputs[0], 0.0
    if not class_count:
        decisions = first.likelihood.center + first.likelihood.scale * first.fitted
        shift = first.likelihood.link.shift_for(first.likelihood.targets.mean(), decisions)
    feature_map = FeatureMap(axes, tuple(each.block for each in evidence.candidates), evidence.strengths)
    return Learned(
        feature_map,
        evidence.outputs,
        classes,
        evidence.noise,
        evidence.correlation,
        selection.pair_gains,
        shift,
    )


def _bases(values: Floats, level_counts: Sequence[int]) -> list[Bases]:
    rows = seeded_subset(len(values), _BASIS_ROWS)
    knots = int(np.clip(np.sqrt(len(values)) / 3, _KNOTS, 48))
    return [
        category_bases(values[:, column], count) if count else number_bases(values[rows, column], knots)
        for column, count in enumerate(level_counts)
    ]


def _learning_rows(targets: Floats, class_count: int) -> Ints:
    return seeded_subset(len(targets), LEARNING_ROWS)


def _curves(
    shares: list[Sparse], bases: list[Bases], likelihoods: Sequence[Likelihood], units: Ints | None
) -> tuple[Evidence, Selection]:
    """The first stage: lines, levels, gaps and smooth curves."""
    evidence = Evidence(shares, likelihoods, units)
    selection = Selection(evidence, bases)
    evidence.add(selection.curves(["line", "levels", "gap"], _LINES) + selection.curves(["smooth"], _SMOOTH))
    evidence.settle(_ROUNDS)
    evidence.settle(_ROUNDS)
    return evidence, selection


def _curves_on_best_scale(
    shares: list[Sparse], bases: list[Bases], targets: Floats, units: Ints | None
) -> tuple[Evidence, Selection]:
    """`_curves` of the target, or of its logarithm if that predicts left-out rows better."""
    if _SCALES:
        kind = _SCALES if targets.min() > 0 else Normal
        return _curves(shares, bases, [kind(targets)], units)
    plain = Normal(targets)
    fits = [_curves(shares, bases, [plain], units)]
    skewness = np.mean(((targets - plain.center) / plain.scale) ** 3)
    if targets.min() < 0 or skewness < _LONG_TAIL:
        return fits[0]
    fits.append(
        _curves(shares, bases, [LogNormal(targets) if targets.min() > 0 else Tweedie(targets)], units)
    )
    errors = []
    for evidence, _ in fits:
        likelihood = evidence.outputs[0].likelihood
        decisions = likelihood.center + likelihood.scale * evidence.left_out()
        predictions = likelihood.link.apply(decisions + likelihood.link.shift_for(plain.center, decisions))
        errors.append(((predictions - targets) / plain.scale) ** 2)
    return fits[int(errors[1].mean() < errors[0].mean())]
