from functools import partial

import pytest

from tests.databases import ENGINES, postgresql, run_duckdb, run_postgresql, run_sqlite


@pytest.fixture(scope="session", params=ENGINES)
def engine(request):
    """A dialect, and a function that runs a query in it."""
    if request.param != "postgresql":
        yield request.param, {"sqlite": run_sqlite, "duckdb": run_duckdb}[request.param]
        return
    with postgresql() as database:
        yield request.param, partial(run_postgresql, database)
