"""From a LIBSVM model file, with its range file, names and data, to a Model."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NoReturn

import numpy as np
from scipy import sparse

from kwcore.data.cells.raw_table import distinct_names
from kwcore.data.checks.listing import UNDONE_FOR_SCORING
from kwcore.data.columns.scaler import Scaler
from kwcore.data.columns.schema import MAX_DENSE_COLUMNS, Schema
from kwcore.data.dataset import Dataset
from kwcore.errors import InputError, listed
from kwcore.formats.limits import MAX_CELLS
from kwcore.formats.models.feature_names import Names, read_names
from kwcore.formats.models.libsvm_model import ModelFile, read_model_file
from kwcore.formats.models.ranges import Ranges, is_ranges, read_ranges
from kwcore.formats.source import Loadable, is_model, load
from kwcore.formats.tables.data_file import read_data
from kwcore.model.matching.columns import match_rows
from kwcore.model.model import Model
from kwcore.model.series.decision import SeriesDecisions
from kwcore.space.arrays import dense
from kwcore.svm.dual import Dual
from kwcore.svm.objective import TASK_OF

# Fewer vectors than this may be zero in most features by chance.
_VECTORS_THAT_SHOW_A_WIDTH = 5


def kind_of_file(source: Loadable) -> Literal["model", "ranges", "other"]:
    """What a file is, by its content. A model may still be damaged, or another program's."""
    source = load(source)
    return "model" if is_model(source) else "ranges" if is_ranges(source) else "other"


def read_model(
    source: Loadable, ranges: Loadable | None = None, *, names: Names | None = None, data: Any = None
) -> Model:
    """Read a model that LIBSVM saved.

    Parameters
    ----------
    source : a path or a binary file
    ranges : the file that `svm-scale -s` wrote. With it, the model takes rows in raw units.
    names : the features' names in index order, a mapping from index to name, or a file of either
    data : a data set, or anything that `read_data` takes. Effects need it.

    Returns
    -------
    Model

    Examples
    --------
    >>> import io
    >>> text = b"svm_type nu_svr\\nkernel_type linear\\nnr_class 2\\ntotal_sv 1\\nrho 2\\nSV\\n0.5 1:3\\n"
    >>> read_model(io.BytesIO(text), names=["dose"]).predict({"dose": 4})
    array([4.])
    """
    source = load(source)
    file, scaling = read_model_file(source), None
    if ranges is not None:
        ranges = load(ranges)
        scaling = read_ranges(ranges)
        _require_fit(file, scaling, f"{ranges.name} does not fit {source.name}")
    used = (file if scaling is None else scaling).indices.tolist()
    named = {} if names is None else read_names(names, used)
    model = _model_of(file, scaling, named, source.name)
    if data is None:
        return model
    rows = match_rows(
        model.signature,
        data if isinstance(data, Dataset) else read_data(data, target="", undo=UNDONE_FOR_SCORING),
    ).data
    if (wider := model.covering(model.schema.named(rows))) is not model:
        # Built anew, so that the features that the data adds stand in index order too.
        named = {int(name[1:]): "" for name in wider.schema.index_names} | named
        model = _model_of(file, scaling, named, source.name)
    return replace(model.with_data(rows), target=rows.target)


def _model_of(file: ModelFile, ranges: Ranges | None, names: Mapping[int, str], file_name: str) -> Model:
    indices = (file if ranges is None else ranges).indices
    if ranges is None and file.kernel.is_radial:
        # A column that no vector uses still adds to the distance, so a table must give it by its name.
        indices = np.union1d(indices, np.array(list(names), dtype=np.int64))
    scaler = Scaler.identity(len(indices)) if ranges is None else ranges.scaler
    is_sparse = len(indices) > MAX_DENSE_COLUMNS and not scaler.center.any()
    stored = file.vectors
    shape = (stored.shape[0], len(indices))
    if not is_sparse and shape[0] * shape[1] > MAX_CELLS:
        raise InputError(
            f"{file_name} has {shape[0]:,} support vectors of {shape[1]:,} features, past the limit of "
            f"{MAX_CELLS:,} values. Leave out any range file, or train a smaller model."
        )
    columns = np.searchsorted(indices, file.indices).astype(stored.indices.dtype)[stored.indices]
    vectors = sparse.csr_array((stored.data, columns, stored.indptr), shape=shape)
    dual, errors = Dual.from_layout(file.layout), file.error_range
    if ranges is not None and ranges.target and TASK_OF[file.svm_type] == "regression":
        dual, unit = dual.in_units(*ranges.target), abs(ranges.target[1])
        errors = errors and replace(errors, low=errors.low * unit, high=errors.high * unit)
    inputs = plain = [f"x{index}" for index in indices.tolist()]
    if names:
        inputs, _ = distinct_names([names.get(index, "").strip() or f"x{index}" for index in indices])
    own_indices = () if inputs == plain else tuple(indices.tolist())
    return Model(
        svm_type=file.svm_type,
        kernel=file.kernel,
        schema=Schema(tuple(inputs), indexed=True, sparse=is_sparse, indices=own_indices),
        scaler=scaler,
        decisions=SeriesDecisions(vectors if is_sparse else dense(vectors), file.kernel, dual),
        classes=file.classes,
        takes_any_index=ranges is None,
        calibration=file.calibration,
        error_range=errors,
    )


def _require_fit(file: ModelFile, ranges: Ranges, misfit: str) -> None:
    """The vectors are rows that svm-scale wrote, so they must look as if it wrote them with these ranges."""

    def refuse(cause: str) -> NoReturn:
        raise InputError(f"{misfit}: {cause}. Give the range file that was saved for this model, or none.")

    if ranges.target and file.classes:
        refuse("its 'y' section scales a regression target, and the model has classes")
    largest = float(max(np.abs(file.layout.sv_coef).max(initial=0), abs(file.layout.rho[0])))
    if ranges.target and not math.isfinite(largest * ranges.target[1] + abs(ranges.target[0])):
        refuse("its 'y' section makes the coefficients too large to hold")
    used = file.indices[np.unique(file.vectors.indices)]
    if len(lacking := np.setdiff1d(used, ranges.indices)):
        refuse(f"it has no range for {listed([f'x{index}' for index in lacking])}, which the model uses")
    (lower, upper), values = ranges.limits, file.vectors.data
    margin = (upper - lower) / 4
    if 3 * np.count_nonzero((values < lower - margin) | (values > upper + margin)) > len(values):
        refuse(
            f"it scales to between {lower:g} and {upper:g}, but the support vectors "
            f"run from {values.min():g} to {values.max():g}"
        )
    never_zero = ranges.indices[(ranges.center != 0) & (lower != 0)]
    unused = np.setdiff1d(never_zero, used)
    if 2 * len(unused) > len(ranges.indices) and file.vectors.shape[0] >= _VECTORS_THAT_SHOW_A_WIDTH:
        refuse(f"it has {len(ranges.indices):,} features, and the model uses only {len(used):,} of them")
