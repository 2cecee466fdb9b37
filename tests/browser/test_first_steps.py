import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from kwcore.store.store import Store
from tests.browser.crowd import crowd
from tests.browser.harness import Server
from tests.processes import wait_until

AWKWARD = ["1", "10", "2", "2024-01", "a*b*c", "$x$", "<b>", "=1+1", "%{z}", ":smile: a -> b", "`気温`", "2"]


def strongest_pair(heatmap):
    row, column = np.unravel_index(
        np.nanargmax(np.abs(np.array(heatmap["z"], dtype=float))), np.shape(heatmap["z"])
    )
    return {heatmap["labels"][row], heatmap["labels"][column]}


def test_a_dropped_file_trains_to_a_heatmap_that_shows_the_planted_pair(server, visit, planted):
    tab = visit(server.url)
    assert strongest_pair(tab.train_on(planted, "Polynomial")) == {"b", "d"}
    tab.page.get_by_text("How this was worked out").click()
    tab.sees("Exact: on 240 rows")
    tab.choose("Classes", "z against x")  # the middle class is too like its neighbours for a clear finding
    tab.sees("turns round with")
    tab.click_cell("heatmap", 3, 1)
    tab.plot("pure")
    assert (tab.params["first"], tab.params["second"]) == ("3", "1")
    assert all(url.startswith((server.url, "data:", "blob:")) for url in tab.requested)


def test_train_alone_gives_findings_curves_and_a_heatmap_that_the_keyboard_opens(server, visit, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).uniform(-2, 2, (300, 4)).round(2), columns=list("abcd"))
    table.assign(y=(3 * table.c**2 + table.b * table.d + table.a / 2).round(1)).to_csv(
        tmp_path / "t.csv", index=False
    )
    tab = visit(server.url)
    tab.page.set_viewport_size({"width": 1366, "height": 768})
    heatmap = tab.train_on(tmp_path / "t.csv")
    assert heatmap["labels"] == list("cbda") and strongest_pair(heatmap) == {"b", "d"}
    card = tab.page.locator(".st-key-finding-1 button")
    card.wait_for()
    tab.settle()
    picture = tab.plot("curves").bounding_box()
    assert picture["y"] + 0.8 * picture["height"] < 768 and tab.page.get_by_test_id("stSidebar").count() == 0

    tab.click_cell("heatmap", *map(heatmap["labels"].index, "bd"))
    tab.plot("surface")
    assert tab.params["open"] == "1-3"
    with tab.page.expect_download() as started:
        tab.page.locator(".st-key-picture-surface button").press("Enter")
    assert started.value.path().read_bytes().startswith(b"\x89PNG")
    tab.page.get_by_role("combobox", name="Beside the heatmap").press("ArrowDown")
    tab.page.keyboard.type("strongest")
    tab.page.keyboard.press("ArrowDown")
    tab.page.keyboard.press("Enter")
    tab.plot("curves")
    card.press("Enter")
    tab.page.locator(".st-key-opened .js-plotly-plot").first.wait_for()
    assert not tab.faults()


def test_changing_c_redraws_in_place_and_a_bad_value_loses_nothing(server, visit):
    tab = visit(server.url)
    before = tab.sample("Planted interactions")
    tab.enter("C", 0.01)
    wait_until(lambda: tab.chart("heatmap")["z"] != before["z"])
    after = tab.chart("heatmap")
    tab.sees("C 1 → 0.01")
    tab.sees(re.compile(r"AUC 0\.9\d+ → 0\.\d+"))
    tab.enter("C", -1)
    tab.sees("give a number above 0")
    assert tab.chart("heatmap") == after
    tab.page.go_back()
    wait_until(lambda: tab.chart("heatmap") == before)
    assert tab.page.get_by_label("C", exact=True).input_value() == "1"


def test_a_fit_that_hangs_can_be_cancelled_or_times_out_and_the_earlier_model_stays(browser, visit, tmp_path):
    with Server(tmp_path, KERNEL_WEIGHTS_TIME_LIMIT="10") as server:
        tab = visit(server.url)
        before = tab.sample("Life expectancy")
        tab.open_settings()
        tab.enter("C", 1e9)
        tab.sees("Shown below is the earlier model")
        tab.press("Cancel")
        tab.sees("Training was cancelled")
        tab.press("Train again")
        tab.sees("Training:")
        server.idle_fits()
        tab.page.reload()
        tab.sees("Stopped at the time limit of 10 s")
        assert str(tab.chart("heatmap")["z"]) == str(before["z"])


def test_an_unclear_file_is_refused_with_a_way_to_choose(server, visit, tmp_path):
    (tmp_path / "unclear.txt").write_text("a\tb\ty\n1,234\t5\tu\n2,345\t7\tv\n3,456\t6\tu\n")
    tab = visit(server.url)
    tab.upload(tmp_path / "unclear.txt")
    tab.sees("may mark decimals or thousands")
    tab.page.get_by_text("Read it another way").click()
    tab.choose("Decimal mark", "Comma")
    tab.sees("has 3 rows and 2 columns")
    tab.choose("Target", "(none)")
    tab.sees("has 3 rows and 3 columns")
    assert not tab.faults()


def test_names_are_shown_as_typed_on_every_page_and_in_the_report(server, visit, tmp_path):
    values = np.random.default_rng(0).normal(size=(150, len(AWKWARD))).round(3)
    label = np.where(values[:, 4] * values[:, 6] > 0, "**yes**", "<i>no")
    pd.DataFrame(values, columns=AWKWARD).assign(label=label).to_csv(tmp_path / "_a_.csv", index=False)
    names, tab = [*AWKWARD[:-1], "2 (2)"], visit(server.url)
    assert tab.train_on(tmp_path / "_a_.csv", "Polynomial")["labels"] == names
    tab.sees("on the rate of")
    said = tab.page.locator(".st-key-findings").inner_text()
    assert "a*b*c" in said and "<b>" in said and ("<i>no" in said or "**yes**" in said)
    assert "_a_.csv" in tab.text()
    tab.go("Train")
    assert tab.chart("threshold")["labels"] == ["**yes**", "<i>no"]
    tab.go("Interactions")
    assert tab.chart("strengths")["labels"] == names
    tab.go("Explain")
    tab.page.get_by_text("Pairs of columns, and single terms").click()
    assert tab.chart("row-pairs")["labels"] == names
    tab.switch("What if")
    labels = tab.page.locator('[class*="st-key-value-"] label')
    expect(labels).to_have_count(len(names))
    assert [label.replace("\u2060", "") for label in labels.all_inner_texts()] == names
    tab.go("Share")
    (tmp_path / "report.html").write_bytes(tab.download("Report"))
    tab.context.set_offline(True)
    tab.requested.clear()
    tab.page.goto((tmp_path / "report.html").as_uri())
    ticks = tab.page.locator(".js-plotly-plot", has_text="of each pair").first.locator(".ytick text")
    assert wait_until(ticks.all_text_contents) == names
    assert all(url.startswith(("file:", "data:", "blob:")) for url in tab.requested)
    lines = """cell => {
        const text = document.createRange();
        text.selectNodeContents(cell);
        return text.getClientRects().length;
    }"""
    assert tab.page.locator("th", has_text="standardised").last.evaluate(lines) == 1


def test_what_if_moves_the_result_and_a_file_is_scored(owner_at, planted):
    tab = owner_at("explain", planted)
    tab.press("Type one in")
    tab.sees("For the row typed in")
    tab.enter("b", 2)
    wait_until(lambda: "edits" in tab.params)
    tab.settle()
    tab.enter("d", 2)
    tab.sees("the model predicts label = z")
    tab.enter("d ✎", -2)
    tab.sees("the model predicts label = x")
    tab.switch("Ranked list")
    tab.upload(planted)
    tab.sees("on these 240 rows")
    assert tab.download("All 240 rows").count(b"\n") == 241


def test_visitors_at_once_each_get_their_own_results(visit, server, tmp_path):
    crowd(visit, server, tmp_path, 2)


def test_folded_settings_apply_and_survive_a_change_of_c(server, owner_at):
    tab = owner_at("explore", "wine")
    tab.open_settings()
    tab.page.get_by_text("More settings").click()
    tab.choose("Class weights", "My own")
    tab.choose("Feature scaling", "From")
    tab.page.get_by_text("More settings").click()
    tab.page.get_by_text("Folds", exact=True).click()
    tab.choose("Make folds", "In order of time")
    tab.enter("C", 3)
    tab.sees("C 3")
    recipe = Store(server.home).run(tab.params["run"]).recipe
    assert (recipe.settings.cost, recipe.settings.scaling, recipe.folding.kind) == (3, "range", "order")
    assert dict(recipe.settings.class_weights) == {"A": 1, "B": 1, "C": 1}
