"""Printing tables and JSON."""

import json
import math
import sys
from typing import Any

import pandas as pd

from kwcore.export.tables import frame_csv

_MARK = b"\xef\xbb\xbf"


def print_table(table: pd.DataFrame) -> None:
    """Text flush left, numbers flush right. Control characters in a name must not reach the terminal."""
    columns = []
    for name, values in table.items():
        is_number = pd.api.types.is_numeric_dtype(values)
        cells = [
            printable(name),
            *(
                "" if pd.isna(value) else f"{value:.6g}" if is_number else printable(value)
                for value in values
            ),
        ]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if is_number else cell.ljust(width) for cell in cells])
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())


def printable(text: object) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def print_csv(table: pd.DataFrame, header: bool = True) -> None:
    content = frame_csv(table, header).removeprefix(_MARK)
    sys.stdout.write(content.decode().replace("\r\n", "\n"))


def print_json(value: Any) -> None:
    print(json.dumps(_finite(value), indent=1, ensure_ascii=False, allow_nan=False))


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
