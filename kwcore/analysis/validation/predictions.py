"""A model's predictions for many rows: its own data, or a second file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kwcore.analysis.validation.held_out import HeldOut
from kwcore.analysis.validation.metrics import class_metrics, over_folds, regression_metrics
from kwcore.analysis.validation.probabilities import complete_decisions, held_out_chances
from kwcore.analysis.validation.scores import THIS_MODEL, Scores, with_outcomes
from kwcore.analysis.validation.unlike_columns import unlike_columns
from kwcore.data.cells.labels import UNKNOWN, label_codes
from kwcore.data.cells.raw_table import counted
from kwcore.data.dataset import Dataset
from kwcore.data.remarks import Kind, Level, Remark
from kwcore.errors import InputError
from kwcore.formats.limits import MAX_CELLS
from kwcore.model.matching.columns import Matched, match_rows
from kwcore.model.matching.targets import targets_of
from kwcore.model.model import Model
from kwcore.model.overlap import was_trained_on
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, Mask, batches, seeded_subset

RANGE_NAMES = ["range from", "range to"]
UNFAMILIAR, UNFAMILIAR_IN = "unfamiliar", "unfamiliar in"
_ROWS_AT_ONCE = 50_000
# Of rows like the training rows, one or two in a hundred are marked.
_MANY_UNFAMILIAR = 0.05


@dataclass(frozen=True, eq=False)
class Scored:
    remarks: tuple[Remark, ...]
    targets: pd.Series | None
    predictions: NDArray[Any]
    decisions: Floats
    """rows × class pairs, in the order of `Model.class_pairs`; one column without classes."""
    chances: Floats | None
    """rows × classes"""
    held_out: Mask
    """The rows whose values come from cross-validation, not from the model itself."""
    scores: Scores
    unfamiliar: Mask | None = None
    """The rows that are unlike the training rows, if the model can tell."""
    unfamiliar_in: Mapping[str, Mask] = field(default_factory=dict)
    """For a second file, the rows in which each column alone makes them so."""

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(remark.sentence for remark in self.remarks)

    def unfamiliar_columns(self, rows: Ints | slice = slice(None)) -> list[str]:
        """For each of these rows, the names of those columns."""
        names = np.array(list(self.unfamiliar_in), dtype=object)
        marks = np.column_stack([own[rows] for own in self.unfamiliar_in.values()])
        return [", ".join(names[row]) for row in marks]


def score_rows(model: Model, data: Dataset) -> Scored:
    return score_matched(model, match_rows(model.signature, data))


def score_model(model: Model, data: Dataset) -> Scores:
    return score_rows(model, data).scores


def score_own_rows(model: Model, data: Dataset, held: HeldOut | None) -> Scored:
    """The model's own data. It would flatter the rows that it learned from, so those get `held` values."""
    return score_matched(model, Matched(data, targets_of(model.signature, data)[0], ()), held)


def score_matched(model: Model, matched: Matched, held: HeldOut | None = None) -> Scored:
    data, held_out = matched.data, np.zeros(len(matched.data), dtype=bool)
    if len(data) * len(model.class_pairs) > MAX_CELLS:
        raise InputError(
            f"{len(data):,} rows and {len(model.class_pairs):,} class pairs are past the limit of "
            f"{MAX_CELLS:,} decision values. Score {data.name} in parts."
        )
    decisions = np.zeros((len(data), len(model.class_pairs)))
    if held is not None:
        decisions[held.positions], held_out[held.positions] = complete_decisions(model, held), True
    others = np.flatnonzero(~held_out)
    for part in batches(len(others), 1, _ROWS_AT_ONCE):
        report(part.start, len(others), f"Row {part.start + 1:,} of {len(others):,}")
        decisions[others[part]] = _decisions(model, data, others[part])
    chances = (
        None if model.calibration is None else model.calibration.chances(decisions, model.decisions.labels)
    )
    if chances is not None and held is not None:
        chances[held.positions] = held_out_chances(model, held)
    predictions, scores = (
        model.predictions_from(decisions, chances),
        _scores(model, matched.targets, decisions),
    )
    if held is not None and model.task == "regression":
        predictions[held.positions] = held.predicted  # a fold may have fitted the target in another form
    covering, some = model.prepare(data.take(seeded_subset(len(data), _ROWS_AT_ONCE)))
    if held is None and scores.metrics and was_trained_on(covering, some):
        seen = "The model was trained on these rows, or on ones just like them, so that is optimistic."
        scores = replace(scores, reason=f"{seen} {scores.reason}".strip())
    unscaled = [Remark(Kind.MATCHING, Level.WARNING, caution) for caution in model.range_cautions(some)]
    by_column, outside = ({}, []) if matched.doubtful is None else unlike_columns(model, data)
    for name, rows in (matched.doubtful or {}).items():
        by_column[name] = rows | by_column.get(name, False)
    remarks, unfamiliar = [*outside, *matched.remarks, *unscaled], _unfamiliar(model, matched, by_column)
    if unfamiliar is not None and held is None and unfamiliar.any():
        remarks.append(_unfamiliar_remark(unfamiliar))
    return Scored(
        tuple(remarks),
        matched.targets,
        predictions,
        decisions,
        chances,
        held_out,
        scores,
        unfamiliar,
        by_column,
    )


def _unfamiliar(model: Model, matched: Matched, by_column: Mapping[str, Mask]) -> Mask | None:
    if model.familiarity is None:
        return None
    found = np.zeros(len(matched.data), dtype=bool)
    for part in batches(len(found), 1, _ROWS_AT_ONCE):
        found[part] = model.unfamiliar(matched.data.take(np.arange(len(found))[part]))
    return np.asarray(np.any([found, *by_column.values()], axis=0))


def _unfamiliar_remark(unfamiliar: Mask) -> Remark:
    count, are_many = int(unfamiliar.sum()), unfamiliar.mean() > _MANY_UNFAMILIAR
    sentence = (
        f"{count:,} of {counted(len(unfamiliar), 'row')} {'is' if count == 1 else 'are'} unlike the training "
        f"rows, and marked '{UNFAMILIAR}'. The prediction for such a row is a guess."
    )
    return Remark(Kind.MATCHING, Level.WARNING if are_many else Level.NOTE, sentence)


def scored_table(model: Model, scored: Scored, cells: pd.DataFrame) -> pd.DataFrame:
    """The user's own `cells`, then the prediction, any chances or range, the decision values, and marks."""
    added: dict[str, Any] = {"prediction": scored.predictions}
    if scored.chances is not None:
        added |= zip(chance_names(model), scored.chances.T, strict=True)
    if model.error_range is not None:
        added |= zip(RANGE_NAMES, model.error_range.around(scored.predictions), strict=True)
    if model.task != "regression":
        added |= zip(decision_names(model), scored.decisions.T, strict=True)
    if scored.held_out.any():
        added["held out"] = scored.held_out
    if scored.unfamiliar is not None:
        added[UNFAMILIAR] = scored.unfamiliar
    if scored.unfamiliar_in:
        added[UNFAMILIAR_IN] = scored.unfamiliar_columns()
    ours = pd.DataFrame(added, cells.index).set_axis(free_names(added, cells.columns), axis=1)
    return pd.concat([cells, ours], axis=1)


def _decisions(model: Model, data: Dataset, rows: Ints) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        covering, scaled = model.prepare(data.take(rows))
        decisions = covering.all_decisions(scaled)
    if (overflowed := ~np.isfinite(decisions).all(axis=1)).any():
        raise InputError(
            f"{data.name}, row {rows[overflowed.argmax()] + 1}: the values are too large for the model to "
            "give a finite result. Check their units, or remove the row."
        )
    return decisions


def _scores(model: Model, targets: pd.Series | None, decisions: Floats) -> Scores:
    """A row without an actual value is left out. One of a class that the model lacks is a mistake."""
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
        metrics = class_metrics(actual, predicted, decisions, model.decisions.pairs)
        actual, class_count = np.minimum(actual, class_count), class_count + int(UNKNOWN in codes)
    else:
        actual, predicted = targets.to_numpy(), model.outcomes_from(decisions)
        metrics = regression_metrics(actual, predicted)
    left_out = int((~known).sum())
    reason = f"Left out {counted(left_out, 'row')} with no actual value." if left_out else ""
    scores = Scores({THIS_MODEL: over_folds([metrics])}, reason=reason)
    return with_outcomes(scores, actual, predicted, class_count)


def decision_names(model: Model) -> list[str]:
    """A distinct heading for each decision value, which names its positive class first."""
    names = [
        "decision" if pair is None else f"decision: {pair[1]} over {pair[0]}" for pair in model.class_pairs
    ]
    return free_names(names)


def chance_names(model: Model) -> list[str]:
    return free_names(f"chance: {label}" for label in model.classes)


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
