"""A store, links and files of a released version. They must open in every later one, so never remake them."""

import base64
import json
import shutil
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pytest

from kwcore.formats.source import Source
from kwcore.workspace.config import Config
from kwcore.workspace.intake import is_bundle
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from tests.drawing import drawer

# A results-only link ignores the measure and the sweep's cell in its address, which were not published.
AS_PUBLISHED = {"Effect of each pair": "Weight of each pair", "Weights at C 0.1": "Weights at C 9"}


def strongest_pair(trace):
    """A sentence names a pair only if it holds in the data, but the heatmap shows it in any case."""
    if trace["type"] != "heatmap":
        return ""
    labels = np.array(trace["text"])
    values = np.frombuffer(base64.b64decode(trace["z"]["bdata"]), trace["z"]["dtype"]).reshape(labels.shape)
    return labels.flat[np.nanargmax(np.triu(np.abs(values), 1))]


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
        for name, run_id in expected.get("files", {}).items():
            file = Source(name, (folder / name).read_bytes())
            run = runs.open(
                runs.from_bundle(file)["run"] if is_bundle([file]) else runs.from_files([file]).id
            )
            values = run.model.decision_values(runs.open(run_id).data)[:4]
            assert values == pytest.approx(expected["decision values"][run_id], abs=1e-9)
        draw = drawer(runs, monkeypatch)
        for link, shown in expected["links"].items():
            page, query = link.split("?")
            params = dict(parse_qsl(query))
            if services.links.run_behind(params["run"]) is not None:
                shown = AS_PUBLISHED.get(shown, shown)
            app = draw(page, **params)
            assert not app.error, (link, app.error[0].value)
            texts = [element.value.replace("\\", "") for element in app.markdown]
            figures = [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]
            texts += [figure["layout"]["title"]["text"] for figure in figures]
            texts += [strongest_pair(figure["data"][0]) for figure in figures if page == "weights"]
            assert shown in " ".join(texts), link
