"""One threshold on Train, in the list, in files and in a publication; and the scores by group."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import kwcore
from kwcore.analysis.validation.costs import Stakes
from kwcore.cli.main import main
from kwcore.export.publication.screening import Screen
from kwcore.export.workbook import workbook_of
from kwcore.store.model_file import file_of
from kwcore.views.explain.ranked_list import ranked_list
from kwcore.views.parts.section import Beside, Folded, Plot, Table, Waiting
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.predictions import calibrated_model, held_out_scores, run_stakes, scored_rows
from kwcore.views.train.breakdown import scores_by_group
from kwcore.views.train.scores import model_scores
from kwcore.views.train.threshold import one_threshold
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.runs import Runs
from kwcore.workspace.stakes import set_stakes
from tests.drawing import drawer
from tests.workspace.steps import table_file, trained

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame({"a": RANDOM.normal(size=500).round(2), "site": RANDOM.choice(["north", "south"], 500)})
TABLE.loc[:11, "site"] = "island"
NOISE = RANDOM.normal(size=500) * np.where(TABLE.site == "south", 3, 0.3)
LOANS = TABLE.assign(loan=np.where(TABLE.a + NOISE > 0.7, "bad", "good"))
COSTS = {"act": "0", "miss": "5", "alarm": "1"}


def flat(part):
    match part:
        case Waiting():
            part.job.result()
        case str() | Table() | Plot():
            yield part
        case Beside():
            yield from flat([part.left, part.right])
        case Folded():
            yield from flat(part.content)
        case _ if hasattr(part, "__iter__"):
            for each in part:
                yield from flat(each)


def shown(part):
    """The sentences as one text, and each table and chart's numbers by its key."""
    parts = list(flat(part))
    tables = {
        each.key: getattr(each, "chart", None) or each.frame for each in parts if not isinstance(each, str)
    }
    text = unmarked(" ".join(each for each in parts if isinstance(each, str)))
    return text, {key: each if isinstance(each, pd.DataFrame) else each.table for key, each in tables.items()}


@pytest.fixture(scope="module")
def loans(services):
    runs = Runs(services, "a lender")
    opened = OpenRun(runs, trained(runs, runs.from_files([table_file(LOANS)], {"target": "loan"})), {})
    held_out_scores(opened).result()
    return opened


def test_costs_decide_the_matrix_the_list_and_the_model_file_alike(loans):
    opened = replace(loans, params=COSTS)
    scored, is_bad = scored_rows(opened).result(), (LOANS.loan == "bad").to_numpy()
    picked = scored.chances[:, 0] >= 1 / 6
    assert (scored.predictions == "bad").tolist() == picked.tolist()
    text, tables = shown(one_threshold(opened))
    assert tables["threshold"].bad.tolist() == [(picked & is_bad).sum(), (picked & ~is_bad).sum()]
    cost = 5 * (~picked & is_bad).sum() + (picked & ~is_bad).sum()
    assert f"cost {cost} in all" in text and f"{5 * is_bad.sum() - cost} less than acting on none" in text
    assert len(shown(ranked_list(opened))[1]["list"]) == picked.sum()
    saved = kwcore.load(io.BytesIO(file_of(calibrated_model(opened))))
    assert (saved.predict(LOANS) == "bad").tolist() == (saved.probabilities(LOANS).bad >= 1 / 6).tolist()
    assert (saved.predict(LOANS) != loans.model.predict(LOANS)).any()


def test_the_run_keeps_only_its_owners_threshold_for_new_links_models_and_the_command(
    loans, bob, capsys, monkeypatch
):
    own = replace(loans, run=trained(loans.runs, loans.run))
    set_stakes(own, Stakes("bad", capacity=40))
    link = set_stakes(replace(own, runs=bob), Stakes("good", percent=12.5))
    assert run_stakes(replace(own, params=link)) == Stakes("good", percent=12.5)
    assert run_stakes(replace(own, run=trained(own.runs, own.run))) == Stakes("bad", capacity=40)
    monkeypatch.setenv("KERNEL_WEIGHTS_HOME", str(own.services.config.home))
    main(["predict", own.run.id, "--format", "csv"])
    assert (pd.read_csv(io.StringIO(capsys.readouterr().out)).prediction == "bad").sum() == 40


def test_an_impossible_entry_is_named_on_the_page_and_changes_nothing(loans, bob, monkeypatch):
    page = drawer(bob, monkeypatch)("train", run=loans.run.id, **COSTS)
    for label, value, named in (("Cost of a miss", -2.0, "is \\-2"), ("Rows you can act on", 501, "501")):
        next(box for box in page.number_input if box.label == label).set_value(value).run()
        assert named in page.error[0].value.replace("\u2060", "")
        assert "16.7" in " ".join(each.value for each in page.markdown).replace("\u2060", "").replace(
            "\\", ""
        )


def test_the_plain_score_counts_the_rows_at_the_top_of_the_list(loans):
    top = shown(ranked_list(replace(loans, params={"top": "100"})))[1]["list"]
    text = shown(model_scores(loans))[0]
    assert text.startswith("Of the 100 ") and f" {(top.actual == 'bad').sum()} are bad" in text


def test_a_publication_has_the_costs_and_the_groups_but_no_thin_count(loans):
    opened = replace(loans, params=COSTS | {"miss": "2"})
    assert "island" in shown(scores_by_group(opened))[1]["scores-by-group"].site.tolist()
    text, tables = shown(Screen.of(opened)([one_threshold(opened), scores_by_group(opened)]))
    assert "a miss costs 2" in text and "in all" in text and "costs" not in tables
    groups = tables["group-errors"]
    assert "island" not in groups.group.tolist() and groups.rows.sum() == 500 and len(groups) == 2
    assert (groups.rows * groups.error).round().min() >= 5 and "scores-by-group" not in tables


def test_the_worse_group_is_named_by_a_column_that_the_model_does_not_use(ann):
    prices = TABLE.assign(price=[f"${value:.2f}" for value in 50 + 5 * TABLE.a + NOISE])
    run = trained(ann, ann.from_files([table_file(prices)], {"target": "price", "drop": ["site"]}))
    opened = OpenRun(ann, run, {})
    held = held_out_scores(opened).result().held_out
    errors = pd.Series(np.abs(held.predicted - held.targets))
    text, tables = shown(scores_by_group(opened))
    assert "clearly worse where site is south" in text
    assert tables["scores-by-group"].error.tolist() == pytest.approx(
        errors.groupby(TABLE.site).mean().tolist()
    )
    published = shown(Screen.of(opened)(scores_by_group(opened)))[1]["scores-by-group"]
    assert published.error.tolist() == pytest.approx(tables["scores-by-group"].error.tolist(), rel=0.01)
    assert f"typically off by ${errors.mean():.2g}" in shown(model_scores(opened))[0]


def test_the_workbook_names_the_rows_of_its_check_and_does_not_deny_the_chances(loans):
    summary = pd.read_excel(io.BytesIO(workbook_of(loans)), engine="calamine", index_col=0).iloc[:, 0]
    assert "on 500 rows" in summary["Check"]
    assert calibrated_model(loans).calibration and "Chances" not in summary
