"""What is said of tables whose truth is known."""

import re
from itertools import cycle

import numpy as np
import pandas as pd
import pytest
from scipy import special

import kwcore
from kwcore import RBF, Additive, InputError, Linear, Polynomial, findings, read_data, train
from kwcore.analysis.findings import discovery
from kwcore.analysis.findings.departures import MISSED, followed
from kwcore.analysis.findings.discovery import discover
from kwcore.analysis.validation.folds import Folding
from tests import planted_pairs
from tests.related_tables import KINDS, related_table
from tests.worded import sentences


def found_in(table, **options):
    return findings(read_data(table, "y"), **options)


def about(found, *columns):
    (place,) = np.flatnonzero([set(own) == set(columns) for own in found.table["columns"]])
    return found.table.iloc[place]


def noise(rows, seed=0):
    random = np.random.default_rng(seed)
    return random, pd.DataFrame(random.normal(size=(rows, 2)).round(2), columns=["idle", "spare"])


def price_rises():
    random, table = noise(2000)
    table["plan"], table["rise"] = random.choice(["basic", "plus"], 2000), random.choice(["no", "yes"], 2000)
    chances = np.where(table.plan == "basic", 0.65, 0.15) + 0.18 * (table.rise == "yes")
    return table.assign(y=np.where(random.random(2000) < chances, "yes", "no"))


def test_a_second_cause_beside_a_strong_category_is_found_at_its_size():
    table = price_rises()
    found = found_in(table)
    assert (
        list(found.table["columns"])
        == [("plan",), ("rise",)]
        == [(each,) for each in found.ranking.column[:2]]
    )
    rates = (table.y == "yes").groupby([table.plan, table.rise]).mean().unstack()
    rise = about(found, "rise")
    assert rise.change == pytest.approx((rates.yes - rates.no).mean(), abs=0.015)
    assert rise.low < 0.18 < rise.high and rise.rows == 2000
    assert "opposite" not in rise.sentence
    scores = kwcore.score(read_data(table, "y"), Additive())
    assert (found.score, found.baseline) == pytest.approx((scores.score["auc"], 0.5))


def test_a_drug_that_goes_to_the_severe_helps_though_the_plain_rates_say_otherwise():
    random, table = noise(2000)
    table["severity"] = random.choice(["mild", "severe"], 2000)
    is_severe = table.severity == "severe"
    table["drug"] = np.where(random.random(2000) < np.where(is_severe, 0.85, 0.15), "given", "withheld")
    table["y"] = 1 * (random.random(2000) < np.where(is_severe, 0.2, 0.7) + 0.18 * (table.drug == "given"))
    drug, plain = about(found_in(table), "drug"), table.y.groupby(table.drug).mean()
    assert "higher where drug is given" in drug.sentence and drug.low < 0.18 < drug.high
    assert re.search(f"opposite.*{plain.given:.0%}.*{plain.withheld:.0%}.*severity", drug.sentence)


def test_a_gap_is_the_finding():
    random, table = noise(1000)
    table["income"] = np.where(random.random(1000) < 0.2, np.nan, random.normal(50, 10, 1000).round())
    table["y"] = 1 * (random.random(1000) < np.where(table.income.isna(), 0.7, 0.1))
    gap, rates = about(found_in(table), "income"), table.y.groupby(table.income.isna()).mean()
    assert "income is empty" in gap.sentence
    assert gap.change == pytest.approx(rates[True] - rates[False], abs=0.03)


@pytest.mark.parametrize("column", ["hour", "start"])
def test_the_peaks_of_a_day_are_named(column):
    random, table = noise(1500)
    start = pd.Series(pd.date_range("2024-03-01", periods=1500, freq="h"))
    table[column] = start.dt.hour if column == "hour" else start.dt.strftime("%Y-%m-%d %H:%M")
    table["y"] = np.where(start.dt.hour.isin([7, 8, 17, 18]), 280, 80) + random.normal(0, 25, 1500).round()
    (peaks,) = found_in(table).table.itertuples()
    assert list(map(int, re.findall(r"\d+", peaks.title))) == [7, 8, 17, 18]
    assert peaks.change == pytest.approx(200, abs=10)


@pytest.mark.parametrize(
    ("truth", "shape", "title"),
    [
        (lambda x: 0.054 * x, "line", "y rises with dose"),
        (lambda x: -np.minimum(x, 30) / 6, "curve", "y falls with dose"),
        (lambda x: 4.0 * (x > 60), "step", r"y steps up where dose goes from (5\d|60) to 6\d"),
        (lambda x: -np.abs(x - 45) / 10, "peak", r"y peaks where dose is [23]\d to [56]\d"),
        (lambda x: (x - 50) ** 2 / 500, "dip", r"y dips where dose is [123]\d to [678]\d"),
    ],
)
def test_the_true_shape_is_told(truth, shape, title):
    random, table = noise(600)
    table["dose"] = random.uniform(0, 100, 600).round(1)
    (line,) = found_in(table.assign(y=truth(table.dose) + random.normal(size=600))).table.itertuples()
    assert line.shape == shape and re.fullmatch(title, line.title)
    if shape == "line":
        assert "step of 10" in line.sentence and line.low < 0.54 < line.high


def test_an_effect_that_falls_steadily_with_another_column_is_told_so():
    random, table = noise(1000)
    table["cement"], table["water"] = random.uniform(100, 500, 1000), random.uniform(130, 240, 1000)
    table["y"] = 20 * table.cement / table.water + random.normal(0, 2, 1000)
    pair = about(found_in(table), "cement", "water")
    assert pair.title == "The effect of cement on y shrinks as water rises"
    assert pair.sentence.startswith("Other things equal")


def test_near_copies_of_a_column_give_one_finding_with_the_whole_effect():
    random, table = noise(800)
    table["metres"] = random.uniform(0, 50, 800)
    table["feet"] = 3.28 * table.metres + random.normal(0, 0.2, 800)
    (line,) = found_in(table.assign(y=table.metres + random.normal(0, 5, 800))).table.itertuples()
    assert "metres" in line.sentence and "feet" in line.sentence
    assert line.change == pytest.approx(10 if line.columns == ("metres",) else 10 / 3.28, rel=0.06)


@pytest.mark.parametrize(("blur", "named"), [(0.02, "first"), (0.25, "cause")])
def test_of_near_copies_the_first_is_named_unless_it_tells_less(blur, named):
    random, table = noise(1000)
    cause = random.normal(size=1000)
    table = table.assign(first=cause + blur * random.normal(size=1000), cause=cause)
    found = found_in(table.assign(y=cause + random.normal(size=1000)))
    assert list(found.table["columns"]) == [(named,)]


def test_a_level_is_given_what_its_pairs_add_in_the_rows_that_it_is_compared_on():
    random, table = noise(4000)
    sizes = random.uniform(size=(4000, 3))
    is_cheap = random.random(4000) < 0.9 - 0.85 * sizes.mean(axis=1) ** 0.5
    table = table.assign(
        a=sizes[:, 0], b=sizes[:, 1], c=sizes[:, 2], make=np.where(is_cheap, "cheap", "dear")
    )
    premium = 10 * sizes.sum(axis=1)
    found = found_in(table.assign(y=premium * ~is_cheap + random.normal(size=4000)))
    make = about(found, "make")
    assert make.low < premium.mean() < make.high and make.high - make.low < 0.5


def test_a_column_that_others_all_but_fix_is_told_by_a_step_that_they_leave_room_for():
    random, table = noise(2000)
    table["meat"], table["shell"] = random.uniform(0, 100, size=(2, 2000))
    table["whole"] = table.meat + table.shell + (water := random.normal(0, 2, 2000))
    found = found_in(table.assign(y=water + 0.1 * table.idle + random.normal(size=2000)))
    whole = about(found, "whole")
    assert whole.low < 1 < whole.high and re.search("step of 1 .*small changes.*(meat|shell)", whole.sentence)
    assert "small changes" not in about(found, "idle").sentence


def test_folds_that_learn_from_a_sample_test_every_row_and_keep_the_size(monkeypatch):
    whole = found_in(table := price_rises())
    for name, rows in (("FULLY_FOLDED_ROWS", 1000), ("_SAMPLED_ROWS", 600), ("_SAMPLED_OF_A_CLASS", 60)):
        monkeypatch.setattr(discovery, name, rows)
    found = discover(read_data(table, "y"), "classification", Folding())
    assert (found.scores.folds, found.scores.rows) == (3, 2000)
    assert [each.change.value for each in found.stated] == pytest.approx(list(whole.table.change))


def test_a_column_that_only_follows_a_cause_is_no_finding():
    random, table = noise(600)
    table["follower"] = table.idle + 0.5 * random.normal(size=600)
    assert list(found_in(table.assign(y=table.idle + random.normal(size=600))).table["columns"]) == [
        ("idle",)
    ]


@pytest.mark.parametrize(("kind", "task"), list(zip(KINDS[1:], cycle(["classes", "classes", "numbers"]))))
def test_related_rows_give_no_finding_but_for_a_true_cause(kind, task):
    assert found_in(related_table(kind, 0, task)).table.empty
    assert found_in(related_table(kind, 0, task, cause=1.5)).table["columns"][0] == ("x0",)


def test_a_column_is_told_for_the_class_that_it_moves_most():
    random, table = noise(900)
    odds = np.column_stack([0 * table.idle, 0 * table.idle, 2 * table.idle])
    table["y"] = np.array(["red", "green", "blue"])[(odds + random.gumbel(size=odds.shape)).argmax(axis=1)]
    found = found_in(table)
    assert list(found.table.title) == ["The rate of blue rises with idle"]
    assert found.metric == "balanced_accuracy" and found.score > found.baseline + 0.1


def test_words_and_their_negation_are_found_in_text_and_in_sparse_rows():
    found = findings(read_data(sentences(800)))
    pairs = [{name.partition(":")[2] for name in own} for own in found.table["columns"] if len(own) == 2]
    assert {"good", "not"} in pairs and found.score > 0.75
    table = findings(planted_pairs.as_libsvm(*planted_pairs.sentences(0, 1000, 1200))).table
    assert {"x1", "x2"} in map(set, table["columns"])


def test_a_target_that_is_a_sum_is_named_in_place_of_findings():
    _, table = noise(300)
    found = found_in(table.assign(y=table.idle + table.spare))
    assert found.table.empty and any("'idle' + 'spare'" in each for each in found.cautions)


def test_what_cannot_be_checked_gets_a_reason():
    _, table = noise(5)
    found = found_in(table.assign(y=[1.5, 2, 3, 4, 7]))
    assert found.table.empty and np.isnan(found.score) and "too few" in found.cautions[0]
    with pytest.raises(InputError, match="target"):
        findings(read_data(table, ""))


def test_a_model_that_lacks_a_finding_is_seen_to():
    data = read_data(price_rises()[:800], "y")
    found = discover(data, "classification", Folding())
    rows = data.take(found.positions)
    hinge, usual = (followed(found, train(data, kernel), rows) for kernel in (Linear(), Additive()))
    assert hinge["rise",] < MISSED < hinge["plan",]
    assert usual["rise",] == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize(("kernel", "has_it"), [(Polynomial(), True), (RBF(), True), (Linear(), False)])
def test_a_model_that_lacks_a_pair_is_seen_to(kernel, has_it):
    random, table = noise(400)
    chances = special.expit(2 * table.idle * table.spare + table.idle)
    data = read_data(table.assign(y=1 * (random.random(400) < chances)), "y")
    found = discover(data, "classification", Folding())
    shares = followed(found, train(data, kernel), data.take(found.positions))
    assert (shares[found.pairs[0].key] > MISSED) == has_it


def test_copies_of_a_row_do_not_narrow_a_range():
    random, table = noise(150)
    table["y"] = table.idle + random.normal(size=150)
    once, four = (about(found_in(pd.concat([table] * times)), "idle") for times in (1, 4))
    assert (four.high - four.low) / four.change == pytest.approx(
        (once.high - once.low) / once.change, rel=0.2
    )
