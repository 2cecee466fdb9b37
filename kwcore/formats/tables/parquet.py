"""Parquet files, whose size is worked out before they are unpacked."""

from collections import Counter
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from kwcore.errors import InputError
from kwcore.formats.limits import check_growth, check_shape
from kwcore.formats.source import Source, check_size

# With a gap among them, pandas would make floats of these, which lose the digits of long codes.
_LONG_INTEGERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
_FAULTS = (pa.ArrowException, OSError, ValueError, OverflowError, KeyError)
_ROWS_MEASURED, _DELTA_ROWS_MEASURED = 1 << 17, 1 << 8


def is_parquet(content: bytes) -> bool:
    return content.startswith(b"PAR1\x15") or content[:4] == content[-4:] in (b"PAR1", b"PARE")


def parquet_frame(source: Source) -> pd.DataFrame:
    if source.content.startswith(b"PARE"):
        raise InputError(f"{source.name} is an encrypted Parquet file. Save it without encryption.")
    try:
        check_growth(source.name, unpacked_size(source), len(source.content))
        # In nanoseconds, Spark's and Hive's timestamps would wrap round outside the years 1677 to 2262.
        table = parquet.ParquetFile(pa.BufferReader(source.content), coerce_int96_timestamp_unit="us").read()
        table.validate(full=True)
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    except InputError:
        raise
    except pa.ArrowNotImplementedError as error:
        raise InputError(
            f"{source.name} uses a part of Parquet that is not read ({error}). Save it as CSV."
        ) from None
    except _FAULTS:
        raise InputError(
            f"{source.name} is a Parquet file that is damaged or cut short. Save or download it again."
        ) from None
    # pandas saves its index last, where a target would stand.
    order = sorted(range(table.num_columns), key=lambda place: table.field(place).name not in index)
    columns = {place: _series(table[place], table.field(place).name, source.name) for place in order}
    return pd.DataFrame(columns, copy=False).set_axis([table.field(place).name for place in order], axis=1)


def unpacked_size(source: Source) -> int:
    """About how many bytes its values take once read. A table past the limits is refused."""
    about = parquet.read_metadata(pa.BufferReader(source.content))
    check_shape(source.name, about.num_rows, about.num_columns)
    groups = [about.row_group(group) for group in range(about.num_row_groups)]
    pages = sum(group.total_byte_size for group in groups)
    check_size(source.name, pages, unpacked=True)
    chunks = [group.column(place) for group in groups for place in range(about.num_columns)]
    values = sum(chunk.num_values for chunk in chunks)  # a list has many in one cell
    check_size(source.name, values, unpacked=True)
    widths = {column.path: max(column.length, 8) for column in about.schema}
    fixed = sum(chunk.num_values * widths[chunk.path_in_schema] for chunk in chunks)
    return int(fixed + _text_size(source, [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]))


def _text_size(source: Source, chunks: list[Any]) -> int:
    """The file holds a repeated text once, so the texts are read as codes and their lengths added up."""
    paths = {chunk.path_in_schema for chunk in chunks}
    # These cannot be read as codes, and are read a few rows at a time.
    deltas = {chunk.path_in_schema for chunk in chunks if "BYTE_ARRAY" in " ".join(chunk.encodings)}
    sizes = Counter[str]()
    for chosen, rows in ((paths - deltas, _ROWS_MEASURED), (deltas, _DELTA_ROWS_MEASURED)):
        file = parquet.ParquetFile(pa.BufferReader(source.content), read_dictionary=list(paths - deltas))
        for batch in file.iter_batches(rows, columns=list(chosen)) if chosen else ():
            sizes.update(dict(zip(batch.schema.names, map(_bytes_in, batch.columns), strict=True)))
            check_size(source.name, max(sizes.values()), unpacked=True)
    return sizes.total()


def _bytes_in(values: Any) -> int:
    if pa.types.is_dictionary(values.type):
        return int(pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0)
    if pa.types.is_struct(values.type):
        return sum(map(_bytes_in, values.flatten()))
    return _bytes_in(values.values) if pa.types.is_nested(values.type) else int(values.nbytes)


def _series(values: Any, name: str, file: str) -> pd.Series:
    try:
        if pa.types.is_time(values.type) or pa.types.is_date(values.type):
            # Python's own have no nanoseconds, and end with the year 9999.
            values = pc.replace_substring_regex(values.cast(pa.string()), r"\.0+$", "")
        return values.to_pandas(types_mapper=_LONG_INTEGERS.get)
    except _FAULTS:
        raise InputError(
            f"{file}: column '{name}' is of the type {values.type}, and holds a value that cannot be read. "
            "Save that column as text, or leave it out of the file."
        ) from None
