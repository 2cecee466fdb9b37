import resource
import signal
import sqlite3
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from kwcore import RBF, Polynomial, read_data, train
from kwcore.formats.source import Source
from kwcore.model.settings import Settings
from kwcore.store.database import NotFound, StoreError
from kwcore.store.run import Recipe, Run, new_id
from kwcore.store.store import Store
from tests.reference import from_text, mixed_table, wide_sparse_text

RECIPE = Recipe(Polynomial(), Settings())


def save(store, data, model=None, content=b"x", owner="o"):
    return store.save(
        Run(new_id(), owner, RECIPE, {}, data=data, model=model), {"data": Source("f", content)}
    )


def awkward():
    table = mixed_table().assign(note=[f"free text number {i} of many" for i in range(120)], empty=None)
    table.loc[3, ["size", "colour"]] = None
    return read_data(table.set_axis(["1", "<b>", "気温", "1", "y", "note", "empty"], axis=1), target="y")


@pytest.mark.parametrize("make", [awkward, lambda: from_text(wide_sparse_text())], ids=["table", "sparse"])
@pytest.mark.parametrize("options", [{"class_weights": "balanced"}, {"svm_type": "one-class"}])
def test_data_and_model_come_back_the_same(home, make, options):
    data = make()
    model = train(data, RBF(), **options)
    saved = save(Store(home), data, model)
    run, again = Store(home).run(saved.id), Store(home).data(saved.data_id)
    pd.testing.assert_frame_equal(again.table, data.table)
    assert (again.columns, again.remarks, again.reading) == (data.columns, data.remarks, data.reading)
    assert np.array_equal(run.model.decision_values(again), model.decision_values(data))
    assert (run.model.settings, run.model.classes, run.recipe) == (model.settings, model.classes, RECIPE)


def test_deleting_the_last_run_removes_its_data_from_the_disk(home):
    store, data = Store(home), awkward()
    draft = save(store, data, content=b"a private row " * 9000)
    runs = [store.save(replace(draft, id=new_id(), model=train(data))) for _ in range(2)]
    store.delete([runs[0].id], "spent")
    assert store.file(store.run(draft.id).main_file).content.startswith(b"a private")
    store.delete([runs[1].id], "spent")
    with pytest.raises(NotFound):
        store.run(draft.id)
    assert b"private" not in store.database.path.read_bytes()
    assert store.usage()[0] < 126_000


def test_at_the_cap_uploads_are_refused_and_nothing_is_removed(home):
    store = Store(home)
    run = save(store, awkward())
    store.set_cap(store.usage()[0])
    with pytest.raises(StoreError, match="no room"):
        save(store, awkward(), content=b"y")
    branch = store.save(replace(run, id=new_id()))
    assert [entry.id for entry in store.all_entries()] == [run.id, branch.id]


def test_a_full_disk_is_told_and_loses_nothing(home):
    store = Store(home)
    run, limits = save(store, awkward()), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2 * store.usage()[0], limits[1]))
    try:
        with pytest.raises(StoreError, match="Saving failed"):
            save(store, awkward(), content=bytes(3_000_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert [entry.id for entry in store.all_entries()] == [run.id]
    assert len(store.data(run.data_id)) == 120


def test_a_hundred_kills_during_saves_lose_no_acknowledged_run(home):
    done = subprocess.run(
        [sys.executable, "-m", "tests.store.killer", home], capture_output=True, text=True, check=True
    )
    store, lines = Store(home), done.stdout.split()
    acknowledged = {line for line in lines if len(line) == 32}
    assert lines.count("killed") == 100
    assert lines.count("mid-write") >= 10
    assert len(acknowledged) >= 100
    assert acknowledged <= {entry.id for entry in store.all_entries()}
    for entry in store.all_entries():
        run = store.run(entry.id)
        assert store.file(run.main_file).content == run.id.encode() * 1000
        assert run.model.predict(store.data(run.data_id)).tolist() == [0, 1]
    with store.database.reading() as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_newer_or_damaged_store_is_refused_and_left_alone(home):
    path = Store(home).database.path
    connection = sqlite3.connect(path)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    with pytest.raises(StoreError, match="Upgrade"):
        Store(home)
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(StoreError, match="could not be read"):
        Store(home)
    assert path.read_bytes() == b"not a database" * 100
