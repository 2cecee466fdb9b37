"""Which pairs of columns do more together than each does alone, in the data itself."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.analysis.trust.additive import AdditiveFit, fit_additive
from kwcore.analysis.trust.resampling import chosen_pair, of_pair, require_rows, units_of
from kwcore.analysis.trust.score_tests import Evidence, rough_scores, score_tests, without
from kwcore.analysis.trust.twins import MAX_TWINS, MIN_LIKENESS
from kwcore.analysis.trust.variables import MIN_TOGETHER, Variable, crossed, variables_of
from kwcore.analysis.validation.folds import Folding, folding_for, with_units
from kwcore.data.dataset import Dataset
from kwcore.data.examples import Examples
from kwcore.display import shows_progress
from kwcore.errors import InputError
from kwcore.model.model import ClassPair
from kwcore.model.settings import Settings, settings_for
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints

# Stricter than the usual 5%, since a pair that is found is stated as a fact. It costs little power.
LEVEL = 0.02
MAX_ROWS = 10_000
MAX_FOUND = 20
MAX_BASIS = 900
# In each round, this many pairs with the best rough scores get the full test. The others get p = 1.
_FULLY_TESTED = 100
# The change in the share of a class that counts as turning a word round.
_TURNED_ROUND = 0.75
_STAGE = "Testing the pairs"


@dataclass(frozen=True, eq=False)
class FoundPair:
    p: float
    twins: tuple[tuple[str, str], ...]
    """Pairs that follow nearly the same pattern over the rows, so that any of them may be the true one."""


@shows_progress
def pair_tests(
    data: Dataset,
    classes: ClassPair = None,
    *,
    group: str | None = None,
    in_order: bool | None = None,
    svm_type: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Test each pair of columns against a model in which every column acts on its own.

    The strongest pair joins that model and the rest are tested again, until none passes. No SVM is
    involved. The score test is Lin's (1997), "Variance component testing in generalised linear models".

    Parameters
    ----------
    data : what `read_data` gives
    classes : (negative, positive), the two classes whose rows are used; by default the first two
    group : a column whose equal values mark related rows, which then count as one observation
    in_order : whether neighbouring rows are related, as in a time series; with neither, the table decides
    svm_type : as for `train`; here it only says whether the target holds classes or numbers
    seed : draws the sample, if there are more than 10,000 rows

    Returns
    -------
    DataFrame
        A line for each pair seen often enough, strongest first: `features` (two columns or words), `p`
        (corrected for the number of pairs), `found` (p < 0.02) and `twins` (pairs that may stand in for it).

    Examples
    --------
    >>> tests = kwcore.pair_tests(kwcore.read_data("planted.csv"))
    >>> sorted(tests.features[tests.found])
    [('heat', 'pressure'), ('speed', 'load')]
    """
    folding = folding_for(group, in_order, seed=seed)
    return PairSearch(data, settings_for(data, svm_type), classes, folding).run()


class PairSearch:
    """Of `settings`, only the task and the rule for gaps matter; of `folding`, which rows are related."""

    def __init__(self, data: Dataset, settings: Settings, classes: ClassPair, folding: Folding) -> None:
        if settings.task == "one-class":
            raise InputError("There is no target to test pairs against; choose a column to predict.")
        everything = with_units(data, Settings(settings.svm_type, gaps=settings.gaps).examples(data), folding)
        at_hand = of_pair(everything, chosen_pair(everything, classes))
        self._examples = examples = at_hand.sample(MAX_ROWS, folding.seed)
        require_rows(examples)
        self._targets = _standard_targets(examples)
        self._units = units_of(examples)[0]
        report(0, MAX_FOUND, _STAGE)
        variables = variables_of(examples)
        # Columns are picked by looking at the target, so those that are passed over still count as tried.
        self._tried = len(_seen_together(variables))
        self._variables, self._blocks = _within_budget(variables, self._targets)
        self._fit: AdditiveFit | None = None

    def run(self) -> pd.DataFrame:
        variables, pairs = self._variables, _seen_together(self._variables)
        found: dict[int, FoundPair] = {}
        p_values, rough = np.ones(len(pairs)), np.zeros(len(pairs))
        while len(found) < len(pairs):
            report(len(found), MAX_FOUND, _STAGE)
            self._fit = fit = fit_additive(
                self._blocks, self._targets, bool(self._examples.classes), self._fit
            )
            rough = rough_scores(variables, fit.residuals, fit.noise * fit.weights)[tuple(pairs.T)]
            places = [place for place in np.argsort(-rough).tolist() if place not in found][:_FULLY_TESTED]
            tested = score_tests([[variables[k] for k in pairs[place]] for place in places], fit, self._units)
            evidence, p_values = dict(zip(places, tested, strict=True)), np.ones(len(pairs))
            p_values[places] = _corrected([each.p for each in tested], self._tried)
            passed = sorted((place for place in places if p_values[place] < LEVEL), key=p_values.__getitem__)
            if not passed or len(found) >= MAX_FOUND:
                break
            best = evidence[passed[0]]
            same = [place for place in passed if _is_same(best, evidence[place])]
            alike = [evidence[place] for place in passed if place in same or _is_twin(best, evidence[place])]
            found |= {place: self._admit(evidence[place], p_values[place], alike) for place in same}
            for at in [at for at in passed if at not in same and self._mirrors(best, evidence[at])][:1]:
                found[at] = self._admit(evidence[at], p_values[at], [])

        p_values[list(found)] = [pair.p for pair in found.values()]
        order = np.lexsort((-rough, p_values)).tolist()
        return pd.DataFrame(
            {
                "features": pd.Series([(variables[a].name, variables[b].name) for a, b in pairs[order]]),
                "p": p_values[order],
                "found": np.isin(order, list(found)),
                "twins": pd.Series([found[at].twins if at in found else () for at in order], dtype=object),
            }
        )

    def _mirrors(self, one: Evidence, other: Evidence) -> bool:
        """Whether a word turns two others round in opposite ways, as "not" does "good" and "bad".

        Where labels have no noise, either pair would let the odds fit both, and hide the other.
        """
        both, examples = {*one.product, *other.product}, self._examples
        if (
            len(both) != 3
            or not examples.classes
            or not all(examples.schema.kind(v.name).is_part for v in both)
        ):
            return False
        (shared,) = set(one.product) & set(other.product)
        first, second = (each.values > 0 for each in both - {shared})
        changes = []
        for rows in (first & ~second, second & ~first):
            lacking, holding = (self._targets[rows & (shared.values == value)] for value in (0, 1))
            is_seen = min(len(lacking), len(holding)) >= MIN_TOGETHER
            changes.append(holding.mean() - lacking.mean() if is_seen else 0)
        return bool(min(changes) < -_TURNED_ROUND and max(changes) > _TURNED_ROUND)

    def _admit(self, evidence: Evidence, p: float, alike: list[Evidence]) -> FoundPair:
        """Add a pair to the model that the others are tested against."""
        first, second = evidence.product
        # With a block of its own, a plain product is not shrunk along with shapes that it does not need.
        self._blocks += [crossed(first.probes[0], second.probes[0]), crossed(first.shapes, second.shapes)]
        twins = tuple((a.name, b.name) for a, b in (each.product for each in alike if each is not evidence))
        return FoundPair(float(p), twins[:MAX_TWINS])

    def passes(self, names: Collection[str], rivals: int) -> bool:
        """After `run`: whether a product of three or more columns, one of `rivals`, adds anything."""
        product = [variable for variable in self._variables if variable.name in names]
        if self._fit is None or len(product) < len(names):
            return False
        return bool(_corrected([score_tests([product], self._fit, self._units)[0].p], rivals)[0] < LEVEL)


def _standard_targets(examples: Examples) -> Floats:
    targets = examples.targets
    if targets.min() == targets.max():
        raise InputError("The target is the same in every row, so there is nothing to test; choose another.")
    if examples.classes:
        return targets
    targets = targets / np.abs(targets).max()
    return np.asarray((targets - targets.mean()) / targets.std())


def _seen_together(variables: Sequence[Variable]) -> Ints:
    """The pairs that have enough rows to be tested, as positions in `variables`."""
    unusual = np.array([variable.unusual for variable in variables], dtype=np.float32, ndmin=2)
    return np.argwhere(np.triu(unusual @ unusual.T >= MIN_TOGETHER, 1))


def _within_budget(variables: list[Variable], targets: Floats) -> tuple[list[Variable], list[Floats]]:
    """The variables with their bases: all, or of too many the most promising alone or in a pair."""
    order, bases, size = np.arange(len(variables)), {}, 0
    if sum(15 if len(each.probes) > 1 else len(each.levels) or 1 for each in variables) > MAX_BASIS:
        centred = targets - targets.mean()
        alone = [np.abs(centred @ np.hstack(variable.probes)).max() for variable in variables]
        scores = rough_scores(variables, centred, np.full(len(targets), centred.var()))
        np.fill_diagonal(scores, 0)
        ranks = np.argsort(np.argsort(-np.array([alone, scores.max(axis=1)])))
        order = np.argsort(ranks.min(axis=0), kind="stable")
    for place in order.tolist():
        if size >= MAX_BASIS:
            break
        bases[place] = variables[place].basis()
        size += bases[place].shape[1]
    return [variables[place] for place in sorted(bases)], [bases[place] for place in sorted(bases)]


def _corrected(p_values: Sequence[float], count: int) -> Floats:
    """Šidák's correction: the chance that the best of `count` idle pairs does as well."""
    with np.errstate(divide="ignore"):
        return np.asarray(-np.expm1(count * np.log1p(-np.array(p_values))))


def _is_twin(one: Evidence, other: Evidence) -> bool:
    return bool(abs(np.corrcoef(one.pattern, other.pattern)[0, 1]) >= MIN_LIKENESS)


def _is_same(one: Evidence, other: Evidence) -> bool:
    """Whether no rows could tell two pairs apart, as when every sentence holds either "good" or "bad"."""
    weights, own = np.ones(len(one.pattern)), [*one.product, *other.product]
    first, second = (
        without(crossed(a.probes[0], b.probes[0]), own, weights) for a, b in (one.product, other.product)
    )
    ranks = {np.linalg.matrix_rank(part, rtol=1e-6) for part in (first, second, np.hstack([first, second]))}
    return one is other or len(ranks) == 1
