"""What each column does to the model's value, asked only about rows close to real ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from kwcore.analysis.terms.heatmaps import strongest_columns
from kwcore.data.columns.schema import Rows
from kwcore.data.dataset import Dataset
from kwcore.display import shows_progress
from kwcore.errors import InputError
from kwcore.model.columns import choose_columns
from kwcore.model.decision import DecisionFunction
from kwcore.model.limits import require_finite, require_work
from kwcore.model.matching.targets import as_targets
from kwcore.model.model import ClassPair, Model
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, Matrix, dense, is_sparse, seeded_subset, side_by_side

BINS = 20
MAX_INPUTS = 60
MAX_COUNTED_ROWS = 100_000
MAX_MOVED_ROWS = 1500


@shows_progress
def effects(
    model: Model, rows: Rows, classes: ClassPair = None, *, columns: Sequence[str] | None = None
) -> pd.DataFrame:
    """Each column's accumulated local effect on the decision value.

    Each row is moved across its own bin only, and the mean changes are added up from bin to bin: Apley and
    Zhu (2020), "Visualizing the effects of predictor variables in black box supervised learning models".

    Parameters
    ----------
    model : what `train`, `read_model` or `from_sklearn` gives
    rows : the rows to move, in raw units; one with a gap in a column has no part in that column's effect
    classes : (negative, positive); by default the first two
    columns : the columns wanted; by default all, but of a text column only the leading words

    Returns
    -------
    DataFrame
        A line for each bin edge or level that occurs: `column`, `value`, `effect` and the number of `rows`
        nearest to that value. A column's effects average zero over the rows.

    Examples
    --------
    >>> data = kwcore.read_data(pd.DataFrame({"dose": [0, 1, 1, 2], "y": [0.5, 2.5, 2.5, 4.5]}), "y")
    >>> kwcore.effects(kwcore.train(data, kwcore.Linear(), cost=100, epsilon=0), data).round(2)
      column  value  effect  rows
    0   dose    0.0    -2.0     1
    1   dose    1.0     0.0     2
    2   dose    2.0     2.0     1
    """
    if columns is None and model.schema.has_rare_inputs:
        columns = leading_inputs(model, classes)
    return model.directed(_effects(model, rows, classes, columns), classes)


def leading_inputs(model: Model, classes: ClassPair) -> tuple[str, ...]:
    """All input columns; of many, those of the leading terms, and any few that stand beside rare ones."""
    inputs, plain = model.schema.inputs, model.schema.whole_inputs
    if len(inputs) <= MAX_INPUTS and not model.schema.has_rare_inputs:
        return inputs
    return tuple(dict.fromkeys(plain * (len(plain) <= MAX_INPUTS) + strongest_columns(model, classes)))


def observed_effects(model: Model, data: Dataset, classes: ClassPair, columns: Sequence[str]) -> pd.DataFrame:
    """`effects` for a page: on a sample, and with the target's `observed` mean if the data has targets.

    With classes, only the rows of the two count, and `observed` is the share of the positive one.
    """
    data, targets = data.take(seeded_subset(len(data), MAX_COUNTED_ROWS)), None
    if data.target is not None and model.task != "one-class":
        known, usable = as_targets(model.signature, data.table[data.target])
        if pair := model.decision(classes).classes:
            known, usable = known == pair[1], known.isin(pair).to_numpy()
        if usable.any():
            data, targets = data.take(np.flatnonzero(usable)), known[usable].to_numpy(dtype=np.float64)
    return _effects(model, data, classes, columns, targets, MAX_MOVED_ROWS)


def with_features(rows: Matrix, own: slice, values: Matrix) -> Matrix:
    parts = [rows[:, : own.start], values, rows[:, own.stop :]]
    return side_by_side(parts) if is_sparse(rows) else np.hstack(parts)


def nearest(grid: Floats, values: Floats) -> Ints:
    return np.searchsorted(grid[:-1] / 2 + grid[1:] / 2, values)


def _effects(
    model: Model,
    rows: Rows,
    classes: ClassPair,
    columns: Sequence[str] | None,
    targets: Floats | None = None,
    max_moved: int | None = None,
) -> pd.DataFrame:
    named = model.schema.named(rows)
    model = model.covering(named)
    schema, decision, raw = model.schema, model.decision(classes), model.schema.matrix(named)
    chosen, moved = choose_columns(schema, columns), min(raw.shape[0], max_moved or raw.shape[0])
    if not moved:
        raise InputError("There are no rows to find effects on; give some rows of the data.")
    work = 2.0 * len(chosen) * moved * decision.steps_per_row
    require_work(f"The effects of {len(chosen):,} columns", work, "name fewer, or give fewer rows")
    tables = []
    for place, name in enumerate(chosen.names):
        report(place, len(chosen), "Moving rows along each column")
        features = chosen.features[chosen.own(place)]
        own, levels = slice(features[0], features[-1] + 1), schema.levels.get(name)
        values = schema.as_one_column(name, dense(raw[:, own]))
        known = np.flatnonzero(~np.isnan(values))
        if not len(known):
            continue
        values, edges = values[known], np.unique(values[known])
        if levels is None and len(edges) > BINS + 1:
            edges = np.unique(np.quantile(values, np.linspace(0, 1, BINS + 1), method="inverted_cdf"))
        places = nearest(edges, values)
        if levels is None:
            path, points = np.arange(len(edges)), edges[:, None]
            bins = np.maximum(np.searchsorted(edges, values), 1)
            crossing = [known[bins == step] for step in path[1:]]
        else:
            path = _by_likeness(_comparable(model, raw[known]), own, places)
            points = schema.level_rows(name)[edges.astype(np.int64)]
            crossing = [known[np.isin(places, path[step : step + 2])] for step in range(len(path) - 1)]
        if max_moved is not None:
            crossing = [some[seeded_subset(len(some), max_moved // len(crossing))] for some in crossing]
        effect, counts = np.zeros(len(edges)), np.bincount(places)
        for start, end, some in zip(path, path[1:], crossing, strict=False):
            before, after = (_mean_at(model, decision, raw[some], own, points[k]) for k in (start, end))
            effect[end] = effect[start] + after - before
        table = {
            "column": name,
            "value": edges if levels is None else [levels[int(code)] for code in edges],
            "effect": require_finite(effect - np.average(effect, weights=counts)),
            "rows": counts,
        }
        observed = {} if targets is None else {"observed": np.bincount(places, targets[known]) / counts}
        tables.append(pd.DataFrame(table | observed))
    if not tables:
        raise InputError("These columns are empty in every row given; give rows that have values.")
    return pd.concat(tables, ignore_index=True)


def _mean_at(model: Model, decision: DecisionFunction, raw: Matrix, own: slice, point: Floats) -> float:
    moved = with_features(raw, own, np.tile(point, (raw.shape[0], 1)))
    with np.errstate(over="ignore", invalid="ignore"):
        return float(decision.values(model.scaler.apply(moved)).mean())


def _comparable(model: Model, raw: Matrix) -> Matrix:
    """The rows without gaps, and on one scale even if the model takes them raw."""
    if not model.kernel.is_learned:
        return model.scaler.apply(raw)
    table = pd.DataFrame(raw)
    return np.nan_to_num(((table - table.mean()) / table.std()).to_numpy(), posinf=0, neginf=0)


def _by_likeness(scaled: Matrix, own: slice, places: Ints) -> Ints:
    """Levels have no order, so those whose rows are alike in the other columns are made neighbours."""
    members = sparse.csr_array((1 / np.bincount(places)[places], (places, np.arange(len(places)))))
    means = dense(members @ scaled)
    means[:, own] = 0
    return np.argsort(np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[0][:, 0], kind="stable")
