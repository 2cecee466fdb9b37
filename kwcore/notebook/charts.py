"""Which chart a public result gets. Tables are known by their columns."""

from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from kwcore.analysis.effects.amounts import Amounts, Percent, amounts_of, curve_lines, strongest_curves
from kwcore.analysis.effects.shapley import Shapley
from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_views import SCORE
from kwcore.analysis.search.tune import Tuned
from kwcore.analysis.terms.heatmaps import (
    Heatmap,
    column_heatmap,
    heatmap,
    lacks_pair_terms,
    strongest_features,
    strongest_part,
    strongest_with_curves,
)
from kwcore.analysis.terms.ranking import Selection, informative, rank_streamed
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.errors import InputError
from kwcore.model.expansion import Expansion, expand
from kwcore.model.model import Direction, Model
from kwcore.model.term_table import NO_FACTOR, TermTable
from kwcore.space.terms import term_name
from kwcore.views.charts.bars import MAX_BARS, size_bars, term_bars
from kwcore.views.charts.curves import curves_chart
from kwcore.views.charts.matrices import term_heatmap
from kwcore.views.charts.surfaces import cells_chart
from kwcore.views.explain.row import shapley_chart, shapley_matrix
from kwcore.views.explore.grid import grid_chart
from kwcore.views.explore.search import candidates_chart
from kwcore.views.interactions.effects import MAX_CURVES, effects_chart
from kwcore.views.interactions.strengths import strength_matrix
from kwcore.views.parts import palette
from kwcore.views.parts.style import Chart
from kwcore.views.parts.wording import Sides, sides_of, unit_of
from kwcore.views.train.scores import score_bars
from kwcore.views.weights.heatmap import in_users_units
from kwcore.workspace import link_choices

_UNKNOWN_SIDES = Sides("a lower decision value", "a higher decision value")


def figure_of(result: Any) -> Figure:
    drawn = _chart(result).figure
    return Figure(drawn.data, drawn.layout).update_layout(template="plotly_white")


def _chart(result: Any) -> Chart:
    match result:
        case Model():
            return _of_expansion(expand(result))
        case Expansion():
            return _of_expansion(result)
        case Shapley():
            return shapley_chart(result, _sides(result.pairs))
        case Sweep():
            return grid_chart(result, None, SCORE, METRIC_NAMES[result.metric])
        case Tuned():
            return candidates_chart(result.candidates, result.metric)
        case pd.DataFrame() if result.empty:
            raise InputError("The table has no lines, so there is nothing to plot.")
        case pd.DataFrame() if chart := _of_table(result):
            return chart
    raise InputError(
        f"There is no figure for this {type(result).__name__}. Give a model, or the result of a function of "
        "kwcore with all its columns; help(kwcore.plot) lists them."
    )


def _of_expansion(expansion: Expansion) -> Chart:
    model, sides = expansion.model, sides_of(expansion.model, expansion.classes)
    if model.kernel.is_learned:
        return _of_additive(expansion, sides)
    terms = rank_streamed(expansion, Selection())
    if expansion.max_degree < 2:
        return term_bars(informative(terms, model.term_schema), model.term_names, "weight", sides)
    by_column = not lacks_pair_terms(expansion)
    features = strongest_features(terms, model.term_schema, by_column=by_column)
    return term_heatmap((column_heatmap if by_column else heatmap)(expansion, features, "weight"), sides)


def _of_additive(expansion: Expansion, sides: Sides) -> Chart:
    """The heatmap that Weights opens on, or the curves if there is no pair."""
    model, amounts = expansion.model, amounts_of(expansion)
    unit = unit_of(model, expansion.classes, amounts.suffix)
    if not expansion.decision.has_pairs:
        return curves_chart(curve_lines(expansion, amounts, strongest_curves(expansion)[:MAX_CURVES]), unit)
    measure, count = link_choices.measure(model).read({}), link_choices.shown_features(model).read({})
    columns = strongest_with_curves(rank_streamed(expansion, Selection(measure)), count)
    cells, reading = in_users_units(heatmap(expansion, columns, measure), amounts, unit)
    return term_heatmap(cells, sides, reading=reading)


def _of_table(table: pd.DataFrame) -> Chart | None:
    has, sides = set(table).issuperset, _sides(table)
    if table.index.equals(table.columns) and table.attrs:
        if table.attrs.get("measure") == "strength":
            return strength_matrix(strongest_part(table))
        if table.attrs.get("measure") == "pair index":
            return shapley_matrix(strongest_part(table), sides)
        return term_heatmap(_as_heatmap(table), sides)
    if table.attrs.keys() & {"column", "pair"} and has(["effect", "rows"]):
        return _of_a_term(table, sides)
    if has(["column", "value", "effect", "rows"]):
        return effects_chart(table, sides)
    if has(["row", "column", "value", "push"]):
        return _of_reasons(table, sides)
    if has(["features", "p", "found"]):
        evidence = pd.Series(-np.log10(table.p.clip(1e-300).to_numpy()) + 0.0, map(term_name, table.features))
        colours = np.where(table.found[:MAX_BARS], palette.SIZE, palette.GREYED).tolist()
        reading = "Longer is surer, not stronger. Grey ones were not found in the data."
        return size_bars(evidence, "Evidence for each pair", reading, "−log₁₀ p", colours)
    if has(["score", "score_std", "baseline"]):
        return score_bars(table)
    return _of_terms(table, sides) if has(["term", "features", "weight"]) else None


def _of_a_term(table: pd.DataFrame, sides: Sides) -> Chart:
    """A `curve` or a `surface`."""
    direction, amounts = (
        Direction(*table.attrs["direction"]),
        Percent() if sides.is_logarithmic else Amounts(),
    )
    unit = unit_of(direction, direction.classes, amounts.suffix)
    told = {
        part: amounts.of(table[part].to_numpy(), ()) for part in ("effect", "low", "high") if part in table
    }
    if "column" in table.attrs:
        return curves_chart(table.assign(column=table.attrs["column"], **told), unit)
    first, second = table.attrs["pair"]
    return cells_chart(
        table.assign(**told).set_axis(["x", "y", "effect", "rows"], axis=1), first, second, sides, unit
    )


def _as_heatmap(weights: pd.DataFrame) -> Heatmap:
    shown = strongest_part(weights)
    greyed, owners = np.zeros(shown.shape, dtype=bool), np.arange(len(shown))
    return Heatmap("pairs", "weight", tuple(shown), shown.to_numpy(), None, greyed, owners, len(weights))


def _of_terms(table: pd.DataFrame, sides: Sides) -> Chart:
    top = table.head(MAX_BARS)
    names = list(dict.fromkeys(name for term in top.features for name in term))
    factors = np.full((len(top), max(1, *map(len, top.features))), NO_FACTOR)
    for row, term in zip(factors, top.features, strict=True):
        row[: len(term)] = [names.index(name) for name in term]
    # The measure that it is ranked by, if any.
    measures = [name for name in ("effect", "weight", "coefficient") if name in table]
    measure = next((name for name in measures if table[name].abs().is_monotonic_decreasing), "weight")
    values = top[measure].to_numpy()
    terms = TermTable(factors, values, values, values)
    return term_bars(terms, names, measure, sides, table if "stable" in table else None)


def _of_reasons(table: pd.DataFrame, sides: Sides) -> Chart:
    if table.row.nunique() > 1:
        counts = table.column.value_counts()
        reading = f"For how many of the {table.row.nunique():,} rows each column is among the main reasons."
        return size_bars(counts, "The commonest reasons", reading, "rows")
    if "toward" in table:
        sides = Sides(str(table.against.iloc[0]), str(table.toward.iloc[0]))
    shown = [f"{value:.6g}" if isinstance(value, float) else str(value) for value in table.value]
    pushes = pd.Series(table.push.to_numpy(), table.column + " = " + shown)
    colours = sides.poles.of(pushes[:MAX_BARS])
    return size_bars(pushes, "The main reasons", sides.colours, "push", colours)


def _sides(result: pd.DataFrame) -> Sides:
    if "direction" not in result.attrs:
        return _UNKNOWN_SIDES
    direction = Direction(*result.attrs["direction"])
    return sides_of(direction, direction.classes)
