"""One pair of columns: its shape, its terms, and the rows behind its weight."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.analysis.effects.columns import (
    Columns,
    Grid,
    choose_pair,
    column_grid,
    column_values,
    raw_features,
    require_background,
    require_finite,
    require_work,
)
from kwcore.analysis.effects.dependence import shares, steps_each
from kwcore.analysis.effects.strengths import MAX_STEPS
from kwcore.data.schema import Rows
from kwcore.errors import require_whole
from kwcore.model.expansion import Expansion
from kwcore.model.model import ClassPair, Model
from kwcore.model.term_table import NO_FACTOR, TermTable, empty_table, joined
from kwcore.space.arrays import Floats, Ints, dense
from kwcore.space.terms import term_name
from kwcore.space.weights import weight_factors


@dataclass(frozen=True, eq=False)
class Surface:
    """Partial dependence on two columns: `first` runs along x, and `second` along y."""

    first: str
    second: str
    x: Grid
    y: Grid
    joint: Floats
    """len(y) × len(x) decision values: level + first_effect + second_effect + interaction."""
    first_effect: Floats
    second_effect: Floats
    interaction: Floats
    strength: float
    level: float
    """The mean of the joint dependence over the background rows."""


def pair_surface(
    model: Model, background: Rows, first: str, second: str, classes: ClassPair = None
) -> Surface:
    """The pair's effect on a grid, split into its two main effects and the pure interaction."""
    named = model.schema.named(background)
    model, scaled = model.prepare(named)
    decision, pair = model.decision(classes), choose_pair(model.schema, first, second)
    count, raw = require_background(scaled).shape[0], raw_features(model, named, pair)
    (x, at_x), (y, at_y) = (
        column_grid(model, name, pair.features[pair.own(place)], raw[:, pair.own(place)])
        for place, name in enumerate(pair.names)
    )
    points = len(x) * len(y) + len(x) + len(y) + 3 * count
    work = len(decision.coefficients) * steps_each(model.kernel, points, count)
    require_work("This pair's surface", work, MAX_STEPS, "use fewer background rows")

    # Each holds its values at the background rows, then those on the grid.
    of_x, of_y, of_both = (np.zeros(count + size) for size in (len(x), len(y), len(x) * len(y)))
    with np.errstate(over="ignore", invalid="ignore"):
        for share in shares(decision, scaled, pair, points, 200_000, "Drawing the pair"):
            rows_x, rows_y = share.parts
            grid_x, grid_y = share.part_at(at_x, pair.own(0)), share.part_at(at_y, pair.own(1))
            grid_both = (grid_y[:, :, None] + grid_x[:, None, :]).reshape(len(grid_x), -1)
            for sums, rows, grid in (
                (of_x, rows_x, grid_x),
                (of_y, rows_y, grid_y),
                (of_both, rows_x + rows_y, grid_both),
            ):
                sums += share.dependence(np.hstack([rows, grid]), share.total - rows)
    level = float(require_finite(of_both)[:count].mean()) + decision.intercept
    of_x, of_y, of_both = (sums - sums[:count].mean() for sums in (of_x, of_y, of_both))
    centred = of_both[count:].reshape(len(y), len(x))
    interaction = centred - of_x[count:] - of_y[count:, None]
    strength = float((of_both[:count] - of_x[:count] - of_y[:count]).std())
    if model.kernel.last_degree == 1:
        interaction, strength = np.zeros_like(interaction), 0.0  # a colour scale would magnify the rounding
    first, second = pair.names
    return Surface(
        first, second, x, y, centred + level, of_x[count:], of_y[count:], interaction, strength, level
    )


def pair_terms(expansion: Expansion, first: str, second: str, count: int = 20) -> TermTable:
    """The heaviest terms that hold both columns, in order."""
    count = require_whole("count", count, 0, 10**12)
    pair = choose_pair(expansion.model.schema, first, second)
    narrow, wide = sorted((pair.features[pair.own(0)], pair.features[pair.own(1)]), key=len)
    degrees = [degree for degree in expansion.degrees if degree >= 2]
    kept = empty_table(expansion.max_degree, with_effect=False)
    for place, feature in enumerate(narrow):
        for table in expansion.tables(degrees=degrees, holding=int(feature)):
            table = table.holding(wide)
            unseen = np.flatnonzero(~np.isin(table.factors, narrow[:place]).any(axis=1))
            kept = joined([kept, table.take(unseen)]).largest(count)
    return kept


def contributing_rows(expansion: Expansion, first: str, second: str, count: int = 10) -> pd.DataFrame:
    """The support vectors that push the pair's weight furthest the way that it points.

    The weight is that of first × second or, failing such a term, of the heaviest that holds both.
    Contributions of all vectors sum to it. With no term that holds both, there are no rows.
    """
    count = require_whole("count", count, 0, 10**12)
    model, decision = expansion.model, expansion.decision
    pair = choose_pair(model.schema, first, second)
    term, contributions = _leading_term(expansion, pair), np.zeros(0)
    if len(term):
        factor = weight_factors(model.kernel.series(len(term))[-1], term[None])
        contributions = factor * expansion.row_weights * dense(decision.vectors[:, term]).prod(axis=1)
    order = np.argsort(contributions if contributions.sum() < 0 else -contributions, kind="stable")[:count]
    members, scaled = decision.members[order], dense(decision.vectors[order][:, pair.features])
    values = [
        column_values(model, name, pair.features[pair.own(place)], scaled[:, pair.own(place)])
        for place, name in enumerate(pair.names)
    ]
    return pd.DataFrame(
        {
            "vector": members,
            "row": pd.array(
                [None] * len(order) if model.support is None else model.support[members], dtype="Int64"
            ),
            "first": values[0],
            "second": values[1],
            "term": pd.array([term_name(model.features[j] for j in term)] * len(order), dtype="str"),
            "contribution": contributions[order],
        }
    )


def _leading_term(expansion: Expansion, pair: Columns) -> Ints:
    if 2 in expansion.degrees and not pair.schema.indicators[pair.features].any():
        return np.sort(pair.features)
    factors = pair_terms(expansion, pair.names[0], pair.names[1], 1).factors
    return np.asarray(factors[factors != NO_FACTOR])
