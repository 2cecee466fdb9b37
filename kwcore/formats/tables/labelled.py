"""Stata, SPSS and SAS files, whose numbers may stand for labels."""

import io
import re

import pandas as pd

from kwcore.errors import InputError
from kwcore.formats.limits import check_shape
from kwcore.formats.source import Source

# How each kind of file starts, by the name of its reader in pyreadstat.
_STARTS = {
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sav": rb"\$FL[23]",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}


def labelled_format(content: bytes) -> str | None:
    return next((kind for kind, start in _STARTS.items() if re.match(start, content)), None)


def labelled_frame(source: Source, kind: str, encoding: str | None) -> tuple[pd.DataFrame, list[str]]:
    """The table with labels for its codes, and notes."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    try:
        about = read(io.BytesIO(source.content), metadataonly=True, encoding=encoding)[1]
        check_shape(source.name, about.number_rows or 0, about.number_columns)
        frame, about = read(io.BytesIO(source.content), encoding=encoding)
    except InputError:
        raise
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise InputError(
            f"{source.name} is a Stata, SPSS or SAS file that cannot be read ({error}). "
            "It may be cut short or need its encoding; otherwise export it as CSV."
        ) from None
    notes = []
    for name, labels in about.variable_value_labels.items():
        values = frame[name]
        if values.dropna().isin(labels).all():
            frame[name] = values.map(labels).astype("category")
        elif used := [f"{code} is '{label}'" for code, label in labels.items() if (values == code).any()]:
            notes.append(f"Kept the values of '{name}', as only some have labels: {', '.join(used[:5])}.")
    return frame, notes
