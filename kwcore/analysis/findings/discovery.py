"""From a table to its findings: fit it, test the terms on held-out rows, and describe those that hold."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from kwcore.analysis.findings.curves import Curve
from kwcore.analysis.findings.fits import Outcome, Term, outcomes_of
from kwcore.analysis.findings.inputs import Screening, is_helper, with_time
from kwcore.analysis.findings.likeness import correlated_columns, twins_of
from kwcore.analysis.findings.pairs import counted_reversal, describe_pair
from kwcore.analysis.findings.results import Finding, Findings
from kwcore.analysis.findings.shapes import describe
from kwcore.analysis.findings.support import supported
from kwcore.analysis.trust.resampling import MIN_ROWS
from kwcore.analysis.validation.baselines import constant_guess
from kwcore.analysis.validation.folds import Folding, NoScore, Split, make_splits, separation_of, with_units
from kwcore.analysis.validation.held_out import joined, predict_fold
from kwcore.analysis.validation.metrics import tuning_metric
from kwcore.analysis.validation.scores import (
    CONSTANT_GUESS,
    SCORED_ROWS,
    THIS_MODEL,
    Scores,
    sample_note,
    scores_of,
)
from kwcore.data.dataset import Dataset
from kwcore.data.examples import Examples, Task
from kwcore.data.related_rows import Units
from kwcore.data.remarks import Kind
from kwcore.model.additive.fitting import learn_from
from kwcore.model.additive.learning import LEARNING_ROWS, STAGES
from kwcore.model.fitting import FitCache, fit
from kwcore.model.settings import Settings
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, is_sparse, seeded_subset
from kwcore.space.kernels import Additive

LEADING = 3
MAX_FINDINGS = 12
# A longer table has few folds, which learn only the main pairs, from a sample. Its findings are still
# described from the whole fit.
FULLY_FOLDED_ROWS = 8000
_FEW_FOLDS, _SAMPLED_ROWS, _SAMPLED_OF_A_CLASS = 3, 6000, 600
_MOST_TESTED = 60
# As a share of the target's standard deviation. Less is of no use to anyone, however sure it is.
_LEAST_SIZE = 0.02
_LEAST_CHANGE = 0.15
# In reaches of the 95% range. Columns that can stand in for one another may each pass on held-out rows.
_LEAST_CLEARNESS = 1.25
# Ranges are too narrow where slow columns meet a slow target.
_CLEARNESS_IN_A_DRIFT = 2.0
_KEPT_ROWS, _MANY_ROWS = 1000, 5000
# The correlation of a class with that of the row before, and the least share of either class.
_LASTING, _COMMON = 0.4, 0.15
_STAGE = "Checking on held-out rows what can be said"


def discover(data: Dataset, task: Task, folding: Folding) -> Findings:
    """The findings of a table. Rows that cannot be scored have none, and `scores.reason` says why."""
    settings = Settings("c-svc" if task == "classification" else "epsilon-svr")
    everything = settings.examples(data)
    examples = with_units(data, everything.sample(SCORED_ROWS), folding)
    blank = Findings(data.target, examples.classes, Scores(), columns=examples.schema.by_column.inputs)
    blank = replace(blank, units={column.name: column.unit for column in data.columns if column.unit})
    units = examples.units or Units()
    try:
        scored = _splits(examples, folding)
        # A season cannot be learned from the months before it, so terms are tested on blocks of time.
        tested = scored if units.times is None else _unordered_splits(examples, folding)
    except NoScore as error:
        return replace(blank, scores=Scores(reason=str(error)))
    scores, folds = _cross_validated(examples, scored, settings)
    reason = sample_note(len(examples)) if len(examples) < len(everything) else ""
    blank = replace(blank, scores=replace(scores, reason=reason, separation=separation_of(examples, folding)))
    if len(examples) < MIN_ROWS or data.remarks_of(Kind.FORMULA) or not np.ptp(examples.targets):
        return blank
    if tested is not scored:
        folds = [
            _fitted(examples, split, number, _fold_stages(examples)) for number, split in enumerate(tested)
        ]
    whole = _fitted(examples, (np.arange(len(examples)),) * 2, len(tested), STAGES)
    outcomes = [_Tested.of(outcome, folds, len(examples.schema.inputs)) for outcome in whole.outcomes]
    return _summed_up(blank, outcomes, examples)


@dataclass(frozen=True, eq=False)
class _Fold:
    rows: Ints
    outcomes: list[Outcome]
    """At those rows."""


def _is_long(examples: Examples) -> bool:
    """Rare words need all their rows."""
    return len(examples) > FULLY_FOLDED_ROWS and not is_sparse(examples.raw)


def _fold_stages(examples: Examples) -> int:
    return 1 if _is_long(examples) else STAGES


def _splits(examples: Examples, folding: Folding) -> list[Split]:
    """Every held-out row is tested, however few were learned from."""
    if not _is_long(examples):
        return make_splits(examples, folding)
    splits = make_splits(examples, replace(folding, count=min(folding.count, _FEW_FOLDS)))
    return [(_sampled(examples, train), test) for train, test in splits]


def _sampled(examples: Examples, rows: Ints) -> Ints:
    """Some of these rows; more where all classes but one are rare, or where there are many classes."""
    own, size = examples.take(rows), _SAMPLED_ROWS
    if examples.classes:
        sizes = np.sort(np.unique(own.targets, return_counts=True)[1])
        size = max(size, int(_SAMPLED_OF_A_CLASS * len(rows) / np.median(sizes[:-1])))
    return np.asarray(replace(own, positions=rows).sample(size).positions)


def _unordered_splits(examples: Examples, folding: Folding) -> list[Split]:
    """These come on top of the scored folds, so a long table gets fewer."""
    folding = replace(folding, count=_FEW_FOLDS) if len(examples) > _MANY_ROWS else folding
    return _splits(replace(examples, units=replace(examples.units or Units(), times=None)), folding)


def _parts(examples: Examples, split: Split) -> tuple[Examples, Examples]:
    """The training and the test rows, with the columns that the first call for."""
    train = examples.take(split[0]).without_empty_classes()
    screening = Screening.of(train)
    return screening(train), screening(train if split[1] is split[0] else examples.take(split[1]))


def _cross_validated(
    examples: Examples, splits: Sequence[Split], settings: Settings
) -> tuple[Scores, list[_Fold]]:
    """Unless the table is long, the scores are those of the model that Train fits by default."""
    predictions, folds, kernel = [], [], Additive()
    for number, split in enumerate(splits):
        report(number, len(splits) + 1, _STAGE)
        (train, test), cache = _parts(examples, split), FitCache(matrix=None, stages=_fold_stages(examples))
        predictions.append(predict_fold(fit(train, kernel, settings, cache), test))
        folds.append(_Fold(split[1], outcomes_of(cache.learned(train, kernel), train.classes, test)))
    contenders = {THIS_MODEL: joined(predictions), CONSTANT_GUESS: constant_guess(examples, splits)}
    return scores_of(contenders, tuning_metric(len(examples.classes))), folds


def _fitted(examples: Examples, split: Split, number: int, stages: int) -> _Fold:
    report(number, number + 1, _STAGE)
    train, test = map(with_time, _parts(examples, split))
    seen, degree = (replace(train, classes=()), 1) if _fits_shares(examples) else (train, 2)
    learned = learn_from(seen, degree, stages)
    return _Fold(split[1], outcomes_of(learned, train.classes, test))


def _fits_shares(examples: Examples) -> bool:
    """Whether two classes last so long that time parts them cleanly, and log odds would run off.

    Their shares are fitted then, and without pairs: a share that stops at 0 and 1 would pass for one.
    """
    units = examples.units or Units()
    if units.times is None or units.sequence is None or len(examples.classes) != 2:
        return False
    series = examples.targets[np.argsort(units.sequence)]
    is_common = _COMMON < series.mean() < 1 - _COMMON
    return bool(is_common and np.corrcoef(series[1:], series[:-1])[0, 1] > _LASTING)


@dataclass(frozen=True, eq=False)
class _Tested:
    """An outcome that knows its twins, and the terms that held-out rows support."""

    outcome: Outcome
    held: list[Term]

    @classmethod
    def of(cls, outcome: Outcome, folds: Sequence[_Fold], column_count: int) -> "_Tested":
        outcome = replace(outcome, twins=twins_of(outcome), unseen=_expected(folds, outcome))
        added, most = outcome.added, min(_MOST_TESTED, len(outcome.fitted) // 8)
        pairs = sorted((term for term in added if len(set(term)) == 2), key=lambda term: -added[term].std())
        terms = [*((name,) for name in list(outcome.twins)[:most]), *pairs[: most // 2]]
        choices = {1: column_count, 2: column_count * (column_count - 1) // 2}
        outputs = len(outcome.learned.outputs)
        rivals = {term: 0 if any(map(is_helper, term)) else outputs * choices[len(term)] for term in terms}
        rivals |= {term: 0 for term in added if len(term) == 1 and is_helper(term[0])}
        if not rivals:
            return cls(outcome, [])
        values, numbers = _held_out(list(rivals), folds, outcome)
        rows = seeded_subset(len(numbers), 2 * LEARNING_ROWS)
        likelihood = outcome.learned.outputs[outcome.output].likelihood
        observed = np.clip(outcome.observed[rows], likelihood.targets.min(), likelihood.targets.max())
        units = (outcome.examples.units or Units()).take(rows)
        clearness = supported(
            values[rows], numbers[rows], replace(likelihood, targets=observed), units, list(rivals.values())
        )
        return cls(
            outcome, [term for term, own in zip(rivals, clearness, strict=True) if own and rivals[term]]
        )

    def findings(self) -> Iterator[Finding]:
        units = self.outcome.examples.units or Units()
        least = _LEAST_CLEARNESS if units.sequence is None else _CLEARNESS_IN_A_DRIFT
        for term in self.held:
            if len(term) == 2:
                found, needed = describe_pair(self.outcome, term), 1.0
            else:
                found, needed = describe(Curve(self.outcome, term[0])), least
            if found and found.change.is_clear(needed):
                yield found

    def negations(self, words: Collection[str]) -> Iterator[Finding]:
        """The words that a word of a found pair turns round."""
        paired = {name for term in self.held if len(term) == 2 for name in term if name in words}
        for first, second in product((name for name in self.outcome.places if name in words), sorted(paired)):
            if first != second and (found := counted_reversal(self.outcome, first, second)):
                yield found

    def sizes(self) -> pd.Series:
        """For each column, how far it moves the outcome, with its twins and half of each of its pairs."""
        added, sizes = self.outcome.added, {}
        for name in self.outcome.twins:
            halves = (own / 2 for term, own in added.items() if len(term) == 2 and name in term)
            sizes[name] = self.outcome.size(sum(halves, start=added[name,]))
        return pd.Series(sizes, dtype=np.float64)


def _expected(folds: Sequence[_Fold], whole: Outcome) -> Floats:
    """Each row's outcome by the fit that did not see it, or by the whole fit if no fold has one."""
    expected = whole.response(whole.fitted).copy()
    for fold in folds:
        for outcome in (each for each in fold.outcomes if each.label == whole.label):
            expected[fold.rows] = outcome.response(outcome.fitted)
    return expected


def _held_out(terms: Sequence[Term], folds: Sequence[_Fold], whole: Outcome) -> tuple[Floats, Ints]:
    """rows × terms, from the fits that did not see the rows; and each row's fold."""
    values, numbers = np.zeros((len(whole.fitted), len(terms))), np.full(len(whole.fitted), -1)
    for number, fold in enumerate(folds):
        numbers[fold.rows] = number
        for outcome in (
            replace(each, twins=whole.twins) for each in fold.outcomes if each.label == whole.label
        ):
            scale = outcome.learned.outputs[outcome.output].likelihood.scale
            for place, term in enumerate(terms):
                values[fold.rows, place] = outcome.added.get(term, 0) / scale
    return values, numbers


def _summed_up(blank: Findings, tested: Sequence[_Tested], examples: Examples) -> Findings:
    """Of several classes, a column or a pair is told for the one that it moves most."""
    best: dict[Term, Finding] = {}
    for found in sorted((found for each in tested for found in each.findings()), key=lambda own: -own.size):
        best.setdefault(found.key, found)
    added, words = list(best.values()), examples.schema.parts_among(examples.schema.inputs)
    for found in (found for each in tested for found in each.negations(words)):
        if not ((known := best.get(found.key)) and known.is_counted):
            best[found.key] = found
    best = dict(sorted(best.items(), key=lambda item: -item[1].size))
    sizes = pd.concat([each.sizes() for each in tested], axis=1).max(axis=1)
    sizes = sizes.sort_values(ascending=False, kind="stable")
    outcome, names = tested[0].outcome, list(sizes.index)
    ranking = pd.DataFrame(
        {
            "column": names,
            "size": sizes.to_numpy(),
            "matters": [any(name in columns for columns in best) for name in names],
            "correlated_with": pd.Series(correlated_columns(outcome.examples, names), dtype=object),
        }
    )
    spreads = {each.outcome.label: each.outcome.observed.std() for each in tested}
    worth = [found for found in best.values() if found.size >= _LEAST_SIZE * spreads[found.label]]
    worth = [found for found in worth if not found.is_pair or _changes_much(found)]
    rows = seeded_subset(len(examples), _KEPT_ROWS)
    return replace(
        blank,
        stated=_in_order(worth, sizes),
        pairs=tuple(found for found in best.values() if found.is_pair),
        ranking=ranking,
        words=examples.schema.parts_among(names),
        positions=examples.positions[rows],
        added=_added(outcome, added, rows) if len(tested) == 1 else {},
    )


def _changes_much(pair: Finding) -> bool:
    """An effect of 130 here and 120 there is no news."""
    return abs(pair.change.value) >= _LEAST_CHANGE * max(abs(side.level) for side in pair.sides)


def _in_order(found: Sequence[Finding], sizes: pd.Series) -> tuple[Finding, ...]:
    """Columns as they are ranked, and pairs among them. A pair of some size is one of the leading few."""
    columns = sorted((each for each in found if not each.is_pair), key=lambda own: -sizes[own.columns[0]])
    ordered = list(columns)
    for pair in (each for each in found if each.is_pair):
        larger = [place + 1 for place, each in enumerate(ordered) if each.size >= pair.size]
        is_led = bool(columns) and columns[0].size >= pair.size / 2  # a column is easier to start with
        ordered.insert(max(larger, default=int(is_led)), pair)
    first = next((each for each in ordered if each.is_pair), None)
    if first and ordered.index(first) >= LEADING and first.size >= ordered[LEADING - 1].size / 2:
        ordered.insert(LEADING - 1, ordered.pop(ordered.index(first)))
    return tuple(ordered[:MAX_FINDINGS])


def _added(outcome: Outcome, found: Sequence[Finding], rows: Ints) -> dict[Term, Floats]:
    added = {each.key: outcome.added[each.key][rows] for each in found}
    return added | {(): outcome.fitted[rows] - sum(added.values())}
