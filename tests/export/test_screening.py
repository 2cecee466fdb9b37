import numpy as np
import pandas as pd
import pytest

import kwcore
from kwcore.export.publication.census import Census
from kwcore.export.publication.screening import LEFT_OUT, Screen
from kwcore.export.publication.thin_cells import hidden_cells, hidden_parts
from kwcore.jobs.job import Job
from kwcore.views.parts.evidence import Lines, Series, overall, resting_on
from kwcore.views.parts.section import Html, Table
from kwcore.views.parts.wording import mark

TEAMS = ["Legal"] + ["Design"] * 9 + ["Plant"] * 20 + ["Sales"] * 30
TABLE = pd.DataFrame({"team": TEAMS, "age": np.arange(60.0), "pay": np.random.default_rng(0).normal(size=60)})


def screen_of(table, **options):
    data = kwcore.read_data(table, table.columns[-1], undo="all", **options)
    model = kwcore.train(data)
    return Screen(Census(data, model, model.class_pairs[0]), Job.result)


@pytest.fixture(scope="module")
def screen():
    return screen_of(TABLE)


def test_no_total_less_what_is_shown_is_a_figure_of_a_few_rows():
    random = np.random.default_rng(0)
    for _ in range(200):
        counts = random.geometric(0.05, random.integers(2, 6, 2)) - 1.0
        hidden = hidden_cells(counts, np.zeros(counts.shape, bool))
        assert (counts[~hidden] >= 5).all()
        lines = [*zip(counts, hidden, strict=True), *zip(counts.T, hidden.T, strict=True)]
        for line, own in [*lines, (counts[0], hidden_parts(counts[0]))]:
            assert own.all() or not 0 < line[own].sum() < 5
    assert not hidden_cells(np.full((3, 3), 5.0), np.zeros((3, 3), bool)).any()


def test_a_part_without_evidence_is_left_out(screen):
    plain = f"Higher {mark('age')} goes with more."
    parts = [plain, "The largest is 59.", f"See {mark('Sales')}.", Table(TABLE), Html("<b>59</b>"), object()]
    assert screen(parts) == [plain]


@pytest.mark.parametrize(
    ("sizes", "passes"), [([5, 55], True), ([20, 30], True), ([4], False), ([20, 37], False)]
)
def test_groups_must_be_large_and_so_must_the_rest(screen, sizes, passes):
    assert screen(resting_on(sizes, "A mean of 3.")) == ["A mean of 3." if passes else LEFT_OUT]


def test_a_lone_level_takes_the_next_smallest_with_it(screen):
    means = TABLE.groupby("team").pay.agg(["mean", "size"]).reset_index().rename(columns={"size": "rows"})
    table, note = screen(Lines(means, Table, [("team", "team")]))
    assert (list(table.frame.team), note) == (["Plant", "Sales"], LEFT_OUT)
    assert screen(overall(f"Most in {mark('Legal')}.", Table(means))) == [LEFT_OUT]


def test_a_curve_keeps_the_hidden_levels_as_one_line(screen):
    means = TABLE.groupby("team").pay.agg(effect="mean", rows="size").reset_index(names="value")
    frame = screen(Series(means.assign(column="team"), Table))[0].frame
    assert list(frame.value) == ["Plant", "Sales", "Design + rare"]
    assert (frame.effect.iloc[-1], frame.rows.iloc[-1]) == pytest.approx((TABLE.pay[:10].mean(), 10))


def test_points_are_pooled_to_their_true_means(screen):
    points = TABLE[["age", "pay"]].assign(rows=1)
    frame = screen(Lines(points, Table, [("age", "age")]))[0].frame
    expected = points.groupby(points.age // 5).mean().iloc[1:-1]  # the outer two lie beyond the fifth row
    np.testing.assert_allclose(frame[["age", "pay"]], expected[["age", "pay"]])
    assert set(frame.rows) == {5}


def test_a_class_may_be_named_although_it_is_a_rare_word_too():
    remarks = ["quite positive"] * 3 + ["good film", "bad film", "good play"] * 19
    table = pd.DataFrame(
        {"remark": remarks, "mood": np.where(["bad" in each for each in remarks], "negative", "positive")}
    )
    sentences = [f"Most are {mark('positive')}.", f"Some hold {mark('quite')}."]
    assert screen_of(table, types={"remark": "text"})(overall(sentences)) == [sentences[0], LEFT_OUT]


def test_a_model_of_a_rare_class_shows_nothing():
    table = TABLE.assign(fraud=["yes"] * 3 + ["no"] * 57)
    assert screen_of(table)(overall("AUC is 0.9.")) == [LEFT_OUT]
