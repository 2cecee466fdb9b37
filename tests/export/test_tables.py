import csv
import io

import numpy as np
import pandas as pd
import pytest

from kwcore import RBF, Polynomial, expand, read_data, train
from kwcore.export.tables import frame_csv, weights_csv

NAMES = ["1", "10", "2", "2024-01", "a*b*c", "$x$", "<b>", "=1+1", "%{z}", "気温", "気温"]


def cells(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_every_weight_is_written_with_all_its_digits():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, len(NAMES))), columns=NAMES)
    weights = expand(train(read_data(table.assign(y=[0, 1] * 10), "y"), Polynomial(2)))
    blocks = list(weights_csv(weights))
    header, intercept, *rows = cells(b"".join(blocks))
    expected = pd.concat(weights.blocks())
    assert len(blocks) > 2
    assert header == ["term", "degree", "weight", "coefficient", "feature 1", "feature 2"]
    assert intercept == ["(intercept)", "", *[repr(weights.intercept)] * 2, "", ""]
    assert len(rows) == 78
    assert [float(row[2]) for row in rows] == expected.weight.tolist()
    assert [float(row[3]) for row in rows] == expected.coefficient.tolist()
    shown = [name.replace("=", "'=") for name in [*NAMES[:-1], "気温 (2)"]]
    assert [row[4] for row in rows if row[1] == "1"] == shown
    assert not any(cell.startswith("=") for row in rows for cell in row)


@pytest.mark.parametrize("degree", [0, 1, 4])
def test_terms_are_named_as_everywhere_else(degree):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)), columns=["-1", 'a,"b"', "=c"])
    weights = expand(train(read_data(table.assign(y=[0, 1] * 10), "y"), RBF()), max_degree=degree)
    expected = cells(frame_csv(pd.concat(weights.blocks())[["term", "degree"]]))
    assert [row[:2] for row in cells(b"".join(weights_csv(weights)))[2:]] == expected[1:]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "\r=1", "＝1", "-1 × b"])
@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_text_that_would_run_is_neutralised_everywhere(text, dtype):
    frame = pd.DataFrame({text: pd.Series([text], index=pd.Index([text], name=text), dtype=dtype)})
    assert cells(frame_csv(frame)) == [[f"'{text}"] * 2] * 2


def test_numbers_gaps_and_plain_text_stay_as_they_are():
    frame = pd.DataFrame(
        [[-0.1, 2024.0, "-1", -3, 'a,"b"\nc', True], [1e-300, np.nan, "+2.5e3", "x-y", None, False]],
        columns=["a", "a", -1, "mixed", "text", "flag"],
        index=[7, 7],
    )
    assert cells(frame_csv(frame)) == [
        ["a", "a", "-1", "mixed", "text", "flag"],
        ["-0.1", "2024", "-1", "-3", 'a,"b"\nc', "True"],
        ["1e-300", "", "+2.5e3", "x-y", "", "False"],
    ]


def test_a_matrix_keeps_its_row_names_and_an_empty_table_its_header():
    matrix = pd.DataFrame([[0.5, 1.5], [1.5, -2.5]], index=["a", "b"], columns=["a", "b"])
    assert cells(frame_csv(matrix)) == [["", "a", "b"], ["a", "0.5", "1.5"], ["b", "1.5", "-2.5"]]
    assert cells(frame_csv(matrix[:0])) == [["a", "b"]]
