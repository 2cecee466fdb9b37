"""A store and links made by a released version. They must open in every later one, so never remake them."""

import json
import shutil
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from kwcore.workspace.config import Config
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from tests.drawing import drawer


@pytest.mark.parametrize("folder", sorted(Path(__file__).parent.glob("format_*")), ids=lambda path: path.name)
def test_a_released_store_and_its_links_open(folder, home, monkeypatch):
    shutil.copytree(folder, home)
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    with closing(Services(Config(home, workers=1))) as services:
        runs = Runs(services, "sample visitor")
        assert set(expected["decision values"]) <= {entry.id for entry in runs.mine()}
        for run_id, values in expected["decision values"].items():
            run = runs.open(run_id)
            assert run.model.decision_values(run.data)[:4] == pytest.approx(values, abs=1e-9)
        draw = drawer(runs, monkeypatch)
        for link, shown in expected["links"].items():
            page, query = link.split("?")
            app = draw(page, **dict(parse_qsl(query)))
            assert not app.error, link
            texts = [element.value.replace("\\", "") for element in app.markdown]
            titles = [
                json.loads(chart.proto.spec)["layout"]["title"]["text"] for chart in app.get("plotly_chart")
            ]
            assert shown in " ".join(texts + titles), link
