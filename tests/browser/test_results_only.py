from pathlib import Path

from tests.browser.harness import Tab
from tests.marked import marked_table, marks_in
from tests.processes import wait_until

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
        for button in self.page.get_by_test_id("stDownloadButton").locator("button:visible").all():
            with self.page.expect_download() as started:
                button.evaluate("button => button.click()")
            self.received.append(Path(started.value.path()).read_bytes())
            self.downloads += 1

    def see_every_view(self):
        self.take_downloads()
        views = self.page.locator(".st-key-link-" + self.link.split("?")[0].rpartition("/")[2]).locator(
            "button"
        )
        for place in range(1, views.count()):
            views.nth(place).click()
            self.take_downloads()
            assert self.faults() == []

    def marks(self):
        return [mark for each in self.received for mark in marks_in(each)]


def test_the_holder_of_a_results_only_link_is_sent_no_marked_cell(server, browser, tmp_path):
    marked_table().to_csv(tmp_path / "marked.csv", index=False)
    owner = Listener(browser)
    owner.open(server.url)
    owner.train_on(tmp_path / "marked.csv")
    owner.go("Explore")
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
    for page in PAGES:
        holder.go(page.capitalize())
        holder.see_every_view()
    query, run = link.partition("?")[2], holder.params["run"]
    for page, added in (("", ""), ("explain", "&row=2"), ("train", f"&rows={run}")):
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
