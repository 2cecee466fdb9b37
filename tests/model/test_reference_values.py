import numpy as np
import pandas as pd
import pytest

from kwcore import InputError, Linear, Polynomial, expand, read_data, train
from kwcore.data.samples import three_points
from tests.reference import from_text, random_problem


def weights(model, **options):
    return expand(model, **options).top(100).set_index("term").weight.to_dict()


def test_three_points_give_the_published_weights():
    model = train(read_data(three_points(), target="y"), Polynomial(2, 1, 1), scaling="none")
    found = weights(model)
    assert found["x1 × x2"] == pytest.approx(0.8079544634564579, abs=2e-16)
    assert found["x1"] == pytest.approx(0.4041727326110915, abs=2e-16)
    assert found["x2"] == pytest.approx(0.4037817308453665, abs=2e-16)
    assert round(found["x1²"], 8) == 0.28579328
    assert round(found["x2²"], 7) == 0.2855168
    assert found["(constant)"] == pytest.approx(0, abs=1e-15)
    assert round(expand(model).intercept, 8) == -1.85682688


def test_three_points_give_the_exact_fractions():
    model = train(read_data(three_points(), target="y"), Polynomial(2, 1, 1), scaling="none", tolerance=1e-9)
    root = 2**0.5
    sevenths = {"x1 × x2": 4 * root, "x1²": 2, "x2²": 2, "x1": 2 * root, "x2": 2 * root, "(constant)": 0}
    assert {term: 7 * weight for term, weight in weights(model).items()} == pytest.approx(sevenths, abs=1e-7)
    assert expand(model).intercept == pytest.approx(-13 / 7, abs=1e-8)


def test_xor_is_one_product():
    data = from_text("a,b,y\n1,1,1\n-1,-1,1\n1,-1,-1\n-1,1,-1\n")
    top = expand(train(data, Polynomial(2, 1, 1), cost=100, scaling="none", tolerance=1e-9)).top(6)
    assert top.features[0] == ("a", "b")
    assert list(top.weight) == pytest.approx([2**-0.5, 0, 0, 0, 0, 0], abs=1e-8)
    assert top.coefficient[0] == pytest.approx(1)


@pytest.mark.parametrize("text", ["0 1:1\n1 1:3\n", "1 1:3\n0 1:1\n"])
def test_the_sign_does_not_follow_row_order(text):
    model = train(from_text(text), Linear(), cost=100, scaling="none")
    assert weights(model) == pytest.approx({"x1": 1})
    assert expand(model).intercept == pytest.approx(-2)
    assert weights(model, classes=(1, 0)) == pytest.approx({"x1": -1})


def test_a_constant_column_shifts_no_name():
    model = train(
        from_text("a,k,b,y\n0,5,1,0\n0,5,3,1\n1,5,1,0\n1,5,3,1\n"), Linear(), cost=100, scaling="none"
    )
    assert weights(model) == pytest.approx({"b": 1, "a": 0}, abs=1e-9)
    for rows in (pd.DataFrame({"b": [4], "k": [5], "a": [0]}), [[0, 5, 4]], [[0, 4]]):
        assert model.decision_values(rows) == pytest.approx([2])


def test_unscaled_incomes_do_not_converge_and_scaled_ones_do():
    incomes = [300000, 520000, 410000, 650000, 380000, 700000, 450000, 600000]
    data = read_data(
        pd.DataFrame({"age": range(20, 60, 5), "income": incomes, "y": [0, 1, 1, 0, 0, 1, 0, 1]})
    )
    with pytest.raises(InputError, match=r"did not converge.*Scaling"):
        train(data, Polynomial(2, 0.5, 1), scaling="none")
    assert train(data, Polynomial(2, 0.5, 1)).features == ("age", "income")


def test_nu_svc_scores_rows_with_many_classes():
    rows, targets = random_problem(0, classes=4)
    model = train(read_data(pd.DataFrame(rows).assign(y=targets)), svm_type="nu-svc", nu=0.3)
    assert np.mean(model.predict(rows) == targets) > 0.8


@pytest.mark.parametrize("labels", [(0.2, 0.7), (3000000000, 4000000000), ("no", "yes"), (2, 10)])
def test_labels_keep_their_names_and_order(labels):
    low, high = labels
    model = train(from_text(f"x,y\n3,{high}\n1,{low}\n3.5,{high}\n0.5,{low}\n", target="y"), Linear())
    assert model.classes == labels
    assert list(model.predict([[0], [4]])) == list(labels)
    assert weights(model)["x"] > 0
