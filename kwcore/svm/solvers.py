"""The solvers behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy import sparse

from kwcore.errors import InputError
from kwcore.space.arrays import Floats, Matrix, side_by_side, squared_norms
from kwcore.space.kernels import Kernel
from kwcore.svm.dual import Solution
from kwcore.svm.landmarks import RunTasks, solve_on_landmarks
from kwcore.svm.libsvm_call import solve, solve_hard_margin
from kwcore.svm.nodes import MAX_GRAM_ROWS, Nodes, feature_nodes
from kwcore.svm.objective import Objective
from kwcore.svm.sparse_terms import solve_on_terms


@dataclass(frozen=True)
class Means:
    """What a solver may use beside its problem."""

    nodes: Callable[[bool], Nodes]
    """The rows in LIBSVM's layout, which fits may share. True asks for a kernel matrix."""
    run: RunTasks
    announce: bool
    """Whether to report the progress of this one fit."""


class Solver(ABC):
    name: ClassVar[str]
    """The value of the option `solver`."""
    label: ClassVar[str]
    losses: ClassVar[tuple[str, ...]] = ("hinge", "squared")
    vector_name: ClassVar[str] = "support vector"
    has_support_vectors: ClassVar[bool] = True
    """Whether the model's vectors are the rows behind its weights."""
    works_in_parts: ClassVar[bool] = False
    """Whether it hands parts of one fit to `Means.run`."""
    is_quadratic: ClassVar[bool] = False
    """Whether its time grows with the square of the rows."""

    @abstractmethod
    def solve(
        self, rows: Matrix, targets: Floats, kernel: Kernel, objective: Objective, means: Means
    ) -> Solution:
        """Class targets are 0 to k − 1, and every class must occur."""


class Libsvm(Solver):
    name, label = "libsvm", "LIBSVM"
    is_quadratic = True

    def solve(
        self, rows: Matrix, targets: Floats, kernel: Kernel, objective: Objective, means: Means
    ) -> Solution:
        is_squared = objective.loss == "squared"
        if not is_squared or len(targets) <= MAX_GRAM_ROWS:
            return solve(means.nodes(is_squared), targets, kernel, objective, means.announce)
        lengths, factor = _private_features(rows, kernel, 0.5 / objective.costs(targets))
        nodes = feature_nodes(side_by_side([rows, sparse.diags_array(lengths)]))
        solution = solve_hard_margin(nodes, targets, kernel, objective, means.announce)
        return replace(
            solution, dual=replace(solution.dual, coefficients=solution.dual.coefficients * factor)
        )


class Landmarks(Solver):
    name, label = "landmarks", "Landmarks"
    losses = ("squared",)
    vector_name = "landmark"
    has_support_vectors = False
    works_in_parts = True

    def solve(
        self, rows: Matrix, targets: Floats, kernel: Kernel, objective: Objective, means: Means
    ) -> Solution:
        return solve_on_landmarks(rows, targets, kernel, objective, means.run, means.announce)


class Liblinear(Solver):
    name, label = "liblinear", "LIBLINEAR"
    losses = ("squared",)

    def solve(
        self, rows: Matrix, targets: Floats, kernel: Kernel, objective: Objective, means: Means
    ) -> Solution:
        return solve_on_terms(rows, targets, kernel, objective)


LIBSVM, LANDMARKS, LIBLINEAR = Libsvm(), Landmarks(), Liblinear()
SOLVERS = {solver.name: solver for solver in (LIBSVM, LANDMARKS, LIBLINEAR)}


def _private_features(rows: Matrix, kernel: Kernel, amounts: Floats) -> tuple[Floats, float]:
    """For each row, the value of a feature that no other row has; and the factor that goes with them.

    With those features, the kernel is that factor times the plain one with `amounts` on its diagonal.
    So LIBSVM takes the squared loss on more rows than a kernel matrix can hold.
    """
    if kernel.is_radial and np.ptp(amounts) == 0:
        return np.sqrt(np.log1p(amounts) / (2 * kernel.gamma_value)), 1 / (1 + float(amounts[0]))
    if kernel.last_degree is None or not kernel.has_norm:
        raise InputError(
            f"With this kernel and these class weights, LIBSVM takes the squared loss on at most "
            f"{MAX_GRAM_ROWS:,} rows, and there are {len(amounts):,}. "
            "Use the hinge loss, a sample, or RBF on landmarks."
        )
    base = kernel.gamma_value * squared_norms(rows) + kernel.offset
    raised = (base**kernel.last_degree + amounts) ** (1 / kernel.last_degree)
    return np.sqrt(np.maximum(raised - base, 0) / kernel.gamma_value), 1.0
