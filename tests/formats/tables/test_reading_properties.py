import contextlib
import csv
import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from kwcore.errors import InputError
from kwcore.formats.tables.inspection import describe
from kwcore.formats.tables.libsvm_data import write_libsvm_data
from tests.formats.reading import cells, read, shown_options, workbook

NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
WORDS = st.sampled_from(["red", "New York", "a,b", 'say "hi"', "x;y", "気温", "<b>", "=1+1", "it's"])
ROWS = st.lists(st.tuples(NUMBERS, WORDS, st.none() | NUMBERS, st.integers(0, 2)), min_size=1, max_size=12)

FRAME = pd.DataFrame({"a": [1.5, 2, None, 4], "town": ["Oslo", "a, b", "Oslo", "é"], "y": [0, 1, 0, 1]})
FILES = {
    "csv": ("Title\n\n" + FRAME.to_csv(index=False) + "Total,,2\n").encode(),
    "semicolons": FRAME.to_csv(sep=";", decimal=",").encode("cp1252"),
    "utf-16": FRAME.to_csv(sep="\t", index=False).encode("utf-16"),
    "whitespace": b'# a b y\n1.5  "x y" 0\n2 ? 1\n3e2 z 0\n',
    "gzip": gzip.compress(FRAME.to_csv().encode(), mtime=0),
    "libsvm": b"# note\n+1 qid:1 1:0.5 30:2\n-1 0:1e-3 2:1\n1\n",
    "arff": b"@relation r\n@attribute 'a b' real\n@attribute y {p,'q r'}\n@data\n1,p\n?,'q r'\n{0 2}\n",
    "parquet": FRAME.to_parquet(),
    "xlsx": workbook({"S": [["a", "y"], [1.5, "no"], [2, "yes"]]}),
}
PIECES = st.binary(max_size=3) | st.sampled_from([bytes([mark]) for mark in b"\n\"',;\t :#%{}-.e0"])
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), PIECES), min_size=1, max_size=4)


@given(ROWS, st.sampled_from(",;\t|"), st.sampled_from(".,"), st.sampled_from(["utf-8", "utf-16", "cp932"]))
def test_a_table_written_and_read_back_is_the_same(rows, separator, decimal, encoding):
    file = io.StringIO()
    written = [
        [repr(cell).replace(".", decimal) if isinstance(cell, float) else cell for cell in row]
        for row in rows
    ]
    csv.writer(file, delimiter=separator).writerows([["a", "word", "b", "y"], *written])
    content = file.getvalue().encode(encoding)
    data = read(content, decimal=decimal)
    assert list(zip(*cells(data).values(), strict=True)) == rows
    assert describe(read(content, **shown_options(data))) == describe(data)


@given(
    arrays(float, (4, 4), elements=st.just(0) | NUMBERS),
    st.sets(st.integers(0, 2**62), min_size=3, max_size=3),
)
def test_libsvm_data_written_and_read_back_is_the_same(numbers, indices):
    labels, values, indices = numbers[:, 0], np.vstack([numbers[1:, 1:], np.ones(3)]), list(indices)
    data = read(write_libsvm_data(labels, values, indices))
    assert data.sparse.names == tuple(f"x{index}" for index in sorted(indices))
    np.testing.assert_array_equal(data.sparse.values.toarray(), values[:, np.argsort(indices)])
    np.testing.assert_array_equal(data.table["label"], labels)


def check_result_or_refusal(content):
    with contextlib.suppress(InputError):
        data = read(content)
        assert len(data) > 0
        assert [column.name for column in data.columns][: data.table.shape[1]] == list(data.table.columns)
        assert json.dumps(describe(data), allow_nan=False)


@pytest.mark.parametrize("kind", FILES)
@given(edits=EDITS)
def test_a_mutated_file_gives_a_result_or_a_refusal(kind, edits):
    content = FILES[kind]
    for share, removed, piece in edits:
        at = int(share * len(content))
        content = content[:at] + piece + content[at + removed :]
    check_result_or_refusal(content)


@pytest.mark.parametrize("kind", FILES)
def test_a_truncated_file_gives_a_result_or_a_refusal(kind):
    content = FILES[kind]
    for end in range(0, len(content), 1 + len(content) // 50):
        check_result_or_refusal(content[:end])
