import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from kwcore import InputError, Polynomial, pair_tests, read_data, stability
from kwcore.analysis.trust import pair_tests as module
from kwcore.data.samples import breast_cancer, planted
from tests.analysis.definitions import mixed_data, wide_data
from tests.planted_pairs import EVEN, PRODUCT, SHAPES, as_libsvm, draw, sentences


def found(data, *classes, **options):
    tests = pair_tests(data, *classes, **options)
    return set(tests.features[tests.found])


def noise(rows, columns=3):
    return pd.DataFrame(np.random.default_rng(1).normal(size=(rows, columns))).add_prefix("c")


def test_every_pair_is_listed_strongest_first_whichever_class_is_positive():
    data = read_data(planted(), "outcome")
    tests = pair_tests(data)
    assert list(tests) == ["features", "p", "found", "twins"] and len(tests) == 28
    assert set(tests.features[:2]) == {("heat", "pressure"), ("speed", "load")}
    assert tests.p.is_monotonic_increasing and list(tests.found) == list(tests.p < 0.02)
    assert_allclose(pair_tests(data, ("stops", "runs")).p, tests.p, rtol=1e-6)


def test_two_columns_of_two_levels_get_the_p_of_an_analysis_of_variance():
    a, b = np.tile([[0, 0, 1, 1], [0, 1, 0, 1]], 500)
    y = 3 * a + 2 * b + 0.2 * a * b + np.random.default_rng(0).normal(size=2000)
    cells = pd.Series(y).groupby(2 * a + b)
    z = cells.mean() @ [1, -1, -1, 1] / np.sqrt(cells.var().sum() / 500)
    (p,) = pair_tests(read_data(pd.DataFrame({"a": a, "b": b, "y": y}), "y")).p
    assert stats.norm.isf(p / 2) == pytest.approx(abs(z), rel=0.01)


@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize(
    ("features", "shapes", "size"),
    [
        ("correlated", PRODUCT, {"width": 30}),
        ("correlated", SHAPES, {"width": 12, "rows": 1500}),
        ("independent", EVEN, {}),
        ("categories", PRODUCT, {}),
        ("skewed", (), {}),
    ],
)
def test_planted_pairs_are_found_and_no_others(task, features, shapes, size):
    data, true = draw(1, features, task, shapes, **size)
    assert found(data) == true


def test_breast_cancer_shows_no_pair():
    assert not found(read_data(breast_cancer(), "diagnosis"))


def test_a_correlated_stand_in_is_named_as_a_twin_and_not_found():
    a, b, wobble, error = np.random.default_rng(0).normal(size=(4, 400))
    tests = pair_tests(read_data(pd.DataFrame({"a": a, "b": b, "c": wobble / 3 - a, "y": a * b + error})))
    (pair,) = tests[tests.found].itertuples()
    assert (pair.features, pair.twins) == (("a", "b"), (("b", "c"),))


def test_a_pair_of_categories_with_gaps_is_found():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"a": random.choice(list("pqr"), 400), "b": random.choice(["no", "yes"], 400)})
    table["y"] = np.where(((table.a == "q") == (table.b == "no")) ^ (random.random(400) < 0.1), "up", "down")
    table.loc[:3, "a"] = None
    assert found(read_data(table, "y")) == {("a", "b")}


def test_levels_that_exclude_each_other_and_gaps_in_a_correlated_column_make_no_pair():
    random = np.random.default_rng(0)
    plan, (a, wobble, error) = random.choice(["basic", "none", "plus"], 2000), random.normal(size=(3, 2000))
    extra = np.where(plan == "none", "no plan", random.choice(["no", "yes"], 2000))
    table = pd.DataFrame({"plan": plan, "extra": extra, "a": np.where(random.random(2000) < 0.3, np.nan, a)})
    assert not found(read_data(table.assign(b=a + wobble / 2, y=3 * (plan == "none") + 2 * a + error)))


def test_related_rows_count_as_one():
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(60), 8)
    values = random.normal(size=(60, 8))[patient] + random.normal(scale=0.3, size=(480, 8))
    table = pd.DataFrame(values).assign(patient=patient, y=random.normal(size=60)[patient])
    data = read_data(table, "y", drop=["patient"])
    assert found(data, in_order=False), "the leak that groups are there to stop"
    assert not found(data, group="patient") and not found(data, in_order=True)
    assert not stability(data, Polynomial(), group="patient").stable.any()


def test_copied_rows_do_not_pass_for_an_interaction():
    table = noise(150, 10).assign(y=np.random.default_rng(2).normal(size=150))
    assert not found(read_data(pd.concat([table] * 5, ignore_index=True), "y"))


@pytest.mark.parametrize("neutral", [0, 0.2])
def test_not_reverses_good_and_bad_even_if_every_sentence_holds_one_of_them(neutral):
    assert found(as_libsvm(*sentences(0, 800, 60, neutral))) == {("x1", "x2"), ("x1", "x3")}


def test_words_with_shuffled_labels_give_no_pair():
    texts, labels = sentences(0, 400, 30)
    shuffles = (np.random.default_rng(seed).permutation(labels) for seed in range(20))
    assert sum(bool(found(as_libsvm(texts, shuffled))) for shuffled in shuffles) <= 1


def test_sparse_data_is_tested_among_the_pairs_seen_often_enough():
    tests = pair_tests(wide_data())
    assert len(tests) == 6 and tests.features[0] == ("x1", "x2") and tests.found[0]


def test_a_wide_table_keeps_the_columns_of_a_pair_that_does_nothing_alone():
    table = noise(300, 201)
    tests = pair_tests(read_data(table.assign(c200=table.c7 * table.c150 + table.c200 / 2), "c200"))
    assert len(tests) < 200 * 199 / 2 and list(tests.features[tests.found]) == [("c7", "c150")]


def test_a_long_table_is_tested_on_a_seeded_sample(monkeypatch):
    monkeypatch.setattr(module, "MAX_ROWS", 200)
    data = read_data(planted(), "outcome")
    assert pair_tests(data, seed=1).p[0] == pair_tests(data, seed=1).p[0] != pair_tests(data, seed=2).p[0]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: mixed_data(""), "no target"),
        (lambda: read_data(noise(19), "c2"), "19 rows"),
        (lambda: read_data(noise(50).assign(y=[1] * 3 + [0] * 47), "y"), "Class '1' has 3"),
    ],
)
def test_what_cannot_be_tested_gets_a_reason(make, reason):
    with pytest.raises(InputError, match=reason):
        pair_tests(make())


def test_one_column_has_no_pairs():
    assert pair_tests(read_data(noise(50, 2), "c1")).empty
