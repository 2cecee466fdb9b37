"""How well an expansion describes its model, and how ‖w‖² is spread over the degrees."""

from dataclasses import dataclass

import numpy as np

from kwcore.model.expansion import Expansion
from kwcore.model.model import Model
from kwcore.space.arrays import Floats, Matrix, seeded_subset

ROUNDING = 1e-9
GOOD_FIT = 0.99
POOR_FIT = 0.9
MAX_CHECKED_ROWS = 2000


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
    rows = checked_rows(model)
    exact, expanded = decision.values(rows), expansion.evaluate_scaled(rows)
    errors = np.nan_to_num(np.abs(exact - expanded), nan=np.inf, posinf=np.inf)
    return Check(
        model_values=exact,
        expansion_values=expanded,
        exact=expansion.exact,
        on_data=model.reference is not None,
        r2=r_squared(exact, expanded),
        largest_error=float(errors.max(initial=0)),
        within_rounding=bool(errors.max(initial=0) <= ROUNDING * decision.rounding_scale(rows)),
        shares=expansion.degree_shares(),
        scaled=model.settings is not None and model.settings.scaling != "none",
    )


def checked_rows(model: Model) -> Matrix:
    """The scaled rows on which an expansion is compared with its model."""
    rows = model.vectors if model.reference is None else model.reference
    return rows[seeded_subset(rows.shape[0], MAX_CHECKED_ROWS)]


def r_squared(exact: Floats, approximate: Floats) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        error = float(np.sum((exact - approximate) ** 2))
    if not np.isfinite(error):
        return -np.inf
    spread = float(np.sum((exact - exact.mean()) ** 2)) if len(exact) else 0.0
    return 1 - error / spread if spread > 0 else float(error == 0)
