"""The strengths of all pairs of columns in a kernel's sum."""

import math

import numpy as np

from kwcore.errors import InputError
from kwcore.model.columns import Columns
from kwcore.model.limits import require_work
from kwcore.model.series.dependence import Share, shares, steps_each
from kwcore.model.series.kernel_parts import CACHED_CELLS
from kwcore.progress import report
from kwcore.space.arrays import Floats, Matrix, batches, dense
from kwcore.space.evaluation import KernelSum

MAX_PAIR_CELLS = 5e7
_REMEDY = "name fewer columns, or use fewer background rows"
_STAGE = "Measuring the pairs"


def summed_strengths(decision: KernelSum, background: Matrix, chosen: Columns) -> Floats:
    count, pair_count = background.shape[0], math.comb(len(chosen), 2)
    what = f"The strengths of {pair_count:,} pairs"
    work = pair_count * len(decision.coefficients) * steps_each(decision.kernel, count, count)
    require_work(what, work, _REMEDY)
    if pair_count * count > MAX_PAIR_CELLS:
        raise InputError(
            f"{what} on {count:,} background rows need {pair_count * count:,} values, "
            f"and the limit is {MAX_PAIR_CELLS:,.0f}; {_REMEDY}."
        )
    joint, single = np.zeros((pair_count, count)), np.zeros((len(chosen), count))
    # joint_of[j] is a view of the pairs of column j with each later column.
    joint_of = np.split(joint, np.cumsum(np.arange(len(chosen) - 1, 1, -1)))
    add = _add_rbf if decision.kernel.is_radial else _add_polynomial
    cells = max(2 * CACHED_CELLS, 8 * len(chosen) * count)
    for share in shares(decision, background, chosen, len(chosen) * count, cells, _STAGE):
        add(share, single, joint_of)
    for first, pairs in enumerate(joint_of):
        pairs -= single[first]
        pairs -= single[first + 1 :]
    return np.asarray(joint.std(axis=1))


def _add_rbf(share: Share, single: Floats, joint_of: list[Floats]) -> None:
    factors = np.exp(-share.parts)
    inverses = (1 / factors).transpose(1, 0, 2)
    whole = np.exp(-share.total) * (share.coefficients[:, None] / share.total.shape[1])
    without_one = inverses * whole[:, None, :]
    # One matrix product a vector gives the background's mean factor outside every pair.
    without_two = without_one @ inverses.transpose(0, 2, 1)
    single += np.einsum("ij,jib->jb", without_one.sum(axis=2), factors)
    for first, pairs in enumerate(joint_of):
        weights = np.ascontiguousarray(without_two[:, first, first + 1 :].T)
        pairs += (weights[:, None, :] @ (factors[first + 1 :] * factors[first]))[:, 0]


def _add_polynomial(share: Share, single: Floats, joint_of: list[Floats]) -> None:
    single += share.dependence(share.parts, share.total - share.parts)
    for first, pairs in enumerate(joint_of):
        later = share.parts[first + 1 :]
        for part in batches(len(later), share.total.size, CACHED_CELLS // 2):
            inside = later[part] + share.parts[first]
            pairs[part] += share.dependence(inside, share.total - inside)


def quadratic_strengths(decision: KernelSum, background: Matrix, chosen: Columns) -> Floats:
    """At degree 2, a pair's interaction is its coefficients times the products of its centred features."""
    rows = dense(background[:, chosen.features])
    work = float(rows.shape[1]) ** 2 * len(rows)
    require_work(f"The strengths of {len(chosen):,} columns", work, _REMEDY)
    vectors = decision.vectors[:, chosen.features]
    coefficients = 2 * decision.kernel.gamma_value**2 * dense((vectors.T * decision.coefficients) @ vectors)
    rows = rows - rows.mean(axis=0)
    strengths = []
    for first in range(len(chosen) - 1):
        report(first, len(chosen), _STAGE)
        own, start = chosen.own(first), chosen.edges[first + 1]
        products = (rows[:, own] @ coefficients[own, start:]) * rows[:, start:]
        strengths.append(np.add.reduceat(products, chosen.edges[first + 1 : -1] - start, axis=1).std(axis=0))
    return np.concatenate(strengths)
