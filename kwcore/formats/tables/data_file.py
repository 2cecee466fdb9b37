"""Reading data of any format, which is told by its content."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from kwcore.data.assembly import assemble, assemble_sparse
from kwcore.data.cells.numbers import decimal_evidence
from kwcore.data.cells.raw_table import RawTable, counted
from kwcore.data.choices import Choices, Missing
from kwcore.data.dataset import Dataset, Reading, SparseRows
from kwcore.data.shaping.steps import read_steps
from kwcore.errors import InputError, listed
from kwcore.formats.limits import MAX_ROWS
from kwcore.formats.source import Loadable, Source, as_utf8, load, text_of
from kwcore.formats.tables.archive import unzipped
from kwcore.formats.tables.arff import arff_table, is_arff
from kwcore.formats.tables.delimited import checked_separator, guess_separator, split_text, stray_ending
from kwcore.formats.tables.frames import frame_table, with_own_labels
from kwcore.formats.tables.json_tables import is_json, json_frame
from kwcore.formats.tables.labelled import labelled_format, labelled_frame
from kwcore.formats.tables.layout import find_table
from kwcore.formats.tables.libsvm_data import is_libsvm_data, read_libsvm_data
from kwcore.formats.tables.not_data import refuse_binary, refuse_text
from kwcore.formats.tables.parquet import is_parquet, parquet_frame
from kwcore.formats.tables.transposed import transposed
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
    missing: Missing = (),
    transpose: bool = False,
    steps: Iterable[Mapping[str, Any]] = (),
    order: Mapping[str, Iterable[str]] | None = None,
    undo: Iterable[str] = (),
    rename: Mapping[str, str] | None = None,
) -> Dataset:
    """Read a table, guessing each option that is None. An option that the format lacks is ignored.

    Parameters
    ----------
    source : path, binary file or DataFrame
    target : the column to predict, or "" for none
    sheet, encoding, separator, decimal : how the file was saved
    skip_rows, header_rows : the lines above the table, and its rows of names
    types : for any column, "numeric", "categorical", "text" or "other"
    use, drop : columns to keep although they would be left out, and to leave out
    missing : values that count as missing, such as [-999], or {column: values}
    transpose : whether each column of the file is a sample
    steps : how to shape the table, such as [{"step": "ratio", "of": ["water", "cement"]}]. A step is ratio,
        difference, sum, product, log, year, month, weekday, hour, rename, merge or keep. Any but keep takes a
        "name"; merge and keep take "levels", or "low" and "high". A model repeats them on new rows.
    order : the order of a category's levels, such as {"size": ["small", "large"]}
    undo : checks not to make: "all", or a list of names such as "gap_code", or "gap_code:age" for one column.
        The checks are totals, mixed_units, gap_code, codes, sample_weights, sideways, count, stray_labels,
        scales, telling_gaps, giveaway, formula, unwritten_units, wild_cells and date_parts.
    rename : names to read columns under, such as {"Rate": "price"}. The other options go by the new names.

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
    choices = Choices(target, types or {}, use, drop, missing, order or {}, undo)
    asked = Reading(
        "table", encoding, separator, decimal, skip_rows, header_rows, sheet, transpose=bool(transpose)
    )
    asked = replace(asked, rename=rename)
    _check_options(asked)
    shaping = read_steps(steps)
    table, reading, rows = _read_raw(source, asked, choices.target)
    if rows is not None and shaping:
        raise InputError(f"{table.name} is LIBSVM data, which cannot be shaped. Save it as CSV first.")
    if rows is not None:
        return assemble_sparse(table, rows, choices, reading)
    data = assemble(table, choices, reading, shaping)
    del table
    pa.default_memory_pool().release_unused()  # or the cells' text would count against the process for good
    return with_own_labels(data, source) if isinstance(source, pd.DataFrame) else data


def read_cells(source: Loadable, reading: Reading) -> pd.DataFrame:
    """The rows and columns that `read_data` found with this reading, each cell as it was typed.

    `attrs["headers"]` holds each column's name as the file spells it.
    """
    columns = _read_raw(source, reading)[0].columns
    frame = pa.table({column.name: column.cells for column in columns}).to_pandas()
    frame.attrs["headers"] = {column.name: column.header or column.name for column in columns}
    return frame


def column_names(source: Loadable, options: Mapping[str, Any]) -> list[str]:
    """The names that `read_data` would find with these options."""
    asked = Reading(**{key: value for key, value in options.items() if key in vars(Reading())})
    _check_options(asked)
    return [column.name for column in _read_raw(source, asked, options.get("target"))[0].columns]


def _read_raw(source: Loadable | pd.DataFrame, asked: Reading, target: str | None = None) -> _Raw:
    if isinstance(source, pd.DataFrame):
        has_row_names = asked.transpose and not isinstance(source.index, pd.RangeIndex)
        frame = source.reset_index(allow_duplicates=True) if has_row_names else source
        table, reading, rows = _read_typed(frame_table(frame, "DataFrame"), Reading("dataframe"), asked)
    else:
        table, reading, rows = _read_file(load(source), asked, target)
    if rows is not None and asked.transpose:
        raise InputError(f"{table.name} is LIBSVM data, whose lines are always samples. Do not transpose it.")
    if asked.transpose:
        table, reading = transposed(table, reading.decimal or "."), replace(reading, transpose=True)
    if asked.rename and rows is None:
        table, reading = table.renamed(asked.rename), replace(reading, rename=dict(asked.rename))
    return table, reading, rows


def _read_file(file: Source, asked: Reading, target: str | None) -> _Raw:
    refuse_binary(file)
    if file.content.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not workbook_format(file.content):
        refuse_binary(file := unzipped(file))
    if kind := workbook_format(file.content):
        return _read_workbook(file, kind, asked, target)
    if is_parquet(file.content):
        return _read_typed(frame_table(parquet_frame(file), file.name), Reading("parquet"), asked)
    if kind := labelled_format(file.content):
        frame, of_labels = labelled_frame(file, kind, asked.encoding)
        table = frame_table(frame, file.name)
        table = replace(table, notes=(*table.notes, *of_labels))
        return _read_typed(table, Reading(kind, asked.encoding), asked)
    content, encoding = as_utf8(file, asked.encoding)
    head, separator = text_of(content[:_HEAD_BYTES]), asked.separator
    refuse_text(head, file.name)
    if is_json(head):
        table = frame_table(json_frame(text_of(content), file.name), file.name)
        return _read_typed(table, Reading("json", encoding), asked)
    if is_arff(head):
        return arff_table(text_of(content), file.name), Reading("arff", encoding), None
    if separator is None and is_libsvm_data(head):
        labels, rows = read_libsvm_data(text_of(content), file.name)
        return labels, Reading("libsvm", encoding), rows
    separator = None if separator is None else checked_separator(separator)
    notes: tuple[str, ...] = ()
    if stray := stray_ending(head, separator, asked.skip_rows):
        content = re.sub(rb"(?m)(?<!%b)%b++(?=\r?$)" % (stray.encode(), stray.encode()), b"", content)
        head = text_of(content[:_HEAD_BYTES])
        notes = (f"Removed the stray '{stray}' at the end of the lines.",)
    separator = separator or guess_separator(head, asked.skip_rows)
    grid = split_text(content, file.name, separator, asked.skip_rows)
    table, reading = find_table(
        grid, replace(asked, encoding=encoding, separator=separator, sheet=None), target
    )
    table = replace(table, notes=(*notes, *table.notes))
    return table, replace(reading, decimal=asked.decimal or _guess_decimal(table, separator)), None


def _check_options(asked: Reading) -> None:
    if not isinstance(asked.rename or {}, Mapping):
        raise InputError(
            f"rename cannot be {asked.rename!r}. Write it as {{'name in the file': 'new name'}}."
        )
    if asked.decimal not in (None, ".", ","):
        raise InputError(f"{asked.decimal!r} cannot be the decimal mark. Choose '.' or ','.")
    for count, what in ((asked.skip_rows, "rows to skip"), (asked.header_rows, "header rows")):
        if count is not None and not (isinstance(count, Integral) and 0 <= count <= MAX_ROWS):
            raise InputError(f"The number of {what} cannot be {count!r}. Give a whole number from 0 up.")


def _read_typed(table: RawTable, reading: Reading, asked: Reading) -> _Raw:
    """The decimal mark concerns only numbers that the format holds as text."""
    texts = [column.cells for column in table.columns if not isinstance(column.cells, np.ndarray)]
    return table, replace(reading, decimal=asked.decimal or decimal_evidence(texts)[0] or "."), None


def _read_workbook(file: Source, kind: str, asked: Reading, target: str | None) -> _Raw:
    grid, reading, strays = read_sheet(file, kind, replace(asked, encoding=None, separator=None))
    table, reading = find_table(grid, reading, target)
    if strays:
        note = f"Left out {counted(len(strays), 'stray cell')} far from the table: {listed(strays)}."
        table = replace(table, notes=(note, *table.notes))
    if others := [name for name in reading.sheets if name != reading.sheet]:
        table = replace(
            table, notes=(f"Read the sheet '{reading.sheet}', not {listed(others)}.", *table.notes)
        )
    return table, reading, None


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
