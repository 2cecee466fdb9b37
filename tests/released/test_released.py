"""What release 0.1 offered gives the same results today. More keys and columns are allowed.

The results of folds in order are those of today, since they no longer train on the future.
"""

import json
import shutil
from contextlib import chdir, closing
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from kwcore.workspace.config import Config
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from tests.drawing import drawer
from tests.released import program

EXPECTED = json.loads(Path(__file__).with_name("results.json").read_text())
RUN, SWEEP = "run=dd078c5bba7443b4eb3527742588c33d", "sweep=3a2eda004f213c7803e5706931656597"
# The views and choices that the links in the sample store leave out.
LINKS = [
    "weights?weights=heatmap&measure=coefficient&cut=auto&show=60&third=none",
    "weights?weights=terms&feature=1&degree=all",
    "weights?weights=check&classes=0-1",
    "interactions?interactions=strengths&background=400",
    "interactions?interactions=own",
    "explain?explain=row&row=typed&order=mistakes",
    "explain?explain=summary&background=25",
    "explain?explain=file&rows=c93f998fdf27ad620b8b0963257296af",
    f"explore?explore=grid&{SWEEP}&metric=auc&color=share2",
    f"explore?explore=paths&{SWEEP}&along=cost&scale=normalised&paths=pairs",
    f"explore?explore=persists&{SWEEP}",
    "explore?explore=compare&other=25da01f17f09759cc4ec9c54ba862df7&by=weight",
    "share?keep=3",
]


def as_far_as(found, expected):
    """`found` without the keys that were added since, and with numbers that agree made equal."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {key: as_far_as(found[key], item) for key, item in expected.items() if key in found}
    if isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        return list(map(as_far_as, found, expected))
    agree = isinstance(expected, float) and found == pytest.approx(expected, rel=1e-5, abs=1e-6)
    return expected if agree else found


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("released")):
        program.write_files()
    return folder


@pytest.mark.parametrize("name", [*program.CALLS, *program.COMMANDS])
def test_a_released_call_or_command_gives_the_same_result(name, files, monkeypatch):
    monkeypatch.chdir(files)
    assert as_far_as(program.result(name), EXPECTED[name]) == EXPECTED[name]


def test_every_released_view_and_choice_in_a_link_opens(home, monkeypatch):
    shutil.copytree(program.STORE, home)
    with closing(Services(Config(home, workers=1))) as services:
        draw = drawer(Runs(services, "a colleague"), monkeypatch)
        for link in LINKS:
            page, query = link.split("?")
            assert [error.value for error in draw(page, **dict(parse_qsl(f"{RUN}&{query}"))).error] == [], (
                link
            )
