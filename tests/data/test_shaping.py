import io
from datetime import date

import numpy as np
import pandas as pd
import pytest

import kwcore
from kwcore.data.cells.dates import date_part, is_day_first
from kwcore.errors import InputError
from kwcore.model.matching.columns import match_rows
from kwcore.store.codec import pack_model, unpack_model

RNG = np.random.default_rng(0)
DAYS = pd.Timestamp("2021-01-01") + pd.to_timedelta(RNG.integers(0, 900, 80), "D")
MIXES = pd.DataFrame(
    {
        "cement": RNG.uniform(100, 500, 80).round(1),
        "water": RNG.uniform(120, 240, 80).round(1),
        "slag": np.where(np.arange(80) % 10, RNG.uniform(1, 90, 80).round(1), 0),
        "plant": ["north", "south", "east", "north"] * 20,
        "poured": DAYS.strftime("%d/%m/%Y"),
    }
).assign(grade=lambda table: np.digitize(table.cement / table.water, [1, 1.5, 2, 2.5]) + 4)
RATIO = {"step": "ratio", "of": ["water", "cement"]}
GOOD = {"step": "merge", "of": "grade", "low": 7}
NORTH = {"step": "keep", "of": "plant", "levels": ["north"]}


def read(*steps, table=MIXES, **options):
    return kwcore.read_data(io.BytesIO(table.to_csv(index=False).encode()), steps=steps, **options)


def reasons(data):
    return {column.name: column.reason for column in data.columns}


@pytest.mark.parametrize(
    ("kind", "of", "name", "expected"),
    [
        ("ratio", ["water", "cement"], "water / cement", MIXES.water / MIXES.cement),
        ("difference", ["water", "cement"], "water - cement", MIXES.water - MIXES.cement),
        ("sum", ["water", "cement"], "water + cement", MIXES.water + MIXES.cement),
        ("product", ["water", "cement"], "water * cement", MIXES.water * MIXES.cement),
        ("log", "water", "log(water)", np.log(MIXES.water)),
        ("year", "poured", "year of poured", DAYS.year),
        ("month", "poured", "month of poured", DAYS.strftime("%m %b")),
        ("weekday", "poured", "weekday of poured", DAYS.strftime("%u %a")),
    ],
)
def test_a_new_column_is_a_feature_and_leaves_the_target_alone(kind, of, name, expected):
    data = read({"step": kind, "of": of})
    assert data.table[name].tolist() == list(expected)
    assert (data.features[-1], data.target) == (name, "grade")


@pytest.mark.parametrize("step", [{"step": "ratio", "of": ["water", "slag"]}, {"step": "log", "of": "slag"}])
def test_zero_gives_a_gap_and_a_note_that_counts_the_rows_kept(step):
    data = read(step | {"name": "new"}, NORTH)
    assert data.table.new.isna().tolist() == (data.table.slag == 0).tolist()
    assert any(note.startswith("'new' has a gap in 4 rows") and "zero" in note for note in data.notes)


@pytest.mark.parametrize(
    "text",
    [
        *("2024-02-03", "2024/2/3 23:59", "2024-02-03T23:30:00-08:00", "20240203", "2024年2月3日", "3.2.24"),
        *("03/02/2024 10:00", "3 Feb 2024", "3rd February 2024", "03-FEB-24", "Sat, February 3, 2024 10:00"),
    ],
)
def test_dates_in_any_spelling(text):
    values = pd.Series([text, None, "soon", "2023-02-30"])
    parts = [date_part(values, part, day_first=True) for part in ("year", "month", "weekday")]
    assert [part[0] for part in parts] == [2024, "02 Feb", date(2024, 2, 3).strftime("%u %a")]
    assert all(part[1:].isna().all() for part in parts)


def test_a_month_has_no_weekday():
    values = pd.Series(["2024-02", "Feb 2024", "2/2024"])
    assert date_part(values, "month", None).tolist() == ["02 Feb"] * 3
    assert date_part(values, "weekday", None).isna().all()


def test_the_order_of_day_and_month_is_settled_in_training_or_asked_for():
    assert is_day_first(pd.Series(["01/02/2024", "01/13/2024"])) is False
    assert is_day_first(pd.Series(["2024-02-01"])) is None
    with pytest.raises(InputError, match="start with the day or with the month"):
        is_day_first(pd.Series(["01/02/2024", "03/04/2024"]))
    model = kwcore.train(read({"step": "month", "of": "poured"}))
    assert model.schema.named(MIXES.assign(poured="01/02/2024"))["month of poured"][0] == "02 Feb"


def test_a_filter_gives_what_a_file_of_those_rows_would():
    data = read(NORTH, {"step": "keep", "of": "water", "low": 150, "high": 230})
    kept = (MIXES.plant == "north") & MIXES.water.between(150, 230)
    by_hand = read(table=MIXES[kept], target="grade")
    assert data.file_rows.tolist() == np.flatnonzero(kept).tolist()
    assert data.columns == by_hand.columns
    pd.testing.assert_frame_equal(data.table, by_hand.table)


def test_a_filter_tells_levels_apart_that_differ_in_case_and_can_keep_gaps():
    table = MIXES.assign(gene=["AA", "Aa", "aa", None] * 20)
    assert len(read({"step": "keep", "of": "gene", "levels": "aa"}, table=table)) == 20
    assert len(read({"step": "keep", "of": "gene", "levels": ["aa", "(missing)"]}, table=table)) == 40


def test_a_merged_target_has_two_classes_and_keeps_its_gaps():
    data = read(GOOD, table=MIXES.assign(grade=MIXES.grade.mask(MIXES.index < 3)))
    assert data.target == "grade 7 or more" and "grade" not in data.table
    assert data.table[data.target][3:].tolist() == np.where(MIXES.grade >= 7, "yes", "no")[3:].tolist()
    assert data.table[data.target][:3].isna().all()
    by_level = read({"step": "merge", "of": "plant", "levels": ["east", "south"]})
    assert (by_level.table["plant is east or south"] == "no").tolist() == (MIXES.plant == "north").tolist()


@pytest.mark.parametrize("name", ["slag", "s"])
def test_options_take_a_column_by_either_name(name):
    rename = {"step": "rename", "of": "slag", "name": "s"}
    assert read(rename, target=name).target == "s"
    assert "s" not in read(rename, drop=[name]).features
    assert read(rename, missing={name: 0}).table.s.isna().sum() == 8
    assert read(rename, types={name: "categorical"}).table.s.dtype == "category"


def test_nothing_that_shares_a_source_with_the_target_is_used_unasked():
    steps = (
        {"step": "product", "of": ["grade", "water"], "name": "a"},
        {"step": "log", "of": "a", "name": "b"},
    )
    assert read(*steps).features == ("cement", "water", "slag", "plant")
    assert "give the target away" in reasons(read(*steps))["b"]
    assert read(*steps, target="b").features == ("cement", "slag", "plant")
    assert read(*steps, target="slag").features == ("cement", "water", "plant", "grade", "a", "b")
    assert any("'b' and the target" in warning for warning in read(*steps, use=["b"]).warnings)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["water / cement"], "is not a step"),
        ([RATIO | {"by": "x"}], "is not a step"),
        ([{"step": "cube", "of": "water"}], "choose one of"),
        ([{"step": "ratio", "of": "water"}], "takes 2"),
        ([{"step": "log", "of": "sand"}], "no column 'sand'"),
        ([{"step": "log", "of": "plant"}], "needs numbers"),
        ([{"step": "year", "of": "plant"}], "where a date"),
        ([RATIO | {"name": "Slag"}], "had a column 'slag'"),
        ([RATIO, RATIO], "Choose another name"),
        ([{"step": "rename", "of": "water", "name": " "}], "is empty"),
        ([{"step": "keep", "of": "water"}], "some levels or a range"),
        ([{"step": "keep", "of": "water", "low": 5, "high": 1}], "Swap"),
        ([{"step": "keep", "of": "water", "low": float("nan")}], "finite"),
        ([{"step": "keep", "of": "water", "low": 1000}], "No row is left"),
        ([NORTH | {"levels": ["west"]}], "no value 'west'"),
        ([GOOD | {"low": 0}], "the same in every row"),
        ([{"step": "log", "of": "grade"}, GOOD], "Undo that"),
        ([NORTH] * 101, "limit is 100"),
    ],
)
def test_a_step_that_cannot_be_taken_is_refused(steps, message):
    with pytest.raises(InputError, match=message):
        read(*steps)


def test_a_data_frame_keeps_its_own_labels_unless_they_are_merged():
    table = MIXES.assign(grade=np.where(MIXES.grade > 6, "1", "0"))
    model = kwcore.train(
        kwcore.read_data(table, steps=[NORTH, {"step": "rename", "of": "grade", "name": "g"}])
    )
    assert model.classes == ("0", "1")
    assert kwcore.train(kwcore.read_data(table, steps=[GOOD | {"low": 1}])).classes == ("no", "yes")


@pytest.fixture(scope="module")
def models():
    """A model of shaped rows, as stored; one of a table that was shaped by hand; and that table."""
    coded = MIXES.assign(water=MIXES.water.mask(MIXES.index == 3, -999))
    steps = [
        {"step": "rename", "of": "cement", "name": "c"},
        {"step": "ratio", "of": ["water", "c"]},
        {"step": "weekday", "of": "poured", "name": "day"},
        NORTH | {"levels": ["north", "south"]},
        GOOD,
    ]
    model = kwcore.train(read(*steps, table=coded, drop=["water"], missing=[-999]))
    by_hand = coded[["cement", "slag", "plant"]].assign(
        ratio=(coded.water / coded.cement).mask(coded.water == -999),
        day=DAYS.strftime("%u %a"),
        good=np.where(coded.grade >= 7, "yes", "no"),
    )
    kept = coded.plant != "east"
    return unpack_model(pack_model(model)), kwcore.train(read(table=by_hand[kept])), coded, by_hand[kept]


def test_a_model_takes_rows_in_the_columns_of_the_file(models):
    model, plain, raw, by_hand = models
    rows, expected = raw.loc[by_hand.index], plain.decision_values(by_hand)
    np.testing.assert_allclose(model.decision_values(rows), expected, rtol=1e-9)
    np.testing.assert_allclose(model.decision_values(rows.iloc[2].to_dict()), expected[2:3], rtol=1e-9)
    assert "day" not in rows
    with pytest.raises(InputError, match="lack 'water'"):
        model.predict(rows.drop(columns="water"))
    with pytest.raises(InputError, match="Give them by name"):
        model.predict(rows.drop(columns="grade").to_numpy())


def test_an_array_in_the_order_of_the_file_is_shaped_too():
    model = kwcore.train(read(RATIO, {"step": "year", "of": "poured"}))
    assert model.predict(MIXES.drop(columns="grade").to_numpy()).tolist() == model.predict(MIXES).tolist()


@pytest.mark.parametrize(
    "saved",
    [
        lambda table: table,
        lambda table: table.assign(c=0, day="stale"),
        lambda table: table.rename(columns=str.upper).iloc[:, ::-1],
    ],
)
def test_a_second_file_goes_through_every_step(models, saved):
    model, plain, raw, by_hand = models
    matched = match_rows(model.signature, read(table=saved(raw), target=""))
    assert matched.data.file_rows.tolist() == by_hand.index.tolist()
    assert matched.targets.tolist() == by_hand.good.tolist()
    np.testing.assert_allclose(model.decision_values(matched.data), plain.decision_values(by_hand), rtol=1e-9)
    assert "Left out 20 rows: the model is for rows where plant is north or south." in matched.notices
    assert not any(notice.startswith("Ignored") and "water" in notice for notice in matched.notices)
    assert len(match_rows(model.signature, matched.data).data) == len(by_hand)


def test_a_second_file_is_matched_by_position_before_the_steps():
    table = MIXES.drop(columns="poured")
    model = kwcore.train(read(RATIO, GOOD, table=table))
    matched = match_rows(model.signature, read(table=table.set_axis(list("uvwxy"), axis=1), target=""))
    assert model.decision_values(matched.data).tolist() == model.decision_values(table).tolist()
    assert (matched.targets == "yes").tolist() == (table.grade >= 7).tolist()


def test_a_filter_keeps_the_rows_of_a_second_file_that_it_cannot_judge():
    model = kwcore.train(read(NORTH, {"step": "keep", "of": "grade", "low": 5}))
    matched = match_rows(
        model.signature, read(table=MIXES.drop(columns="plant").assign(grade=None), target="")
    )
    assert len(matched.data) == len(MIXES)
    assert any("Without 'plant', all are kept" in notice for notice in matched.notices)
    with pytest.raises(InputError, match="no row where plant is north"):
        match_rows(model.signature, read(table=MIXES.assign(plant="east")))
