"""A second file gets what the training cells got, and is compared with them column by column."""

import numpy as np
import pandas as pd
import pytest

import kwcore
from kwcore.analysis.validation.predictions import score_rows, scored_table
from kwcore.cli.main import main
from kwcore.data.checks.shifts import column_shifts
from kwcore.data.remarks import Kind
from kwcore.errors import InputError
from kwcore.formats.source import Source
from kwcore.workspace.intake import read_second_file

RANDOM = np.random.default_rng(90)


def houses(rows):
    area, fee = RANDOM.normal(120, 25, rows).round(), RANDOM.uniform(50, 150, rows).round()
    town = RANDOM.choice(["Ash", "Elm", "Oak"], rows)
    price = (3 * area - fee + RANDOM.normal(0, 9, rows)).round()
    return pd.DataFrame({"area": area, "fee": fee, "town": town, "price": price})


OLD, NEW = houses(400), houses(60)


def file(table):
    return Source("new.csv", table.to_csv(index=False).encode())


def scored(model, table):
    return score_rows(model, read_second_file(file(table), model, {})[0])


def of_kind(result, kind):
    return [remark for remark in result.remarks if remark.kind is kind]


def written(values, form):
    return [form.format(value) for value in values]


@pytest.fixture(scope="module")
def model():
    table = OLD.assign(area=written(OLD.area, "{} m2"), fee=written(OLD.fee, "${}"))
    return kwcore.train(kwcore.read_data(file(table)), kwcore.Linear())


def test_rows_like_the_training_rows_get_no_warning(model):
    result = scored(model, NEW)
    assert (of_kind(result, Kind.UNLIKE_TRAINING), result.unfamiliar_in) == ([], {})


@pytest.mark.parametrize("factor", [10.76, 1 / 10.76])
@pytest.mark.parametrize("rows", [1, 60])
def test_a_column_in_another_unit_is_named_and_its_rows_are_counted_and_marked(model, factor, rows):
    table = NEW.assign(area=np.where(np.arange(60) < rows, NEW.area * factor, NEW.area))
    result = scored(model, table)
    (remark,) = of_kind(result, Kind.UNLIKE_TRAINING)
    assert remark.columns == ("area",)
    assert f"{rows} of 60 rows" in remark.sentence
    assert scored_table(model, result, table)["unfamiliar in"].tolist() == ["area"] * rows + [""] * (
        60 - rows
    )


def test_the_predict_command_names_it_for_a_saved_model(tmp_path, capsys):
    kwcore.save(kwcore.train(kwcore.read_data(OLD), kwcore.Additive()), tmp_path / "m.kwmodel")
    NEW.assign(area=NEW.area * 10.76).to_csv(tmp_path / "feet.csv", index=False)
    main(["predict", str(tmp_path / "m.kwmodel"), str(tmp_path / "feet.csv"), "--format", "csv"])
    printed = capsys.readouterr()
    assert "'area' lies outside" in printed.err
    assert printed.out.count(",area\n") == 60


def test_written_units_are_converted_to_those_of_training(model):
    feet = NEW.assign(area=written(NEW.area / 0.09290304, "{:.6f} sqft"))
    assert scored(model, feet).predictions == pytest.approx(model.predict(NEW))
    assert model.predict(kwcore.read_data(file(feet))) == pytest.approx(model.predict(NEW))


def test_another_currency_is_never_taken_for_the_models(model):
    with pytest.raises(InputError, match="'fee' in '¥'"):
        scored(model, NEW.assign(fee=written(NEW.fee, "¥{}")))
    result = scored(model, NEW.assign(fee=["¥9000", *written(NEW.fee[1:], "${}")]))
    assert result.predictions[0] == model.predict(NEW.assign(fee=np.nan))[0]
    assert of_kind(result, Kind.MIXED_UNITS)
    assert result.unfamiliar_columns()[:2] == ["fee", ""]


def test_totals_gap_codes_and_stray_labels_count_for_no_score():
    def coded(table):
        return table.assign(price=table.price.mask(table.index % 10 == 0, -999))

    model = kwcore.train(kwcore.read_data(coded(OLD)), kwcore.Linear())
    total = coded(NEW).sum(numeric_only=True).to_frame().T.assign(town="Total")
    assert scored(model, pd.concat([coded(NEW), total])).targets.isna().tolist() == list(NEW.index % 10 == 0)

    def labelled(table):
        return table.assign(
            price=np.where(table.index < 2, "pending", np.where(table.price > 260, "hi", "lo"))
        )

    model = kwcore.train(kwcore.read_data(labelled(OLD), "price"), kwcore.Linear())
    assert scored(model, labelled(NEW)).targets.isna().sum() == 2


def test_shifted_columns_come_largest_first_and_random_halves_have_none():
    for _ in range(10):
        assert column_shifts(OLD, houses(300), OLD) == []
    new = houses(400)
    new = new.assign(
        area=new.area + 50, town=new.town.replace("Ash", "Oak"), fee=new.fee.mask(new.index < 80)
    )
    shifts = column_shifts(OLD, new, OLD)
    assert [shift.column for shift in shifts] == ["area", "town", "fee"]
    assert shifts[2].after == "(missing) in 20%"
