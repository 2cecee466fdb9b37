import numpy as np
import pandas as pd
import pytest

import kwcore
from kwcore.analysis.groups.conditions import roundest
from kwcore.analysis.groups.segments import find_segments
from kwcore.analysis.validation.folds import Folding
from kwcore.errors import InputError
from tests.related_tables import related_table


def staff(seed=0, rows=1500):
    """Those on overtime who are 30 or younger leave at 60%, and all others at 10%."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"age": rng.integers(18, 61, rows), "overtime": rng.choice(["no", "yes"], rows)})
    table = table.assign(pay=rng.lognormal(8, 0.4, rows), team=rng.choice(list("abcde"), rows))
    planted = (table.age <= 30) & (table.overtime == "yes")
    return table.assign(left=np.where(rng.random(rows) < 0.1 + 0.5 * planted, "yes", "no")), planted


def test_a_planted_group_is_found_alone_with_the_figures_that_pandas_gives():
    table, planted = staff()
    found = kwcore.segments(kwcore.read_data(table, "left"))
    assert list(found) == ["rule", "columns", "rows", "mean", "share"]
    assert found.rule.tolist() == ["age is 30 or less and overtime is yes"]
    left = table.left == "yes"
    assert found["columns"][0] == ("age", "overtime") and found.rows[0] == planted.sum()
    assert found["mean"][0] == pytest.approx(left[planted].mean())
    assert found.share[0] == pytest.approx(planted[left].mean())


def test_the_check_is_made_on_about_a_third_of_the_group():
    data = kwcore.read_data(staff()[0], "left")
    found = find_segments(data, "yes", True, Folding())
    (group,) = found.groups
    assert 0.2 < group.checked_rows / group.rows < 0.45 and group.checked_mean == pytest.approx(0.6, abs=0.15)
    assert found.members(group, data).sum() == group.rows


def test_a_low_mean_is_found_in_a_stretch_and_in_the_gaps():
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"heat": rng.uniform(0, 100, 2000), "load": rng.normal(size=2000)})
    table.loc[rng.random(2000) < 0.06, "load"] = np.nan
    stretch = table.heat.between(40, 60)
    table["yield"] = 50 - 5 * stretch - 5 * table.load.isna() + rng.normal(size=2000)
    found = kwcore.segments(kwcore.read_data(table, "yield"), "low")
    assert found.rule.tolist() == ["heat is above 40 but at most 60", "load is empty"]
    assert found.share[0] == pytest.approx(table["yield"][stretch].sum() / table["yield"].sum())


def test_a_word_makes_a_group():
    rng = np.random.default_rng(2)
    words = [f"{first}{last}" for first in ("ba", "ko", "mi", "tu") for last in ("len", "rod", "sam", "vik")]
    texts = pd.Series([" ".join(rng.choice(words, 5)) for _ in range(600)])
    is_bad = rng.random(600) < 0.05 + 0.7 * texts.str.contains("korod")
    data = kwcore.read_data(pd.DataFrame({"note": texts, "bad": is_bad}), "bad", types={"note": "text"})
    assert kwcore.segments(data).rule[0] == "note has “korod”"


def test_shuffled_targets_give_no_group_in_95_of_100_tables():
    data, rng, alarms = kwcore.read_data(staff(rows=400)[0], "left"), np.random.default_rng(0), 0
    for _ in range(100):
        data.table["left"] = data.table.left.array[rng.permutation(400)]
        alarms += len(kwcore.segments(data, in_order=False)) > 0
    assert alarms <= 5


def test_a_coin_toss_for_each_patient_gives_no_group():
    alarms = {"apart": 0, "shuffled": 0}
    for seed in range(8):
        rng = np.random.default_rng(seed)
        patients = pd.DataFrame(rng.normal(size=(80, 4)), columns=list("abcd")).assign(
            ill=rng.random(80) < 0.4
        )
        visits = patients.loc[patients.index.repeat(8)].reset_index(names="patient_id")
        visits[list("abcd")] += 0.05 * rng.normal(size=(640, 4))
        data = kwcore.read_data(visits, "ill")
        alarms["apart"] += len(kwcore.segments(data)) > 0
        alarms["shuffled"] += len(kwcore.segments(data, in_order=False)) > 0
    assert alarms["apart"] == 0 and alarms["shuffled"] >= 6


@pytest.mark.parametrize(("kind", "seed"), [("walks", 7), ("trends", 1), ("trends, no date", 2)])
def test_series_that_only_drift_together_give_no_group(kind, seed):
    data = kwcore.read_data(related_table(kind, seed), "y")
    assert kwcore.segments(data).empty and not kwcore.segments(data, in_order=False).empty


def test_a_goal_that_the_target_lacks_is_named_and_few_rows_give_an_empty_table():
    data = kwcore.read_data(staff(rows=40)[0], "left")
    with pytest.raises(InputError, match=r"'gone'.*'no'"):
        kwcore.segments(data, "gone")
    assert kwcore.segments(data).shape == (0, 5)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (27.3, 31.2, 30),
        (0.68, 0.73, 0.7),
        (-0.2, 0.1, 0),
        (1, 2, 1),
        (1463, 1511, 1500),
        (-12.6, -12.4, -12.5),
    ],
)
def test_cuts_are_round(low, high, expected):
    assert roundest(low, high) == expected
