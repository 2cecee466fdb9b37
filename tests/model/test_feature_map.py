import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel

from kwcore import RBF, InputError, Linear, Polynomial, feature_map


@given(st.integers(0, 999), st.integers(1, 5), st.floats(0.1, 2), st.sampled_from([0, 0.3, 2.5]))
def test_polynomial_map_gives_the_kernel(seed, degree, gamma, coef0):
    rows = np.random.default_rng(seed).normal(size=(5, 3))
    phi = feature_map(Polynomial(degree, gamma, coef0), rows).to_numpy()
    expected = polynomial_kernel(rows, degree=degree, gamma=gamma, coef0=coef0)
    assert phi @ phi.T == pytest.approx(expected, abs=1e-12 * expected.max())


@given(st.integers(0, 999), st.floats(0.05, 0.6))
def test_rbf_map_approaches_the_kernel(seed, gamma):
    rows = np.random.default_rng(seed).uniform(-1, 1, size=(5, 2))
    phi = feature_map(RBF(gamma), rows, max_degree=24).to_numpy()
    assert phi @ phi.T == pytest.approx(rbf_kernel(rows, gamma=gamma), abs=1e-12)


def test_linear_map_is_the_row():
    assert feature_map(Linear(), [[3, 4]]).to_dict("records") == [{"x1": 3, "x2": 4}]


def test_coef0_is_not_scaled_by_gamma():
    x, y = feature_map(Polynomial(2, 0.5, 1), [[1, 2], [3, 1]]).to_numpy()
    assert x @ y == pytest.approx(12.25)


def test_rbf_map_cut_at_two_written_out():
    g, e = 0.3, np.exp(-0.3 * 5)
    expected = {"(constant)": 1, "x1": (2 * g) ** 0.5, "x2": 2 * (2 * g) ** 0.5}
    expected |= {"x1²": 2**0.5 * g, "x1 × x2": 4 * g, "x2²": 4 * 2**0.5 * g}
    assert (feature_map(RBF(g), [1, 2]).iloc[0] / e).to_dict() == pytest.approx(expected)


def test_too_many_terms_are_refused_with_their_count():
    with pytest.raises(InputError, match="352,025,629,371 terms"):
        feature_map(Polynomial(8), np.ones((1, 100)))


@pytest.mark.parametrize(
    "bad", [{"degree": 0}, {"degree": 2.5}, {"gamma": 0}, {"gamma": np.nan}, {"coef0": np.inf}]
)
def test_bad_parameters_are_refused_by_name(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Polynomial(**bad)
