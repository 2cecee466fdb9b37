"""The ranked list and one row's explanation, on Explain and from `kernel-weights predict`."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

import kwcore
from kwcore.cli.main import main
from kwcore.views.explain.ranked_list import ranked_list, row_list
from kwcore.views.explain.row import one_row
from kwcore.views.explain.summary import many_rows
from kwcore.views.parts.section import Answer, Caution, Folded, Notice, Plot, Table, Waiting
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.predictions import calibrated_model, held_out_scores
from kwcore.views.shared.rows import column_spans
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.runs import Runs
from tests.reference import mixed_table
from tests.workspace.steps import polynomial, table_file, trained

TABLE = mixed_table(rows=100).round(2)
TABLE.insert(0, "customer id", [f"{number:05}" for number in range(100)])
TABLE = TABLE.assign(senior=np.arange(100) % 2, age=TABLE.age.mask(TABLE.index == 7))


def parts(section):
    for part in section:
        if isinstance(part, Waiting):
            part.job.result()
        elif isinstance(part, str | Table | Plot):
            yield part
        elif hasattr(part, "__iter__") and not isinstance(part, Folded):
            yield from parts(part)


def shown(section, runs, run, **params):
    opened = OpenRun(runs, run, params)
    held_out_scores(opened).result()
    found = {}
    for part in parts(section(opened)):
        found.setdefault(type(part), []).append(part)
    return found


def ranked(runs, run, **params):
    return shown(ranked_list, runs, run, explain="file", **params)[Table][0].frame


@pytest.fixture(scope="module")
def churn(services):
    runs = Runs(services, "analyst")
    return runs, trained(runs, polynomial(runs, runs.from_files([table_file(TABLE)], {"target": "y"})))


@pytest.fixture
def predict(services, capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("KERNEL_WEIGHTS_HOME", str(services.store.database.path.parent))
    monkeypatch.chdir(tmp_path)

    def predict(line, status=0):
        assert main(["predict", *line.split()]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return predict


def test_the_list_ranks_held_out_chances_and_gives_the_final_models_reasons(churn):
    table, data = ranked(*churn, top="10", where="y", goal="1", **{"is": "no"}), churn[1].data
    assert list(table)[:6] == ["customer id", "row", "chance: yes", "prediction", "actual", "reason 1"]
    assert len(table) == 10 and set(table.actual) == {"no"} and table["chance: yes"].is_monotonic_decreasing
    assert table["customer id"].tolist() == TABLE["customer id"][table.row - 1].tolist()
    unseen = pd.Series("", TABLE.index)
    for seen, rows in StratifiedKFold(5, shuffle=True, random_state=0).split(TABLE, TABLE.y):
        unseen[rows] = kwcore.train(data.take(seen)).predict(data.take(rows))
    every = ranked(*churn).set_index("row").sort_index()
    assert every.prediction.tolist() == unseen.tolist() != churn[1].model.predict(data).tolist()
    first = kwcore.reasons(churn[1].model, TABLE.iloc[table.row - 1], TABLE, count=1)
    for words, reason in zip(table["reason 1"], first.itertuples(), strict=True):
        assert words.startswith(f"{reason.column} is ") and ("raises" in words) == (reason.push > 0)


def test_the_list_narrows_to_a_range_or_to_nothing_and_turns_to_the_other_class(churn):
    assert sorted(ranked(*churn, where="size", **{"from": "55"}).row - 1) == list(
        TABLE.index[TABLE["size"] >= 55]
    )
    assert Notice in shown(ranked_list, *churn, explain="file", where="size", to="-1")
    assert ranked(*churn, goal="0").row.tolist() == ranked(*churn, goal="1").row.tolist()[::-1]


def test_a_second_file_is_ranked_by_the_final_model_and_a_wrong_one_is_refused(churn):
    (runs, run), new = churn, mixed_table(seed=1, rows=30).drop(columns="y").assign(senior=1)
    rows = runs.rows_to_score(table_file(new), run).id
    expected = kwcore.train(run.data, probability=True).probabilities(new).yes.sort_values(ascending=False)
    table = ranked(runs, run, rows=rows, goal="1")
    np.testing.assert_allclose(table["chance: yes"], expected)
    answer = shown(one_row, runs, run, rows=rows, among="file", goal="1", row=str(table.row[15]))[Answer][0]
    assert f"{expected.iloc[15]:.0%}" in answer and "of table.csv" in unmarked(answer)
    with pytest.raises(kwcore.InputError, match="lacks 'age'"):
        runs.rows_to_score(table_file(new.drop(columns="age")), run)


def test_one_row_names_its_own_values_marks_gaps_and_adds_up(churn):
    found = shown(one_row, *churn, row="8", goal="1", edits='{"0":-500}')
    outside, filled = map(unmarked, found[Caution])
    assert outside.startswith("size is -500, but the model has seen only") and "has no age" in filled
    steps = found[Plot][0].chart.table
    assert {f"colour = {TABLE.colour[7]}", "age (empty)", "size = -500"} <= set(steps.step)
    row, model = TABLE[7:8].assign(size=-500), calibrated_model(OpenRun(*churn, {}))
    assert steps["Shapley value"][:-1].sum() == pytest.approx(model.decision_values(row)[0])
    assert steps["chance so far"].iloc[-1] == pytest.approx(model.probabilities(row).yes[7], abs=1e-6)
    spans = column_spans(OpenRun(*churn, {}), model.schema.inputs)
    assert {name for name, span in spans.items() if span.is_binary} == {"senior"}


def test_the_download_of_many_rows_numbers_them_and_adds_up(churn):
    table = shown(many_rows, *churn)[Plot][0].chart.table
    np.testing.assert_allclose(table.iloc[:, 1:-1].sum(axis=1), table.result)
    np.testing.assert_allclose(table.result, churn[1].model.decision_values(TABLE.iloc[table.row - 1]))


def test_a_prediction_that_is_not_the_likeliest_class_says_why(ann):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=200)})
    table["y"] = np.where(table.x + random.normal(size=200) > 2, "rare", "usual")
    run = trained(ann, polynomial(ann, ann.from_files([table_file(table)], {"target": "y"})))
    doubtful, clear = (
        unmarked(shown(one_row, ann, run, edits=json.dumps({0: x}))[Answer][0]) for x in (1, -1)
    )
    assert "predicts rare, though its chance is only" in doubtful and "balanced" in doubtful
    assert "predicts usual" in clear and "balanced" not in clear


def test_with_many_classes_mistakes_go_by_the_prediction(ann):
    run = trained(ann, ann.from_files([table_file(TABLE)], {"target": "colour"}))
    table = shown(lambda opened: row_list(opened, "mistakes"), ann, run, row="3")[Table][0]
    wrong = table.frame.prediction != table.frame.actual
    assert wrong.is_monotonic_decreasing and 0 < wrong.sum() < 100
    assert table.frame.row[table.picked].tolist() == [3]


def test_a_quantity_is_ranked_from_either_end_with_its_range(ann):
    run = ann.from_files([table_file(TABLE)], {"target": "size"})
    table = ranked(ann, trained(ann, run, replace(run.recipe, kernel=kwcore.RBF())), goal="0", top="5")
    assert table.prediction.is_monotonic_increasing
    assert table.prediction.between(table["range from"], table["range to"]).all()


def test_the_command_gives_the_pages_list_for_a_saved_run(churn, predict):
    printed = predict(f"{churn[1].id} --top 10 --goal YES --where y=no")
    expected = ranked(*churn, top="10", where="y", goal="1", **{"is": "no"})
    assert printed == expected.to_csv(index=False)
    assert (
        len(json.loads(predict(f"{churn[1].id} --top 99 --where size=55.. --format json"))["rows"])
        == (TABLE["size"] >= 55).sum()
    )
    for line, cause in {
        "nowhere": "neither a model file nor a run",
        f"{churn[1].id} --goal yes": "add --top",
        f"{churn[1].id} --top 5 --where y=maybe": "No row has y=maybe",
        f"{churn[1].id} --top 5 --where z=1": "no column 'z'",
    }.items():
        assert cause in predict(line, status=2)


def test_the_command_adds_columns_to_a_file_for_a_saved_model(churn, predict):
    model = kwcore.train(churn[1].data, probability=True)
    kwcore.save(model, "churn.kwmodel")
    TABLE.to_csv("rows.csv", index=False)
    table = pd.read_csv(io.StringIO(predict("churn.kwmodel rows.csv")), dtype={"customer id": str})
    assert table[list(TABLE)].equals(TABLE.astype({"senior": table.senior.dtype}))
    np.testing.assert_allclose(table[["chance: no", "chance: yes"]], model.probabilities(TABLE))
    assert predict("churn.kwmodel rows.csv --top 3").count("raises it") >= 3
    assert "no rows to predict" in predict("churn.kwmodel", status=2)


def test_a_level_that_the_model_does_not_know_is_quoted_as_the_row_has_it(churn, predict):
    (runs, run), new = churn, TABLE[:3].assign(colour=["red", "mauve", None])
    link = {"rows": runs.rows_to_score(table_file(new), run).id, "among": "file"}
    listed = ranked(runs, run, **link).set_index("row").filter(like="reason")
    new.to_csv("new.csv", index=False)
    for said in (listed.to_csv(), predict(f"{run.id} new.csv --top 3")):
        assert said.count("colour is mauve") == said.count("colour is empty") == 1
    found = shown(one_row, runs, run, row="2", **link)
    assert "colour = mauve" in set(found[Plot][0].chart.table.step)
    assert [unmarked(each) for each in found[Caution] if "colour" in each] == [
        "The model does not know mauve in colour, and takes it as a gap."
    ]
