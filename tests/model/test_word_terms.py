"""A word's powers are the word itself, so each product of words is one term."""

from dataclasses import replace
from itertools import combinations
from math import factorial

import numpy as np
import pandas as pd
import pytest

import kwcore
from tests.worded import mixed, read_mixed, sentences

KERNELS = [kwcore.Polynomial(), kwcore.Polynomial(3, coef0=0), kwcore.Polynomial(4, coef0=-0.5), kwcore.RBF()]


@pytest.mark.parametrize("kernel", KERNELS)
def test_each_term_is_the_sum_of_its_powers(kernel):
    table = mixed(60, fillers=5, length=2)
    model = kwcore.train(read_mixed(table), kernel)
    expansion = kwcore.expand(model, max_degree=4)
    # The same model, told nothing of words.

    schema = replace(model.schema, words={})
    plain = kwcore.expand(replace(model, schema=schema), max_degree=4).top(10**6)
    merged = plain.features.map(
        lambda term: tuple(f for k, f in enumerate(term) if ":" not in f or f not in term[:k])
    )
    expected = plain.coefficient.groupby(merged).sum()
    terms = expansion.top(10**6)
    assert terms.features.is_unique
    found = pd.Series(terms.coefficient.to_numpy(), pd.Index(terms.features, tupleize_cols=False))
    np.testing.assert_allclose(found.sub(expected, fill_value=0), 0, atol=1e-12)
    if kernel.has_norm:
        assert np.sum(terms.weight**2) == pytest.approx(np.sum(plain.weight**2))
    if expansion.exact:
        np.testing.assert_allclose(expansion.evaluate(table), model.decision_values(table), atol=1e-9)
    for by in ("weight", "coefficient", "effect"):
        every = expansion.top(10**6, by)[by].abs()
        np.testing.assert_allclose(expansion.top(5, by)[by].abs(), every[:5])


def test_the_reversing_pairs_come_first():
    expansion = kwcore.expand(kwcore.train(kwcore.read_data(sentences(400))))
    pairs = expansion.top(30).query("degree == 2").set_index("term").weight
    assert set(pairs.index[:2]) == {"review:good × review:not", "review:bad × review:not"}
    assert pairs["review:good × review:not"] < 0 < pairs["review:bad × review:not"]


@pytest.mark.parametrize("kernel", [kwcore.Polynomial(), kwcore.Polynomial(3), kwcore.RBF()])
def test_shapley_values_by_word_equal_a_sum_over_all_coalitions(kernel):
    table = mixed(60, fillers=2, length=1)
    model = kwcore.train(read_mixed(table), kernel)
    row, background = (model.prepare(rows)[1].toarray() for rows in (table[:1], table[1:7]))
    count, decision = len(model.schema.inputs), model.decision()
    worth = {
        chosen: decision.values(np.where(np.isin(model.schema.owners, chosen), row, background)).mean()
        for size in range(count + 1)
        for chosen in combinations(range(count), size)
    }
    expected = [
        sum(
            factorial(len(chosen)) * factorial(count - len(chosen) - 1) / factorial(count)
            * (worth[tuple(sorted((*chosen, player)))] - worth[chosen])
            for chosen in worth
            if player not in chosen
        )
        for player in range(count)
    ]  # fmt: skip
    np.testing.assert_allclose(kwcore.shapley(model, table[:1], table[1:7]).values, expected, atol=1e-10)
