"""A model as the files that svm-scale and svm-predict take."""

import io
import math
import zipfile
from dataclasses import replace

import numpy as np

from kwcore.data.columns.scaling import Scaling
from kwcore.data.dataset import Dataset
from kwcore.data.shaping.steps import needed
from kwcore.errors import InputError
from kwcore.export.formula.python import PYTHON
from kwcore.export.formula.results import require_votes_or_two_classes
from kwcore.formats.models.libsvm_model import ModelFile, write_model_file
from kwcore.formats.models.model_lines import digits
from kwcore.formats.models.ranges import Ranges, write_ranges
from kwcore.formats.tables.libsvm_data import write_libsvm_data
from kwcore.model.check import MAX_CHECKED_ROWS
from kwcore.model.matching.columns import Matched, match_rows
from kwcore.model.model import Model
from kwcore.model.series.decision import series_of
from kwcore.space.arrays import Ints, dense, is_sparse, seeded_subset

MODEL_FILE, RANGE_FILE, ROWS_FILE, README_FILE = "svm.model", "svm.range", "rows.txt", "README.txt"

_LARGEST_C_INT = 2**31 - 1
# svm-scale holds two numbers for every index up to the largest, and visits them all for each row.
_LARGEST_SCALED_INDEX = 20_000_000


def require_libsvm(model: Model) -> None:
    """Refuses a model whose predictions svm-predict could not give."""
    model.schema.require_no_steps("exported")
    series_of(model, "a LIBSVM file")
    require_votes_or_two_classes(model)


def libsvm_files(model: Model, data: Dataset | None = None) -> dict[str, bytes]:
    """The model, its range file, a README, and the rows of `data` in raw units.

    A range file only centres and scales. So there is none if the model also reshapes a feature, and the
    rows are then written fully prepared. Nor is there one if the model was imported without.
    """
    require_libsvm(model)
    notes = _answer_notes(model)
    model = _with_threshold_in_rho(model)
    matched = None if data is None else match_rows(model.signature, data)
    if matched is not None:
        model = model.covering(model.schema.named(matched.data))
    indices, labels = _indices(model), _labels(model)
    layout, chances = (
        series_of(model, "a LIBSVM file").dual.to_layout(),
        (model.calibration, model.error_range),
    )
    file = ModelFile(model.svm_type, model.kernel, labels, layout, model.vectors, indices, *chances)
    files = {MODEL_FILE: write_model_file(file)}
    if _has_ranges(model):
        files[RANGE_FILE] = write_ranges(_ranges(model, indices))
    if matched is not None:
        files[ROWS_FILE] = _rows(model, matched, indices)
    files[README_FILE] = _readme(model, indices, matched is not None, notes)
    return {name: text.encode(errors="replace") for name, text in files.items()}


def libsvm_zip(model: Model, data: Dataset | None = None) -> bytes:
    """`libsvm_files` in one archive, which is the same bytes each time."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in libsvm_files(model, data).items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _with_threshold_in_rho(model: Model) -> Model:
    """The same predictions and chances, from a decision that changes sign at the threshold."""
    if model.threshold is None or model.calibration is None:
        return model
    if math.isinf(cut := model.threshold.cut(model.calibration)):
        raise InputError(
            "With its threshold this model predicts one class for every row. Remove the threshold."
        )
    decisions, curve = series_of(model, "a LIBSVM file"), model.calibration
    return replace(
        model,
        decisions=replace(decisions, dual=replace(decisions.dual, intercepts=decisions.intercepts - cut)),
        calibration=replace(curve, offsets=curve.offsets + curve.slopes * cut),
        threshold=None,
    )


def _answer_notes(model: Model) -> list[str]:
    """Where svm-predict may say something else than the model."""
    notes = []
    if model.threshold is not None:
        goal, chance = model.classes[model.threshold.goal], model.threshold.chance
        notes.append(f"The threshold is built in: the prediction is {goal!r} from a chance of {chance:.1%}.")
    if model.calibration is not None:
        rows = model.vectors if model.reference is None else model.reference
        decisions = model.all_decisions(rows[seeded_subset(rows.shape[0], MAX_CHECKED_ROWS)])
        likeliest = model.calibration.chances(decisions, model.decisions.labels).argmax(axis=1)
        changed = np.count_nonzero(likeliest != model.outcomes_from(decisions))
        notes.append(
            "With -b 1, svm-predict writes each class's chance, but also CHANGES THE LABEL to the "
            f"likeliest class, which is not the model's prediction: the two differ in {changed:,} of "
            f"{len(decisions):,} rows that were checked. Take the labels from predictions.txt, and only the "
            "chances from a second run with -b 1."
        )
    if model.error_range is not None and len(model.error_range.knots) > 1:
        notes.append(
            "With -b 1, svm-predict states one width of error for all rows. The model's own ranges vary."
        )
    return notes


def _indices(model: Model) -> Ints:
    """The user's own indices where there are any and LIBSVM can take them, else 1, 2, 3 and so on."""
    if model.schema.indexed:
        own = np.array([int(name[1:]) for name in model.schema.index_names], dtype=np.int64)
        if own.max(initial=0) <= (_LARGEST_C_INT if model.takes_any_index else _LARGEST_SCALED_INDEX):
            return own
    return np.arange(1, len(model.features) + 1)


def _labels(model: Model) -> tuple[int, ...]:
    """LIBSVM's labels are 32-bit integers, so other classes get numbers."""
    whole = [int(label) for label in model.classes if isinstance(label, int) and abs(label) <= _LARGEST_C_INT]
    if len(whole) == len(model.classes):
        return tuple(whole)
    return (-1, 1) if len(model.classes) == 2 else tuple(range(1, len(model.classes) + 1))


def _ranges(model: Model, indices: Ints) -> Ranges:
    """Any limits express any centre and scale. These hold the vectors, as those of svm-scale do."""
    values = model.vectors.data if is_sparse(model.vectors) else model.vectors
    largest = float(np.abs(values).max(initial=1))
    limit = float(np.exp2(np.ceil(np.log2(largest) - 1e-9)))
    return Ranges((-limit, limit), indices, model.scaler.center, model.scaler.scale)


def _has_ranges(model: Model) -> bool:
    return not (model.takes_any_index or model.scaler.reshaping.steps)


def _rows(model: Model, matched: Matched, indices: Ints) -> str:
    steps = model.scaler.before_scaling if _has_ranges(model) else model.scaler
    raw = steps.apply(model.schema.matrix(matched.data))
    labels: list[object] = [0] * raw.shape[0]
    if matched.targets is not None and model.classes:
        numbers = dict(zip(model.classes, _labels(model), strict=True))
        labels = [numbers.get(target, _spare_label(model)) for target in matched.targets]
    elif matched.targets is not None:
        labels = matched.targets.fillna(0).tolist()
    elif model.task != "regression":
        labels = [_spare_label(model)] * raw.shape[0]
    if len(zero := np.flatnonzero(indices == 0)):
        # svm-scale takes an absent value for a raw 0 only from index 1 on.
        absent = dense(raw[:, zero])[:, 0] == 0
        labels = [f"{label} 0:0" if lacks else label for label, lacks in zip(labels, absent, strict=True)]
    return write_libsvm_data(labels, raw, indices)


def _spare_label(model: Model) -> int:
    """For a row without a known class; for one-class, the label of an inlier."""
    labels = _labels(model)
    return next(label for label in range(len(labels) + 1) if label not in labels) if labels else 1


def _readme(model: Model, indices: Ints, has_rows: bool, answer_notes: list[str]) -> str:
    commands = [f"svm-predict {ROWS_FILE} {MODEL_FILE} predictions.txt"]
    notes = [f"{ROWS_FILE} holds the data." if has_rows else f"Write your rows to {ROWS_FILE} first."]
    reshaping = [step.title for step in model.scaler.reshaping.steps]
    units = "prepared as it says there" if reshaping else "in raw units"
    notes.append(f"A row is a label, then index:value for each feature below, in ascending order, {units}.")
    if reshaping:
        notes.append(
            f"There is no range file, since one cannot hold {' or '.join(reshaping)}. Raw rows would "
            "get wrong answers: prepare them as listed below, or take the Python or SQL formula, which does."
        )
    if _has_ranges(model):
        scale = f"svm-scale -r {RANGE_FILE} {ROWS_FILE} > scaled.txt"
        commands = [scale, f"svm-predict scaled.txt {MODEL_FILE} predictions.txt"]
        notes.append("svm-scale keeps six digits, so a row that lies on the boundary may change sides.")
        if not model.scaler.center.any() and (model.scaler.scale == 1).all():
            notes.append(
                "This model scales nothing, so rows that hold only these indices can skip svm-scale."
            )
        if 0 in indices:
            notes.append("Write index 0 in every row, even as 0:0, or svm-scale will not scale it.")
    if model.task == "regression":
        notes.append("Predictions are in the target's own units. A row without an answer has the label 0.")
    elif model.task == "one-class":
        notes.append("A prediction of 1 is an inlier, and -1 an outlier.")
    else:
        notes.append(f"A row without a known class has the label {_spare_label(model)}.")
    notes += [
        f"In {name!r}, {' or '.join(map(digits, codes))} stands for a gap. Write it as one, or it counts as "
        "a number."
        for name, codes in model.schema.gap_codes.items()
        if name != model.target
    ]
    if model.schema.levels:
        notes.append("A feature named column=level is 1 in rows with that level, and 0 in the others.")
    notes += [
        f"LIBSVM cannot split text, so {ROWS_FILE} holds {column.name!r} ready: a feature is 1 where the "
        "text has what it names. For new text, take the Python formula."
        for column in model.schema.split_columns
    ]
    if steps := needed(model.schema.steps, model.schema.by_column.inputs):
        notes += [
            f"LIBSVM cannot make these columns, so {ROWS_FILE} holds them ready:",
            *map("  {}".format, steps),
        ]
    lines = [f"A LIBSVM model ({model.svm_type}, {model.kernel.name} kernel). To predict:", ""]
    lines += [*(f"    {command}" for command in commands), "", *answer_notes, *notes]
    if model.classes:
        lines += ["", "Label  Class"]
        lines += [f"{label:>5}  {name!r}" for label, name in zip(_labels(model), model.classes, strict=True)]
    lines += ["", "Index  Feature"]
    lines += [f"{indices[at]:>5}  {_feature(model, at)}" for at in np.argsort(indices)]
    return "\n".join([*lines, ""])


def _feature(model: Model, at: int) -> str:
    """Its name, and how its value is made from the raw one."""
    scaler, line = model.scaler, repr(model.features[at])
    can_fill = at < model.schema.dense_width and not np.isnan(scaler.fill[at])
    if not scaler.reshaping.steps:
        return line + (f"  (write {digits(scaler.fill[at])} for a gap)" if can_fill else "")
    value = Scaling(scaler.center, scaler.scale).written(
        PYTHON, scaler.reshaping.written(PYTHON, "raw", at), at
    )
    return f"{line}  is {value}" + (f"  (raw is {digits(scaler.fill[at])} for a gap)" if can_fill else "")
