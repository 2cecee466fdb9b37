import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from kwcore import InputError, expand, read_data, read_model
from kwcore.analysis.trust.cautions import cautions
from kwcore.analysis.validation.predictions import score_rows
from kwcore.formats.source import Source
from kwcore.formats.tables.libsvm_data import write_libsvm_data
from tests.libsvm_programs import run_libsvm

# The made-up vectors are far shorter than the made-up rows.
pytestmark = pytest.mark.filterwarnings("ignore:The rows lie far")

RANGES = "x\n-1 1\n1 0 20\n3 10 30\n"
ROW = np.array([[1.0, 2.0, 3.0]])


def file(text, name="file"):
    return Source(name, text.encode())


def regression(*vectors, kernel="linear"):
    header = f"svm_type epsilon_svr\nkernel_type {kernel}\nnr_class 2\ntotal_sv {len(vectors)}\nrho 0\nSV\n"
    return file(header + "".join(f"{vector}\n" for vector in vectors), "m.model")


def libsvm_rows(text):
    return read_data(io.BytesIO(text.encode()), target="")


LINEAR = regression("2 1:1", "1 3:1")
RBF = regression("2 1:1", "1 3:1", kernel="rbf\ngamma 0.1")


def rbf_value(*row):
    padded = np.array([*row, 0, 0, 0, 0, 0][:5])
    return sum(c * np.exp(-0.1 * np.sum((padded - np.eye(5)[at]) ** 2)) for c, at in [(2, 0), (1, 2)])


def test_an_absent_value_is_a_raw_zero():
    model = read_model(LINEAR, file(RANGES))
    assert model.predict(libsvm_rows("1 3:30\n")) == pytest.approx([-1])
    assert model.predict([[7, 99, 12]]) == pytest.approx([0.2 * 7 + 0.1 * 12 - 4])


@pytest.mark.parametrize("limits", [(), ("-l", "0", "-u", "2", "-y", "-1", "3")])
def test_ranges_apply_as_svm_scale_applies_them(tmp_path, limits):
    rng = np.random.default_rng(1)
    rows = rng.normal(50, 20, (60, 4)) * (rng.random((60, 4)) < 0.8)
    rows[:40, 1] = 7  # a constant in training, which svm-scale then drops from any rows
    targets = 100 + rows[:, 0] - rows[:, 3]
    for name, part in [("train", slice(40)), ("test", slice(40, None))]:
        (tmp_path / name).write_text(write_libsvm_data(targets[part], rows[part], [1, 2, 3, 5]))
    (tmp_path / "train.scaled").write_text(run_libsvm(tmp_path, "svm-scale", *limits, "-s", "r", "train"))
    (tmp_path / "test.scaled").write_text(run_libsvm(tmp_path, "svm-scale", "-r", "r", "test"))
    run_libsvm(tmp_path, "svm-train", "-s", "3", "-c", "5", "train.scaled", "m")
    run_libsvm(tmp_path, "svm-predict", "test.scaled", "m", "out")
    expected = np.loadtxt(tmp_path / "out")
    if limits:
        expected = targets[:40].min() + (expected + 1) / 4 * np.ptp(targets[:40])
    model = read_model(tmp_path / "m", tmp_path / "r")
    six_digits = 1e-5 * np.ptp(targets)
    np.testing.assert_allclose(model.predict(read_data(tmp_path / "test")), expected, rtol=0, atol=six_digits)


def test_a_wide_model_is_sparse_only_if_its_ranges_keep_zeros():
    for lower, is_sparse, value in [(0, True, 2 * 0.75), (-1, False, 2 * 0.5 - 1)]:
        ranges = f"x\n{lower} 1\n" + "".join(f"{index} 0 4\n" for index in range(1, 1200))
        model = read_model(LINEAR, file(ranges))
        assert sparse.issparse(model.vectors) == is_sparse
        assert model.predict(libsvm_rows("0 1:3\n")) == pytest.approx([value])


@pytest.mark.parametrize(
    ("model", "ranges", "said"),
    [
        (LINEAR, "1.5 0.7\n1.3 0.5\n", "line 1: .*e1071"),
        (LINEAR, "1 1:5\n", "line 1: this is not a range file"),
        (LINEAR, "x\n-1 1\n", "cut short"),
        (LINEAR, "y\n-1 1\n0 9\n", "cut short"),
        (LINEAR, "x\n1 1\n1 0 20\n", "line 2: 1 is not below 1"),
        (LINEAR, RANGES + "4 1", "line 5: a range is an index"),
        (LINEAR, RANGES + "4 10 3", "line 5: the minimum 10 is above"),
        (LINEAR, RANGES + "3 1 2\n", "line 5: index 3 occurs twice"),
        (LINEAR, RANGES + "4 -1e308 1e308\n", "line 5: the range is too wide"),
        (LINEAR, "x\n-1 1\n1 0 20\n3 5 5\n", "does not fit m.model: it has no range for 'x3'"),
        (regression("1 1:15 3:22"), RANGES, "does not fit m.model: .* run from 15 to 22"),
        (regression(*["1 1:0.5"] * 5), RANGES + "4 1 2\n", "does not fit m.model: it has 3 features"),
        (regression("1e300 1:1"), "y\n0 1\n0 1e300\n" + RANGES, "does not fit m.model: its 'y' section"),
    ],
)
def test_a_wrong_range_file_is_refused(model, ranges, said):
    with pytest.raises(InputError, match=f"^r.range.*{said}"):
        read_model(model, file(ranges, "r.range"))


def test_a_y_section_does_not_fit_classes():
    classifier = LINEAR.content.decode().replace("epsilon_svr", "c_svc\nlabel 1 -1\nnr_sv 1 1")
    with pytest.raises(InputError, match="'y' section"):
        read_model(file(classifier), file("y\n-1 1\n0 1\n" + RANGES))


@pytest.mark.parametrize(
    "names",
    [
        ["age", "unused", "pay, net"],
        ["age", "pay, net"],
        pd.Index(["age", "unused", "pay, net"]),
        {3: "pay, net", 1: "age"},
        file("age\r\nunused\r\npay, net\r\n\r\n"),
        file('age, unused,"pay, net"\n'),
        file("age;unused;pay, net;;\n"),
        file('age unused "pay, net"'),
        file("1: age\n3: pay, net\n"),
        file("1\tage\n2\tunused\n3\tpay, net\n"),
    ],
)
def test_names_come_in_any_usual_form(names):
    assert read_model(LINEAR, names=names).features == ("age", "pay, net")


def test_names_that_start_with_a_number_are_no_indices():
    assert read_model(LINEAR, names=file("3 months\n6 months\n12 months\n")).features == (
        "3 months",
        "12 months",
    )


def test_a_title_is_never_taken_for_a_name():
    with pytest.raises(InputError, match="has 2 names, but the model has the indices 1 to 4"):
        read_model(regression("1 1:1 2:1 3:1 4:1"), names=file("My features\n\na;b;c;d\n"))


def test_names_start_at_index_zero_if_the_model_does():
    assert read_model(regression("1 0:1 2:1"), names=["a", "b", "c"]).features == ("a", "c")


def test_blank_and_repeated_names_stay_apart():
    assert read_model(RBF, names=["a", "", "a"]).features == ("a", "x2", "a (2)")


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (["a"], "has 1 names, but the model has the indices 1 to 3"),
        (["label", "a", "b", "c"], "Leave out the one that is the target"),
        (file("a,b,c\n1,2,3\n4,5,6\n7,8,9\n1,2,3\n"), "is a table"),
        (file("1: a\n1: b\n"), "names an index twice"),
        ({"age": 1}, "the key 'age'"),
        (5, "names is a int"),
    ],
)
def test_names_that_may_be_misplaced_are_refused(names, said):
    with pytest.raises(InputError, match=said):
        read_model(LINEAR, names=names)


@pytest.mark.parametrize("names", [None, ["a", "b", "c"], {1: "a"}, ["x3", "x1", "x2"], ["x0", "x1", "x2"]])
def test_an_rbf_model_sees_every_index_whatever_its_names(names):
    model = read_model(RBF, names=names)
    columns = names if isinstance(names, list) else ["a" if names else "x1", "x2", "x3"]
    shuffled = pd.DataFrame(ROW, columns=columns).iloc[:, ::-1]
    for rows in (ROW, sparse.csr_array(ROW), libsvm_rows("0 1:1 2:2 3:3\n"), shuffled):
        assert model.predict(rows) == pytest.approx([rbf_value(1, 2, 3)])
    for rows in ([[1, 2, 3, 0, 4]], libsvm_rows("0 1:1 2:2 3:3 5:4\n")):
        assert model.predict(rows) == pytest.approx([rbf_value(1, 2, 3, 0, 4)])
        with_data = read_model(RBF, names=names, data=libsvm_rows("0 1:1 2:1 4:1 5:1\n"))
        assert with_data.predict(rows) == pytest.approx([rbf_value(1, 2, 3, 0, 4)])
    assert model.predict(libsvm_rows("0 0:4 1:1 2:2\n")) == pytest.approx([rbf_value(1, 2, 0, 4)])


def test_a_range_file_drops_the_indices_that_it_lacks():
    model = read_model(RBF, file(RANGES), names=["a", "b", "c"])
    assert model.predict(libsvm_rows("0 1:15 2:9 3:30 7:9\n")) == pytest.approx([rbf_value(0.5, 0, 1)])


def test_data_gives_effects_and_a_target():
    with pytest.raises(InputError, match="Add its data"):
        expand(read_model(LINEAR)).top(by="effect")
    table = pd.DataFrame({"Pay": [1.0, 5.0, 3.0], "price": [2.5, 7.5, 9.0], "AGE": [0.0, 1.0, 5.0]})
    model = read_model(LINEAR, names=["age", "pay"], data=table)
    assert model.target == "price"
    effects = expand(model).top(by="effect").effect
    assert effects.tolist() == pytest.approx([2 * table.AGE.std(ddof=0), table.Pay.std(ddof=0)])


def test_raw_rows_for_a_model_of_scaled_ones_get_a_warning():
    raw, said = libsvm_rows("0 1:4000 3:2500\n0 1:3000 3:7000\n"), "a range file may be missing"
    with pytest.warns(UserWarning, match=said):
        model = read_model(RBF, data=raw)
    with pytest.warns(UserWarning, match=said):
        assert said in score_rows(model, raw).notices[-1]
    assert said in cautions(model)[0]
    assert not cautions(read_model(RBF, data=libsvm_rows("0 1:1 2:-1 3:1\n")))
    assert not cautions(read_model(RBF, file("x\n-1 1\n1 0 5000\n3 0 8000\n"), data=raw))
