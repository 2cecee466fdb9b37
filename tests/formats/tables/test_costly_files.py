"""Small files that would take gigabytes are refused, or read, before the room is set aside."""

import bz2
import io
import json
import struct
import tracemalloc
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from kwcore.errors import InputError
from kwcore.formats import limits
from tests.formats.reading import cells, read, said, workbook

ROWS = [["a", "y"], *([row / 2, row % 2] for row in range(9))]
TABLE = {"a": [row[0] for row in ROWS[1:]], "y": [row[1] for row in ROWS[1:]]}


def saved(column, **options):
    parquet.write_table(pa.table({"t": column}), file := io.BytesIO(), store_schema=False, **options)
    return file.getvalue()


def repeated_texts(rows):
    return pa.DictionaryArray.from_arrays(pa.repeat(0, rows), ["word " * 1000])


def understated(content, name):
    """The zip file with this member's size given as 100 bytes."""
    content = bytearray(content)
    struct.pack_into("<I", content, content.rindex(name.encode()) - 22, 100)
    return bytes(content)


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def one_text_in_every_cell():
    import xlsxwriter

    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["word " * 6000] * 1000)
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: saved(repeated_texts(500_000)), "when unpacked"),
        (lambda: saved(pa.ListArray.from_arrays([0, 5000], repeated_texts(5000))), "when unpacked"),
        (
            lambda: saved(["w" * 5000] * 1000, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"),
            "when unpacked",
        ),
        (
            lambda: saved(pa.repeat(1.5, 1_000_000), compression="zstd", data_page_size=1 << 30),
            "when unpacked",
        ),
        (lambda: bz2.compress(b"0" * 2_000_000), "when unpacked"),
        (one_text_in_every_cell, "when unpacked"),
        (lambda: json.dumps([{f"k{row}": 1} for row in range(20_000)]), "20,000 columns"),
        (lambda: json.dumps([{"in": {f"k{row}": 1}} for row in range(5000)]), "nearly all"),
        (lambda: json.dumps({f"c{row}": {f"k{row}": 1} for row in range(5000)}), "nearly all"),
        (lambda: json.dumps([[1] * 5000, *[[1]] * 5000]), "nearly all"),
        (lambda: "a,b\n" + "1,2\n" * 5000 + "1," * 5000, "nearly all"),
    ],
)
def test_what_would_grow_far_beyond_its_file_is_refused(make, cause, monkeypatch):
    monkeypatch.setattr(limits, "FREE_BYTES", 1_000_000)
    with pytest.raises(InputError, match=cause):
        read(make())


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_is_read_only_as_far_as_it_states(method):
    assert cells(read(zipped({"t.csv": "a,y\n1,0\n2,1\n"}, method))) == {"a": [1, 2], "y": [0, 1]}
    with pytest.raises(InputError, match="damaged"):
        read(understated(zipped({"t.csv": "1,2\n" * 500}, method), "t.csv"))


def test_a_workbook_that_understates_its_size_is_not_unpacked():
    parts, sheet = parts_of(workbook({"S": ROWS})), "xl/worksheets/sheet1.xml"
    content = understated(zipped(parts | {sheet: parts[sheet] + b" " * 30_000_000}), sheet)
    read(zipped(parts))
    tracemalloc.start()
    with pytest.raises(InputError, match="damaged"):
        read(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


@pytest.mark.parametrize("place", ["AB1000000", "A1048576", "XFD3", "XFD1048576", "B500"])
def test_a_stray_cell_is_left_out_and_named(place):
    data = read(workbook({"S": ROWS}, lambda book: book["S"].__setitem__(place, "oops")))
    assert cells(data) == TABLE
    assert "'oops'" in said(data)


def test_a_stray_cell_in_the_other_kinds_of_workbook():
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for row, line in [*enumerate(ROWS), (65_535, ["", "", "oops"])]:
        for place, cell in enumerate(line):
            sheet.write(row, place, cell)
    book.save(xls := io.BytesIO())
    pd.DataFrame(TABLE).to_excel(ods := io.BytesIO(), engine="odf", index=False)
    parts = parts_of(ods.getvalue())
    far = (
        b'<table:table-row table:number-rows-repeated="999990"><table:table-cell/></table:table-row>'
        b'<table:table-row><table:table-cell table:number-columns-repeated="99"/>'
        b'<table:table-cell office:value-type="string"><text:p>oops</text:p></table:table-cell>'
        b"</table:table-row>"
    )
    parts["content.xml"] = parts["content.xml"].replace(b"</table:table>", far + b"</table:table>")
    for content in (xls.getvalue(), zipped(parts, zipfile.ZIP_STORED)):
        data = read(content)
        assert cells(data) == TABLE and "'oops'" in said(data)


def test_rows_far_below_the_first_are_kept():
    def add(book):
        for row, line in enumerate(ROWS[1:], 900_000):
            book["S"][f"A{row}"], book["S"][f"B{row}"] = line

    assert cells(read(workbook({"S": ROWS}, add))) == {name: values * 2 for name, values in TABLE.items()}
