"""Groups, their lists, the profiler and the searches, as the pages show them."""

import numpy as np
import pandas as pd
import pytest

from kwcore.export.publication.screening import Screen, as_published
from kwcore.views.explain.optimum import best_settings, smallest_change
from kwcore.views.explain.profiler import row_profiles
from kwcore.views.explain.ranked_list import ranked_list
from kwcore.views.interactions.groups import notable_groups
from kwcore.views.parts.section import Answer, Beside, Link, Notice, Plot, Table, Waiting
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.predictions import calibrated_model, held_out_scores
from kwcore.views.shared.rows import chosen_row
from kwcore.workspace.link_choices import BadLink
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.runs import Runs
from tests.analysis.groups.test_segments import staff
from tests.drawing import drawer
from tests.workspace.steps import table_file, trained

TABLE, PLANTED = staff(rows=900)
TABLE = TABLE.round().assign(staff_id=[f"S{number:04}" for number in range(900)])


@pytest.fixture(scope="module")
def linked(services):
    runs = Runs(services, "manager")
    run = trained(runs, runs.from_files([table_file(TABLE)], {"target": "left"}))
    held_out_scores(OpenRun(runs, run, {})).result()
    return lambda **params: OpenRun(runs, run, {name: str(own) for name, own in params.items() if own})


def parts(section, kind):
    for part in section:
        if isinstance(part, Waiting):
            part.job.result()
        elif isinstance(part, kind):
            yield part
        elif isinstance(part, Beside):
            yield from parts([part.left, part.right], kind)
        elif hasattr(part, "__iter__") and not isinstance(part, str):
            yield from parts(part, kind)


def test_a_click_on_a_group_lists_its_rows_by_their_identifiers(linked):
    click = next(parts(notable_groups(linked()), Plot)).opens(0, 0)
    listed = next(parts(ranked_list(linked(**click.changes)), Table)).frame
    assert listed.columns[0] == "staff_id" and set(listed.staff_id) == set(TABLE.staff_id[PLANTED])
    assert f"age is {listed.age[0]}" in " ".join(listed.filter(like="reason").iloc[0])
    narrower = linked(**click.changes | {"where": "team", "is": "a"})
    assert len(next(parts(ranked_list(narrower), Table)).frame) == (PLANTED & (TABLE.team == "a")).sum()


def test_a_group_narrows_the_list_of_a_second_file(linked):
    opened, later = linked(), TABLE[500:].drop(columns="left")
    other = opened.runs.rows_to_score(table_file(later), opened.run)
    listed = next(parts(ranked_list(linked(rows=other.id, explain="file", group=1)), Table)).frame
    assert set(listed.staff_id) == set(later.staff_id[PLANTED[500:]])


def test_a_publication_has_the_groups_and_no_way_to_their_rows(linked):
    opened = as_published(linked(group=1))
    passed = Screen.of(opened)(notable_groups(opened))
    assert next(parts(passed, Plot)).chart.table.rows.tolist() == [PLANTED.sum(), 900]
    assert "age is 30 or less" in unmarked(next(parts(passed, Answer))) and not list(parts(passed, Link))
    assert not list(parts(Screen.of(opened)([row_profiles(opened), best_settings(opened)]), Plot | Table))


def test_a_click_on_a_profile_takes_the_row_to_that_point(linked):
    plot = next(parts(row_profiles(linked(row=3)), Plot))
    point = plot.chart.table.iloc[2]
    moved = linked(row=3, **plot.opens(0, 2).changes)
    assert chosen_row(moved)[point.column] == point.value
    lines = next(parts(row_profiles(moved), Plot)).chart.table
    np.testing.assert_allclose(lines.result[lines.is_current], [point.result] * 4)


def test_trying_the_smallest_change_reaches_the_goal(linked):
    row = TABLE.age[PLANTED].idxmin() + 1
    tried = next(parts(smallest_change(linked(row=row, vary="0-1", reach=70)), Link))
    moved = linked(row=row, **tried.changes)
    assert calibrated_model(moved).probabilities(chosen_row(moved))["no"][0] >= 0.7
    assert "'team'" in next(parts(smallest_change(linked(row=row, vary="3", reach=99)), Notice))


def test_limits_are_set_on_the_page_and_an_impossible_one_is_named(linked, monkeypatch):
    opened = linked()
    app = drawer(opened.runs, monkeypatch)("explain", run=opened.run.id, explain="best")
    app.multiselect[0].set_value(["age"]).run()
    next(each for each in app.number_input if each.label == "At least").set_value(45).run()
    assert pd.to_numeric(app.dataframe[0].value.set_index("column").loc["age"]).min() >= 45
    next(each for each in app.number_input if each.label == "At least").set_value(75).run()
    assert "age" in app.error[0].value and "75" in app.error[0].value and len(app.number_input) == 3


@pytest.mark.parametrize("limits", ['{"0":[1]}', '{"9":[1,2]}', '{"1":["maybe"]}', '{"0":["a",null]}', "[]"])
def test_damaged_limits_are_refused(linked, limits):
    with pytest.raises(BadLink):
        list(parts(best_settings(linked(limits=limits)), Table))
