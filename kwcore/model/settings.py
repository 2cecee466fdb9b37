"""Everything about a fit apart from its data and its kernel."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from kwcore.data.dataset import Dataset, Label, as_label
from kwcore.data.examples import GAP_RULES, Examples, Task, examples_of
from kwcore.data.labels import class_position
from kwcore.data.scaler import SCALINGS
from kwcore.errors import InputError, listed, require_choice, require_number, require_whole
from kwcore.space.arrays import Floats
from kwcore.space.kernels import LARGEST_PARAMETER
from kwcore.svm.objective import SVM_TYPES, TASK_OF, Objective


@dataclass(frozen=True)
class Settings:
    svm_type: str = "c-svc"
    cost: float = 1.0
    nu: float = 0.5
    epsilon: float = 0.1
    tolerance: float = 1e-3
    scaling: str = "standard"
    gaps: str = "fill"
    class_weights: str | tuple[tuple[str, float], ...] | None = None
    """"balanced", or a factor on the cost for each named class."""
    sample: int | None = None
    """Train on about this many rows, drawn with the classes in their proportions."""

    def __post_init__(self) -> None:
        require_choice("svm_type", self.svm_type, SVM_TYPES)
        require_choice("scaling", self.scaling, SCALINGS)
        require_choice("gaps", self.gaps, GAP_RULES)
        checked = {
            "cost": require_number("C (cost)", self.cost, 0, LARGEST_PARAMETER, above=True),
            "nu": require_number("nu", self.nu, 0, 1, above=True),
            "epsilon": require_number("epsilon", self.epsilon, 0, LARGEST_PARAMETER),
            "tolerance": require_number("tolerance", self.tolerance, 1e-15, 1),
            "class_weights": _checked_weights(self.class_weights),
            "sample": None if self.sample is None else require_whole("sample", self.sample, 2, 10**9),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        if self.class_weights and self.svm_type != "c-svc":
            raise InputError(
                f"Class weights have no effect on {self.svm_type}; use c-svc, or leave them out."
            )

    @property
    def task(self) -> Task:
        return TASK_OF[self.svm_type]

    def examples(self, data: Dataset) -> Examples:
        """The rows of `data` that a fit with these settings learns from."""
        examples = examples_of(data, self.task, self.gaps)
        return examples if self.sample is None else examples.sample(self.sample)

    def objective(self, targets: Floats, classes: Sequence[Label]) -> Objective:
        weights: tuple[float, ...] = ()
        if isinstance(self.class_weights, str):
            sizes = np.maximum(np.bincount(targets.astype(np.int64), minlength=len(classes)), 1)
            weights = tuple((len(targets) / len(classes) / sizes).tolist())
        elif self.class_weights:
            given = {class_position(classes, name): weight for name, weight in self.class_weights}
            weights = tuple(given.get(position, 1.0) for position in range(len(classes)))
        return Objective(self.svm_type, self.cost, self.nu, self.epsilon, self.tolerance, weights)

    def changed(self, **changes: Any) -> "Settings":
        return replace(self, **changes)


def settings_for(data: Dataset, svm_type: str | None = None, **options: Any) -> Settings:
    """Settings from `train`'s options. Without an svm_type, it follows the target."""
    known = [field.name for field in fields(Settings)]
    if unknown := [name for name in options if name not in known]:
        raise InputError(f"There is no training option {listed(unknown)}; choose from {listed(known, 20)}.")
    if svm_type is None and isinstance(data, Dataset):
        svm_type = "one-class" if data.target is None else "c-svc" if data.has_classes else "epsilon-svr"
    return Settings(svm_type or "c-svc", **options)


def pair_positions(classes: Sequence[Label], pair: Any) -> tuple[int, int]:
    """Where the negative and the positive class of `pair` stand."""
    if not classes:
        raise InputError("This model has no classes; leave `classes` out.")
    several = isinstance(pair, Iterable) and not isinstance(pair, str)
    positions = [class_position(classes, name) for name in pair] if several else []
    if len(positions) != 2 or positions[0] == positions[1]:
        raise InputError(f"classes is {pair!r}; give two different classes, as (negative, positive).")
    return positions[0], positions[1]


def _checked_weights(weights: Any) -> str | tuple[tuple[str, float], ...] | None:
    if weights is None or isinstance(weights, str):
        require_choice("class_weights", weights, ("balanced", None))
        return weights
    try:
        items = dict(weights).items()
    except (TypeError, ValueError):
        raise InputError("class_weights must be 'balanced', or map each class to a factor.") from None
    checked = tuple(
        (str(as_label(name)), require_number(f"The weight of class '{name}'", weight, 0, 1e9, above=True))
        for name, weight in items
    )
    return checked or None
