"""An interaction told in four numbers: the target's mean on either side of each of two columns."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from kwcore.analysis.trust.variables import MIN_TOGETHER, Variable
from kwcore.space.arrays import Floats, Ints, Mask, rounded


@dataclass(frozen=True)
class Split:
    """A condition: a column is `present` (1, not 0), `is` a level, or lies `above` or `outside` numbers."""

    column: str
    kind: Literal["present", "is", "above", "outside"]
    bounds: tuple[str | float, ...]
    """For a column of two values, both: the one that meets the condition comes last."""


@dataclass(frozen=True, eq=False)
class Contrast:
    first: Split
    second: Split
    changes: Floats
    """What meeting `first` does to the target: where `second` is not met, and where it is."""
    means: Floats | None
    """[whether `first` is met, whether `second` is]: the target's mean, or the positive class's share.

    None if these tell another story than the tests, since other columns differ between the four groups.
    """


def contrast_of(
    first: Variable, second: Variable, pattern: Floats, own_effect: Floats, targets: Floats
) -> Contrast | None:
    """By the splits that best follow `pattern`, the interaction; None if all leave a group nearly empty.

    `own_effect` is that of `first`, for each row, with all other columns held equal.
    """
    known, candidates = first.known & second.known, []
    for (one, in_one), (other, in_other) in product(_splits(first), _splits(second)):
        cells = (2 * in_one + in_other)[known]
        if (counts := np.bincount(cells, minlength=4)).min() >= MIN_TOGETHER:
            gap = _means(cells, pattern[known]).ravel() @ [1, -1, -1, 1]
            candidates.append((abs(gap) / np.sqrt(np.sum(1 / counts)), one, other, cells))
    if not candidates:
        return None
    _, one, other, cells = max(candidates, key=lambda candidate: candidate[0])
    means, is_met = _means(cells, targets[known]), cells >= 2
    own = own_effect[known][is_met].mean() - own_effect[known][~is_met].mean()
    seen, adjusted = np.diff(means, axis=0)[0], own + np.diff(_means(cells, pattern[known]), axis=0)[0]
    same_gap, same_way = np.diff(seen) * np.diff(adjusted) > 0, seen.sum() * adjusted.sum() > 0
    if same_gap and (same_way or (is_reversal(seen) and is_reversal(adjusted))):
        return Contrast(one, other, seen, means)
    return Contrast(one, other, adjusted, None)


def is_reversal(changes: Floats) -> bool:
    """A change that is small beside the other may owe its sign to chance."""
    return bool(changes.prod() < -0.25 * np.abs(changes).max() ** 2)


def _means(cells: Ints, values: Floats) -> Floats:
    return (np.bincount(cells, values) / np.bincount(cells)).reshape(2, 2)


def _splits(variable: Variable) -> list[tuple[Split, Mask]]:
    name, values, (distinct, _) = variable.name, variable.values, variable.distinct
    labels = {code: variable.levels[int(code)] if variable.levels else float(code) for code in distinct}
    if len(distinct) == 2:
        both = tuple(labels.values())
        return [(Split(name, "present" if both == (0, 1) else "is", both), values == distinct[1])]
    if variable.levels:
        return [(Split(name, "is", (labels[code],)), values == code) for code in variable.common_levels]
    low, middle, high = np.nanquantile(values, [0.25, 0.5, 0.75], method="inverted_cdf")
    # Round bounds read better, and quote no row's own value.
    low, middle, high = rounded([low, min(middle, distinct[-2]), high]).tolist()
    splits = [(Split(name, "above", (middle,)), values > middle)]
    if distinct[0] < low and high < distinct[-1]:
        splits.append((Split(name, "outside", (low, high)), (values < low) | (values > high)))
    return splits
