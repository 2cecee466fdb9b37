import gzip
import io
from contextlib import suppress
from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from libsvm import svmutil
from scipy import sparse
from threadpoolctl import threadpool_limits

from kwcore import InputError, Polynomial, expand, read_data, read_model
from kwcore.formats.models.libsvm_model import ModelFile, read_model_file, write_model_file
from kwcore.formats.models.model_import import kind_of_file
from kwcore.formats.source import Source
from kwcore.svm.dual import Layout
from tests.reference import libsvm_decisions

LINEAR = (
    "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 2\nlabel 1 0\nnr_sv 1 1\nSV\n"
    "0.5 1:3\n-0.5 1:1\n"
)
THREE_CLASSES = (
    "svm_type c_svc\nkernel_type linear\nnr_class 3\ntotal_sv 3\nrho -2 -1.333333333333333 -2.5\n"
    "label 7 3 5\nnr_sv 1 1 1\nSV\n"
    "0.5 0.0555555555555556 1:1\n-0.5 0.125 1:3\n-0.0555555555555556 -0.125 1:7\n"
)
AS_LIBSVM_WRITES = (
    "svm_type nu_svr\nkernel_type polynomial\ndegree 2\ngamma 0.25\ncoef0 1.5\nnr_class 2\ntotal_sv 3\n"
    "rho -0.75\nprobA 0.3\nSV\n"
    "1.5 1:0.12345678 2:-1 4:0.87654321 \n-0.25 1:-0.5 4:-0.23456789 \n-1.25 2:1 3:0.5 4:0.34567891 \n"
)
ROWS = np.random.default_rng(0).normal(size=(6, 4))


def read(text, **options):
    return read_model(Source("m.model", text.encode() if isinstance(text, str) else text), **options)


def weight_and_intercept(model, classes=None):
    weights = expand(model, classes)
    return weights.top(1).weight[0], weights.intercept


def test_coefficients_already_hold_the_label():
    assert weight_and_intercept(read(LINEAR)) == (1, -2)


@pytest.mark.parametrize(
    ("classes", "expected"), [((3, 5), (0.5, -2.5)), ((3, 7), (-1, 2)), ((5, 7), (-1 / 3, 4 / 3))]
)
def test_each_class_pair_takes_its_own_coefficients(classes, expected):
    assert weight_and_intercept(read(THREE_CLASSES), classes) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("kernel", range(4))
@pytest.mark.parametrize(
    ("svm_type", "labels"), [(0, [0, 1]), (0, [7, -3, 5, 0]), (1, [2, 9, 1]), (2, []), (3, []), (4, [])]
)
@threadpool_limits.wrap(limits=1, user_api="openmp")
def test_decision_values_are_libsvms_own(tmp_path, svm_type, labels, kernel):
    rng = np.random.default_rng(kernel)
    rows = rng.normal(size=(48, 5)) * (rng.random((48, 5)) < 0.8)
    targets = np.resize(labels, 48) if labels else rows[:, 0] * rows[:, 1]
    pairs = [{index: value for index, value in enumerate(row) if value} for row in rows]  # from index 0
    options = f"-q -s {svm_type} -t {kernel} -d 3 -g 0.3 -r 0.7 -n 0.4 -b 1"
    path = tmp_path / "written.model"
    svmutil.svm_save_model(str(path), svmutil.svm_train(targets.tolist(), pairs, options))
    theirs, model = svmutil.svm_load_model(str(path)), read_model(path)

    class_pairs = [(b, a) for a, b in combinations(theirs.get_labels(), 2)] if labels else [None]
    expected, predicted = libsvm_decisions(theirs, pairs)
    ours = np.column_stack([model.decision_values(rows, pair) for pair in class_pairs])
    np.testing.assert_allclose(ours, expected, rtol=1e-9, atol=1e-9)
    clear = np.abs(expected).min(axis=1) > 1e-9
    np.testing.assert_allclose(model.predict(rows)[clear], predicted[clear], rtol=1e-9, atol=1e-9)


SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "comments": lambda text: "# by 1.2, today\n" + text.replace("SV\n", "SV # 3 of them\n\n") + "# end",
    "tabs": lambda text: text.replace(" ", "\t"),
    "upper case": lambda text: text.replace("nu_svr", "NU_SVR").replace("polynomial", "POLY"),
    "decimal commas": lambda text: text.replace(".", ","),
    "old exponents": lambda text: text.replace("0.25", "2.5e-001"),
    "counts for a regression": lambda text: text.replace("SV\n", "label 0 0\nnr_sv 3 0\nSV\n"),
    "no last line end": lambda text: text.rstrip("\n"),
    "stripped": lambda text: text.strip(),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(way):
    model = read(SAVED_AS[way](AS_LIBSVM_WRITES))
    np.testing.assert_array_equal(model.predict(ROWS), read(AS_LIBSVM_WRITES).predict(ROWS))


def test_decimal_commas_are_read_or_refused_by_line():
    commas = LINEAR.replace("0.5 1:3\n-0.5 1:1", "0,5 1:1,5\n-0,5 1:-1,5")
    assert weight_and_intercept(read(commas))[0] == 1.5
    with pytest.raises(InputError, match=r"line 9: '0,5' has a decimal comma"):
        read(commas.replace("rho 2", "rho 2.5"))


def test_the_index_base_is_never_guessed():
    model = read(LINEAR)
    for line in (b"1 0:1 1:5 2:7\n", b"1 1:5 2:7\n"):
        assert model.decision_values(read_data(io.BytesIO(line), target="")) == [5 - 2]
    assert read(LINEAR.replace(" 1:", " 0:")).features == ("x0",)


def test_huge_indices_take_no_room():
    model = read(LINEAR.replace("1:3", "1:3 4000000000000:2"))
    assert model.features == ("x1", "x4000000000000")
    assert model.decision_values(read_data(io.BytesIO(b"1 4000000000000:5\n"), target="")) == [3]


def test_a_wide_model_stays_sparse():
    model = read(LINEAR.replace("1:3", " ".join(f"{index}:2" for index in range(1, 3000, 2))))
    assert sparse.issparse(model.vectors)
    assert model.decision_values(sparse.csr_array([[0, 9, 7.0]])) == [7 - 2]


@pytest.mark.parametrize("kernel", ["linear", "rbf\ngamma 1"])
def test_a_model_without_vectors_is_its_intercept(kernel):
    model = read(f"svm_type epsilon_svr\nkernel_type {kernel}\nnr_class 2\ntotal_sv 0\nrho -4.5\nSV\n")
    assert model.predict(ROWS).tolist() == [4.5] * len(ROWS)
    assert expand(model).intercept == 4.5
    assert not expand(model).top().weight.any()


def test_labels_may_be_text_or_fractions():
    assert read(LINEAR.replace("label 1 0", "label dog cat")).predict([[9]]).tolist() == ["dog"]
    assert read(LINEAR.replace("label 1 0", "label +0.7 2.0")).classes == (0.7, 2)


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("x.model", "1 1:5 2:7\n-1 1:2\n", "other"),
        ("allmodel", LINEAR, "model"),
        ("M.MODEL", LINEAR, "model"),
        ("data.csv", "x\n-1 1\n1 0 20\n", "ranges"),
        ("r", "y\r\n0 1\r\n5 9\r\nx\r\n-1 1\r\n1 0 20\r\n", "ranges"),
        ("a.range", "x\n1\n2\n", "other"),
        ("a.range", "x y\n1 2\n", "other"),
        ("a.xlsx", "PK\x03\x04\0\0\0\x01", "other"),
    ],
)
def test_a_file_is_known_by_its_content(name, content, kind):
    assert kind_of_file(Source(name, content.encode())) == kind


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("linear", "precomputed", "line 2: the kernel is precomputed"),
        ("linear", "laplace", "line 2: kernel_type is 'laplace'"),
        ("linear", "rbf", "no 'gamma' line"),
        ("linear", "rbf\ngamma 0", "line 3: gamma is 0"),
        ("linear", "polynomial\ndegree 2.5\ngamma 1\ncoef0 0", "line 3: degree is 2.5"),
        ("c_svc", "svdd", "line 1: svm_type is 'svdd'"),
        ("svm_type c_svc", "solver_type L2R_LR", "LIBLINEAR"),
        ("svm_type c_svc", "SVM-light Version V6.02", "SVMlight"),
        ("svm_type c_svc", "1 1:5 2:7", "line 1: this is not a LIBSVM model"),
        ("nr_class 2", "nr_class 1", "line 3: the model knows one class only"),
        ("nr_class 2", "nr_class 999999999", "the limit is 100"),
        ("rho 2", "rho nan", "line 5: 'nan' is not a finite number"),
        ("rho 2", "rho -1.#IND", "line 5: '-1.#IND' is not a"),
        ("rho 2", "rho 1e999", "line 5: '1e999' is not a finite number"),
        ("rho 2", "rho 2 3", "line 5: rho has 2 values"),
        ("rho 2", "rho 2\nrho 3", "line 6: rho was already given"),
        ("label 1 0", "label 1 1.0", "line 6: a label occurs twice"),
        ("nr_sv 1 1", "nr_sv 2 1", "line 7: nr_sv adds up to 3"),
        ("nr_sv 1 1", "nr_sv 3 -1", "line 7: '-1' is not a whole number"),
        ("SV\n", "", "line 8: '0.5' is neither"),
        ("-0.5 1:1\n", "", "has 1 support vectors, but total_sv on line 4 says 2"),
        ("-0.5 1:1\n", "-0.5 1:1\n1 1:1\n", "has 3 support vectors"),
        ("-0.5 1:1", "1:1", "line 10: each support vector .* must start with 1 coefficient"),
        ("-0.5 1:1", "-0.5 2 1:1", "line 10: '2' is not an index:value pair"),
        ("1:3", "1:inf", "line 9: '1:inf' is not a finite number"),
        ("1:3", "2:1 1:3", "line 9: index 1 comes after 2"),
        ("1:3", "1:1 1:3", "line 9: index 1 occurs twice"),
    ],
)
def test_a_refusal_names_the_file_the_place_and_the_cause(old, new, said):
    with pytest.raises(InputError, match=rf"^m\.model.*{said}"):
        read(LINEAR.replace(old, new))


@pytest.mark.parametrize("line", LINEAR.splitlines()[:7])
def test_no_header_line_may_be_missing(line):
    with pytest.raises(InputError, match=f"no '{line.split()[0]}' line"):
        read(LINEAR.replace(line + "\n", ""))


EXPONENTS = LINEAR.replace("total_sv 2", "total_sv 5").replace("nr_sv 1 1", "nr_sv 2 3").partition("SV\n")[0]
EXPONENTS += "SV\n" + "".join(f"0.5 1:1.25e+00 2:{digit}.125e-01\n" for digit in range(1, 6))


@pytest.mark.parametrize("text", [AS_LIBSVM_WRITES, EXPONENTS, THREE_CLASSES])
def test_every_cut_that_loses_a_character_is_refused(text):
    whole = text.rstrip()
    assert read(whole).vectors.tolist() == read(text).vectors.tolist()
    for length in range(len(whole)):
        with pytest.raises(InputError):
            read(whole[:length])


numbers = st.floats(-1e100, 1e100)


@st.composite
def model_files(draw):
    classes = tuple(sorted(draw(st.sets(st.integers(-(2**31), 2**31 - 1), min_size=2, max_size=4))))
    counts = tuple(draw(st.integers(0, 2)) for _ in classes)
    indices = sorted(draw(st.sets(st.integers(0, 2**62), min_size=1, max_size=3)))

    def array(*shape):
        size = int(np.prod(shape))
        return np.reshape(draw(st.lists(numbers, min_size=size, max_size=size)), shape)

    rho = array(len(classes) * (len(classes) - 1) // 2)
    order = tuple(draw(st.permutations(range(len(classes)))))
    layout = Layout(array(len(classes) - 1, sum(counts)), rho, order, counts)
    kernel = Polynomial(draw(st.integers(1, 9)), draw(st.floats(1e-9, 9)), draw(st.floats(-9, 9)))
    return ModelFile("nu-svc", kernel, classes, layout, array(sum(counts), len(indices)), np.array(indices))


@given(model_files())
def test_a_model_written_and_read_back_is_the_same(file):
    back = read_model_file(Source("m", write_model_file(file).encode()))
    used = file.vectors.any(axis=0)
    assert (back.svm_type, back.kernel, back.classes) == (file.svm_type, file.kernel, file.classes)
    assert (back.layout.labels, back.layout.counts) == (file.layout.labels, file.layout.counts)
    np.testing.assert_array_equal(back.layout.sv_coef, file.layout.sv_coef)
    np.testing.assert_array_equal(back.layout.rho, file.layout.rho)
    np.testing.assert_array_equal(back.indices, file.indices[used])
    np.testing.assert_array_equal(back.vectors.toarray(), file.vectors[:, used])


PIECES = [b"", b" ", b"\n", b":", b",", b"#", b"-", b".", b"e", b"0", b"\0", b"\xff", b"9" * 5000, b"e308"]
PIECES += ["²".encode(), "\u2028".encode(), "\u00a0".encode(), b"\x1c", b"\x0b", b'"']
edits = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 6), st.sampled_from(PIECES)), max_size=3)


@settings(max_examples=300)
@given(st.integers(0, 2), edits, st.booleans())
@example(0, [(len(AS_LIBSVM_WRITES) - 14, 0, b"\x1c")], True)
def test_damaged_files_give_a_model_or_a_refusal(which, edits, strip):
    files = [AS_LIBSVM_WRITES.encode(), b"y\n0 1\n5 9\nx\n-1 1\n1 0 2\n2 1 3\n3 -4 4\n4 0 1\n", b"a,b,c,d\n"]
    for place, length, piece in edits:
        place %= len(files[which])
        files[which] = files[which][:place] + piece + files[which][place + length :]
    model, ranges, names = (Source("f", content.strip() if strip else content) for content in files)
    with suppress(InputError):
        result = read_model(model, ranges, names=names)
        assert np.isfinite(result.vectors).all()
        assert np.isfinite(result.decisions.dual.coefficients.data).all()
        assert np.isfinite(result.decisions.dual.intercepts).all()
