import numpy as np
import pytest
from sklearn.metrics import r2_score

from kwcore import Additive, read_data, train
from kwcore.analysis.changes.curves import both_curves
from kwcore.analysis.changes.effects import effect_changes
from kwcore.analysis.changes.score import score_change
from kwcore.analysis.validation.folds import Folding
from kwcore.analysis.validation.held_out import HeldOut
from tests.months import of_leaving, of_spend

KINDS = {"spend": (of_spend, None), "left": (of_leaving, ("no", "yes"))}


def changed(old, new, target="spend", pairs=()):
    tables = (read_data(table, target) for table in (old, new))
    found = effect_changes(*tables, KINDS[target][1], Folding(), pairs)
    assert len(found.tested) >= 4
    return found.changed


@pytest.mark.parametrize("target", KINDS)
def test_a_planted_change_is_named_and_not_the_column_that_goes_with_it(target):
    make = KINDS[target][0]
    assert changed(make(0, 800), make(1, 800, age=0.8), target) == (("age",),)
    assert changed(make(2, 800, plan=1.5), make(3, 800, plan=-0.5), target) == (("plan",),)


@pytest.mark.parametrize("target", KINDS)
def test_two_random_parts_of_one_table_show_none(target):
    for seed in range(3):
        table = KINDS[target][0](seed, 700, age=0.5)
        assert changed(table[:450], table[450:], target, [("age", "plan")]) == ()


def test_other_customers_or_a_rise_everywhere_are_no_change_of_a_curve():
    old, new = of_spend(0, 800, age=1), of_spend(1, 800, age=1, older=0.8)
    for spend in (new.spend, new.spend + 30, new.spend * 1.3):
        assert changed(old, new.assign(spend=spend)) == ()


def test_a_pair_that_came_is_named_as_a_pair():
    new = of_spend(1, 800)
    new["spend"] += 1.5 * (new.visits - 20) * np.where(new.plan == "plus", 1, -1)
    assert changed(of_spend(0, 800), new, pairs=[("plan", "visits")]) == (("plan", "visits"),)


def test_the_repeated_rows_of_one_customer_count_once():
    def visits(seed):
        customers = of_spend(seed, 100).assign(customer_id=[f"c{seed}-{row}" for row in range(100)])
        rows = customers.loc[customers.index.repeat(8)].reset_index(drop=True)
        return rows.assign(spend=rows.spend + np.random.default_rng(seed).normal(size=800))

    assert [changed(visits(seed), visits(seed + 10)) for seed in range(2)] == [()] * 2


def test_the_curves_give_the_planted_slopes_on_common_values():
    tables = of_spend(0, 800, age=-0.5), of_spend(1, 800, age=1, older=0.5)
    curves = both_curves(*(train(read_data(each, "spend"), Additive()) for each in tables), None, ["age"])
    step, ages = curves.step("age"), curves.lines.value[curves.lines.column == "age"]
    assert np.divide([step.before, step.now], step.end - step.start) == pytest.approx([-0.5, 1], abs=0.15)
    assert (
        max(each.age.min() for each in tables) <= ages.min() < ages.max() <= min(e.age.max() for e in tables)
    )
    assert curves.step("plan")[2:] == pytest.approx([10, 10], abs=1.5)


def test_a_score_changes_only_beyond_its_noise():
    def held_out(seed, noise, folds):
        truth, errors = np.random.default_rng(seed).normal(size=(2, 300))
        rows = np.arange(300)
        return HeldOut(rows, rows % folds, truth + noise * errors, truth, truth[:, None], 0)

    assert [
        score_change(held_out(seed, 0.5, 5), held_out(seed + 50, 0.5, 1)).direction for seed in range(8)
    ] == [0] * 8
    worse = score_change(held_out(0, 0.5, 5), later := held_out(1, 1.2, 1))
    assert (worse.direction, worse.after) == (-1, pytest.approx(r2_score(later.targets, later.predicted)))
