from contextlib import closing
from pathlib import Path

from kwcore.workspace import sharing
from kwcore.workspace.config import Config
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from tests.browser.harness import Tab
from tests.marked import marked_remarks, marked_table, marks_in
from tests.processes import wait_until
from tests.workspace.steps import table_file, trained

PAGES = ("train", "weights", "interactions", "explore", "share")


class Listener(Tab):
    """Keeps all that the server sends, apart from Streamlit's own files."""

    def __init__(self, browser):
        super().__init__(browser)
        self.received, self.downloads = [], 0
        self.page.on("websocket", lambda socket: socket.on("framereceived", self.keep))

    def keep(self, frame):
        self.received.append(frame)

    def take_downloads(self):
        self.settle()
        if folded := self.page.locator("details:not([open]) > summary").element_handles():
            for summary in folded:
                summary.evaluate("summary => summary.click()")
            self.settle()
        for button in self.page.get_by_test_id("stDownloadButton").locator("button:visible").all():
            with self.page.expect_download() as started:
                button.evaluate("button => button.click()")
            self.received.append(Path(started.value.path()).read_bytes())
            self.downloads += 1

    def see_every_view(self, page):
        """Gives their names."""
        self.go(page.capitalize())
        views = self.page.locator(f".st-key-link-{page} button")
        for view in views.all() or [None]:
            if view and view.get_attribute("aria-checked") != "true":
                view.click()
            self.take_downloads()
            assert self.faults() == []
        return views.all_inner_texts()

    def marks(self):
        return [mark for each in self.received for mark in marks_in(each)]


def test_the_holder_of_a_results_only_link_is_sent_no_marked_cell(server, browser, tmp_path):
    marked_table().to_csv(tmp_path / "marked.csv", index=False)
    owner = Listener(browser)
    owner.open(server.url)
    owner.train_on(tmp_path / "marked.csv")
    owner.go("Train")
    owner.press("Find the best model")
    owner.sees("See every model that was tried")
    owner.go("Explore")
    owner.switch("Grid")
    owner.enter("Values of C", "1, 3")
    owner.enter("Values of gamma", "0.2")
    owner.settle()
    owner.press("Run the sweep")
    owner.plot("grid")
    owner.settle()
    owner.go("Share")
    owner.press("Make a results-only link")
    link = owner.page.locator(".st-key-results-link code").inner_text()
    assert "/explore?" in link
    assert owner.marks(), "the search must be able to find them"

    holder = Listener(browser)
    holder.open(link)
    holder.plot("grid")
    assert {"The search", "Stability"} <= {view for page in PAGES for view in holder.see_every_view(page)}
    query, run = link.partition("?")[2], holder.params["run"]
    for page, added in (("", ""), ("explain", "&explain=file&among=data"), ("train", f"&rows={run}")):
        holder.open(f"{server.url}/{page}?{query}{added}")
        holder.take_downloads()
    holder.open(f"{server.url}/interactions?{query}&interactions=pair&background=25&seed=4&other={run}")
    holder.take_downloads()
    assert holder.downloads > 15
    assert holder.marks() == []
    assert not any(owner.params["run"].encode() in bytes(each) for each in holder.received)

    owner.press("Withdraw this link")
    wait_until(lambda: "Make a results-only link" in owner.text())
    holder.page.reload()
    holder.sees("deleted or withdrawn")
    for tab in (owner, holder):
        tab.close()


def test_nor_a_sentence_of_the_data_or_a_word_that_few_rows_hold(server, browser):
    with closing(Services(Config(server.home, workers=1))) as services:
        runs = Runs(services, "owner")
        options = {"target": "outcome", "types": {"remark": "text"}}
        run = trained(runs, runs.from_files([table_file(marked_remarks())], options))
        sharing.make_results_link(runs, run)
        link_id = services.links.of_run(run.id)
    assert marks_in(" ".join(run.model.features)), "the model must hold words to give away"

    holder = Listener(browser)
    holder.open(f"{server.url}/weights?run={link_id}&weights=words&word=not")
    holder.take_downloads()
    holder.open(f"{server.url}/weights?run={link_id}")
    pages = ("weights", "interactions", "share")
    assert "Words" in {view for page in pages for view in holder.see_every_view(page)}
    assert holder.marks() == []
    holder.close()
