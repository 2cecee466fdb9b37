from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from kwcore import RBF, InputError, expand, train
from kwcore.analysis.terms.ranking import Selection
from kwcore.analysis.validation import estimate
from kwcore.data.samples import SAMPLES
from kwcore.export import run_files
from kwcore.export.libsvm_files import libsvm_files
from kwcore.formats.source import Source
from kwcore.model import solver_choice
from kwcore.model.series import expansion
from kwcore.store.database import NotFound
from kwcore.views.interactions.stability import term_stability
from kwcore.views.shared.rows import chosen_row
from kwcore.views.shared.scores import run_scores
from kwcore.views.shared.terms import expansion_at, ranked_terms, series_cut, term_check
from kwcore.views.weights.heatmap import heatmap_cells
from kwcore.workspace import link_choices, runs
from kwcore.workspace.config import Config
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.services import Services
from kwcore.workspace.sweeps import Sweeping, start_sweep
from tests.jobs import tasks
from tests.reference import mixed_table
from tests.workspace.steps import polynomial, table_file, trained

FILE = table_file(mixed_table())


def with_settings(run, **changes):
    return replace(run.recipe, settings=run.recipe.settings.changed(**changes))


def test_a_change_makes_a_new_run_and_leaves_the_old_one(ann):
    first = trained(ann, polynomial(ann, ann.from_files([FILE])))
    second = trained(ann, first, with_settings(first, cost=10))
    ann.services.cache.forget(lambda _: True)
    for run, cost in ((first, 1), (second, 10)):
        stored = ann.open(run.id)
        expected = expand(train(stored.data, cost=cost)).top(9, by="effect")
        assert expand(stored.model).top(9, by="effect").equals(expected)
    assert [entry.id for entry in ann.mine()] == [second.id, first.id]


def test_a_link_lets_another_visitor_view_and_branch_but_not_change(ann, bob):
    run = trained(ann, ann.from_files([FILE]))
    assert bob.mine() == []
    for change in (partial(bob.delete, [run.id]), partial(bob.annotate, run, "mine", "")):
        with pytest.raises(InputError, match="Only the browser or account that made"):
            change()
    branch = trained(bob, bob.open(run.id))
    ann.delete([run.id])
    assert (ann.mine(), [entry.id for entry in bob.mine()]) == ([], [branch.id])
    with pytest.raises(NotFound):
        bob.open(run.id)
    bob.services.cache.forget(lambda _: True)
    assert len(bob.open(branch.id).data) == 120


def test_only_the_visitor_who_started_a_shared_job_may_cancel_it(ann, bob):
    run = trained(ann, ann.from_files([FILE]))
    job = run_scores(OpenRun(ann, run, {}))
    assert run_scores(OpenRun(bob, run, {})) is job
    assert (ann.started(job), bob.started(job)) == (True, False)


def test_a_failed_fit_leaves_the_earlier_model(ann):
    good = trained(ann, ann.from_files([FILE]))
    bad = ann.train(good, with_settings(good, svm_type="nu-svc", nu=1))
    with pytest.raises(InputError, match="infeasible"):
        ann.training(bad).result()
    assert ann.earlier(ann.open(bad.id)).id == good.id


def test_a_long_table_that_landmarks_cannot_take_waits_for_a_choice(ann, monkeypatch):
    monkeypatch.setattr(solver_choice, "LONG_TABLE", 100)
    run = polynomial(ann, ann.from_files([FILE]))
    run = ann.train(run, with_settings(run, svm_type="nu-svc"))
    assert ann.training(run) is None
    assert estimate.estimate_seconds(run.data, run.recipe.kernel, run.recipe.settings) > 0
    assert len(trained(ann, run, with_settings(run, sample=50)).model.reference) == 50
    assert len(ann.training(ann.train(run, however_long=True)).result().reference) == 120


def test_a_change_of_view_sums_nothing_again(ann, monkeypatch):
    opened = OpenRun(ann, trained(ann, polynomial(ann, ann.from_files([FILE]))), {})
    summed = expansion_at(opened, 2)
    ranked_terms(opened, summed, Selection()).result()
    monkeypatch.setattr(expansion, "summed_tiles", None)
    for measure in ("weight", "coefficient", "effect"):
        assert len(ranked_terms(opened, summed, Selection(measure, degree=1)).result()) == 6
        assert heatmap_cells(opened, summed, np.arange(6), measure, None).result().values.shape == (6, 6)


def test_busy_slow_workers_block_neither_a_fit_nor_a_link(ann, bob):
    blocking = ann.services.slow.submit(tasks.hang, "a sweep")
    opened = OpenRun(bob, trained(bob, bob.from_files([FILE])), {})
    assert term_check(opened, expansion_at(opened, 2)).result().quality == "exact"
    assert not blocking.done()
    blocking.cancel()


def test_a_cancelled_sweep_resumes_for_its_owner_only_and_its_cells_open_untrained(ann, bob):
    run = trained(ann, polynomial(ann, ann.from_files([FILE])))
    sweep_id = start_sweep(ann, run, {"cost": [0.1, 10]}).record.id
    with pytest.raises(InputError, match="Only the browser"):
        Sweeping(bob, run, sweep_id).set_cancelled(True)
    Sweeping(ann, run, sweep_id).set_cancelled(True)
    assert Sweeping(ann, run, sweep_id).job() is None
    Sweeping(ann, run, sweep_id).set_cancelled(False)
    Sweeping(ann, run, sweep_id).job().result()
    opened = bob.open(Sweeping(bob, run, sweep_id).open_cell(1).id)
    assert bob.owns(opened)
    assert bob.training(opened) is None
    expected = train(run.data, cost=10).decision_values(run.data)
    assert opened.model.decision_values(run.data) == pytest.approx(expected, abs=0.01)


def test_a_sweep_goes_on_after_a_restart_without_repeating_a_cell(tmp_path):
    with closing(Services(Config(tmp_path, workers=1))) as services:
        ann = runs.Runs(services, "visitor")
        run = trained(ann, polynomial(ann, ann.from_files([FILE])))
        sweeping = start_sweep(ann, run, {"cost": [0.1, 1], "gamma": [0.1, 1]})
        sweeping.job().result()
        finished = sweeping.so_far().cells
        sweep_id = start_sweep(ann, run, sweeping.record.grid).record.id
        services.sweeps.save_cell(sweep_id, 0, replace(finished[0], solution=None, failure="as it was left"))

    with closing(Services(Config(tmp_path, workers=1))) as services:
        ann = runs.Runs(services, "visitor")
        sweeping = Sweeping(ann, ann.open(run.id), sweep_id)
        sweeping.job().result()
        assert [cell.failure for _, cell in sorted(sweeping.so_far().cells.items())] == [
            "as it was left",
            *(finished[number].failure for number in (1, 2, 3)),
        ]


def test_an_imported_model_takes_its_range_file_and_data_in_any_order(ann):
    run = trained(ann, polynomial(ann, ann.from_files([FILE])))
    files = {name: Source(name, content) for name, content in libsvm_files(run.model, run.data).items()}
    together = ann.from_files([files["rows.txt"], files["svm.range"], files["svm.model"]])
    alone = ann.from_files([files["svm.model"]])
    with pytest.raises(InputError, match="Add its data"):
        ann.train(alone)
    in_steps = ann.reread(
        ann.reread(alone, {}, {"data": files["rows.txt"]}), {}, {"ranges": files["svm.range"]}
    )
    for imported in map(ann.open, (together.id, in_steps.id)):
        assert imported.model.decision_values(imported.data) == pytest.approx(
            run.model.decision_values(run.data)
        )
    assert not trained(ann, ann.open(together.id)).imported


@pytest.mark.parametrize("key", SAMPLES)
def test_each_samples_snippet_reproduces_its_run(ann, key, tmp_path, monkeypatch):
    run = trained(ann, ann.from_sample(key))
    monkeypatch.chdir(tmp_path)
    (tmp_path / run.main_file.name).write_bytes(ann.services.store.file(run.main_file).content)
    names = {}
    exec(run_files.snippet_of(OpenRun(ann, run, {})), names)
    assert names["model"].decision_values(run.data) == pytest.approx(run.model.decision_values(run.data))


def test_the_report_holds_every_section_and_no_rows(ann):
    table = mixed_table().assign(size=lambda table: table["size"].round(4))
    run = trained(ann, polynomial(ann, ann.from_files([table_file(table)])))
    other = trained(ann, run, replace(run.recipe, kernel=RBF()))
    sweeping = start_sweep(ann, run, {"cost": [1, 10]})
    sweeping.job().result()
    ann.annotate(run, "<script>x</script>", "a note")
    opened = OpenRun(ann, run, {"row": "3", "sweep": sweeping.record.id, "other": other.id})
    term_stability(opened).result()
    body = run_files.report_of(opened).decode().rpartition("</head>")[2]
    for part in ("Weights", "Settings and scores", "Interactions", "Explain", "Explore"):
        assert f"<h2>{part}</h2>" in body
    assert "The other run" in body
    assert "left out" not in body
    assert "<th>Shapley value</th>" in body.partition("<h2>Words used</h2>")[2]
    assert "<th>twins</th>" in body
    assert "&lt;script&gt;x" in body
    assert run.id not in body


@pytest.mark.parametrize(
    "params",
    [
        {"classes": "0-2"},
        {"row": "0"},
        {"row": "121"},
        {"row": "²"},
        {"seed": "-1"},
        {"background": "7"},
        {"cut": "3"},
    ]
    + [
        {"edits": text}
        for text in ("{", "[]", '{"0":"a"}', '{"0":NaN}', '{"2":"mauve"}', '{"9":1}', '{"-1":"no"}')
    ],
)
def test_a_mangled_view_is_refused(ann, params):
    run = trained(ann, ann.from_files([FILE]))

    def open_view():
        opened = OpenRun(ann, run, params)
        return opened.classes, chosen_row(opened), opened.background, series_cut(opened)

    with pytest.raises(link_choices.BadLink, match=next(iter(params))):
        open_view()


def test_a_run_that_was_seen_before_its_fit_ended_still_becomes_the_earlier_one(ann):
    stale = ann.train(ann.from_files([table_file(mixed_table())]))
    ann.training(stale).result()
    revised = ann.revise(stale, replace(stale.recipe, kernel=RBF()))
    assert ann.earlier(revised).id == stale.id
