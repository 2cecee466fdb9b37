"""Chances from a single fit: Platt's curve on the values that rows would get if each were left out."""

import numpy as np

from kwcore.model.additive.evidence import MOST_LEVERAGE
from kwcore.model.additive.solving import Intervals
from kwcore.space.additive.blocks import FeatureMap
from kwcore.space.arrays import Floats, seeded_subset
from kwcore.svm.calibration import Calibration

# Beyond these, a row of the commoner class has too little sway on its own value to matter.
_LEFT_OUT_ROWS = 10_000
_FITTED_ROWS = 200_000


def chance_curve(
    feature_map: FeatureMap, values: Floats, counts: Floats, part: Intervals, decisions: Floats, root: Floats
) -> tuple[float, float]:
    """The slope and the offset of the log odds, for a decision with these values on the rows of `part`.

    A row that misses its interval by d, with the leverage h, would miss it by d / (1 − h). Where rows
    `count` for less than 1 each, their whole unit is left out.
    """
    distances, left_out = part.distances(decisions), decisions.copy()
    places = np.searchsorted(part.rows, part.sample(_LEFT_OUT_ROWS).rows)
    places = places[distances[places] != 0]
    rows = part.rows[places]
    spread = feature_map.features(values[rows], with_constant=True) @ root.T
    leverages = 2 * part.costs[places] / counts[rows] * np.einsum("ij,ij->i", spread, spread)
    leverages = np.minimum(leverages, MOST_LEVERAGE)
    left_out[places] += distances[places] * leverages / (1 - leverages)
    some = seeded_subset(len(left_out), _FITTED_ROWS)
    curve = Calibration.fitted(left_out[some, None], part.is_second[some].astype(float), [(0, 1)])
    return float(curve.slopes[0]), float(curve.offsets[0])
