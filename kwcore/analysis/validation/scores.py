"""How well a model predicts rows that it has not seen, beside two baselines."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from kwcore.analysis.validation import baselines
from kwcore.analysis.validation.folds import (
    Folding,
    NoScore,
    Separation,
    folding_for,
    make_splits,
    separation_of,
    with_units,
)
from kwcore.analysis.validation.held_out import HeldOut, held_out
from kwcore.analysis.validation.metrics import (
    LOWER_IS_BETTER,
    METRIC_NAMES,
    confusion,
    over_folds,
    tuning_metric,
)
from kwcore.data.balance import is_uneven
from kwcore.data.dataset import Dataset
from kwcore.display import shows_progress
from kwcore.errors import InputError
from kwcore.model.settings import Settings, settings_for
from kwcore.space.arrays import Floats, Ints, seeded_subset
from kwcore.space.kernels import Kernel, require_kernel

THIS_MODEL, LINEAR_MODEL, CONSTANT_GUESS = "This model", "Linear model", "Constant guess"
EXACT_MODEL, BOOSTING = "Best exact model", "Gradient boosting"
MAX_POINTS = 2000
SCORED_ROWS = 100_000


@dataclass(frozen=True)
class Scores:
    metrics: Mapping[str, Mapping[str, Sequence[float]]] = field(default_factory=dict)
    """For each contender and metric, the mean and standard deviation over the folds."""
    folds: int = 0
    """0 for rows that were scored as they came."""
    rows: int = 0
    confusion: Sequence[Sequence[int]] = ()
    actual: Sequence[float] = ()
    predicted: Sequence[float] = ()
    reason: str = ""
    """Why there are no metrics, or which rows they leave out."""
    held_out: HeldOut | None = field(default=None, compare=False)
    separation: Separation | None = None
    """What the folds kept apart."""

    def frame(self) -> pd.DataFrame:
        """A row for each contender, with each metric as text."""

        def text(name: str, mean: float, spread: float) -> str:
            if np.isnan(mean):
                return "not defined"
            style = _style(name, mean)
            return f"{mean:{style}} ± {spread:{style}}" if self.folds else f"{mean:{style}}"

        rows = {
            who: {METRIC_NAMES[name]: text(name, *value) for name, value in metrics.items()}
            for who, metrics in self.metrics.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index")


def _style(metric: str, mean: float) -> str:
    """An error is in the target's units, so it keeps four digits however small it is."""
    if abs(mean) >= 1e5:
        return ".4g"
    if metric not in LOWER_IS_BETTER or mean == 0:
        return ".3f"
    return ".4g" if mean < 1e-4 else f".{max(3 - int(np.floor(np.log10(mean))), 0)}f"


@shows_progress
def score(
    data: Dataset,
    kernel: Kernel,
    folds: int = 5,
    *,
    group: str | None = None,
    in_order: bool | None = None,
    seed: int = 0,
    **train_options: Any,
) -> pd.DataFrame:
    """How well the model predicts rows that it has not seen, by cross-validation.

    Parameters
    ----------
    data, kernel, **train_options
        As for `train`.
    folds, group, in_order, seed
        As for `sweep`.

    Returns
    -------
    DataFrame
        A row for each metric: `score` and `score_std` over the folds, and `baseline`, the score of
        always guessing the commonest class or the mean.

    Examples
    --------
    >>> kwcore.score(kwcore.read_data("planted.csv"), kwcore.Polynomial()).loc["auc"].round(2).to_dict()
    {'score': 0.93, 'score_std': 0.02, 'baseline': 0.5}
    """
    settings = settings_for(data, **train_options)
    folding = folding_for(group, in_order, folds, seed)
    examples = with_units(data, settings.examples(data), folding)
    splits = make_splits(examples, folding)
    own = over_folds(held_out(examples, splits, require_kernel(kernel), settings).metrics())
    guess = over_folds(baselines.constant_guess(examples, splits).metrics())
    rows = {metric: (*own[metric], guess[metric][0]) for metric in own}
    return pd.DataFrame.from_dict(rows, "index", columns=["score", "score_std", "baseline"]).rename_axis(
        "metric"
    )


def cross_validate(
    data: Dataset, kernel: Kernel, settings: Settings, folding: Folding, drawn: Ints | None = None
) -> Scores:
    """If `data` is a sample, `drawn` says where its rows stand in the whole table."""
    examples = with_units(data, settings.examples(data), folding)
    try:
        splits = make_splits(examples, folding)
    except NoScore as error:
        return Scores(reason=str(error))
    try:
        own = held_out(examples, splits, kernel, settings)
    except InputError as error:
        return Scores(reason=str(error))
    contenders = {THIS_MODEL: own if drawn is None else replace(own, positions=drawn[own.positions])}
    with suppress(InputError):
        contenders[LINEAR_MODEL] = baselines.linear_model(examples, splits, settings)
    scores = scores_of(contenders | {CONSTANT_GUESS: baselines.constant_guess(examples, splits)})
    reason = "" if drawn is None else sample_note(len(examples))
    return replace(scores, reason=reason, separation=separation_of(examples, folding))


def sample_note(rows: int) -> str:
    return f"Scored on a sample of {rows:,} rows."


def scores_of(contenders: Mapping[str, HeldOut], first: str | None = None) -> Scores:
    own = contenders[THIS_MODEL]
    metrics = {who: over_folds(each.metrics()) for who, each in contenders.items()}
    scores = Scores(metrics, len(np.unique(own.folds)), held_out=own)
    return with_outcomes(scores, own.targets, own.predicted, own.class_count, first)


def with_outcomes(
    scores: Scores, actual: Floats, predicted: Floats, class_count: int, first: str | None = None
) -> Scores:
    """The metric `first` leads. Without one, uneven classes lead with one that no constant guess can win."""
    if class_count:
        counts = confusion(actual, predicted, class_count)
        scores, sizes = replace(scores, confusion=counts.tolist()), counts.sum(axis=1)
        if first is None and is_uneven(sizes[sizes > 0]):
            first = tuning_metric(class_count)
    else:
        shown = seeded_subset(len(actual), MAX_POINTS)
        scores = replace(scores, actual=actual[shown].tolist(), predicted=predicted[shown].tolist())
    metrics = {
        who: dict(sorted(own.items(), key=lambda item: item[0] != first))
        for who, own in scores.metrics.items()
    }
    return replace(scores, metrics=metrics, rows=len(actual))
