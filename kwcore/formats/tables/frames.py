"""DataFrames and Parquet files, whose columns come with types."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from kwcore.data.cells import Texts, cell_text
from kwcore.data.dataset import Dataset, as_label
from kwcore.data.raw_table import RawColumn, RawTable, distinct_names
from kwcore.errors import InputError
from kwcore.formats.limits import check_shape
from kwcore.formats.source import Source, check_size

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
        _column(new, values, bool(old.strip()))
        for new, old, (_, values) in zip(names, given, frame.items(), strict=True)
    )
    return RawTable(name, columns, np.arange(1, len(frame) + 1), "row", tuple(notes))


def with_own_labels(data: Dataset, table: RawTable, frame: pd.DataFrame) -> Dataset:
    """Reading makes the text "1" a number and the category 1 text; a script expects its own back."""
    if not data.has_classes or len(data) != len(frame):
        return data
    given = frame.iloc[:, [column.name for column in table.columns].index(str(data.target))]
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


def _column(name: str, values: pd.Series, named: bool) -> RawColumn:
    kind = types.infer_dtype(values, skipna=True)
    if kind in ("boolean", "categorical"):
        return RawColumn(name, _texts(values), "categorical", named)
    if kind in _NUMBER_OBJECTS:
        try:
            return RawColumn(name, values.to_numpy(np.float64, copy=True, na_value=np.nan), named=named)
        except (OverflowError, TypeError, ValueError):
            pass
    nested = kind != "string" and any(types.is_list_like(value) for value in values.iloc[:100])
    is_other = nested or kind in ("complex", "timedelta", "timedelta64")
    return RawColumn(name, _texts(values).fill_null(""), "other" if is_other else None, named)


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


def parquet_table(source: Source) -> RawTable:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(source.content))
        about = file.metadata
        check_shape(source.name, about.num_rows, about.num_columns)
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        check_size(source.name, size, unpacked=True)
        table = file.read()
        table.validate(full=True)
        # Without pandas' metadata, a saved index is a column like any other.
        frame = table.replace_schema_metadata().to_pandas()
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise InputError(
            f"{source.name} is a Parquet file that is damaged or cut short. Save or download it again."
        ) from None
    return frame_table(frame, source.name)
