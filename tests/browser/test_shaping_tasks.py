"""Two whole tasks, from upload to download, checked against scikit-learn on a table shaped by hand."""

import io
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from tests.processes import wait_until

KERNEL = {"kernel": "poly", "degree": 2, "gamma": "auto", "coef0": 1}
# Both solvers stop at a tolerance of 0.001 on the scaled problem.
CLOSE = 0.01


def saved(table, path):
    table.to_csv(path, index=False)
    return path


def numbers_of(tab, chart):
    with tab.page.expect_download() as started:
        tab.page.locator(f".st-key-download-{chart}-csv button").click()
    return pd.read_csv(started.value.path())


def term_weights(features, chosen):
    """w for each feature and pair, toward the `chosen` rows, by the formula of the quadratic kernel."""
    rows, positive, class_weight = chosen
    scaled = StandardScaler().fit_transform(features)
    svc = SVC(**KERNEL | {"gamma": (gamma := 1 / features.shape[1])}, class_weight=class_weight)
    svc.fit(scaled[rows], positive[rows])
    alphas, vectors = svc.dual_coef_[0], dict(zip(features, svc.support_vectors_.T, strict=True))
    singles = {name: np.sqrt(2 * gamma) * alphas @ vectors[name] for name in features}
    squares = {f"{name}²": gamma * alphas @ vectors[name] ** 2 for name in features}
    pairs = combinations(features, 2)
    products = {f"{a} × {b}": np.sqrt(2) * gamma * alphas @ (vectors[a] * vectors[b]) for a, b in pairs}
    return pd.Series(singles | squares | products)


def test_water_over_cement_becomes_a_column_that_follows_new_rows_and_what_if(server, visit, tmp_path):
    rng = np.random.default_rng(0)
    mixes = pd.DataFrame(
        rng.uniform([150, 120, 3], [500, 240, 90], (220, 3)), columns=["cement", "water", "age"]
    )
    mixes = mixes.round(1)
    by_hand = mixes.assign(ratio=mixes.water / mixes.cement)
    strength = (90 * np.exp(-1.5 * by_hand.ratio) + mixes.age / 10 + rng.normal(size=220)).round(2)
    peer = TransformedTargetRegressor(
        make_pipeline(StandardScaler(), SVR(**KERNEL)), transformer=StandardScaler()
    )
    expected = peer.fit(by_hand[:200], strength[:200]).predict(by_hand[200:])

    tab = visit(server.url)
    tab.upload(saved(mixes.assign(strength=strength)[:200], tmp_path / "mixes.csv"))
    tab.switch("New column")
    tab.choose("Of", "water")
    tab.choose("Divided by", "cement")
    tab.enter("Name", "age")
    tab.press("Add")
    tab.sees("Choose another name")
    tab.enter("Name", "")
    tab.press("Add")
    tab.sees("has 200 rows and 4 columns")
    tab.train("Polynomial")
    assert tab.chart("heatmap")["labels"][-1] == "water / cement"

    tab.go("Explain")
    tab.switch("What if")
    tab.enter("water", 200)
    ratio = tab.page.get_by_role("spinbutton", name="/ cement")
    wait_until(lambda: float(ratio.input_value()) == pytest.approx(200 / mixes.cement[0]))
    tab.switch("Ranked list")
    tab.upload(saved(mixes[200:], tmp_path / "planned.csv"))
    tab.sees("all 20 rows")
    tab.settle()  # until then, the box that took the last file may still stand there
    tab.upload(saved(mixes[["age"]], tmp_path / "wrong.csv"))
    tab.sees("wrong.csv lacks")
    predicted = pd.read_csv(io.BytesIO(tab.download("All 20 rows with their predictions")))
    assert predicted[list(mixes)].to_numpy().tolist() == mixes[200:].to_numpy().tolist()
    assert predicted.prediction.tolist() == pytest.approx(expected, abs=CLOSE * strength.std())
    assert len(tab.faults()) == 1


def test_many_grades_open_on_all_classes_and_merge_into_seven_or_more(server, visit, tmp_path):
    rng = np.random.default_rng(1)
    wines = pd.DataFrame(
        rng.normal([10, 0.5, 3], [1, 0.2, 0.1], (240, 3)), columns=["alcohol", "acidity", "pH"]
    )
    wines = wines.round(3)
    taste = wines.alcohol - 4 * wines.acidity + rng.normal(0, 0.4, 240)
    quality = pd.qcut(taste, [0, 0.05, 0.45, 0.82, 0.95, 1], labels=False).to_numpy() + 4
    sizes = pd.Series(quality).value_counts().sort_index()
    balanced = len(quality) / len(sizes) / sizes

    tab = visit(server.url)
    tab.upload(saved(wines.assign(quality=quality), tmp_path / "wines.csv"))
    tab.choose("Kernel", "Polynomial")
    tab.sees("training balances them")
    assert numbers_of(tab, "target").rows.tolist() == sizes.tolist()
    tab.train()
    overview = numbers_of(tab, "overview").set_index("(term)")
    for place, grade in enumerate(sizes.index):
        contests = [
            (
                np.isin(quality, [grade, other]),
                quality == grade,
                {True: balanced[grade], False: balanced[other]},
            )
            for other in sizes.index.drop(grade)
        ]
        mean = sum(term_weights(wines, contest) for contest in contests) / len(contests)
        assert overview.iloc[:, place].tolist() == pytest.approx(mean[overview.index].tolist(), abs=CLOSE)

    tab.go("Data")
    tab.switch("Merge into two classes")
    tab.press("Merge them")
    tab.sees("is yes in 18% of the rows")
    tab.train()
    tab.switch("Ranked terms")
    terms = numbers_of(tab, "terms").set_index("term").weight
    expected = term_weights(wines, (slice(None), quality >= 7, "balanced"))
    assert terms[expected.index].tolist() == pytest.approx(expected.tolist(), abs=CLOSE)

    tab.go("Data")
    tab.press("Undo")
    tab.press("as a number")
    tab.sees("runs from 4 to 8")
    assert not tab.faults()
