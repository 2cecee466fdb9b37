import io

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from kwcore.errors import InputError
from kwcore.formats.tables.libsvm_data import parse_pairs, write_libsvm_data
from tests.formats.reading import cells, column, read, said


def test_the_index_base_is_never_guessed():
    assert column(read("1 0:1 1:5 2:7\n"), "x1").mean == column(read("1 1:5 2:7\n"), "x1").mean == 5


def test_comments_qid_spaces_and_huge_indices():
    data = read("# top\n+1 qid:3 9000000000000:2 0: 1.5 # end\n\n-1\t5:0\n2\n")
    assert data.sparse.names == ("x0", "x5", "x9000000000000")
    assert data.sparse.values.toarray().tolist() == [[1.5, 0, 2], [0, 0, 0], [0, 0, 0]]
    assert data.sparse.values.has_canonical_format
    assert cells(data) == {"label": [1, -1, 2]}
    assert (data.target, data.features, data.reading.format) == ("label", ("x0", "x9000000000000"), "libsvm")
    assert "qid" in said(data)


def test_labels_may_be_words_or_absent():
    assert cells(read("cat 1:1\ndog 1:2\n"))["label"] == ["cat", "dog"]
    assert read("1:1 2:3\n1:2\n").target is None
    assert read("1 1:1\n1 1:2\n", "").features == ("x1",)


def test_columns_can_be_chosen():
    text = "1 1:1 2:7 3:1\n0 1:2 2:7\n"
    assert read(text).features == ("x1", "x3")
    assert read(text, use=["x2"], drop=["x1"]).features == ("x2", "x3")
    with pytest.raises(InputError, match="'label' as the target"):
        read(text, "x1")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1,2 1:1", "multi-label"),
        ("1 1:1 1:2", "twice"),
        ("1 1:nan", "not a finite number"),
        ("1 1:1e999", "not a finite number"),
        ("inf 1:1", "infinite"),
        ("nan 1:1 2:", "not an index:value pair"),
        ("1 1:1,5", "decimal comma"),
        ("1 -1:1", "whole number"),
        ("1 99999999999999999999:1", "index above"),
        ("1 1:x", "not a number"),
    ],
)
def test_a_bad_line_is_named(line, cause):
    with pytest.raises(InputError, match=f"line 3.*{cause}"):
        read(f"0 1:1\n\n{line}\n1 2:1\n")


def test_pairs_are_parsed_with_the_callers_line_numbers():
    values, indices = parse_pairs(["7:1 2:-3", ""], [10, 11], "model")
    assert (values.toarray().tolist(), indices.tolist()) == ([[-3, 1], [0, 0]], [2, 7])
    with pytest.raises(InputError, match="model, line 12"):
        parse_pairs(["", "", "1"], [10, 11, 12], "model")


def test_reading_and_writing_agree_with_scikit_learn():
    values = sparse.random_array((30, 6), density=0.5, rng=0).toarray()
    labels = np.arange(30) % 3
    theirs = io.BytesIO()
    dump_svmlight_file(values, labels, theirs, zero_based=False)
    np.testing.assert_allclose(read(theirs.getvalue()).sparse.values.toarray(), values, rtol=1e-15)

    ours = write_libsvm_data(labels, values[:, ::-1], range(6, 0, -1))
    their_values, their_labels = load_svmlight_file(io.BytesIO(ours.encode()), zero_based=False)
    np.testing.assert_array_equal(their_values.toarray(), values)
    np.testing.assert_array_equal(their_labels, labels)


def test_many_columns_give_few_notes():
    data = read("".join(f"{row} " + " ".join(f"{index}:1" for index in range(3000)) + "\n" for row in (0, 1)))
    assert len(said(data)) < 400
