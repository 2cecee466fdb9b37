from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from kwcore import RBF, Linear, Polynomial, expand, read_data, train
from kwcore.analysis.terms.heatmaps import column_heatmap, heatmap, strongest_features
from kwcore.analysis.terms.overview import overview
from kwcore.analysis.terms.search import search
from kwcore.views.parts.style import term_labels
from tests.reference import from_arrays, mixed_table, random_problem

MIXED = read_data(mixed_table(), target="y")
COLOURS = ["colour=blue", "colour=green", "colour=red"]


def test_a_category_is_one_line_that_holds_the_length_of_its_weights():
    expansion = expand(train(MIXED))
    found, pairs = column_heatmap(expansion, np.arange(6), "weight"), expansion.pair_matrix()
    cells = found.frame().set_index("(feature)")
    singles = expansion.top(99).set_index("term").weight
    assert found.names == ("size", "age", "colour", "open=yes")
    assert found.merged == (2,)
    assert cells.loc["size", "age"] == pytest.approx(pairs.loc["size", "age"])
    assert cells.loc["age", "colour"] == pytest.approx(np.linalg.norm(pairs.loc["age", COLOURS]))
    assert np.isnan(cells.loc["colour", "colour"])
    assert found.alone[1:3] == pytest.approx([singles["age"], np.linalg.norm(singles[COLOURS])])


@pytest.mark.parametrize("kernel", [Polynomial(), RBF()])
def test_the_effect_of_a_category_is_that_of_the_sum_of_its_terms(kernel):
    model = train(MIXED, kernel)
    expansion = expand(model, max_degree=2)
    rows = pd.DataFrame(model.reference, columns=model.features)
    envelope = np.exp(-(rows**2).sum(axis=1) / 6) if kernel.is_radial else 1
    coefficients = expansion.top(99).set_index("term").coefficient
    alone = envelope * (rows[COLOURS] @ coefficients[COLOURS])
    with_age = envelope * rows.age * sum(rows[name] * coefficients[f"age × {name}"] for name in COLOURS)
    found = column_heatmap(expansion, np.arange(6), "effect")
    assert [found.alone[2], found.values[1, 2], found.values[2, 1]] == pytest.approx(
        [alone.std(ddof=0), *[with_age.std(ddof=0)] * 2]
    )


def test_a_category_is_shown_whole_or_not_at_all():
    expansion = expand(train(MIXED))
    for limit in (1, 2, 3):
        features = strongest_features(expansion.largest(99), expansion.model.schema, limit, by_column=True)
        assert len(column_heatmap(expansion, features, "weight").names) == limit
        assert np.isin([2, 3, 4], features).sum() in (0, 3)


def test_a_pair_of_columns_covers_the_cells_of_all_their_levels():
    model = train(MIXED)
    cells = heatmap(expand(model), np.arange(6), "weight").cells_of([("colour", "age")], model.schema)
    assert np.argwhere(np.triu(cells)).tolist() == [[1, 2], [1, 3], [1, 4]]
    assert (cells == cells.T).all()


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(), Polynomial(3, coef0=0), RBF()])
def test_the_overview_holds_the_mean_weight_of_each_class_against_the_others(kernel):
    model = train(read_data(mixed_table(), target="colour"), kernel)
    found = overview(expand(model, max_degree=3), "weight")
    table = found.frame(model).set_index("(term)")
    assert len(table) > 3
    for label in model.classes:
        against = [expand(model, (other, label), 3).top(999) for other in model.classes if other != label]
        mean = pd.concat(against).groupby("term").weight.mean()
        assert table[label].to_numpy() == pytest.approx(mean[table.index].to_numpy())
    highest, lowest = found.values[0].argmax(), found.values[0].argmin()
    assert found.rival(0, highest) == tuple(sorted([highest, lowest]))


@pytest.mark.parametrize(
    ("typed", "term"),
    [
        ("x1²", "x1²"),
        ("x1^2", "x1²"),
        ("X1 ** 2", "x1²"),
        ("x1*x1", "x1²"),
        ("x1*x2", "x1 × x2"),
        ("x2 x1", "x1 × x2"),
        ("x1 × x10", "x1 × x10"),
        ("x1^2 * x2", "x1² × x2"),
    ],
)
def test_a_search_puts_first_the_term_that_it_spells(typed, term):
    model = train(from_arrays(*random_problem(0, features=12)), Polynomial(3))
    assert search(expand(model).largest(999), model.features, typed).frame(model.features).term[0] == term


def test_every_term_is_found_as_it_is_shown_whatever_its_names_hold():
    names = [
        "a*b",
        "m^2",
        "m²",
        "Water (litres in a m^3 mixture)",
        "Sand in the mixture as it was delivered",
        "a",
    ]
    values, targets = random_problem(0, features=6)
    model = train(read_data(pd.DataFrame(values, columns=names).assign(y=targets), "y"))
    table = expand(model).largest(99)
    terms = table.frame(names).query("degree == 2").term
    assert len(terms) == len(list(combinations(names, 2))) + 6
    for term, label in zip(terms, term_labels(terms), strict=True):
        for typed in (term, label):
            assert term in set(search(table, names, typed).frame(names).term), typed
    assert not len(search(table, names, "cement"))
