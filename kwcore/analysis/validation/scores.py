"""How well a model predicts rows that it has not seen, beside two baselines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pandas as pd

from kwcore.analysis.validation.fold_fits import FoldFit, fit_each, make_fold
from kwcore.analysis.validation.folds import Folding, NoScore, Split, make_splits
from kwcore.analysis.validation.metrics import (
    LOWER_IS_BETTER,
    METRIC_NAMES,
    class_metrics,
    confusion,
    over_folds,
    regression_metrics,
)
from kwcore.data.dataset import Dataset
from kwcore.data.examples import Examples
from kwcore.errors import InputError
from kwcore.model.settings import Settings
from kwcore.progress import report
from kwcore.space.arrays import Floats, seeded_subset
from kwcore.space.kernels import Kernel, Linear

THIS_MODEL, LINEAR_MODEL, CONSTANT_GUESS = "This model", "Linear model", "Constant guess"
MAX_POINTS = 2000


@dataclass(frozen=True)
class Scores:
    """Plain values throughout, so that it can be stored as JSON."""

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
    plain = Settings("c-svc" if examples.classes else "epsilon-svr")
    if settings.svm_type == "c-svc":
        plain = replace(plain, class_weights=settings.class_weights)
    kernel = kernel.resolved(examples.raw.shape[1])
    own, linear, predicted = [], [], np.zeros(len(examples))
    for number, split in enumerate(splits):
        report(2 * number, 2 * len(splits), f"Fold {number + 1} of {len(splits)}")
        if isinstance(fit := _fit(examples, split, kernel, settings), InputError):
            return Scores(reason=f"Fold {number + 1} could not be trained. {fit}")
        own.append(fit.metrics)
        predicted[split[1]] = fit.predicted
        report(2 * number + 1, 2 * len(splits), f"Fold {number + 1} of {len(splits)}, linear model")
        if isinstance(fit := _fit(examples, split, Linear(), plain), FoldFit):
            linear.append(fit.metrics)
    metrics = {THIS_MODEL: over_folds(own)}
    if len(linear) == len(splits):
        metrics[LINEAR_MODEL] = over_folds(linear)
    metrics[CONSTANT_GUESS] = over_folds([_constant_guess(examples, split) for split in splits])
    return with_outcomes(Scores(metrics, len(splits)), examples.targets, predicted, len(examples.classes))


def _fit(examples: Examples, split: Split, kernel: Kernel, settings: Settings) -> FoldFit | InputError:
    return next(fit_each(make_fold(examples, split, kernel, settings, share=False), kernel, [settings]))


def _constant_guess(examples: Examples, split: Split) -> dict[str, float]:
    seen, actual = examples.targets[split[0]], examples.targets[split[1]]
    if not examples.classes:
        return regression_metrics(actual, np.full(len(actual), seen.mean()))
    commonest = np.full(len(actual), float(np.bincount(seen.astype(np.int64)).argmax()))
    pairs = list(combinations(range(len(examples.classes)), 2))
    return class_metrics(actual, commonest, np.zeros((len(actual), len(pairs))), pairs)


def with_outcomes(scores: Scores, actual: Floats, predicted: Floats, class_count: int) -> Scores:
    scores = replace(scores, rows=len(actual))
    if class_count:
        return replace(scores, confusion=confusion(actual, predicted, class_count).tolist())
    shown = seeded_subset(len(actual), MAX_POINTS)
    return replace(scores, actual=actual[shown].tolist(), predicted=predicted[shown].tolist())
