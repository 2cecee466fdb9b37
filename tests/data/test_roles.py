import numpy as np
import pandas as pd
import pytest

from kwcore.data.remarks import Kind
from kwcore.errors import InputError
from kwcore.formats.tables.data_file import read_data
from tests.formats.reading import column, read, said

ROWS = 60
RANDOM = np.random.default_rng(0)
COUNT = np.arange(ROWS)
SHUFFLED = RANDOM.permutation(ROWS)
NOISE = RANDOM.normal(size=(ROWS, 12))
CLASSES = SHUFFLED % 2


def with_column(name, values, target=CLASSES, **options):
    return read_data(pd.DataFrame({name: values, "b": NOISE[:, 0], "y": target}), **options)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", COUNT + 1, "row numbers"),
        ("Unnamed: 0", SHUFFLED, "row numbers"),
        ("PatientID", SHUFFLED * 7, "an identifier"),
        ("code", [f"K{row}" for row in COUNT], "an identifier"),
        ("remark", [f"it was seen {row} times" for row in COUNT], "free text"),
        ("street", [f"S{row % 40}" for row in COUNT], "too many categories (40)"),
        ("order_date", 20240100 + COUNT % 28, "dates or times"),
        ("k", 5, "the same in every row"),
        ("k", np.nan, "empty"),
        ("income", SHUFFLED * 1000 + 17, ""),
        ("age", COUNT + 18, ""),
        ("rank", SHUFFLED, ""),
        ("glycemic index", COUNT * 2, ""),
        ("acid", SHUFFLED, ""),
        ("ID", NOISE[:, 1], ""),
        ("sales to date", 20_000 + SHUFFLED, ""),
    ],
)
def test_what_is_left_out_and_why(name, values, reason):
    data = with_column(name, values)
    assert (column(data, name).used, column(data, name).reason) == (not reason, reason)
    assert (f"'{name}'" in " ".join(data.notes)) == bool(reason)
    assert name in with_column(name, values, use=[name]).features


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("a,k,b,y\n0,5,1,0\n0,5,3,1\n1,5,1,0\n1,5,3,1\n", ("a", "b")),
        ("x,hue,y\n1,red,0\n2,blue,1\n3,green,0\n", ("x", "hue")),
        (
            "age,income,y\n" + "".join(f"{20 + 5 * row},{300000 + row**3},{row % 2}\n" for row in range(8)),
            ("age", "income"),
        ),
        ("x,y\n" + "".join(f"{row},{row % 3}\n" for row in range(30)), ("x",)),
    ],
)
def test_small_tables_keep_their_features(text, features):
    assert read(text).features == features


def test_one_row_without_a_target_is_all_features():
    data = read("a,hue\n1,red\n", "")
    assert (data.target, data.features, data.warnings) == (None, ("a", "hue"), ())


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"Label": CLASSES, "a": NOISE[:, 0], "b": NOISE[:, 1]}, "Label"),
        ({"a": NOISE[:, 0], "b": NOISE[:, 1], "year": 2000 + CLASSES, "id": SHUFFLED}, "b"),
        ({"x": NOISE[:, 0], "y": NOISE[:, 1], "z": NOISE[:, 2], "price": NOISE[:, 3]}, "price"),
        ({"sex": CLASSES, "height": NOISE[:, 0], "weight": NOISE[:, 1]}, "weight"),
        ({"kind": CLASSES} | {f"m{place}": NOISE[:, place] for place in range(12)}, "kind"),
    ],
)
def test_the_target_is_guessed_and_the_guess_is_told(columns, target):
    data = read_data(pd.DataFrame(columns))
    assert data.target == target
    assert target not in data.features
    assert f"Took '{target}' as the target" in said(data)


def test_without_a_header_the_target_stands_opposite_the_names():
    text = "".join(f"{a:.2f} {b:.2f} {c:.2f} car{row}\n" for row, (a, b, c) in enumerate(NOISE[:, :3]))
    assert read(text).target == "column 1"


def test_columns_are_chosen_by_name():
    assert with_column("a", NOISE[:, 1], drop=["b"]).features == ("a",)
    assert with_column("a", NOISE[:, 1], drop=["y"]).target == "b"
    assert read("a,Cost\n1,2\n3,4\n", "cost").target == "Cost"
    with pytest.raises(InputError, match=r"no column 'z'.*'a', 'y'"):
        read("a,y\n1,2\n3,4\n", "z")


def test_an_infinite_number_matters_only_in_a_column_that_is_used():
    assert column(with_column("a", np.where(CLASSES, np.inf, 1), drop=["a"]), "a").mean is None


@pytest.mark.parametrize(
    ("values", "target", "gives_away"),
    [
        (np.where(CLASSES, "left", "stayed"), CLASSES, True),
        (NOISE[:, 1], NOISE[:, 1] > 0, True),
        (np.exp(NOISE[:, 1]), NOISE[:, 1], True),
        (NOISE[:, 1] + CLASSES, CLASSES, False),
        (NOISE[:, 1] + NOISE[:, 2] / 3, NOISE[:, 1], False),
        (COUNT % 7 == 0, np.sort(CLASSES), False),
    ],
)
def test_a_column_that_gives_the_target_away_is_warned_of(values, target, gives_away):
    data = with_column("a", values, target)
    assert [remark.columns for remark in data.remarks_of(Kind.GIVEAWAY)] == [("a",)] * gives_away
    assert ("a" in data.features) != (values.dtype.kind == "U")


def test_a_sum_among_the_rows_is_left_out():
    rows = "k,a,y\nm,1,7\nn,2,1\nm,4,3\nn,3,9\nm,8,2\n"
    assert "line 7" in read(rows + ",18,22\n").remarks_of(Kind.TOTALS)[0].sentence
    assert read(rows + "Subtotal,5,6\nm,1,1\n").table.a.tolist() == [1, 2, 4, 3, 8, 1]
    assert len(read(rows + "n,18,5\n")) == 6


def test_without_a_header_classes_may_follow_a_number():
    rows = zip(SHUFFLED * 7, CLASSES, NOISE, strict=True)
    assert (
        read("".join(f"{key},{'BM'[kind]},{a},{b}\n" for key, kind, (a, b, *_) in rows)).target == "column 2"
    )


def test_very_many_different_words_are_left_out():
    data = read_data(pd.DataFrame({"key": [f"k{row}" for row in range(21_000)], "y": 1}))
    assert (column(data, "key").type, data.table["key"].iloc[-1]) == ("other", "k20999")
