"""DataFrames, whose columns come with types."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from kwcore.data.cells.raw_table import RawColumn, RawTable, distinct_names
from kwcore.data.cells.text import Texts, cell_text
from kwcore.data.dataset import Dataset, as_label
from kwcore.data.shaping.steps import is_made
from kwcore.errors import InputError
from kwcore.formats.limits import check_shape

_NUMBER_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal")


def frame_table(frame: pd.DataFrame, name: str) -> RawTable:
    """The index is no column. Rows are numbered from 1 in messages."""
    if frame.empty:
        raise InputError(f"{name} has no {'columns' if len(frame) else 'rows'}. Give a table with data.")
    check_shape(name, *frame.shape)
    given = [_name(label) for label in frame.columns]
    names, notes = distinct_names(given)
    if index := [str(label) for label in frame.index.names if label is not None]:
        notes.append(f"The index ({', '.join(index)}) is not read as a column.")
    columns = tuple(
        _column(new, values, old) for new, old, (_, values) in zip(names, given, frame.items(), strict=True)
    )
    return RawTable(name, columns, np.arange(1, len(frame) + 1), "row", tuple(notes))


def with_own_labels(data: Dataset, frame: pd.DataFrame) -> Dataset:
    """Reading makes the text "1" a number and the category 1 text; a script expects its own back."""
    if not data.has_classes or data.reading.transpose or is_made(data.steps, data.target or ""):
        return data
    frame = frame if data.file_rows is None else frame.iloc[data.file_rows]
    if len(data) != len(frame):
        return data
    given = frame.iloc[:, data.table.columns.get_loc(data.target)]
    pairs = pd.DataFrame({"read": data.table[data.target].to_numpy(), "own": given.to_numpy()}).dropna()
    if len(pairs := pairs.drop_duplicates()) != pairs.read.nunique():
        return data  # several spellings were merged into one class
    return replace(
        data, own_labels=dict(zip(map(as_label, pairs.read), map(as_label, pairs.own), strict=True))
    )


def _name(label: object) -> str:
    if isinstance(label, tuple):
        return " ".join(map(_name, label))
    return "" if label is None or label != label else cell_text(label)


def _column(name: str, values: pd.Series, header: str) -> RawColumn:
    kind = types.infer_dtype(values, skipna=True)
    if kind in ("boolean", "categorical"):
        is_scale = kind == "categorical" and values.cat.ordered and len(values.cat.categories) > 2
        order = tuple(map(cell_text, values.cat.categories)) if is_scale else ()
        return RawColumn(name, _texts(values), "categorical", header, order=order)
    if kind in _NUMBER_OBJECTS:
        with suppress(OverflowError, TypeError, ValueError):
            numbers = values.to_numpy(np.float64, copy=True, na_value=np.nan)
            is_whole = kind == "integer" or (kind == "decimal" and not np.any(np.floor(numbers) < numbers))
            if not (is_whole and np.any(np.abs(numbers) >= 2**53)):  # long codes would lose digits
                return RawColumn(name, numbers, header=header)
    nested = kind != "string" and any(types.is_list_like(value) for value in values.iloc[:100])
    is_other = nested or kind == "complex"
    floats = [value if isinstance(value, float) else np.nan for value in values] if "mixed" in kind else None
    mixed = None if floats is None else np.array(floats)
    return RawColumn(name, _texts(values).fill_null(""), "other" if is_other else None, header, mixed)


def _texts(values: pd.Series) -> Texts:
    if isinstance(values.dtype, pd.StringDtype):
        texts = pa.array(values).cast(pa.string())
        return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    if types.is_object_dtype(values) or isinstance(values.dtype, pd.ArrowDtype):
        codes, distinct = np.where(values.isna(), -1, np.arange(len(values))), values
    else:
        codes, distinct = pd.factorize(values)
    texts = pa.array([cell_text(value).encode(errors="replace") for value in distinct], pa.string())
    return texts.take(pa.array(codes, mask=codes < 0))
