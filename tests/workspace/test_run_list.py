import pytest

from kwcore.views import run_list
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.scores import run_scores
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.sweeps import start_sweep
from tests.drawing import drawer
from tests.reference import mixed_table
from tests.workspace.steps import polynomial, table_file, trained

FILE = table_file(mixed_table())


def test_lines_tell_runs_apart_and_a_search_finds_them(ann):
    classes, numbers = (trained(ann, ann.from_files([FILE], {"target": name})) for name in ("y", "age"))
    auc = run_scores(OpenRun(ann, classes, {})).result().metrics["This model"]["auc"][0]
    ann.annotate(numbers, "Second try", "for Zoë")
    newer, older = (unmarked(run_list.line(ann, entry, "UTC")) for entry in ann.mine())
    assert (newer.split(" · ")[0], older.split(" · ")[0]) == ("age", "y")
    assert f"AUC {auc:.3f}" in older
    for wanted, found in {"ZOË try": [numbers], "table.csv": [numbers, classes], "zoë tried": []}.items():
        assert [entry.id for entry in run_list.search(ann.mine(), wanted)] == [run.id for run in found]


def test_a_segment_is_named_in_its_line_and_its_caption(ann, monkeypatch):
    steps = [{"step": "keep", "of": ["colour"], "levels": ["red"]}]
    run = trained(ann, ann.from_files([FILE], {"steps": steps}))
    assert "only where colour is red" in run_list.line(ann, ann.entry(run), "UTC")
    captions = drawer(ann, monkeypatch)("train", run=run.id).main.caption
    assert any("only where colour is red" in caption.value for caption in captions)


@pytest.mark.parametrize(
    ("zone", "shown"), [("Asia/Tokyo", "09:00:00"), ("../x", "00:00:00 UTC"), (None, " UTC")]
)
def test_times_are_in_the_viewers_zone(zone, shown):
    assert run_list.time_in(0, zone).endswith(shown)


def test_a_cell_is_one_run_and_outlives_what_its_link_names(ann, monkeypatch):
    base = trained(ann, polynomial(ann, ann.from_files([FILE])))
    sweeping, rows = start_sweep(ann, base, {"cost": [3, 9]}), ann.rows_to_score(FILE, base)
    sweeping.job().result()
    cell = sweeping.open_cell(1)
    assert sweeping.open_cell(1).id == cell.id != sweeping.open_cell(0).id
    ann.delete([base.id, rows.id])
    link = {"run": cell.id, "sweep": sweeping.record.id, "cell": "1", "other": base.id, "rows": rows.id}
    for page, view in (("explore", "grid"), ("explore", "compare"), ("train", None)):
        app = drawer(ann, monkeypatch)(page, **link, explore=view)
        assert not app.error
        assert "the run to compare with and the second file that" in app.info[0].value
