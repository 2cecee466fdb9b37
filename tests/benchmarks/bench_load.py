"""Ten browsers at once, memory over 200 runs, and growth with rows, columns and stored runs."""

import re
import tempfile
import time
import tracemalloc
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from kwcore.analysis.terms.heatmaps import strongest_features
from kwcore.analysis.terms.ranking import Selection
from kwcore.store.run import new_id
from kwcore.workspace.config import Config
from kwcore.workspace.results import Results
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from tests.benchmarks.timing import best_time, show
from tests.browser.crowd import crowd
from tests.browser.harness import Server, Tab, chromium
from tests.processes import wait_until
from tests.workspace.steps import table_file, trained


def in_browsers(folder):
    with chromium() as browser, Server(folder / "served") as server:
        began = time.perf_counter()
        crowd(browser, server, folder, 10)
        show(
            "ten browsers training and sweeping: errors or wrong results",
            0,
            at_most=0,
            detail=f"{time.perf_counter() - began:.0f} s",
        )
        tab, process, sizes = Tab(browser, server.url), psutil.Process(server.process.pid), {}
        tab.sample("Breast cancer")
        for run in range(1, 201):
            tab.enter("C", run + 1)
            wait_until(lambda run=run: re.search(rf"C {run + 1}\s", tab.text()))
            tab.settle()
            sizes[run] = process.memory_info().rss / 1e6
        detail = ", ".join(f"{sizes[run]:.0f} MB at {run}" for run in (1, 50, 100, 150, 200))
        show("server memory after 200 runs: times that after 100", sizes[200] / sizes[100], detail=detail)


def open_link(runs, run_id):
    """What the server does for the Weights page, with nothing cached."""
    runs.services.board.forget(lambda _: True)
    results = Results(runs, runs.open(run_id), {})
    expansion = results.expansion(2)
    features = strongest_features(results.ranked(expansion, Selection()).result(), results.model.schema)
    return results.heatmap(expansion, features, "weight", None).result(), results.check(expansion).result()


def whole_job(runs, rows, columns):
    """Seconds and peak megabytes in the server, from upload to checked heatmap."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns)).round(4)).add_prefix("c")
    file = table_file(table.assign(y=table.c0 * table.c1 + table.c2 > 0))

    def job():
        open_link(runs, trained(runs, runs.from_files([file])).id)

    seconds = best_time(job, 2)
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return seconds, peak


def growth(folder):
    with closing(Services(Config(folder / "direct"))) as services:
        runs = Runs(services, "visitor")
        usual = whole_job(runs, 600, 30)
        for name, size in (("rows", (6000, 30)), ("columns", (600, 300))):
            seconds, peak = whole_job(runs, *size)
            detail = f"{seconds:.2f} s; memory {peak / usual[1]:.1f} times"
            show(
                f"ten times the {name} (the job grows 100 times): times the time",
                seconds / usual[0],
                at_most=100,
                detail=detail,
            )
        run, times = trained(runs, runs.from_sample("breast-cancer")), []
        for count in (200, 1800):
            for _ in range(count):
                services.store.save(replace(run, id=new_id(), owner=new_id()))
            times.append(best_time(lambda: (open_link(runs, run.id), runs.mine()), 9))
        show("ten times the stored runs: times the time to open and list", times[1] / times[0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        growth(Path(scratch))
        in_browsers(Path(scratch))
