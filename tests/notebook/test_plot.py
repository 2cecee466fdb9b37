import sys

import numpy as np
import pytest

import kwcore as kw
from kwcore import display
from tests.reference import mixed_table

TABLE = mixed_table().rename(columns={"age": "<b>$age$"})


@pytest.fixture(scope="module")
def data():
    return kw.read_data(TABLE)


@pytest.fixture(scope="module")
def model(data):
    return kw.train(data)


# How to get a result; the title; and the numbers that the first trace must hold.
RESULTS = {
    "linear": (lambda d, m: kw.expand(kw.train(d, kw.Linear())), "by weight", lambda w: w.top().weight),
    "top": (lambda d, m: kw.expand(m).top(9, "effect"), "by effect", lambda top: top.effect),
    "stability": (lambda d, m: kw.stability(d, kw.Linear()), "by weight", lambda found: found.weight),
    "strengths": (lambda d, m: kw.pair_strengths(m, d), "Strength of each pair", None),
    "matrix": (lambda d, m: kw.expand(m).pair_matrix(), "Weight of each pair", None),
    "model": (lambda d, m: m, "Weight of each pair", None),
    "effects": (lambda d, m: kw.effects(m, d), "own effect", None),
    "tests": (lambda d, m: kw.pair_tests(d), "Evidence", lambda found: -np.log10(found.p)),
    "shapley": (lambda d, m: kw.shapley(m, TABLE[:1], d), "Why this result", None),
    "shapley pairs": (lambda d, m: kw.shapley(m, TABLE[:1], d).pairs, "Pairs at work", None),
    "one row's reasons": (lambda d, m: kw.reasons(m, TABLE[:1], d), "main reasons", lambda found: found.push),
    "reasons": (lambda d, m: kw.reasons(m, TABLE[:9], d, 4), "commonest", lambda _: [9] * 4),
    "score": (lambda d, m: kw.score(d, kw.Linear()), "Scores", lambda found: found.baseline),
    "sweep": (lambda d, m: kw.sweep(d, kw.Linear(), {"cost": [1, 2]}), "Accuracy", None),
    "tune": (lambda d, m: kw.tune(d, time_limit=0.01), "models tried", None),
}
DIRECTED = ("linear", "top", "stability", "matrix", "model", "effects", "shapley", "one row's reasons")


@pytest.mark.parametrize("kind", RESULTS)
def test_every_public_result_has_a_figure_and_a_short_repr(kind, data, model):
    make, title, numbers = RESULTS[kind]
    figure = kw.plot(result := make(data, model))
    assert title in figure.layout.title.text
    assert "<b>$" not in figure.to_json().replace(r"\u003c", "<").replace(r"\u003e", ">")
    if numbers:
        assert list(figure.data[0].x) == pytest.approx(list(numbers(result)))
    if kind in DIRECTED:
        assert "toward y = yes" in figure.layout.title.subtitle.text.replace("<br>", " ")
    assert hasattr(result, "columns") or len(repr(result)) < 130
    assert "<table" in result._repr_html_()
    assert "<b>$" not in result._repr_html_()


def test_a_data_set_lists_its_columns(data):
    assert "&lt;b&gt;$age$" in data._repr_html_()


@pytest.mark.parametrize("other", [TABLE, TABLE[:0], [1, 2]])
def test_anything_else_is_refused(other):
    with pytest.raises(kw.InputError, match=r"no figure|nothing to plot"):
        kw.plot(other)


@pytest.mark.parametrize("watched", [True, False])
def test_a_long_call_shows_progress_only_to_a_terminal_and_clears_it(watched, data, monkeypatch, capsys):
    monkeypatch.setattr(display, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: watched)
    kw.pair_tests(data)
    kw.score(data, kw.Linear())
    lines = capsys.readouterr().err.split("\r")
    assert {line.split()[0] for line in lines if line.strip()} == (
        {"pair_tests", "score"} if watched else set()
    )
    assert "".join(lines[-2:]).strip() == ""
