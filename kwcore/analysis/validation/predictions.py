"""A model's predictions for the rows of a second file."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kwcore.analysis.validation.metrics import class_metrics, over_folds, regression_metrics
from kwcore.analysis.validation.scores import THIS_MODEL, Scores, with_outcomes
from kwcore.data.dataset import Dataset
from kwcore.data.labels import UNKNOWN, label_codes
from kwcore.data.raw_table import counted
from kwcore.errors import InputError
from kwcore.formats.limits import MAX_CELLS
from kwcore.formats.source import Source
from kwcore.formats.tables.data_file import read_cells
from kwcore.matching.columns import match_rows
from kwcore.model.model import Model
from kwcore.space.arrays import Floats


@dataclass(frozen=True, eq=False)
class Scored:
    table: pd.DataFrame
    """The file's own columns, then the prediction and, unless that is the same, each decision value."""
    notices: tuple[str, ...]
    targets: pd.Series | None
    predictions: NDArray[Any]
    decisions: Floats
    """rows × class pairs, in the order of `Model.class_pairs`; one column without classes."""
    scores: Scores


def score_rows(model: Model, data: Dataset, file: Source | None = None) -> Scored:
    """With the `file` that `data` was read from, its cells come back as they were typed."""
    matched = match_rows(model.signature, data)
    if len(data) * len(model.class_pairs) > MAX_CELLS:
        raise InputError(
            f"{len(data):,} rows and {len(model.class_pairs):,} class pairs are past the limit of "
            f"{MAX_CELLS:,} decision values. Score {data.name} in parts."
        )
    with np.errstate(over="ignore", invalid="ignore"):
        covering, scaled = model.prepare(matched.data)
        decisions = covering.all_decisions(scaled)
    if (overflowed := ~np.isfinite(decisions).all(axis=1)).any():
        raise InputError(
            f"{data.name}, row {int(overflowed.argmax()) + 1}: the values are too large for the model to "
            "give a finite result. Check their units, or remove the row."
        )
    predictions = model.predictions_from(decisions)
    added = {"prediction": predictions}
    if model.task != "regression":
        added |= dict(zip(decision_names(model), decisions.T, strict=True))
    table = pd.DataFrame(dict(zip(free_names(added, data.table.columns), added.values(), strict=True)))
    own = data.table if file is None else read_cells(file, data.reading)
    table = pd.concat([own, table.set_axis(own.index)], axis=1)
    scores = _scores(model, matched.targets, decisions)
    notices = (*matched.notices, *model.range_cautions(scaled))
    return Scored(table, notices, matched.targets, predictions, decisions, scores)


def score_model(model: Model, data: Dataset) -> Scores:
    return score_rows(model, data).scores


def _scores(model: Model, targets: pd.Series | None, decisions: Floats) -> Scores:
    """A row without a true value is left out. One of a class that the model lacks is a mistake."""
    if targets is None:
        return Scores(reason="The rows have no target to be scored against.")
    known, class_count = targets.notna().to_numpy(), len(model.classes)
    targets, decisions = targets[known], decisions[known]
    if model.classes:
        codes, predicted = (
            label_codes(model.classes, targets),
            model.outcomes_from(decisions).astype(np.float64),
        )
        actual = np.where(codes == UNKNOWN, class_count + pd.factorize(targets)[0], codes).astype(np.float64)
        metrics = class_metrics(actual, predicted, decisions, model.dual.pairs)
        actual, class_count = np.minimum(actual, class_count), class_count + int(UNKNOWN in codes)
    else:
        actual, predicted = targets.to_numpy(), model.outcomes_from(decisions)
        metrics = regression_metrics(actual, predicted)
    left_out = int((~known).sum())
    reason = f"Left out {counted(left_out, 'row')} with no true value." if left_out else ""
    scores = Scores({THIS_MODEL: over_folds([metrics])}, reason=reason)
    return with_outcomes(scores, actual, predicted, class_count)


def decision_names(model: Model) -> list[str]:
    """A distinct heading for each decision value, which names its positive class first."""
    names = [
        "decision" if pair is None else f"decision: {pair[1]} over {pair[0]}" for pair in model.class_pairs
    ]
    return free_names(names)


def free_names(wanted: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """`wanted`, numbered where a name is taken, whatever its case: databases and workbooks ignore case."""
    seen, names = {str(name).casefold() for name in taken}, []
    for base in wanted:
        name, number = base, 1
        while name.casefold() in seen:
            number += 1
            name = f"{base} ({number})"
        seen.add(name.casefold())
        names.append(name)
    return names
