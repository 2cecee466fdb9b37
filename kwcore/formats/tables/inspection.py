"""How a data file was read, as plain values for JSON."""

from dataclasses import asdict
from typing import Any

from kwcore.data.dataset import Dataset


def describe(data: Dataset) -> dict[str, Any]:
    return {
        "rows": len(data),
        "target": data.target,
        "notes": list(data.notes),
        "warnings": list(data.warnings),
        "reading": asdict(data.reading) | {"sheets": list(data.reading.sheets)},
        "columns": [
            vars(column) | {"gap_codes": list(column.gap_codes), "set_aside": list(column.set_aside)}
            for column in data.columns
        ],
    }
