"""Whether a score has changed by more than its noise."""

from dataclasses import dataclass, replace

import numpy as np

from kwcore.analysis.validation.held_out import HeldOut
from kwcore.analysis.validation.metrics import mean_and_spread, tuning_metric
from kwcore.analysis.validation.predictions import Scored
from kwcore.data.cells.labels import label_codes
from kwcore.model.model import Model
from kwcore.space.arrays import Ints, seeded_subset

_RESAMPLES, _RESAMPLED_ROWS = 100, 5000
# Cross-validation's own error is somewhat larger than its rows suggest.
_STANDARD_ERRORS = 3.0
_LEAST_CHANGE = 0.005


@dataclass(frozen=True)
class ScoreChange:
    metric: str
    before: float
    after: float
    noise: float
    """The difference that chance alone may well give."""

    @property
    def direction(self) -> int:
        """1 for better, -1 for worse, and 0 within the noise."""
        difference = self.after - self.before
        return int(np.sign(difference)) if abs(difference) > max(self.noise, _LEAST_CHANGE) else 0


def score_change(before: HeldOut, after: HeldOut) -> ScoreChange | None:
    """Compare two sets of held-out values. None if either has no score, as with one class only."""
    metric = tuning_metric(max(before.class_count, after.class_count))
    (old, old_error), (new, new_error) = (_score_with_error(each, metric) for each in (before, after))
    if (
        len(np.unique(after.folds)) == 1
    ):  # without folds, rows that belong together would pass for independent
        new_error = max(new_error, old_error * np.sqrt(len(before.folds) / len(after.folds)))
    noise = _STANDARD_ERRORS * float(np.hypot(old_error, new_error))
    return ScoreChange(metric, old, new, noise) if np.isfinite([old, new, noise]).all() else None


def as_held_out(model: Model, scored: Scored) -> HeldOut | None:
    """A second file's rows with an actual value, as one fold. None if there are none."""
    if scored.targets is None or not (known := np.flatnonzero(scored.targets.notna())).size:
        return None
    targets, decisions = scored.targets.iloc[known], scored.decisions[known]
    actual = label_codes(model.classes, targets) if model.classes else targets.to_numpy()
    predicted = model.outcomes_from(decisions)
    fold = np.zeros(len(known), dtype=np.int64)
    return HeldOut(known, fold, actual.astype(float), predicted.astype(float), decisions, len(model.classes))


def _score_with_error(held: HeldOut, metric: str) -> tuple[float, float]:
    """The mean over the folds, and the larger of its standard errors by rows and by folds."""
    score, spread = mean_and_spread([fold[metric] for fold in held.metrics()])
    by_folds = spread / np.sqrt(max(len(np.unique(held.folds)) - 1, 1))
    rows, random = seeded_subset(len(held.folds), _RESAMPLED_ROWS), np.random.default_rng(0)
    resampled = [_score_of(held, random.choice(rows, len(rows)), metric) for _ in range(_RESAMPLES)]
    by_rows = mean_and_spread(resampled)[1] * np.sqrt(len(rows) / len(held.folds))
    return score, float(max(by_rows, by_folds))


def _score_of(held: HeldOut, rows: Ints, metric: str) -> float:
    parts = {name: getattr(held, name)[rows] for name in ("folds", "targets", "predicted", "decisions")}
    return mean_and_spread([fold[metric] for fold in replace(held, **parts).metrics()])[0]
