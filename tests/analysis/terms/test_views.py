import numpy as np
import pytest

from kwcore import RBF, Linear, Polynomial, expand, read_data, train
from kwcore.analysis.effects import rows
from kwcore.analysis.effects.boundary import boundary
from kwcore.analysis.effects.shortlist import doubtful_first
from kwcore.analysis.terms import ranking
from kwcore.analysis.terms.compare import compare
from kwcore.analysis.terms.heatmaps import heatmap, strongest_features
from kwcore.analysis.terms.search import search
from kwcore.analysis.trust.cautions import cautions, training_notes
from kwcore.analysis.validation.predictions import score_own_rows
from kwcore.views.explore.comparison import comparison_warnings
from kwcore.views.parts import wording
from kwcore.views.weights.findings import lead_sentence
from kwcore.views.weights.heatmap import heatmap_notes
from tests.reference import from_arrays, from_text, mixed_table, random_problem, wide_sparse_text

DATA = from_arrays(*random_problem(0, rows=100))
MIXED = read_data(mixed_table(), target="y")


@pytest.mark.parametrize("degree", [3, 4])
@pytest.mark.parametrize("in_memory", [True, False])
def test_without_pair_terms_a_cell_gathers_the_terms_that_hold_both(degree, in_memory):
    expansion = expand(train(DATA, Polynomial(degree, coef0=0)))
    found = heatmap(expansion, np.arange(4), "weight", held=expansion.table() if in_memory else None)
    terms = expansion.top(999)
    for (i, j), value in np.ndenumerate(found.values):
        a, b = found.names[i], found.names[j]
        both = terms.features.map(lambda term, a=a, b=b: term.count(a) >= 1 + (a == b) and b in term)
        assert value == pytest.approx(np.linalg.norm(terms.weight[both]))
    assert "coef0 0" in heatmap_notes(found, expansion)[0]


@pytest.mark.parametrize("measure", ["weight", "coefficient", "effect"])
@pytest.mark.parametrize("third", [None, 1])
def test_heatmap_cells_are_the_terms(measure, third):
    expansion = expand(train(DATA, Polynomial(3)))
    terms = expansion.top(999, by="effect")
    expected = dict(zip(terms.features, np.sign(terms.weight) * terms[measure].abs(), strict=True))
    found, shared = heatmap(expansion, np.array([0, 1, 3]), measure, third), ["x2"] * bool(third)
    for (i, j), value in np.ndenumerate(found.values):
        assert value == pytest.approx(expected[tuple(sorted([found.names[i], found.names[j], *shared]))])
    assert found.alone == pytest.approx([expected[tuple(sorted([name, *shared]))] for name in found.names])
    assert found.frame().columns[-1] == ("(× x2)" if third else "(alone)")


def test_products_within_a_category_are_greyed_and_never_ranked_as_interactions():
    model = train(MIXED)
    expansion = expand(model)
    assert heatmap(expansion, np.arange(6), "weight").greyed.sum() == 9 + 1
    pairs = ranking.interactions(expansion.table(), model.schema).frame(model.features)
    assert len(pairs) == 15 - 3
    assert "colour=blue × colour=red" in set(expansion.top(99).term) - set(pairs.term)


def test_search_and_filters():
    model = train(MIXED)
    table = ranking.rank_held(expand(model).table(), ranking.Selection(degree=2, holding=0))
    assert set(search(table, model.features, "RED").frame(model.features).term) == {"size × colour=red"}


def test_a_wide_model_shows_its_strongest_features():
    model = train(from_text(wide_sparse_text()), Polynomial(2, 1.0))
    features = strongest_features(ranking.rank_streamed(expand(model), ranking.Selection()), model.schema)
    assert len(features) == 30
    assert features[:2].tolist() == [0, 1]


def test_the_lead_sentence_claims_averages_only_for_centred_features():
    def said(**options):
        expansion = expand(train(MIXED, **options))
        return wording.unmarked(lead_sentence(expansion, expansion.largest(50), "weight"))

    assert said().startswith("size and age on the same side of their averages push toward y = yes")
    assert "averages" not in said(scaling="range") + said(kernel=RBF())


def test_a_feature_is_not_called_the_largest_of_all_beside_a_larger_product():
    expansion = expand(train(MIXED))
    single = expansion.largest(9, "weight", [1])
    assert abs(expansion.largest(1).weight[0]) > abs(single.weight[0])
    assert "Products aside" in lead_sentence(expansion, single, "weight")


def test_comparison_matches_features_by_name():
    first, second = train(DATA), train(read_data(DATA.table[["x4", "x2", "x1", "y"]]), cost=10)
    found = compare(first, second, None, "weight")
    names = ["x1", "x2", "x4"]
    expected = expand(second).pair_matrix(names) - expand(first).pair_matrix(names)
    assert found.difference.values == pytest.approx(expected.to_numpy())
    assert found.moved.set_index("term").change["x1 × x2"] == pytest.approx(expected.loc["x1", "x2"])
    assert found.unmatched == 1


def test_the_boundary_is_the_decision_value():
    data = from_arrays(*random_problem(0, features=2))
    model = train(data, RBF())
    found = boundary(model, data)
    assert found.values[3, 70] == pytest.approx(model.decision_values([found.x[70], found.y[3]])[0])
    assert found.is_support.sum() == len(model.vectors)


def test_rows_are_listed_by_how_wrong_they_are():
    model = train(MIXED, Linear())
    positions = doubtful_first(model, score_own_rows(model, MIXED, None), "mistakes")
    wrong = model.predict(MIXED) != MIXED.table.y
    assert set(positions[: wrong.sum()]) == set(np.flatnonzero(wrong))
    assert (np.diff(abs(model.decision_values(MIXED)[positions[: wrong.sum()]])) <= 0).all()
    values = rows.row_values(model, MIXED, 5, {"age": 9.0})
    assert values.to_dict() == MIXED.table.drop(columns="y").iloc[5].to_dict() | {"age": 9.0}


@pytest.mark.parametrize(
    ("options", "words_in_it"),
    [
        ({"kernel": Linear(), "svm_type": "one-class"}, "Use RBF"),
        ({"kernel": Polynomial(coef0=-1)}, "no true feature space"),
        ({"svm_type": "epsilon-svr", "epsilon": 9}, "no support vectors"),
        ({"kernel": Linear(), "scaling": "none"}, "far from zero"),
    ],
)
def test_cautions(options, words_in_it):
    values, targets = random_problem(0)
    data = from_arrays(values + 100, targets)
    assert words_in_it in " ".join(cautions(train(data, **options)))
    assert not cautions(train(data))


def test_a_sample_is_labelled():
    assert "stratified sample: 40 of 100 rows" in training_notes(train(DATA, sample=40), DATA)[0]


def test_solver_noise_is_not_announced_as_an_interaction():
    expansion = expand(train(from_text("a,k,b,y\n0,5,1,0\n0,5,3,1\n1,5,1,0\n1,5,3,1\n")))
    assert wording.unmarked(lead_sentence(expansion, expansion.largest(9), "weight")).startswith(
        "Higher b pushes"
    )


def test_comparison_warns_of_other_targets_and_other_centres():
    table = DATA.table.assign(x1=DATA.table.x1 + 5, z=1 - DATA.table.y)
    data = read_data(table, "y", drop=["z"])
    first = train(data)
    for other, warning in (
        (train(read_data(table, "z", drop=["y"])), "different things"),
        (train(data, scaling="none"), "centre their features"),
    ):
        assert warning in comparison_warnings(compare(first, other, None, "effect"), "effect")[0]
    assert comparison_warnings(compare(first, train(data, cost=5), None, "effect"), "effect") == []
