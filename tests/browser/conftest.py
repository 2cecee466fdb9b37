import secrets
from contextlib import closing
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

from kwcore.formats.source import Source
from kwcore.workspace.config import Config
from kwcore.workspace.recipes import for_kernel
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from tests.browser.harness import OWNER_COOKIE, Server, Tab, chromium
from tests.workspace.steps import trained

# A test's tab closes before the best code could repay its compiling, and has memory to spare.
SHORT_LIVED = "--js-flags=--no-turbofan --min-semi-space-size=64"
# Nobody looks at the pixels.
COARSE = {"device_scale_factor": 0.25}
# Spinners and fades would keep a core painting.
STILL = """
const still = new CSSStyleSheet();
still.replaceSync("*, ::before, ::after { animation: none !important; transition: none !important }");
document.adoptedStyleSheets.push(still);
"""


@pytest.fixture(scope="package")
def browser():
    with chromium(SHORT_LIVED) as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home")) as server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="package")
def spare_tabs():
    """A used tab has Streamlit's scripts compiled, which saves seconds."""
    return []


@pytest.fixture
def visit(browser, spare_tabs):
    """Opens a link as a new visitor."""
    tabs = []

    def visit(url=None, **options):
        if spare_tabs and not options:
            tab = spare_tabs.pop()
        else:
            tab = Tab(browser, **COARSE, **options)
            tab.context.add_init_script(STILL)
        tabs.append((tab, options))
        if url:
            tab.open(url)
        return tab

    yield visit
    for tab, options in reversed(tabs):
        if options or tab.page.is_closed():
            tab.close()
        else:
            tab.forget()
            spare_tabs.append(tab)


@pytest.fixture
def owner_at(server, visit):
    """Opens a page as the owner of a trained run, for a test that is not about the way there.

    The run is that of a sample's key, or of a file with a kernel.
    """

    def owner_at(page, source, kernel="additive", **params):
        with closing(Services(Config(server.home, workers=1))) as services:
            runs = Runs(services, token := secrets.token_hex(32))
            if isinstance(source, str):
                run = trained(runs, runs.from_sample(source))
            else:
                run = runs.from_files([Source(source.name, source.read_bytes())])
                run = trained(runs, run, for_kernel(run.recipe, run.data, kernel))
        tab = visit()
        tab.context.add_cookies([{"name": OWNER_COOKIE, "value": token, "url": server.url}])
        tab.open(f"{server.url}/{page}?{urlencode({'run': run.id} | params)}")
        return tab

    return owner_at


@pytest.fixture
def planted(tmp_path):
    """A file in which b × d decides between three classes."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(240, 5)).round(3), columns=list("abcde"))
    path = tmp_path / "planted.csv"
    table.assign(label=pd.qcut(table.b * table.d, 3, ["x", "y", "z"])).to_csv(path, index=False)
    return path
