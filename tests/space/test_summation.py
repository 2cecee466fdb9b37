import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from kwcore.space import summation
from kwcore.space.kernels import Sigmoid
from kwcore.space.summation import summed_tiles, term_count
from kwcore.space.terms import term_name
from tests.reference import moments_by_loop, multiplicity


@given(st.integers(0, 999), st.integers(1, 6), st.integers(0, 5), st.booleans(), st.booleans())
def test_summation_equals_a_loop_over_the_definition(seed, width, degree, as_sparse, tiny_tiles):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(7, width)) * (random.random((7, width)) < 0.6)
    row_weights = random.normal(size=7)
    given_as = sparse.csr_array(vectors) if as_sparse else vectors
    with pytest.MonkeyPatch.context() as patch:
        if tiny_tiles:
            for name in ("TILE_SIDE", "SPARSE_TILE_PRODUCTS"):
                patch.setattr(summation, name, 2)
            patch.setattr("kwcore.space.tiles._WORTH_SYMMETRY", 1)
        tiles = list(summed_tiles(given_as, row_weights, degree))

    found = {}
    for tile, moments in tiles:
        terms = list(map(tuple, tile.terms(np.arange(len(tile))).tolist()))
        assert not set(terms) & set(found)
        found |= dict(zip(terms, moments, strict=True))
        assert tile.multiplicities() == pytest.approx([multiplicity(term) for term in terms])
        assert tile.moments(given_as, row_weights) == pytest.approx(moments, abs=1e-12)
        by_loop = [
            sum(m * math.prod(row[list(t)]) for t, m in zip(terms, moments, strict=True)) for row in vectors
        ]
        assert tile.evaluate(given_as, moments) == pytest.approx(by_loop, abs=1e-10)
    expected = moments_by_loop(vectors, row_weights, degree)
    assert set(found) <= set(expected)
    assert {term: found.get(term, 0) for term in expected} == pytest.approx(expected, abs=1e-12)
    assert len(found) <= term_count(given_as, degree)
    assert as_sparse or len(found) == len(expected)


@pytest.mark.parametrize("coef0", [0, 0.7, -1.2])
def test_the_sigmoid_series_sums_to_tanh(coef0):
    series = Sigmoid(0.4, coef0).series(40)
    assert np.polyval(series[::-1], 1.5) == pytest.approx(math.tanh(0.4 * 1.5 + coef0), abs=1e-13)


def test_term_names():
    assert term_name(["a", "a", "b"]) == "a² × b"
    assert term_name(["a"] * 12) == "a¹²"
    assert term_name([]) == "(constant)"
