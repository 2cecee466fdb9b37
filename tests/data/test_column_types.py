import pytest

from kwcore.errors import InputError
from tests.formats.reading import cells, column, read, said


def read_column(texts, **options):
    rows = "".join(f"{text}\t{row % 2}\n" for row, text in enumerate(texts))
    return read("a\ty\n" + rows, separator="\t", header_rows=1, **options)


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234", "-,5"], [1234.5, 1234, -0.5]),
        (["1 234,5", "1\u202f000", "2\xa0000"], [1234.5, 1000, 2000]),
        (["1'234.5", "1’000"], [1234.5, 1000]),
        (["12.5%", "7 %"], [12.5, 7]),
        (["$1,200.50", "-$3", "$-4", "($5.00)", "$ (6)"], [1200.5, -3, -4, -5, -6]),
        (["3,5 €", "4 €"], [3.5, 4]),
        (["70 kg", "81.5kg"], [70, 81.5]),
        (["−1.5", "2-", "+3", "１２", "1.0D+02", "3504."], [-1.5, -2, 3, 12, 100, 3504]),
        (['="12"', "'7"], [12, 7]),
        (["1.5", "2,5", "3.25"], [1.5, 2.5, 3.25]),
        (["01", "02", "12"], [1, 2, 12]),
        (["1", "NA", "?", " ", "None", "#N/A", "-", "NULL", "2"], [1, *[None] * 7, 2]),
    ],
)
def test_numbers_as_people_write_them(texts, values):
    data = read_column(texts)
    assert cells(data)["a"] == values
    assert not data.warnings


@pytest.mark.parametrize(
    ("texts", "levels"),
    [
        (["Yes", " yes", "YES ", "Yes", "No", "No."], ["Yes"] * 4 + ["No"] * 2),
        (["none", "half", "NA", "?", "unknown"], ["none", "half", None, None, "unknown"]),
        (["EU", "NA", "AS"], None),
        (["+", "-", "+"], None),
        (["Na", "K", "Cl"], None),
        (["AA", "Aa", "aa"], None),
        (["1", "2", "3", "4+", "4+", "1", "2", "3", "1", "2"], None),
        (["01234", "90210", "01234"], None),
        (["1 day", "2 weeks", "1 day"], None),
        (["1234567890123456789", "1234567890123456788"], None),
    ],
)
def test_levels(texts, levels):
    data = read_column(texts)
    assert column(data, "a").type == "categorical"
    assert cells(data)["a"] == (levels or texts)


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31",
        "31.01.2024",
        "1/31/24 9:30 PM",
        "31 Jan 2024",
        "Jan 31, 2024",
        "09:30:00",
        "2024年1月31日",
    ],
)
def test_dates_are_left_out(text):
    found = column(read_column([text, text.replace("3", "2")]), "a")
    assert (found.type, found.used, found.reason) == ("other", False, "dates or times")


def test_dates_that_are_asked_for_become_days_unless_their_order_is_unsure():
    assert cells(read_column(["1970-01-03", "1970-02-01 12:00"], use=["a"]))["a"] == [2, 31.5]
    assert column(read_column(["01/02/2024", "02/01/2024"], use=["a"]), "a").type == "categorical"


def test_stray_text_among_numbers_is_missing_with_a_warning():
    data = read_column([*range(5, 90, 7), "c. 5?", "ask Ann"])
    assert (column(data, "a").type, column(data, "a").missing) == ("numeric", 2)
    assert "'c. 5?', 'ask Ann' (first in line 15)" in data.warnings[0]


def test_changes_to_cells_are_told():
    assert "Removed '%'" in said(read_column(["1%", "2%"]))
    assert "Merged labels" in said(read_column(["no", "No", "yes"]))
    assert "mixes units" in said(read_column(["$1", "€2"]))
    assert "Read ',' as a decimal mark" in said(read_column(["1,5", "2"], decimal="."))


def test_a_type_can_be_chosen():
    assert read_column(["10", "2", "2.0"], types={"a": "categorical"}).table["a"].cat.categories.tolist() == [
        "2",
        "10",
    ]
    assert cells(read_column(["0123", "x", "y"], types={"a": "numeric"}))["a"] == [123, None, None]
    assert read_column(["1", "2"], types={"a": "other"}).features == ()
    with pytest.raises(InputError, match="line 2: column 'a' cannot be numeric"):
        read_column(["x", "y"], types={"a": "numeric"})
    with pytest.raises(InputError, match="numeric, categorical, text or other"):
        read_column(["1", "2"], types={"a": "date"})
