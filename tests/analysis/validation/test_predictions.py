import io

import numpy as np
import pandas as pd
import pytest

from kwcore import RBF, InputError, Linear, read_data, read_model, train
from kwcore.analysis.validation.predictions import score_rows, scored_table
from kwcore.export.tables import frame_csv
from kwcore.formats.source import Source
from kwcore.formats.tables.data_file import read_cells
from kwcore.formats.tables.libsvm_data import write_libsvm_data
from kwcore.model.matching.columns import match_rows

rng = np.random.default_rng(0)
TABLE = pd.DataFrame({"Net pay": rng.normal(50, 9, 40), "k": 5.0, "age": rng.normal(30, 5, 40)}).round(3)
TABLE["town"] = rng.choice(["Ayr", "Ayr", "Bath", "Cork"], 40)
TABLE["risk"] = np.where(TABLE["Net pay"] - TABLE.age > 20, "high", "low")
NUMBERS = TABLE[["Net pay", "age"]].assign(cost=(3 * TABLE["Net pay"] - TABLE.age).round(3))


@pytest.fixture(scope="module")
def model():
    return train(read_data(TABLE, "risk"), RBF(), cost=10)


@pytest.fixture(scope="module")
def regression():
    return train(read_data(NUMBERS, "cost"), Linear())


def text_file(text):
    return read_data(io.BytesIO(text.encode()), target="")


def second(table, header=True):
    return text_file(table.to_csv(index=False, header=header))


def with_predictions(model, data):
    return scored_table(model, score_rows(model, data), data.table)


def said(result):
    return " ".join(result.notices)


def test_the_same_file_scores_as_the_model_does(model):
    scored, table = score_rows(model, second(TABLE)), with_predictions(model, second(TABLE))
    assert list(table) == [*TABLE, "prediction", "decision: low over high", "unfamiliar"]
    assert table.prediction.tolist() == model.predict(TABLE).tolist()
    np.testing.assert_allclose(table.iloc[:, -2], model.decision_values(TABLE))
    assert scored.targets.tolist() == TABLE.risk.tolist()
    assert scored.notices == ("Ignored 'k', which the model does not use.",)


def test_names_forgive_order_case_and_spaces(model):
    table = TABLE.assign(risk=TABLE.risk.str.upper(), town=TABLE.town.str.lower()).iloc[:, ::-1]
    scored = score_rows(model, second(table.rename(columns={"Net pay": "NetPay", "risk": "RISK"})))
    np.testing.assert_allclose(scored.decisions[:, 0], model.decision_values(TABLE))
    assert scored.targets.tolist() == TABLE.risk.tolist()
    assert "position" not in said(scored)


@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize(
    "columns",
    [
        ["Net pay", "k", "age", "town", "risk"],
        ["risk", "Net pay", "k", "age", "town"],
        ["Net pay", "k", "age", "town"],
        ["Net pay", "age", "town"],
        ["id", "Net pay", "k", "age", "town"],
        ["id", "Net pay", "k", "age", "town", "risk"],
    ],
)
def test_other_names_match_by_position_with_a_notice(model, columns, header):
    table = TABLE.assign(id=range(1, 41))[columns].set_axis(list("pqrstu"[: len(columns)]), axis=1)
    scored = score_rows(model, second(table, header))
    np.testing.assert_allclose(scored.decisions[:, 0], model.decision_values(TABLE))
    assert "matched by position" in said(scored)
    assert scored.targets.tolist() == TABLE.risk.tolist() if "risk" in columns else scored.targets is None


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1]])
def test_a_numeric_target_at_either_end_must_be_named(regression, order):
    with pytest.raises(InputError, match="by position in 2 ways"):
        match_rows(regression.signature, second(NUMBERS.iloc[:, order], header=False))
    named = NUMBERS.set_axis(["p", "q", "target"], axis=1).iloc[:, order]
    matched = match_rows(regression.signature, second(named))
    assert matched.targets.tolist() == NUMBERS.cost.tolist()
    np.testing.assert_allclose(regression.predict(matched.data), regression.predict(NUMBERS))


def test_a_score_forgives_spelling_counts_strange_classes_and_names_what_it_left_out(model):
    spelled = TABLE.risk.replace("high", " High").mask(TABLE.index < 3, "medium").mask(TABLE.index > 37)
    scores = score_rows(model, second(TABLE.assign(risk=spelled))).scores
    right = (model.predict(TABLE) == TABLE.risk)[3:38].sum()
    assert scores.metrics["This model"]["accuracy"][0] == pytest.approx(right / 38)
    assert (scores.rows, sum(scores.confusion[-1])) == (38, 3)
    assert scores.reason.endswith(" Left out 2 rows with no actual value.")


def test_a_scored_file_keeps_every_cell_as_typed(regression):
    odd = ["A-10207", "NA", "1.10", "2E2", "+447946000001", "$1,003.50", "007", "two  spaces ", ""]
    table = NUMBERS.map("{:.4f}".format).assign(note=odd + ["5"] * (40 - len(odd)))
    file = Source("rows.csv", table.to_csv(index=False).encode())
    data = read_data(file, target="")
    download = frame_csv(
        scored_table(regression, score_rows(regression, data), read_cells(file, data.reading))
    )
    back = pd.read_csv(io.BytesIO(download), dtype=str, keep_default_na=False)
    assert back[list(table)].to_numpy().tolist() == table.to_numpy().tolist()


def test_numbered_names_do_not_hold_when_a_column_is_left_out():
    table = NUMBERS.iloc[:, [2, 0, 1]]
    model = train(
        read_data(io.BytesIO(table.to_csv(index=False, header=False).encode()), "column 1"), Linear()
    )
    expected = model.predict(table.to_numpy()[:, 1:])
    np.testing.assert_allclose(score_rows(model, second(table, header=False)).predictions, expected)
    np.testing.assert_allclose(
        score_rows(model, second(table.iloc[:, 1:], header=False)).predictions, expected
    )


@pytest.mark.parametrize(
    "table",
    [
        TABLE[["Net pay", "town", "risk"]],
        TABLE[["Net pay", "k", "town"]],
        TABLE[["age", "Net pay", "town"]].rename(columns={"age": "years"}),
    ],
)
def test_position_never_overrules_a_name(model, table):
    with pytest.raises(InputError, match="lacks 'age'"):
        match_rows(model.signature, second(table))


def test_gaps_and_unknown_values_are_told(model):
    rows = "Net pay,age,town,risk\n40,,Bath,low\n60,31,Oslo,medium\n50,29,,\n"
    scored = score_rows(model, text_file(rows))
    filled = pd.DataFrame({"Net pay": [40, 60, 50], "age": [TABLE.age.median(), 31, 29]})
    filled["town"] = ["Bath", *[TABLE.town.mode()[0]] * 2]
    np.testing.assert_allclose(scored.decisions[:, 0], model.decision_values(filled))
    assert scored.targets.tolist() == ["low", "medium", None]
    for phrase in (
        "'Oslo' in 'town'",
        "2 gaps in 'age', 'town'",
        "the class 'medium'",
        "no actual value in 1 row",
    ):
        assert phrase in said(scored)


def test_answers_of_other_classes_altogether_are_not_used(model):
    matched = match_rows(model.signature, second(TABLE.assign(risk=(TABLE.risk == "low").astype(int))))
    assert matched.targets is None
    assert matched.data.target is None
    assert "not taken as the target" in said(matched)


def test_text_for_a_number_is_refused_by_row(regression):
    with pytest.raises(InputError, match="row 2: 'age' holds 'old'"):
        match_rows(regression.signature, text_file("Net pay,age\n40,30\n50,old\n"))


def test_added_columns_replace_none(regression):
    table = with_predictions(regression, second(NUMBERS.assign(Prediction=1.5)))
    assert list(table) == [*NUMBERS, "Prediction", "prediction (2)", "unfamiliar"]


def test_libsvm_rows_for_a_model_of_a_table(model, regression):
    data = text_file(write_libsvm_data(NUMBERS.cost, NUMBERS.iloc[:, :2].to_numpy(), [1, 2]))
    scored = score_rows(regression, data)
    np.testing.assert_allclose(scored.predictions, regression.predict(NUMBERS))
    assert list(with_predictions(regression, data)) == ["label", "prediction", "unfamiliar"]
    assert "'x1' is 'Net pay'" in said(scored)
    encoded = np.column_stack([TABLE[["Net pay", "age"]], pd.get_dummies(TABLE.town)])
    scored = score_rows(model, text_file(write_libsvm_data(TABLE.risk, encoded, range(1, 6))))
    np.testing.assert_allclose(scored.decisions[:, 0], model.decision_values(TABLE))
    with pytest.raises(InputError, match="indices up to 3"):
        match_rows(regression.signature, text_file("1 1:2 3:4\n"))
    with pytest.raises(InputError, match="levels of 'town'"):
        match_rows(model.signature, text_file("1 1:2 3:4\n"))


def imported(**options):
    header = (
        "svm_type c_svc\nkernel_type rbf\ngamma 0.1\nnr_class 2\ntotal_sv 2\nrho 0\nlabel 1 -1\nnr_sv 1 1\n"
    )
    return read_model(io.BytesIO(f"{header}SV\n1 1:1\n-1 3:1\n".encode()), **options)


@pytest.mark.parametrize("names", [None, ["p", "q", "r"]])
@pytest.mark.parametrize(
    "text",
    [
        "1 1:3 2:2\n-1 2:0.5 3:4\n",
        "a,b,c,kind\n3,2,0,1\n0,0.5,4,-1\n",
        "kind,a,b,c\n1,3,2,0\n-1,0,0.5,4\n",
        "X3,kind,X2,X1\n0,1,2,3\n4,-1,0.5,0\n",
    ],
)
def test_any_form_of_rows_for_an_imported_model(text, names):
    scored = score_rows(imported(names=names), text_file(text))
    distances = np.array([[8, 14], [17.25, 9.25]])
    np.testing.assert_allclose(scored.decisions[:, 0], np.exp(-0.1 * distances) @ [1, -1])
    assert scored.targets.tolist() == scored.predictions.tolist() == [1, -1]


def test_an_imported_model_cannot_fill_a_gap():
    with pytest.raises(InputError, match="row 2: 'x3' is empty"):
        match_rows(imported().signature, text_file("x1,x3\n1,2\n3,\n"))


@pytest.mark.parametrize("text", ["1 1:3 2:2\n-1 2:0.5\n", "3,2,0,1\n0,0.5,4,-1\n", "a,b,c\n3,2,0\n1,5,4\n"])
def test_rows_that_were_matched_match_again(regression, text):
    for model in (imported(), imported(names=["p", "q", "r"]), *[regression] * ("0.5,4" not in text)):
        once = match_rows(model.signature, text_file(text.replace("c", "y") if model is regression else text))
        again = score_rows(model, once.data)
        np.testing.assert_array_equal(again.predictions, model.predict(once.data))
        assert again.targets is None if once.targets is None else again.targets.equals(once.targets)
        assert "position" not in said(again)
