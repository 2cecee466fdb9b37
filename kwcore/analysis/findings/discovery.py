"""From a table to its findings: fit it, test the terms on held-out rows, and describe those that hold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kwcore.analysis.findings.curves import Curve
from kwcore.analysis.findings.fits import Outcome, Term, outcomes_of
from kwcore.analysis.findings.inputs import Screening, is_helper, with_time
from kwcore.analysis.findings.likeness import correlated_columns, twins_of
from kwcore.analysis.findings.pairs import describe_pair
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
from kwcore.data.dataset import Dataset, Label
from kwcore.data.examples import Examples, Task
from kwcore.data.related_rows import Units
from kwcore.data.remarks import Kind
from kwcore.model.additive.fitting import learn_from
from kwcore.model.additive.learning import LEARNING_ROWS
from kwcore.model.fitting import FitCache, fit
from kwcore.model.settings import Settings
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, seeded_subset
from kwcore.space.kernels import Additive

LEADING = 3
MAX_FINDINGS = 12
_MOST_TESTED = 60
# As a share of the target's standard deviation. Less is of no use to anyone, however sure it is.
_LEAST_SIZE = 0.02
# In reaches of the 95% range. Columns that can stand in for one another may each pass on held-out rows.
_LEAST_CLEARNESS = 1.25
_KEPT_ROWS = 1000
_STAGE = "Checking on unseen rows what can be said"


def discover(data: Dataset, task: Task, folding: Folding) -> Findings:
    """The findings of a table. Rows that cannot be scored have none, and `scores.reason` says why."""
    settings = Settings("c-svc" if task == "classification" else "epsilon-svr")
    everything = settings.examples(data)
    examples = with_units(data, everything.sample(SCORED_ROWS), folding)
    blank = Findings(data.target, examples.classes, Scores(), columns=examples.schema.by_column.inputs)
    blank = replace(blank, units={column.name: column.unit for column in data.columns if column.unit})
    units = examples.units or Units()
    try:
        scored = make_splits(examples, folding)
        # A season cannot be learned from the months before it, so terms are tested on blocks of time.
        tested = scored if units.times is None else make_splits(_unordered(examples), folding)
    except NoScore as error:
        return replace(blank, scores=Scores(reason=str(error)))
    scores, folds = _cross_validated(examples, scored, settings)
    reason = sample_note(len(examples)) if len(examples) < len(everything) else ""
    blank = replace(blank, scores=replace(scores, reason=reason, separation=separation_of(examples, folding)))
    if len(examples) < MIN_ROWS or data.remarks_of(Kind.FORMULA) or not np.ptp(examples.targets):
        return blank
    if tested is not scored:
        folds = [_fitted(examples, split, number) for number, split in enumerate(tested)]
    whole = _fitted(examples, (np.arange(len(examples)),) * 2, len(tested))
    outcomes = [_Tested.of(outcome, folds, len(examples.schema.inputs)) for outcome in whole.outcomes]
    return _summed_up(blank, outcomes, examples)


@dataclass(frozen=True, eq=False)
class _Fold:
    rows: Ints
    outcomes: list[Outcome]
    """At those rows."""


def _unordered(examples: Examples) -> Examples:
    return replace(examples, units=replace(examples.units or Units(), times=None))


def _parts(examples: Examples, split: Split) -> tuple[Examples, Examples]:
    """The training and the test rows, with the columns that the first call for."""
    train = examples.take(split[0]).without_empty_classes()
    screening = Screening.of(train)
    return screening(train), screening(train if split[1] is split[0] else examples.take(split[1]))


def _cross_validated(
    examples: Examples, splits: Sequence[Split], settings: Settings
) -> tuple[Scores, list[_Fold]]:
    """The scores are those of the model that Train fits by default."""
    predictions, folds, kernel = [], [], Additive()
    for number, split in enumerate(splits):
        report(number, len(splits) + 1, _STAGE)
        (train, test), cache = _parts(examples, split), FitCache(matrix=None)
        predictions.append(predict_fold(fit(train, kernel, settings, cache), test))
        folds.append(_Fold(split[1], outcomes_of(cache.learned(train, kernel), train.classes, test)))
    contenders = {THIS_MODEL: joined(predictions), CONSTANT_GUESS: constant_guess(examples, splits)}
    return scores_of(contenders, tuning_metric(len(examples.classes))), folds


def _fitted(examples: Examples, split: Split, number: int) -> _Fold:
    report(number, number + 1, _STAGE)
    train, test = map(with_time, _parts(examples, split))
    return _Fold(split[1], outcomes_of(learn_from(train), train.classes, test))


@dataclass(frozen=True, eq=False)
class _Tested:
    """An outcome, its columns with their twins, and the terms that held-out rows support."""

    outcome: Outcome
    twins: Mapping[str, tuple[str, ...]]
    held: list[Term]

    @classmethod
    def of(cls, outcome: Outcome, folds: Sequence[_Fold], column_count: int) -> "_Tested":
        twins, most = twins_of(outcome), min(_MOST_TESTED, len(outcome.fitted) // 8)
        pairs = sorted(
            (term for term in outcome.added if len(term) == 2), key=lambda own: -outcome.added[own].std()
        )
        terms = [*((name,) for name in list(twins)[:most]), *pairs[: most // 2]]
        terms += [term for term in outcome.added if len(term) == 1 and is_helper(term[0])]
        if not terms:
            return cls(outcome, twins, [])
        parts = [[term, *((twin,) for twin in twins.get(term[0], ()) if len(term) == 1)] for term in terms]
        values, numbers = _held_out(parts, folds, outcome.label, len(outcome.fitted))
        rows = seeded_subset(len(numbers), 2 * LEARNING_ROWS)
        likelihood = outcome.learned.outputs[outcome.output].likelihood
        observed = (
            outcome.observed
            if outcome.label is not None
            else np.clip(outcome.observed, likelihood.targets.min(), likelihood.targets.max())
        )
        choices = {1: column_count, 2: column_count * (column_count - 1) // 2}
        outputs = len(outcome.learned.outputs)
        clearness = supported(
            values[rows],
            numbers[rows],
            replace(likelihood, targets=observed[rows]),
            (outcome.examples.units or Units()).take(rows),
            [0 if any(map(is_helper, term)) else max(choices[len(term)], 1) * outputs for term in terms],
        )
        held = [
            term for term, own in zip(terms, clearness, strict=True) if own and not any(map(is_helper, term))
        ]
        return cls(outcome, twins, held)

    def findings(self) -> Iterator[Finding]:
        for term in self.held:
            if len(term) == 2:
                found, needed = describe_pair(self.outcome, term), 1.0
            else:
                found, needed = describe(Curve(self.outcome, term[0], self.twins[term[0]])), _LEAST_CLEARNESS
            if found and abs(found.change.value) > needed * (found.change.high - found.change.value):
                yield found

    def sizes(self) -> pd.Series:
        """For each column, how far it moves the outcome, with its twins and half of each of its pairs."""
        outcome, sizes = self.outcome, {}
        for name, twins in self.twins.items():
            names = {name, *twins}
            halves = (own / 2 for term, own in outcome.added.items() if len(term) == 2 and names & set(term))
            added = sum(halves, start=Curve(outcome, name, twins).added)
            sizes[name] = outcome.size(added)
        return pd.Series(sizes, dtype=np.float64)


def _held_out(
    parts: Sequence[Sequence[Term]], folds: Sequence[_Fold], label: Label | None, rows: int
) -> tuple[Floats, Ints]:
    """rows × sums of terms, from the fits that did not see the rows; and each row's fold."""
    values, numbers = np.zeros((rows, len(parts))), np.full(rows, -1)
    for number, fold in enumerate(folds):
        numbers[fold.rows] = number
        for outcome in (each for each in fold.outcomes if each.label == label):
            scale = outcome.learned.outputs[outcome.output].likelihood.scale
            for place, terms in enumerate(parts):
                values[fold.rows, place] = sum(outcome.added.get(term, 0) for term in terms) / scale
    return values, numbers


def _summed_up(blank: Findings, tested: Sequence[_Tested], examples: Examples) -> Findings:
    """Of several classes, a column or a pair is told for the one that it moves most."""
    best: dict[frozenset[str], Finding] = {}
    for found in sorted((found for each in tested for found in each.findings()), key=lambda own: -own.size):
        best.setdefault(frozenset(found.columns), found)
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
    rows = seeded_subset(len(examples), _KEPT_ROWS)
    return replace(
        blank,
        stated=_in_order(worth, sizes),
        pairs=tuple(found for found in best.values() if found.is_pair),
        ranking=ranking,
        words=examples.schema.parts_among(names),
        positions=examples.positions[rows],
        added=_added(outcome, list(best.values()), rows) if len(tested) == 1 else {},
    )


def _in_order(found: Sequence[Finding], sizes: pd.Series) -> tuple[Finding, ...]:
    """Columns as they are ranked, and pairs among them. A pair of some size is one of the leading few."""
    columns = sorted((each for each in found if not each.is_pair), key=lambda own: -sizes[own.columns[0]])
    ordered = list(columns)
    for pair in (each for each in found if each.is_pair):
        larger = [place + 1 for place, each in enumerate(ordered) if each.size >= pair.size]
        ordered.insert(max(larger, default=0), pair)
    first = next((each for each in ordered if each.is_pair), None)
    if first and ordered.index(first) >= LEADING and first.size >= ordered[LEADING - 1].size / 2:
        ordered.insert(LEADING - 1, ordered.pop(ordered.index(first)))
    return tuple(ordered[:MAX_FINDINGS])


def _added(outcome: Outcome, found: Sequence[Finding], rows: Ints) -> dict[Term, Floats]:
    added = {}
    for each in found:
        term = tuple(sorted(each.columns, key=outcome.places.__getitem__))
        added[each.columns] = sum(
            outcome.added[own][rows] for own in (term, *((twin,) for twin in each.twins))
        )
    return added | {(): outcome.fitted[rows] - sum(added.values())}
