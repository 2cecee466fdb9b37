"""One row's decision value, as a sum over the terms of an expansion."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.analysis.effects.columns import require_one_row
from kwcore.data.columns.schema import Rows
from kwcore.errors import require_whole
from kwcore.model.expansion import Expansion
from kwcore.model.limits import require_finite


@dataclass(frozen=True, eq=False)
class Waterfall:
    """intercept + terms.contribution.sum() + others + remainder is `value`, the row's decision value."""

    intercept: float
    terms: pd.DataFrame
    """term, features and contribution (weight × φ(row)), largest first. None is zero."""
    others: float
    other_count: int
    """How many terms `others` sums; an upper bound for sparse vectors."""
    remainder: float
    """What lies beyond the cut of a series."""
    value: float


def waterfall(expansion: Expansion, row: Rows, count: int = 12) -> Waterfall:
    """The `count` largest contributions to a row in raw units. Terms are streamed, never all held."""
    count = require_whole("count", count, 0, 10**12)
    model, scaled = expansion.model.prepare(row)
    require_one_row(scaled)
    decision = model.decision(expansion.classes)
    with np.errstate(over="ignore", invalid="ignore"):
        value = float(require_finite(decision.values(scaled))[0])
        terms = expansion.contributions(scaled, count)
    shown, kept = (
        float(terms.contribution.sum()),
        value - decision.intercept if expansion.exact else expansion.total_contribution(scaled),
    )
    other_count = expansion.term_count - len(terms)
    others = kept - shown if other_count and len(terms) == count else 0.0
    remainder = 0.0 if expansion.exact else value - decision.intercept - shown - others
    return Waterfall(decision.intercept, terms, others, other_count, remainder, value)
