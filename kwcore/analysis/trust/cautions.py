"""Reasons to distrust a model's weights that its score does not show."""

import numpy as np

from kwcore.data.dataset import Dataset
from kwcore.model.fitting import REFERENCE_ROWS
from kwcore.model.model import Model
from kwcore.model.series.decision import series_of
from kwcore.space.arrays import dense

_FAR_FROM_ZERO = 30
_UNEQUAL_SPREAD = 100
_HUGE_COEFFICIENT = 1e4


def cautions(model: Model) -> list[str]:
    if model.kernel.is_learned:
        return []
    found = model.range_cautions(model.reference)
    settings = model.settings
    if model.vectors.shape[0] == 0:
        found.append(
            "The model has no support vectors, so it predicts one value for all rows. Lower epsilon."
        )
    if not model.kernel.has_norm:
        found.append(
            "This kernel's series has negative coefficients, so it has no true feature space and no ‖w‖². "
            "The terms still add up to the decision value."
        )
    if settings is None:
        return found
    is_centred = settings.scaling != "none" and not (model.schema.sparse or model.schema.has_rare_inputs)
    if model.task == "one-class" and not model.kernel.is_radial and is_centred:
        found.append("With this kernel, a one-class model takes ordinary rows for outliers. Use RBF.")
    if (
        model.svm_type == "nu-svc"
        and abs(series_of(model, "nu-SVC").dual.coefficients).max() > _HUGE_COEFFICIENT
    ):
        found.append(
            "nu is too small for classes that overlap this much, so the weights are erratic. Raise nu."
        )
    if settings.scaling == "none" and not model.schema.sparse and model.reference is not None:
        found += _unscaled(model)
    return found


def training_notes(model: Model, data: Dataset) -> list[str]:
    """What was done to the rows on the way to the model."""
    notes: list[str] = []
    if model.settings is None or model.reference is None:
        return notes
    used = model.reference.shape[0]
    if model.link.is_logarithmic:
        notes.append(
            "The target has a long tail, and is predicted better by its logarithm. "
            "So terms multiply the prediction, which is scaled to keep the target's mean."
        )
    if model.kernel.is_learned and not model.vectors.shape[0]:
        notes.append("Solved on the features themselves: LIBSVM's problem, in a form that suits many rows.")
    elif not model.solver.has_support_vectors:
        notes.append(
            "Fitted on landmarks, which suit a table with many rows. Every row counts, "
            f"through its likeness to {model.vectors.shape[0]:,} landmark rows, "
            "which are not support vectors. "
            "Errors are squared, so scores and weights differ a little from LIBSVM's."
        )
    elif not model.solver.is_quadratic:
        notes.append(
            f"Fitted by {model.solver.label}, which suits many sparse rows. "
            "Errors are squared, so scores and weights differ a little from LIBSVM's."
        )
    if (model.kernel.is_learned or not model.solver.has_support_vectors) and used == REFERENCE_ROWS:
        notes.append(f"Effects are measured on a sample of {used:,} rows.")
    elif model.settings.sample is not None and used < len(data):
        kind = "stratified" if model.classes else "random"
        notes.append(f"Trained and scored on a {kind} sample: {used:,} of {len(data):,} rows.")
    elif used < len(data):
        notes.append(f"{len(data) - used:,} of {len(data):,} rows are left out because of gaps.")
    filled = (
        column
        for column in data.columns
        if not (model.schema.kind(column.name).is_split or column.gaps_are_level)
    )
    gaps = sum(column.missing for column in filled if column.used)
    if model.kernel.is_learned:
        return notes + (
            [f"Empty cells ({gaps:,}) get an effect of their own."]
            if gaps and model.settings.gaps == "fill"
            else []
        )
    if gaps and model.settings.gaps == "fill":
        notes.append(f"Empty cells ({gaps:,}) are filled with the median or the commonest level.")
    return notes + model.scaler.notes(model.schema, model.settings.parameters)


def is_centred(model: Model) -> bool:
    """Whether 0 on each scaled feature is its average."""
    is_standard = model.settings is not None and model.settings.scaling == "standard"
    return model.kernel.is_learned or (is_standard and not model.schema.sparse)


def _unscaled(model: Model) -> list[str]:
    rows = dense(model.reference)[:, ~model.schema.indicators]
    spread = rows.std(axis=0)
    rows, spread = rows[:, spread > 0], spread[spread > 0]
    found = []
    if np.any(np.abs(rows.mean(axis=0)) > _FAR_FROM_ZERO * spread) and not model.kernel.is_radial:
        found.append(
            "Some features lie far from zero, which costs LIBSVM digits of the weights. Standardise them."
        )
    if len(spread) and spread.max() > _UNEQUAL_SPREAD * spread.min():
        found.append(
            "The features have very different units, so weights do not compare. Standardise, "
            "or rank by effect."
        )
    return found
