"""f(x) = Σ c_i K(s_i, x) + intercept, as a decision function."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kwcore.data.dataset import Label
from kwcore.errors import InputError, require_whole
from kwcore.model.columns import Columns
from kwcore.model.decision import DecisionFunction, Decisions
from kwcore.model.model import Model
from kwcore.model.series.cut import default_cut, require_affordable
from kwcore.model.series.dependence import pair_dependence
from kwcore.model.series.expansion import SeriesExpansion
from kwcore.model.series.shapley_polynomial import polynomial_shapley, polynomial_steps
from kwcore.model.series.shapley_quadratic import quadratic_shapley
from kwcore.model.series.shapley_rbf import rbf_shapley, rbf_steps
from kwcore.model.series.strengths import quadratic_strengths, summed_strengths
from kwcore.space.arrays import Floats, Ints, Matrix, dense, is_sparse, squared_norms
from kwcore.space.evaluation import KernelSum, kernel_sums
from kwcore.space.kernels import MAX_DEGREE, Kernel
from kwcore.space.quadratic import is_quadratic
from kwcore.svm.dual import Dual

# Sparse vectors this full take less memory, and far less time, as a plain array.
_FULL_ENOUGH = 0.5
_SIZED_ROWS = 64


@dataclass(frozen=True, eq=False)
class SeriesDecision(KernelSum, DecisionFunction):
    members: Ints
    """Which of the model's vectors these are."""

    def values(self, scaled: Matrix) -> Floats:
        return kernel_sums(self.kernel, scaled, self.vectors, self.coefficients[None])[:, 0] + self.intercept

    def rounding_scale(self, scaled: Matrix) -> float:
        by_length = np.argsort(-squared_norms(scaled))
        some = scaled[by_length[:: 1 + len(by_length) // _SIZED_ROWS]]
        sizes = np.abs(self.kernel.matrix(some, self.vectors)) @ np.abs(self.coefficients)
        return float(sizes.max(initial=0)) + abs(self.intercept)

    @property
    def steps_per_row(self) -> int:
        return len(self.coefficients)

    @property
    def support_places(self) -> Ints:
        return self.members

    def expand(self, model: Model, max_degree: int | None) -> SeriesExpansion:
        decision, vectors, last = self, self.vectors, self.kernel.last_degree
        if (
            is_sparse(vectors)
            and not model.schema.binary_features
            and vectors.nnz >= _FULL_ENOUGH * math.prod(vectors.shape)
        ):
            decision = replace(self, vectors=dense(vectors))
        if max_degree is None:
            cut = last or default_cut(model, decision)
        else:
            cut = min(require_whole("max_degree", max_degree, 0, MAX_DEGREE), last or MAX_DEGREE)
        require_affordable(decision, cut)
        return SeriesExpansion(model, decision, cut)

    @property
    def has_pairs(self) -> bool:
        return self.kernel.last_degree != 1

    @property
    def is_separable(self) -> bool:
        return self.kernel.is_separable

    def shapley_steps(self, rows: Matrix, background: Matrix, columns: Columns, with_pairs: bool) -> float:
        if not self.is_separable:
            raise InputError(
                "The sigmoid kernel is neither a product nor a finite sum of products of columns, "
                "so its Shapley values have no exact shortcut; use the waterfall of terms."
            )
        if is_quadratic(self.kernel) and not with_pairs:
            return float((rows.shape[0] + background.shape[0]) * sum(self.vectors.shape))
        if self.kernel.is_radial:
            return rbf_steps(self, rows, background, len(columns.schema.inputs), len(columns) * with_pairs)
        return polynomial_steps(self, rows, background, len(columns.features) * with_pairs)

    def shapley(
        self, rows: Matrix, background: Matrix, columns: Columns, with_pairs: bool
    ) -> tuple[Floats, Floats]:
        if is_quadratic(self.kernel) and not with_pairs:
            return quadratic_shapley(self, rows, background, columns), np.zeros((0, 0))
        share_out = rbf_shapley if self.kernel.is_radial else polynomial_shapley
        return share_out(self, rows, background, columns, with_pairs)

    def pair_strengths(self, background: Matrix, columns: Columns) -> Floats:
        if not self.is_separable:
            raise InputError(
                "The sigmoid kernel has no shortcut to the strengths of all pairs; open one pair instead."
            )
        if len(columns) < 2 or not self.has_pairs:
            return np.zeros(math.comb(len(columns), 2))
        measure = quadratic_strengths if self.kernel.last_degree == 2 else summed_strengths
        return measure(self, background, columns)

    def pair_dependence(
        self, background: Matrix, pair: Columns, at_x: Floats, at_y: Floats
    ) -> tuple[Floats, Floats, Floats]:
        return pair_dependence(self, background, pair, at_x, at_y)


@dataclass(frozen=True, eq=False)
class SeriesDecisions(Decisions):
    """The decisions of a model as LIBSVM keeps them: they share their vectors."""

    kernel: Kernel
    dual: Dual

    @property
    def intercepts(self) -> Floats:
        return self.dual.intercepts

    @property
    def labels(self) -> tuple[int, ...]:
        return self.dual.labels

    @property
    def counts(self) -> tuple[int, ...]:
        return self.dual.counts

    def values(self, scaled: Matrix) -> Floats:
        return kernel_sums(self.kernel, scaled, self.vectors, self.dual.coefficients) + self.intercepts

    def combined(self, shares: Floats, classes: tuple[Label, Label] | None) -> SeriesDecision:
        coefficients = self.dual.coefficients.T @ shares
        members = np.flatnonzero(coefficients)
        vectors = self.vectors if len(members) == len(coefficients) else self.vectors[members]
        intercept = float(shares @ self.intercepts) + 0.0
        return SeriesDecision(intercept, classes, self.kernel, vectors, coefficients[members], members)

    def arrays(self) -> dict[str, Any]:
        return {"vectors": self.vectors, **self.dual.arrays()}


def series_of(model: Model, purpose: str) -> SeriesDecisions:
    """The model's support vectors and coefficients, for what no other kind of model can serve."""
    if not isinstance(model.decisions, SeriesDecisions):
        raise InputError(
            f"The {model.kernel.name} kernel cannot serve for {purpose}. "
            "Train with a linear, polynomial, RBF or sigmoid kernel."
        )
    return model.decisions
