"""Reading data of any format, which is told by its content."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral

import numpy as np
import pandas as pd
import pyarrow as pa

from kwcore.data.assembly import assemble, assemble_sparse
from kwcore.data.choices import Choices
from kwcore.data.dataset import Dataset, Reading, SparseRows
from kwcore.data.numbers import decimal_evidence
from kwcore.data.raw_table import RawTable
from kwcore.errors import InputError, listed
from kwcore.formats.limits import MAX_ROWS
from kwcore.formats.source import Loadable, Source, as_utf8, load, text_of
from kwcore.formats.tables.arff import arff_table, is_arff
from kwcore.formats.tables.delimited import WHITESPACE, checked_separator, guess_separator, split_text
from kwcore.formats.tables.frames import frame_table, parquet_table, with_own_labels
from kwcore.formats.tables.layout import find_table
from kwcore.formats.tables.libsvm_data import is_libsvm_data, read_libsvm_data
from kwcore.formats.tables.not_data import refuse_binary, refuse_text
from kwcore.formats.tables.workbook import read_sheet, workbook_format

_HEAD_BYTES = 4_000_000
_Raw = tuple[RawTable, Reading, SparseRows | None]


def read_data(
    source: Loadable | pd.DataFrame,
    target: str | None = None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    skip_rows: int | None = None,
    header_rows: int | None = None,
    types: Mapping[str, str] | None = None,
    use: Iterable[str] = (),
    drop: Iterable[str] = (),
) -> Dataset:
    """Read a table, guessing each option that is None. An option that the format lacks is ignored.

    Parameters
    ----------
    source : path, binary file or DataFrame
    target : the column to predict, or "" for none
    sheet, encoding, separator, decimal : how the file was saved
    skip_rows, header_rows : the lines above the table, and its rows of names
    types : for any column, "numeric", "categorical" or "other"
    use, drop : columns to keep although they would be left out, and to leave out

    Returns
    -------
    Dataset, whose `reading` holds the guesses, `notes` what was changed and `warnings` what may mislead.

    Examples
    --------
    >>> import io
    >>> data = read_data(io.BytesIO(b"size;town;sold\\n1,5;Oslo;no\\n2,25;Rome;yes\\n"))
    >>> data.features, data.target, data.table["size"].tolist()
    (('size', 'town'), 'sold', [1.5, 2.25])
    """
    choices = Choices(target, types or {}, use, drop)
    asked = Reading("table", encoding, separator, decimal, skip_rows, header_rows, sheet)
    _check_options(asked)
    table, reading, rows = _read_raw(source, asked, choices.target)
    if rows is not None:
        return assemble_sparse(table, rows, choices, reading)
    data = assemble(table, choices, reading)
    return with_own_labels(data, table, source) if isinstance(source, pd.DataFrame) else data


def read_cells(source: Loadable, reading: Reading) -> pd.DataFrame:
    """The rows and columns that `read_data` found with this reading, each cell as it was typed."""
    columns = _read_raw(source, reading)[0].columns
    return pa.table({column.name: column.cells for column in columns}).to_pandas()


def _read_raw(source: Loadable | pd.DataFrame, asked: Reading, target: str | None = None) -> _Raw:
    if isinstance(source, pd.DataFrame):
        return _read_typed(frame_table(source, "DataFrame"), "dataframe", asked)
    file = load(source)
    if kind := workbook_format(file.content):
        return _read_workbook(file, kind, asked, target)
    if file.content.startswith(b"PAR1\x15") or file.content[:4] == file.content[-4:] == b"PAR1":
        return _read_typed(parquet_table(file), "parquet", asked)
    refuse_binary(file)
    content, encoding = as_utf8(file, asked.encoding)
    head, separator = text_of(content[:_HEAD_BYTES]), asked.separator
    refuse_text(head, file.name)
    if is_arff(head):
        return arff_table(text_of(content), file.name), Reading("arff", encoding), None
    if separator is None and is_libsvm_data(head):
        labels, rows = read_libsvm_data(text_of(content), file.name)
        return labels, Reading("libsvm", encoding), rows
    separator = guess_separator(head, asked.skip_rows) if separator is None else checked_separator(separator)
    return _read_delimited(Source(file.name, content), separator, replace(asked, encoding=encoding), target)


def _check_options(asked: Reading) -> None:
    if asked.decimal not in (None, ".", ","):
        raise InputError(f"{asked.decimal!r} cannot be the decimal mark. Choose '.' or ','.")
    for count, what in ((asked.skip_rows, "rows to skip"), (asked.header_rows, "header rows")):
        if count is not None and not (isinstance(count, Integral) and 0 <= count <= MAX_ROWS):
            raise InputError(f"The number of {what} cannot be {count!r}. Give a whole number from 0 up.")


def _read_typed(table: RawTable, kind: str, asked: Reading) -> _Raw:
    texts = [column.cells for column in table.columns if not isinstance(column.cells, np.ndarray)]
    decimal = asked.decimal or decimal_evidence(texts)[0] or "."
    return table, Reading(kind, decimal=decimal), None


def _read_workbook(file: Source, kind: str, asked: Reading, target: str | None) -> _Raw:
    sheet = read_sheet(file, asked.sheet, asked.decimal)
    table, skipped, headers = find_table(sheet.grid, asked.skip_rows, asked.header_rows, target)
    if others := [name for name in sheet.all_names if name != sheet.name]:
        table = replace(table, notes=(f"Read the sheet '{sheet.name}', not {listed(others)}.", *table.notes))
    reading = Reading(kind, None, None, sheet.decimal, skipped, headers, sheet.name, sheet.all_names)
    return table, reading, None


def _read_delimited(file: Source, separator: str, asked: Reading, target: str | None) -> _Raw:
    grid = split_text(file.content, file.name, separator, asked.skip_rows)
    table, skipped, headers = find_table(
        grid, asked.skip_rows, asked.header_rows, target, separator == WHITESPACE
    )
    decimal = asked.decimal or _guess_decimal(table, separator)
    return table, Reading("table", asked.encoding, separator, decimal, skipped, headers), None


def _guess_decimal(table: RawTable, separator: str) -> str:
    """1.234 is a decimal and "1,234" is not in a comma-separated file; semicolons go with decimal commas."""
    mark, unclear = decimal_evidence([column.cells for column in table.columns], thorough=separator != ",")
    if mark or not unclear or separator == ",":
        return mark or "."
    mark = "," if "," in unclear else "."
    if mark == ("," if separator == ";" else "."):
        return mark
    raise InputError(
        f"{table.name}: in numbers such as {unclear}, the '{mark}' may mark decimals or thousands, "
        "and no other number settles it. Set the decimal mark (the decimal option) to '.' or ','."
    )
