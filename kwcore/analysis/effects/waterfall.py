"""One row's decision value, as a sum over the terms of an expansion."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from kwcore.analysis.effects.columns import require_finite, require_one_row
from kwcore.data.columns.schema import Rows
from kwcore.errors import require_whole
from kwcore.model.expansion import Expansion
from kwcore.space.arrays import Floats, dense, is_sparse
from kwcore.space.series import sums_by_degree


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


@dataclass(frozen=True, eq=False, repr=False)
class _AtRow(Expansion):
    """With each vector multiplied by the row, the coefficient of a term is its contribution."""

    weights_at_row: Floats

    @cached_property
    def row_weights(self) -> Floats:
        return self.weights_at_row


def waterfall(expansion: Expansion, row: Rows, count: int = 12) -> Waterfall:
    """The `count` largest contributions to a row in raw units. Terms are streamed, never all held."""
    count = require_whole("count", count, 0, 10**12)
    model, scaled = expansion.model.prepare(row)
    require_one_row(scaled)
    decision = model.decision(expansion.classes)
    with np.errstate(over="ignore", invalid="ignore"):
        value = float(require_finite(decision.values(scaled))[0])
        terms = _largest(expansion, dense(scaled)[0], float(model.kernel.envelope(scaled)[0]), count)
    shown, kept = float(terms.contribution.sum()), value - decision.intercept
    if not expansion.exact:
        sums = sums_by_degree(
            model.kernel, scaled, decision.vectors, decision.coefficients, expansion.max_degree
        )
        kept = float(require_finite(sums).sum())
    other_count = expansion.term_count - len(terms)
    others = kept - shown if other_count and len(terms) == count else 0.0
    remainder = 0.0 if expansion.exact else value - decision.intercept - shown - others
    return Waterfall(decision.intercept, terms, others, other_count, remainder, value)


def _largest(expansion: Expansion, row: Floats, envelope: float, count: int) -> pd.DataFrame:
    names = expansion.model.features
    used = np.flatnonzero(row[: len(names)]) if row[: len(names)].any() else np.arange(1)
    vectors = expansion.decision.vectors[:, used] * row[used]
    decision = replace(
        expansion.decision, vectors=sparse.csr_array(vectors) if is_sparse(vectors) else vectors
    )
    at_row = _AtRow(expansion.model, decision, expansion.max_degree, expansion.row_weights * envelope)
    table = at_row.largest(count, "coefficient")
    frame = table.take(table.coefficient != 0).frame([names[feature] for feature in used])
    return frame[["term", "features"]].assign(contribution=frame.coefficient)
