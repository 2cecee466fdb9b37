from contextlib import closing

import pandas as pd
import pytest

from kwcore import load, read_data, save, train
from kwcore.formats.source import Source
from kwcore.notebook.show import store_run
from kwcore.workspace.config import Config
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from tests.reference import from_text, mixed_table, wide_sparse_text
from tests.worded import mixed, read_mixed

TABLE = mixed_table().assign(y=lambda table: table.y == "yes", unused=1)


@pytest.fixture
def runs(home):
    with closing(Services(Config(home, workers=0))) as services:
        yield Runs(services, "visitor")


STEPS = [{"step": "ratio", "of": ["age", "size"]}, {"step": "rename", "of": "colour", "name": "paint"}]
DATA = {
    "table": lambda: read_data(TABLE, "y"),
    "sparse": lambda: from_text(wide_sparse_text()),
    "words": lambda: read_mixed(mixed(100)),
    "shaped": lambda: read_data(TABLE, "y", steps=[*STEPS, {"step": "keep", "of": "size", "low": 40}]),
}


@pytest.mark.parametrize("kind", DATA)
def test_a_model_with_its_own_data_is_a_trained_run_whose_file_reads_the_same(runs, kind):
    model = train(data := DATA[kind](), cost=3)
    run = runs.open(store_run(runs.services.store, model, data, runs.owner).id)
    assert (run.imported, run.recipe.settings.cost, runs.owns(run)) == (False, 3, True)
    for rows in (run.data, runs.reread(run, run.options).data):
        assert run.model.decision_values(rows) == pytest.approx(model.decision_values(data))
        pd.testing.assert_series_equal(rows.table[rows.target], data.table[data.target])


@pytest.mark.parametrize(
    "rows", [None, TABLE[:50], TABLE.drop(columns="y")], ids=["none", "other", "no target"]
)
def test_with_any_other_rows_it_is_an_imported_run(runs, rows):
    model = train(read_data(TABLE, "y"))
    run = runs.open(store_run(runs.services.store, model, rows, runs.owner).id)
    assert run.imported
    assert run.model.decision_values(TABLE) == pytest.approx(model.decision_values(TABLE))


def test_a_saved_model_can_be_dropped_on_the_data_page(runs, tmp_path):
    save(train(read_data(TABLE, "y")), path := tmp_path / "m.kwmodel")
    files = [Source("t.csv", TABLE.to_csv(index=False).encode()), Source(path.name, path.read_bytes())]
    run = runs.open(runs.from_files(files).id)
    assert run.model.decision_values(run.data) == pytest.approx(load(path).decision_values(TABLE))
