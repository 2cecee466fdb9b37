"""Whether rows are like those that a model learned from.

A row is unfamiliar if it is farther out than 99.5% of the training rows by any of these measures: its
Mahalanobis distance in the numbers alone, the same in all features, and its distance to the fifth nearest
row. The first two find values that do not go together, and the third finds holes in the data.
Ledoit and Wolf (2004), A well-conditioned estimator for large-dimensional covariance matrices.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from kwcore.space.arrays import Floats, Mask, Matrix, batches, dense, is_sparse, squared_norms

KEPT_ROWS = 4000
MIN_ROWS = 20
_USUAL_SHARE = 0.995
_NEIGHBOURS = 5
# A row that has its neighbours among the first so many is not compared with the others.
_ROUNDS = (0, 64, 192, 448, 1000, 2000, KEPT_ROWS)
_SPACED_ROWS = 1000
_MAX_DENSE_WIDTH = 1000
_ROWS_AT_ONCE = 20_000
_CACHED_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class _Standardiser:
    """Fills gaps, marks them where training rows had any, and puts all features on one scale."""

    fill: Floats
    gappy: Mask
    scale: Floats

    @classmethod
    def of(cls, rows: Floats, indicators: Mask) -> "_Standardiser":
        gaps = np.isnan(rows)
        fill = np.nanmean(np.where(gaps.all(axis=0), 0, rows), axis=0)
        centred = np.where(gaps, 0, rows - fill)
        # By its standard deviation, a rare level would outweigh everything else in a row.
        spread = np.ptp(centred, axis=0)
        scale = np.where(indicators, spread, centred.std(axis=0))
        return cls(fill, gaps.any(axis=0) & ~indicators, np.where(spread > 0, scale, 1))

    def __call__(self, rows: Floats) -> Floats:
        gaps = np.isnan(rows)
        return np.hstack([np.where(gaps, 0, (rows - self.fill) / self.scale), gaps[:, self.gappy]])


@dataclass(frozen=True, eq=False)
class _Ellipsoid:
    features: Mask
    centre: Floats
    whitening: Floats
    limit: float

    @classmethod
    def around(cls, rows: Floats, features: Mask) -> "_Ellipsoid":
        from sklearn.covariance import ledoit_wolf

        own = rows[:, features]
        covariance, shrinkage = ledoit_wolf(own)
        variances, axes = np.linalg.eigh(covariance)
        whitening = axes / np.sqrt(variances.clip(1e-6))
        distances = squared_norms((own - own.mean(axis=0)) @ whitening)
        # A row pulls the ellipsoid toward itself. This is its distance had it been left out.
        distances /= np.maximum(1 - (1 - shrinkage) * distances / len(own), 1e-3)
        return cls(features, own.mean(axis=0), whitening, _limit(distances))

    def excludes(self, rows: Floats) -> Mask:
        return ~(squared_norms((rows[:, self.features] - self.centre) @ self.whitening) <= self.limit)


@dataclass(frozen=True, eq=False)
class Familiarity:
    """What the training rows are like. All rows are as the model prepares them."""

    standardiser: _Standardiser | None
    """None for sparse or very wide rows, which are judged by their neighbours alone."""
    ellipsoids: tuple[_Ellipsoid, ...]
    rows: Matrix
    reach: float
    """The squared distance within which a familiar row has its neighbours."""

    @classmethod
    def of(cls, rows: Matrix, indicators: Mask) -> "Familiarity":
        """`indicators` marks the features that stand for levels."""
        standardiser, ellipsoids = None, []
        if not is_sparse(rows) and rows.shape[1] <= _MAX_DENSE_WIDTH:
            standardiser = _Standardiser.of(rows, indicators)
            rows = standardiser(rows)
            numbers = np.pad(~indicators, (0, rows.shape[1] - len(indicators)))
            views = [np.ones_like(numbers), *([numbers] if 0 < numbers.sum() < len(numbers) else [])]
            ellipsoids = [_Ellipsoid.around(rows, features) for features in views]
        elif not is_sparse(rows):
            rows = np.nan_to_num(rows)
        rows = rows[np.random.default_rng(0).permutation(rows.shape[0])]
        # Each row is its own nearest, so the fifth other one stands in place five.
        distances = [
            np.partition(_distances(rows[part], rows), _NEIGHBOURS, axis=1)[:, _NEIGHBOURS]
            for part in batches(rows.shape[0], rows.shape[0])
        ]
        return cls(standardiser, tuple(ellipsoids), rows, _limit(np.concatenate(distances)))

    def unfamiliar(self, scaled: Matrix) -> Mask:
        found = np.zeros(scaled.shape[0], dtype=bool)
        with np.errstate(over="ignore", invalid="ignore"):
            for part in batches(len(found), 1, _ROWS_AT_ONCE):
                found[part] = self._unfamiliar(scaled[part])
        return found

    def remoteness(self, scaled: Matrix) -> Floats:
        """The distance to the nearest training row, where 1 is the median among those rows themselves."""
        rows = self._standardised(scaled)
        nearest = np.zeros(rows.shape[0])
        for part in batches(len(nearest), self.rows.shape[0]):
            nearest[part] = _distances(rows[part], self.rows).min(axis=1)
        return np.asarray(np.sqrt(nearest.clip(0) / self._spacing))

    @cached_property
    def _spacing(self) -> float:
        """Squared. A row's copies are not its neighbours."""
        distances = _distances(self.rows[:_SPACED_ROWS], self.rows)
        nearest = np.where(distances > 1e-9, distances, distances.max() + 1e-9).min(axis=1)
        return float(np.median(nearest))

    def _standardised(self, rows: Matrix) -> Matrix:
        if self.standardiser is not None:
            return self.standardiser(dense(rows))
        return rows if is_sparse(rows) else np.nan_to_num(rows)

    def _unfamiliar(self, rows: Matrix) -> Mask:
        rows = self._standardised(rows)
        found = self._are_lonely(rows)
        for ellipsoid in self.ellipsoids:
            found |= ellipsoid.excludes(dense(rows))
        return found

    def _are_lonely(self, rows: Matrix) -> Mask:
        neighbours = np.zeros(rows.shape[0], dtype=np.int64)
        # |x − y|² ≤ reach, with what is known of x on one side.
        least = (squared_norms(rows) - self.reach) / 2
        for others in (
            self.rows[first:last] for first, last in pairwise(_ROUNDS) if first < self.rows.shape[0]
        ):
            lonely, halves = np.flatnonzero(neighbours < _NEIGHBOURS), squared_norms(others) / 2
            for part in batches(len(lonely), others.shape[0], _CACHED_CELLS):
                closeness = dense(rows[own := lonely[part]] @ others.T)
                closeness -= halves
                neighbours[own] += np.count_nonzero(closeness >= least[own, None], axis=1)
        return neighbours < _NEIGHBOURS


def _distances(rows: Matrix, others: Matrix) -> Floats:
    """Squared, as rows × others."""
    distances = -2 * dense(rows @ others.T)
    distances += squared_norms(others)
    distances += squared_norms(rows)[:, None]
    return distances


def _limit(distances: Floats) -> float:
    """With room for rounding, since many rows may lie at exactly that distance."""
    return float(np.quantile(distances, _USUAL_SHARE, method="weibull")) * (1 + 1e-9) + 1e-9
