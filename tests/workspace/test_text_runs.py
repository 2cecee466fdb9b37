"""A run with a text column, on every page."""

import re

import numpy as np
import pandas as pd
import pytest

import kwcore
from kwcore.analysis.search.sweep_plan import preset_values
from kwcore.data.checks.text_offers import text_offers
from kwcore.export import run_files
from kwcore.formats.source import Source
from kwcore.views.catalog import tabs
from kwcore.views.explain.ranked_list import ranked_list
from kwcore.views.explain.row import one_row
from kwcore.views.parts.section import Beside, Html, Plot, Waiting
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.findings import table_findings
from kwcore.views.shared.rows import turned_to_row
from kwcore.views.weights.findings import main_findings
from kwcore.views.weights.heatmap import pair_heatmap
from kwcore.views.weights.words import main_words
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.runs import Runs
from tests.drawing import drawer
from tests.worded import mixed, sentences
from tests.workspace.steps import table_file, trained

SECRET = "<img src=x> **Zebedee** quarrelled; not good"
TABLE = mixed(400, fillers=30)
TABLE.loc[0, ["review", "mood"]] = SECRET, "pleased"


@pytest.fixture(scope="module")
def owner(services):
    return Runs(services, "owner of the reviews")


@pytest.fixture(scope="module")
def run(owner):
    options = {"target": "mood", "types": {"review": "text"}}
    return trained(owner, owner.from_files([table_file(TABLE)], options))


def parts(part):
    if isinstance(part, Waiting):
        part.job.result()
    elif isinstance(part, Beside):
        yield from parts([part.left, part.right])
    elif hasattr(part, "__iter__") and not isinstance(part, str):
        for each in part:
            yield from parts(each)
    elif part is not None:
        yield part


def tables(section):
    return {part.key: part.chart.table for part in parts(section) if isinstance(part, Plot)}


def holding(*words):
    return np.all([TABLE.review.fillna("").str.contains(rf"\b{word}\b") for word in words], axis=0)


def test_free_text_and_ticked_answers_are_offered_in_one_click(ann, monkeypatch):
    table = TABLE.assign(travel=np.resize(["bus;car", "bus", "car;foot", "foot", "bus;foot"], len(TABLE)))
    plain = ann.from_files([table_file(table)], {"target": "mood"})
    assert text_offers(plain.data) == {"review": "", "travel": ";"}
    app = drawer(ann, monkeypatch)("data", run=plain.id)
    for _ in range(2):
        app.button("as-text-0").click().run()
    taken = trained(ann, ann.open("".join(app.query_params["run"])))
    assert {"age", "review:good", "travel:bus"} < set(taken.model.features)
    assert taken.recipe.kernel.gamma == "scale"


def test_a_sparse_file_gets_gamma_scale_and_a_sweep_around_it(ann):
    lines = "".join(f"{k % 2} {k % 2 + 1}:1 {10 + 50 * k}:1\n" for k in range(40))
    lines += "1 " + " ".join(f"{j}:1" for j in range(1, 1151)) + "\n"
    wide = trained(ann, ann.from_files([Source("wide.svm", lines.encode())]))
    assert wide.model.kernel.gamma == pytest.approx(41 / (80 + 1150))
    assert preset_values("gamma", wide.recipe.kernel, wide.model.reference)[3] == 0.033


def test_words_and_pairs_come_with_their_rows(owner, run):
    opened = OpenRun(owner, run, {})
    table_findings(opened).result()
    shown = tables(main_words(opened))
    assert tabs("weights", OpenRun(owner, run, {})).default == "words"
    assert set(shown["word-pairs"].query("found").term) == {
        "review:good × review:not",
        "review:bad × review:not",
    }
    for line in pd.concat(each.head(10) for each in shown.values()).itertuples():
        assert line.rows == holding(*re.findall(r"review:(\w+)", line.term)).sum()


def test_a_search_shows_partners_and_sentences(owner, run):
    opened = OpenRun(owner, run, {"word": "Not GOOD"})
    shown = list(parts(main_words(opened)))
    rows = holding("not", "good")
    assert unmarked(shown[0]).startswith(f"{rows.sum()} rows hold review:not and review:good")
    assert f"{(TABLE.mood[rows] == 'cross').mean():.0%} are cross" in unmarked(shown[0])
    assert all(">not<" in part.markup for part in shown if isinstance(part, Html))
    assert tables(shown)["word-pairs"].term.str.contains("review:not").all()
    assert list(tables(pair_heatmap(opened))["heatmap"].iloc[:, 0]) == ["review:good", "review:not"]


@pytest.mark.parametrize("typed", [None, "Good, wba <b>NOT</b>", "unheard of"])
def test_a_sentence_is_coloured_by_its_shapley_values(owner, run, typed):
    edits = {} if typed is None else {"edits": link_choices.edits_token(run.model, {"review": typed})}
    opened = OpenRun(owner, run, {"row": "1", **edits})
    (markup,) = (part.markup for part in parts(one_row(opened)) if isinstance(part, Html))
    row = TABLE[:1].assign(review=typed or SECRET)
    expected = kwcore.shapley(run.model, row, opened.background, turned_to_row(opened).classes).values
    pushes = dict(re.findall(r'title="(\w+): (\S+)"', markup))
    assert ("not" in pushes) == (typed != "unheard of")
    assert pushes == {word: f"{expected[f'review:{word}']:+.3g}" for word in pushes}
    assert "<img" not in markup and "<b>" not in markup


def test_what_if_takes_a_typed_sentence(owner, run, monkeypatch):
    app = drawer(owner, monkeypatch)("explain", run=run.id, explain="row", row="typed")
    for typed, mood in (("so bad", "cross"), ("not so bad", "pleased")):
        app.text_area[0].set_value(typed).run()
        assert any(f"predicts ` {mood} `" in each.value for each in app.markdown)


def test_findings_count_the_rows_with_a_word(ann):
    table = sentences(200, fillers=10)
    opened = OpenRun(ann, trained(ann, ann.from_files([table_file(table)])), {})
    said = " ".join(map(unmarked, parts(main_findings(opened))))
    assert "“not”" in said
    words = [each for each in table_findings(opened).result().stated if not each.is_pair]
    assert words
    for found in words:
        has = table.review.str.contains(rf"\b{found.columns[0].removeprefix('review:')}\b")
        counted = [((table.mood[rows] == found.label).mean(), rows.sum()) for rows in (has, ~has)]
        assert [(side.plain, side.rows) for side in found.sides] == counted


def test_a_second_file_is_ranked_with_words_as_reasons(owner, run):
    second = owner.rows_to_score(table_file(mixed(30, seed=1, fillers=30)), run)
    opened = OpenRun(owner, run, {"rows": second.id, "among": "file"})
    (listed,) = (part.frame for part in parts(ranked_list(opened)) if hasattr(part, "frame"))
    named = listed["reason 1"].str.extract(r"review (has|lacks) “(\w+)”").assign(text=listed.review).dropna()
    assert len(named) > 20
    assert all((word in text.split()) == (verb == "has") for verb, word, text in named.to_numpy())


def test_the_report_shows_the_words_and_a_rows_text(owner, run):
    report = run_files.report_of(OpenRun(owner, run, {"row": "1"})).decode().rpartition("</head>")[2]
    assert ">Zebedee<" in report and "<img" not in report
    assert "Words for each class" in report and "left out. " not in report
