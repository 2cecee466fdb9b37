"""A deletion takes only what its confirmation names, and ownership passes only on purpose."""

from dataclasses import replace

import pytest

from kwcore import InputError
from kwcore.cli.main import main
from kwcore.views.run_list import what_goes
from kwcore.workspace.sweeps import Sweeping, start_sweep
from tests.drawing import drawer
from tests.reference import mixed_table
from tests.workspace.steps import printed_links, table_file, trained

FILE = table_file(mixed_table(rows=60))
STEPS = {"steps": [{"step": "ratio", "of": ["age", "size"]}]}


@pytest.fixture
def run(ann):
    return trained(ann, ann.from_files([FILE], {"target": "y"}))


@pytest.fixture
def operator(services, monkeypatch):
    monkeypatch.setenv("KERNEL_WEIGHTS_HOME", str(services.config.home))
    return lambda *words: main(["runs", *words])


def test_a_sweep_stays_while_a_run_shows_it_and_is_found_from_its_cell(ann, bob, run):
    sweeping = start_sweep(ann, run, {"cost": [3, 9]})
    sweeping.job().result()
    scores, sweep_id = sweeping.so_far().scores, sweeping.record.id
    cell = ann.open(sweeping.open_cell(1).id)
    assert [each.id for each in ann.services.sweeps.of_run(cell, bob.owner)] == [sweep_id]
    assert ann.services.sweeps.of_run(run, bob.owner) == []

    assert "still show 1 sweep" in what_goes(ann.plan_deletion([run.id]))
    ann.delete([run.id])
    ann.services.cache.forget(lambda _: True)
    kept = Sweeping(ann, cell, sweep_id)
    assert kept.so_far().scores.equals(scores) and kept.base.recipe == run.recipe

    assert ann.plan_deletion([cell.id]).sweeps == {sweep_id}
    ann.delete([cell.id])
    assert not ann.services.sweeps.exists(sweep_id)


@pytest.mark.parametrize("is_shaped_first", [True, False])
def test_a_shaped_table_outlasts_a_model_of_the_same_file(ann, is_shaped_first):
    upload = ann.from_files([FILE], {"target": "y"})
    shaped = ann.reread(upload, upload.options | STEPS) if is_shaped_first else None
    run = trained(ann, upload)
    shaped = shaped or ann.reread(upload, upload.options | STEPS)
    ann.delete([run.id])
    assert [entry.id for entry in ann.mine()] == [shaped.id]
    assert ann.open(shaped.id).data.steps


def test_nothing_goes_beyond_what_the_confirmation_named(ann, run, monkeypatch):
    named = ann.plan_deletion([run.id])
    page = drawer(ann, monkeypatch)("data")
    assert what_goes(named) in [each.value for each in page.markdown]
    sweep_id = start_sweep(ann, run, {"cost": [1, 2]}).record.id
    with pytest.raises(InputError, match="Nothing was deleted"):
        ann.delete([run.id], confirmed=named)
    assert ann.exists(run.id) and ann.services.sweeps.exists(sweep_id)

    before = {entry.id for entry in ann.services.store.all_entries()}
    ann.delete([run.id], confirmed=(named := ann.plan_deletion([run.id])))
    assert before - {entry.id for entry in ann.services.store.all_entries()} == named.runs | named.drafts


def test_the_operator_withdraws_either_link_and_the_run_stays(ann, run, operator):
    published = ann.services.links.publish(run.id, b"")
    assert operator("withdraw", f"https://example.com/weights?run={published}&measure=effect") == 0
    assert (ann.exists(published), ann.exists(run.id)) == (False, True)

    ann.annotate(run, "Kept", "")
    assert operator("withdraw", run.id) == 0
    (entry,) = ann.mine()
    assert (ann.exists(run.id), entry.title) == (False, "Kept")
    assert (ann.open(entry.id).model.decision_values(run.data) == run.model.decision_values(run.data)).all()
    assert operator("withdraw", run.id) == 2


def test_the_operator_hands_a_run_to_an_owner_who_lost_the_cookie(ann, bob, run, operator, capsys):
    other = trained(ann, run, replace(run.recipe, settings=run.recipe.settings.changed(cost=2)))
    assert operator("hand-over", run.id) == 0
    owners, plain = printed_links(capsys)
    assert plain == {"run": run.id}
    bob.claim(owners["claim"])
    ann.claim(owners["claim"])
    assert ([entry.id for entry in bob.mine()], [entry.id for entry in ann.mine()]) == ([run.id], [other.id])
