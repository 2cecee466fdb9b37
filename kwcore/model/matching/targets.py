"""The targets in a second file: which column holds them, and what they are to the model."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from kwcore.data.cells.labels import GAP, label_codes
from kwcore.data.cells.raw_table import counted
from kwcore.data.dataset import Dataset, as_label
from kwcore.data.roles import name_words
from kwcore.data.target_guess import TARGET_NAMES
from kwcore.errors import listed
from kwcore.model.matching.signature import Signature
from kwcore.space.arrays import Mask


def targets_of(model: Signature, data: Dataset) -> tuple[pd.Series | None, list[str]]:
    """The target of `data` in the model's terms, and notices. None if no row has a usable one."""
    if data.target is None or model.task == "one-class" or data.table[data.target].isna().all():
        return None, []
    values = data.table[data.target]
    values = values.mask(values.isin(model.schema.gap_codes.get(model.target or "", ())))
    if model.schema.set_aside:
        values = values.mask(label_codes(model.schema.set_aside, values) >= 0)
    targets, usable = as_targets(model, values)
    odd = values.notna().to_numpy() & ~usable
    examples = listed([as_label(value) for value in values[odd].unique()])
    rows, notices = counted(int(odd.sum()), "row"), []
    if not usable.any():
        wanted = f"the classes {listed(model.classes)}" if model.classes else "numbers"
        return None, [f"'{data.target}' holds {examples}, not {wanted}, so it is not taken as the target."]
    if odd.any() and model.classes:
        notices.append(f"The model does not know the class {examples}, and cannot predict it ({rows}).")
    elif odd.any():
        notices.append(f"The actual value {examples} is no finite number, and is taken as a gap ({rows}).")
    if gaps := int(values.isna().sum()):
        notices.append(f"There is no actual value in {counted(gaps, 'row')}.")
    return targets, notices


def as_targets(model: Signature, values: pd.Series) -> tuple[pd.Series, Mask]:
    """`values` as classes or numbers, and which of them the model could predict."""
    if not model.classes:
        numbers = pd.to_numeric(values.astype(object), errors="coerce").astype(np.float64)
        return numbers.where(np.isfinite(numbers)), np.isfinite(numbers.to_numpy())
    codes, targets = label_codes(model.classes, values), values.astype(object)
    targets = targets.mask(codes >= 0, np.array(model.classes, dtype=object)[codes.clip(0)])
    return targets.mask(codes == GAP, None), codes >= 0


def guess_target_column(model: Signature, data: Dataset, spare: Sequence[str]) -> str | None:
    """Which of the columns that the model does not take holds the targets, if one plainly does."""
    if model.task == "one-class":
        return None
    if data.target in spare:
        return data.target
    if named := [name for name in spare if is_named_as_target(name)]:
        return named[-1]
    if model.target is not None:
        return None
    usable = {column.name for column in data.columns if column.used}
    fitting = [name for name in spare if name in usable and holds_targets(model, data.table[name])]
    return fitting[0] if len(fitting) == 1 else None


def holds_targets(model: Signature, values: pd.Series) -> bool:
    return bool(as_targets(model, values.dropna())[1].all())


def is_named_as_target(name: str) -> bool:
    return any(re.fullmatch(pattern, name_words(name)) for pattern in TARGET_NAMES)
