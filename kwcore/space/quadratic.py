"""A decision function of degree 2 or less, whose cost need not grow with its support vectors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kwcore.space.arrays import Floats, Matrix, dense, is_sparse, scale_rows
from kwcore.space.kernels import Kernel


def is_quadratic(kernel: Kernel) -> bool:
    return kernel.last_degree in (1, 2)


@dataclass(frozen=True, eq=False)
class Quadratic:
    """Σ c_i K(s_i, x) = a₀ Σ c_i + b·x + ½ xᵀHx, with b = a₁ Σ c_i s_i and H = 2 a₂ Σ c_i s_i s_iᵀ."""

    kernel: Kernel
    vectors: Matrix
    coefficients: Floats

    def values(self, rows: Floats) -> Floats:
        constant = self.kernel.series(2)[0] * self.coefficients.sum()
        return np.asarray(constant + np.einsum("ij,ij->i", rows, self._linear + self.gradients(rows)) / 2)

    def gradients(self, rows: Matrix) -> Floats:
        """b + Hx for each row."""
        if is_sparse(self.vectors) or self.vectors.shape[1] > len(self.coefficients):
            return self._linear + dense(dense(rows @ self.vectors.T) @ self._weighted)
        return self._linear + dense(rows @ self._hessian)

    @cached_property
    def _linear(self) -> Floats:
        return np.asarray(self.kernel.series(2)[1] * (self.coefficients @ self.vectors))

    @cached_property
    def _weighted(self) -> Matrix:
        return scale_rows(self.vectors, 2 * self.kernel.series(2)[2] * self.coefficients)

    @cached_property
    def _hessian(self) -> Floats:
        return dense(self.vectors.T @ self._weighted)
