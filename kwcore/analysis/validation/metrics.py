"""Scores of predictions. A sweep takes thousands, so these skip the input checks of scikit-learn's."""

from collections.abc import Mapping, Sequence

import numpy as np

from kwcore.space.arrays import Floats, Ints

METRICS = {
    "classification": ("accuracy", "balanced_accuracy", "auc"),
    "regression": ("r2", "mae", "rmse"),
    "one-class": (),
}
METRIC_NAMES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "auc": "AUC",
    "r2": "R²",
    "mae": "Mean absolute error",
    "rmse": "Root mean squared error",
}
LOWER_IS_BETTER = ("mae", "rmse")


def tuning_metric(class_count: int) -> str:
    """A score that no constant guess can win."""
    return "r2" if not class_count else "auc" if class_count == 2 else "balanced_accuracy"


def confusion(actual: Floats, predicted: Floats, class_count: int) -> Ints:
    """Counts with a row for each actual class and a column for each predicted one."""
    cells = (actual * class_count + predicted).astype(np.int64)
    return np.bincount(cells, minlength=class_count**2).reshape(class_count, class_count)


def class_metrics(
    actual: Floats, predicted: Floats, decisions: Floats, pairs: Sequence[tuple[int, int]]
) -> dict[str, float]:
    """AUC is the mean over the class pairs, each judged by its own column of `decisions`."""
    right = actual == predicted
    areas = [
        area_under_curve(values[actual == a], values[actual == b])
        for values, (a, b) in zip(decisions.T, pairs, strict=True)
    ]
    return {
        "accuracy": float(right.mean()),
        "balanced_accuracy": float(np.mean([right[actual == code].mean() for code in np.unique(actual)])),
        "auc": mean_and_spread(areas)[0],
    }


def regression_metrics(actual: Floats, predicted: Floats) -> dict[str, float]:
    errors = actual - predicted
    squared = float(np.mean(errors**2))
    r2 = 1 - squared / float(actual.var()) if actual.min() < actual.max() else np.nan
    return {"r2": r2, "mae": float(np.abs(errors).mean()), "rmse": squared**0.5}


def mean_and_spread(values: Sequence[float]) -> tuple[float, float]:
    """Mean and population standard deviation of the values that are defined."""
    defined = [value for value in values if not np.isnan(value)]
    return (float(np.mean(defined)), float(np.std(defined))) if defined else (np.nan, np.nan)


def over_folds(folds: Sequence[Mapping[str, float]]) -> dict[str, tuple[float, float]]:
    return {name: mean_and_spread([fold[name] for fold in folds]) for name in folds[0]} if folds else {}


def area_under_curve(negatives: Floats, positives: Floats) -> float:
    """The chance that a positive row scores above a negative one, a tie counting half."""
    if not len(negatives) or not len(positives) or np.isnan(negatives[0]):
        return np.nan
    ordered = np.sort(negatives)
    below = np.searchsorted(ordered, positives, "left") + np.searchsorted(ordered, positives, "right")
    return float(below.mean() / 2 / len(negatives))
