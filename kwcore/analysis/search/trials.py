"""Scoring many candidates on parts of a sample, each at most once, and skipping those that are too slow."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from kwcore.analysis.search.strategy import Candidate
from kwcore.analysis.validation.held_out import predict_fold
from kwcore.data.columns.scaler import Scaler
from kwcore.data.examples import Examples
from kwcore.errors import InputError
from kwcore.jobs.dispatch import Dispatcher
from kwcore.jobs.job import Cancelled, CpuSeconds, Job, JobError, RunnerLost, TimedOut, WorkerCrashed
from kwcore.model.fitting import FitCache, fit, preparation_of
from kwcore.model.settings import Settings
from kwcore.progress import report
from kwcore.space.arrays import Ints

# The folds that a fit leaves out, and is scored on one by one.
LeftOut: TypeAlias = tuple[int, ...]
Trial: TypeAlias = tuple[Candidate, LeftOut]
# A score for each fold that was left out, or the reason why there is none.
Outcome: TypeAlias = tuple[float, ...] | str

TOO_SLOW = "too slow to matter"
# No verdict on the candidate: a search that goes on tries it again.
CRASHED = "Its worker kept crashing."
# A fit is too slow at this many times the first fits' time, and never below the floor.
_SLOW_FACTOR, _SLOW_FLOOR_SECONDS, _FIRST_FIT_SECONDS = 20, 5.0, 60.0


class Trials:
    def __init__(
        self,
        examples: Examples,
        folds: Ints,
        metric: str,
        dispatcher: Dispatcher,
        known: dict[Trial, Outcome],
    ) -> None:
        self.known, self._dispatcher = known, dispatcher
        self._try = partial(_try_each, examples, folds, metric)
        # Learning relevance costs many fits, so later tasks are given what the first one learned.
        self.scalers: dict[tuple[Settings, LeftOut], Scaler | None] = {}
        self.seconds: dict[Candidate, float] = {}
        self._slow_seconds: float | None = None

    def run(self, wanted: Iterable[Trial], deadline: float | None) -> bool:
        """Whether all are known before the deadline."""
        wanted = list(dict.fromkeys(wanted))
        while tasks := self._start(wanted):
            try:
                for job, key, candidates in tasks:
                    if not job.wait(None if deadline is None else max(deadline - time.monotonic(), 0)):
                        return False
                    if not self._take(job, key, candidates):
                        self._withdraw(tasks)
            finally:
                for job, _, _ in tasks:
                    job.cancel()
        if self._slow_seconds is None and self.seconds:
            self._slow_seconds = max(
                _SLOW_FLOOR_SECONDS, _SLOW_FACTOR * float(np.median(list(self.seconds.values())))
            )
        return True

    def _start(self, wanted: Sequence[Trial]) -> list["_Task"]:
        failed = {candidate: why for (candidate, _), why in self.known.items() if isinstance(why, str)}
        groups = defaultdict(list)
        for candidate, left_out in wanted:
            if (candidate, left_out) in self.known:
                continue
            if candidate in failed:
                self.known[candidate, left_out] = failed[candidate]
            else:
                groups[preparation_of(candidate.settings), left_out].append(candidate)
        tasks, limit = [], CpuSeconds(self._slow_seconds or _FIRST_FIT_SECONDS)
        for key, candidates in groups.items():
            candidates.sort(key=lambda each: (each.kernel.is_radial, repr(each.kernel), each.settings.cost))
            task = partial(self._try, key[1], candidates, self.scalers.get(key))
            tasks.append((self._dispatcher.submit(task, limit), key, candidates))
        return tasks

    def _take(self, job: Job["_Tried"], key: tuple[Settings, LeftOut], candidates: list[Candidate]) -> bool:
        """False if the task was stopped over one of its candidates, which is then skipped."""
        error = job.error
        if job.cancelled() and not self._dispatcher.cancelled:
            return True
        if isinstance(error, JobError) and not isinstance(error, Cancelled | RunnerLost):
            reason = {TimedOut: TOO_SLOW, WorkerCrashed: CRASHED}.get(type(error), str(error))
            self.known[error.culprit(candidates), key[1]] = reason
            return False
        self.scalers[key], outcomes = job.result()
        for candidate, (outcome, seconds) in zip(candidates, outcomes, strict=True):
            self.known[candidate, key[1]] = outcome
            self.seconds[candidate] = max(seconds, self.seconds.get(candidate, 0))
        return True

    def _withdraw(self, tasks: list["_Task"]) -> None:
        """Tasks that have not begun would meet the same limit. They start again without that candidate."""
        for job, _, _ in tasks:
            if job.started is None:
                job.cancel()


_Tried: TypeAlias = tuple[Scaler | None, list[tuple[Outcome, float]]]
_Task: TypeAlias = tuple[Job[_Tried], tuple[Settings, LeftOut], list[Candidate]]


def _try_each(
    examples: Examples,
    folds: Ints,
    metric: str,
    left_out: LeftOut,
    candidates: list[Candidate],
    scaler: Scaler | None,
) -> _Tried:
    """The candidates share their preparation. Gives that, and each one's outcome with its seconds."""
    is_ordered = examples.units is not None and examples.units.times is not None
    train = examples.take(np.flatnonzero(folds < min(left_out) if is_ordered else ~np.isin(folds, left_out)))
    tests = [examples.take(np.flatnonzero(folds == fold)) for fold in left_out]
    shared = FitCache(scaler=scaler)
    scaler = shared.problem(train, candidates[0].settings).scaler
    outcomes: list[tuple[Outcome, float]] = []
    for done, (kernel, settings) in enumerate(candidates):
        report(done, len(candidates), "Fitting")
        began = time.thread_time()
        outcome: Outcome
        try:
            model = fit(train, kernel, settings, shared)
            outcome = tuple(
                predict_fold(model, test).metrics()[0][metric] if len(test) else np.nan for test in tests
            )
        except InputError as error:
            outcome = str(error)
        outcomes.append((outcome, time.thread_time() - began))
    return scaler, outcomes
