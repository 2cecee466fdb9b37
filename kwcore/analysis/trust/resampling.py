"""Which rows the tests use, which of them belong together, and random halves of them."""

from dataclasses import replace

import numpy as np

from kwcore.data.examples import Examples
from kwcore.errors import InputError
from kwcore.model.model import ClassPair
from kwcore.model.settings import pair_positions
from kwcore.space.arrays import Floats, Ints

MIN_ROWS = 20
MIN_IN_CLASS = 5
REFITS = 40
# Longer halves are thinned to this, which widens the bands.
MAX_REFIT_ROWS = 4000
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


def require_rows(examples: Examples) -> None:
    if len(examples) < MIN_ROWS:
        raise InputError(f"There are {len(examples):,} rows, and this test needs {MIN_ROWS}; add rows.")
    for code, label in enumerate(examples.classes):
        if (size := np.count_nonzero(examples.targets == code)) < MIN_IN_CLASS:
            raise InputError(
                f"Class '{label}' has {size:,} of the {len(examples):,} rows used, "
                f"and this test needs {MIN_IN_CLASS}; add rows of it."
            )


def units_of(examples: Examples) -> tuple[Ints, Floats]:
    """For each row the unit that it is drawn with, and for each unit its stratum."""
    strata = examples.targets * bool(examples.classes)
    if examples.units is None or examples.units.numbers is None:
        return np.arange(len(examples)), strata
    _, firsts, units = np.unique(examples.units.numbers, return_index=True, return_inverse=True)
    if len(firsts) < _MIN_GROUPS:
        raise InputError(
            f"The rows form {len(firsts)} groups, and this test needs {_MIN_GROUPS}; "
            "group by a finer column, or use shuffled folds."
        )
    return units, strata[firsts]


def draw_halves(examples: Examples, pair: tuple[int, int] | None, seed: int) -> list[Ints]:
    """Random halves of the units, each with half of every class."""
    random, (units, strata) = np.random.default_rng(seed), units_of(examples)
    # Only positions and targets are needed, and a long table's rows are costly to copy.
    bare, halves = replace(examples, raw=np.zeros((len(examples), 0)), positions=np.arange(len(examples))), []
    for _ in range(REFITS):
        drawn = np.lexsort((random.random(len(strata)), strata))[random.integers(2) :: 2]
        half = bare.take(np.flatnonzero(np.isin(units, drawn))).sample(
            MAX_REFIT_ROWS, int(random.integers(2**31))
        )
        if pair and not np.isin(pair, half.targets).all():
            raise InputError("A class lies in too few groups to be in every half; group by a finer column.")
        halves.append(half.positions)
    return halves
