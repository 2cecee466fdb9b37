import numpy as np
import pytest

from kwcore.figures.digits import digits_for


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
