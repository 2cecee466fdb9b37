"""Many models on one fold, sharing its prepared rows and its kernel values."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kwcore.analysis.validation.folds import Split
from kwcore.analysis.validation.held_out import predict_fold
from kwcore.data.examples import Examples
from kwcore.errors import InputError
from kwcore.model.fitting import MAX_SHARED_ROWS, FitCache, fit
from kwcore.model.model import Model
from kwcore.model.series.decision import SeriesDecisions
from kwcore.model.settings import Settings
from kwcore.progress import report
from kwcore.space.kernels import Kernel
from kwcore.svm.dual import Solution

KEPT_BYTES = 128 * 2**20


@dataclass(frozen=True, eq=False)
class FoldFit:
    metrics: dict[str, float]
    solution: Solution | None = None
    """Only of a fit on all rows, which has no metrics."""


class _RecentFolds:
    """What the folds of the latest search in this process share, as far as it fits."""

    def __init__(self) -> None:
        self._folds: dict[tuple[str, int], FitCache] = {}
        self._lock = threading.Lock()

    def get(self, key: tuple[str, int]) -> FitCache:
        with self._lock:
            self._folds = {each: fold for each, fold in self._folds.items() if each[0] == key[0]}
            return self._folds.setdefault(key, FitCache())

    def trim(self, key: tuple[str, int]) -> None:
        with self._lock:
            if sum(fold.nbytes for fold in self._folds.values()) > KEPT_BYTES and key in self._folds:
                self._folds[key].drop_matrices()

    def clear(self) -> None:
        self._folds = {}


recent_folds = _RecentFolds()


def fit_fold(
    key: tuple[str, int], examples: Examples, split: Split, kernel: Kernel, variants: Sequence[Settings]
) -> list[FoldFit | InputError]:
    """A fit for each of `variants`, or the reason why there is none. `key` names the search and the fold."""
    shared, train, test = recent_folds.get(key), examples.take(split[0]), examples.take(split[1])
    fits: list[FoldFit | InputError] = []
    scorer = _FoldScorer(train, test)
    for settings in variants:
        try:
            model = fit(train, kernel, settings, shared)
        except InputError as error:
            fits.append(error)
        else:
            fits.append(scorer.scored(model) if len(test) else FoldFit({}, _solution(model, train)))
        report(len(fits), len(variants), "Fitting")
    shared.release()
    recent_folds.trim(key)
    return fits


def _solution(model: Model, train: Examples) -> Solution | None:
    """All that it takes to make the model again from its rows; None if it has to be fitted again."""
    if not isinstance(model.decisions, SeriesDecisions) or model.support is None:
        return None
    return Solution(np.searchsorted(train.positions, model.support), model.decisions.dual)


class _FoldScorer:
    """Scores models of one kernel on a fold, working out its kernel values once for all of them."""

    def __init__(self, train: Examples, test: Examples) -> None:
        self._train, self._test = train, test
        self._scaler: object = None
        self._kernel_values = np.zeros((0, 0))

    def scored(self, model: Model) -> FoldFit:
        decisions, solution = None, _solution(model, self._train)
        if solution is not None and len(self._train) <= MAX_SHARED_ROWS:
            if model.scaler is not self._scaler:
                self._scaler = model.scaler
                self._kernel_values = model.kernel.matrix(model.scaler.apply(self._test.raw), model.reference)
            decisions = solution.values(self._kernel_values)
        return FoldFit(predict_fold(model, self._test, decisions).metrics()[0])
