"""The kernels. All but the additive one have the form K(x, y) = e(x) e(y) Σ a_k (x·y)^k."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from kwcore.errors import InputError, require_choice
from kwcore.options import LARGEST, HasOptions, Option
from kwcore.space.arrays import Floats, Matrix, dense, is_sparse, squared_norms

MAX_DEGREE = 100
_DEGREE = Option(
    "degree", "degree", "The most features in one product: 2 for pairs, 3 for triples.", 2, int,
    low=1, high=MAX_DEGREE, tunable=True,
)  # fmt: skip
_GAMMA = Option(
    "gamma", "gamma",
    "Higher gives products more say, and a more bent model. Auto is 1 / features, or scale for text.",
    None, choices={"scale": "scale"}, above=True, step=0.01, unset="auto", tunable=True,
)  # fmt: skip
_COEF0 = Option(
    "coef0", "coef0", "Higher favours lower degrees. At 0, a polynomial keeps only its top degree.", 1.0,
    low=-LARGEST, step=0.5, tunable=True,
)  # fmt: skip
KERNEL_OPTIONS = {option.name: option for option in (_DEGREE, _GAMMA, _COEF0)}


@dataclass(frozen=True)
class Kernel(HasOptions, ABC):
    """A kernel knows its value, its series a_k and its envelope e."""

    label: ClassVar[str]
    name: ClassVar[str]
    default_loss: ClassVar[str] = "hinge"
    is_learned: ClassVar[bool] = False
    """Whether it is learned from the raw rows, with a curve for each column, in place of a series."""
    is_radial: ClassVar[bool] = False
    """Whether it is a function of ‖x − y‖², not of x·y. Then it has an envelope, and a factor a column."""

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
        if not isinstance(gamma := getattr(self, "gamma", 1.0), float):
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

    def for_sparse_rows(self) -> Self:
        """With "scale" for a gamma that is not set."""
        return self.changed(gamma="scale") if getattr(self, "gamma", 1.0) is None else self

    def resolved(self, rows: Matrix) -> Self:
        """With a number for gamma: 1 / features for None, 1 / the rows' mean squared length for "scale"."""
        if (gamma := getattr(self, "gamma", 1.0)) is None:
            return self.changed(gamma=1 / max(rows.shape[1], 1))
        if gamma == "scale":
            with np.errstate(over="ignore"):
                mean_square = float(squared_norms(rows).mean()) or 1.0
            return self.changed(gamma=min(max(1 / mean_square, 1e-300), LARGEST))
        return self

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
    """K(x, y) = x·y: a weight for each feature, and no products.

    >>> kwcore.Linear()
    Linear()
    """

    name, label = "linear", "Linear"

    @property
    def last_degree(self) -> int:
        return 1

    def from_pairwise(self, pairwise: Floats) -> Floats:
        return pairwise

    def series(self, degree: int) -> Floats:
        return np.where(np.arange(degree + 1) == 1, 1.0, 0.0)


@dataclass(frozen=True)
class Polynomial(Kernel):
    """K(x, y) = (gamma x·y + coef0)^degree: products of up to `degree` features, written out exactly.

    Parameters
    ----------
    degree : from 1 to 100
    gamma : a positive number, None for 1 / features, or "scale" for 1 / the mean squared length of the
        prepared rows. With a text column, None means "scale".
    coef0 : at 0 there are only terms of the full degree; a larger one favours the lower degrees

    Examples
    --------
    >>> kwcore.Polynomial(3, gamma="scale")
    Polynomial(degree=3, gamma='scale', coef0=1.0)
    """

    degree: int = _DEGREE.declare()
    gamma: float | str | None = _GAMMA.declare()
    coef0: float = _COEF0.declare()
    name, label = "polynomial", "Polynomial"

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
    """K(x, y) = exp(−gamma ‖x − y‖²): any smooth shape.

    Parameters
    ----------
    gamma : as for `Polynomial`; a larger one bends more

    Examples
    --------
    >>> kwcore.RBF(0.5)
    RBF(gamma=0.5)
    """

    gamma: float | str | None = _GAMMA.declare()
    name, label = "rbf", "RBF"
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
    """K(x, y) = tanh(gamma x·y + coef0).

    Parameters
    ----------
    gamma : as for `Polynomial`
    coef0 : shifts the S-shaped curve

    Examples
    --------
    >>> kwcore.Sigmoid()
    Sigmoid(gamma=None, coef0=0.0)
    """

    gamma: float | str | None = _GAMMA.declare()
    coef0: float = replace(_COEF0, default=0.0).declare()
    name, label = "sigmoid", "Sigmoid"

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


@dataclass(frozen=True)
class Additive(Kernel):
    """K(x, y) = Σ_t λ_t φ_t(x)·φ_t(y), where a term t is a curve of one column or a surface of two.

    The bases φ_t, the strengths λ_t and the pairs are learned from the training rows, and `cost` multiplies
    the strengths. It takes numbers, categories and gaps, but neither text nor sparse data.

    Parameters
    ----------
    degree : 1 for a curve for each column; 2 for a surface too, for each pair that earns one

    Examples
    --------
    >>> model = kwcore.train(kwcore.read_data("planted.csv"), kwcore.Additive())
    >>> kwcore.expand(model).top(1, by="effect").features[0]
    ('heat', 'pressure')
    """

    degree: int = replace(_DEGREE, high=2, help="1 for a curve for each column, 2 for pairs too.").declare()
    name, label = "additive", "Additive"
    default_loss = "squared"
    is_learned = True

    @property
    def last_degree(self) -> int:
        return self.degree

    def from_pairwise(self, pairwise: Floats) -> Floats:
        raise InputError(_ONLY_LEARNED)

    def series(self, degree: int) -> Floats:
        raise InputError(_ONLY_LEARNED)


_ONLY_LEARNED = (
    "The additive kernel is learned from a table, so it has no values and no feature map of its own. "
    "Train a model with it, and expand that."
)
KERNELS: dict[str, type[Kernel]] = {kind.name: kind for kind in (Additive, Polynomial, RBF, Linear, Sigmoid)}


def make_kernel(name: str, parameters: Mapping[str, Any]) -> Kernel:
    """The named kernel, with those of `parameters` that apply to it."""
    require_choice("The kernel", name, list(KERNELS))
    return KERNELS[name].of({key: parameters[key] for key in KERNELS[name].options() if key in parameters})


def require_kernel(kernel: object) -> Kernel:
    if not isinstance(kernel, Kernel):
        raise InputError(
            f"The kernel is {kernel!r}; give Additive(), Linear(), Polynomial(), RBF() or Sigmoid()."
        )
    return kernel
