"""Partial dependence, with the mean over the background moved inside the sum over support vectors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kwcore.model.columns import Columns
from kwcore.model.limits import require_work
from kwcore.model.series.kernel_parts import CACHED_CELLS, column_parts, other_parts
from kwcore.progress import report
from kwcore.space.arrays import Floats, Matrix, batches, dense
from kwcore.space.evaluation import KernelSum
from kwcore.space.kernels import Kernel

_LARGEST_EXPONENT = 600


@dataclass(frozen=True, eq=False)
class Share:
    """Some support vectors against the background. A dependence is the sum of its shares."""

    kernel: Kernel
    coefficients: Floats
    vectors: Floats
    """The features of the chosen columns only."""
    parts: Floats
    """chosen columns × vectors × background rows"""
    total: Floats
    """vectors × background rows: the sum of the parts of all columns, chosen or not."""

    def part_at(self, points: Floats, own: slice) -> Floats:
        """vectors × points, for one column."""
        return np.asarray(
            column_parts(self.kernel, self.vectors[:, own], points, np.array([0, points.shape[1]]))[0]
        )

    def dependence(self, inside: Floats, outside: Floats) -> Floats:
        """Σ_i c_i mean_b K(inside[i, x] + outside[i, b]) for each point x. Leading axes are batches."""
        kernel = self.kernel
        if kernel.is_radial:
            return _weighted(self.coefficients * np.exp(-outside).mean(axis=-1), np.exp(-inside))
        if kernel.last_degree is not None:
            return self._binomial(kernel.last_degree, inside, outside + kernel.offset)
        means = [_mean_tanh(own, others + kernel.offset) for own, others in zip(inside, outside, strict=True)]
        return np.asarray(self.coefficients @ np.array(means))

    def _binomial(self, degree: int, inside: Floats, outside: Floats) -> Floats:
        mean = np.full(outside.shape[-1], 1 / outside.shape[-1])
        moments = [np.ones(outside.shape[:-1]), *(power @ mean for power in _powers(outside, degree))]
        values: Floats = (moments[degree] @ self.coefficients)[..., None]
        for k, power in enumerate(_powers(inside, degree), start=1):
            values = values + _weighted(math.comb(degree, k) * self.coefficients * moments[degree - k], power)
        return values


def shares(
    decision: KernelSum, background: Matrix, columns: Columns, cells_each: int, cells: int, stage: str
) -> Iterator[Share]:
    """All support vectors, in runs of about `cells` numbers at `cells_each` a vector."""
    kernel, features = decision.kernel, columns.features
    count, rows = len(decision.coefficients), dense(background[:, features])
    for run in batches(count, len(rows) + len(features)):
        vectors, coefficients = dense(decision.vectors[run][:, features]), decision.coefficients[run]
        others = other_parts(kernel, decision.vectors[run], background, features)
        for part in batches(len(vectors), cells_each, cells):
            report(run.start + part.start, count, stage)
            parts = column_parts(kernel, vectors[part], rows, columns.edges)
            yield Share(kernel, coefficients[part], vectors[part], parts, others[part] + parts.sum(axis=0))


def pair_dependence(
    decision: KernelSum, background: Matrix, pair: Columns, at_x: Floats, at_y: Floats
) -> tuple[Floats, Floats, Floats]:
    """As `DecisionFunction.pair_dependence` describes it."""
    count, sizes = background.shape[0], (len(at_x), len(at_y), len(at_x) * len(at_y))
    points = sum(sizes) + 3 * count
    work = len(decision.coefficients) * steps_each(decision.kernel, points, count)
    require_work("This pair's surface", work, "use fewer background rows")
    of_x, of_y, of_both = (np.zeros(count + size) for size in sizes)
    for share in shares(decision, background, pair, points, 200_000, "Drawing the pair"):
        rows_x, rows_y = share.parts
        grid_x, grid_y = share.part_at(at_x, pair.own(0)), share.part_at(at_y, pair.own(1))
        grid_both = (grid_y[:, :, None] + grid_x[:, None, :]).reshape(len(grid_x), -1)
        for sums, at_rows, grid in (
            (of_x, rows_x, grid_x),
            (of_y, rows_y, grid_y),
            (of_both, rows_x + rows_y, grid_both),
        ):
            sums += share.dependence(np.hstack([at_rows, grid]), share.total - at_rows)
    return of_x, of_y, of_both


def steps_each(kernel: Kernel, points: int, background_rows: int) -> float:
    """About how many operations one support vector adds to one dependence."""
    if not kernel.is_separable:
        return float(points * background_rows)
    return float((points + background_rows) * (kernel.last_degree or 1))


def _mean_tanh(points: Floats, shifts: Floats) -> Floats:
    """The mean over the shifts of tanh(point + shift), for each point."""
    means, mean = np.zeros(len(points)), np.full(len(shifts), 1 / len(shifts))
    moderate = max(np.abs(points).max(), np.abs(shifts).max()) < _LARGEST_EXPONENT / 2
    for part in batches(len(points), len(shifts), CACHED_CELLS):
        if moderate:
            # tanh(a + b) = 1 − 2 e^−2a / (e^−2a + e^2b), and a division is far quicker than a tanh.
            falling = np.exp(-2 * points[part])
            sums = falling[:, None] + np.exp(2 * shifts)
            means[part] = 1 - 2 * falling * (np.reciprocal(sums, out=sums) @ mean)
        else:
            means[part] = np.tanh(points[part, None] + shifts) @ mean
    return means


def _weighted(weights: Floats, values: Floats) -> Floats:
    return np.asarray((weights[..., None, :] @ values)[..., 0, :])


def _powers(base: Floats, last: int) -> Iterator[Floats]:
    power = base
    yield power
    for _ in range(1, last):
        power = power * base
        yield power
