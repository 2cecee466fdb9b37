"""A newer file is scored by a run, or repeats it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from kwcore import InputError, Polynomial, read_data
from kwcore.analysis.validation.costs import STAKES
from kwcore.analysis.validation.folds import Folding
from kwcore.data.checks.shifts import column_shifts
from kwcore.formats.source import Source
from kwcore.workspace import next_links
from kwcore.workspace.runs import Runs
from kwcore.workspace.second_file import DoesNotFit
from tests.drawing import drawer
from tests.months import month, of_leaving, of_spend
from tests.workspace.steps import table_file, trained


@pytest.fixture(scope="module")
def runs(services):
    return Runs(services, "someone with a file a month")


@pytest.fixture(scope="module")
def march(runs):
    return trained(runs, runs.from_files([table_file(of_spend(0), "march.csv")], {"target": "spend"}))


def repeated(runs, file, run, chosen=None):
    runs.training(new := runs.repeat(file, run, chosen)).result()
    return runs.open(new.id)


def answered(attempt, label):
    """What `attempt` gives once each of its questions has the answer that begins so."""
    with pytest.raises(DoesNotFit) as refusal:
        attempt({})
    (question,) = refusal.value.questions
    remedy = next(each for each in question.remedies if each.label.startswith(label))
    return str(refusal.value), attempt(remedy.options)


def texts(page):
    assert not page.error
    return " ".join(each.value for each in (*page.markdown, *page.warning)).replace("\\", "")


def test_a_repeat_has_the_same_reading_steps_features_folds_model_and_costs(runs):
    def saved(table):
        return Source("t.csv", b"Customers, by month;x\n" + table.to_csv(index=False, sep=";").encode())

    def with_extras(table):
        return table.assign(shop=np.arange(len(table)) % 12, tenure=table.tenure.mask(table.index < 9, -1))

    steps = [
        {"step": "rename", "of": "age", "name": "years"},
        {"step": "ratio", "of": ["visits", "years"], "name": "pace"},
        {"step": "keep", "of": "years", "low": 30},
    ]
    options = {"skip_rows": 1, "target": "left", "steps": steps, "drop": ["spend", "shop"]}
    old = runs.from_files([saved(with_extras(month(0, 200)))], options | {"missing": {"tenure": [-1]}})
    recipe = replace(old.recipe, kernel=Polynomial(), folding=Folding(3, "groups", "shop"))
    old = trained(runs, old, replace(recipe, settings=recipe.settings.changed(cost=3)))
    runs.services.store.save_result(old.id, STAKES, stakes := {"miss": 5.0})
    record = old.record()

    later = with_extras(month(1, 200)).rename(columns={"visits": "Visits "}).assign(fresh=month(2, 200).age)
    new = repeated(runs, saved(later[later.columns[::-1]]), old)
    assert (new.recipe, new.data.steps, new.data.target) == (old.recipe, old.data.steps, "left")
    assert set(new.data.features) == set(old.data.features)
    kept = later[later.age >= 30]
    assert new.data.table.pace.to_numpy() == pytest.approx((kept["Visits "] / kept.age).to_numpy())
    assert new.data.table.tenure.isna().sum() == (kept.tenure == -1).sum() > 0
    assert runs.services.store.result(new.id, STAKES) == stakes
    assert next_links.for_repeat({"miss": "7", "row": "3"}, old, new).items() >= {
        ("miss", "7"),
        ("other", old.id),
    }
    assert runs.services.store.run(old.id).record() == record


def test_a_renamed_column_is_named_and_mapped(runs, march):
    table = of_spend(1)
    file = table_file(table.rename(columns={"age": "years"}))
    said, new = answered(lambda chosen: repeated(runs, file, march, chosen), "It is now 'years'")
    assert "no column 'age'" in said and list(new.data.table.age) == list(table.age)
    assert repeated(runs, file, new).data.features == march.data.features

    _, rows = answered(lambda chosen: runs.rows_to_score(file, march, chosen, asks=True), "It is now 'years'")
    assert march.model.predict(rows.data) == pytest.approx(march.model.predict(table))


def test_a_missing_column_can_be_done_without_but_not_the_target(runs, march):
    file = table_file(of_spend(1).drop(columns="tenure"))
    _, new = answered(lambda chosen: runs.repeat(file, march, chosen), "Do without")
    assert new.data.features == ("visits", "age", "plan")
    unanswered = table_file(of_spend(1).drop(columns="spend"))
    with pytest.raises(DoesNotFit, match="no column 'spend'"):
        runs.repeat(unanswered, march, {"drop": ["spend"]})
    assert answered(lambda chosen: runs.rows_to_score(unanswered, march, chosen, asks=True), "Do without")


def test_a_retyped_column_is_named_and_mapped(runs, march):
    table = of_spend(1)
    worded = table_file(table.assign(age=np.where(table.age > 45, "old", "young"), exact=table.age))
    said, new = answered(lambda chosen: runs.repeat(worded, march, chosen), "It is now 'exact'")
    assert "'age' holds 'young', 'old'" in said.replace("'old', 'young'", "'young', 'old'").replace(
        " and '", ", '"
    )
    assert (list(new.data.table.age), set(new.data.features)) == (list(table.age), set(march.data.features))
    _, new = answered(lambda chosen: runs.repeat(worded, march, chosen), "Learn it")
    assert set(new.data.table.age) == {"old", "young"}

    coded = table_file(table.assign(plan=1 + (table.plan == "plus")))
    assert "'plan' holds" in answered(lambda chosen: runs.repeat(coded, march, chosen), "Do without")[0]


def test_explore_names_a_planted_change_and_none_between_two_like_months(runs, march, monkeypatch):
    def compared(table):
        new = repeated(runs, table_file(table, "april.csv"), march)
        return drawer(runs, monkeypatch)("explore", **next_links.for_repeat({}, march, new))

    page = compared(of_spend(1, age=1, plan=0))
    assert "A new finding. Other things equal, ` spend ` rises with ` age `" in texts(page)
    assert "No longer found" in texts(page)
    assert any('"name":"Before"' in chart.proto.spec for chart in page.get("plotly_chart"))
    assert (
        "not clearly changed" in (said := texts(compared(of_spend(2)))) and "No column's effect has" in said
    )


def test_a_scored_file_has_its_shifted_columns_largest_first(runs, march, monkeypatch):
    def scored(table):
        rows = runs.rows_to_score(table_file(table, "april.csv"), march, asks=True)
        return drawer(runs, monkeypatch)("explore", **next_links.for_scoring({"run": march.id}, rows))

    page = scored(of_spend(1, older=1.2, plan=-1))
    assert "does worse" in texts(page) and page.dataframe[0].value["column"][0] == "age"
    assert (
        "neither clearly" in (said := texts(scored(of_spend(2))))
        and "No column's values have shifted" in said
    )


def test_a_column_is_read_under_another_name_and_gives_way_to_it():
    data = read_data(of_leaving(0, 30), "left", rename={"tenure": "age"})
    assert list(data.table) == ["visits", "age (2)", "age", "plan", "left"]
    assert list(data.table.age) == list(of_leaving(0, 30).tenure)
    with pytest.raises(InputError, match="no column 'height' to rename"):
        read_data(of_leaving(0, 30), rename={"height": "age"})


def test_a_shift_among_large_close_numbers_is_told_in_figures_that_differ():
    old = pd.DataFrame({"year": np.linspace(2016.5, 2017.1, 100)})
    (shift,) = column_shifts(old, old + 0.6, ["year"])
    assert "2,016.8" in shift.before and "2,017.4" in shift.after


def test_words_stay_words_in_a_repeat(runs):
    def reviews(seed):
        table = of_leaving(seed, 80)
        return table_file(
            table.assign(said=[f"the {plan} plan, day {row}" for row, plan in enumerate(table.plan)])
        )

    old = trained(runs, runs.from_files([reviews(0)], {"target": "left", "types": {"said": "text"}}))
    assert "said:basic" in repeated(runs, reviews(1), old).model.features
