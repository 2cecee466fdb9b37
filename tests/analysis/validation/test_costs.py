"""The threshold from costs, and scores by group."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import recall_score, roc_auc_score

from kwcore import InputError, read_data
from kwcore.analysis.validation.breakdown import Judged
from kwcore.analysis.validation.checked_rows import CheckedRows
from kwcore.analysis.validation.costs import Stakes, cheapest_threshold, threshold_for
from kwcore.analysis.validation.row_groups import RowGroups, columns_to_group_by, row_groups
from kwcore.model.threshold import Threshold
from kwcore.svm.calibration import Calibration

RANDOM = np.random.default_rng(0)
CHANCES = RANDOM.beta(1, 2, 4000)
HITS = RANDOM.random(4000) < CHANCES
CHECKED = CheckedRows(np.arange(4000), 1.0 * HITS, 1.0 * (CHANCES > 0.5), np.c_[1 - CHANCES, CHANCES], True)


def groups_of(codes):
    return RowGroups("site", "levels", tuple(map(str, range(codes.max() + 1))), codes)


def with_errors(errors, units=None):
    return Judged(CheckedRows(np.arange(len(errors)), np.zeros(len(errors)), errors, None, True), None, units)


def test_true_chances_give_the_ratio_of_the_costs_and_false_ones_are_corrected():
    assert cheapest_threshold(CHANCES, HITS, 5, 1) == pytest.approx(1 / 6)
    assert cheapest_threshold(CHANCES**3, HITS, 5, 1) ** (1 / 3) == pytest.approx(1 / 6, abs=0.05)


def test_a_number_of_rows_picks_that_many_unless_costs_call_for_fewer():
    def picked(row_count=4000, **stakes):
        return CHECKED.at(threshold_for(Stakes("yes", **stakes), 1, CHECKED, row_count)).predicted.sum()

    assert [picked(capacity=200), picked(8000, capacity=200), picked(capacity=4000)] == [200, 100, 4000]
    assert picked(capacity=200, miss=5, alarm=1) == 200
    assert picked(capacity=200, miss=1, alarm=19) == np.count_nonzero(CHANCES >= 0.95) < 200


@pytest.mark.parametrize(
    ("stakes", "named"),
    [
        ({"miss": -5}, "miss is -5"),
        ({"alarm": 0}, "false alarm is 0"),
        ({"miss": np.nan}, "miss is nan"),
        ({"miss": 1e9, "alarm": 1}, "same unit"),
        ({"capacity": 0}, "rows to act on is 0"),
        ({"percent": 100}, "threshold is 100%"),
    ],
)
def test_impossible_stakes_are_named(stakes, named):
    with pytest.raises(InputError, match=named):
        Stakes("yes", **stakes)


@pytest.mark.parametrize("goal", [0, 1])
def test_the_cut_on_the_decision_value_gives_the_thresholds_classes(goal):
    curve, values = Calibration(np.array([2.0]), np.array([-0.4])), np.linspace(-3, 3, 101)
    threshold = Threshold(goal, 0.2)
    outcomes = threshold.outcomes(curve.chances(values[:, None], (0, 1)))
    assert outcomes.tolist() == (values > threshold.cut(curve)).tolist()


def test_a_groups_figures_equal_those_of_scikit_learn_and_scipy():
    codes = np.arange(4000) % 3
    line, own = Judged(CHECKED, 1, None).table(groups_of(codes)).iloc[2], codes == 2
    assert line.missed == pytest.approx(1 - recall_score(HITS[own], CHANCES[own] > 0.5))
    assert line["false alarms"] == pytest.approx(1 - recall_score(~HITS[own], CHANCES[own] <= 0.5))
    assert line.auc == pytest.approx(roc_auc_score(HITS[own], CHANCES[own]))
    wilson = stats.binomtest(HITS[own].sum(), own.sum()).proportion_ci(method="wilson")
    assert line[["actual low", "actual high"]].tolist() == pytest.approx(list(wilson))
    line = with_errors(CHANCES).table(groups_of(codes)).iloc[2]
    student = stats.ttest_1samp(CHANCES[own], 0).confidence_interval()
    assert line[["error low", "error high"]].tolist() == pytest.approx(list(student))


def test_a_planted_group_is_named_with_its_bias():
    codes = np.arange(1000) % 10
    worse = with_errors(np.random.default_rng(0).normal(size=1000) + 1.5 * (codes == 3)).worse(
        groups_of(codes), 100
    )
    assert (worse.group, worse.rows, worse.bias) == ("3", 100, pytest.approx(1.5, abs=0.3))
    picked = np.where(np.arange(4000) % 4 == 1, CHANCES > 0.3, CHANCES > 0.5)
    rows = CheckedRows(CHECKED.positions, CHECKED.actual, 1.0 * picked, CHECKED.chances, True)
    false_alarms, missed = Judged(rows, 1, None).unequal(groups_of(np.arange(4000) % 4))
    assert false_alarms.groups[0] == missed.groups[1] == "1"


@pytest.mark.parametrize("visits", [1, 10])
def test_noise_seldom_gets_a_group_named_also_where_rows_belong_together(visits):
    random, named, units = np.random.default_rng(0), 0, np.arange(600) // visits
    for _ in range(100):
        judged = with_errors(random.standard_t(5, size=600)[units], units)
        named += judged.worse(groups_of(random.integers(6, size=600)[units]), 6) is not None
    assert named <= 5


def test_dates_become_periods_and_numbers_round_ranges():
    days = pd.date_range("2023-12-01", periods=400)
    table = pd.DataFrame(
        {"when": days.strftime("%d/%m/%Y"), "size": np.r_[np.nan, 1001:1400], "y": CHANCES[:400]}
    )
    data = read_data(pd.concat([table] * 2, ignore_index=True), "y")
    when, size = (row_groups(data, column) for column in columns_to_group_by(data)[:2])
    assert (when.period, when.names[:2], np.bincount(when.codes)[2]) == (
        "month",
        ("Dec 2023", "Jan 2024"),
        58,
    )
    assert size.names[0] == "1080 or less" and size.names[-2:] == ("over 1320", "(empty)")
    assert np.bincount(size.codes)[[0, -1]].tolist() == [160, 2]


def test_a_bad_month_is_named_although_the_folds_keep_stretches_of_time_together():
    days = np.arange(1200) // 4
    months = replace(groups_of(days // 30), kind="periods", days=days)
    judged = with_errors(
        np.random.default_rng(0).normal(size=1200) * np.where(days // 30 == 4, 3, 1), days // 30
    )
    assert replace(judged, units_are_time=True).by(months).worse(months, 100).group == "4"
    assert judged.by(months).worse(months, 100) is None
