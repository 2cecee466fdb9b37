"""A model of two numeric features, evaluated over their plane."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.data.dataset import Dataset
from kwcore.model.model import ClassPair, Model
from kwcore.space.arrays import Floats, Mask, dense, seeded_subset

GRID_POINTS = 80
MAX_DRAWN_ROWS = 1500


@dataclass(frozen=True, eq=False)
class Boundary:
    names: tuple[str, ...]
    x: Floats
    y: Floats
    values: Floats
    """The decision value at [y, x]."""
    points: Floats
    targets: pd.Series | None
    is_support: Mask


def has_plane(model: Model) -> bool:
    return len(model.features) == 2 and not model.schema.levels


def boundary(model: Model, data: Dataset, classes: ClassPair = None) -> Boundary:
    rows = seeded_subset(len(data), MAX_DRAWN_ROWS)
    points = dense(model.schema.matrix(data.take(rows)))
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    margin = np.where(high > low, 0.15 * (high - low), 1)
    x, y = np.linspace(low - margin, high + margin, GRID_POINTS).T
    plane = pd.DataFrame(np.reshape(np.meshgrid(x, y), (2, -1)).T, columns=list(model.schema.inputs))
    values = model.decision_values(plane, classes).reshape(GRID_POINTS, GRID_POINTS)
    targets = None if data.target is None or model.task == "one-class" else data.table[data.target].iloc[rows]
    support = np.arange(0)
    if model.support is not None and model.solver.has_support_vectors:
        support = model.support[model.decision(classes).support_places]
    return Boundary(model.schema.inputs, x, y, values, points, targets, np.isin(rows, support))
