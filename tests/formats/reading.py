"""Helpers for the tests of the data readers."""

import io

from kwcore.formats.source import Source
from kwcore.formats.tables.data_file import read_data


def read(content, target=None, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_data(Source("file", content), target, **options)


def cells(data):
    """The table as lists by column, with None for a gap."""
    return {
        name: [None if value != value else value for value in column.tolist()]
        for name, column in data.table.items()
    }


def column(data, name):
    return next(column for column in data.columns if column.name == name)


def said(data):
    return " ".join(data.notes + data.warnings)


def shown_options(data):
    return {key: value for key, value in vars(data.reading).items() if key not in ("format", "sheets")}


def workbook(sheets, change=None):
    """The bytes of an xlsx file with these rows in each named sheet."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
