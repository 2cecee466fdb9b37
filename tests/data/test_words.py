"""Text columns, from reading to a fitted model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import SVC

import kwcore
from kwcore.analysis.validation.folds import Folding, make_splits
from kwcore.analysis.validation.held_out import fold_models
from kwcore.data.columns.words import pieces, words_of
from kwcore.model.matching.columns import match_rows
from kwcore.model.settings import Settings
from kwcore.store.codec import pack_model, unpack_model
from tests.worded import mixed, read_mixed, sentences


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("NOT good, a No-Go", {"not", "good", "no", "go"}),
        ("I can’t; it's 10", {"can't", "it", "10"}),
        ("cafe\u0301 Café", {"café"}),
        ("良くない。良 iPhoneが好き", {"良く", "くな", "ない", "良", "iphone", "が好", "好き"}),
        ("अच्छी नहीं", {"अच्छी", "नहीं"}),
        ("N/A", set()),
    ],
)
def test_words(text, words):
    assert words_of(pd.Series([text, None])) == [words, set()]
    if words:
        assert {word for _, own in pieces(text) for word in own} == words


def test_free_text_is_taken_only_when_asked_for_or_alone():
    table = mixed(60)
    assert kwcore.read_data(table, "mood").features == ("age", "shop")
    assert read_mixed(table).features == ("age", "review", "shop")
    alone = kwcore.read_data(table[["mood", "review"]])
    assert (alone.target, alone.features, alone.columns[1].type) == ("mood", ("review",), "text")
    assert kwcore.read_data(table[["mood", "review"]], types={"review": "text"}).target == "mood"
    assert kwcore.read_data(table[["mood", "review"]], drop=["review"]).features == ()
    with pytest.raises(kwcore.InputError, match="cannot be the target"):
        kwcore.read_data(table, "review", types={"review": "text"})


def test_text_without_spaces_is_taken_but_codes_are_not():
    marks = "一二三四五六七八九十百千万円年月日時分秒"
    table = pd.DataFrame({"感想": [f"この映画は{a}{b}です" for a in marks for b in "上下"], "y": [0, 1] * 20})
    assert "感想:映画" in kwcore.train(kwcore.read_data(table)).features
    table["感想"] = [f"ab-{number}x-cd{number}" for number in range(40)]
    assert kwcore.read_data(table).features == ()


@pytest.mark.parametrize(
    ("cells", "kind", "answers"),
    [
        (["1,2", "3", "2,3", "1", "1,3"], "text", ["1", "2", "3"]),
        (["By bus; On foot", "By bus", "Car, own;On foot", ""], "text", ["by bus", "car, own", "on foot"]),
        (["red wine/beer", "beer"], "text:/", ["beer", "red wine"]),
        (["red wine, beer", "beer"], "text:words", ["beer", "red", "wine"]),
    ],
)
def test_ticked_answers(tmp_path, cells, kind, answers):
    pd.DataFrame({"q": cells * 8, "y": [0, 1] * 4 * len(cells)}).to_csv(tmp_path / "a.csv", index=False)
    model = kwcore.train(kwcore.read_data(tmp_path / "a.csv", "y", types={"q": kind}))
    assert model.features == tuple(f"q:{answer}" for answer in answers)


def test_model_equals_scikit_learns_on_words_beside_numbers_and_categories():
    table = mixed(150)
    model = kwcore.train(read_mixed(table), min_count=8, tolerance=1e-9)
    vectorizer = CountVectorizer(binary=True, min_df=8)
    words = vectorizer.fit_transform(table.review.fillna("")).toarray()
    age = table.age.fillna(table.age.median())
    shops = pd.get_dummies(table.shop.fillna(table.shop.mode()[0])).to_numpy(float)
    rows = np.column_stack([(age - age.mean()) / age.std(ddof=0), shops - shops.mean(axis=0), words])
    peer = SVC(kernel="poly", degree=2, coef0=1, gamma=1 / np.mean(np.sum(rows**2, axis=1)), tol=1e-9)
    assert model.features[4:] == tuple(f"review:{word}" for word in vectorizer.get_feature_names_out())
    expected = peer.fit(rows, table.mood).decision_function(rows)
    for each in (model, unpack_model(pack_model(model))):
        np.testing.assert_allclose(each.decision_values(table), expected, atol=1e-5)
    np.testing.assert_allclose(model.decision_values(table.to_numpy()[:, :3]), expected, atol=1e-5)


@pytest.mark.parametrize("kernel", [kwcore.Polynomial(), kwcore.RBF()])
def test_a_fold_knows_only_the_words_of_its_own_rows(kernel):
    table, settings = mixed(120), Settings(min_count=3)
    data = read_mixed(table)
    examples = settings.examples(data)
    splits = make_splits(examples, Folding(3))
    for (train, _), (model, test) in zip(
        splits, fold_models(examples, splits, kernel, settings), strict=True
    ):
        alone = kwcore.train(read_mixed(table.iloc[train]), kernel, min_count=3)
        assert len(alone.features) < len(model.features)
        rows = table.iloc[test.positions]
        np.testing.assert_allclose(model.decision_values(rows), alone.decision_values(rows), atol=1e-12)


def test_rows_may_be_bare_sentences_or_a_second_file():
    table = sentences(100)
    model = kwcore.train(kwcore.read_data(table))
    expected = model.decision_values(table)
    for rows in (list(table.review), table.review, table.review.to_numpy()):
        np.testing.assert_array_equal(model.decision_values(rows), expected)
    for row in (table.review[0] + " unheard", table.iloc[0], {"review": table.review[0]}):
        np.testing.assert_allclose(model.decision_values(row), expected[:1])
    second = kwcore.read_data(table.rename(columns={"review": "comment"}), "")
    np.testing.assert_array_equal(model.decision_values(match_rows(model.signature, second).data), expected)
    with pytest.raises(kwcore.InputError, match="lack 'review'"):
        model.predict({"comment": "good"})
    with pytest.raises(kwcore.InputError, match="Lower the least count"):
        kwcore.train(kwcore.read_data(table), min_count=101)
