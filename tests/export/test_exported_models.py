"""The exported Python, SQL and LIBSVM files give the model's own predictions."""

import io
import math
import re
import zipfile
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from kwcore import (
    RBF,
    Additive,
    InputError,
    Linear,
    Polynomial,
    Sigmoid,
    expand,
    read_data,
    read_model,
    train,
)
from kwcore.export.calculator.book import calculator_file
from kwcore.export.formula.writing import formula
from kwcore.export.libsvm_files import libsvm_files, libsvm_zip
from kwcore.formats.source import Source
from kwcore.formats.tables.libsvm_data import write_libsvm_data
from kwcore.model.ranges import ErrorRange
from kwcore.model.threshold import Threshold
from tests.export.formulas import module_of, run_python, run_readme, run_sql
from tests.libsvm_programs import run_libsvm, svm_train_options

rng = np.random.default_rng(0)
TABLE = pd.DataFrame({"a": rng.normal(1, 1, 48), "b": rng.integers(-2, 3, 48)})
TABLE["town"], TABLE["own"] = rng.choice(["Ayr", "Bath", "Cork"], 48), rng.choice(["no", "yes"], 48)
AMOUNT = 100 + 20 * (TABLE.a * TABLE.b + (TABLE.town == "Bath") + rng.normal(0, 0.3, 48))
TABLE.loc[3, "a"] = TABLE.loc[5, "town"] = TABLE.loc[7, "own"] = None
TARGETS = {
    "c-svc": pd.qcut(AMOUNT, [0, 0.3, 1], labels=["low", "high"]).astype(str),
    "nu-svc": pd.qcut(AMOUNT, 4, labels=False) * 3 - 2,
    "one-class": AMOUNT,
    "epsilon-svr": AMOUNT,
    "nu-svr": AMOUNT,
}
# With these, a series cut at degree 6 is close to its model.
KERNELS = [Linear(), Polynomial(3, 0.3, 0.7), RBF(0.01), Sigmoid(0.01, 0.1)]
EVERY_KIND = pytest.mark.parametrize(
    ("svm_type", "kernel", "scaling"),
    [
        (each, kernel, scaling)
        for each in TARGETS
        for kernel in KERNELS
        for scaling in ("standard", "range", "none")
    ],
    ids=lambda value: getattr(value, "name", value),
)
AWKWARD = [
    "1",
    "10",
    "2",
    "2024-01",
    "a*b*c",
    "$x$",
    "<b>",
    "=1+1",
    "%{z}",
    "twice",
    "twice",
    "Twice",
    "気温",
]
AWKWARD += ['"; DROP TABLE data; --', "it's \\", '"""', "math", "prediction", "u_math", "*/"]


@cache
def data_for(svm_type):
    return read_data(TABLE.assign(y=TARGETS[svm_type]), "y")


@cache
def trained(svm_type, kernel, scaling="standard"):
    return train(data_for(svm_type), kernel, svm_type=svm_type, scaling=scaling)


def imported(kernel, vectors, ranges=None, labels=None):
    kind = f"c_svc\n{labels}" if labels else "nu_svr\nnr_class 2\nrho 0"
    text = f"svm_type {kind}\nkernel_type {kernel}\ntotal_sv {len(vectors)}\nSV\n" + "\n".join([*vectors, ""])
    return read_model(Source("m", text.encode()), ranges and Source("r", ranges.encode()))


def decisions_of(model, rows):
    return np.column_stack([model.decision_values(rows, pair) for pair in model.class_pairs])


def assert_predicts_the_same(model, predictions, error):
    """In every row whose decisions are not within `error` of zero."""
    if model.task == "regression":
        np.testing.assert_allclose(predictions, model.predict(TABLE), rtol=0, atol=error)
        return
    clear = np.abs(decisions_of(model, TABLE)).min(axis=1) > error
    assert np.array(predictions)[clear].tolist() == model.predict(TABLE)[clear].tolist()
    # On centred data, a linear one-class model is zero everywhere.
    assert clear.mean() > 0.5 or model.task == "one-class"


@EVERY_KIND
def test_python_and_sql_are_the_expansion(svm_type, kernel, scaling):
    model = trained(svm_type, kernel, scaling)
    written = formula(model, max_degree=3)
    expected = np.column_stack([expand(model, pair, 3).evaluate(TABLE) for pair in model.class_pairs])
    rounding = 1e-9 * max(1, np.abs(expected).max())
    error = np.abs(expected - decisions_of(model, TABLE)).max()
    assert written.exact == (kernel.last_degree is not None)
    assert written.cost.largest_error == pytest.approx(0 if written.exact else error, abs=rounding)
    for decisions, predictions in (run_python(written, TABLE), run_sql(written, TABLE)):
        np.testing.assert_allclose(decisions, expected, rtol=0, atol=rounding)
        assert_predicts_the_same(model, predictions, error + rounding)


@pytest.mark.parametrize("svm_type", ["c-svc", "nu-svc", "one-class", "nu-svr"])
@pytest.mark.parametrize("kernel", KERNELS[1:3], ids=lambda kernel: kernel.name)
def test_every_database_gives_the_expansion_also_far_from_the_data(engine, svm_type, kernel):
    model, rows = trained(svm_type, kernel), pd.concat([TABLE, TABLE.assign(a=np.geomspace(50, 1e6, 48))])
    written = formula(model, max_degree=3)
    decisions, predictions = run_sql(written, rows, engine)
    expected = np.column_stack([expand(model, pair, 3).evaluate(rows) for pair in model.class_pairs])
    np.testing.assert_allclose(decisions, expected, rtol=1e-9, atol=1e-9)
    assert predictions == pytest.approx(run_python(written, rows)[1])


@EVERY_KIND
def test_svm_predict_gives_the_same_predictions(tmp_path, svm_type, kernel, scaling):
    model = trained(svm_type, kernel, scaling)
    files = libsvm_files(model, data_for(svm_type))
    predictions = run_readme(tmp_path, files)
    if svm_type == "c-svc":
        assert b"   -1  'high'\n    1  'low'" in files["README.txt"]
        predictions = np.where(predictions > 0, "low", "high")
    six_digits = 2e-5 * max(1, np.abs(decisions_of(model, TABLE)).max())
    assert_predicts_the_same(model, predictions, six_digits)
    back = read_model(tmp_path / "svm.model", tmp_path / "svm.range")
    again = decisions_of(back, read_data(tmp_path / "rows.txt"))
    np.testing.assert_allclose(again, decisions_of(model, TABLE), rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(
    ("svm_type", "options"),
    [
        ("c-svc", {"class_weights": "balanced", "cost": 0.3}),
        ("c-svc", {"class_weights": {"low": 4}, "cost": 0.3}),
        ("nu-svc", {"nu": 0.6}),
        ("one-class", {"nu": 0.3}),
        ("epsilon-svr", {"cost": 0.5, "epsilon": 0.2}),
        ("nu-svr", {"cost": 0.5, "nu": 0.3}),
    ],
)
def test_svm_train_fits_the_same_model_with_our_options(tmp_path, svm_type, options):
    data = data_for(svm_type)
    model = train(data, KERNELS[1], svm_type=svm_type, tolerance=1e-8, **options)
    run_readme(tmp_path, libsvm_files(model, data))
    run_libsvm(tmp_path, "svm-train", *svm_train_options(model, data), "scaled.txt", "theirs")
    theirs = decisions_of(read_model(tmp_path / "theirs"), read_data(tmp_path / "scaled.txt"))
    ours = decisions_of(model, TABLE)
    np.testing.assert_allclose(theirs, ours, rtol=0, atol=1e-4 * np.abs(ours).max())


def test_an_imported_model_has_no_range_file(tmp_path):
    model = imported("rbf\ngamma 0.25", ["1 2:1 9:3"])
    files = libsvm_files(model, read_data(io.BytesIO(b"0.5 1:2 9:1\n")))
    assert sorted(files) == ["README.txt", "rows.txt", "svm.model"]
    assert run_readme(tmp_path, files) == pytest.approx([np.exp(-0.25 * (4 + 1 + 4))])


@pytest.mark.parametrize("indices", [[0, 1, 4], [3, 70, 5_000_000_000], range(1, 1500)])
def test_libsvm_data_with_any_indices(tmp_path, indices):
    random = np.random.default_rng(1)
    rows = random.normal(3, 1, (30, len(indices))) * (
        random.random((30, len(indices))) < max(0.1, 2 / len(indices))
    )
    data = read_data(io.BytesIO(write_libsvm_data(random.normal(size=30), rows, indices).encode()))
    model = train(data, Linear())
    np.testing.assert_allclose(
        run_readme(tmp_path, libsvm_files(model, data)), model.predict(data), atol=1e-4
    )
    given = [{f"x{index}": value for index, value in zip(indices, row, strict=True) if value} for row in rows]
    written = formula(model)
    np.testing.assert_allclose(run_python(written, given)[1], model.predict(data), atol=1e-12)
    assert written.cost.largest_error < 1e-12


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(), RBF(0.01)], ids=lambda kernel: kernel.name)
def test_logarithms_and_relevance_are_carried_over(tmp_path, engine, kernel):
    table = TABLE.assign(a=np.exp(2 * TABLE.a) - 5)
    model = train(read_data(table.assign(y=AMOUNT), "y"), kernel, unskew=True, relevance=True)
    rows = pd.concat([table, table.assign(a=table.a.min() - np.linspace(0, 0.1, 48))])
    written, expected = formula(model, max_degree=3), expand(model, max_degree=3).evaluate(rows)
    for _, predictions in (run_python(written, rows), run_sql(written, rows, engine)):
        np.testing.assert_allclose(predictions, expected, rtol=1e-9)
    files = libsvm_files(model, read_data(rows, ""))
    assert "svm.range" not in files
    recipe = re.search(r"'log a'  is (.*)  \(raw is", files["README.txt"].decode())[1]
    by_hand = [eval(recipe, {"math": math, "raw": raw}) for raw in rows.a.fillna(table.a.median())]
    np.testing.assert_allclose(by_hand, model.prepare(rows)[1][:, 0], rtol=1e-9)
    np.testing.assert_allclose(run_readme(tmp_path, files), model.predict(rows), rtol=1e-4)


def test_the_archive_holds_the_files():
    model = trained("c-svc", Linear())
    with zipfile.ZipFile(io.BytesIO(libsvm_zip(model))) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == libsvm_files(model)
    assert (
        f"1  'a'  (write {float(TABLE.a.median())!r} for a gap)" in libsvm_files(model)["README.txt"].decode()
    )


def test_a_linear_formula_is_multiplied_out():
    written = formula(imported("linear", ["2 1:1", "1 3:1"], "x\n-1 1\n1 0 20\n3 10 30\n"))
    assert "f += 0.2 * u_x1\n    f += 0.1 * u_x3\n    values.append(f - 4.0)" in written.python()
    assert run_python(written, [{"x3": 30}])[1] == [-1]


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(3), RBF(0.05)])
@pytest.mark.parametrize(("offset", "unit"), [(1e12, 1), (0, 1e-150), (0, 1e150)])
def test_no_digits_are_lost_far_from_the_origin(engine, kernel, offset, unit):
    table = pd.DataFrame(np.random.default_rng(2).normal(offset, unit, (48, 2)), columns=["a", "b"])
    model = train(read_data(table.assign(y=AMOUNT), "y"), kernel)
    written = formula(model, max_degree=14)
    for _, predictions in (run_python(written, table), run_sql(written, table, engine)):
        np.testing.assert_allclose(predictions, model.predict(table), rtol=1e-9)


def test_the_cost_of_fewer_terms_is_what_the_formula_loses(engine):
    model = trained("nu-svc", KERNELS[1])
    written = formula(model, count=4)
    (decisions, predictions), exact, cost = (
        run_python(written, TABLE),
        decisions_of(model, TABLE),
        written.cost,
    )
    assert (written.exact, cost.terms_kept, cost.terms_total, cost.rows) == (False, 6 * 4, 6 * 84, 48)
    assert cost.r2 == pytest.approx(r2_score(exact, decisions, multioutput="raw_values").min())
    assert cost.largest_error == pytest.approx(np.abs(exact - decisions).max())
    assert cost.same_predictions == np.mean(predictions == model.predict(TABLE)) < 1
    assert run_sql(written, TABLE, engine)[1] == predictions
    assert run_sql(formula(model, count=0), TABLE, engine)[0][0] == pytest.approx(model.decisions.intercepts)


def test_thousands_of_terms_run_and_too_many_are_refused(engine):
    table = pd.DataFrame(np.random.default_rng(3).normal(size=(48, 24))).add_prefix("c")
    data = read_data(table.assign(y=AMOUNT), "y")
    model = train(data, Polynomial(3))
    for _, predictions in (run_python(formula(model), table[:3]), run_sql(formula(model), table[:3], engine)):
        np.testing.assert_allclose(predictions, model.predict(table[:3]), rtol=1e-10)
    with pytest.raises(InputError, match="Keep only the largest 20,000"):
        formula(train(data, Polynomial(5)))


def test_sql_refuses_more_columns_than_a_table_holds():
    model = imported("linear", ["1 " + " ".join(f"{index}:{index}" for index in range(1, 2500))])
    with pytest.raises(InputError, match="Keep fewer terms"):
        formula(model).sql()
    assert run_sql(formula(model, count=1), pd.DataFrame({"x2499": [2]}))[1] == [2 * 2499]


@pytest.mark.parametrize("order", ["7 3 5", "3 5 7", "5 7 3"])
@pytest.mark.parametrize("rho", ["0 0 0", "1 -1 1"])
def test_zeros_and_tied_votes_go_as_in_libsvm(engine, tmp_path, order, rho):
    labels = f"nr_class 3\nlabel {order}\nnr_sv 1 0 0\nrho {rho}"
    model, rows = imported("linear", ["1 1 1:1"], labels=labels), pd.DataFrame({"x1": [0.0]})
    expected = run_readme(tmp_path, libsvm_files(model) | {"rows.txt": b"0 1:0\n"}).tolist()
    assert run_python(formula(model), rows)[1] == run_sql(formula(model), rows, engine)[1] == expected


def test_gaps_and_levels_are_taken_as_the_model_takes_them(engine):
    table = TABLE.assign(town=TABLE.b, own=TABLE.own == "yes")
    model = train(read_data(table.assign(y=AMOUNT), "y", types={"town": "categorical"}), KERNELS[1])
    rows = pd.DataFrame(
        {"a": ["", "0", None], "b": [1, 2, 0], "town": [-1.0, 77, None], "own": [True, False, True]}
    )
    with pytest.warns(UserWarning, match="77"):
        expected = model.predict(rows)
    for _, predictions in (run_python(formula(model), rows), run_sql(formula(model), rows, engine)):
        np.testing.assert_allclose(predictions, expected, rtol=1e-10)


def test_a_gap_that_cannot_be_filled_gives_no_prediction(engine):
    written = formula(imported("linear", ["1 1:1"], labels="nr_class 2\nlabel 1 0\nnr_sv 1 0\nrho 0"))
    assert run_sql(written, pd.DataFrame({"x1": [None]}), engine)[1] == [None]
    with pytest.raises(ValueError, match="gap"):
        run_python(written, [{"x1": None}])


def test_users_text_stays_text(engine):
    random = np.random.default_rng(4)
    table = pd.DataFrame(random.normal(size=(48, len(AWKWARD))), columns=AWKWARD)
    texts = ["O'Neil\"; --", "=1+1 \\", "'''+1/0+'''"]
    data = read_data(table.assign(kind=random.choice(texts, 48), y=np.resize(texts, 48)), "y")
    model, rows = train(data, Polynomial(2)), data.table.drop(columns="y")
    written = formula(model)
    assert len(model.schema.inputs) == len(AWKWARD) + 1
    assert "tell 'Twice' from another name, so call that column 'Twice (3)'" in written.sql()
    in_database = rows if engine[0] == "postgresql" else rows.rename(columns={"Twice": "Twice (3)"})
    for decisions, predictions in (run_python(written, rows), run_sql(written, in_database, engine)):
        np.testing.assert_allclose(decisions, decisions_of(model, rows), atol=1e-10)
        assert predictions == model.predict(rows).tolist()
    assert all(repr(name) in libsvm_files(model)["README.txt"].decode() for name in model.features)


@pytest.mark.parametrize("svm_type", ["c-svc", "nu-svc"])
def test_chances_are_the_models(engine, svm_type):
    model = train(data_for(svm_type), KERNELS[1], svm_type=svm_type, probability=True)
    rows = pd.concat([TABLE, TABLE.assign(a=np.linspace(-300, 300, 48))], ignore_index=True)
    written, expected = formula(model), model.probabilities(rows)
    chances = pd.DataFrame(map(module_of(written)["probabilities"], rows.to_dict("records")))
    np.testing.assert_allclose(chances[list(expected)], expected, atol=1e-9)
    query = written.sql(dialect=engine[0])
    if len(model.classes) == 2:
        np.testing.assert_allclose(engine[1](query, rows)["chance: low"], expected["low"], rtol=1e-8)
    else:
        assert "only the Python formula" in query


def test_a_code_for_a_gap_is_a_gap_in_a_numeric_column_too(engine):
    table = TABLE.assign(a=TABLE.a.mask(TABLE.b == 2, -999))
    model = train(read_data(table.assign(y=AMOUNT), "y", missing={"a": [-999]}), KERNELS[1])
    for _, predictions in (run_python(formula(model), table), run_sql(formula(model), table, engine)):
        np.testing.assert_allclose(predictions, model.predict(table.replace(-999, np.nan)), rtol=1e-9)


@pytest.mark.parametrize("threshold", [None, Threshold(0, 0.2), Threshold(1, 0.2)])
def test_the_readme_counts_the_labels_that_b_1_changes(tmp_path, threshold):
    data = data_for("c-svc")
    model = train(data, Linear(), cost=0.05, class_weights="balanced", probability=True)
    model = replace(model, threshold=threshold)
    files = libsvm_files(model, data)
    labels = run_readme(tmp_path, files)
    assert (labels > 0).tolist() == (model.predict(data) == "low").tolist()
    run_libsvm(tmp_path, "svm-predict", "-b", "1", "scaled.txt", "svm.model", "chances.txt")
    theirs = pd.read_csv(tmp_path / "chances.txt", sep=" ")
    np.testing.assert_allclose(theirs["1"], model.probabilities(data)["low"], atol=1e-4)
    assert (changed := (theirs["labels"] != labels).sum())
    assert f"differ in {changed} of 48 rows" in files["README.txt"].decode()


def test_a_threshold_on_three_classes_is_followed_or_refused():
    model = train(data_for("nu-svc"), KERNELS[1], probability=True)
    model = replace(model, threshold=Threshold(2, 0.15))
    assert run_python(formula(model), TABLE)[1] == model.predict(TABLE).tolist()
    for export in (formula(model).sql, lambda: libsvm_files(model), lambda: calculator_file(model)):
        with pytest.raises(InputError, match="only the Python formula"):
            export()


def test_ranges_are_the_models(engine):
    knots, low, high = np.array([[70, 100, 130], [-30, -10, -20], [5, 10, 40]], dtype=float)
    model = replace(trained("nu-svr", KERNELS[1]), error_range=ErrorRange(knots, low, high, 60, 170))
    written, expected = formula(model), model.ranges(TABLE)
    ends = list(map(module_of(written)["prediction_range"], TABLE.to_dict("records")))
    np.testing.assert_allclose(ends, expected, rtol=1e-9)
    in_sql = engine[1](written.sql(dialect=engine[0]), TABLE)[["range from", "range to"]]
    np.testing.assert_allclose(in_sql, expected, rtol=1e-9)


def test_an_additive_formula_with_fewer_terms_states_what_it_loses(engine):
    model = train(data_for("epsilon-svr"), Additive())
    written = formula(model, count=1)
    predictions = run_python(written, TABLE)[1]
    assert not written.exact and formula(model).exact
    assert written.cost.r2 == pytest.approx(r2_score(model.predict(TABLE), predictions))
    assert run_sql(written, TABLE, engine)[1] == pytest.approx(predictions)
