"""Each row's decision values from a model that did not see it. Scores and chances come from these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from kwcore.analysis.validation.folds import Split
from kwcore.analysis.validation.metrics import class_metrics, regression_metrics
from kwcore.data.examples import Examples
from kwcore.errors import InputError
from kwcore.model.fitting import fit
from kwcore.model.model import Model
from kwcore.model.settings import Settings
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints
from kwcore.space.kernels import Kernel


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Classes are positions among all the data's classes."""

    positions: Ints
    """Where each row stands in the data set."""
    folds: Ints
    targets: Floats
    predicted: Floats
    decisions: Floats
    """rows × class pairs, in the order of `Model.class_pairs`; NaN where a fold lacks a class."""
    class_count: int

    def metrics(self) -> list[dict[str, float]]:
        """Every metric in each fold."""
        pairs = list(combinations(range(self.class_count), 2))
        return [
            class_metrics(self.targets[own], self.predicted[own], self.decisions[own], pairs)
            if self.class_count
            else regression_metrics(self.targets[own], self.predicted[own])
            for own in (self.folds == fold for fold in np.unique(self.folds))
        ]


def fold_models(
    examples: Examples, splits: Sequence[Split], kernel: Kernel, settings: Settings, stage: str = "Fold"
) -> Iterator[tuple[Model, Examples]]:
    """For each fold, a model that learned everything from the other rows, and the fold's own rows."""
    for number, (train, test) in enumerate(splits):
        report(number, len(splits), f"{stage} {number + 1} of {len(splits)}")
        try:
            yield fit(examples.take(train), kernel, settings), examples.take(test)
        except InputError as error:
            raise InputError(f"Fold {number + 1} could not be trained. {error}") from None


def held_out(
    examples: Examples, splits: Sequence[Split], kernel: Kernel, settings: Settings, stage: str = "Fold"
) -> HeldOut:
    return joined([predict_fold(*each) for each in fold_models(examples, splits, kernel, settings, stage)])


def predict_fold(model: Model, test: Examples, decisions: Floats | None = None) -> HeldOut:
    """`decisions` are the model's values on `test`, if they are at hand."""
    if decisions is None:
        decisions = model.all_decisions(model.scaler.apply(test.raw))
    predicted = model.outcomes_from(decisions)
    if model.classes != test.classes:
        known = [test.classes.index(label) for label in model.classes]
        held = [a in known and b in known for a, b in combinations(range(len(test.classes)), 2)]
        own, decisions = decisions, np.full((len(test), len(held)), np.nan)
        decisions[:, held], predicted = own, np.array(known)[predicted]
    folds = np.zeros(len(test), dtype=np.int64)
    return HeldOut(
        test.positions, folds, test.targets, predicted.astype(np.float64), decisions, len(test.classes)
    )


def joined(folds: Sequence[HeldOut]) -> HeldOut:
    """With the rows in the data's order."""
    order = np.argsort(positions := np.concatenate([fold.positions for fold in folds]))
    return HeldOut(
        positions[order],
        np.repeat(np.arange(len(folds)), [len(fold.positions) for fold in folds])[order],
        np.concatenate([fold.targets for fold in folds])[order],
        np.concatenate([fold.predicted for fold in folds])[order],
        np.concatenate([fold.decisions for fold in folds])[order],
        folds[0].class_count,
    )
