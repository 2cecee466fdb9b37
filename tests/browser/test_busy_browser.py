"""Nothing is lost or replaced when the browser is slow, far away, or quicker than the server."""

import hashlib
import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from kwcore.store.searches import SEARCH, search_from
from kwcore.store.store import Store
from pages.parts.downloads import PIECE_BYTES
from tests.browser.harness import CENTRE
from tests.processes import wait_until

ROW_PIXELS = 33
MOST_OF_THE_MODELS = 30


def test_a_search_that_ends_in_a_busy_browser_keeps_its_model(server, visit, tmp_path):
    points = pd.DataFrame(np.random.default_rng(0).uniform(-3, 3, (60, 2)).round(3), columns=["a", "b"])
    points.assign(wave=np.sin(2 * points.a).round(3)).to_csv(tmp_path / "wave.csv", index=False)
    tab, store = visit(server.url), Store(server.home)
    tab.upload(tmp_path / "wave.csv")
    tab.open_settings()
    first = store.run(tab.params["run"]).recipe
    tab.press("Find the best model")
    tab.sees("Finding the best model")
    tab.sees("More settings")
    searched = tab.params["run"]
    runs = {entry.id for entry in store.all_entries()}
    # The throttle keeps a core busy, which would starve the workers for the whole search.
    wait_until(lambda: len(search_from(store.result(searched, SEARCH)).outcomes()) >= MOST_OF_THE_MODELS)
    with tab.slowed(6):
        tab.delay_requests(300)
        tab.sees("the choice is")
        tab.settle()
    recipe = store.run(searched).recipe
    assert (recipe.kernel, recipe.settings) == search_from(store.result(searched, SEARCH)).chosen
    assert recipe != first, "the sidebar must have had old values to send"
    assert (tab.params["run"], {entry.id for entry in store.all_entries()}) == (searched, runs)

    tab.enter("C", 7)
    tab.sees("C 7")
    assert store.run(tab.params["run"]).recipe.kernel == recipe.kernel
    assert len(store.all_entries()) == len(runs) + 1


def test_downloads_arrive_beside_waiting_tabs_or_the_page_says_why_not(server, owner_at):
    tab = owner_at("share", "gapminder")
    trained = tab.params["run"]
    tab.page.get_by_text("For programs").click()
    tab.sees("Python function")
    with tab.another(f"{server.url}/explore?run={trained}") as first:
        first.open_settings()
        first.choose("Kernel", "Linear")
        first.enter("C", 1e12)
        first.sees("Training:")
        server.idle_fits()
        with tab.another(first.link) as second, tab.another(first.link) as third:
            second.sees("Training:")
            third.sees("Training:")
            tab.page.bring_to_front()
            tab.delay_requests(300)
            arrived = []
            tab.page.on("download", lambda download: arrived.append(download))
            labels = [
                "Slides",
                "Results report",
                "All weights",
                "Bundle",
                "LIBSVM files",
                "The sample",
                "Python function",
            ]
            for label in labels:
                tab.press(label)
            wait_until(lambda: tab.text() and len(arrived) == len(labels), 120)
        first.press("Cancel")
        first.sees("Training was cancelled")

    files = {each.suggested_filename: each.path().read_bytes() for each in arrived}
    store = Store(server.home)
    run = store.run(trained)
    assert files.keys() == {
        "summary.pptx", "results.html", "weights.csv", "run.kwrun", "libsvm.zip", "formula.py",
        run.main_file.name,
    }  # fmt: skip
    assert hashlib.sha256(files[run.main_file.name]).hexdigest() == run.main_file.blob
    assert len(files["results.html"]) > PIECE_BYTES and files["results.html"].decode().count("</html>") == 1
    assert len(pd.read_csv(io.BytesIO(files["weights.csv"]))) > len(run.model.features)

    store.delete([trained])
    tab.press("All weights")
    expect(tab.page.locator(".download-notices [role=alert]")).to_contain_text("This link leads to no run")
    assert len(arrived) == len(labels)


def test_columns_unticked_in_quick_succession_all_hold_in_place(server, visit, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 30)).round(2)).add_prefix("c")
    table.assign(label=table.c0 > 0).to_csv(tmp_path / "wide.csv", index=False)
    tab = visit(server.url)
    tab.upload(tmp_path / "wide.csv")
    tab.sees("40 rows and 30 columns")
    tab.settle()
    scroller = tab.page.locator("[class*=st-key-columns] .dvn-scroller")
    scroller.evaluate(CENTRE)
    scroller.evaluate(f"scroller => {{ scroller.scrollTop = {15 * ROW_PIXELS} }}")
    tab.settle()
    tab.delay_requests(300)
    box = scroller.bounding_box()

    def click_use(row):
        x, y = box["x"] + 30, box["y"] + (row + 1.5) * ROW_PIXELS
        tab.page.mouse.move(x - 1, y)
        tab.page.mouse.click(x, y, delay=50)
        tab.page.wait_for_timeout(600)

    def left_out():
        return Store(server.home).run(tab.params["run"]).options.get("drop")

    for row in (1, 2, 3):
        click_use(row)
    wait_until(lambda: left_out() == ["c16", "c17", "c18"])
    tab.sees("40 rows and 27 columns")
    tab.settle()
    assert (scroller.evaluate("scroller => scroller.scrollTop"), scroller.bounding_box()) == (
        15 * ROW_PIXELS,
        box,
    )

    click_use(2)
    click_use(4)
    click_use(4)
    click_use(5)
    wait_until(lambda: left_out() == ["c16", "c18", "c20"])
