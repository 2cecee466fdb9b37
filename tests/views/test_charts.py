import json
import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from kwcore import RBF, expand, pair_strengths, read_data, shapley, stability, sweep, train
from kwcore.analysis.effects.boundary import boundary
from kwcore.analysis.effects.local_effects import observed_effects
from kwcore.analysis.effects.pair_detail import pair_surface
from kwcore.analysis.effects.shapley import shapley_values
from kwcore.analysis.effects.waterfall import waterfall
from kwcore.analysis.findings.discovery import discover
from kwcore.analysis.search.sweep_weights import sweep_weights
from kwcore.analysis.terms.compare import compare
from kwcore.analysis.terms.heatmaps import column_heatmap, heatmap, ranked_pairs
from kwcore.analysis.terms.overview import overview
from kwcore.analysis.validation.folds import Folding
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.scores import cross_validate
from kwcore.export.tables import frame_csv
from kwcore.model.check import check
from kwcore.views.charts.bars import term_bars
from kwcore.views.charts.findings import column_chart, pair_chart
from kwcore.views.charts.matrices import term_heatmap
from kwcore.views.explain.row import row_sentence, shapley_chart, shapley_matrix
from kwcore.views.explain.summary import summary_chart
from kwcore.views.explain.waterfall import waterfall_chart
from kwcore.views.explore.comparison import change_bars, compared_heatmaps
from kwcore.views.explore.grid import grid_chart
from kwcore.views.explore.paths import paths_chart
from kwcore.views.interactions.effects import effects_chart
from kwcore.views.interactions.importance import ranking_bars
from kwcore.views.interactions.pair import surface_chart
from kwcore.views.interactions.strengths import strength_bars, strength_matrix
from kwcore.views.parts import style, wording
from kwcore.views.shared.finding_words import Worded
from kwcore.views.train.boundary import boundary_chart
from kwcore.views.train.scores import outcomes
from kwcore.views.weights.check import check_chart, degree_bars
from kwcore.views.weights.classes import overview_chart
from tests.reference import from_arrays, mixed_table

NAMES = ["<u>%{z}", "$x$", "10", "2", "<u>y"]


def finding_charts():
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    colours = np.resize(["<u>red", "blue"], 300)
    table = pd.DataFrame({NAMES[0]: x, NAMES[1]: colours, "<u>y": (x + 2) * (colours == "blue") + noise / 4})
    found = discover(read_data(table, "<u>y"), "regression", Folding())
    worded = [Worded(each, found) for each in found.stated]
    charts = [
        pair_chart(each) if each.found.is_pair else column_chart(each, each.found.lines) for each in worded
    ]
    return [*charts, ranking_bars(found)]


@pytest.fixture(scope="module")
def charts():
    table = mixed_table().replace({"red": "<u>red", "yes": "<u>yes"}).set_axis(NAMES, axis=1)
    data, flat = read_data(table, NAMES[-1]), read_data(table[NAMES[:2] + NAMES[-1:]], NAMES[-1])
    model, row_weights = train(data), train(read_data(table, NAMES[0]))
    expansion, sides, row = expand(model), wording.sides_of(model, model.classes), table.iloc[0]
    stable, strengths = stability(data, model.kernel), pair_strengths(model, data)
    surface, explained = pair_surface(model, data, NAMES[0], "10", rows=data), shapley(model, row, data)
    summary, swept = (
        shapley_values(model, table[:9], data),
        sweep(data, RBF(), {"cost": [0.1, 9], "gamma": [0.1, 1]}),
    )
    weights, comparison = sweep_weights(swept), compare(model, train(data, RBF()), None, "effect")
    regression = cross_validate(read_data(table, NAMES[0]), RBF(), row_weights.settings, Folding())
    of_three = train(read_data(table, "10"))
    return [
        term_heatmap(heatmap(expansion, np.arange(6), "weight"), sides),
        strength_matrix(strengths),
        shapley_matrix(explained.pairs, sides),
        *compared_heatmaps(comparison, sides, sides),
        term_bars(expansion.largest(9), model.features, "coefficient", sides, stable),
        strength_bars(ranked_pairs(strengths).value),
        term_heatmap(column_heatmap(expansion, np.arange(6), "effect"), sides, np.eye(4, dtype=bool)),
        overview_chart(overview(expand(of_three), "weight"), of_three),
        degree_bars(check(expansion).shares, exact=False),
        waterfall_chart(waterfall(expansion, row), sides),
        shapley_chart(explained, sides),
        change_bars(comparison.moved, "effect"),
        check_chart(check(expansion)),
        outcomes(
            cross_validate(data, RBF(), model.settings, Folding()),
            model,
            "classes",
            list(map(str, model.classes)),
        ).private.chart,
        outcomes(regression, row_weights, "numbers", []).private.chart,
        boundary_chart(boundary(train(flat), flat), sides, model.classes, regression=False),
        effects_chart(observed_effects(model, data, None, data.features), sides),
        *finding_charts(),
        surface_chart(surface, sides, True),
        surface_chart(surface, sides, False, (table[NAMES[0]], table["10"], table[NAMES[-1]]), model.classes),
        summary_chart(summary, dict(table[:9].items()), sides),
        grid_chart(swept, weights, "score", "Accuracy"),
        paths_chart(swept, weights.paths([0, 2], True, False), "cost", [0, 2], normalised=True),
    ]


def test_every_chart_is_valid_plotly_with_a_title_a_reading_and_numbers(charts):
    for chart in charts:
        title = go.Figure(chart.figure.to_dict()).layout.title
        assert title.text
        assert title.subtitle.text.strip()
        assert frame_csv(chart.table).count(b"\n") > 1


def test_users_text_never_reaches_plotly_as_markup(charts):
    for chart in charts:
        spec = json.loads(chart.figure.to_json())
        assert not re.search(r"<u>|\$x\$|\x1f", json.dumps(spec, ensure_ascii=False)), chart.title


def test_signed_scales_are_centred_on_zero_and_compared_heatmaps_share_one(charts):
    assert charts[0].figure.layout.coloraxis.cmin == -charts[0].figure.layout.coloraxis.cmax
    assert len({chart.figure.layout.coloraxis.cmax for chart in charts[3:6]}) == 1


@pytest.mark.parametrize("level", [0, 1e6])
def test_a_waterfall_starts_and_ends_at_its_values_and_never_cuts_a_bar_short(level):
    table = mixed_table()
    model = train(read_data(table.assign(size=table["size"] - table["size"].mean() + level), "size"))
    steps = waterfall(expand(model), table.iloc[0])
    figure = waterfall_chart(steps, wording.sides_of(model, None)).figure
    starts, lengths = (np.array(figure.data[0][part])[[0, -1]] for part in ("base", "x"))
    assert starts + lengths == pytest.approx([steps.intercept, model.decision_values(table[:1])[0]])
    assert not (lengths if level else starts).any()
    assert (figure.layout.xaxis.range[0] > 0) == bool(level)
    said = row_sentence(model, None, "it", np.array([[steps.value]])).rpartition(" ")[2].removesuffix(".")
    for shown in (figure.data[0].text[-1], said):
        assert float(shown) == pytest.approx(steps.value, abs=0.01 * table["size"].std())


def test_long_names_keep_both_ends():
    assert style.shortened("a" * 30 + "1", 9) == "aaaa…aaa1"
    assert style.shortened("気温" * 9, 9) == "気温…気温"


def test_units_in_brackets_go_first():
    assert style.shortened("Fly ash (part 3)(kg in a mixture)²") == "Fly ash…²"


def test_a_number_in_the_middle_of_a_name_is_kept():
    assert style.shortened("Measurement of sensor 123 in wide units", 20) == "Measur…123… units"


def test_names_that_differ_in_the_middle_stay_apart():
    names = [f"Payment method={kind} (paid automatically)" for kind in ("bank", "card")]
    assert [
        kind in label for kind, label in zip(("bank", "card"), style.distinct_labels(names, 24), strict=True)
    ] == [True, True]


def test_a_table_keeps_whole_the_terms_that_would_look_alike_when_short():
    terms = ["Water (litres in a cubic metre) × age", "Water (litres in the whole batch) × age"]
    table = pd.DataFrame({"term": terms, "weight": [2.0, 1.0]})
    pd.testing.assert_frame_equal(style.with_short_terms(table), table)


@pytest.mark.parametrize("metric", ["r2", "mae", "rmse"])
def test_the_score_beneath_the_paths_is_named_in_full(metric):
    steps = np.linspace(0.1, 3, 40)
    data = read_data(pd.DataFrame({"a": steps, "y": np.sin(steps)}), "y")
    found = sweep(data, RBF(), {"cost": [0.5, 1]}, metric=metric)
    chart = paths_chart(found, pd.DataFrame({"a": [1.0, 2.0]}), "cost", [0, 1], False)
    assert chart.figure.layout.yaxis2.title.text.replace("<br>", " ") == METRIC_NAMES[metric]


def test_bars_and_paths_tell_apart_the_terms_that_would_look_alike_when_short():
    terms = [f"Water (litres in {where}) × Sand (kg in a mixture)" for where in ("a cubic metre", "a batch")]
    found = sweep(read_data(mixed_table(rows=40), "y"), RBF(), {"cost": [0.5, 1]})
    paths = pd.DataFrame([[2.0, 1.0], [3.0, 2.0]], columns=terms)
    lines = paths_chart(found, paths, "cost", [0, 1], False).figure.data[:2]
    ticks = strength_bars(paths.iloc[0]).figure.layout.yaxis.ticktext
    for first, second in (ticks, [line.name for line in lines]):
        assert "cubic" in first
        assert "batch" in second


def test_the_side_bars_do_not_magnify_features_that_weigh_nothing_alone():
    xor = from_arrays(np.array([[1, 1], [-1, -1], [1, -1], [-1, 1.01]]), np.array([1, 1, 0, 0]))
    model = train(xor, cost=100)
    found = heatmap(expand(model), np.arange(2), "weight")
    figure = term_heatmap(found, wording.sides_of(model, model.classes)).figure
    assert np.abs(found.alone).max() < 0.02 * figure.layout.xaxis2.range[1]
