import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR

import kwcore
from kwcore.errors import InputError


def bakes(rows=500):
    """The best is heat 62, 14 minutes, the steel tin, and as much sugar as is allowed."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"heat": rng.uniform(0, 100, rows), "minutes": rng.integers(5, 31, rows)})
    table = table.assign(sugar=rng.uniform(10, 50, rows), tin=rng.choice(["clay", "glass", "steel"], rows))
    taste = -(((table.heat - 62) / 20) ** 2) - ((table.minutes - 14) / 5) ** 2 + table.sugar / 10
    return table.assign(taste=taste + (table.tin == "steel") + 0.05 * rng.normal(size=rows))


@pytest.fixture(scope="module")
def data():
    return kwcore.read_data(bakes(), "taste")


@pytest.fixture(scope="module")
def model(data):
    return kwcore.train(data, kwcore.Polynomial(), cost=30, epsilon=0.01)


@pytest.fixture(scope="module")
def loans():
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"amount": rng.integers(100, 3000, 700), "months": rng.integers(6, 61, 700)})
    table["income"] = np.where(rng.random(700) < 0.1, np.nan, rng.normal(150, 40, 700))
    odds = 3 - table.amount / 600 - table.months / 50 + (table.income.fillna(150) - 150) / 40
    data = kwcore.read_data(
        table.assign(status=np.where(rng.logistic(size=700) < odds, "good", "bad")), "status"
    )
    return kwcore.train(data, kwcore.Additive(1)), data


@pytest.mark.parametrize("kernel", [None, kwcore.Additive()], ids=["polynomial", "additive"])
def test_a_known_optimum_is_found_within_its_limits(kernel, model, data):
    model = model if kernel is None else kwcore.train(data, kernel)
    found = kwcore.optimize(model, data, "high", limits={"sugar": (None, 30)})
    assert list(found) == ["heat", "minutes", "sugar", "tin", "prediction"]
    best = found.iloc[0]
    assert (best.heat, best.sugar) == pytest.approx((62, 30), abs=4) and abs(best.minutes - 14) <= 1
    assert best.tin == "steel" and best.prediction == pytest.approx(4, abs=0.15)
    assert found.sugar.max() <= 30 and found.minutes.dtype.kind == "i" and not model.unfamiliar(found).any()
    assert found.prediction.is_monotonic_decreasing and len(found.drop_duplicates()) == 5
    np.testing.assert_allclose(found.prediction, model.predict(found))


def test_locks_and_levels_hold_and_low_is_low(model, data):
    found = kwcore.optimize(model, data, "low", {"minutes": 14, "heat": [40, 70], "tin": ["clay", "steel"]})
    assert set(found.minutes) == {14} and found.heat.between(40, 70).all() and "glass" not in set(found.tin)
    assert found.tin[0] == "clay" and found.heat[0] < 45 and found.sugar[0] < 14
    assert found.prediction.is_monotonic_increasing


def test_columns_that_go_together_stay_together_and_a_made_column_follows_its_parts():
    rng = np.random.default_rng(2)
    table = pd.DataFrame({"cement": rng.uniform(150, 500, 300)})
    table["water"] = table.cement / 2 + rng.normal(0, 12, 300)
    table["strength"] = table.cement / 5 - table.water / 4 + rng.normal(0, 0.5, 300)
    steps = [{"step": "ratio", "of": ["water", "cement"], "name": "ratio"}]
    data = kwcore.read_data(table, "strength", steps=steps, undo="all")
    model = kwcore.train(data, kwcore.Linear())
    found = kwcore.optimize(model, data, limits={"cement": (None, 400), "ratio": (0.46, None)})
    np.testing.assert_allclose(found.ratio, found.water / found.cement)
    assert found.ratio.min() >= 0.46 and (found.cement[0], found.water[0]) == pytest.approx((400, 184), abs=5)
    free = kwcore.optimize(model, data)
    assert (free.water - free.cement / 2).abs().max() < 4 * 12
    with pytest.raises(InputError, match=r"'ratio' follows 'water', 'cement'"):
        kwcore.optimize(model, data, limits={"ratio": 0.5})


def test_the_smallest_change_is_that_of_a_search_through_every_value(loans):
    model, data = loans
    row = pd.Series({"amount": 2000, "months": 40, "income": np.nan})
    found = kwcore.optimize(model, data, "good", start=row, vary=["amount", "months"], reach=0.7)
    assert list(found) == ["amount", "months", "income", "chance"] and found.income.isna().all()
    np.testing.assert_allclose(found.chance, model.probabilities(found).good)
    assert found.chance.min() >= 0.7
    every = pd.DataFrame({"amount": np.arange(100, 2000), "months": 40, "income": np.nan})
    most = every.amount[model.probabilities(every).good >= 0.7].max()
    assert (found.amount[0], found.months[0]) == (most, 40)


def test_a_row_that_is_there_already_stays_and_one_that_cannot_get_there_is_told(loans):
    model, data = loans
    row = {"amount": 300, "months": 12, "income": 180.5}
    assert kwcore.optimize(model, data, "good", start=row).iloc[:, :3].to_dict("records") == [row]
    with pytest.raises(InputError, match=r"No change of 'months' reaches a chance of 90%"):
        kwcore.optimize(model, data, "bad", start=row, vary=["months"], reach=0.9)


def test_imported_models_are_searched_in_the_users_columns(loans):
    table = bakes(200).drop(columns="tin")
    columns = table.drop(columns="taste")
    model = kwcore.from_sklearn(make_pipeline(PCA(whiten=True), SVR(C=30)).fit(columns, table.taste))
    found = kwcore.optimize(model, kwcore.read_data(table, "taste"), limits={"sugar": 30}, count=1)
    assert found.heat[0] == pytest.approx(62, abs=10) and found.sugar[0] == 30
    np.testing.assert_allclose(found.prediction, model.predict(found[list(columns)]))
    svm = SVC(kernel="linear", C=0.01).fit(columns, table.taste > 0)
    row = columns[~svm.predict(columns)].iloc[0]
    changed = kwcore.optimize(kwcore.from_sklearn(svm), columns, True, start=row)
    assert svm.predict(changed[list(columns)]).all() and list(changed)[-1] == "decision value"


@pytest.mark.parametrize(
    ("request_", "named"),
    [
        ({"limits": {"sugar": (None, 2)}}, r"'sugar'.*at most 2\b"),
        ({"limits": {"sugar": (30, 20)}}, r"'sugar'.*30.*20"),
        ({"limits": {"sugar": "much"}}, r"'sugar'.*one number"),
        ({"limits": {"minutes": (7.2, 7.8)}}, r"'minutes'.*whole"),
        ({"limits": {"tin": "gold"}}, r"'tin'.*'gold'.*'clay'"),
        ({"limits": {"salt": 1}}, r"'salt'.*'heat'"),
        ({"goal": "tasty"}, "'tasty'"),
        ({"vary": ["heat"]}, "start"),
        ({"start": bakes()[:2]}, "2 rows"),
        ({"start": bakes()[:1], "vary": "heat", "limits": {"minutes": 30}}, "'minutes'"),
    ],
)
def test_an_impossible_request_is_named(request_, named, model, data):
    with pytest.raises(InputError, match=named):
        kwcore.optimize(model, data, **request_)
