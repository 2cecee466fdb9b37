"""Every message and file that the holder of a results-only link can get is searched for the data's cells."""

import pytest
from streamlit.runtime.forward_msg_queue import ForwardMsgQueue
from streamlit.runtime.media_file_manager import MediaFileManager

from kwcore.analysis.search import nested
from kwcore.workspace import sharing
from kwcore.workspace.sweeps import start_sweep
from tests.drawing import drawer, offers
from tests.marked import marked_remarks, marked_table, marks_in
from tests.workspace.steps import table_file, trained


class Listener:
    def __init__(self, runs, monkeypatch):
        self.received, self.downloads = [], []
        self._draw = drawer(runs, monkeypatch)
        for owner, name, keep in (
            (ForwardMsgQueue, "enqueue", lambda message: self.received.append(message.SerializeToString())),
            (MediaFileManager, "add", self.received.append),
        ):
            monkeypatch.setattr(owner, name, overheard(getattr(owner, name), keep))

    def open(self, page, **params):
        app = self._draw(page, **params)
        for offer in offers(app).values():
            content = offer.make()
            self.downloads.append(content.encode() if isinstance(content, str) else content)
        return app

    def see_every_view(self, pages, **params):
        """Gives their names."""
        names = set()
        for page in pages:
            apps = [self.open(page, **params)]
            for tabs in (each for each in apps[0].get("button_group") if each.key == f"link-{page}"):
                names |= set(tabs.options)
                others = set(tabs.format_func.__self__) - {tabs.value}  # the dictionary of its labels
                apps += [self.open(page, **params, **{page: view}) for view in others]
            assert not any(app.error for app in apps)
        return names

    def marks(self):
        return [mark for each in (*self.received, *self.downloads) for mark in marks_in(each)]


def overheard(method, keep):
    def call(self, first, *others, **named):
        keep(first)
        return method(self, first, *others, **named)

    return call


def link_to(runs, run):
    sharing.make_results_link(runs, run)
    return runs.services.links.of_run(run.id)


def test_the_holder_is_sent_no_marked_cell(ann, bob, monkeypatch):
    monkeypatch.setattr(nested, "_MAX_ROUNDS", 1)  # any search will do
    searching = ann.search(ann.from_files([table_file(marked_table())]))
    ann.training(searching).result()
    run = ann.open(searching.id)
    sweeping = start_sweep(ann, run, {"cost": [1, 3]})
    sweeping.job().result()
    with pytest.MonkeyPatch.context() as patch:
        owner = Listener(ann, patch)
        owner.open("data", run=run.id)
        assert owner.marks(), "the search must be able to find them"

    holder, link = Listener(bob, monkeypatch), {"run": link_to(ann, run), "sweep": sweeping.record.id}
    views = holder.see_every_view((*sharing.PAGES_OF_RESULTS, "share"), **link)
    assert {"The search", "Stability"} <= views
    holder.open("data", **link)
    holder.open("explain", **link, explain="file", among="data")
    holder.open("train", **link, rows=link["run"])
    holder.open("interactions", **link, interactions="pair", background=25, seed=4, other=link["run"])
    assert len(holder.downloads) > 15
    assert holder.marks() == []
    assert not any(run.id.encode() in each for each in (*holder.received, *holder.downloads))


def test_nor_a_sentence_of_the_data_or_a_word_that_few_rows_hold(ann, bob, monkeypatch):
    options = {"target": "outcome", "types": {"remark": "text"}}
    run = trained(ann, ann.from_files([table_file(marked_remarks())], options))
    assert marks_in(" ".join(run.model.features)), "the model must hold words to give away"
    holder, link = Listener(bob, monkeypatch), link_to(ann, run)
    holder.open("weights", run=link, weights="words", word="not")
    assert "Words" in holder.see_every_view(("weights", "interactions", "share"), run=link)
    assert holder.marks() == []
