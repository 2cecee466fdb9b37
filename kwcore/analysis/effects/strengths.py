"""How much each pair of columns does beyond its two columns alone."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from kwcore.analysis.effects.columns import (
    Columns,
    choose_columns,
    require_background,
    require_finite,
    require_work,
)
from kwcore.analysis.effects.dependence import Share, shares, steps_each
from kwcore.analysis.effects.kernel_parts import CACHED_CELLS
from kwcore.data.columns.schema import Rows
from kwcore.display import shows_progress
from kwcore.errors import InputError
from kwcore.model.model import ClassPair, Decision, Model
from kwcore.progress import report
from kwcore.space.arrays import Floats, Matrix, batches, dense

MAX_COLUMNS = 1000
MAX_STEPS = 1e11
MAX_PAIR_CELLS = 5e7
_REMEDY = "name fewer columns, or use fewer background rows"
_STAGE = "Measuring the pairs"


@shows_progress
def pair_strengths(
    model: Model, background: Rows, classes: ClassPair = None, *, columns: Sequence[str] | None = None
) -> pd.DataFrame:
    """How far each two columns move the decision value beyond what each does alone.

    With PD the partial dependence, it is the standard deviation over the background of PD_jl − PD_j − PD_l:
    the root of the numerator of H² in Friedman and Popescu (2008), "Predictive learning via rule ensembles".

    Parameters
    ----------
    model : what `train`, `read_model` or `from_sklearn` gives; not sigmoid
    background : rows in raw units; 100 to 200 are enough
    classes : (negative, positive); by default the first two
    columns : limits the pairs; each stays exact

    Returns
    -------
    DataFrame, square and symmetric, with the columns' names on both axes

    Examples
    --------
    >>> data = kwcore.read_data("planted.csv")
    >>> kwcore.pair_strengths(kwcore.train(data), data)["heat"].idxmax()
    'pressure'
    """
    if not model.kernel.is_separable:
        raise InputError(
            "The sigmoid kernel has no shortcut to the strengths of all pairs; open one pair instead."
        )
    model, scaled = model.prepare(background)
    decision, chosen = model.decision(classes), _at_most(choose_columns(model.schema, columns))
    require_background(scaled)
    strengths = np.zeros((len(chosen), len(chosen)))
    if len(chosen) > 1 and model.kernel.last_degree != 1:
        measure = _quadratic_strengths if model.kernel.last_degree == 2 else _strengths
        with np.errstate(over="ignore", invalid="ignore"):
            strengths[np.triu_indices(len(chosen), 1)] = require_finite(measure(decision, scaled, chosen))
    matrix = pd.DataFrame(strengths + strengths.T, index=chosen.names, columns=chosen.names)
    matrix.attrs["measure"] = "strength"
    return matrix


def strengths_and_shares(
    model: Model, background: Rows, classes: ClassPair, pairs: Sequence[tuple[str, str]]
) -> tuple[Floats, Floats]:
    """Each pair's strength, and that as a share of the spread of the decision values."""
    matrix = pair_strengths(model, background, classes, columns=[name for pair in pairs for name in pair])
    strengths = np.array([matrix.loc[pair] for pair in pairs])
    return strengths, strengths / (model.decision_values(background, classes).std() or 1)


def _at_most(chosen: Columns) -> Columns:
    if len(chosen) > MAX_COLUMNS:
        raise InputError(
            f"{len(chosen):,} columns are past the limit of {MAX_COLUMNS:,}; name fewer columns."
        )
    return chosen


def _strengths(decision: Decision, background: Matrix, chosen: Columns) -> Floats:
    count, pair_count = background.shape[0], math.comb(len(chosen), 2)
    what = f"The strengths of {pair_count:,} pairs"
    work = pair_count * len(decision.coefficients) * steps_each(decision.kernel, count, count)
    require_work(what, work, MAX_STEPS, _REMEDY)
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


def _quadratic_strengths(decision: Decision, background: Matrix, chosen: Columns) -> Floats:
    """At degree 2, a pair's interaction is its coefficients times the products of its centred features."""
    rows = dense(background[:, chosen.features])
    work = float(rows.shape[1]) ** 2 * len(rows)
    require_work(f"The strengths of {len(chosen):,} columns", work, MAX_STEPS, _REMEDY)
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
