"""Groups, the best settings and the profiler, beside a fit and a change of C. Takes a table and a target."""

import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import kwcore
from tests.analysis.groups.test_segments import staff
from tests.benchmarks.timing import best_time, show
from tests.browser.harness import Server, Tab, chromium
from tests.related_tables import KINDS, related_table

# Until every chart whose key begins with `key` holds other numbers.
TIME_THE_CHARTS = """key => {
    const numbers = () => [...document.querySelectorAll(`[class*="st-key-chart-${key}"] .js-plotly-plot`)]
        .map(plot => JSON.stringify(plot._fullData?.map(trace => [trace.y, trace.z])));
    const before = numbers();
    window.redrawn = null;
    document.addEventListener('keydown', () => {
        const began = performance.now();
        // The chart of the changed column itself stays as it is.
        const changed = now =>
            now.filter((own, place) => own && own !== before[place]).length >= Math.max(1, before.length - 1);
        const look = () => changed(numbers())
            ? window.redrawn = performance.now() - began : requestAnimationFrame(look);
        look();
    }, {once: true, capture: true});
}"""


def false_alarms():
    data, rng, alarms = kwcore.read_data(staff()[0], "left"), np.random.default_rng(0), 0
    for _ in range(100):
        data.table["left"] = data.table.left.array[rng.permutation(len(data))]
        alarms += len(kwcore.segments(data)) > 0
    show("shuffled targets: tables of 100 with a group", alarms, at_most=5)
    tables = (related_table(kind, seed) for kind in KINDS for seed in range(10))
    alarms = sum(len(kwcore.segments(kwcore.read_data(table, "y"))) > 0 for table in tables)
    show(f"related rows without a cause: tables of {10 * len(KINDS)} with a group", alarms, at_most=3)
    found = [kwcore.segments(kwcore.read_data(staff(seed)[0], "left"))["columns"][:1] for seed in range(20)]
    hits = sum(any({"age", "overtime"} <= set(own) for own in first) for first in found)
    show("a planted group: tables of 20 in which it comes first", hits, at_least=19)


def searches(data):
    model = kwcore.train(data, kwcore.Additive())
    fit = best_time(partial(kwcore.train, data, kwcore.Additive()), 1)
    works = {"groups": partial(kwcore.segments, data), "best settings": partial(kwcore.optimize, model, data)}
    for name, work in works.items():
        began = time.process_time()
        seconds = best_time(work, 1)
        detail = f"{seconds:.1f} s, {time.process_time() - began:.1f} s of CPU"
        show(f"{name}: times an additive fit", seconds / fit, detail=detail)


def redraw_time(tab, key, field, value):
    field.fill(f"{value:.6g}")
    tab.page.evaluate(TIME_THE_CHARTS, key)
    field.press("Enter")
    milliseconds = tab.page.wait_for_function("window.redrawn").json_value()
    tab.settle()
    return milliseconds


def redraws(path, data):
    with tempfile.TemporaryDirectory() as home, Server(home) as server, chromium() as browser:
        tab = Tab(browser, server.url)
        tab.train_on(path)
        tab.go("Explain")
        tab.switch("What if")
        fields = tab.page.locator("[class*=st-key-value-] input[type=number]").all()
        # A value that is already there would redraw nothing.
        field = max(fields, key=lambda each: data.table[each.get_attribute("aria-label")].nunique())
        values = data.table[field.get_attribute("aria-label")].quantile([0.2, 0.4, 0.6] * 2)
        own = statistics.median(redraw_time(tab, "profile", field, value) for value in values)
        tab.go("Weights")
        tab.open_settings()
        tab.settle()
        field = tab.page.get_by_label("C", exact=True)
        peer = statistics.median(redraw_time(tab, "heatmap", field, cost) for cost in range(2, 5))
    detail = f"{own:.0f} ms against {peer:.0f} ms"
    show("a change in the profiler: times a change of C", own / peer, at_most=1, detail=detail)


def main(path=None, target="left"):
    with tempfile.TemporaryDirectory() as folder:
        if path is None:
            false_alarms()
            staff(rows=7000)[0].round().to_csv(path := Path(folder, "staff.csv"), index=False)
        searches(data := kwcore.read_data(path, target))
        redraws(path, data)


if __name__ == "__main__":
    main(*sys.argv[1:])
