import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from kwcore import RBF, InputError, Polynomial, Sigmoid, effects, read_data, train
from kwcore.analysis.effects.local_effects import observed_effects
from tests.analysis.definitions import (
    EXACT,
    INPUTS,
    KERNELS,
    as_table,
    dependence,
    mixed_data,
    mixed_model,
    mixed_table,
    wide_data,
)


def change(model, rows, name, start, end, classes=None):
    before, after = (model.decision_values(rows.assign(**{name: value}), classes) for value in (start, end))
    return (after - before).mean()


@pytest.mark.parametrize("kernel", [*KERNELS[2:], Sigmoid(0.2, -0.3)])
def test_effects_equal_their_definition(kernel):
    model, table, classes = mixed_model(kernel, "kind", "range"), mixed_table(), ("c", "b")
    found = effects(model, table, classes)
    assert list(found) == ["column", "value", "effect", "rows"] and list(found.column.unique()) == INPUTS
    for name, curve in found.groupby("column"):
        assert curve.rows.sum() == table[name].count() and abs(curve.effect @ curve.rows) < 1e-9
        values, effect = list(curve.value), curve.set_index("value").effect
        if isinstance(values[0], str):
            # Each level is linked to a neighbour by the rows of those two.
            links = [
                change(model, table[table[name].isin([a, b])], name, a, b, classes) - (effect[b] - effect[a])
                for a in values
                for b in values[values.index(a) + 1 :]
            ]
            assert np.sum(np.abs(links) < 1e-9) >= len(values) - 1
            continue
        assert (values[0], values[-1]) == (table[name].min(), table[name].max())
        bins = table.groupby(pd.cut(table[name], values, labels=False, include_lowest=True))
        steps = [change(model, rows, name, *values[int(k) : int(k) + 2], classes) for k, rows in bins]
        assert_allclose(np.diff(effect), steps, **EXACT)


def test_curves_follow_an_additive_truth_when_the_columns_are_correlated():
    a, wobble, error = np.random.default_rng(0).normal(size=(3, 800))
    b = 0.95 * a + (1 - 0.95**2) ** 0.5 * wobble
    table = pd.DataFrame({"a": a, "b": b, "y": a + b**2 + error / 10})
    found = effects(train(read_data(table), RBF(0.5), cost=30, epsilon=0.03), table)
    for name, truth in (("a", lambda x: x), ("b", np.square)):
        inner = found[found.column == name][1:-1]
        assert np.ptp(inner.effect - truth(inner.value)) < 0.15


def test_a_rare_old_mix_is_not_called_weak_for_rows_that_never_occur():
    random = np.random.default_rng(0)
    age = random.choice([3.0, 28, 90, 365], 500, p=[0.3, 0.5, 0.15, 0.05])
    water = np.where(age == 365, 3, 0) + random.normal(scale=0.5, size=500)
    table = pd.DataFrame({"age": age, "water": water, "y": np.log(age) + water / 2})
    model = train(read_data(table, types={"age": "numeric"}), RBF(0.2), cost=100)
    young, old = effects(model, table, columns=["age"]).effect.iloc[[1, -1]]
    averaged = dependence(model, table, pd.DataFrame({"age": [28, 365]}))
    assert old > young and averaged[1] < averaged[0]


def test_a_page_gets_the_shares_of_the_two_classes_beside_each_level():
    found = observed_effects(mixed_model(RBF(0.4), "kind"), mixed_data("kind"), ("c", "a"), ["colour"])
    table = mixed_table().query("kind != 'b'")
    expected = (table.kind == "a").groupby(table.colour).agg(["mean", "size"])
    assert list(found.value) == list(expected.index)
    assert_allclose(found[["observed", "rows"]], expected)


def test_sparse_rows_give_what_dense_ones_do():
    data, rows = wide_data(), np.arange(8)
    model, table = train(data, Polynomial(2, 0.5)), as_table(data, rows)
    found = effects(model, data.take(rows), columns=["x3"])
    first = table[table.x3 <= found.value[1]]
    assert_allclose(found.effect[1] - found.effect[0], change(model, first, "x3", *found.value[:2]), **EXACT)


def test_refusals_name_their_remedy():
    model = mixed_model(KERNELS[3], "amount")
    with pytest.raises(InputError, match="no rows"):
        effects(model, mixed_table()[:0])
    with pytest.raises(InputError, match="overflow"):
        effects(model, mixed_table().assign(size=1e200))
