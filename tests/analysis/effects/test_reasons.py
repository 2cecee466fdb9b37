import numpy as np
import pandas as pd
import pytest

from kwcore import RBF, InputError, Linear, Polynomial, read_data, reasons, shapley, train
from tests.reference import from_text, mixed_table, wide_sparse_text

TABLE = mixed_table(rows=90)


def assert_largest_shapley_values(found, model, row, background, classes=None):
    expected = shapley(model, row, background, classes, columns=list(found.column)).values
    np.testing.assert_allclose(found.push, expected, rtol=1e-9, atol=1e-12)
    assert found.push.abs().is_monotonic_decreasing


@pytest.mark.parametrize("target", ["y", "age"])
@pytest.mark.parametrize("kernel", [Linear(), Polynomial(), Polynomial(2, coef0=-1), Polynomial(3), RBF()])
def test_reasons_are_the_largest_shapley_values(kernel, target):
    model, rows = train(read_data(TABLE, target), kernel), TABLE[40:44]
    found = reasons(model, rows, TABLE[:30])
    assert list(found) == ["row", "column", "value", "push"]
    assert found.row.tolist() == np.repeat(range(4), 3).tolist()
    for row, own in found.groupby("row"):
        assert_largest_shapley_values(own, model, rows.iloc[row], TABLE[:30])
        assert set(own.column) == set(
            shapley(model, rows.iloc[row], TABLE[:30]).values.abs().nlargest(3).index
        )
        assert own.value.tolist() == rows.iloc[row][own.column].tolist()


def test_sparse_rows_have_reasons():
    data = from_text(wide_sparse_text(rows=40))
    model = train(data, Polynomial(2, 1.0))
    found = reasons(model, data.take(np.array([5])), data)
    assert_largest_shapley_values(found, model, data.take(np.array([5])), data)
    assert found.value.tolist() == [
        data.sparse.values[5, data.sparse.names.index(name)] for name in found.column
    ]


def test_with_many_classes_each_row_has_reasons_for_its_own_prediction():
    model = train(read_data(TABLE, "colour"), probability=True)
    found, chances = reasons(model, TABLE[:12], TABLE, count=2), model.probabilities(TABLE)
    assert found.toward[::2].tolist() == model.predict(TABLE[:12]).tolist()
    for (row, against, toward), own in found.groupby(["row", "against", "toward"]):
        assert against == chances.loc[row].drop(toward).idxmax()
        assert_largest_shapley_values(own, model, TABLE.iloc[row], TABLE, (against, toward))


def test_a_gap_stays_a_gap_and_bad_requests_are_refused():
    model = train(read_data(TABLE, "y"))
    found = reasons(model, TABLE[:1].assign(age=np.nan), TABLE, count=99).set_index("column")
    assert len(found) == 4 and pd.isna(found.value["age"])
    with pytest.raises(InputError, match="count"):
        reasons(model, TABLE, TABLE, count=0)
    with pytest.raises(InputError, match="no rows"):
        reasons(model, TABLE[:0], TABLE)
