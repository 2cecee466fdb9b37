import numpy as np
import pandas as pd
import pytest

import kwcore
from kwcore.export.run_files import report_of, snippet_of
from kwcore.store.store import Store
from kwcore.views.shared.predictions import scored_rows, typed_cells
from kwcore.views.shared.rows import chosen_row, gaps_of_row
from kwcore.workspace import link_choices, shaping
from kwcore.workspace.open_run import OpenRun
from tests.data.test_shaping import GOOD, MIXES, NORTH, RATIO
from tests.workspace.steps import polynomial, table_file, trained

TABLE = MIXES.assign(cement=MIXES.cement.mask(MIXES.index == 3))
SHORT = {"step": "rename", "of": "water", "name": "w"}


def with_steps(runs, *steps, **options):
    run = runs.from_files([table_file(TABLE)], options)
    for step in steps:
        run = runs.reread(run, shaping.with_steps(run, step))
    return run


def undone(runs, run, place):
    return runs.reread(run, shaping.without_step(run, place))


def test_undoing_a_step_takes_its_dependants_along_and_leaves_the_others(ann):
    run = with_steps(
        ann, SHORT, RATIO | {"of": ["w", "cement"], "name": "r"}, {"step": "log", "of": "r"}, GOOD
    )
    assert undone(ann, run, 0).data.table.r.equals(TABLE.water / TABLE.cement)
    assert [step.kind for step in undone(ann, run, 1).data.steps] == ["rename", "merge"]
    assert undone(ann, run, 3).data.target == "grade"
    assert undone(ann, ann.reread(run, {**run.options, "target": "log(r)"}), 2).data.target == "r"
    while run.data.steps:
        run = undone(ann, run, 0)
    assert run.data.columns == with_steps(ann).data.columns


def test_a_value_is_marked_as_missing_and_unmarked_under_a_new_name(ann):
    run = with_steps(ann, {"step": "rename", "of": "slag", "name": "s"})
    run = ann.reread(run, shaping.with_missing_value(run, "s", "0"))
    assert run.data.table.s.isna().sum() == 8
    assert ann.reread(run, shaping.without_missing_values(run, "slag")).data.table.s.notna().all()


def test_long_names_lose_their_brackets_unless_they_then_clash():
    remark = " (component)(kg in a m^3 mixture)"
    names = [f"Water{remark}", f"Ash{remark}", f"ash [coarse]{remark}", "Age (day)", remark, "y"]
    data = kwcore.read_data(MIXES.set_axis(names, axis=1))
    assert shaping.short_names(data) == {names[0]: "Water"}
    assert shaping.suggested_name(data, {"step": "ratio", "of": [names[0], names[3]]}) == "Water / Age (day)"


def test_steps_outlast_a_change_in_reading(ann):
    run = with_steps(ann, SHORT, NORTH)
    assert ann.with_reading(run, {"encoding": "cp1252"}).data.steps == run.data.steps


def test_balancing_follows_a_merge_and_a_filter_and_a_new_name_changes_no_choice(ann):
    def weights(*steps):
        run = polynomial(ann, with_steps(ann, target="plant"))
        return (
            ann.reread(run, shaping.with_steps(run, *steps)) if steps else run
        ).recipe.settings.class_weights

    assert weights() == "balanced"
    assert weights(NORTH | {"levels": ["east", "south"]}) is None
    assert weights(NORTH | {"step": "merge"}) is None
    assert weights(NORTH | {"step": "merge", "levels": "east"}) == "balanced"


@pytest.fixture
def run(ann):
    steps = RATIO, SHORT, NORTH | {"levels": ["north", "south"]}, GOOD
    return trained(ann, with_steps(ann, *steps, drop=["water"]))


def test_a_shaped_run_is_stored_whole_and_told_in_its_report_and_snippet(ann, run, tmp_path, monkeypatch):
    store = Store(ann.services.config.home)
    stored = store.run(run.id)
    data = store.data(stored.data_id)
    assert stored.model.schema.steps == data.steps == run.data.steps
    assert data.file_rows.tolist() == np.flatnonzero(TABLE.plant != "east").tolist()

    opened, names = OpenRun(ann, run, {}), {}
    report = report_of(opened).decode()
    assert all(text in report for text in ("divided by", "is north or south", "7 or more, and otherwise no"))
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("table.csv", index=False)
    exec(snippet_of(opened), names)
    kept = TABLE[TABLE.plant != "east"]
    assert names["model"].decision_values(kept).tolist() == run.model.decision_values(kept).tolist()


@pytest.mark.parametrize(
    ("row", "edits"),
    [(0, {"w": 150.0}), (0, {"cement": 0.0}), (2, {}), (2, {"w": 150.0}), (2, {"cement": 300.0})],
)
def test_what_if_gives_what_the_changed_row_of_the_file_would(ann, run, row, edits):
    link = {"row": str(row + 1), "edits": link_choices.edits_token(run.model, edits) or "{}"}
    opened = OpenRun(ann, run, link)
    in_file = {"water" if name == "w" else name: value for name, value in edits.items()}
    changed = TABLE.iloc[run.data.file_rows[[row]]].assign(**in_file)
    assert run.model.decision_values(chosen_row(opened)) == pytest.approx(run.model.decision_values(changed))
    assert ("water / cement" in gaps_of_row(opened)) == (not changed.cement.iloc[0] > 0)


def test_a_typical_row_is_consistent_in_itself(ann, run):
    values = chosen_row(OpenRun(ann, run, {"row": "typed"}))
    assert values["water / cement"] == pytest.approx(values.w / values.cement)


def test_a_second_file_comes_back_with_the_cells_of_the_rows_that_were_scored(ann, run):
    other = ann.rows_to_score(table_file(TABLE.assign(mix=range(len(TABLE))).iloc[::-1]), run)
    opened = OpenRun(ann, run, {"rows": other.id})
    mixes = pd.to_numeric(typed_cells(opened, other).result().mix)
    assert mixes.tolist() == TABLE.index[TABLE.plant != "east"][::-1].tolist()
    expected = run.model.decision_values(TABLE.loc[mixes])
    np.testing.assert_allclose(scored_rows(opened, other).result().decisions[:, 0], expected)
