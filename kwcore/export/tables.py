"""Tables as CSV that a spreadsheet opens rightly, and never runs."""

import codecs
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from kwcore.model.expansion import Expansion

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
    for block in expansion.blocks():
        named = pd.DataFrame(block["features"].tolist()).reindex(columns=range(len(factors)))
        yield _csv(pd.concat([block[columns[:4]], named], axis=1), header=False)


def frame_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the mark by which Excel knows it. An index is written unless it only numbers the rows."""
    if any(frame.index.names) or not (pd.api.types.is_integer_dtype(frame.index) or frame.index.empty):
        names = ["" if name is None else name for name in frame.index.names]
        index = frame.index.to_frame(index=False).set_axis(names, axis=1)
        flat = frame.set_axis(frame.columns.to_flat_index(), axis=1).reset_index(drop=True)
        frame = pd.concat([index, flat], axis=1)
    return codecs.BOM_UTF8 + _csv(frame, header=True)


def _csv(frame: pd.DataFrame, header: bool) -> bytes:
    safe = pd.DataFrame({place: _safe_column(values) for place, (_, values) in enumerate(frame.items())})
    safe.columns = [_safe(name) for name in frame.columns]
    text: str = safe.to_csv(index=False, header=header, lineterminator="\r\n")
    return text.encode(errors="replace")


def _safe_column(values: pd.Series) -> pd.Series:
    values = values.reset_index(drop=True)
    if pd.api.types.is_float_dtype(values):
        # Readers hold every number as a float, and a year or an identifier should not gain a ".0".
        numbers = values.dropna()
        whole = ((numbers.abs() < 2**53) & (numbers == numbers.round())).all()
        return values.astype("Int64") if whole else values
    if pd.api.types.is_numeric_dtype(values):
        return values
    return pd.Series([_safe(value) for value in values.tolist()], dtype=object)


def _safe(value: object) -> object:
    """An apostrophe makes a spreadsheet take what follows as text."""
    if isinstance(value, tuple | list):
        value = ", ".join(map(str, value))
    if isinstance(value, int | float | np.number) or value is None or value is pd.NA or value is pd.NaT:
        return value
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
