"""What the target is like on a run's rows, to hold one segment of a table against another."""

from dataclasses import dataclass

from kwcore.data.dataset import Dataset, Label
from kwcore.model.matching.targets import as_targets
from kwcore.model.model import Model


@dataclass(frozen=True)
class TargetSummary:
    rows: int
    mean: float
    """Of the target, or else the share of `label`: the second of two classes, or the commonest of more."""
    label: Label | None = None


def target_summary(model: Model, data: Dataset) -> TargetSummary:
    targets, usable = as_targets(model.signature, data.table[data.target])
    targets = targets[usable]
    if not model.classes:
        return TargetSummary(len(targets), float(targets.mean()))
    label = model.classes[1] if len(model.classes) == 2 else targets.value_counts().idxmax()
    return TargetSummary(len(targets), float((targets == label).mean()), label)
