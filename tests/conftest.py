import gc
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings

_LONG_FILES = ("tests/browser/", "tests/test_", "tests/jobs/", "tests/workspace/", "tests/export/")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The long files go first, so that no core idles at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(_LONG_FILES))


def pytest_collection_finish():
    gc.freeze()  # or every full collection of garbage would walk all the libraries and tests


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the user's own saved work."""
    folder = tmp_path_factory.getbasetemp() / "homes" / uuid4().hex
    monkeypatch.setenv("KERNEL_WEIGHTS_HOME", str(folder))
    return folder
