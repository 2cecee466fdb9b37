"""Telling which class or level a value stands for, however it is spelled."""

from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

import numpy as np
import pandas as pd

from kwcore.data.cells.text import GAPS
from kwcore.data.dataset import Label, as_label
from kwcore.errors import InputError, listed
from kwcore.space.arrays import Ints

GAP, UNKNOWN = -1, -2
# The first level of a category whose gaps are a level of their own.
GAP_LEVEL = "(missing)"
# The last level of a category in which all that the model does not know count as one.
OTHER_LEVEL = "(any other)"


def label_codes(labels: Sequence[Label], values: pd.Series) -> Ints:
    """The position of each value among `labels`, or GAP or UNKNOWN.

    Case and spaces are forgiven, and 1, "1.0", "+1" and "true" are the same, unless two labels then fit.
    Levels that end with OTHER_LEVEL are an imported encoder's, which forgives only how a file spells "true".
    """
    other = len(labels) - 1 if labels and labels[-1] == OTHER_LEVEL else UNKNOWN
    loose: dict[object, int] = {}
    for position, label in enumerate(labels):
        key = _loosely(label)
        loose[key] = UNKNOWN if key in loose else position
    gap = 0 if labels and labels[0] == GAP_LEVEL else GAP
    loose = dict.fromkeys(map(_loosely, GAPS), gap) | loose
    if other != UNKNOWN:
        loose = {_loosely(label): labels.index(label) for label in ("False", "True") if label in labels}
    exact = {str(label): position for position, label in enumerate(labels)}
    codes, distinct = pd.factorize(values)
    found = [exact.get(str(as_label(value)), loose.get(_loosely(value), other)) for value in distinct]
    return np.asarray(np.array([*found, gap])[codes])


def class_position(classes: Sequence[Label], label: object) -> int:
    if isinstance(label, str) and label in classes:
        return classes.index(label)
    if (position := int(label_codes(classes, pd.Series([as_label(label)]))[0])) < 0:
        raise InputError(f"There is no class '{label}'; choose from {listed(list(map(str, classes)))}.")
    return position


def _loosely(label: object) -> object:
    text = " ".join(str(as_label(label)).split()).casefold()
    try:
        number = Decimal({"true": "1", "false": "0"}.get(text, text))  # a float would merge long codes
    except InvalidOperation:
        return text
    return number if number.is_finite() else text
