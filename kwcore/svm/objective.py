"""What LIBSVM is asked to solve, and the checks that it does not make itself."""

from dataclasses import dataclass

import numpy as np

from kwcore.data.examples import Task
from kwcore.errors import InputError
from kwcore.space.arrays import Floats

# In the order of LIBSVM's -s and -t codes.
SVM_NAMES = {
    "c-svc": "C-SVC",
    "nu-svc": "nu-SVC",
    "one-class": "One-class",
    "epsilon-svr": "epsilon-SVR",
    "nu-svr": "nu-SVR",
}
SVM_TYPES = tuple(SVM_NAMES)
KERNEL_TYPES = ("linear", "polynomial", "rbf", "sigmoid", "precomputed")

TASK_OF: dict[str, Task] = {
    "c-svc": "classification",
    "nu-svc": "classification",
    "one-class": "one-class",
    "epsilon-svr": "regression",
    "nu-svr": "regression",
}


@dataclass(frozen=True)
class Objective:
    svm_type: str
    cost: float
    nu: float
    epsilon: float
    tolerance: float
    class_weights: tuple[float, ...]
    """A factor on the cost for each class, or none."""
    loss: str = "hinge"
    """The price of an error of size d is cost × d, or for "squared", cost × d²."""

    def costs(self, targets: Floats) -> Floats:
        """The cost of each row."""
        if not self.class_weights:
            return np.full(len(targets), self.cost)
        return np.asarray(self.cost * np.array(self.class_weights)[targets.astype(np.int64)])

    @property
    def task(self) -> Task:
        return TASK_OF[self.svm_type]

    def check(self, targets: Floats) -> None:
        if self.svm_type == "one-class" and self.nu >= 1:
            raise InputError("nu is 1, which leaves a one-class model no inliers; give a number below 1.")
        if self.task != "classification":
            return
        sizes = np.bincount(targets.astype(np.int64))
        if len(sizes) < 2 or sizes.min() == 0:
            raise InputError("A class has no rows to train on. Add rows of it, or use fewer folds.")
        bound = 2 * sizes.min() / (sizes.min() + sizes.max())
        if self.svm_type == "nu-svc" and self.nu >= bound * (1 - 1e-12):
            raise InputError(
                f"nu = {self.nu:g} is infeasible for classes of {sizes.min():,} and {sizes.max():,} rows. "
                f"Give a nu below {bound:.3g}, or use C-SVC."
            )
