import numpy as np
import pandas as pd
import pytest

from tests.browser.harness import ONE_VISITOR, Server, Tab, chromium

# A test's tab closes before optimised code could repay its compiling.
SHORT_LIVED = "--js-flags=--no-turbofan --no-maglev"


@pytest.fixture(scope="module")
def browser():
    with chromium(SHORT_LIVED) as browser:
        yield browser


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home"), **ONE_VISITOR) as server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def visit(browser):
    """Opens a link as a new visitor."""
    tabs = []

    def visit(url, **options):
        tabs.append(Tab(browser, url, **options))
        return tabs[-1]

    yield visit
    for tab in tabs:
        tab.close()


@pytest.fixture
def planted(tmp_path):
    """A file in which b × d decides between three classes."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(240, 5)).round(3), columns=list("abcde"))
    path = tmp_path / "planted.csv"
    table.assign(label=pd.qcut(table.b * table.d, 3, ["x", "y", "z"])).to_csv(path, index=False)
    return path
