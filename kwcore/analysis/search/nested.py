"""The search for the best model, repeated without each fold so that its score is honest.

The search that makes the choice scores candidates on every fold. Beside it runs one search for each fold
that never sees that fold; its choice is then scored there. A fit that leaves out two folds serves both their
searches. Varma and Simon (2006), Bias in error estimation when using cross-validation for model selection.
"""

import math
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from kwcore.analysis.search.strategy import Candidate, FoldScores, Strategy, best_of, choose
from kwcore.analysis.search.sweep_plan import round_gammas
from kwcore.analysis.search.trials import CRASHED, LeftOut, Outcome, Trial, Trials
from kwcore.analysis.validation import baselines
from kwcore.analysis.validation.folds import Folding, Split, make_splits, separation_of, with_units
from kwcore.analysis.validation.held_out import HeldOut, joined, predict_fold
from kwcore.analysis.validation.metrics import LOWER_IS_BETTER, METRIC_NAMES
from kwcore.analysis.validation.scores import (
    BOOSTING,
    CONSTANT_GUESS,
    EXACT_MODEL,
    LINEAR_MODEL,
    SCORED_ROWS,
    THIS_MODEL,
    Scores,
    sample_note,
    scores_of,
)
from kwcore.data.cells.raw_table import counted
from kwcore.data.columns.scaler import OPTIONAL_STEPS, Scaler
from kwcore.data.dataset import Dataset
from kwcore.data.examples import Examples
from kwcore.errors import InputError
from kwcore.jobs.dispatch import Dispatcher
from kwcore.jobs.job import JobError
from kwcore.model.additive.fitting import additive_refusal
from kwcore.model.fitting import FitCache, fit, preparation_of, prepare
from kwcore.model.settings import Settings
from kwcore.model.solver_choice import with_solver
from kwcore.progress import report
from kwcore.space.arrays import Floats
from kwcore.space.kernels import Additive
from kwcore.svm.nodes import MAX_GRAM_ROWS

SEARCHED_ROWS = 2000
_MIN_FOLDS = 3
_MAX_ROUNDS = 18
# For the progress bar. The second round learns every preparation, and counts as several.
_USUAL_ROUNDS, _PREPARING_ROUNDS = 13, 4
# Below this, a fold's own search is scored on all other folds, not only on two.
_FEW_ROWS = 600
# The rest of a time limit is for scoring and for the last fit.
_SEARCH_SHARE = 0.6


@dataclass(frozen=True)
class Search:
    """What a search has done so far. Given to `search` again, it goes on from there."""

    metric: str
    rows: int = 0
    """How many rows the candidates are compared on."""
    fold_count: int = 0
    trials: dict[Trial, Outcome] = field(default_factory=dict)
    complete: bool = False
    """False while it runs, and if it was stopped before it ran out of better candidates."""
    chosen: Candidate | None = None
    exact: Candidate | None = None
    """The best that can be written out exactly; `chosen` itself unless that is RBF."""

    @property
    def crashed(self) -> set[Candidate]:
        """The candidates that were left out because their worker kept crashing."""
        return {candidate for (candidate, _), outcome in self.trials.items() if outcome == CRASHED}

    def outcomes(self) -> dict[Candidate, Floats | str]:
        """The score in each fold of the candidates that have been on all, or why they were skipped."""
        found: dict[Candidate, Floats | str] = {}
        for candidate in dict.fromkeys(
            candidate for candidate, left_out in self.trials if len(left_out) == 1
        ):
            folds = [self.trials.get((candidate, (fold,))) for fold in range(self.fold_count)]
            if reasons := [outcome for outcome in folds if isinstance(outcome, str)]:
                found[candidate] = reasons[0]
            elif None not in folds:
                found[candidate] = np.ravel(np.array(folds))
        return found

    def best_so_far(self) -> Candidate | None:
        return choose(self.fold_scores())

    def fold_scores(self) -> FoldScores:
        scored = {
            candidate: scores for candidate, scores in self.outcomes().items() if not isinstance(scores, str)
        }
        return _fold_scores(scored, self.metric)


def search(
    data: Dataset, settings: Settings, fixed: Collection[str], folding: Folding, state: Search,
    dispatcher: Dispatcher, time_limit: float | None = None,
    on_round: Callable[[Search], None] = lambda _: None,
) -> tuple[Search, Scores]:  # fmt: skip
    """The finished search, and the scores of the choices made without each fold, beside the baselines.

    `fixed` names the options of `settings` that are not to be varied.
    """
    began, everything = time.monotonic(), with_units(data, settings.examples(data), folding)
    examples = everything.sample(SCORED_ROWS)
    splits = make_splits(examples, folding)
    if len(splits) < _MIN_FOLDS:
        raise InputError(
            f"These rows make {len(splits)} folds, and a search needs {_MIN_FOLDS}: one to score the "
            "choice, and two to make it. Add rows of the smallest class, or more groups."
        )
    folds = np.full(len(examples), -1)  # the earliest rows of ordered folds are in none
    for number, (_, test) in enumerate(splits):
        folds[test] = number
    affordable = (
        SEARCHED_ROWS if time_limit is None else int(np.clip(400 * math.sqrt(time_limit), 300, SEARCHED_ROWS))
    )
    state = replace(
        state,
        rows=state.rows or min(affordable, len(examples)),
        fold_count=len(splits),
        trials={trial: outcome for trial, outcome in state.trials.items() if outcome != CRASHED},
    )
    sample = examples.sample(state.rows)
    sampled = np.searchsorted(examples.positions, sample.positions)
    trials = Trials(sample, folds[sampled], state.metric, dispatcher, state.trials)
    deadline = None if time_limit is None else began + _SEARCH_SHARE * time_limit
    tried, complete = _run_searches(
        _strategy(sample, everything, settings, fixed), trials, state, len(sample), deadline, on_round
    )

    def picks(exact: bool) -> list[Candidate]:
        """The final choice, then the one made without each fold."""
        chosen = [choose(fold_scores, exact) or choose(fold_scores) for fold_scores in tried]
        if None in chosen:
            why = next((why for why in state.trials.values() if isinstance(why, str)), "No fold has a score.")
            raise InputError(f"No model could be scored on these rows. {why}")
        as_tried = len(sample) == len(everything) or "solver" in fixed
        return [
            each if as_tried else each._replace(settings=with_solver(data, *each)) for each in chosen if each
        ]

    chosen, exact = picks(exact=False), picks(exact=True)
    contenders = {THIS_MODEL: chosen[1:]} | ({} if chosen[0] == exact[0] else {EXACT_MODEL: exact[1:]})
    reason = sample_note(len(examples)) * (len(examples) < len(everything))
    is_quadratic = chosen[0].settings.chosen_solver.is_quadratic and not chosen[0].kernel.is_learned
    if time_limit is not None and len(sample) < len(examples) and is_quadratic:
        # LIBSVM's time grows with the square of the rows, and the last fit is still to come.
        each = (
            max(trials.seconds.get(candidate, 0) for candidate in chosen) * (len(examples) / len(sample)) ** 2
        )
        if each * (len(splits) * len(contenders) + 2) / 2 > began + time_limit - time.monotonic():
            splits = [(np.intersect1d(train, sampled), test) for train, test in splits]
            reason = f"For want of time, the models behind this score learned from {len(sample):,} rows only."
    report(_USUAL_ROUNDS, _USUAL_ROUNDS + 2, "Scoring the choice on rows that had no part in it")
    scalers = trials.scalers if len(sample) == len(examples) else {}
    tasks = {
        who: [
            partial(_score_fold, examples, split, each, scalers.get((preparation_of(each.settings), (fold,))))
            for fold, (split, each) in enumerate(zip(splits, candidates, strict=True))
        ]
        for who, candidates in contenders.items()
    }
    scores = _scores(examples, splits, tasks, chosen[0].settings, state.metric, dispatcher)
    notes = [reason, scores.reason, _crash_note(len(state.crashed))]
    reason = " ".join(filter(None, notes))
    scores = replace(scores, reason=reason, separation=separation_of(examples, folding))
    return replace(state, complete=complete, chosen=chosen[0], exact=exact[0]), scores


def _crash_note(count: int) -> str:
    if not count:
        return ""
    return (
        f"The search left out {counted(count, 'model')} whose worker kept crashing, "
        "so a better one may exist. Search again."
    )


def _strategy(sample: Examples, examples: Examples, settings: Settings, fixed: Collection[str]) -> Strategy:
    scored = examples.sample(SCORED_ROWS)
    switches: dict[str, Any] = {name: step.may_help(scored) for name, step in OPTIONAL_STEPS.items()}
    switches["class_weights"] = settings.svm_type == "c-svc" and sample.is_uneven and "balanced"
    (gamma,) = round_gammas("scale", prepare(sample, settings.changed(relevance=False)).scaled, [1])
    useful = {name: on for name, on in switches.items() if on and name not in fixed}
    takes_the_rows = settings.loss_for(Additive()) == "squared" or len(examples) <= MAX_GRAM_ROWS
    with_additive = takes_the_rows and not additive_refusal(examples.schema, settings.task)
    return Strategy(settings, gamma, useful, fixed, with_additive)


def _run_searches(
    strategy: Strategy,
    trials: Trials,
    state: Search,
    rows: int,
    deadline: float | None,
    on_round: Callable[[Search], None],
) -> tuple[list[FoldScores], bool]:
    """What the final search has tried, then each fold's; and whether they all came to their end."""
    folds = range(state.fold_count)
    pairs = [(a, b) for a, b in combinations(folds, 2) if rows < _FEW_ROWS or b - a in (1, len(folds) - 1)]
    # For each search, the fits that score a candidate, and which of their left-out folds it may look at.
    views: list[list[tuple[LeftOut, int]]] = [[((fold,), 0) for fold in folds]]
    views += [[(pair, 1 - pair.index(fold)) for pair in pairs if fold in pair] for fold in folds]
    tried: list[dict[Candidate, Floats]] = [{} for _ in views]
    for number in range(_MAX_ROUNDS):
        wanted = [strategy.next(_fold_scores(scores, state.metric)) for scores in tried]
        needed = [
            (each, left_out)
            for new, view in zip(wanted, views, strict=True)
            for each in new
            for left_out, _ in view
        ]
        done = number + _PREPARING_ROUNDS * (number > 1)
        report(min(done, _USUAL_ROUNDS - 1), _USUAL_ROUNDS + 2, _best_so_far(tried[0], state.metric))
        finished = trials.run(needed, deadline if number else None)
        for new, view, scores in zip(wanted, views, tried, strict=True):
            for candidate in new:
                outcomes = [(trials.known.get((candidate, left_out)), place) for left_out, place in view]
                values = [outcome[place] for outcome, place in outcomes if isinstance(outcome, tuple)]
                scores[candidate] = np.array(values if len(values) == len(view) else [np.nan] * len(view))
        on_round(state)
        if not (finished and needed):
            break
    return [_fold_scores(scores, state.metric) for scores in tried], finished


def _fold_scores(scores: dict[Candidate, Floats], metric: str) -> FoldScores:
    """An error counts in proportion, so that a gain means about what it does for R²."""
    if metric not in LOWER_IS_BETTER:
        return scores
    return {candidate: -np.log(np.maximum(errors, 1e-300)) / 2 for candidate, errors in scores.items()}


def _best_so_far(scores: dict[Candidate, Floats], metric: str) -> str:
    if (best := best_of(_fold_scores(scores, metric))) is None:
        return "Trying the first models"
    score = f"{METRIC_NAMES[metric]} {np.nanmean(scores[best]):.3g}"
    return f"{len(scores)} models tried, the best so far has {score} ({best.kernel.label})"


def _scores(
    examples: Examples,
    splits: list[Split],
    tasks: Mapping[str, Sequence[Callable[[], HeldOut]]],
    settings: Settings,
    metric: str,
    dispatcher: Dispatcher,
) -> Scores:
    jobs = {who: [dispatcher.submit(task) for task in folds] for who, folds in tasks.items()}
    others = {LINEAR_MODEL: baselines.linear_model, BOOSTING: baselines.boosting}
    measured = {
        who: dispatcher.submit(partial(score, examples, splits, settings)) for who, score in others.items()
    }
    found = {who: joined([job.result() for job in folds]) for who, folds in jobs.items()}
    failures = []
    for who, job in measured.items():
        error = job.exception()
        if isinstance(error, JobError) and not job.cancelled():
            failures.append(f"{who} has no score to compare with. {error}")
        elif not isinstance(error, InputError):  # a baseline that does not apply to these rows
            found[who] = job.result()
    found[CONSTANT_GUESS] = baselines.constant_guess(examples, splits)
    return replace(scores_of(found, metric), held_out=None, reason=" ".join(failures))


def _score_fold(examples: Examples, split: Split, candidate: Candidate, scaler: Scaler | None) -> HeldOut:
    """`scaler` is what the search has already learned from the same training rows."""
    model = fit(examples.take(split[0]), *candidate, FitCache(None, scaler))
    return predict_fold(model, examples.take(split[1]))
