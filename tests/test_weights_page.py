"""Weights claims only what held-out rows support."""

import html
import json
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from kwcore import Linear, findings, segments
from kwcore.export import run_files
from kwcore.export.libsvm_files import libsvm_files
from kwcore.export.report import report_html
from kwcore.formats.source import Source
from kwcore.jobs.job import Job, JobError
from kwcore.views.interactions.pairs import all_pairs
from kwcore.views.shared.scores import run_scores
from kwcore.workspace.open_run import OpenRun
from tests.drawing import drawer
from tests.workspace.conftest import ann, services
from tests.workspace.steps import polynomial, table_file, trained

__all__ = ["ann", "services"]

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(RANDOM.normal(size=(240, 4)).round(3), columns=["heat", "load", "speed", "idle"])
NOISE = RANDOM.normal(size=len(TABLE))


@pytest.fixture
def draw(ann, monkeypatch):
    return drawer(ann, monkeypatch)


def run_on(runs, targets, **settings):
    run = polynomial(runs, runs.from_files([table_file(TABLE.assign(y=targets))], {"target": "y"}))
    return trained(runs, run, replace(run.recipe, settings=run.recipe.settings.changed(**settings)))


def plain(elements):
    return [
        each.value.translate(str.maketrans("", "", "\\\u2060")).replace("` ", "").replace(" `", "")
        for each in elements
    ]


def stated(app):
    cards = [SimpleNamespace(value=each.label) for each in app.button if str(each.key).startswith("finding-")]
    return plain(cards) or [each.removeprefix("- ") for each in plain(app.markdown) if each.startswith("- ")]


def figure(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)


def test_a_pair_is_named_and_outlined_only_if_it_is_found(ann, draw):
    curved = TABLE.heat**3 + 3 * TABLE.load + NOISE
    app = draw("weights", run=run_on(ann, curved).id)
    assert len(stated(app)) == 2
    assert not any("effect of" in each or "×" in each for each in plain(app.markdown))
    assert "none found in the data" in figure(app)["layout"]["title"]["text"]

    app = draw("weights", run=run_on(ann, curved + 3 * TABLE.load * TABLE.speed).id)
    assert all(name in " ".join(stated(app)[1:]) for name in ("effect of", "load", "speed"))
    assert figure(app)["data"][-1]["name"] == "found"


def test_no_pair_is_called_unfound_until_the_tests_are_in(ann, monkeypatch):
    opened = OpenRun(ann, run_on(ann, TABLE.heat + NOISE), {})

    def says_unfound():
        chapters = {"Pairs": all_pairs(opened)}
        page = report_html("", "", chapters, lambda job: job.wait()).decode().rpartition("</head>")[2]
        assert "Strongest pairs in the model" in page
        return [words in page for words in ("none found in the data", "Grey ones")]

    assert all(says_unfound())
    failed = Job()
    failed.fail(JobError("The worker ended."))
    monkeypatch.setattr("kwcore.views.shared.findings._table_findings", lambda *_: failed)
    assert not any(says_unfound())


def test_the_score_is_that_of_the_model_shown_and_the_report_says_the_same(ann, draw):
    run = run_on(ann, 3 * TABLE.load * TABLE.speed + 2 * TABLE.heat + NOISE, cost=0.02)
    app, own = (
        draw("weights", run=run.id),
        run_scores(OpenRun(ann, run, {})).result().metrics["This model"]["r2"][0],
    )
    scores = [each for each in plain(app.markdown) if "R²" in each]
    assert len(scores) == 1
    assert own < 0.7  # a model with pairs and a fitting C scores above 0.9
    assert f"is {own:.3f}" in scores[0]
    report = run_files.report_of(OpenRun(ann, run, {})).decode()
    found = re.findall('<p class="finding">(.*?)</p>', report)
    reported = {html.unescape(re.sub("<.*?>", "", each)).replace("\u2060", "") for each in found}
    further = {each.removeprefix("- ") for each in plain(app.markdown) if each.startswith("- ")}
    groups = {each for each in reported if each.startswith(tuple(segments(run.data).rule))}
    assert stated(app) and reported - groups == {*stated(app), *further}


@pytest.mark.parametrize(
    ("targets", "flaw"),
    [
        (np.where(TABLE.heat + 2 * NOISE > 3.2, "left", "stayed"), "never predicts left"),
        (NOISE, "not clearly better than a constant guess"),
    ],
    ids=["a missed class", "noise"],
)
def test_a_flawed_model_says_so_also_in_compare(targets, flaw, ann, draw):
    run = run_on(ann, targets, cost=0.3, class_weights=None)
    app = draw("weights", run=run.id)
    assert flaw in plain(app.warning)[0]
    assert not stated(app)
    assert figure(app)["data"][0]["opacity"] < 0.5

    assert flaw in plain(draw("interactions", run=run.id).warning)[0]

    app = draw("explore", run=run_on(ann, TABLE.heat).id, explore="compare", other=run.id)
    assert any(each.startswith("The other run") and flaw in each for each in plain(app.warning))
    assert not any("moves most" in each for each in plain(app.markdown))


def test_an_imported_model_only_describes_its_weights(ann, draw):
    run = run_on(ann, TABLE.load * TABLE.speed)
    imported = ann.from_files([Source("svm.model", libsvm_files(run.model, run.data)["svm.model"])])
    app = draw("weights", run=imported.id)
    assert not stated(app)
    assert any("x2 × x3" in each and "describes the model" in each for each in plain(app.markdown))


def test_grades_open_on_all_classes_and_can_be_predicted_as_a_number(ann, draw):
    app = draw("weights", run=run_on(ann, (TABLE.heat + 0.3 * NOISE).round().clip(-1, 1) + 5).id)
    assert figure(app)["layout"]["title"]["text"] == "What speaks for each class"
    assert " heat " in stated(app)[0]
    next(button for button in app.button if "as a number" in button.label).click().run()
    assert ann.open(app.query_params["run"]).recipe.settings.task == "regression"


def test_compare_shows_how_two_segments_of_a_table_differ(ann, draw):
    is_north = TABLE.index % 2 == 0
    table = TABLE.assign(
        region=np.where(is_north, "north", "south"),
        y=np.where(is_north, 10 + 3 * TABLE.heat, 3 * TABLE.load) + NOISE,
    )
    north, south = (
        trained(
            ann,
            ann.from_files(
                [table_file(table)],
                {"target": "y", "steps": [{"step": "keep", "of": ["region"], "levels": [region]}]},
            ),
        )
        for region in ("north", "south")
    )
    app = draw("explore", run=north.id, explore="compare", other=south.id)
    assert (
        f"Rows where region is north: y averages {table.y[is_north].mean():.4g} over 120 rows."
        in " ".join(plain(app.markdown))
    )
    assert [each.partition(":")[0].split()[-1] for each in stated(app)] == ["heat", "load"]
    assert [bars["name"] for bars in figure(app)["data"]] == [
        f"Rows where region is {name}" for name in ("north", "south")
    ]


def test_a_failed_job_can_be_tried_again_from_each_section_that_waits_for_it(ann, draw, monkeypatch):
    failed = Job()
    failed.fail(JobError("The worker ended."))
    monkeypatch.setattr("kwcore.views.shared.terms.series_cut", lambda _: failed)
    app = draw("weights", run=run_on(ann, TABLE.heat).id)
    assert set(plain(app.error)) == {"The worker ended."}
    assert [button.label for button in app.button].count("Try again") == len(app.error) == 2


def test_findings_open_their_charts_and_stay_put_when_the_model_misses_one(ann, draw):
    targets = TABLE.heat**2 + TABLE.load + NOISE / 2
    usual = trained(ann, ann.from_files([table_file(TABLE.assign(y=targets))], {"target": "y"}))
    linear = trained(ann, usual, replace(usual.recipe, kernel=Linear()))
    first, second = draw("weights", run=usual.id, finding="1"), draw("weights", run=linear.id)
    assert stated(first) == stated(second) == list(findings(usual.data).table.sentence)
    assert "dips where heat" in figure(first)["layout"]["title"]["text"]
    assert not first.warning
    assert any("gives heat little or no weight" in each for each in plain(second.warning))
