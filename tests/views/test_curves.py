"""An additive model's curves and surfaces, in the user's units and as they are drawn."""

import json
import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kwcore
from kwcore.analysis.effects.amounts import amounts_of, class_chances, curve_lines, strongest_curves
from kwcore.views.charts.bars import led_by
from kwcore.views.charts.curves import curves_chart, overlaid_chart, shape_title
from kwcore.views.explain.row import shapley_chart
from kwcore.views.parts.digits import compact
from kwcore.views.parts.wording import Unit, sides_of

RANDOM, ROWS = np.random.default_rng(0), 500
TABLE = pd.DataFrame(
    {
        "<u>area": RANDOM.uniform(50, 150, ROWS).round(),
        "plan": RANDOM.choice(["$x$", "<u>b", "c"], ROWS),
        "flag": RANDOM.integers(0, 2, ROWS),
        "age": pd.Series(RANDOM.normal(40, 10, ROWS).round(1)).mask(np.arange(ROWS) % 9 == 0),
        "town": RANDOM.choice([f"town {number}" for number in range(12)], ROWS),
    }
)
SIZE = (TABLE["<u>area"] - 100) / 25 + 1.5 * (TABLE.plan == "c")
UNIT = Unit("Price", "Change in price")


def fitted(target, degree=1, **options):
    return kwcore.train(kwcore.read_data(TABLE.assign(y=target), "y"), kwcore.Additive(degree), **options)


def lines_of(model, *columns, classes=None):
    expansion = kwcore.expand(model, classes)
    return curve_lines(expansion, amounts_of(expansion), columns or strongest_curves(expansion))


@pytest.fixture(scope="module")
def prices():
    return fitted(1000 * np.exp(SIZE + np.random.default_rng(1).normal(0, 0.1, ROWS)))


@pytest.fixture(scope="module")
def grades():
    noisy = SIZE + np.random.default_rng(2).normal(size=ROWS)
    return fitted(pd.qcut(noisy, 3, ["low", "mid", "top"]).astype(str), probability=True)


def test_points_are_what_setting_the_column_does_to_the_mean_chance():
    model = fitted(
        np.where(SIZE + np.random.default_rng(3).normal(size=ROWS) > 1, "yes", "no"), probability=True
    )
    lines = lines_of(model, "plan")
    means = [model.probabilities(TABLE.assign(plan=level)).yes.mean() for level in lines.value]
    np.testing.assert_allclose(lines.effect, 100 * (means - model.probabilities(TABLE).yes.mean()), atol=1e-4)
    np.testing.assert_allclose(
        lines_of(model, "plan", classes=("yes", "no")).effect, -lines.effect, atol=1e-9
    )


def test_each_class_has_the_mean_chance_that_the_model_gives(grades):
    lines = class_chances(grades, 2)
    assert list(lines.column.unique()) == ["<u>area", "plan"]
    for line in lines[lines.column == "plan"].to_dict("records"):
        expected = 100 * grades.probabilities(TABLE.assign(plan=line["value"])).mean()
        np.testing.assert_allclose(
            [line[place] for place in "012"], expected, atol=3
        )  # on a sample of the rows


def test_a_model_of_the_logarithm_speaks_in_percent_and_in_the_targets_own_units(prices):
    assert prices.link.is_logarithmic
    lines = lines_of(prices, "plan").set_index("value").effect
    at = {level: prices.predict(TABLE[:1].assign(plan=level))[0] for level in ("c", "$x$")}
    assert (100 + lines["c"]) / (100 + lines["$x$"]) == pytest.approx(at["c"] / at["$x$"])
    steps = (
        shapley_chart(kwcore.shapley(prices, TABLE[:1], TABLE), sides_of(prices, None)).figure.data[0].text
    )
    assert float(steps[-1].replace(",", "")) == pytest.approx(prices.predict(TABLE[:1])[0], rel=0.01)
    assert steps[1].endswith("%")


def test_every_chart_of_curves_is_valid_and_keeps_users_text_as_text(prices, grades):
    joint = fitted(SIZE + (TABLE.age.fillna(40) - 40) / 5 * (TABLE.plan == "c"), 2)
    lines, expansion = lines_of(prices), kwcore.expand(joint)
    drawn = {"0": ("<u>low", "#2a76d2"), "1": ("mid", "#e4620e")}
    figures = [
        curves_chart(lines, UNIT).figure,
        *(curves_chart(own, UNIT).figure for _, own in lines.groupby("column")),
        curves_chart(lines.groupby("column").head(1), UNIT).figure,  # as little as a publication may leave
        overlaid_chart("Chances", "Of each class.", class_chances(grades, 5), drawn, "%", False).figure,
        *map(kwcore.plot, (prices, joint, expansion.curve("age"), expansion.surface("age", "plan"))),
    ]
    for figure in figures:
        assert go.Figure(figure.to_dict()).layout.title.text
        assert not re.search(r"<u>|\$x\$|\x1f", json.dumps(json.loads(figure.to_json()), ensure_ascii=False))
    surface = expansion.surface("age", "plan").query("plan == 'c' and rows > 0").dropna()
    assert set(surface.effect) <= set(figures[-1].data[0].z[-1])
    assert surface.effect.round(12).is_monotonic_increasing  # its first two cells are one value


def test_a_charts_numbers_are_those_that_it_draws(prices):
    chart = curves_chart(lines_of(prices), UNIT)
    assert (chart.table.column == "town").sum() == 7 and "7 of 12" in str(chart.figure.layout.annotations)
    assert chart.table.query("column == 'age'").value.isna().sum() == 1
    curve = next(trace for trace in chart.figure.data if getattr(trace, "mode", "") == "lines")
    np.testing.assert_allclose(curve.y, chart.table.query("column == '<u>area'").effect)


@pytest.mark.parametrize("largest", [3, 40, 1500])
def test_a_small_change_in_percent_keeps_its_figure_beside_a_large_one(largest):
    effects = np.array([-largest / 100 - 1.2, largest])
    lines = pd.DataFrame({"column": "plan", "value": ["a", "b"], "effect": effects, "rows": 9})
    figure = curves_chart(lines.assign(low=effects, high=effects), Unit("Price", "Change", "%")).figure

    def figures(texts):
        return [float(re.sub(r"&#37;|,|·.*", "", text).replace("−", "-")) for text in texts]

    assert figures(figure.data[1].text) == pytest.approx(effects, rel=0.05)
    axis = figure.layout.xaxis
    assert figures(axis.ticktext) == pytest.approx(100 * np.expm1(axis.tickvals)) and len(axis.tickvals) > 2


@given(st.lists(st.integers(-50, 50), min_size=3, max_size=8), st.integers(0, 30))
def test_a_title_never_disagrees_with_its_curve(effects, reach):
    effects = np.array(effects, dtype=float)
    curve = pd.DataFrame({"column": "age", "value": np.arange(len(effects)), "effect": effects})
    title = shape_title(curve.assign(low=effects - reach, high=effects + reach), UNIT)
    assert ("no clear" in title) == (np.ptp(effects) <= 2 * reach)
    if direction := re.search("rises|falls", title):
        assert (effects[-1] - effects[0]) * (1 if direction[0] == "rises" else -1) >= 0.8 * np.ptp(effects)
    elif ends := re.search(r"is (\d), lowest at (\d)", title):
        assert (effects[int(ends[1])], effects[int(ends[2])]) == (effects.max(), effects.min())


def test_a_title_names_the_longest_bar_unless_there_is_a_tie():
    assert led_by("Terms", ["a", "b"], np.array([1, -2.0])) == "Terms: b leads"
    assert led_by("Terms", ["a", "b"], np.array([2, -2.0])) == "Terms"


@pytest.mark.parametrize(
    ("value", "largest", "text"),
    [(0.314, 0.5, "0.31"), (-48.4, 70, "−48"), (1234, 5000, "1.2k"), (35e6, 4e7, "35M"), (-0.001, 5, "0")],
)
def test_a_figure_has_two_digits_of_the_largest(value, largest, text):
    assert compact(value, largest) == text
