"""The checks on the Data page: each answer and each Undo leads to a link of its own."""

import json

import numpy as np
import pandas as pd
import pytest

from kwcore.workspace.intake import cells_as_typed
from tests.drawing import drawer
from tests.workspace.conftest import ann, services
from tests.workspace.steps import table_file, trained

__all__ = ["ann", "services"]

RANDOM = np.random.default_rng(0)
AREA = RANDOM.normal(120, 25, 150).round()
TABLE = pd.DataFrame(
    {
        "key": [f"k{row}" for row in range(150)],
        "area": [12_000, *AREA[1:]],
        "age": np.where(np.arange(150) % 10, RANDOM.integers(18, 70, 150), -999),
        "outcome": pd.qcut(AREA + RANDOM.normal(0, 20, 150), 3, ["Low", "Medium", "High"]),
    }
)


@pytest.fixture
def draw(ann, monkeypatch):
    return drawer(ann, monkeypatch)


def test_questions_are_answered_and_acts_undone_and_made_again(ann, draw):
    first = ann.from_files([table_file(TABLE)])
    app = draw("data", run=first.id)

    def press(label):
        next(button for button in app.button if button.label == label).click().run()
        assert not app.exception
        return ann.open(np.ravel(app.query_params["run"])[0]).data

    assert press("Make it a gap").table.area.isna().sum() == 1
    assert press("Undo").table.age.min() == -999
    data = press("Check again")
    assert (data.table.age.isna().sum(), data.table.area.isna().sum(), data.warnings) == (15, 1, ())
    assert cells_as_typed(table_file(TABLE), data).age.astype(int).tolist() == TABLE.age.tolist()
    assert ann.open(first.id).data.table.area.max() == 12_000


def test_the_confusion_matrix_follows_the_targets_scale(ann, draw):
    run = trained(ann, ann.from_files([table_file(TABLE)]))
    charts = [json.loads(chart.proto.spec) for chart in draw("train", run=run.id).get("plotly_chart")]
    matrix = next(chart for chart in charts if chart["data"][0]["type"] == "heatmap")
    assert matrix["layout"]["yaxis"]["ticktext"] == ["Low", "Medium", "High"]
    assert matrix["data"][0]["text"][0][0] > 3 * matrix["data"][0]["text"][0][2]
