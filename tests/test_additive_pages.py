"""What the pages show of the model that Train fits with no setting touched."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import kwcore
from kwcore.data.samples import SAMPLES
from kwcore.export.publication.publishing import publication_of
from kwcore.views.parts.section import Beside, Finding
from kwcore.workspace import next_links
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.recipes import for_kernel, was_chosen
from kwcore.workspace.runs import Runs
from kwcore.workspace.sweeps import start_sweep
from tests.drawing import drawer
from tests.workspace.conftest import services
from tests.workspace.steps import table_file, trained

__all__ = ["services"]

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(RANDOM.uniform(-2, 2, (200, 3)).round(2), columns=["heat", "load", "speed"])
TABLE["wear"] = (3 * TABLE.speed**2 + 2 * TABLE.heat * TABLE.load + RANDOM.normal(size=200)).round(1)


@pytest.fixture(scope="module")
def runs(services):
    return Runs(services, "engineer")


@pytest.fixture(scope="module")
def run(runs):
    return trained(runs, runs.from_files([table_file(TABLE)], {"target": "wear"}))


@pytest.fixture
def draw(runs, monkeypatch):
    return drawer(runs, monkeypatch)


def titles(app):
    return [json.loads(chart.proto.spec)["layout"]["title"]["text"] for chart in app.get("plotly_chart")]


def test_weights_has_the_curves_beside_the_heatmap_or_the_term_that_the_link_opens(run, draw):
    app = draw("weights", run=run.id)
    assert "wear" in app.title[0].value and not app.sidebar.children
    assert "heat × load" in titles(app)[0] and "speed" in titles(app)[1]
    assert "heat and load" in titles(draw("weights", run=run.id, open="0-1"))[1]
    assert "heat" in titles(draw("weights", run=run.id, open="0"))[1]
    assert "add nothing" in draw("weights", run=run.id, open="1-2").info[0].value
    assert all("damaged" in draw("weights", run=run.id, open=token).error[0].value for token in ("3", "0-0"))


def test_a_finding_opens_its_own_chart_also_on_a_published_link(runs, run, draw):
    app = draw("weights", run=run.id)
    assert len(titles(app.button("finding-1").click().run())) > len(titles(draw("weights", run=run.id))) == 2
    assert "speed" in app.button("finding-1").label and "speed" in titles(app)[0]
    parts = [
        part
        for block in publication_of(OpenRun(runs, run, {})).shown("weights", "heatmap")
        for part in block.parts
    ]
    cards = [button for button in app.button if str(button.key).startswith("finding-")]
    assert [bool(part.detail) for part in parts if isinstance(part, Finding)] == [True] * len(cards)
    assert [part.right[0].key for part in parts if isinstance(part, Beside)] == ["curves"]


def test_a_change_says_what_it_did_and_can_be_undone(runs, run, draw):
    flatter = trained(runs, run, replace(run.recipe, settings=run.recipe.settings.changed(cost=0.001)))
    app = draw("interactions", run=flatter.id)
    said = " ".join(each.value for each in app.caption).replace("\\", "")
    before, after = (
        kwcore.expand(each.model).top(3, "effect").set_index("term").effect.abs() for each in (run, flatter)
    )
    term = (before - after).abs().idxmax()
    assert "C 1 → 0.001" in said and f"{term} ` {before[term]:.3g} → {after[term]:.3g}" in said
    scores = [kwcore.score(run.data, kwcore.Additive(), cost=cost).score["r2"] for cost in (1, 0.001)]
    assert "R² {:.3f} → {:.3f}".format(*scores) in said
    assert app.sidebar.selectbox[0].value == "additive"
    next(button for button in app.button if button.label == "Undo").click().run()
    assert "0.001" not in app.caption[0].value


def test_explore_shows_that_a_low_c_flattens_the_curves(runs, run, draw):
    sweeping = start_sweep(runs, run, {"cost": [0.001, 1]})
    sweeping.job().result()
    assert titles(draw("explore", run=run.id, sweep=sweeping.record.id))[1] == "The curves grow as C rises"


def test_a_model_without_a_surface_ranks_no_pairs(runs, run, draw):
    without = trained(runs, runs.from_files([table_file(TABLE.drop(columns="load"))], {"target": "wear"}))
    assert set(kwcore.expand(without.model).top(9).term) <= {"heat", "speed", "(constant)"}
    assert titles(draw("interactions", run=without.id)) == []
    assert len(titles(draw("interactions", run=run.id))) >= 2


def test_choices_that_only_curves_have_do_not_follow_to_another_kernel(runs, run):
    other = runs.revise(run, for_kernel(run.recipe, run.data, "rbf"))
    link = {"run": run.id, "weights": "curves", "open": "0-1", "finding": "1"}
    assert next_links.carried_over(link, run, other) == {"run": other.id, "finding": "1"}


@pytest.mark.parametrize("key", SAMPLES)
def test_a_sample_has_its_own_kernel_and_real_data_opens_without_the_settings(key, runs):
    sample = runs.from_sample(key)
    assert sample.recipe.kernel.name == ("additive" if key in ("diabetes", "tips") else "polynomial")
    assert was_chosen(sample) == (key in ("planted", "reviews", "three-points"))


def test_what_matters_follows_the_chosen_pair_of_classes(runs, draw):
    kind = np.where(TABLE.heat > 0.7, "burnt", np.where(TABLE.load > 0, "cracked", "sound"))
    run = trained(
        runs, runs.from_files([table_file(TABLE.drop(columns="wear").assign(kind=kind))], {"target": "kind"})
    )
    for classes, column in (("0-1", "heat"), ("1-2", "load")):
        assert (
            f"{column} leads"
            in titles(draw("interactions", run=run.id, interactions="own", classes=classes))[0]
        )
