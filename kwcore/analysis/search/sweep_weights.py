"""How the weights move across the models of a sweep."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from kwcore.analysis.effects.amounts import Amounts, Percent, curve_lines, strongest_curves
from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_plan import Plan
from kwcore.analysis.terms.heatmaps import SHOWN_FEATURES, Heatmap, has_signs, heatmap
from kwcore.analysis.terms.ranking import Selection, informative, interactions, names_of, rank_streamed
from kwcore.analysis.terms.text import common_terms
from kwcore.errors import InputError
from kwcore.model.check import check
from kwcore.model.expansion import Expansion, expand
from kwcore.model.model import ClassPair
from kwcore.model.term_table import NO_FACTOR
from kwcore.progress import listening, report
from kwcore.space.arrays import Floats, Ints

LEADERS = 10
PATH_TERMS = 8
FOLLOWED_CURVES = 3
# One cut for all cells, so that their fits compare.
SERIES_CUT = 3
_MAX_FEATURES_AT_SERIES_CUT = 180


@dataclass(frozen=True, eq=False)
class CellWeights:
    leaders: list[int]
    """Its largest terms, as positions in SweepWeights.terms."""
    leading_pairs: list[int]
    weights: Floats
    """The weight of each of SweepWeights.terms."""
    shares: Floats | None
    series_fit: float | None
    """R² of the cut series; None for an exact expansion."""
    heatmap: Heatmap
    curves: pd.DataFrame | None = None
    """Of an additive model, the `curve_lines` of the columns that lead in the best cell."""

    @property
    def normalised(self) -> Floats:
        largest = np.nanmax(np.abs(self.weights), initial=0)
        return self.weights / largest if largest else self.weights


@dataclass(frozen=True, eq=False)
class SweepWeights:
    terms: list[str]
    """Every term that leads in some cell."""
    cells: dict[int, CellWeights]
    cut: int

    def paths(self, cells: list[int], normalised: bool, pairs_only: bool) -> pd.DataFrame:
        """A row for each of `cells`, and a column for each of the terms that rise highest along them."""
        found = [self.cells[number] for number in cells if number in self.cells]
        candidates = {term for cell in found for term in (cell.leading_pairs if pairs_only else cell.leaders)}
        peaks = {
            term: np.nanmax([abs(cell.normalised[term]) for cell in found]) for term in sorted(candidates)
        }
        chosen = sorted(peaks, key=lambda term: -peaks[term])[:PATH_TERMS]
        values = np.full((len(cells), len(chosen)), np.nan)
        for row, number in enumerate(cells):
            if cell := self.cells.get(number):
                values[row] = (cell.normalised if normalised else cell.weights)[chosen]
        return pd.DataFrame(values, columns=[self.terms[term] for term in chosen])

    def worst_fit(self, cells: list[int]) -> float | None:
        """The lowest R² of a cut series among `cells`; None if all are exact."""
        fits = (self.cells[number].series_fit for number in cells if number in self.cells)
        return min((fit for fit in fits if fit is not None), default=None)

    def persistent(self, cells: list[int]) -> pd.DataFrame:
        """The terms and pairs that lead in every one of `cells`, always with the same sign."""
        found = [self.cells[number] for number in cells if number in self.cells]
        rows = []
        for term, name in enumerate(self.terms if found else []):
            shares = np.array([cell.normalised[term] for cell in found])
            overall = all(term in cell.leaders for cell in found)
            leads = overall or all(term in cell.leading_pairs for cell in found)
            if leads and (np.all(shares > 0) or np.all(shares < 0)):
                rows.append((name, "all terms" if overall else "pairs", shares.min(), shares.max()))
        rows.sort(key=lambda row: -abs(row[2] + row[3]))
        return pd.DataFrame(rows, columns=["term", "leads among", "lowest", "highest"])


def series_cut(plan: Plan) -> int:
    return SERIES_CUT if len(plan.examples.schema.names) <= _MAX_FEATURES_AT_SERIES_CUT else 2


def sweep_weights(sweep: Sweep, classes: ClassPair = None) -> SweepWeights:
    cut = series_cut(sweep.plan)
    numbers = [number for number, cell in sorted(sweep.cells.items()) if not cell.failure]
    place: dict[tuple[int, ...], int] = {}

    def places(factors: Ints) -> list[int]:
        terms = [tuple(j for j in term if j != NO_FACTOR) for term in factors[:LEADERS].tolist()]
        return [place.setdefault(term, len(place)) for term in terms]

    leading: dict[int, tuple[list[int], list[int]]] = {}
    names: tuple[str, ...] = ()
    for done, number in enumerate(numbers):
        report(done, 2 * len(numbers), "Finding each model's leading terms")
        try:
            with listening(lambda _: None):
                expansion = _expansion(sweep, number, classes, cut)
                ranked = common_terms(expansion.model, rank_streamed(expansion, Selection()))
        except InputError:
            continue  # too many terms; its score still stands
        names = expansion.names
        leading[number] = (
            places(informative(ranked, expansion.model.term_schema).factors),
            places(interactions(ranked, expansion.model.term_schema).factors),
        )

    factors = np.full((len(place), max(map(len, place), default=0)), NO_FACTOR)
    for term, row in place.items():
        factors[row, : len(term)] = term
    features = _common_features(factors, len(names))
    cells, best = {}, None
    if sweep.plan.kernel.is_learned and leading:
        best = _expansion(sweep, numbers[0] if sweep.best is None else sweep.best, classes, cut)
    for done, (number, (leaders, pairs)) in enumerate(leading.items()):
        report(len(numbers) + done, 2 * len(numbers), "Following the terms through the models")
        expansion = _expansion(sweep, number, classes, cut)
        with listening(lambda _: None):
            checked, grid = check(expansion), heatmap(expansion, features, "weight")
        fit = None if checked.exact else checked.r2
        own = expansion.at(factors, "weight")
        own = own if has_signs(expansion.model, "weight") else np.abs(own)
        cells[number] = CellWeights(leaders, pairs, own, checked.shares, fit, grid, _curves(expansion, best))
    return SweepWeights(names_of(factors, names), cells, cut)


def sign_changes(paths: pd.DataFrame) -> list[tuple[int, int, int]]:
    """(column, row before, row after) wherever a path crosses zero."""
    changes = []
    for column, values in enumerate(paths.to_numpy().T):
        rows = np.flatnonzero(np.abs(values) > 1e-9 * np.nanmax(np.abs(values), initial=0))
        changes += [(column, int(a), int(b)) for a, b in pairwise(rows) if values[a] * values[b] < 0]
    return changes


def _expansion(sweep: Sweep, number: int, classes: ClassPair, cut: int) -> Expansion:
    model = sweep.model(number)
    return expand(model, classes, model.kernel.last_degree or cut)


def _curves(expansion: Expansion, best: Expansion | None) -> pd.DataFrame | None:
    """Classes stay in decision values: chances are fitted anew to each model, and would hide what C does."""
    if best is None or expansion.model.link != best.model.link:
        return None
    amounts = Percent() if best.model.link.is_logarithmic else Amounts()
    lines = curve_lines(expansion, amounts, strongest_curves(best)[:FOLLOWED_CURVES])
    lines.attrs["suffix"] = amounts.suffix
    return lines


def _common_features(factors: Ints, feature_count: int) -> Ints:
    if feature_count <= SHOWN_FEATURES:
        return np.arange(feature_count)
    uses = np.bincount(factors[factors != NO_FACTOR], minlength=feature_count)
    return np.sort(np.argsort(-uses, kind="stable")[:SHOWN_FEATURES])
