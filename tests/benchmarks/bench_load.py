"""A team on one server, memory over 200 runs, and growth with rows, columns and stored runs.

With numbers, as in `bench_load 6 2 500`, only the team is run: its visitors, those at work, and their rows.
"""

import os
import re
import statistics
import sys
import tempfile
import time
import tracemalloc
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

from kwcore.analysis.terms.heatmaps import strongest_features
from kwcore.analysis.terms.ranking import Selection
from kwcore.store.run import new_id
from kwcore.views.shared.terms import expansion_at, ranked_terms, term_check
from kwcore.views.weights.heatmap import heatmap_cells
from kwcore.workspace.config import Config
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from tests.benchmarks.timing import best_time, show
from tests.browser.crowd import own_table
from tests.browser.harness import Server, Tab, chromium, launch
from tests.processes import wait_until
from tests.workspace.steps import polynomial, table_file, trained

ROUNDS = 9


def time_to_heatmap(tab, link):
    """A new session, in a browser that has Streamlit's files already."""
    tab.page.goto("about:blank")
    began = time.perf_counter()
    tab.page.goto(link)
    tab.chart("heatmap")
    return time.perf_counter() - began


def cpu_seconds(processes):
    return sum(sum(each.cpu_times()[:2]) for each in processes if each.is_running())


def team(folder, visitors=25, at_work=5, rows=4000):
    """Of those at work, every other one tunes, and the rest keep changing C. The others read their links."""
    with sync_playwright() as playwright, Server(folder / "team") as server:
        crowds_browser = launch(playwright.chromium)
        makers = [Tab(crowds_browser, server.url) for _ in range(at_work)]
        names = []
        for number, tab in enumerate(makers):
            names.append(own_table(folder / f"{number}.csv", number, rows, columns=12))
            tab.train_on(folder / f"{number}.csv", "Polynomial")
            tab.settle()
        links, served = [tab.link for tab in makers], psutil.Process(server.process.pid)
        # The crowd's browsers stand for other computers, so they must not take the cores from the timed one.
        theirs = [each for each in psutil.Process().children(True) if "chrom" in each.name()]
        timed = Tab(launch(playwright.chromium), links[0])
        idle = statistics.median(time_to_heatmap(timed, links[0]) for _ in range(ROUNDS))

        readers = [Tab(crowds_browser, links[number % at_work]) for number in range(visitors - at_work - 1)]
        for process in {
            child for each in theirs if each.is_running() for child in (each, *each.children(True))
        }:
            for thread in process.threads():
                os.setpriority(os.PRIO_PROCESS, thread.id, 10)
        for tab in makers[::2]:
            tab.go("Train")
        for tab in makers[::2]:
            tab.press("Find the best model")
        times, began, used = [], time.perf_counter(), cpu_seconds(served.children(True))
        for turn in range(ROUNDS):
            for tab in makers[1::2]:
                tab.enter("C", 20 + turn)
            for tab in readers[turn % 4 :: 4]:
                page = ("Interactions", "Weights")[turn // 4 % 2]
                tab.page.locator(".st-key-header").get_by_role("link", name=page).click()
            times.append(time_to_heatmap(timed, links[0]))
        busy = (cpu_seconds(served.children(True)) - used) / (time.perf_counter() - began)

        for tab in makers[::2]:
            tab.page.get_by_text("See every model that was tried").wait_for(timeout=1_800_000)
        wrong = server.log.read_text().count("Traceback")
        for number, tab in [*enumerate(makers), *enumerate(readers)]:
            tab.go("Weights")
            wrong += len(tab.faults()) + (tab.chart("heatmap")["labels"] != names[number % at_work])
        title = f"{visitors} visitors, {at_work} training or tuning"
        show(f"{title}: errors or results in the wrong tab", wrong, at_most=0)
        detail = (
            f"{idle:.2f} s idle; slowest {max(times) / idle:.1f} times; workers kept {busy:.1f} cores busy"
        )
        show(
            f"{title}: times the time to open a link",
            statistics.median(times) / idle,
            at_most=3,
            detail=detail,
        )


def memory(folder):
    with chromium() as browser, Server(folder / "served") as server:
        tab, process, sizes = Tab(browser, server.url), psutil.Process(server.process.pid), {}
        tab.sample("Breast cancer")
        tab.open_settings()
        for run in range(1, 201):
            tab.enter("C", run + 1)
            wait_until(lambda run=run: re.search(rf"C {run + 1}\s", tab.text()))
            tab.settle()
            sizes[run] = process.memory_info().rss / 1e6
        detail = ", ".join(f"{sizes[run]:.0f} MB at {run}" for run in (1, 50, 100, 150, 200))
        show("server memory after 200 runs: times that after 100", sizes[200] / sizes[100], detail=detail)


def open_link(runs, run_id):
    """What the server does for the Weights page, with nothing cached."""
    runs.services.cache.forget(lambda _: True)
    opened = OpenRun(runs, runs.open(run_id), {})
    expansion = expansion_at(opened, 2)
    features = strongest_features(ranked_terms(opened, expansion, Selection()).result(), opened.model.schema)
    return heatmap_cells(opened, expansion, features, "weight", None).result(), term_check(
        opened, expansion
    ).result()


def whole_job(runs, rows, columns):
    """Seconds and peak megabytes in the server, from upload to checked heatmap."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns)).round(4)).add_prefix("c")
    file = table_file(table.assign(y=table.c0 * table.c1 + table.c2 > 0))

    def job():
        open_link(runs, trained(runs, polynomial(runs, runs.from_files([file]))).id)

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
        team(Path(scratch), *map(int, sys.argv[1:]))
        if not sys.argv[1:]:
            growth(Path(scratch))
            memory(Path(scratch))
