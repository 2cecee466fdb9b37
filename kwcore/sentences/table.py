"""What a table holds, before anything is trained on it."""

from typing import Any

import pandas as pd

from kwcore.data.balance import is_uneven
from kwcore.data.cells.raw_table import counted
from kwcore.data.dataset import Dataset, as_label
from kwcore.data.shaping.steps import which_rows
from kwcore.model.settings import OPTIONS, Settings
from kwcore.views.parts.digits import digits_for
from kwcore.views.parts.wording import mark


def size_sentence(data: Dataset) -> str:
    rows, columns = counted(len(data), "row"), counted(len(data.features), "column")
    where = f" where {which_rows(data.steps)}," if data.file_rows is not None else ""
    return f"{mark(data.name)} has {rows}{where} and {columns} to learn from."


def shares_sentence(target: str, sizes: pd.Series) -> str:
    def share(label: Any) -> str:
        percent = 100 * sizes.loc[label] / sizes.sum()
        return f"is {mark(as_label(label))} in {percent:.{'0f' if percent >= 1 else '1g'}}%"

    rarest = sizes.iloc[::-1].idxmin()
    if len(sizes) <= 2:
        return f"{mark(target)} {share(rarest)} of the rows."
    if sizes.nunique() == 1:
        return f"{mark(target)} has {len(sizes):,} classes of equal size."
    return f"{mark(target)} has {len(sizes):,} classes, and {share(sizes.idxmax())} of the rows."


def spread_sentence(values: pd.Series) -> str:
    low, high = values.min(), values.max()
    digits = digits_for([low, high])
    return f"{mark(values.name)} runs from {low:,.{digits}g} to {high:,.{digits}g}."


def balance_sentence(sizes: pd.Series, settings: Settings) -> str | None:
    if not is_uneven(sizes) or not OPTIONS["class_weights"].applies(settings.svm_type):
        return None
    if settings.class_weights == "balanced":
        return "The classes are uneven, so training balances them: a mistake on a rare class costs more."
    if settings.class_weights is None:
        return (
            "The classes are uneven, and a rare one may be ignored. Class weights, on Train, balances them."
        )
    return "The classes are uneven. Training weighs them as you chose."
