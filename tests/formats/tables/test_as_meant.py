"""Files are read as their authors meant them, or refused with the true cause."""

import datetime as dt
import decimal
import io
import json

import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

import kwcore
from kwcore.errors import InputError
from tests.formats.reading import cells, column, read, said, workbook

CODES = [12345678901234567, None, 12345678901234569, 12345678901234567]


def in_sheet(values):
    return workbook({"S": [["a", "y"], *([value, row % 2] for row, value in enumerate(values))]})


def in_text(values):
    return "a,y\n" + "".join(f"{value},{row % 2}\n" for row, value in enumerate(values))


def in_parquet(values, **options):
    table = pa.table({"a": values, "y": [row % 2 for row in range(len(values))]})
    parquet.write_table(table, file := io.BytesIO(), **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "a;y;;,,,,,\n1,5;0;;,,,,\n2,5;1;;,,,,\n3;1;;,,,,,\n;;;,,,,,\n,,,,,\n",
        "a;y,,\r\n1,5;0,\r\n2,5;1,\r\n3;1,,\r\n,,\r\n",
        "a,y;;\n1.5,0;;\n2.5,1;;\n3,1;;\n;;\n",
        "a\ty,,,\n1.5\t0,,,\n2.5\t1,,,\n3\t1,,,\n",
    ],
)
def test_another_separator_that_pads_the_lines_makes_no_column_or_row(text):
    assert cells(read(text)) == {"a": [1.5, 2.5, 3], "y": [0, 1, 1]}


def test_a_mark_that_ends_the_cells_of_a_list_stays():
    assert cells(read("y,ticked\n0,a;b;\n1,b;\n1,a;\n"))["ticked"] == ["a;b;", "b;", "a;"]
    assert list(read("a,b,c\n1,x;y,\n2,z;w,\n3,x;w,4\n").table) == ["a", "b", "c"]


@pytest.mark.parametrize("save", [in_sheet, in_text])
def test_day_numbers_among_dates_are_dates(save):
    data = read(save([dt.date(2023, 3, 1), 45000, dt.date(2023, 4, 2), 45001.5]))
    assert cells(data)["a"] == ["2023-03-01", "2023-03-15", "2023-04-02", "2023-03-16 12:00:00"]
    assert "date" in column(data, "a").reason
    prices = [21000, 64000, 38500, 45000, 52000, dt.date(2023, 3, 1)]
    assert cells(read(save(prices)))["a"] == [*prices[:-1], None]


LENGTHS = [dt.timedelta(hours=hours) for hours in (25.5, 3, 130.25, 0.5)]


@pytest.mark.parametrize(
    "content",
    [
        in_sheet(LENGTHS),
        in_sheet([LENGTHS[0], dt.time(3), LENGTHS[2], dt.time(0, 30)]),
        in_parquet(LENGTHS),
        in_text(["25:30:00", "3:00:00", "130:15:00", "00:30:00"]),
        in_text(["25:30", "3:00", "130:15", "0:30"]),
        in_text(["PT25H30M00S", "03:00:00", "PT130H15M00S", "00:30:00"]),
    ],
    ids=["sheet", "with times", "parquet", "text", "no seconds", "as ods has them"],
)
def test_durations_are_hours(content):
    data = read(content)
    assert cells(data)["a"] == [25.5, 3, 130.25, 0.5] and data.features == ("a",)


def test_a_model_of_durations_takes_them_in_any_form():
    model = kwcore.train(read(in_sheet(LENGTHS)), kwcore.Linear())
    expected = model.decision_values(pd.DataFrame({"a": [3, 0.5]}))
    short = read(in_text(["3:00:00", "0:30:00"]))
    assert not column(short, "a").used  # alone, they are times of day
    for rows in (short, pd.DataFrame({"a": LENGTHS[1::2]})):
        assert model.decision_values(rows) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("values", "meant"),
    [
        ([0.11, 0.12, "14%", 0.2], [0.11, 0.12, 0.14, 0.2]),
        ([0.11, 0.12, "0.5 %", 0.2], [0.11, 0.12, 0.005, 0.2]),
        (["11%", "12%", 0.14, "20%"], [0.11, 0.12, 0.14, 0.2]),
        ([1.1, 2.5, "140%", 0.9], [1.1, 2.5, 1.4, 0.9]),
        ([11, 12, "14%", 20], [11, 12, 14, 20]),
    ],
)
def test_a_column_of_percentages_has_one_scale(values, meant):
    assert cells(read(in_sheet(values)))["a"] == pytest.approx(meant)


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_very_long_cell_is_read(quote):
    text = "word " * 28_000 + "end"
    assert cells(read(in_text(["x", f"{quote}{text}{quote}", "z"])))["a"][1] == text


@pytest.mark.parametrize(
    "content",
    [
        in_parquet(CODES),
        in_parquet([code and decimal.Decimal(code) for code in CODES]),
        json.dumps([{"a": code, "y": row % 2} for row, code in enumerate(CODES)]),
    ],
    ids=["integers", "decimals", "json"],
)
def test_long_codes_keep_their_digits_beside_a_gap(content):
    assert cells(read(content))["a"] == [code and str(code) for code in CODES]


def test_parquet_times_keep_their_value():
    times = pa.array([3_600_000_000_001, 7_200_000_000_000], pa.time64("ns"))
    assert cells(read(in_parquet(times)))["a"] == ["01:00:00.000000001", "02:00:00"]
    ends = in_parquet(
        [dt.datetime(9999, 12, 31), dt.datetime(2020, 1, 2)],
        use_deprecated_int96_timestamps=True,
        store_schema=False,
    )
    assert cells(read(ends))["a"] == ["9999-12-31", "2020-01-02"]
    with pytest.raises(InputError, match="column 'a'"):
        read(in_parquet(pa.StructArray.from_arrays([times], ["at"])))


def test_an_spss_file_takes_pythons_names_for_encodings(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"a": ["Koln", "Nöm"], "y": [0, 1]}), path := tmp_path / "t.sav")
    data = read(path.read_bytes().replace(b"Koln", b"K\xf6ln"), encoding="latin-1")
    assert cells(data)["a"][0] == "Köln" and "damaged" not in said(data)
    with pytest.raises(InputError, match="as ascii text"):
        read(path.read_bytes(), encoding="ascii")
