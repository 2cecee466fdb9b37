"""Tables as the sheets of an xlsx file, in which text is never a formula, a link or a number."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from kwcore.errors import InputError

# Excel's own limits.
MAX_SHEET_ROWS, MAX_SHEET_COLUMNS, MAX_CELL_TEXT = 1_048_575, 16_384, 32_767
_MAX_COLUMN_PIXELS = 500


def xlsx(sheets: Mapping[str, pd.DataFrame], coloured: Mapping[str, Sequence[str]] | None = None) -> bytes:
    """A sheet for each table, without its index. `coloured` sheets have a colour for each sign."""
    import xlsxwriter

    coloured = coloured or {}
    for frame in sheets.values():
        if len(frame) > MAX_SHEET_ROWS or frame.shape[1] > MAX_SHEET_COLUMNS:
            raise InputError(
                f"{len(frame):,} rows of {frame.shape[1]:,} columns do not fit on a sheet, which holds "
                f"{MAX_SHEET_ROWS:,} of {MAX_SHEET_COLUMNS:,}. Download CSV instead."
            )
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for title, frame in sheets.items():
            sheet = book.add_worksheet(title)
            for column, (name, values) in enumerate(frame.items()):
                write_value(sheet, 0, column, str(name), bold)
                for row, value in enumerate(values.tolist(), 1):
                    write_value(sheet, row, column, value)
            sheet.freeze_panes(1, int(title in coloured))
            sheet.autofit(_MAX_COLUMN_PIXELS)
            if title in coloured:
                sheet.conditional_format(
                    1, 0, len(frame), frame.shape[1] - 1, _colour_scale(frame, *coloured[title])
                )
    return buffer.getvalue()


def write_value(sheet: Any, row: int, column: int, value: object, style: Any = None) -> None:
    """Text stays text, whatever it starts with."""
    if pd.isna(value) is True:
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float) and math.isfinite(value):
        sheet.write_number(row, column, value, style)
    elif len(text := str(value)) > MAX_CELL_TEXT:
        raise InputError(f"A cell holds over {MAX_CELL_TEXT:,} characters, too many for xlsx. Download CSV.")
    elif text.startswith("<r>"):
        # XlsxWriter would copy such text into the file as its own markup.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def _colour_scale(frame: pd.DataFrame, negative: str, positive: str) -> dict[str, object]:
    """Centred on zero, as the heatmaps are."""
    limit = float(frame.select_dtypes("number").abs().fillna(0).to_numpy().max(initial=0)) or 1.0
    stops = {"min": (-limit, negative), "mid": (0, "#ffffff"), "max": (limit, positive)}
    scale: dict[str, object] = {"type": "3_color_scale"}
    for stop, (value, colour) in stops.items():
        scale |= {f"{stop}_type": "num", f"{stop}_value": value, f"{stop}_color": colour}
    return scale
