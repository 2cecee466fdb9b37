"""The call into LIBSVM."""

import ctypes
import re
import threading
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from kwcore.errors import InputError
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, Matrix, squared_norms
from kwcore.space.kernels import Kernel
from kwcore.svm.dual import Dual, Layout, Solution
from kwcore.svm.nodes import Nodes, raised_diagonal
from kwcore.svm.objective import KERNEL_TYPES, SVM_TYPES, Objective

ITERATION_CAP = 10_000_000
# LIBSVM keeps kernel values as float32.
LARGEST_KERNEL_VALUE = 1e37
CACHE_MEGABYTES = 256
_RUNAWAY = 1e5

_this_thread = threading.local()


@dataclass
class _Output:
    """What LIBSVM prints: a dot for some iterations, and their count after each pair of classes."""

    pairs: int
    iterations_a_dot: int
    announce: bool
    solved: int = 0
    dots: int = 0
    gave_up: bool = False

    def read(self, text: bytes) -> None:
        is_dot = text == b"."
        self.dots += is_dot
        if found := re.search(rb"#iter = (\d+)", text):
            self.solved += 1
            # At its cap, always a multiple of 100, LIBSVM returns a model that looks like any other.
            self.gave_up |= int(found[1]) >= ITERATION_CAP and int(found[1]) % 100 == 0
        if self.announce and (
            found or (is_dot and self.dots * self.iterations_a_dot % 1000 < self.iterations_a_dot)
        ):
            stage = f"about {self.dots * self.iterations_a_dot:,} solver steps"
            if self.pairs > 1:
                stage = f"{self.solved} of {self.pairs} class pairs"
            report(self.solved, self.pairs, stage, new_step=False)


def check_size(kernel: Kernel, rows: Matrix) -> None:
    """Refuse rows whose kernel values LIBSVM cannot hold."""
    with np.errstate(over="ignore"):
        largest = kernel.bound(squared_norms(rows).max())
    if not largest < LARGEST_KERNEL_VALUE:
        raise InputError(
            f"Kernel values reach {largest:.1e}, too large for training to converge. "
            "Scaling the features would help, as would a lower degree or gamma."
        )


def solve(
    nodes: Nodes, targets: Floats, kernel: Kernel, objective: Objective, announce: bool = False
) -> Solution:
    """Train on `nodes`. Class targets are 0 to k − 1, and every class must occur.

    `announce` reports the progress of this one fit. The squared loss needs precomputed nodes: it is the
    hard margin of the kernel with 1 / (2 C) added to its diagonal.
    """
    if objective.loss == "hinge":
        return _train(nodes, targets, kernel, objective, announce)
    with raised_diagonal(nodes, 0.5 / objective.costs(targets)):
        return solve_hard_margin(nodes, targets, kernel, objective, announce)


def solve_hard_margin(
    nodes: Nodes, targets: Floats, kernel: Kernel, objective: Objective, announce: bool
) -> Solution:
    """The squared loss, on nodes whose diagonal is raised already."""
    # A coefficient is 2 C times its row's error, so only a fit that runs away meets this bound.
    bound = _RUNAWAY * float(objective.costs(targets).max()) * (1 + float(np.abs(targets).max()))
    solution = _train(nodes, targets, kernel, replace(objective, cost=bound, class_weights=()), announce)
    if np.abs(solution.dual.coefficients.data).max(initial=0) >= bound / 2:
        raise InputError(
            "With the squared loss, this kernel has no best fit at this C. "
            "Lower C or gamma, or use the hinge loss."
        )
    return solution


def _train(nodes: Nodes, targets: Floats, kernel: Kernel, objective: Objective, announce: bool) -> Solution:
    objective.check(targets)
    svm, _ = _binding()
    classified = objective.task == "classification"
    # Only with the labels −1 and +1 does LIBSVM's solution not depend on which class comes first.
    two_classes = classified and targets.max() == 1
    labels = np.ascontiguousarray(2 * targets - 1 if two_classes else targets, dtype=np.float64)
    addresses = (nodes.starts + nodes.buffer.ctypes.data).astype(np.uintp)
    problem = svm.svm_problem.__new__(svm.svm_problem)
    problem.l = len(labels)
    problem.y = labels.ctypes.data_as(ctypes.POINTER(ctypes.c_double))
    problem.x = addresses.ctypes.data_as(ctypes.POINTER(ctypes.POINTER(svm.svm_node)))
    parameter = _parameter(kernel, objective, nodes.precomputed, two_classes)
    if fault := svm.libsvm.svm_check_parameter(problem, parameter):
        raise InputError(f"LIBSVM refuses these settings ({fault.decode()}); change them.")

    classes = int(targets.max()) + 1 if classified else 2
    output = _Output(classes * (classes - 1) // 2, min(len(labels), 1000), announce)
    _prepare_thread(output)
    trained = svm.libsvm.svm_train(problem, parameter)
    try:
        support, layout = _copy_out(trained.contents, classified)
    finally:
        svm.libsvm.svm_free_and_destroy_model(ctypes.pointer(trained))
    if output.gave_up:
        raise InputError(
            f"Training did not converge in {ITERATION_CAP:,} steps. "
            "Scaling the features would help, as would a lower C, gamma or degree."
        )
    if not (np.isfinite(layout.sv_coef).all() and np.isfinite(layout.rho).all()):
        raise InputError(
            "Training did not converge to finite numbers. Scaling the features would help; "
            "with nu-SVC, so would a larger nu, or removing rows that are equal but differ in class."
        )
    solution = Solution(support, Dual.from_layout(layout))
    return _in_class_order(solution) if len(layout.labels) > 2 else solution


def _in_class_order(solution: Solution) -> Solution:
    """LIBSVM gives a tied vote to the class that it met first. Sorted, ties do not depend on row order."""
    dual = solution.dual
    order = np.argsort(np.repeat(dual.labels, dual.counts), kind="stable")
    labels, counts = zip(*sorted(zip(dual.labels, dual.counts, strict=True)), strict=True)
    return Solution(
        solution.support[order], Dual(dual.coefficients[:, order], dual.intercepts, labels, counts)
    )


@cache
def _binding() -> tuple[Any, Any]:
    """LIBSVM's Python module, and the print callback, which must never be collected."""
    from libsvm import svm

    if not Path(svm.libsvm._name).name.startswith("clib"):
        raise RuntimeError("libsvm-official did not load its own library; install it again.")
    return svm, svm.PRINT_STRING_FUN(lambda text: getattr(_this_thread, "read", len)(text))


def _prepare_thread(output: "_Output") -> None:
    svm, callback = _binding()
    _this_thread.read = output.read
    svm.libsvm.svm_set_print_string_function(callback)
    # On busy cores, LIBSVM's OpenMP threads make a fit many times slower.
    if set_threads := getattr(svm.libsvm, "omp_set_num_threads", None):
        set_threads(1)


def _parameter(kernel: Kernel, objective: Objective, precomputed: bool, two_classes: bool) -> Any:
    svm, _ = _binding()
    # The constructor would reset the print callback of the whole process.
    parameter = svm.svm_parameter.__new__(svm.svm_parameter)
    parameter.svm_type = SVM_TYPES.index(objective.svm_type)
    parameter.kernel_type = KERNEL_TYPES.index("precomputed" if precomputed else kernel.name)
    for name, value in ({} if precomputed else kernel.parameters).items():
        setattr(parameter, name, value)
    parameter.C, parameter.nu, parameter.p = objective.cost, objective.nu, objective.epsilon
    parameter.eps, parameter.cache_size, parameter.shrinking = objective.tolerance, CACHE_MEGABYTES, 1
    parameter.nr_weight = count = len(objective.class_weights)
    if count:
        parameter.weight_label = (ctypes.c_int * count)(*((-1, 1) if two_classes else range(count)))
        parameter.weight = (ctypes.c_double * count)(*objective.class_weights)
    return parameter


def _copy_out(model: Any, classified: bool) -> tuple[Ints, Layout]:
    def copied(pointer: Any, length: int) -> Any:
        return np.ctypeslib.as_array(pointer, (length,)).copy() if length else np.zeros(0)

    classes, count = model.nr_class, model.l
    sv_coef = np.array([copied(model.sv_coef[row], count) for row in range(classes - 1)])
    rho = copied(model.rho, classes * (classes - 1) // 2)
    support = copied(model.sv_indices, count).astype(np.int64) - 1
    if not classified:
        return support, Layout(sv_coef, rho)
    labels = tuple(max(label, 0) for label in model.label[:classes])
    return support, Layout(sv_coef, rho, labels, tuple(model.nSV[:classes]))
