"""Drawing a page without a browser, with all of its work finished."""

from pathlib import Path

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest, local_script_runner

from pages.parts import downloads, visitor, waiting


def _until_drawn(runner, timeout):
    runner._script_thread.join(timeout)
    assert runner.script_stopped()


def drawer(runs, monkeypatch):
    monkeypatch.setattr(visitor, "runs", lambda: runs)
    # Every AppTest would search all installed packages for components, which takes longer than most pages.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)
    # Its own wait wakes a thousand times a second.
    monkeypatch.setattr(local_script_runner, "require_widgets_deltas", _until_drawn)
    succeeded = waiting.succeeded
    monkeypatch.setattr(waiting, "succeeded", lambda job, doing, *_, **__: succeeded(job, doing, wait_s=60))

    def draw(page, **params):
        app = AppTest.from_file(Path(__file__).parents[1] / "app.py", default_timeout=90)
        app.switch_page(f"pages/{page}.py")
        app.query_params = {name: value for name, value in params.items() if value is not None}
        app.run()
        assert not app.exception
        return app

    return draw


def offers(app):
    """The files that a drawn page offers, by name."""
    offered = app.session_state[downloads.OFFERED]
    return {offer.name: offer for offer in offered.values()}
