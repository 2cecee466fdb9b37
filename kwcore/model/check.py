"""How well an expansion describes its model, and how ‖w‖² is spread over the degrees."""

from dataclasses import dataclass

import numpy as np

from kwcore.model.cut import GOOD_FIT, checked_rows, r_squared
from kwcore.model.expansion import Expansion
from kwcore.space.arrays import Floats
from kwcore.space.series import kernel_sums, norms_by_degree

ROUNDING = 1e-9
POOR_FIT = 0.9


@dataclass(frozen=True, eq=False)
class Check:
    """w·φ(x) − rho beside the model's own decision values, on the same rows."""

    model_values: Floats
    expansion_values: Floats
    exact: bool
    """Whether the expansion holds every term, so that only rounding may differ."""
    on_data: bool
    """False if the rows are the support vectors, for want of data."""
    r2: float
    largest_error: float
    within_rounding: bool
    shares: Floats | None
    """The share of ‖w‖² at each degree up to the cut; None where there is no norm."""
    scaled: bool
    """Whether the features are known to be scaled already."""

    @property
    def quality(self) -> str:
        """ "exact", "good", "rough", or "poor" when the expansion does not describe the model."""
        if self.exact:
            return "exact" if self.within_rounding else "poor"
        return "good" if self.r2 >= GOOD_FIT else "rough" if self.r2 >= POOR_FIT else "poor"


def check(expansion: Expansion) -> Check:
    model, decision = expansion.model, expansion.decision
    rows = checked_rows(model, decision)
    sums, sizes = kernel_sums(model.kernel, rows, decision.vectors, decision.coefficients)
    exact, expanded = sums + decision.intercept, expansion.evaluate_scaled(rows)
    errors = np.nan_to_num(np.abs(exact - expanded), nan=np.inf, posinf=np.inf)
    return Check(
        model_values=exact,
        expansion_values=expanded,
        exact=expansion.exact,
        on_data=model.reference is not None,
        r2=r_squared(exact, expanded),
        largest_error=float(errors.max(initial=0)),
        within_rounding=bool(
            errors.max(initial=0) <= ROUNDING * (sizes.max(initial=0) + abs(decision.intercept))
        ),
        shares=degree_shares(expansion),
        scaled=model.settings is not None and model.settings.scaling != "none",
    )


def degree_shares(expansion: Expansion) -> Floats | None:
    """The share of the whole ‖w‖² at each degree up to the cut. It is exact for RBF too."""
    decision = expansion.decision
    kernel, vectors, coefficients = decision.kernel, decision.vectors, decision.coefficients
    if not kernel.has_norm:
        return None
    if expansion.term_count < 10 * len(coefficients):
        table = expansion.table()
        norms = np.bincount(table.degrees, table.weight**2, expansion.max_degree + 1).astype(np.float64)
    else:
        norms = norms_by_degree(kernel, vectors, coefficients, expansion.max_degree)
    whole = (
        norms.sum()
        if expansion.exact
        else kernel_sums(kernel, vectors, vectors, coefficients)[0] @ coefficients
    )
    return np.asarray(np.nan_to_num(norms / whole)) if whole > 0 else None
