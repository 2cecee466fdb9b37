"""Tables as CSV that a spreadsheet opens rightly, and never runs."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from kwcore.model.expansion import BLOCK_ROWS, Expansion
from kwcore.model.term_table import NO_FACTOR, TermTable
from kwcore.space.arrays import Ints, Mask, batches
from kwcore.space.terms import CONSTANT_NAME, term_name

INTERCEPT_NAME = "(intercept)"

# Spreadsheets skip leading spaces, and some take the full-width signs for their own.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")


def weights_csv(expansion: Expansion) -> Iterator[bytes]:
    """The intercept and every term, a block at a time. A term's factors also have a column each."""
    factors = [f"feature {place}" for place in range(1, expansion.max_degree + 1)]
    intercept = {"term": [INTERCEPT_NAME], "weight": expansion.intercept, "coefficient": expansion.intercept}
    columns = ["term", "degree", "weight", "coefficient", *factors]
    yield frame_csv(pd.DataFrame(intercept).reindex(columns=columns))
    names = expansion.model.term_names
    plain, safe = pa.array(names, pa.string()), pa.array(map(_safe, names), pa.string())
    risky = np.array([bool(_FORMULA.match(name)) for name in names], dtype=bool)
    for table in expansion.tables():
        for part in batches(len(table), 1, BLOCK_ROWS):
            yield _block_csv(table.take(part), plain, safe, risky)


def frame_csv(frame: pd.DataFrame, header: bool = True) -> bytes:
    """UTF-8 with the mark by which Excel knows it. An index is written unless it only numbers the rows."""
    if any(frame.index.names) or not (pd.api.types.is_integer_dtype(frame.index) or frame.index.empty):
        names = ["" if name is None else name for name in frame.index.names]
        index = frame.index.to_frame(index=False).set_axis(names, axis=1)
        flat = frame.set_axis(frame.columns.to_flat_index(), axis=1).reset_index(drop=True)
        frame = pd.concat([index, flat], axis=1)
    columns = [_safe_column(values) for _, values in frame.items()]
    heading = _lines([pd.Series([_safe(name)], dtype=object) for name in frame.columns]) if header else b""
    blocks = (_lines([each.iloc[part] for each in columns]) for part in batches(len(frame), 1, BLOCK_ROWS))
    return b"".join([codecs.BOM_UTF8, heading, *blocks])


def _lines(columns: Sequence[pd.Series]) -> bytes:
    """Arrow joins cells many times faster than pandas, and lets other threads run. Its own writer would
    put every text in quotes.
    """
    cells = [_cells(values) for values in columns] or [pa.array([""])]
    lines = pc.binary_join_element_wise(*cells, ",")
    lines = pc.if_else(pc.equal(lines, ""), '""', lines)  # a blank line would be skipped
    return "\r\n".join([*lines.to_pylist(), ""]).encode()


def _cells(values: pd.Series) -> pa.Array:
    if values.dtype == object or pd.api.types.is_bool_dtype(values):
        values = values.map(lambda value: str(value).encode(errors="replace"), na_action="ignore")
    texts = pc.fill_null(pa.array(values).cast(pa.string()), "")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, '[",\r\n]'), quoted, texts)


def _block_csv(table: TermTable, plain: pa.Array, safe: pa.Array, risky: Mask) -> bytes:
    """Terms of one degree. Arrow names and writes them many times faster than a loop over rows."""
    degrees = table.degrees
    factors = [safe.take(pa.array(column, mask=column == NO_FACTOR)) for column in table.factors.T]
    if degrees[0] < 2:
        terms = factors[0] if degrees[0] else pa.array([CONSTANT_NAME] * len(table))
    else:
        terms = _product_names(table.factors[:, : degrees[0]], plain)
        terms = pc.binary_join_element_wise(pc.if_else(risky[table.factors[:, 0]], "'", ""), terms, "")
    columns = [terms, degrees, table.weight, table.coefficient, *factors]
    sink = io.BytesIO()
    options = csv.WriteOptions(include_header=False, eol="\r\n")
    csv.write_csv(pa.table(columns, names=[""] * len(columns)), sink, options)
    return sink.getvalue()


def _product_names(factors: Ints, names: pa.Array) -> pa.Array:
    """What `term_name` gives for each row."""
    powers = pa.array([term_name("x" * power)[1:] for power in range(1, factors.shape[1] + 1)])
    parts = []
    for place, column in enumerate(factors.T):
        repeated = (factors[:, :place] == column[:, None]).any(axis=1)
        power = (factors == column[:, None]).sum(axis=1)
        name = names.take(pa.array(column, mask=repeated))
        parts.append(pc.binary_join_element_wise(name, powers.take(power - 1), ""))
    return pc.binary_join_element_wise(*parts, " × ", null_handling="skip")


def _safe_column(values: pd.Series) -> pd.Series:
    values = values.reset_index(drop=True)
    if pd.api.types.is_float_dtype(values):
        # Readers hold every number as a float, and a year or an identifier should not gain a ".0".
        numbers = values.dropna()
        whole = ((numbers.abs() < 2**53) & (numbers == numbers.round())).all()
        return values.astype("Int64") if whole else values
    if pd.api.types.is_numeric_dtype(values):
        return values
    if isinstance(values.dtype, pd.StringDtype):
        odd = values[values.str.match("[^0-9A-Za-z]")]
        suspects = odd[~odd.str.fullmatch(_NUMBER.pattern)]  # few, so the rest need no loop
        return values.mask(values.index.isin(suspects.index), suspects.map(_safe))
    return pd.Series([_safe(value) for value in values.tolist()], dtype=object)


def _safe(value: object) -> object:
    """An apostrophe makes a spreadsheet take what follows as text."""
    if isinstance(value, tuple | list):
        value = ", ".join(map(str, value))
    if isinstance(value, int | float | np.number) or value is None or value is pd.NA or value is pd.NaT:
        return value
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
