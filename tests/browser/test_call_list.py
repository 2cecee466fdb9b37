"""From a table of customers to the 200 to call first, each one's chance of leaving, and why."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tests.browser.harness import CENTRE
from tests.processes import wait_until


@pytest.fixture
def customers(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"customerID": [f"{number:06}" for number in range(900)]})
    table = table.assign(tenure=random.integers(1, 72, 900), calls=random.poisson(3, 900))
    table["contract"] = random.choice(["monthly", "yearly"], 900)
    risk = 1 / (1 + np.exp(table.tenure / 15 - 2 * (table.contract == "monthly")))
    table.assign(Churn=np.where(random.random(900) < risk, "Yes", "No")).to_csv(
        tmp_path / "telco.csv", index=False
    )
    return tmp_path / "telco.csv", risk


def held_out_by_scikit_learn(table):
    scalers = (StandardScaler(), ["tenure", "calls"]), (StandardScaler(with_std=False), ["yearly"])
    svm = make_pipeline(
        make_column_transformer(*scalers),
        SVC(kernel="poly", degree=2, gamma="auto", coef0=1, class_weight="balanced"),
    )
    rows, folds = (
        table.assign(yearly=1.0 * (table.contract == "yearly")),
        StratifiedKFold(shuffle=True, random_state=0),
    )
    return cross_val_predict(svm, rows, table.Churn, cv=folds, method="decision_function")


def click_in_list(tab, x, y):
    """The table is a canvas, so its cells can only be reached by position."""
    grid = tab.page.locator("[data-testid=stDataFrame] canvas").first
    grid.evaluate(CENTRE)
    box = grid.bounding_box()
    tab.page.mouse.move(box["x"] + x - 2, box["y"] + y)
    tab.page.wait_for_timeout(150)
    tab.page.mouse.click(box["x"] + x, box["y"] + y, delay=50)


def test_the_200_customers_to_call_first(owner_at, customers):
    path, risk = customers
    table, tab = pd.read_csv(path, dtype={"customerID": str}), owner_at("explain", path, "polynomial")
    tab.switch("Ranked list")
    tab.choose("Only where", "Churn")
    tab.choose("is", "No")
    tab.sees(f"Of {(table.Churn == 'No').sum()} rows where")
    tab.settle()
    calls = pd.read_csv(io.BytesIO(tab.download("These 200 rows")), dtype={"customerID": str})
    every = pd.read_csv(io.BytesIO(tab.download("All 900 rows")))
    sheet = pd.read_excel(io.BytesIO(tab.download("Excel")), engine="calamine", dtype={"customerID": str})

    chances = every["chance: Yes"]
    assert np.abs(chances - risk).mean() < 0.06
    np.testing.assert_allclose(every["decision: Yes over No"], held_out_by_scikit_learn(table), atol=0.02)
    first = chances[table.Churn == "No"].nlargest(200)
    np.testing.assert_allclose(
        [calls["chance: Yes"], sheet["chance: Yes"], chances[calls.row - 1]], [first] * 3
    )
    assert calls.customerID.tolist() == sheet.customerID.tolist() == table.customerID[calls.row - 1].tolist()
    assert {*calls.loc[0, ["reason 1", "reason 2"]]} == {
        f"tenure is {calls.tenure[0]} (raises it)",
        "contract is monthly (raises it)",
    }

    click_in_list(tab, 35, 52)
    tab.sees(f"For row {calls.row[0]},")
    tab.settle()
    tab.switch("What if")
    tab.enter("tenure", 500)
    tab.sees("but the model has seen only 1 to 71")
    tab.switch("One row")
    before = tab.params
    click_in_list(tab, 136, 17)  # the menu of customerID, which is in the order of the rows
    tab.page.get_by_text("Sort descending").click()
    tab.settle()
    assert tab.params == before
    click_in_list(tab, 35, 52)
    wait_until(lambda: tab.params["row"] == "500")
    tab.settle()
    click_in_list(tab, 35, 87)
    wait_until(lambda: tab.params["row"] == "499")
    assert tab.faults() == []
