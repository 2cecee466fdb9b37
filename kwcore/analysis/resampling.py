"""What the verdict and the stability test share: a class pair's rows, normal scores, and copies."""

from dataclasses import replace

import numpy as np
from scipy import sparse, special

from kwcore.data.examples import Examples
from kwcore.errors import InputError
from kwcore.model.model import ClassPair
from kwcore.model.settings import pair_positions
from kwcore.space.arrays import Floats, Ints, Matrix
from kwcore.space.kernels import RBF

CURVE_KERNEL = RBF(0.25)
_FEWEST_DISTINCT_ROWS = 100
_FEWEST_DISTINCT_IN_CLASS = 10
_MOST_COPIES_SHARE = 0.05
_FEWEST_GROUPS = 10


def chosen_pair(examples: Examples, classes: ClassPair) -> tuple[int, int] | None:
    """Where the negative and the positive class stand; None for regression."""
    if classes is None:
        return (0, 1) if examples.classes else None
    return pair_positions(examples.classes, classes)


def of_pair(examples: Examples, pair: tuple[int, int] | None) -> Examples:
    """The rows of two classes, with the answer 1 for the second."""
    if pair is None:
        return examples
    some = examples.take(np.flatnonzero(np.isin(examples.answers, pair)))
    classes = tuple(examples.classes[position] for position in pair)
    return replace(some, answers=(some.answers == pair[1]).astype(np.float64), classes=classes)


def shortage(examples: Examples, fewest_rows: int, fewest_in_class: int) -> str | None:
    """A sentence on why there are too few rows, if there are."""
    if len(examples) < fewest_rows:
        return f"There are {len(examples):,} rows, and this test needs {fewest_rows}; add rows."
    for code, label in enumerate(examples.classes):
        if (size := np.count_nonzero(examples.answers == code)) < fewest_in_class:
            return (
                f"Class '{label}' has {size:,} of the {len(examples):,} rows used, "
                f"and this test needs {fewest_in_class}; add rows of it."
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
        if len(firsts) < _FEWEST_GROUPS:
            raise InputError(
                f"The rows form {len(firsts)} groups, and this test needs {_FEWEST_GROUPS}; "
                "group by a finer column, or use stratified folds."
            )
        return units, strata[firsts]
    if sparse.issparse(rows):
        rows = rows @ np.random.default_rng(0).normal(size=(rows.shape[1], 2))
    _, firsts, units, copies = np.unique(
        rows, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    smallest = min(np.count_nonzero(strata[firsts] == stratum) for stratum in np.unique(strata))
    if (
        _FEWEST_DISTINCT_ROWS <= len(firsts) < len(rows)
        and smallest >= _FEWEST_DISTINCT_IN_CLASS
        and copies.max() <= _MOST_COPIES_SHARE * len(rows)
    ):
        return units, strata[firsts]
    return np.arange(len(rows)), strata


def dealt(strata: Floats, hands: int, random: np.random.Generator) -> Ints:
    """Deal units out at random, so that each hand gets its share of each stratum."""
    order = np.lexsort((random.random(len(strata)), strata))
    hand = np.empty(len(strata), dtype=np.int64)
    hand[order] = (np.arange(len(strata)) + random.integers(hands)) % hands
    return hand


def strata_of(examples: Examples) -> Floats:
    return examples.answers if examples.classes else np.zeros(len(examples))
