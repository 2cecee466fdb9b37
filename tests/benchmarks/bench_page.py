"""From start-up to the first page, and from changing C to the heatmap, beside a bare Streamlit page."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.timing import show
from tests.browser.harness import Server, Tab, chromium

BARE_PAGE = """
import numpy as np, plotly.graph_objects as go, streamlit as st
cost = st.number_input("C", value=1.0)
st.plotly_chart(go.Figure(go.Heatmap(z=np.random.default_rng(int(cost)).normal(size=(30, 30)))))
"""
TIME_THE_REDRAW = """() => {
    const cell = () => {
        const plot = document.querySelector('.js-plotly-plot');
        return plot?.querySelector('.hm image') && plot._fullData[0].z[0][1];
    };
    const before = cell();
    window.redrawn = new Promise(done => document.addEventListener('keydown', () => {
        const began = performance.now();
        const changed = () => cell() && cell() !== before;
        const look = () => changed() ? done(performance.now() - began) : requestAnimationFrame(look);
        look();
    }, {once: true, capture: true}));
}"""


def redraw_time(tab, cost):
    field = tab.page.get_by_label("C", exact=True)
    field.fill(str(cost))
    tab.page.evaluate(TIME_THE_REDRAW)
    field.press("Enter")
    milliseconds = tab.page.evaluate("window.redrawn")
    tab.settle()
    return milliseconds


def start_time(tab, home, ready, **options):
    began = time.perf_counter()
    with Server(home, **options) as server:
        tab.page.goto(server.url)
        tab.page.wait_for_selector(ready)
        seconds = time.perf_counter() - began
        tab.page.goto("about:blank")
    return seconds


def first_page(tab, folder, command):
    times = [
        (
            start_time(tab, folder / "ours", "[data-testid=stFileUploader]"),
            start_time(tab, folder / "bare", "[data-testid=stNumberInput]", command=command),
        )
        for _ in range(3)
    ]
    own, peer = map(min, zip(*times, strict=True))
    show(
        "start-up to the first page: times a bare page",
        own / peer,
        detail=f"{own:.1f} s against {peer:.1f} s",
    )


def main():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        script = Path(folder, "bare.py")
        script.write_text(BARE_PAGE)
        flags = ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]
        command = [sys.executable, "-m", "streamlit", "run", str(script), "--server.port={port}", *flags]
        first_page(Tab(browser), Path(folder), command)
        with Server(Path(folder, "ours")) as ours, Server(Path(folder, "bare"), command=command) as bare:
            tabs = Tab(browser, ours.url), Tab(browser)
            tabs[0].sample("Breast cancer")
            tabs[0].open_settings()
            tabs[1].page.goto(bare.url)
            tabs[1].page.wait_for_selector(".hm image")
            tabs[0].settle()
            times = [[redraw_time(tab, cost) for tab in tabs] for cost in range(2, 23)]
    own, peer = (statistics.median(column) for column in zip(*times, strict=True))
    detail = f"{own:.0f} ms against {peer:.0f} ms"
    show("changing C to the redrawn heatmap: times a bare page", own / peer, at_most=1.3, detail=detail)


if __name__ == "__main__":
    main()
