"""The same SVM fitted again and again on random halves of its rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kwcore.analysis.trust.resampling import assign_folds, units_of
from kwcore.space.arrays import Floats, Ints, Matrix, dense
from kwcore.space.kernels import Kernel
from kwcore.svm.nodes import Nodes, gram_nodes
from kwcore.svm.objective import Objective
from kwcore.svm.solver import check_size, solve

REFITS = 40
# A kernel matrix of this many rows takes 256 MB. Longer halves are thinned to it, which widens the bands.
MAX_REFIT_ROWS = 4000


def draw_halves(rows: Matrix, strata: Floats, seed: int, groups: Ints | None = None) -> list[Ints]:
    """Random halves, each with half of every class."""
    random, (units, unit_strata) = np.random.default_rng(seed), units_of(rows, strata, groups)
    halves = []
    for _ in range(REFITS):
        half = np.flatnonzero(assign_folds(unit_strata, 2, random)[units] == 0)
        if len(half) > MAX_REFIT_ROWS:
            members = [half[strata[half] == stratum] for stratum in np.unique(strata)]
            sizes = [max(1, len(own) * (MAX_REFIT_ROWS - 1) // len(half)) for own in members]
            drawn = [
                random.choice(own, size, replace=False) for own, size in zip(members, sizes, strict=True)
            ]
            half = np.sort(np.concatenate(drawn))
        halves.append(half)
    return halves


def refit_coefficients(
    rows: Matrix,
    curves: Matrix | None,
    targets: Floats,
    kernel: Kernel,
    objective: Objective,
    halves: list[Ints],
) -> Iterator[Floats]:
    """For each half, every row's coefficient c_i: zero unless it is a support vector there.

    The dot products of `curves`, if given, are added to the kernel.
    """
    check_size(kernel, rows)
    for half, nodes in zip(halves, _nodes(rows, curves, kernel, halves), strict=True):
        # C multiplies a sum over rows, so fewer rows need a larger C to mean the same model.
        own = replace(objective, cost=objective.cost * len(targets) / len(half))
        solution = solve(nodes, targets[half], kernel, own)
        coefficients = np.zeros(len(targets))
        coefficients[half[solution.support]] = dense(solution.dual.coefficients)[0]
        yield coefficients


def _nodes(rows: Matrix, curves: Matrix | None, kernel: Kernel, halves: list[Ints]) -> Iterator[Nodes]:
    def filled(chosen: Ints) -> Nodes:
        some, added = rows[chosen], None if curves is None else curves[chosen]

        def strip(part: slice) -> Floats:
            block = kernel.matrix(some[part], some[: part.stop])
            return block if added is None else block + dense(added[part] @ added[: part.stop].T)

        return gram_nodes(len(chosen), strip)

    if rows.shape[0] <= MAX_REFIT_ROWS:
        whole = filled(np.arange(rows.shape[0]))
        yield from (replace(whole, starts=whole.starts[half]) for half in halves)
    else:
        yield from map(filled, halves)
