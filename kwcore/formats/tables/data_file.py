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
from kwcore.data.raw_table import RawColumn, RawTable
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
    """Read a path, a binary file or a DataFrame. What is None is guessed, and shown in `reading`.

    `target=""` means that there is none. `skip_rows` counts the lines above the table, and
    `header_rows` its rows of names. `types` maps a column to "numeric", "categorical" or "other".
    `use` keeps columns that would be left out, and `drop` leaves columns out. An option that does
    not apply to the file's format is ignored.
    """
    choices = Choices(target, types or {}, use, drop)
    asked = Reading("table", encoding, separator, decimal, skip_rows, header_rows, sheet)
    _check_options(asked)
    if isinstance(source, pd.DataFrame):
        table = frame_table(source, "DataFrame")
        return with_own_labels(_read_typed(table, "dataframe", asked, choices), table, source)
    file = load(source)
    if kind := workbook_format(file.content):
        return _read_workbook(file, kind, asked, choices)
    if file.content.startswith(b"PAR1\x15") or file.content[:4] == file.content[-4:] == b"PAR1":
        return _read_typed(parquet_table(file), "parquet", asked, choices)
    refuse_binary(file)
    content, encoding = as_utf8(file, encoding)
    head = text_of(content[:_HEAD_BYTES])
    refuse_text(head, file.name)
    if is_arff(head):
        return assemble(arff_table(text_of(content), file.name), choices, Reading("arff", encoding))
    if separator is None and is_libsvm_data(head):
        return _read_libsvm(text_of(content), file.name, encoding, choices)
    separator = guess_separator(head, skip_rows) if separator is None else checked_separator(separator)
    return _read_delimited(Source(file.name, content), separator, replace(asked, encoding=encoding), choices)


def _check_options(asked: Reading) -> None:
    if asked.decimal not in (None, ".", ","):
        raise InputError(f"{asked.decimal!r} cannot be the decimal mark. Choose '.' or ','.")
    for count, what in ((asked.skip_rows, "rows to skip"), (asked.header_rows, "header rows")):
        if count is not None and not (isinstance(count, Integral) and 0 <= count <= MAX_ROWS):
            raise InputError(f"The number of {what} cannot be {count!r}. Give a whole number from 0 up.")


def _read_typed(table: RawTable, kind: str, asked: Reading, choices: Choices) -> Dataset:
    texts = [column.cells for column in table.columns if not isinstance(column.cells, np.ndarray)]
    decimal = asked.decimal or decimal_evidence([cells.fill_null("") for cells in texts]).mark or "."
    return assemble(table, choices, Reading(kind, decimal=decimal))


def _read_workbook(file: Source, kind: str, asked: Reading, choices: Choices) -> Dataset:
    sheet = read_sheet(file, asked.sheet, asked.decimal)
    table, skipped, headers = find_table(sheet.grid, asked.skip_rows, asked.header_rows, choices.target)
    if others := [name for name in sheet.all_names if name != sheet.name]:
        table = replace(table, notes=(f"Read the sheet '{sheet.name}', not {listed(others)}.", *table.notes))
    return assemble(
        table,
        choices,
        Reading(kind, None, None, sheet.decimal, skipped, headers, sheet.name, sheet.all_names),
    )


def _read_libsvm(text: str, name: str, encoding: str, choices: Choices) -> Dataset:
    data = read_libsvm_data(text, name)
    labels = RawTable(
        name, (RawColumn("label", data.labels.cast(pa.string())),), data.lines, notes=data.notes
    )
    rows = SparseRows(data.values, tuple(f"x{index}" for index in data.indices.tolist()))
    return assemble_sparse(labels, rows, choices, Reading("libsvm", encoding))


def _read_delimited(file: Source, separator: str, asked: Reading, choices: Choices) -> Dataset:
    grid = split_text(file.content, file.name, separator, asked.skip_rows)
    table, skipped, headers = find_table(
        grid, asked.skip_rows, asked.header_rows, choices.target, separator == WHITESPACE
    )
    decimal = asked.decimal or _guess_decimal(table, separator)
    return assemble(table, choices, Reading("table", asked.encoding, separator, decimal, skipped, headers))


def _guess_decimal(table: RawTable, separator: str) -> str:
    """1.234 is a decimal and "1,234" is not in a comma-separated file; semicolons go with decimal commas."""
    evidence = decimal_evidence([column.cells for column in table.columns], thorough=separator != ",")
    if evidence.mark or not evidence.unclear or separator == ",":
        return evidence.mark or "."
    mark = "," if "," in evidence.unclear else "."
    if mark == ("," if separator == ";" else "."):
        return mark
    raise InputError(
        f"{table.name}: in numbers such as {evidence.unclear}, the '{mark}' may mark decimals or thousands, "
        "and no other number settles it. Set the decimal mark (the decimal option) to '.' or ','."
    )
