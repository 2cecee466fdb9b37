import pytest

from kwcore.store.database import Damaged, StoreError
from kwcore.store.store import Store
from tests.store.test_store import awkward, save


def contents(store, run_id):
    run = store.run(run_id)
    table = run.data_id and store.data(run.data_id).table.to_csv()
    intercepts = run.model and run.model.decisions.intercepts.tolist()
    return store.file(run.main_file).content, table, intercepts, store.result(run_id, "scores")


@pytest.mark.parametrize("lost", [1, 1000, 4000])
def test_a_store_that_lost_its_end_gives_each_run_as_saved_or_says_that_it_is_damaged(home, lost):
    store = Store(home)
    runs = [save(store, awkward(), content=f"{number} ".encode() * 20_000).id for number in range(3)]
    saved = [contents(store, run_id) for run_id in runs]
    store.database.path.write_bytes(store.database.path.read_bytes()[:-lost])
    damaged = 0
    for run_id, expected in zip(runs, saved, strict=True):
        try:
            assert contents(Store(home), run_id) == expected
        except Damaged:
            damaged += 1
    assert damaged <= 1


@pytest.mark.parametrize("change", ["UPDATE blobs SET content = x'79'", "DELETE FROM blobs"])
def test_a_changed_or_missing_file_is_damage_and_uploading_it_again_mends_it(home, change):
    store = Store(home)
    file = save(store, awkward()).main_file
    with store.database.writing("foreign_keys = OFF") as connection:
        connection.execute(change)
    with pytest.raises(Damaged):
        store.file(file)
    save(store, awkward())
    assert store.file(file).content == b"x"


@pytest.mark.parametrize(("size", "cause"), [(50, "damaged"), (0, "damaged"), (None, "is gone")])
def test_a_store_cut_short_or_removed_while_open_names_that_cause(home, size, cause):
    store = Store(home)
    run, path = save(store, awkward()), store.database.path
    path.unlink() if size is None else path.write_bytes(path.read_bytes()[:size])
    for action in (lambda: store.run(run.id), lambda: save(store, awkward())):
        with pytest.raises(StoreError, match=cause):
            action()
    assert path.exists() == (size is not None)
