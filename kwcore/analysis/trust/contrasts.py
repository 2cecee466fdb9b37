"""An interaction told in four numbers: the target's mean on either side of each of two columns."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from kwcore.analysis.trust.score_tests import without
from kwcore.analysis.trust.variables import MIN_TOGETHER, Variable
from kwcore.space.arrays import Floats, Mask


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
    means: Floats
    """[whether `first` holds, whether `second` holds]: the target's mean, or the positive class's share."""


def contrast_of(first: Variable, second: Variable, pattern: Floats, targets: Floats) -> Contrast | None:
    """The two splits that best follow `pattern`, the interaction as the test saw it.

    None if plain means point the other way, as they may where other columns differ between the four groups.
    """
    known, best, contrast = first.known & second.known, 0.0, None
    for (one, in_one), (other, in_other) in product(_splits(first), _splits(second)):
        cells = (2 * in_one + in_other)[known]
        counts = np.bincount(cells, minlength=4)
        if counts.min() < MIN_TOGETHER:
            continue
        halves = [Variable("", side.astype(np.float64)) for side in (in_one, in_other)]
        corner = without((in_one & in_other)[:, None].astype(np.float64), halves, known.astype(np.float64))[
            known, 0
        ]
        agreement = float(corner @ pattern[known] / np.linalg.norm(corner))
        if abs(agreement) > best:
            best, means = abs(agreement), np.bincount(cells, targets[known]) / counts
            agrees = agreement * (means @ [1, -1, -1, 1]) > 0
            contrast = Contrast(one, other, means.reshape(2, 2)) if agrees else None
    return contrast


def _splits(variable: Variable) -> list[tuple[Split, Mask]]:
    name, values, (distinct, _) = variable.name, variable.values, variable.distinct
    labels = {code: variable.levels[int(code)] if variable.levels else float(code) for code in distinct}
    if len(distinct) == 2:
        both = tuple(labels.values())
        return [(Split(name, "present" if both == (0, 1) else "is", both), values == distinct[1])]
    if variable.levels:
        return [(Split(name, "is", (labels[code],)), values == code) for code in variable.common_levels]
    low, middle, high = np.nanquantile(values, [0.25, 0.5, 0.75], method="inverted_cdf").tolist()
    middle = min(middle, float(distinct[-2]))
    return [
        (Split(name, "above", (middle,)), values > middle),
        (Split(name, "outside", (low, high)), (values < low) | (values > high)),
    ]
