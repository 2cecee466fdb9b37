"""The one way to fit. Training, a fold, a sweep's cell, a refit and a time estimate all come here."""

import threading
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from kwcore.data.columns.scaler import Scaler, learn_scaler
from kwcore.data.columns.scaling import Scaling
from kwcore.data.examples import Examples
from kwcore.model.additive.fitting import fit_additive, learn_from
from kwcore.model.additive.learning import STAGES, Learned
from kwcore.model.model import Model
from kwcore.model.series.decision import SeriesDecisions
from kwcore.model.settings import Settings
from kwcore.space.arrays import Floats, Ints, Matrix, seeded_subset
from kwcore.space.kernels import Additive, Kernel
from kwcore.svm.dual import Solution
from kwcore.svm.landmarks import RunTasks, in_turn
from kwcore.svm.libsvm_call import check_size
from kwcore.svm.nodes import Nodes, feature_nodes, kernel_nodes, matrix_pays, pairwise_nodes
from kwcore.svm.solvers import Means

# With the kernel matrix and its source, about 700 MB.
MAX_SHARED_ROWS = 5000
REFERENCE_ROWS = 20_000


def fit(
    examples: Examples,
    kernel: Kernel,
    settings: Settings,
    shared: "FitCache | None" = None,
    announce: bool = False,
    run: RunTasks = in_turn,
) -> Model:
    """Prepare the rows and train, both from `examples` alone.

    `announce` reports the solver's progress, and `run` takes the parts of a fit on landmarks.
    """
    shared = shared or FitCache(matrix=None)
    if isinstance(kernel, Additive):
        examples = examples.without_empty_classes()
        kept = reference_rows(len(examples), kernel, settings)
        return fit_additive(examples, kernel, settings, shared.learned(examples, kernel), kept, announce, run)
    problem = shared.problem(examples, settings)
    kernel = problem.resolved(kernel)
    check_size(kernel, problem.scaled)
    solution = shared.solution(problem, kernel, settings, announce, run)
    return problem.model(solution, kernel, settings)


@dataclass(frozen=True, eq=False)
class Problem:
    """Examples made ready for the solver."""

    examples: Examples
    scaler: Scaler
    scaled: Matrix
    target_center: float
    target_scale: float

    def solve(self, kernel: Kernel, settings: Settings, means: Means) -> Solution:
        """The solution, in the target's own units."""
        objective = settings.objective(self.examples.targets, self.examples.classes, kernel)
        targets = (self.examples.targets - self.target_center) / self.target_scale
        solution = settings.chosen_solver.solve(self.scaled, targets, kernel, objective, means)
        return replace(solution, dual=solution.dual.in_units(self.target_center, self.target_scale))

    def resolved(self, kernel: Kernel) -> Kernel:
        """Among thousands of rare inputs, 1 / features would flatten the kernel."""
        return (kernel.for_sparse_rows() if self.examples.schema.has_rare_inputs else kernel).resolved(
            self.scaled
        )

    def model(self, solution: Solution, kernel: Kernel, settings: Settings) -> Model:
        kernel = self.resolved(kernel)
        return Model(
            svm_type=settings.svm_type,
            kernel=kernel,
            schema=self.examples.schema,
            scaler=self.scaler,
            decisions=SeriesDecisions(self.scaled[solution.support], kernel, solution.dual),
            classes=self.examples.classes,
            target=self.examples.target,
            settings=settings,
            support=self.examples.positions[solution.support],
            reference=self.scaled[reference_rows(len(self.examples), kernel, settings)],
        )


def prepare(examples: Examples, settings: Settings, scaler: Scaler | None = None) -> Problem:
    """`scaler` is what an earlier call with the same rows and settings learned."""
    examples = examples.without_empty_classes()
    scaler = scaler or learn_scaler(examples, settings.parameters)
    center, scale = 0.0, 1.0
    if settings.task == "regression" and settings.scaling != "none":
        target = Scaling.of(examples.targets[:, None])
        center, scale = float(target.center[0]), float(target.scale[0])
    return Problem(examples, scaler, scaler.apply(examples.raw), center, scale)


def preparation_of(settings: Settings) -> Settings:
    """The same for all settings that prepare the rows alike."""
    return settings.changed(class_weights=None, loss=None, **dict.fromkeys(settings.tunable, 1))


def reference_rows(count: int, kernel: Kernel, settings: Settings) -> Ints | slice:
    """The rows that a model keeps, for its check and its effects."""
    may_be_many = kernel.is_learned or settings.chosen_solver.works_in_parts
    return seeded_subset(count, REFERENCE_ROWS) if may_be_many else slice(None)


class FitCache:
    """What fits on the very same examples have in common, so that it is worked out once.

    With `matrix`, all kernels of a kind share the rows' dot products or distances. None leaves it to
    each fit whether a kernel matrix pays, and False rules one out. `scaler` is as for `prepare`, and
    `stages` as for the additive kernel's `learn`.
    """

    def __init__(
        self, matrix: bool | None = True, scaler: Scaler | None = None, stages: int = STAGES
    ) -> None:
        self._matrix, self._scaler, self._stages = matrix, scaler, stages
        self._problems: dict[Settings, Problem] = {}
        self._learned: dict[Additive, Learned] = {}
        self._pairwise: dict[tuple[Problem, bool], Floats] = {}
        self._lock = threading.RLock()
        self._latest: Any = threading.local()

    def problem(self, examples: Examples, settings: Settings) -> Problem:
        key = preparation_of(settings)
        with self._lock:
            if key not in self._problems:
                self._problems[key] = prepare(examples, settings, self._scaler)
            return self._problems[key]

    def learned(self, examples: Examples, kernel: Additive) -> Learned:
        with self._lock:
            if kernel not in self._learned:
                self._learned[kernel] = learn_from(examples, kernel.degree, self._stages)
            return self._learned[kernel]

    def solution(
        self, problem: Problem, kernel: Kernel, settings: Settings, announce: bool, run: RunTasks
    ) -> Solution:
        latest = self._latest
        if getattr(latest, "key", None) != (problem, kernel):
            self.release()
            latest.nodes, latest.unbound, latest.key = None, {}, (problem, kernel)
        # If C held no coefficient back, a higher C has the very same solution.
        alike = settings.changed(cost=1)
        cost, solution = latest.unbound.get(alike, (np.inf, None))
        if settings.cost < cost:
            solution = problem.solve(
                kernel, settings, Means(partial(self._nodes, problem, kernel), run, announce)
            )
            largest = np.abs(solution.dual.coefficients.data).max(initial=0) / problem.target_scale
            by_cost = settings.svm_type in ("c-svc", "epsilon-svr") and not settings.class_weights
            if by_cost and settings.loss_for(kernel) == "hinge" and largest < 0.999 * settings.cost:
                latest.unbound[alike] = settings.cost, solution
        assert isinstance(solution, Solution)
        return solution

    def release(self) -> None:
        """Let go of this thread's kernel matrix."""
        vars(self._latest).clear()

    def drop_matrices(self) -> None:
        self._pairwise = {}

    @property
    def nbytes(self) -> int:
        return sum(matrix.nbytes for matrix in list(self._pairwise.values()))

    def _nodes(self, problem: Problem, kernel: Kernel, as_matrix: bool) -> Nodes:
        nodes: Nodes | None = self._latest.nodes
        if nodes is None or (as_matrix and not nodes.precomputed):
            nodes = self._latest.nodes = self._new_nodes(problem, kernel, as_matrix)
        return nodes

    def _new_nodes(self, problem: Problem, kernel: Kernel, as_matrix: bool) -> Nodes:
        rows, key = problem.scaled, (problem, kernel.is_radial)
        if not self._matrix or rows.shape[0] > MAX_SHARED_ROWS:
            as_matrix = as_matrix or (self._matrix is not False and matrix_pays(rows))
            return kernel_nodes(kernel, rows) if as_matrix else feature_nodes(rows)
        with self._lock:
            if (pairwise := self._pairwise.get(key)) is None:
                self._pairwise.clear()
                pairwise = self._pairwise[key] = kernel.pairwise(rows, rows)
        return pairwise_nodes(kernel, pairwise)
