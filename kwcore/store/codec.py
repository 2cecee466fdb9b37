"""Data sets, models and sweep cells as bytes: JSON, Parquet and plain arrays, never a pickle."""

import base64
import io
import json
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pyarrow import parquet
from scipy import sparse

from kwcore.analysis.search.sweep_tasks import Cell
from kwcore.analysis.validation.folds import Separation
from kwcore.analysis.validation.scores import Scores
from kwcore.data.columns.scaler import Scaler
from kwcore.data.columns.schema import Schema
from kwcore.data.dataset import Dataset, SparseRows
from kwcore.data.remarks import Remark, reading_remarks
from kwcore.data.shaping.steps import read_steps
from kwcore.errors import InputError
from kwcore.formats.limits import check_shape
from kwcore.formats.source import check_size
from kwcore.model.additive.decision import AdditiveDecisions
from kwcore.model.decision import Decisions
from kwcore.model.model import Model
from kwcore.model.ranges import ErrorRange
from kwcore.model.series.decision import SeriesDecisions
from kwcore.model.settings import Settings
from kwcore.model.threshold import Threshold
from kwcore.space.arrays import is_sparse
from kwcore.space.kernels import Additive, Kernel, make_kernel
from kwcore.store.layouts import COLUMN, HELD_OUT, READING, SCHEMA, SCORES, with_tuples
from kwcore.svm.calibration import Calibration
from kwcore.svm.dual import Dual, Solution


def pack(header: Any, **arrays: Any) -> bytes:
    """An .npz archive of a JSON header and named arrays, dense or CSR. None is left out."""
    members = {"header": np.frombuffer(json.dumps(header).encode(), dtype=np.uint8)}
    for name, array in arrays.items():
        if is_sparse(array):
            members |= {
                f"{name}.{part}": getattr(array, part) for part in ("data", "indices", "indptr", "shape")
            }
        elif array is not None:
            members[name] = array
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **members)
    return buffer.getvalue()


def unpack(content: bytes) -> tuple[Any, dict[str, Any]]:
    with np.load(io.BytesIO(content), allow_pickle=False) as archive:
        if any(member.compress_type for member in archive.zip.infolist()):
            raise InputError("its arrays are compressed, so their size is not known")
        arrays = dict(archive)
    for name in [key.removesuffix(".indptr") for key in arrays if key.endswith(".indptr")]:
        *parts, shape = (arrays.pop(f"{name}.{part}") for part in ("data", "indices", "indptr", "shape"))
        arrays[name] = sparse.csr_array(tuple(parts), shape=tuple(shape))
        arrays[name].check_format()  # scipy would follow a wrong index out of its memory
    return json.loads(arrays.pop("header").tobytes()), arrays


def pack_cells(data: Dataset) -> bytes:
    """The values of a data set. They stay the same when only the roles of its columns change."""
    table = data.table.set_axis([str(place) for place in range(data.table.shape[1])], axis=1)
    header = {
        "rows": len(data),
        "names": list(data.table),
        "levels": {
            name: list(values.cat.categories) for name, values in table.select_dtypes("category").items()
        },
        "sparse": None if data.sparse is None else data.sparse.names,
    }
    packed = np.frombuffer(table.to_parquet(index=False, compression="zstd"), dtype=np.uint8)
    values = None if data.sparse is None else data.sparse.values
    return pack(header, parquet=packed, sparse=values, file_rows=data.file_rows)


def describe_data(data: Dataset, cells_blob: str) -> bytes:
    record = {
        "cells": cells_blob,
        "name": data.name,
        "columns": [COLUMN.record(column) for column in data.columns],
        "target": data.target,
        "remarks": [remark.record() for remark in data.remarks],
        "target_is_count": data.target_is_count,
        "reading": READING.record(data.reading),
        "steps": [step.record() for step in data.steps],
    }
    return json.dumps(record).encode()


def check_cells(cells: bytes) -> None:
    """Refuse cells from outside that would unpack to more than an upload may hold."""
    header, arrays = unpack(cells)
    layout = parquet.read_metadata(io.BytesIO(arrays["parquet"].tobytes()))
    check_shape("its table", max(header["rows"], layout.num_rows), layout.num_columns)
    groups = map(layout.row_group, range(layout.num_row_groups))
    check_size("its table", sum(group.total_byte_size for group in groups), unpacked=True)


def unpack_data(record: dict[str, Any], cells: bytes) -> Dataset:
    header, arrays = unpack(cells)
    table = pd.read_parquet(io.BytesIO(arrays["parquet"].tobytes())).reindex(range(header["rows"]))
    for name, levels in header["levels"].items():  # astype would keep another order of the same levels
        table[name] = table[name].astype(pd.CategoricalDtype(levels)).cat.reorder_categories(levels)
    return Dataset(
        name=record["name"],
        table=table.set_axis(header["names"], axis=1),
        columns=tuple(map(COLUMN.read, record["columns"])),
        target=record["target"],
        sparse=SparseRows(arrays["sparse"], tuple(header["sparse"])) if "sparse" in arrays else None,
        remarks=_remarks_from(record),
        reading=READING.read(record["reading"]),
        steps=read_steps(record.get("steps", ())),
        file_rows=arrays.get("file_rows"),
        target_is_count=bool(record.get("target_is_count")),
    )


def _remarks_from(record: dict[str, Any]) -> tuple[Remark, ...]:
    """Store formats 1 and 2 kept only the sentences."""
    if "remarks" in record:
        return tuple(map(Remark.read, record["remarks"]))
    return reading_remarks(record["notes"], record["warnings"])


def pack_model(model: Model) -> bytes:
    """Everything but `reference`, which is made again from the run's data."""
    model.schema.require_no_steps("saved or shown")
    header = {
        "svm_type": model.svm_type,
        "kernel": {"name": model.kernel.name, **model.kernel.parameters},
        "schema": SCHEMA.record(model.schema),
        "classes": model.classes,
        "target": model.target,
        "settings": None if model.settings is None else model.settings.parameters,
        "takes_any_index": model.takes_any_index,
        "error_range": model.error_range and model.error_range.record(),
        "threshold": model.threshold and [model.threshold.goal, model.threshold.chance],
    }
    arrays = model.scaler.record() | model.decisions.arrays()
    if model.calibration is not None:
        arrays["calibration"] = np.array([model.calibration.slopes, model.calibration.offsets])
    return pack(header, support=model.support, usual_rows=model.saved_rows, **arrays)


def unpack_model(content: bytes) -> Model:
    header, arrays = unpack(content)
    kernel, schema = make_kernel(header["kernel"]["name"], header["kernel"]), SCHEMA.read(header["schema"])
    return Model(
        svm_type=header["svm_type"],
        kernel=kernel,
        schema=schema,
        scaler=Scaler.read(arrays, arrays["vectors"].shape[1]),
        decisions=_decisions_from(arrays, kernel, schema),
        classes=tuple(header["classes"]),
        target=header["target"],
        settings=None if header["settings"] is None else Settings.of(header["settings"]),
        support=arrays.get("support"),
        takes_any_index=header["takes_any_index"],
        calibration=Calibration(*arrays["calibration"]) if "calibration" in arrays else None,
        error_range=ErrorRange.read(header["error_range"]) if header.get("error_range") else None,
        threshold=Threshold(*header["threshold"]) if header.get("threshold") else None,
        saved_rows=arrays.get("usual_rows"),
    )


def _decisions_from(arrays: dict[str, Any], kernel: Kernel, schema: Schema) -> Decisions:
    if isinstance(kernel, Additive):
        return AdditiveDecisions.from_arrays(arrays, schema, kernel.degree)
    return SeriesDecisions(arrays["vectors"], kernel, Dual.from_arrays(arrays))


def scores_record(scores: Scores) -> dict[str, Any]:
    packed = scores.held_out and base64.b64encode(pack(None, **HELD_OUT.record(scores.held_out))).decode()
    return SCORES.record(scores) | {"held_out": packed}


def scores_from(record: dict[str, Any]) -> Scores:
    if packed := record.get("held_out"):
        arrays = unpack(base64.b64decode(packed))[1]
        record = record | {"held_out": HELD_OUT.read(arrays | {"class_count": int(arrays["class_count"])})}
    scores = SCORES.read(record)
    return replace(scores, separation=scores.separation and Separation(*scores.separation))


def pack_cell(cell: Cell) -> bytes:
    header = {"metrics": cell.metrics, "failure": cell.failure}
    if cell.solution is None:
        return pack(header)
    return pack(header, support=cell.solution.support, **cell.solution.dual.arrays())


def unpack_cell(content: bytes) -> Cell:
    header, arrays = unpack(content)
    solution = Solution(arrays["support"], Dual.from_arrays(arrays)) if arrays else None
    return Cell(with_tuples(header["metrics"]), solution, header["failure"])
