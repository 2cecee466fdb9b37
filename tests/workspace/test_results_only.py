from functools import partial

import pytest

from kwcore import InputError
from kwcore.errors import RowsWithheld
from kwcore.export.libsvm_files import libsvm_zip
from kwcore.store.database import NotFound
from kwcore.store.model_file import file_of
from kwcore.workspace import exports, sharing
from kwcore.workspace.results import Results
from kwcore.workspace.runs import Runs
from kwcore.workspace.sweeps import Sweeping, start_sweep
from tests.drawing import drawer
from tests.marked import marked_table, marks_in
from tests.workspace.steps import table_file, trained

FILE = table_file(marked_table())


def shared(runs, run):
    sharing.make_results_link(runs, run)
    return sharing.results_link(runs, run, "weights", {})[1]["run"]


@pytest.fixture(scope="module", params=["outcome", "amount"])
def link(services, request):
    """The owner's results, with a sweep, and the id of their results-only link."""
    owner = Runs(services, "owner")
    run = trained(owner, owner.from_files([FILE], {"target": request.param}))
    sweeping = start_sweep(owner, run, {"cost": [1, 3]})
    sweeping.job().result()
    return Results(owner, run, {"sweep": sweeping.record.id}), shared(owner, run)


def test_whatever_needs_rows_is_refused(link, bob):
    full, run = link[0], bob.open(link[1])
    results, sweeping = Results(bob, run, {}), Sweeping(bob, run, full.params["sweep"])
    own = trained(bob, bob.from_files([FILE]))
    for attempt in (
        partial(bob.train, run),
        partial(bob.reread, run, {}),
        partial(bob.rows_to_score, FILE, run),
        partial(start_sweep, bob, run, {"cost": [1]}),
        partial(sweeping.open_cell, 0),
        partial(exports.bundle_of, results),
        partial(file_of, run.model),
        partial(libsvm_zip, run.model, run.data),
        partial(results.formula, None),
        lambda: Results(bob, own, {"rows": run.id}).second_run,
        results.scored,
        results.calibrated,
        results.row_values,
        results.validation,
        results.boundary,
    ):
        with pytest.raises(RowsWithheld):
            attempt()
    assert results.scores().result().held_out is None
    assert results.scores().result().frame().equals(full.scores().result().frame())
    assert full.run.id not in repr([run.id, run.files, bob.entry(run), sweeping.base.id])


def test_a_new_result_is_refused_until_it_is_marked(link, bob):
    class Later(Results):
        def cells(self):
            return self.data.table.iloc[0]

        def cached(self):
            return self._job(("anything",), dict)

    for name in ("cells", "cached"):
        with pytest.raises(RowsWithheld):
            getattr(Later(bob, bob.open(link[1]), {}), name)()


def test_the_link_shows_every_chart_that_has_no_points(link, bob, monkeypatch):
    (full, link_id), draw = link, drawer(bob, monkeypatch)
    views = {"train": [None], "weights": ["heatmap", "terms"], "explore": ["grid", "paths"]}
    for page, shown in (views | {"interactions": ["strengths", "pair", "own"]}).items():
        for view in shown:
            apps = [draw(page, run=each, **full.params, **{page: view}) for each in (full.run.id, link_id)]
            charts = [[chart.proto.id.split("-", 2)[2] for chart in app.get("plotly_chart")] for app in apps]
            assert charts[0] == charts[1] != [], (page, view)
            assert not apps[1].error
            assert not marks_in("".join(chart.proto.spec for chart in apps[1].get("plotly_chart")))


def test_each_form_of_the_report_says_truly_which_it_is(link, bob):
    full = Results(link[0].runs, link[0].run, {"row": "2", **link[0].params})
    whole = exports.report_of(full, with_rows=True).decode().rpartition("</head>")[2]
    assert "Full report" in whole
    assert marks_in(whole)
    for asked in (
        partial(exports.report_of, full),
        partial(exports.report_of, Results(bob, bob.open(link[1]), full.params), True),
    ):
        body = asked().decode().rpartition("</head>")[2]
        assert "Results only" in body
        assert "left out" not in body
        assert not marks_in(body)


def test_only_the_owner_makes_and_withdraws_a_link_and_it_ends_with_its_run(ann, bob):
    run = trained(ann, ann.from_files([FILE]))
    first = shared(ann, run)
    for change in (sharing.make_results_link, sharing.withdraw_results_link):
        for opened in (bob.open(run.id), bob.open(first)):
            with pytest.raises(InputError, match="Only the browser"):
                change(bob, opened)
    view = {"run": run.id, "other": run.id, "rows": run.id, "edits": "{}", "measure": "effect"}
    assert sharing.results_link(ann, run, "explain", view) == ("weights", {"measure": "effect", "run": first})
    sharing.withdraw_results_link(ann, run)
    second = shared(ann, run)
    assert bob.open(second).results_only
    with pytest.raises(NotFound):
        bob.open(first)
    ann.delete([run.id])
    with pytest.raises(NotFound):
        bob.open(second)
