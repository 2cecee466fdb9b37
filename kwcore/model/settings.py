"""Everything about a fit apart from its data and its kernel."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kwcore.data.cells.labels import class_position, label_codes
from kwcore.data.columns.logarithm import Logarithm
from kwcore.data.columns.relevance import Relevance
from kwcore.data.dataset import Dataset, Label, as_label
from kwcore.data.examples import Examples, Task, examples_of
from kwcore.errors import InputError, require_number
from kwcore.options import HasOptions, Option
from kwcore.space.arrays import Floats
from kwcore.space.kernels import Kernel
from kwcore.svm.objective import SVM_NAMES, TASK_OF, Objective
from kwcore.svm.solvers import LIBSVM, SOLVERS, Solver


def _checked_weights(weights: Any) -> tuple[tuple[str, float], ...] | None:
    try:
        items = dict(weights).items()
    except (TypeError, ValueError):
        raise InputError("class_weights must be 'balanced', or map each class to a factor.") from None
    checked = tuple(
        (str(as_label(name)), require_number(f"The weight of class '{name}'", weight, 0, 1e9, above=True))
        for name, weight in items
    )
    return checked or None


@dataclass(frozen=True)
class Settings(HasOptions):
    """The training options."""

    # fmt: off
    svm_type: str = Option(
        "svm_type", "SVM type", "What is predicted, and how errors are priced. It follows the target.",
        "c-svc", str, choices=SVM_NAMES,
    ).declare()
    cost: float = Option(
        "cost", "C", "The price of an error. Higher fits the training rows more closely.",
        1.0, above=True, only=("c-svc", "epsilon-svr", "nu-svr"), tunable=True,
    ).declare()
    nu: float = Option(
        "nu", "nu", "At most this share of rows are errors; at least this share are support vectors.",
        0.5, above=True, high=1, step=0.05, only=("nu-svc", "one-class", "nu-svr"), tunable=True,
    ).declare()
    epsilon: float = Option(
        "epsilon", "epsilon",
        "Errors this small are free. With scaling, in standard deviations of the target.",
        0.1, step=0.05, only=("epsilon-svr",), tunable=True,
    ).declare()
    tolerance: float = Option(
        "tolerance", "Tolerance", "When the solver stops. 0.001 gives about three digits of the weights.",
        1e-3, low=1e-15, high=1, step=0.001,
    ).declare()
    scaling: str = Option(
        "scaling", "Feature scaling", "Weights compare only between features on a like scale.",
        "standard", str, choices={"standard": "Standardised", "range": "From −1 to 1", "none": "Unscaled"},
    ).declare()
    gaps: str = Option(
        "gaps", "Gaps", "Additive learns a gap's effect; other kernels take the median or commonest level.",
        "fill", str, choices={"fill": "Keep their rows", "drop": "Drop their rows"},
    ).declare()
    class_weights: str | tuple[tuple[str, float], ...] | None = Option(
        "class_weights", "Class weights", "Balanced makes an error on a rare class cost more.",
        None, str, choices={"balanced": "Balanced"}, unset="Equal", only=("c-svc",), other=_checked_weights,
    ).declare()
    sample: int | None = Option(
        "sample", "Sample of rows", "Train on about this many rows, with the classes in proportion.",
        None, int, low=2, high=10**9, unset="all rows",
    ).declare()
    unskew: bool = Logarithm.option.declare()
    relevance: bool = Relevance.option.declare()
    probability: bool = Option(
        "probability", "Chances", "Also fit chances, or a regression's range of error, on held-out rows.",
        False, bool, only=("c-svc", "nu-svc", "epsilon-svr", "nu-svr"),
    ).declare()
    solver: str = Option(
        "solver", "Solver", "LIBSVM is the reference. Landmarks take long tables, and LIBLINEAR long texts.",
        LIBSVM.name, str, choices={name: solver.label for name, solver in SOLVERS.items()},
        only=("c-svc", "epsilon-svr"),
    ).declare()
    loss: str | None = Option(
        "loss", "Loss", "Hinge learns the side of the boundary. Squared learns the mean, and weak causes.",
        None, str, choices={"hinge": "Hinge", "squared": "Squared"}, unset="The kernel's usual",
        only=("c-svc", "epsilon-svr"),
    ).declare()
    min_count: int = Option(
        "min_count", "Least count of a word", "A word counts only if this many training rows hold it.",
        1, int, low=1, high=10**9,
    ).declare()
    # fmt: on

    def __post_init__(self) -> None:
        super().__post_init__()
        for option, value in self.differences().items():
            if not (option.tunable or option.applies(self.svm_type)):
                raise InputError(
                    f"{option.label} ({option.shown(value)}) can have no effect on {self.svm_type}; "
                    f"use {' or '.join(option.only)}, or leave that out."
                )
        if self.loss not in (None, *self.chosen_solver.losses):
            raise InputError(
                f"The solver '{self.solver}' has no {self.loss} loss. Use the squared loss, or LIBSVM."
            )

    @property
    def chosen_solver(self) -> Solver:
        return SOLVERS[self.solver]

    def loss_for(self, kernel: Kernel) -> str:
        """The loss that was asked for; or else the kernel's usual one, if the solver has it."""
        losses = self.chosen_solver.losses if OPTIONS["loss"].applies(self.svm_type) else ("hinge",)
        return self.loss or (kernel.default_loss if kernel.default_loss in losses else losses[0])

    @property
    def task(self) -> Task:
        return TASK_OF[self.svm_type]

    @property
    def tunable(self) -> dict[str, float]:
        """Those of C, nu and epsilon that this type of SVM takes."""
        options = [option for option in OPTIONS.values() if option.tunable and option.applies(self.svm_type)]
        return {option.name: self.parameters[option.name] for option in options}

    def differences(self) -> dict[Option, Any]:
        """The options that are not at their defaults."""
        values = zip(self.options().values(), self.parameters.values(), strict=True)
        return {option: value for option, value in values if value != option.default}

    def for_type(self, svm_type: str) -> "Settings":
        """For another type of SVM, without the options that it cannot take."""
        kept = {
            name: value
            for name, value in self.parameters.items()
            if OPTIONS[name].tunable or OPTIONS[name].applies(svm_type)
        }
        return self.of(kept | {"svm_type": svm_type})

    def examples(self, data: Dataset) -> Examples:
        """The rows of `data` that a fit with these settings learns from."""
        examples = examples_of(data, self.task, self.gaps, self.min_count)
        for name, _ in self.class_weights if isinstance(self.class_weights, tuple) else ():
            class_position(examples.classes, name)
        return examples if self.sample is None else examples.sample(self.sample)

    def objective(self, targets: Floats, classes: Sequence[Label], kernel: Kernel) -> Objective:
        weights = np.ones(len(classes) if self.class_weights else 0)
        if isinstance(self.class_weights, str):
            sizes = np.maximum(np.bincount(targets.astype(np.int64), minlength=len(classes)), 1)
            weights = len(targets) / len(classes) / sizes
        elif self.class_weights:
            names, factors = zip(*self.class_weights, strict=True)
            codes = label_codes(classes, pd.Series(names))  # a fold may lack a class
            weights[codes[codes >= 0]] = np.array(factors)[codes >= 0]
        return Objective(
            self.svm_type,
            self.cost,
            self.nu,
            self.epsilon,
            self.tolerance,
            (*weights.tolist(),),
            self.loss_for(kernel),
        )


OPTIONS = Settings.options()


def settings_for(data: Dataset, svm_type: str | None = None, **options: Any) -> Settings:
    """Settings from `train`'s options. Without an svm_type, it follows the target."""
    if svm_type is None and isinstance(data, Dataset):
        svm_type = "one-class" if data.target is None else "c-svc" if data.has_classes else "epsilon-svr"
    return Settings.of({"svm_type": svm_type or "c-svc", **options})


def pair_positions(classes: Sequence[Label], pair: Any) -> tuple[int, int]:
    """Where the negative and the positive class of `pair` stand."""
    if not classes:
        raise InputError("This model has no classes; leave `classes` out.")
    several = isinstance(pair, Iterable) and not isinstance(pair, str)
    positions = [class_position(classes, name) for name in pair] if several else []
    if len(positions) != 2 or positions[0] == positions[1]:
        raise InputError(f"classes is {pair!r}; give two different classes, as (negative, positive).")
    return positions[0], positions[1]
