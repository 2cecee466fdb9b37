"""Filling in calculators, and having LibreOffice work them out."""

import io
import os
import re
import shutil
import subprocess
import zipfile
from xml.sax.saxutils import escape

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from xlsxwriter.utility import xl_rowcol_to_cell

HEADINGS_ROW = 4


def sheets_of(content):
    """The cells of each sheet as they are stored, by its name."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}


def pasted(content, table):
    """The workbook with `table` pasted over the headings of Many rows."""
    start = sheets_of(content)["Many rows"][HEADINGS_ROW - 1].index("Your rows")
    lines = [list(table), *table.astype(object).to_numpy().tolist()]
    width = sheets_of(content)["Many rows"][HEADINGS_ROW - 1][start + 1 :]
    width = next(at for at, name in enumerate(width) if name)
    lines[0] += [None] * (width - len(lines[0]))
    cells = {
        (row, column): value
        for row, line in enumerate(lines, HEADINGS_ROW)
        for column, value in enumerate(line, start)
    }
    return typed(content, "Many rows", cells)


def typed(content, sheet, cells):
    """The workbook with these values by (row, column). It has no stored result to fall back on."""
    cells = {xl_rowcol_to_cell(*place): value for place, value in cells.items()}

    def cell(found):
        if found[1] not in cells:
            return found[0]
        value, start = cells.pop(found[1]), f'<c r="{found[1]}" s="{found[2]}"'
        if pd.isna(value):
            return f"{start}/>"
        if isinstance(value, pd.Timestamp):
            value = (value - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
        if isinstance(value, str):
            return f'{start} t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is></c>'
        return (
            f'{start} t="b"><v>{value:d}</v></c>'
            if isinstance(value, bool)
            else f"{start}><v>{value}</v></c>"
        )

    number = CalamineWorkbook.from_filelike(io.BytesIO(content)).sheet_names.index(sheet) + 1
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            assert not re.search("</f><v>[^<]", text)
            if name == f"xl/worksheets/sheet{number}.xml":
                text = re.sub(r'<c r="(\w+)" s="(\d+)"(?:/>|[^>]*><v>[^<]*</v></c>)', cell, text)
            new.writestr(name, text)
    assert not cells, "these cells take no input"
    return changed.getvalue()


def recalculated(folder, workbooks):
    """The sheets of each workbook after LibreOffice has opened it. One start serves them all."""
    if shutil.which("localc") is None:
        reason = "LibreOffice is not installed (Debian: libreoffice-calc)"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    names = [f"{number}.xlsx" for number in range(len(workbooks))]
    for name, content in zip(names, workbooks.values(), strict=True):
        (folder / name).write_bytes(content)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", *names]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=280)
    return {
        key: sheets_of((folder / "done" / name).read_bytes())
        for key, name in zip(workbooks, names, strict=True)
    }


def results_of(sheets, count):
    """Of the first rows of Many rows: the results, and what each column adds."""
    sections, headings, *rows = sheets["Many rows"][HEADINGS_ROW - 1 :]
    table = pd.DataFrame(rows[:count], columns=headings)
    last = max(at for at, name in enumerate(sections) if name)
    return table.iloc[:, : headings.index("Check") + 1], table.iloc[:, last : headings.index("", last)]
