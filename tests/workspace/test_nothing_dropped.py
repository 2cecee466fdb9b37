"""What the user has set or started stays until they say otherwise."""

import io
import time
from contextlib import closing
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest

from kwcore import RBF
from kwcore.export.run_files import bundle_of
from kwcore.formats.source import Source
from kwcore.workspace import next_links
from kwcore.workspace.config import Config
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.recipes import for_task
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from kwcore.workspace.sweeps import start_sweep
from tests.drawing import drawer
from tests.processes import wait_until
from tests.reference import mixed_table
from tests.workspace.steps import table_file, trained

TABLE = mixed_table(rows=60)
FILE = table_file(TABLE)
NOTES = pd.DataFrame({"week": range(70), "hours": [row % 7 + 0.5 for row in range(70)]})


def workbook(**sheets):
    with pd.ExcelWriter(content := io.BytesIO(), engine="xlsxwriter") as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False)
    return Source("book.xlsx", content.getvalue())


def occupy(pool):
    """Keeps the pool's one worker from anything else."""
    job = pool.submit(partial(time.sleep, 120))
    wait_until(lambda: job.status().place is None)
    return job


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


def params_of(app):
    return {name: value if isinstance(value, str) else value[0] for name, value in app.query_params.items()}


def texts_of(app):
    return " ".join(each.value for each in (*app.markdown, *app.warning, *app.error)).replace("\\", "")


@pytest.fixture
def run(ann):
    run = ann.from_files([FILE], {"target": "y"})
    return trained(ann, run, replace(run.recipe, settings=run.recipe.settings.changed(cost=7)))


def test_a_search_keeps_the_test_set_and_the_settings_and_is_stopped_only_by_cancel(
    ann, run, monkeypatch, request
):
    draw, rows = drawer(ann, monkeypatch), ann.rows_to_score(FILE, run)
    busy = occupy(ann.services.slow)
    request.addfinalizer(busy.cancel)
    link = next_links.for_search({"run": run.id, "rows": rows.id, "third": "1"}, run, ann.search(run))
    assert link == {"run": ann.running_searches()[0].id, "rows": rows.id}
    searched = ann.open(link["run"])
    job = ann.training(searched)

    page = draw("data", **link)
    assert "Finding the best model" in page.get("progress")[0].proto.text
    assert page.button("train").label == "See its progress"

    other = trained(ann, searched, replace(searched.recipe, kernel=RBF()))
    assert any("still running" in each.proto.label for each in draw("data", run=other.id).get("page_link"))
    assert not job.done()

    page = draw("data", **link)
    press(page, "Cancel")
    assert job.done() and not ann.running_searches()
    assert page.button("train").label == "Train"
    assert (ann.open(link["run"]).recipe, params_of(page)["rows"]) == (run.recipe, rows.id)


def test_two_changes_in_one_request_both_hold(ann, run, monkeypatch):
    page = drawer(ann, monkeypatch)("data", run=run.id)
    page.selectbox("target").set_value("age")
    page.selectbox("task").set_value("one-class").run()
    changed = ann.open(params_of(page)["run"])
    assert (changed.data.target, changed.recipe.settings.task) == ("age", "one-class")


def test_a_bundle_brings_its_test_set(ann, bob, run):
    rows = ann.rows_to_score(table_file(TABLE[:20], "later.csv"), run)
    link = bob.from_bundle(Source("run.kwrun", bundle_of(OpenRun(ann, run, {"rows": rows.id}))))
    second = OpenRun(bob, bob.open(link["run"]), link).second_run
    assert (second.main_file.name, bob.owns(second), second.id == rows.id) == ("later.csv", True, False)
    pd.testing.assert_frame_equal(second.data.table, rows.data.table, check_dtype=False)


@pytest.mark.parametrize(
    ("away", "back"), [({"sheet": "notes"}, {"sheet": "main"}), ({"header_rows": 0}, {"header_rows": None})]
)
def test_a_look_at_another_table_of_the_file_keeps_the_choices(away, back, ann):
    steps = [{"step": "ratio", "of": ["size", "age"], "name": "pace"}]
    file = workbook(main=TABLE, notes=NOTES)
    run = ann.from_files([file], {"sheet": "main", "target": "age", "drop": ["colour"], "steps": steps})
    run = ann.revise(run, replace(for_task(run.recipe, run.data, "one-class"), kernel=RBF()))
    elsewhere = ann.with_reading(run, away)
    assert "colour" not in elsewhere.data.table
    elsewhere = ann.reread(elsewhere, elsewhere.options)
    returned = ann.with_reading(ann.open(elsewhere.id), back)
    assert (returned.data.target, returned.data.features) == ("age", run.data.features)
    assert (returned.data.steps, returned.recipe) == (run.data.steps, run.recipe)


def test_a_fit_a_search_and_a_sweep_go_on_when_nobody_looks(tmp_path):
    with closing(Services(Config(tmp_path, workers=1, abandon_after_s=0.2))) as services:
        runs = Runs(services, "someone who closes the tab")
        run = trained(runs, runs.from_files([FILE], {"target": "y"}))
        busy = [occupy(services.quick), occupy(services.slow)]
        fit, search = runs.training(runs.train(run)), runs.training(runs.search(run))
        sweep = start_sweep(runs, run, {"cost": [1, 2]}).job()
        view = services.cache.job("a view", partial(services.quick.submit, int))
        wait_until(view.done)
        assert not any(job.done() for job in (fit, search, sweep))
        busy[0].cancel()
        assert fit.result().kernel == run.model.kernel


def test_a_test_workbook_names_its_sheet_and_answers_are_not_replaced_unasked(ann, run, monkeypatch):
    file = workbook(notes=NOTES, march=TABLE[:20], april=TABLE[20:], planned=TABLE.drop(columns="y"))
    page = drawer(ann, monkeypatch)("train", run=run.id)
    page.file_uploader[0].set_value((file.name, file.content, "application/octet-stream")).run()
    assert "'notes'" in texts_of(page) and "rows" not in params_of(page)

    page.selectbox("held-sheet").set_value("march").run()
    assert "sheet ` march `" in texts_of(page) and not page.error
    page.selectbox("second-sheet").set_value("april").run()
    scored = params_of(page)["rows"]
    assert len(ann.open(scored).data) == 40

    page.selectbox("second-sheet").set_value("planned").run()
    assert "cannot be scored" in texts_of(page) and params_of(page)["rows"] == scored
    press(page, "Use it without a score")
    assert len(ann.open(params_of(page)["rows"]).data) == 60
    assert "predictions but no score" in texts_of(page)


def test_an_identifier_beyond_those_listed_can_be_typed(ann, monkeypatch):
    table = mixed_table(rows=260).assign(customer=[f"K-{row:04}" for row in range(260)])
    run = trained(ann, ann.from_files([table_file(table)], {"target": "y"}))
    draw, link = drawer(ann, monkeypatch), {"run": run.id, "explain": "file", "where": "customer"}
    box = draw("explain", **link).selectbox("link-is")
    assert box.proto.accept_new_options and "K-0259" not in box.options
    listed = draw("explain", **link, **{"is": "K-0259"}).dataframe[0].value
    assert list(listed["customer"]) == ["K-0259"]
