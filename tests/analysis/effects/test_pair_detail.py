from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from kwcore.analysis.effects.pair_detail import contributing_rows, pair_surface, pair_terms
from kwcore.analysis.training import train
from kwcore.errors import InputError
from kwcore.model.expansion import expand
from kwcore.space.kernels import RBF, Linear, Polynomial, Sigmoid
from tests.analysis.definitions import (
    EXACT,
    KERNELS,
    as_table,
    dependence,
    mixed_model,
    mixed_table,
    strength,
    wide_data,
)

BACKGROUND = mixed_table()[:35]


@pytest.mark.parametrize("kernel", [*KERNELS, Sigmoid(0.2, -0.3), Sigmoid(400.0)])
@pytest.mark.parametrize("pair", [("price", "depth"), ("member", "colour")])
def test_a_surface_equals_its_definition(kernel, pair):
    model, (first, second), classes = mixed_model(kernel, "kind"), pair, ("c", "b")
    surface = pair_surface(model, BACKGROUND, first, second, classes, rows=BACKGROUND)

    def centred(points):
        on_rows = dependence(model, BACKGROUND, BACKGROUND[list(points)], classes)
        return dependence(model, BACKGROUND, points, classes) - on_rows.mean()

    grid = pd.DataFrame([(x, y) for y in surface.y for x in surface.x], columns=list(pair))
    assert surface.joint.shape == (len(surface.y), len(surface.x))
    of_x, of_y = centred(pd.DataFrame({first: surface.x})), centred(pd.DataFrame({second: surface.y}))
    assert_allclose(surface.interaction, centred(grid).reshape(len(of_y), -1) - of_x - of_y[:, None], **EXACT)
    assert_allclose(surface.strength, strength(model, BACKGROUND, first, second, classes), **EXACT)


def test_the_joint_surface_is_the_mean_of_the_rows_there_and_blank_where_there_are_none():
    model, table = mixed_model(RBF(0.4), "amount"), mixed_table()
    surface = pair_surface(model, BACKGROUND, "depth", "member", rows=table)
    means = table.assign(f=model.decision_values(table)).pivot_table("f", "member", "depth")
    assert means.isna().any(axis=None)
    assert_allclose(surface.joint, means, **EXACT)

    diagonal = table.assign(price=table["size"].fillna(50) / 1000)
    blank = np.isnan(pair_surface(model, BACKGROUND, "size", "price", rows=diagonal).joint)
    assert blank[0, -1] and blank[-1, 0] and not blank[15, 15]


def test_a_grid_spans_the_rows_in_raw_units():
    surface = pair_surface(mixed_model(RBF(0.4), "amount"), BACKGROUND, "size", "member", rows=BACKGROUND)
    assert (len(surface.x), surface.x[0], surface.x[-1]) == (30, *BACKGROUND["size"].agg(["min", "max"]))
    assert surface.y == ("no", "yes")


def test_a_sparse_model_opens_a_pair():
    data, rows = wide_data(), np.arange(6)
    model = train(data, Polynomial(2, 0.5))
    surface = pair_surface(model, data.take(rows), "x1", "x2", rows=data)
    assert_allclose(surface.strength, strength(model, as_table(data, rows), "x1", "x2"), **EXACT)
    expansion = expand(model)
    weight = expansion.pair_matrix(["x1", "x2"]).iloc[0, 1]
    assert_allclose(pair_terms(expansion, "x1", "x2").weight, [weight], **EXACT)
    assert_allclose(contributing_rows(expansion, "x1", "x2", 1000).contribution.sum(), weight, **EXACT)


@pytest.mark.parametrize("kernel", [*KERNELS[1:], Sigmoid(0.2, 0.0)])
@pytest.mark.parametrize("pair", [("price", "size"), ("colour", "depth"), ("member", "colour")])
def test_terms_and_contributions_agree_with_the_whole_expansion(kernel, pair):
    model = mixed_model(kernel, "kind")
    expansion = expand(model, ("c", "a"), max_degree=4)
    terms = expansion.top(10**6)
    terms = terms[[set(pair) <= {name.split("=")[0] for name in names} for names in terms.features]]
    found = pair_terms(expansion, *pair, count=10**6).frame(model.features)
    assert sorted(found.term) == sorted(terms.term)
    assert_allclose(abs(pair_terms(expansion, *pair, count=3).weight), terms.weight.abs()[:3], **EXACT)

    rows = contributing_rows(expansion, *pair, count=1000)
    weight = terms.set_index("term").weight[rows.term[0]]
    if pair == ("price", "size") and 2 in expansion.degrees:
        assert rows.term[0] == "size × price"
    else:
        assert_allclose(abs(weight), terms.weight.abs().max(), **EXACT)
    assert_allclose(rows.contribution.sum(), weight, **EXACT)
    assert (rows.contribution * weight).is_monotonic_decreasing
    for side, name in zip(("first", "second"), pair, strict=True):
        in_data = mixed_table()[name].iloc[rows.row].reset_index(drop=True).dropna()
        pd.testing.assert_series_equal(
            rows[side][in_data.index], in_data, check_names=False, check_dtype=False
        )


def test_rows_of_an_imported_model_are_unknown():
    model = replace(mixed_model(RBF(0.4), "amount"), support=None, settings=None, reference=None)
    rows = contributing_rows(expand(model, max_degree=2), "size", "price", 4)
    assert len(rows) == 4 and rows.row.isna().all()


def test_a_linear_model_has_no_term_for_a_pair():
    expansion = expand(mixed_model(Linear(), "amount"))
    assert len(pair_terms(expansion, "size", "colour")) == 0
    rows = contributing_rows(expansion, "size", "colour")
    assert rows.empty and list(rows) == ["vector", "row", "first", "second", "term", "contribution"]


def test_one_column_is_no_pair():
    with pytest.raises(InputError, match="two different columns"):
        pair_surface(
            mixed_model(RBF(0.4), "amount"), BACKGROUND, "colour=red", "colour=blue", rows=BACKGROUND
        )
