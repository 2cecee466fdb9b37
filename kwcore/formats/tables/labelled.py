"""Stata, SPSS and SAS files, whose numbers may stand for labels."""

import codecs
import io
import os
import re
import subprocess
import sys
from functools import partial
from typing import Any

import pandas as pd

from kwcore.errors import InputError
from kwcore.formats.limits import check_growth, check_shape
from kwcore.formats.source import Source, check_encoding

_MAX_SECONDS = 300
_REFUSED = 3
_ICONV_NAMES = {"utf-8-sig": "utf-8", "mac-roman": "macintosh", "iso8859-1": "iso-8859-1"}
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
    """The table, with labels for its codes, and notes.

    A damaged file can crash the library, and with it the server, so a child process reads it.
    """
    encoding = encoding and codecs.lookup(check_encoding(encoding)).name
    command = [sys.executable, "-P", "-m", __name__, source.name, kind, encoding or ""]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONIOENCODING": "utf-8"}
    try:
        child = subprocess.run(
            command,
            input=source.content,
            capture_output=True,
            env=environment,
            timeout=_MAX_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError as error:
        said = getattr(error, "stdout", b"") if getattr(error, "returncode", 0) == _REFUSED else b""
        raise InputError(
            said.decode()
            or f"{source.name} is a Stata, SPSS or SAS file that cannot be read. It may be damaged, "
            "cut short or need its encoding chosen; otherwise export it as CSV."
        ) from None
    frame = pd.read_parquet(io.BytesIO(child.stdout))
    return frame, frame.attrs["notes"]


def _as_parquet(content: bytes, name: str, kind: str, encoding: str) -> bytes:
    import pyreadstat

    def read(encoding: str) -> Any:
        # The library knows encodings by iconv's names.
        known = _ICONV_NAMES.get(encoding, encoding.replace("_", "-"))
        reader = partial(getattr(pyreadstat, f"read_{kind}"), encoding=known or None)
        about = reader(io.BytesIO(content), metadataonly=True)[1]
        check_shape(name, about.number_rows or 0, about.number_columns)
        check_growth(name, 8 * (about.number_rows or 0) * about.number_columns, len(content))
        return reader(io.BytesIO(content))

    try:
        frame, about = read(encoding)
    except (pyreadstat.ReadstatError, UnicodeError):
        if not encoding:
            raise
        read("")  # a damaged file fails here too
        raise InputError(
            f"{name} cannot be read as {encoding} text. It names its own encoding, so choose none."
        ) from None
    notes = frame.attrs["notes"] = []
    for column, labels in about.variable_value_labels.items():
        values = frame[column]
        if values.dropna().isin(labels).all():
            frame[column] = values.map(labels).astype("category")
        elif used := [f"{code} is '{label}'" for code, label in labels.items() if (values == code).any()]:
            notes.append(f"Kept the values of '{column}', as only some have labels: {', '.join(used[:5])}.")
    return bytes(frame.to_parquet())


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(_as_parquet(sys.stdin.buffer.read(), *sys.argv[1:]))
    except InputError as refusal:
        print(refusal, end="")
        sys.exit(_REFUSED)
