"""Every message and file that the holder of a results-only link can get is searched for the data's cells."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from streamlit.runtime.forward_msg_queue import ForwardMsgQueue
from streamlit.runtime.media_file_manager import MediaFileManager

from kwcore.analysis.search import nested
from kwcore.errors import InputError
from kwcore.export.publication import links
from kwcore.jobs.job import Job, WorkerCrashed
from kwcore.jobs.pool import Pool
from kwcore.jobs.threads import Threads
from kwcore.store.database import NotFound
from kwcore.store.store import Store
from kwcore.workspace import sharing
from kwcore.workspace.config import Config
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from kwcore.workspace.sweeps import start_sweep
from tests.drawing import drawer, offers
from tests.marked import marked_table, marks_in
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


def link_to(runs, run, **params):
    return links.publish(runs, run, links.preview(OpenRun(runs, run, params)).result())


def unreachable(*_, **__):
    raise AssertionError("A published link must need neither its run nor a worker.")


def test_the_holder_is_sent_no_marked_cell_at_any_address(ann, bob, monkeypatch):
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

    link = link_to(ann, run, sweep=sweeping.record.id)
    for kind, name in (
        (Runs, "open"),
        (Store, "run"),
        (Store, "data"),
        (Store, "result"),
        (Pool, "submit"),
        (Threads, "submit"),
    ):
        monkeypatch.setattr(kind, name, unreachable)
    holder = Listener(bob, monkeypatch)
    views = holder.see_every_view((*sharing.PAGES_OF_RESULTS, "share"), run=link)
    assert {"The search", "Grid", "Heatmap"} <= views
    assert not holder.open("data", run=link).error
    assert not holder.open("explain", run=link, explain="file", among="data").error
    assert len(holder.downloads) > 12
    assert holder.marks() == []
    assert not any(run.id.encode() in each for each in (*holder.received, *holder.downloads))

    def charts(**choices):
        app = holder.open("weights", run=link, **choices)
        return [each.proto.spec for each in app.get("plotly_chart")], offers(app).keys()

    unpublished = {"weights": "gone", "measure": "coefficient", "classes": "7", "rows": link, "other": "x"}
    assert charts(**unpublished) == charts() != ([], set())
    bob.require_access({"run": link, **unpublished})


def test_the_owner_previews_publishes_again_and_withdraws(ann, bob, monkeypatch):
    run = trained(ann, ann.from_files([table_file(marked_table())]))
    app, stored = drawer(ann, monkeypatch)("share", run=run.id), ann.services.links

    def press(label):
        next(each for each in app.button if each.label == label).click().run()
        assert not app.exception and not app.error

    press("Make a results-only link")
    previewed = [each.proto.spec for each in app.get("plotly_chart")]
    assert previewed and stored.of_run(run.id) is None
    for page in sharing.PAGES_OF_RESULTS:
        app.session_state["previewed page"] = page
        assert not app.run().error, page
    press("Publish")
    link = stored.of_run(run.id)
    with pytest.MonkeyPatch.context() as patch:
        seen = drawer(bob, patch)("weights", run=link)
    assert [each.proto.spec for each in seen.get("plotly_chart")] == previewed

    ann.annotate(run, "Second try", "")
    assert links.published(bob, link).result().title == ""
    press("Publish again")
    press("Publish")
    assert stored.of_run(run.id) == link
    assert links.published(bob, link).result().title == "Second try"
    with pytest.raises(InputError, match="Only the browser or account"):
        links.publish(bob, run, links.published(bob, link).result())
    press("Withdraw this link")
    with pytest.raises(NotFound):
        bob.require_access({"run": link})


def test_a_workers_crash_is_not_published(ann, monkeypatch):
    run, crashed = trained(ann, ann.from_files([table_file(marked_table())])), Job()
    crashed.fail(WorkerCrashed("It crashed."))
    monkeypatch.setattr(Pool, "submit", lambda *_, **__: crashed)
    with pytest.raises(WorkerCrashed):
        links.preview(OpenRun(ann, run, {})).result()


def test_a_link_of_the_last_release_is_published_on_first_use(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).parents[1] / "store" / "format_2_released" / "store.sqlite", tmp_path)
    with closing(Services(Config(tmp_path, workers=1))) as services:
        holder, stored = Runs(services, "holder"), services.links
        [link] = filter(None, (stored.of_run(entry.id) for entry in services.store.all_entries()))
        assert stored.published_at(link) is None
        draw = drawer(holder, monkeypatch)
        first = draw("interactions", run=link, interactions="stability", measure="effect")
        monkeypatch.setattr(Runs, "open", unreachable)
        for app in (first, draw("weights", run=link)):
            assert app.get("plotly_chart") and not app.error
        assert stored.published_at(link) is not None
