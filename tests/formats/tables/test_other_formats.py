"""Zip files, JSON, Stata, SPSS and SAS."""

import io
import json
import zipfile

import pandas as pd
import pyreadstat
import pytest

from kwcore.errors import InputError
from kwcore.formats.tables.data_file import read_data
from tests.formats.reading import cells, read, said, workbook

CELLS = {"size": [1.001, None, 4], "town": ["Oslo", "Köln", "Oslo"], "sold": [0, 1, 1]}
FRAME = pd.DataFrame(CELLS)
CSV = FRAME.to_csv(index=False)
RECORDS = json.loads(FRAME.to_json(orient="records"))


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


SAME_TABLE = {
    "zip": zipped({"table.csv": CSV}),
    "zip from a Mac": zipped({"d/": "", "d/README.txt": "x", "d/t.csv": CSV, "__MACOSX/d/._t.csv": "x"}),
    "zip from UCI": zipped({"t.data": CSV, "t.names": "x", "Index": "x"}),
    "zip of a workbook": zipped(
        {"t.xlsx": workbook({"S": [list(CELLS), *zip(*CELLS.values(), strict=True)]})}
    ),
    "records": json.dumps(RECORDS, indent=2),
    "fenced, with a comment": f"```json\n// exported today\n{json.dumps(RECORDS)}\n```\n",
    "lines": FRAME.to_json(orient="records", lines=True),
    "columns": FRAME.to_json(),
    "index": FRAME.to_json(orient="index"),
    "split": FRAME.to_json(orient="split"),
    "table": FRAME.to_json(orient="table", index=False),
    "lists": json.dumps(CELLS),
    "rows": json.dumps([list(CELLS), *zip(*CELLS.values(), strict=True)]),
    "wrapped": json.dumps({"count": 3, "results": RECORDS}),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_the_same_table_in_other_forms(form):
    assert cells(read(SAME_TABLE[form])) == CELLS


def test_nested_fields_are_columns_and_long_codes_keep_their_digits():
    records = [{"code": 2**60 + row, "home": {"town": "Oslo"}} for row in (0, 1)]
    assert cells(read(json.dumps(records))) == {
        "code": [str(2**60), str(2**60 + 1)],
        "home.town": ["Oslo"] * 2,
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"train.csv": CSV, "test.csv": CSV}), "'train.csv', 'test.csv'"),
        (zipped({"table.csv": CSV})[:-30], "cut short"),
        (zipped({"kernel-weights.json": "{}"}), "kwcore.load"),
        ('{"a": 1}\n{"a": }\n', "line 2: this is not valid JSON"),
        ('{"a": [1, 2], "b": [3]}', "not one table"),
        ("[" * 100_000, "not one table"),
    ],
    ids=range(6),
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("kind", ["dta", "sav", "xport"])
def test_files_of_statistics_packages_come_with_their_labels(tmp_path, kind):
    labels = {"variable_value_labels": {"sold": {0: "no", 1: "yes"}, "size": {4: "4 or more"}}}
    getattr(pyreadstat, f"write_{kind}")(
        FRAME, path := tmp_path / "file", **({} if kind == "xport" else labels)
    )
    data = read_data(path)
    assert cells(data) == CELLS | ({} if kind == "xport" else {"sold": ["no", "yes", "yes"]})
    assert ("'4 or more'" in said(data)) == (kind != "xport")


def test_a_damaged_file_of_a_statistics_package_is_refused():
    with pytest.raises(InputError, match="Stata, SPSS or SAS"):
        read(b"$FL2" + bytes(300))


def test_an_older_stata_file_from_another_writer():
    FRAME.astype({"town": "category"}).to_stata(file := io.BytesIO(), write_index=False, version=114)
    assert cells(read(file.getvalue())) == CELLS
