"""Each check fires on its kind of table, can be undone, and leaves tables that only look alike alone."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import kwcore
from kwcore.data.cells.scale_order import scale_order
from kwcore.data.remarks import Kind, Level
from kwcore.errors import InputError
from kwcore.export.formula.writing import formula
from kwcore.formats.source import Source
from kwcore.workspace.intake import cells_as_typed
from tests.export.formulas import module_of

ROWS = 600
RANDOM = np.random.default_rng(26)
AREA, AGE, NOISE, COIN = (RANDOM.normal(120, 25, ROWS).round(1), *RANDOM.uniform(0, 1, (3, ROWS)))
LEFT = COIN < 0.3
HOUSES = pd.DataFrame({"area": AREA, "age": (60 * AGE).round(), "price": (3 * AREA + 40 * NOISE).round(1)})
CUSTOMERS = HOUSES.drop(columns="price").assign(churn=np.where(LEFT, "yes", "no"))


def read(table, **options):
    options.setdefault("target", next((name for name in ("price", "churn", "y") if name in table), None))
    return kwcore.read_data(io.BytesIO(table.to_csv(index=False).encode()), **options)


def only(data, kind, level):
    (remark,) = data.remarks_of(kind)
    assert remark.level is level
    return remark


def after(remark, table, remedy=0, **options):
    return read(table, **remark.remedies[remedy].applied_to(options))


def checked(data):
    return [remark for remark in data.remarks if remark.level is not Level.NOTE]


def with_cells(values, rows, cells):
    changed = np.array(values, dtype=object)
    changed[rows] = cells
    return changed


@pytest.mark.parametrize(
    "table",
    [
        HOUSES,
        CUSTOMERS,
        load_iris(as_frame=True).frame,
        HOUSES.assign(income=RANDOM.lognormal(10, 1.2, ROWS).round()),
        HOUSES.assign(spend=np.where(COIN < 0.85, 0, RANDOM.lognormal(4, 1, ROWS).round(2))),
        HOUSES.assign(fee=RANDOM.choice([99, 199, 299, 499, 999], ROWS), weight=RANDOM.normal(70, 9, ROWS)),
        HOUSES.assign(vote=RANDOM.choice([-1, 0, 1], ROWS), degrees=RANDOM.normal(3, 8, ROWS).round()),
        HOUSES.assign(firm=RANDOM.choice(["Total", "Shell", "All Saints", "Mean Machine"], ROWS), year=2009),
        HOUSES.assign(sold=pd.date_range("2020-01-01", periods=ROWS, freq="31h")),
        CUSTOMERS.assign(plan=np.where(np.where(LEFT, 0.85, 0.1) > NOISE, "monthly", "yearly")),
        CUSTOMERS.assign(bonus=np.where(np.where(LEFT, 0.7, 0.1) > NOISE, np.nan, AREA)),
    ],
)
def test_an_ordinary_table_is_left_alone(table):
    assert checked(read(table)) == []


@pytest.mark.parametrize(
    ("table", "values"),
    [
        (CUSTOMERS, np.where(LEFT, RANDOM.choice(["price", "moved"], ROWS), "")),
        (CUSTOMERS, np.where(LEFT, np.nan, AGE)),
        (CUSTOMERS, np.where(LEFT, AREA, 0)),
        (CUSTOMERS, np.where(LEFT ^ (NOISE < 0.02), "closed", "open")),
        (HOUSES, np.where(NOISE < 0.02, 300, HOUSES.price)),
    ],
)
def test_a_column_that_gives_the_target_away_is_left_out_until_it_is_kept(table, values):
    table = table.assign(leak=values)
    data = read(table)
    assert data.features == ("area", "age")
    kept = after(only(data, Kind.GIVEAWAY, Level.DONE), table)
    assert "leak" in kept.features
    assert only(kept, Kind.GIVEAWAY, Level.WARNING).columns == ("leak",)


@pytest.mark.parametrize(
    ("table", "values"),
    [
        (
            CUSTOMERS,
            np.where(
                LEFT ^ (NOISE < 0.02), np.where(AGE < 0.5, "shut", "lost"), np.where(AGE < 0.5, "on", "idle")
            ),
        ),
        (HOUSES, np.log(HOUSES.price)),
        (HOUSES, pd.qcut(HOUSES.price, 4, list("pqrs"))),
    ],
)
def test_a_column_that_may_be_a_true_cause_is_only_asked_about(table, values):
    table = table.assign(near=values)
    question = only(data := read(table), Kind.GIVEAWAY, Level.QUESTION)
    assert "near" in data.features
    assert "near" not in after(question, table).features


def test_percentages_among_fractions_take_their_scale():
    table = HOUSES.assign(share=with_cells(AGE.round(2), [3], "14%"))
    assert read(table).table.share.tolist() == with_cells(AGE.round(2), [3], 0.14).tolist()


@pytest.mark.parametrize(
    ("usual", "other", "factor"), [("{} m²", "{:.4f} sq ft", 10.7639), ("{}cm", "{}m", 0.01)]
)
def test_areas_and_lengths_are_converted(usual, other, factor):
    cells = [
        other.format(area * factor) if coin < 0.3 else usual.format(area)
        for area, coin in zip(AREA, COIN, strict=True)
    ]
    np.testing.assert_allclose(read(HOUSES.assign(area=cells)).table.area, AREA, rtol=1e-5)


@pytest.mark.parametrize(
    "expression", ["1.19 * area + age + 5", "area + age", "area - age", "area * age", "(area + age) / 2"]
)
def test_a_calculated_target_is_named(expression):
    table = HOUSES.assign(other=NOISE, price=HOUSES.eval(expression).round(2))
    remark = only(read(table), Kind.FORMULA, Level.QUESTION)
    assert remark.columns == ("area", "age")
    assert after(remark, table).features == ("other",)
    assert checked(after(remark, table, 1)) == []


@pytest.mark.parametrize(
    ("name", "cells"), [("area", [12_000]), ("area", [-4000, 9100]), ("price", [360_000])]
)
def test_wild_cells_are_named_and_one_answer_makes_them_gaps(name, cells):
    rows = [7, 300][: len(cells)]
    table = HOUSES.assign(**{name: with_cells(HOUSES[name], rows, cells)})
    remark = only(read(table), Kind.WILD_CELLS, Level.QUESTION)
    assert "line 9" in remark.sentence
    assert np.flatnonzero(after(remark, table).table[name].isna()).tolist() == rows
    assert checked(after(remark, table)) == checked(after(remark, table, 1)) == []


def test_a_gap_code_is_a_gap_in_every_column_and_in_new_rows_but_stays_in_the_users_cells():
    sensors = pd.DataFrame(
        RANDOM.normal(size=(ROWS, 13)) * np.geomspace(1, 400, 13) + np.geomspace(5, 1500, 13)
    )
    table = sensors.round(1).add_prefix("s").mask(RANDOM.random((ROWS, 13)) < 0.04, -200).assign(y=NOISE)
    data = read(table)
    assert data.table.isna().equals(table == -200)
    file = Source("air.csv", table.to_csv(index=False).encode())
    assert cells_as_typed(file, data).astype(float).equals(table)
    model = kwcore.train(data, kwcore.Linear())
    assert model.predict(table).tolist() == model.predict(table.replace(-200, np.nan)).tolist()
    assert not after(only(data, Kind.GAP_CODE, Level.DONE), table).table.isna().any(axis=None)


@pytest.mark.parametrize("label", ["Subtotal", "{} total", ""])
def test_subtotal_rows_are_left_out(label):
    rows = HOUSES.assign(town=np.repeat(list("ABCDEFGHIJ"), ROWS // 10))
    parts = [
        pd.concat([own, own.sum(numeric_only=True).to_frame().T.assign(town=label.format(town))])
        for town, own in rows.groupby("town")
    ]
    table = pd.concat(parts)
    data = read(table)
    assert data.table.price.tolist() == HOUSES.price.tolist()
    assert list(data.table.town.cat.categories) == list("ABCDEFGHIJ")
    assert len(after(only(data, Kind.TOTALS, Level.DONE), table)) == len(table)


def test_stray_labels_are_set_aside():
    table = CUSTOMERS.assign(churn=with_cells(CUSTOMERS.churn, [1, 5, 9], "pending"))
    data = read(table)
    assert kwcore.train(data, kwcore.Linear()).classes == ("no", "yes")
    assert after(only(data, Kind.STRAY_LABELS, Level.DONE), table).table.churn.nunique() == 3


def test_a_count_is_a_number_and_a_grade_stays_classes():
    table = HOUSES.drop(columns="price").assign(y=RANDOM.poisson(1.6, ROWS).clip(max=7))
    assert kwcore.train(data := read(table), kwcore.Linear()).task == "regression"
    assert after(only(data, Kind.COUNT, Level.DONE), table).has_classes
    assert read(table.assign(y=RANDOM.integers(0, 6, ROWS))).has_classes


def test_mixed_units_are_converted_or_else_gaps():
    grams = np.where(COIN < 0.2, [f"{area * 1000:.0f} g" for area in AREA], [f"{area} kg" for area in AREA])
    table = HOUSES.assign(mass=grams, fee=np.where(COIN < 0.2, "¥9000", [f"${age:.2f}" for age in AGE]))
    data = read(table)
    np.testing.assert_allclose(data.table.mass, AREA)
    assert data.table.fee.isna().tolist() == (COIN < 0.2).tolist()
    undone = after(data.remarks_of(Kind.MIXED_UNITS)[1], table)
    assert [remark.level for remark in undone.remarks_of(Kind.MIXED_UNITS)] == [Level.DONE, Level.WARNING]


def test_postcodes_and_many_towns_are_categories_and_weights_are_no_feature():
    table = pd.concat([HOUSES] * 3).assign(
        zipcode=RANDOM.choice(98_001 + RANDOM.permutation(199)[:30], 3 * ROWS),
        town=[f"town {chr(65 + n % 26)}{chr(65 + n // 26)}" for n in RANDOM.integers(0, 120, 3 * ROWS)],
        sample_weight=RANDOM.uniform(1, 9, 3 * ROWS),
    )
    data = read(table)
    assert data.features == ("area", "age", "zipcode", "town")
    assert [len(data.table[name].cat.categories) for name in ("zipcode", "town")] == [30, 120]
    assert after(only(data, Kind.CODES, Level.DONE), table).table.zipcode.dtype == float
    assert "sample_weight" in after(only(data, Kind.SAMPLE_WEIGHTS, Level.DONE), table).features


@pytest.mark.parametrize(
    "levels",
    [
        "Strongly disagree;Disagree;Neither agree nor disagree;Agree;Strongly agree",
        "Very dissatisfied;Somewhat dissatisfied;Neutral;Satisfied;Don't know",
        "low risk;medium risk;high risk",
        "Mon;Tue;Wed;Thu;Fri;Sat;Sun",
        "Under $25,000;$25,000 to $49,999;$50,000 to $99,999;$100,000 or more",
        "none;3 days;2 weeks;6 months;1 year",
        "A1;A2;B1;B2",
        "blue;green;red",
    ],
)
def test_a_scale_has_its_own_order(levels):
    assert scale_order(sorted(levels.split(";"))) == levels.split(";")


def test_the_order_of_levels_reaches_the_curve_and_can_be_set():
    table = HOUSES.assign(size=RANDOM.choice(["High", "Low", "Medium"], ROWS))

    def curve(**options):
        model = kwcore.train(read(table, **options), kwcore.Additive(degree=1))
        return kwcore.expand(model).curve("size").value.tolist()

    assert curve() == ["Low", "Medium", "High"]
    assert curve(order={"size": ["medium", "high"]}) == ["Medium", "High", "Low"]
    with pytest.raises(InputError, match="'area' is no category"):
        read(table, order={"area": [1]})


def test_the_hour_is_added_where_it_matters_and_a_model_makes_it_for_new_rows():
    start = pd.Series(pd.date_range("2024-03-01", periods=ROWS, freq="h"))
    table = pd.DataFrame({"start": start, "wind": AGE, "y": 80 + 200 * start.dt.hour.isin([7, 8, 17]) + AREA})
    data = read(table)
    assert data.features == ("wind", "hour of start")
    new = pd.DataFrame({"start": ["2025-01-05 08:30", "2025-01-05 1:00 PM"], "wind": 0.5})
    assert kwcore.train(data, kwcore.Additive()).predict(new) == pytest.approx([400, 200], abs=20)
    assert after(only(data, Kind.DATE_PARTS, Level.DONE), table).features == ("wind",)


@pytest.mark.parametrize(
    ("zero", "step"), [("1899-12-30", "1D"), ("1970-01-01", "1s"), ("1970-01-01", "1ms")]
)
def test_a_time_that_is_a_number_gives_its_hour_also_in_the_formula(zero, step):
    start = pd.Series(pd.date_range("2024-03-01", periods=ROWS, freq="h"))
    table = pd.DataFrame({"created_at": (start - pd.Timestamp(zero)) / pd.Timedelta(step), "wind": AGE})
    data = read(table.assign(y=AREA + 200 * (start.dt.hour == 8)))
    assert data.table["hour of created_at"].astype(int).tolist() == start.dt.hour.tolist()
    model, rows = kwcore.train(data, kwcore.Linear()), table.head(24)
    assert list(map(module_of(formula(model))["predict"], rows.to_dict("records"))) == pytest.approx(
        model.predict(rows)
    )


def test_a_trend_is_not_taken_for_a_season():
    days = pd.date_range("2023-01-01", periods=ROWS)
    assert read(pd.DataFrame({"date": days, "a": AGE, "y": (NOISE - 0.5).cumsum()})).features == ("a",)


def test_a_telling_name_is_the_target_and_a_weak_guess_is_asked_about():
    stones = HOUSES.assign(x=AGE, y=NOISE, z=COIN)
    assert only(read(stones, target=None), Kind.TARGET, Level.NOTE).columns == ("price",)
    table = stones[["area", "x", "z"]].set_axis(["alpha", "beta", "gamma"], axis=1)
    question = only(read(table), Kind.TARGET, Level.QUESTION)
    assert [after(question, table, at).target for at in range(2)] == ["gamma", "alpha"]
    assert checked(after(question, table)) == []


def test_all_checks_can_be_undone_and_an_unknown_one_is_refused():
    table = HOUSES.assign(age=np.where(COIN < 0.1, -999, HOUSES.age), copy=HOUSES.price)
    assert checked(read(table, undo="all")) == []
    with pytest.raises(InputError, match="gap_code"):
        read(table, undo=["gapcodes"])
