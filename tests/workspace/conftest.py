from contextlib import closing

import pytest

from kwcore.workspace.config import Config
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    with closing(Services(Config(tmp_path_factory.mktemp("home"), workers=1))) as services:
        yield services


@pytest.fixture
def ann(services, request):
    return Runs(services, f"first visitor of {request.node.name}")


@pytest.fixture
def bob(services, request):
    return Runs(services, f"second visitor of {request.node.name}")
