"""What the verdict and the stability test share: a class pair's rows, normal scores, and copies."""

from dataclasses import replace

import numpy as np
from scipy import special

from kwcore.data.examples import Examples
from kwcore.errors import InputError
from kwcore.model.model import ClassPair
from kwcore.model.settings import pair_positions
from kwcore.space.arrays import Floats, Ints, Matrix, is_sparse
from kwcore.space.kernels import RBF

CURVE_KERNEL = RBF(0.25)
_MIN_DISTINCT_ROWS = 100
_MIN_DISTINCT_IN_CLASS = 10
_MAX_COPIES_SHARE = 0.05
_MIN_GROUPS = 10


def chosen_pair(examples: Examples, classes: ClassPair) -> tuple[int, int] | None:
    """Where the negative and the positive class stand; None for regression."""
    if classes is None:
        return (0, 1) if examples.classes else None
    return pair_positions(examples.classes, classes)


def of_pair(examples: Examples, pair: tuple[int, int] | None) -> Examples:
    """The rows of two classes, with the target 1 for the second."""
    if pair is None:
        return examples
    some = examples.take(np.flatnonzero(np.isin(examples.targets, pair)))
    classes = tuple(examples.classes[position] for position in pair)
    return replace(some, targets=(some.targets == pair[1]).astype(np.float64), classes=classes)


def shortage(examples: Examples, min_rows: int, min_in_class: int) -> str | None:
    """A sentence on why there are too few rows, if there are."""
    if len(examples) < min_rows:
        return f"There are {len(examples):,} rows, and this test needs {min_rows}; add rows."
    for code, label in enumerate(examples.classes):
        if (size := np.count_nonzero(examples.targets == code)) < min_in_class:
            return (
                f"Class '{label}' has {size:,} of the {len(examples):,} rows used, "
                f"and this test needs {min_in_class}; add rows of it."
            )
    return None


def normal_scores(values: Floats, repeats: Floats | None = None) -> Floats:
    """The normal quantile of each value's rank, if it occurs `repeats` times. Equal values share a rank."""
    inverse = np.unique(values, return_inverse=True)[1]
    counts = np.bincount(inverse, repeats)
    return np.asarray(special.ndtri((np.cumsum(counts) - counts / 2) / counts.sum())[inverse])


def curve_map(scores: Floats, degree: int) -> Floats:
    """F such that F Fᵀ is CURVE_KERNEL between the scores, with its series cut at `degree`."""
    powers = np.vander(scores, degree + 1, increasing=True)
    return powers * np.sqrt(CURVE_KERNEL.series(degree)) * CURVE_KERNEL.envelope(scores[:, None])[:, None]


def units_of(rows: Matrix, strata: Floats, groups: Ints | None = None) -> tuple[Ints, Floats]:
    """For each row the unit that it is drawn with, and for each unit its stratum.

    Given `groups` are the units. Otherwise copies of a row are one, or a model would be tested on rows that
    it has seen; but where rows are equal only because the columns have few values, each is its own unit.
    """
    if groups is not None:
        _, firsts, units = np.unique(groups, return_index=True, return_inverse=True)
        if len(firsts) < _MIN_GROUPS:
            raise InputError(
                f"The rows form {len(firsts)} groups, and this test needs {_MIN_GROUPS}; "
                "group by a finer column, or use stratified folds."
            )
        return units, strata[firsts]
    if is_sparse(rows):
        rows = rows @ np.random.default_rng(0).normal(size=(rows.shape[1], 2))
    _, firsts, units, copies = np.unique(
        rows, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    smallest = min(np.count_nonzero(strata[firsts] == stratum) for stratum in np.unique(strata))
    if (
        _MIN_DISTINCT_ROWS <= len(firsts) < len(rows)
        and smallest >= _MIN_DISTINCT_IN_CLASS
        and copies.max() <= _MAX_COPIES_SHARE * len(rows)
    ):
        return units, strata[firsts]
    return np.arange(len(rows)), strata


def assign_folds(strata: Floats, folds: int, random: np.random.Generator) -> Ints:
    """Deal units out at random, so that each fold gets its share of each stratum."""
    order = np.lexsort((random.random(len(strata)), strata))
    fold = np.empty(len(strata), dtype=np.int64)
    fold[order] = (np.arange(len(strata)) + random.integers(folds)) % folds
    return fold


def strata_of(examples: Examples) -> Floats:
    return examples.targets if examples.classes else np.zeros(len(examples))
