"""One pair of columns: its shape, its terms, and the rows behind its weight."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.analysis.effects.columns import Grid, column_grid, column_values, prepare_both, raw_features
from kwcore.analysis.effects.local_effects import nearest
from kwcore.analysis.effects.rows import input_values
from kwcore.data.columns.schema import Rows
from kwcore.data.dataset import Dataset
from kwcore.errors import InputError, require_whole
from kwcore.model.columns import Columns, choose_pair
from kwcore.model.expansion import Expansion
from kwcore.model.limits import require_finite
from kwcore.model.model import ClassPair, Model
from kwcore.model.series.expansion import SeriesExpansion
from kwcore.model.term_table import NO_FACTOR, TermTable, empty_table, joined
from kwcore.space.arrays import Floats, Ints, dense
from kwcore.space.terms import term_name
from kwcore.space.weights import weight_factors

MAX_SURFACE_ROWS = 3000
# How far a row counts as near, as a share of the column's range.
_BLUR = 0.05
_FEW_VALUES = 8


@dataclass(frozen=True, eq=False)
class Surface:
    """The model over two columns: `first` runs along x, and `second` along y. Arrays are len(y) × len(x)."""

    first: str
    second: str
    x: Grid
    y: Grid
    joint: Floats
    """The mean decision value, or prediction, of the rows near each cell; NaN where there are none."""
    level: float
    """The mean decision value of all those rows."""
    rows: int
    interaction: Floats
    """The partial dependence on both columns, less that on each."""
    strength: float


def pair_surface(
    model: Model, background: Rows, first: str, second: str, classes: ClassPair = None, *, rows: Rows
) -> Surface:
    """On a grid that spans `rows`. The interaction is exact for the `background`."""
    named = model.schema.named(rows)
    model, scaled_rows, scaled = prepare_both(model, named, background)
    decision, pair = model.decision(classes), choose_pair(model.schema, first, second)
    count, raw = scaled.shape[0], raw_features(model, named, pair)
    (x, at_x), (y, at_y) = (
        column_grid(model, name, pair.features[pair.own(place)], raw[:, pair.own(place)])
        for place, name in enumerate(pair.names)
    )
    with np.errstate(over="ignore", invalid="ignore"):
        of_x, of_y, of_both = decision.pair_dependence(scaled, pair, at_x, at_y)
        values = require_finite(model.link.apply(decision.values(scaled_rows)))
    of_x, of_y, of_both = (sums - sums[:count].mean() for sums in (of_x, of_y, require_finite(of_both)))
    interaction = of_both[count:].reshape(len(y), len(x)) - of_x[count:] - of_y[count:, None]
    strength = float((of_both[:count] - of_x[:count] - of_y[:count]).std())
    if not decision.has_pairs:
        interaction, strength = np.zeros_like(interaction), 0.0  # a colour scale would magnify the rounding
    near_x, near_y = (
        _nearness(grid, model.schema.as_one_column(pair.names[place], raw[:, pair.own(place)]))
        for place, grid in enumerate((x, y))
    )
    nearby = near_y @ near_x.T
    joint = np.divide(
        (near_y * values) @ near_x.T, nearby, out=np.full_like(nearby, np.nan), where=nearby >= 1
    )
    first, second = pair.names
    return Surface(first, second, x, y, joint, float(values.mean()), len(values), interaction, strength)


def surface_cells(model: Model, surface: Surface, data: Dataset, classes: ClassPair) -> pd.DataFrame:
    """For each x and y that the data holds: its rows, and their mean `joint` and `interaction` value."""
    x, y = (own.to_numpy() for _, own in input_values(model, data, [surface.first, surface.second]).items())
    table = pd.DataFrame({"x": x, "y": y, "joint": model.decision_values(data, classes)}).dropna()
    across, up = (
        pd.Index(grid).get_indexer(values)
        if isinstance(grid, tuple)
        else nearest(grid, values.to_numpy(float))
        for grid, values in ((surface.x, table.x), (surface.y, table.y))
    )
    table = table.assign(interaction=surface.interaction[up, across])[(across >= 0) & (up >= 0)]
    cells = table.groupby(["x", "y"])
    return cells.mean().assign(rows=cells.size()).reset_index()


def _nearness(grid: Grid, values: Floats) -> Floats:
    """grid × rows: 1 at a row's own value; along a column of many values, fading with the distance."""
    if isinstance(grid, tuple) or len(grid) <= _FEW_VALUES:
        points = np.arange(len(grid)) if isinstance(grid, tuple) else grid
        return np.asarray(points[:, None] == values, dtype=np.float64)
    return np.nan_to_num(np.exp(-0.5 * ((grid[:, None] - values) / (_BLUR * np.ptp(grid))) ** 2))


def pair_terms(expansion: Expansion, first: str, second: str, count: int = 20) -> TermTable:
    """The heaviest terms that hold both columns, in order."""
    count = require_whole("count", count, 0, 10**12)
    pair = choose_pair(expansion.model.term_schema, first, second)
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
    if not isinstance(expansion, SeriesExpansion):
        raise InputError("No single rows stand behind this model's pairs; open the pair's surface instead.")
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
