import numpy as np
import pytest

from kwcore import Linear, sweep
from kwcore.analysis.search.sweep_views import SCORE
from kwcore.analysis.validation.scores import THIS_MODEL, Scores
from kwcore.views.explore.grid import grid_chart
from kwcore.views.parts.digits import digits_for
from tests.reference import from_arrays


@pytest.mark.parametrize("level", [0, -7, 1000, 2.5e5, -3e9])
@pytest.mark.parametrize("spread", [0.02, 1, 300])
def test_rounding_stays_far_below_the_spread_at_any_level(level, spread):
    values = level + spread * np.random.default_rng(0).random(50)
    shown = [float(f"{value:.{digits_for(values)}g}") for value in values]
    assert np.abs(shown - values).max() < 0.01 * spread


@pytest.mark.parametrize("values", [[], [0, 0], [np.nan], [3.3], [-1e308, 1e308], [np.inf, 1, 2]])
def test_values_without_a_usable_spread_get_the_usual_digits(values):
    assert digits_for(values) == 4


def test_a_price_is_written_out():
    assert f"{254321:.{digits_for([90_000, 254_321])}g}" == "254321"


@pytest.mark.parametrize("unit", 10.0 ** np.arange(-6, 8))
def test_errors_in_the_table_of_scores_keep_their_digits_in_any_unit(unit):
    error = (1.0749 * unit, 0.0612 * unit)
    cells = Scores({THIS_MODEL: {"mae": error, "rmse": error}}, folds=5).frame().iloc[0]
    for cell in cells:
        assert [float(part) for part in cell.split(" ± ")] == pytest.approx(error, abs=0.0005 * unit)


@pytest.mark.parametrize("unit", [1e-5, 1e-3, 1, 1e4])
def test_errors_in_the_grid_keep_their_digits_in_any_unit(unit):
    rows = np.random.default_rng(0).normal(size=(40, 3))
    data = from_arrays(rows[:, :2], unit * rows.sum(axis=1))
    found = sweep(data, Linear(), {"cost": [0.01, 1]}, metric="mae")
    labels = grid_chart(found, None, SCORE, "Error").figure.layout.annotations
    shown = [float(label.text.strip("<b>★ /")) for label in labels]
    assert shown == pytest.approx(list(found.scores.score), rel=0.0005)
