import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR

from kwcore import RBF, InputError, Linear, Polynomial, expand, read_data, train
from kwcore.progress import listening
from kwcore.svm.dual import Dual
from tests.reference import from_arrays, from_text, mixed_table, random_problem

TIGHT = 1e-8
SOLVER_ERROR = 1e-4


@pytest.mark.parametrize(
    ("scaling", "scaler"), [("standard", StandardScaler()), ("range", MinMaxScaler((-1, 1)))]
)
@pytest.mark.parametrize("weights", [None, "balanced", {0: 3.0}])
@pytest.mark.parametrize(("rows", "features"), [(60, 4), (250, 40)], ids=["native", "kernel matrix"])
def test_classifiers_agree_with_scikit_learn(scaling, scaler, weights, rows, features):
    values, targets = random_problem(0, rows=rows, features=features, classes=3)
    values, targets = values * 7 + 100, (targets > 0).astype(int)
    model = train(
        from_arrays(values, targets), RBF(), scaling=scaling, class_weights=weights, tolerance=TIGHT
    )
    peer = make_pipeline(scaler, SVC(gamma="auto", class_weight=weights, tol=TIGHT)).fit(values, targets)
    assert model.decision_values(values) == pytest.approx(peer.decision_function(values), abs=SOLVER_ERROR)


def test_regression_is_in_the_targets_units():
    values, targets = random_problem(1, "regression")
    targets = targets * 1000 + 5e4
    model = train(from_arrays(values, targets), tolerance=TIGHT)
    svr = make_pipeline(StandardScaler(), SVR(kernel="poly", degree=2, coef0=1, gamma="auto", tol=TIGHT))
    peer = TransformedTargetRegressor(svr, transformer=StandardScaler()).fit(values, targets)
    assert expand(model).evaluate(values) == pytest.approx(peer.predict(values), abs=1000 * SOLVER_ERROR)


def test_indicators_are_centred_and_not_divided():
    table = mixed_table()
    model = train(read_data(table, target="y"))
    red = model.reference[:, model.features.index("colour=red")]
    assert red == pytest.approx((table.colour == "red") - (table.colour == "red").mean())
    assert model.kernel.gamma == 1 / 6


def test_gaps_are_filled_or_dropped():
    table = mixed_table()
    table.loc[:4, "size"], table.loc[5:7, "colour"], table.loc[8, "y"] = np.nan, None, None
    data, kept = read_data(table, target="y"), table.dropna(subset="y")
    filled = kept.fillna({"size": kept["size"].median(), "colour": kept.colour.mode()[0]})
    assert train(data).decision_values(kept) == pytest.approx(
        train(read_data(filled)).decision_values(filled)
    )
    assert len(train(data, gaps="drop").reference) == 111


def test_rows_may_come_in_any_form():
    values, targets = random_problem(2)
    data = from_arrays(values, targets)
    model = train(data)
    expected = model.decision_values(values)
    for rows in (
        data,
        data.table.iloc[:, ::-1],
        sparse.coo_matrix(values),
        values.tolist(),
        pd.DataFrame(values),
    ):
        assert model.decision_values(rows) == pytest.approx(expected)
    for row in (values[0], data.table.iloc[0], data.table.iloc[0].to_dict()):
        assert model.decision_values(row) == pytest.approx(expected[:1])


def test_an_unknown_level_is_a_gap_and_says_so():
    model = train(read_data(mixed_table(), target="y"))
    row = {"size": 50, "age": 5, "open": " YES"}
    with pytest.warns(UserWarning, match="'mauve' in 'colour'"):
        unknown = model.decision_values(row | {"colour": "mauve"})
    assert unknown == model.decision_values(row | {"colour": None, "open": "yes"})


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[1, 2]], "2 columns"),
        ({"x1": 1}, "lack 'x2'"),
        ([[1, 2, 3, np.inf]], "infinite"),
        ([[1, 2, 3, "a"]], "'a'"),
    ],
)
def test_bad_rows_are_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        train(from_arrays(*random_problem(0))).predict(rows)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cost": float("inf")}, "cost"),
        ({"nu": float("nan")}, "nu"),
        ({"svm_type": "nu-svc", "nu": 0.5}, "infeasible.*below 0.5"),
        ({"svm_type": "one-class", "nu": 1}, "below 1"),
        ({"svm_type": "epsilon-svr"}, "regression needs"),
        ({"svm_type": "nu-svc", "class_weights": "balanced"}, "no effect"),
        ({"class_weights": {"c": 2}}, "no class 'c'"),
        ({"scaling": "log"}, "choose one of"),
        ({"kernel": Polynomial(60), "scaling": "none"}, "Scaling"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        train(from_text("x,y\n1.5,a\n2,a\n3,a\n9,b\n", target="y"), **options)


def test_one_class_only_is_refused():
    with pytest.raises(InputError, match="one class only"):
        train(from_text("x,y\n1.5,a\n2,a\n", target="y"), Linear())


def test_a_sample_keeps_the_classes_in_proportion():
    values, targets = random_problem(0, rows=400, classes=4)
    data = from_arrays(values, targets > 0)
    examples = train(data, sample=100).settings.examples(data)
    assert np.bincount(examples.targets.astype(int)).tolist() == [25, 75]


def test_training_reports_class_pairs_without_renewing_its_time_limit():
    heard = []
    with listening(heard.append):
        train(from_arrays(*random_problem(5, classes=4)))
    assert (heard[-1].done, heard[-1].total) == (6, 6)
    assert not any(progress.new_step for progress in heard)


def test_libsvms_layout_survives_a_round_trip():
    dual = train(from_arrays(*random_problem(5, classes=4))).decisions.dual
    again = Dual.from_layout(dual.to_layout())
    assert np.array_equal(again.coefficients.toarray(), dual.coefficients.toarray())
    assert np.array_equal(again.intercepts, dual.intercepts)


@pytest.mark.parametrize(
    "labels", [pd.Categorical([0, 1]), ["0", "1"], ["01", "02"], [False, True], [0.5, 2.0]]
)
def test_predictions_equal_a_dataframes_own_labels(labels):
    table = pd.DataFrame({"x": [0.5, 3.5], "y": labels})
    assert list(train(read_data(table), Linear()).predict(table) == table.y) == [True, True]


def test_a_true_or_false_column_may_come_back_as_numbers():
    table = mixed_table().drop(columns="colour").assign(open=lambda table: table.open == "yes")
    model = train(read_data(table))
    assert model.decision_values(table.drop(columns="y").to_numpy(float)) == pytest.approx(
        model.decision_values(table)
    )


@pytest.mark.parametrize("size", [1e-160, 1e160])
def test_a_regression_does_not_depend_on_the_targets_size(size):
    values, targets = random_problem(0, "regression")
    plain, sized = (train(from_arrays(values, targets * factor), tolerance=TIGHT) for factor in (1, size))
    assert sized.predict(values) / size == pytest.approx(plain.predict(values), abs=SOLVER_ERROR)


def test_arguments_of_the_wrong_kind_are_refused():
    data = from_arrays(*random_problem(0))
    model = train(data, class_weights=pd.Series({0: 1, 1: 2}))
    for call in (
        lambda: train(data, class_weights=[1, 2]),
        lambda: model.decision_values(data, classes=1),
        lambda: model.predict([[1, 2, 3, 4], [1]]),
        lambda: expand(data),
    ):
        with pytest.raises(InputError):
            call()
