"""The four kernels, each in the form K(x, y) = e(x) e(y) Σ a_k (x·y)^k."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np

from kwcore.errors import InputError, require_choice, require_number, require_whole
from kwcore.space.arrays import Floats, Matrix, dense, is_sparse, squared_norms

MAX_DEGREE = 100
LARGEST_PARAMETER = 1e15


@dataclass(frozen=True)
class Kernel(ABC):
    """A kernel knows its value, its series a_k and its envelope e."""

    name: ClassVar[str]
    latex: ClassVar[str]
    """Its formula, to be filled in with its parameters."""
    is_radial: ClassVar[bool] = False
    """Whether it is a function of ‖x − y‖², not of x·y. Then it has an envelope, and a factor a column."""

    def __post_init__(self) -> None:
        for name, value in self.parameters.items():
            if name == "degree":
                value = require_whole(name, value, 1, MAX_DEGREE)
            elif name == "coef0":
                value = require_number(name, value, -LARGEST_PARAMETER, LARGEST_PARAMETER)
            elif value is not None:
                value = require_number(name, value, 0, LARGEST_PARAMETER, above=True)
            object.__setattr__(self, name, value)

    @property
    def parameters(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def last_degree(self) -> int | None:
        """Where the series ends; None if it never does."""
        return None

    @property
    def has_norm(self) -> bool:
        """Whether every a_k ≥ 0, so that there is a true feature space and ‖w‖² has a meaning."""
        return True

    @property
    def is_separable(self) -> bool:
        """Whether it is a finite sum of products of columns, which gives pairs and shares a shortcut."""
        return self.is_radial or self.last_degree is not None

    @property
    def gamma_value(self) -> float:
        """gamma, once `resolved` has filled it in; 1 for a kernel without one."""
        gamma: float | None = getattr(self, "gamma", 1.0)
        if gamma is None:
            raise InputError("gamma is not set; give a positive number.")
        return gamma

    @property
    def offset(self) -> float:
        """coef0, or 0 for a kernel without one."""
        return float(getattr(self, "coef0", 0.0))

    def bound(self, squared_norm: float) -> float:
        """The largest size of a value between rows no longer than this; infinite if it cannot be had."""
        if self.last_degree is None:
            return 1.0 if math.isfinite(squared_norm) else math.inf
        with np.errstate(over="ignore"):
            return float((np.float64(self.gamma_value) * squared_norm + abs(self.offset)) ** self.last_degree)

    def resolved(self, feature_count: int) -> Self:
        """This kernel with gamma=None replaced by 1 / the number of features."""
        if self.parameters.get("gamma", 0) is not None:
            return self
        return replace(self, **{"gamma": 1 / max(feature_count, 1)})

    def pairwise(self, left: Matrix, right: Matrix) -> Floats:
        """The matrix that the kernel is a function of. It does not depend on any parameter."""
        return dense(left @ right.T)

    @abstractmethod
    def from_pairwise(self, pairwise: Floats) -> Floats:
        """Kernel values for a `pairwise` matrix, which is left as it is."""

    def matrix(self, left: Matrix, right: Matrix) -> Floats:
        """K between every row of `left` and every row of `right`."""
        return self.from_pairwise(self.pairwise(left, right))

    @abstractmethod
    def series(self, degree: int) -> Floats:
        """a_0 to a_degree."""

    def envelope(self, rows: Matrix) -> Floats:
        return np.ones(rows.shape[0])


@dataclass(frozen=True)
class Linear(Kernel):
    """K(x, y) = x·y"""

    name = "linear"
    latex = r"x \cdot y"

    @property
    def last_degree(self) -> int:
        return 1

    def from_pairwise(self, pairwise: Floats) -> Floats:
        return pairwise

    def series(self, degree: int) -> Floats:
        return np.where(np.arange(degree + 1) == 1, 1.0, 0.0)


@dataclass(frozen=True)
class Polynomial(Kernel):
    """K(x, y) = (gamma x·y + coef0)^degree"""

    degree: int = 2
    gamma: float | None = None
    coef0: float = 1.0
    name = "polynomial"
    latex = r"\left({gamma}\,x \cdot y{coef0}\right)^{{{degree}}}"

    @property
    def last_degree(self) -> int:
        return self.degree

    @property
    def has_norm(self) -> bool:
        return self.coef0 >= 0

    def from_pairwise(self, pairwise: Floats) -> Floats:
        base = pairwise * self.gamma_value
        base += self.coef0
        # Repeated products are many times faster than numpy's general power.
        values = base * base if self.degree > 1 else base
        for _ in range(self.degree - 2):
            values *= base
        return values

    def series(self, degree: int) -> Floats:
        d, g, r = self.degree, np.float64(self.gamma_value), np.float64(self.coef0)
        return np.array([math.comb(d, k) * g**k * r ** (d - k) if k <= d else 0 for k in range(degree + 1)])


@dataclass(frozen=True)
class RBF(Kernel):
    """K(x, y) = exp(−gamma ‖x − y‖²)"""

    gamma: float | None = None
    name = "rbf"
    latex = r"\exp\left(-{gamma}\,\lVert x - y\rVert^2\right)"
    is_radial = True

    def pairwise(self, left: Matrix, right: Matrix) -> Floats:
        if not (is_sparse(left) or is_sparse(right)) and len(right):
            # Far from the origin, ‖x‖² + ‖y‖² − 2 x·y would cancel away its own digits.
            middle = right.mean(axis=0)
            left, right = left - middle, right - middle
        distances = dense((-2 * left) @ right.T)
        distances += squared_norms(left)[:, None]
        distances += squared_norms(right)
        return np.asarray(np.maximum(distances, 0, out=distances))

    def from_pairwise(self, pairwise: Floats) -> Floats:
        values = pairwise * -self.gamma_value
        return np.exp(values, out=values)

    def series(self, degree: int) -> Floats:
        return np.cumprod([1.0] + [2 * self.gamma_value / k for k in range(1, degree + 1)], dtype=np.float64)

    def envelope(self, rows: Matrix) -> Floats:
        return np.exp(-self.gamma_value * squared_norms(rows))


@dataclass(frozen=True)
class Sigmoid(Kernel):
    """K(x, y) = tanh(gamma x·y + coef0)"""

    gamma: float | None = None
    coef0: float = 0.0
    name = "sigmoid"
    latex = r"\tanh\left({gamma}\,x \cdot y{coef0}\right)"

    @property
    def has_norm(self) -> bool:
        return False

    def from_pairwise(self, pairwise: Floats) -> Floats:
        return np.tanh(self.gamma_value * pairwise + self.coef0)

    def series(self, degree: int) -> Floats:
        # tanh' = 1 − tanh² gives each Taylor coefficient from those before it.
        taylor = [math.tanh(self.coef0)]
        for k in range(degree):
            square = sum(taylor[i] * taylor[k - i] for i in range(k + 1))
            taylor.append(((k == 0) - square) / (k + 1))
        return np.asarray(np.array(taylor) * self.gamma_value ** np.arange(degree + 1.0))


KERNELS: dict[str, type[Kernel]] = {kind.name: kind for kind in (Linear, Polynomial, RBF, Sigmoid)}


def parameter_names(kernel_name: str) -> tuple[str, ...]:
    return tuple(field.name for field in fields(KERNELS[kernel_name]))


def make_kernel(name: str, parameters: Mapping[str, Any]) -> Kernel:
    """The named kernel, with those of `parameters` that apply to it."""
    require_choice("The kernel", name, list(KERNELS))
    return KERNELS[name](**{key: parameters[key] for key in parameter_names(name) if key in parameters})


def require_kernel(kernel: object) -> Kernel:
    if not isinstance(kernel, Kernel):
        raise InputError(f"The kernel is {kernel!r}; give Linear(), Polynomial(), RBF() or Sigmoid().")
    return kernel
