"""What the additive kernel learns from tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import r2_score

import kwcore
from kwcore import Additive
from kwcore.model.additive import learning


def trained(table, y, types=None):
    """The table is taken as it is, so that no check does the kernel's work."""
    data = kwcore.read_data(table.assign(y=y), "y", use=list(table), types=types, undo="all")
    return kwcore.train(data, Additive())


def normal(random, rows, columns):
    return pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_a_second_cause_beside_a_strong_category_moves_the_chances(random):
    table = pd.DataFrame({"plan": random.choice(["a", "b"], 2000), "rise": random.integers(2, size=2000)})
    left = random.random(2000) < np.where(table.plan == "a", 0.15, 0.65) + 0.18 * table.rise
    rates = table.assign(rate=left).groupby(["plan", "rise"], as_index=False).rate.mean()
    chances = trained(table, left).probabilities(rates[["plan", "rise"]])[True]
    assert chances.tolist() == pytest.approx(rates.rate.tolist(), abs=0.04)


def test_chances_claim_nothing_on_noise(random):
    chances = trained(table := normal(random, 150, 30), random.random(150) < 0.5).probabilities(table)
    assert chances[True].between(0.3, 0.7).all()


@pytest.mark.parametrize("column", ["area", "price"])
@pytest.mark.parametrize("factor", [10, 100, -1e9])
def test_a_wild_cell_does_not_wreck_the_fit(column, factor, random):
    table = pd.DataFrame({"area": random.normal(120, 25, 1200), "age": random.uniform(0, 60, 1200)})
    table["price"] = 2000 * table.area - 900 * table.age + 1e5 + random.normal(0, 15_000, 1200)
    seen, unseen = table[:800].copy(), table[800:]
    seen.loc[7, column] *= factor
    model = trained(seen[["area", "age"]], seen.price)
    assert r2_score(unseen.price, model.predict(unseen)) > 0.9
    assert abs(model.predict(seen)[7]) < 1.2 * table.price.max()


@pytest.mark.parametrize("zeros", [0, 0.85])
def test_predictions_keep_the_sign_and_the_mean(zeros, random):
    table = normal(random, 2000, 4)
    means = np.exp(3 + 0.8 * table.x0 + 0.4 * table.x1)
    spent = means * random.lognormal(-0.32, 0.8, 2000) * (random.random(2000) >= zeros) / (1 - zeros)
    model = trained(table, spent)
    predicted = model.predict(table)
    assert predicted.min() >= 0 if zeros else (predicted.min() > 0 and model.link.is_logarithmic)
    assert predicted.mean() == pytest.approx(spent.mean(), rel=0.03)
    assert r2_score(means, predicted) > (0.8 if zeros else 0.9)


def test_mostly_zero_spending_keeps_the_mean_of_each_group(random):
    table = normal(random, 3000, 2).assign(member=random.choice(["no", "yes"], 3000))
    spent = (random.random(3000) < np.where(table.member == "yes", 0.25, 0.05)) * random.lognormal(4, 1, 3000)
    means = table.assign(spent=spent, predicted=trained(table, spent).predict(table)).groupby("member").mean()
    assert means.predicted.tolist() == pytest.approx(means.spent.tolist(), rel=0.15)


def test_a_zero_outside_the_sample_of_a_long_table_is_not_taken_the_logarithm_of(random, monkeypatch):
    monkeypatch.setattr(learning, "LEARNING_ROWS", 200)
    table = normal(random, 2500, 2)
    spent = np.exp(table.x0 + random.normal(0, 0.3, 2500)).mask(table.index == 0, 0)
    assert r2_score(spent, trained(table, spent).predict(table)) > 0.7


def test_a_long_tail_that_comes_from_a_column_needs_no_logarithm(random):
    table = normal(random, 1000, 2).assign(size=random.lognormal(0, 0.7, 1000))
    assert not trained(table, 9 + 5 * table["size"] + table.x0 + random.normal(size=1000)).link.is_logarithmic


def test_120_towns_are_used(random):
    towns, effects = random.integers(120, size=2000), random.normal(size=120)
    table = normal(random, 2000, 2).assign(town=[f"t{town:03}" for town in towns])
    curve = kwcore.expand(trained(table, effects[towns] + random.normal(size=2000))).curve("town")
    assert r2_score(effects - effects[towns].mean(), curve.sort_values("value").effect) > 0.9


def test_a_curve_follows_the_rush_hours(random):
    table = normal(random, 2000, 2).assign(hour=random.integers(24, size=2000))
    rides = np.where(table.hour.isin([7, 8, 17, 18]), 280, 80) + random.normal(0, 30, 2000)
    curve = kwcore.expand(trained(table, rides)).curve("hour")
    effects = curve.effect.groupby(curve.value.isin([7, 8, 17, 18]))
    assert effects.min()[True] - effects.max()[False] > 170


@pytest.mark.parametrize("column", ["income", "job"])
def test_a_gap_has_its_own_effect(column, random):
    table = pd.DataFrame({"income": random.normal(size=1000), "job": random.choice(["a", "b", "c"], 1000)})
    table.loc[:39, column] = np.nan
    curve = kwcore.expand(trained(table, 3 * table[column].isna() + random.normal(size=1000))).curve(column)
    gap = curve[curve.rows == 40].nlargest(1, "effect").iloc[0]
    assert gap.low < 3 * 0.96 < gap.high < gap.low + 0.8


def test_what_a_surface_adds_on_average_is_in_the_curves(random):
    table = normal(random, 2000, 2)
    table["x1"] = 0.8 * table.x0 + 0.6 * table.x1
    weights = kwcore.expand(trained(table, table.x0 * table.x1 + random.normal(0, 0.2, 2000)))
    surface = weights.surface("x0", "x1").assign(total=lambda lines: lines.effect * lines.rows)
    for name in table:
        sums = surface.groupby(name)[["total", "rows"]].sum().query("rows >= 50")
        assert (sums.total / sums.rows).abs().max() < 0.12
        curve = weights.curve(name).query("abs(value) < 2")
        # xy = s + c (x² + y² − 2), where s averages 0 along both columns if c = ρ / (1 + ρ²).
        assert np.polyfit(curve.value, curve.effect, 2)[0] == pytest.approx(0.8 / 1.64, abs=0.06)


def test_bands_cover_known_curves(random):
    covered = []
    for _ in range(8):
        table = normal(random, 400, 3)
        curves = {"x0": np.sin, "x1": np.square, "x2": np.negative}
        signal = sum(curve(table[name]) for name, curve in curves.items())
        weights = kwcore.expand(trained(table, signal + random.normal(size=400)))
        for name, curve in curves.items():
            lines = weights.curve(name)
            covered += list((curve(lines.value) - curve(table[name]).mean()).between(lines.low, lines.high))
    assert 0.88 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize("noise", ["normal", "standard_cauchy", "lognormal", "classes"])
def test_pure_noise_gets_at_most_one_surface(noise, random):
    y = random.random(600) < 0.3 if noise == "classes" else getattr(random, noise)(size=600)
    assert (kwcore.expand(trained(normal(random, 600, 15), y)).top(999).degree == 2).sum() <= 1


def test_a_rare_class_keeps_its_rows_in_the_sample_of_a_long_table(random, monkeypatch):
    monkeypatch.setattr(learning, "LEARNING_ROWS", 300)
    table = normal(random, 6000, 3)
    hit = random.random(6000) < expit(-5.5 + 2 * table.x0 * table.x1)
    model = trained(table, hit)
    assert kwcore.expand(model).top(1, by="effect").features[0] == ("x0", "x1")
    assert model.probabilities(table)[True].mean() == pytest.approx(hit.mean(), rel=0.2)


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"x": [0, 1, 1], "z": [1, 1, 0], "y": ["a", "b", "a"]}),
        pd.DataFrame({"x": [1.0, 2.0], "y": [0.5, 7.5]}),
        pd.DataFrame({"x": np.arange(30.0) ** 2 * 1e150, "y": np.arange(30.0) * 1e-150}),
        pd.DataFrame({"x": [0.0] * 399 + [5], "z": [1.5, np.nan] * 200, "y": np.arange(400.0)}),
        pd.DataFrame({"x": np.arange(40.0) ** 2, "copy": np.arange(40.0) ** 2, "y": [0.0] * 39 + [9.5]}),
        pd.DataFrame({"x": np.arange(40.0) ** 2, "y": list("ab") * 19 + ["c", "d"]}),
    ],
)
def test_the_smallest_and_oddest_tables_give_finite_curves(table):
    kind = "numeric" if table.y.dtype == float else "categorical"
    model = trained(table.drop(columns="y"), table.y, {"x": "numeric", "y": kind})
    curve = kwcore.expand(model).curve("x")
    assert np.isfinite(curve[["effect", "low", "high"]]).all(axis=None)
    assert np.isfinite(model.decision_values(table)).all()
