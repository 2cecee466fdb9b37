"""How well a model predicts rows that it has not seen, beside two baselines."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from kwcore.analysis.validation.folds import Folding, NoScore, make_splits
from kwcore.analysis.validation.held_out import HeldOut, constant_guess, held_out
from kwcore.analysis.validation.metrics import (
    LOWER_IS_BETTER,
    METRIC_NAMES,
    confusion,
    over_folds,
)
from kwcore.data.dataset import Dataset
from kwcore.errors import InputError
from kwcore.model.settings import Settings
from kwcore.space.arrays import Floats, seeded_subset
from kwcore.space.kernels import Kernel, Linear

THIS_MODEL, LINEAR_MODEL, CONSTANT_GUESS = "This model", "Linear model", "Constant guess"
MAX_POINTS = 2000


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


def cross_validate(data: Dataset, kernel: Kernel, settings: Settings, folding: Folding) -> Scores:
    """The linear baseline is an SVM with C = 1 on standardised features, whatever the model's settings."""
    examples = settings.examples(data)
    try:
        splits = make_splits(data, examples, folding)
    except NoScore as error:
        return Scores(reason=str(error))
    try:
        own = held_out(examples, splits, kernel, settings)
    except InputError as error:
        return Scores(reason=str(error))
    contenders = {THIS_MODEL: own}
    with suppress(InputError):
        plain = Settings("c-svc" if examples.classes else "epsilon-svr", class_weights=settings.class_weights)
        contenders[LINEAR_MODEL] = held_out(examples, splits, Linear(), plain, "Linear model, fold")
    contenders[CONSTANT_GUESS] = constant_guess(examples, splits)
    metrics = {who: over_folds(each.metrics()) for who, each in contenders.items()}
    return with_outcomes(
        Scores(metrics, len(splits), held_out=own), own.targets, own.predicted, own.class_count
    )


def with_outcomes(scores: Scores, actual: Floats, predicted: Floats, class_count: int) -> Scores:
    scores = replace(scores, rows=len(actual))
    if class_count:
        return replace(scores, confusion=confusion(actual, predicted, class_count).tolist())
    shown = seeded_subset(len(actual), MAX_POINTS)
    return replace(scores, actual=actual[shown].tolist(), predicted=predicted[shown].tolist())
