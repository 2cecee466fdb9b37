import numpy as np
import pandas as pd
import pytest

from tests.browser.harness import Server, Tab, chromium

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
def planted(tmp_path):
    """A file in which b × d decides between three classes."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(240, 5)).round(3), columns=list("abcde"))
    path = tmp_path / "planted.csv"
    table.assign(label=pd.qcut(table.b * table.d, 3, ["x", "y", "z"])).to_csv(path, index=False)
    return path
