"""The link's way from its owner to its holder. `test_what_is_sent` goes through every view of it."""

from tests.marked import marked_table, marks_in
from tests.processes import wait_until


def listened_to(tab):
    frames = []
    tab.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    return frames


def test_a_results_only_link_is_made_opened_without_rows_and_withdrawn(server, visit, tmp_path):
    marked_table().to_csv(tmp_path / "marked.csv", index=False)
    to_owner, to_holder = listened_to(owner := visit()), listened_to(holder := visit())
    owner.open(server.url)
    owner.train_on(tmp_path / "marked.csv")
    owner.go("Share")
    owner.press("Make a results-only link")
    link = owner.page.locator(".st-key-results-link code").inner_text()
    assert "/weights?" in link
    assert marks_in(b"".join(to_owner)), "the search must be able to find them"

    holder.open(link)
    holder.plot("heatmap")
    holder.settle()
    sent = b"".join([*to_holder, holder.download("These numbers")])
    assert marks_in(sent) == []
    assert owner.params["run"].encode() not in sent

    owner.press("Withdraw this link")
    wait_until(lambda: "Make a results-only link" in owner.text())
    holder.page.reload()
    holder.sees("deleted or withdrawn")
