"""A real server on loopback, and a real browser tab on it."""

import os
import re
import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress
from copy import copy
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import psutil
from playwright.sync_api import expect, sync_playwright

from tests.processes import free_port, program, wait_until

ROOT = Path(__file__).parents[2]
# Workers run at a low priority, so beside another test they can be slow.
PATIENCE_MS = 120_000
POLL_MS = 50
OWNER_COOKIE = "kernel_weights_owner"
QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
]
# Scroll events are sent with the next frame.
CENTRE = """async element => {
    element.scrollIntoView({block: 'center', behavior: 'instant'});
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""
DELAY = """milliseconds => {
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) { setTimeout(() => send.call(this, data), milliseconds); };
}"""

expect.set_options(timeout=PATIENCE_MS)


def launch(browser_type, *flags):
    first = os.environ.get("KERNEL_WEIGHTS_TEST_BROWSER", "chromium-headless-shell")
    path = program(first, "chromium", "chromium-browser", "google-chrome")
    return browser_type.launch(executable_path=path, args=[*QUIET_FLAGS, *flags])


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright, launch(playwright.chromium, *flags) as browser:
        yield browser


def responds(url):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=2).status == 200
    except OSError:
        return False


class Server:
    def __init__(self, home, *flags, command=None, port=None, **environment):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.log = self.home / "server.log"
        self._command = command or [sys.executable, "-m", "kwcore.cli", "--no-browser", "--port", "{port}"]
        self._command = [word.format(port=self.port) for word in (*self._command, *flags)]
        self._environment = os.environ | {"KERNEL_WEIGHTS_HOME": str(home)} | environment
        if command is None:
            self._environment["PYTHONPATH"] = str(ROOT)
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(self._command, cwd=self.home, env=self._environment, **streams)
        wait_until(lambda: self.process.poll() is not None or responds(f"{self.url}/_stcore/health"))
        assert self.process.poll() is None, self.log.read_text()

    def command_line(self):
        return psutil.Process(self.process.pid).cmdline()

    def idle_fits(self):
        """Leave a fit that never ends only the time that nothing else wants."""
        for child in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.Error, OSError, AttributeError):  # only Linux has this policy
                if child.status() == psutil.STATUS_RUNNING:
                    os.sched_setscheduler(child.pid, os.SCHED_IDLE, os.sched_param(0))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class Tab:
    """A visitor with a cookie jar of their own."""

    def __init__(self, browser, url=None, width=1366, height=900, **options):
        self._viewport = {"width": width, "height": height}
        self.context = browser.new_context(viewport=self._viewport, **options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.requested = []
        self.context.on("request", lambda request: self.requested.append(request.url))
        self.page = self.context.new_page()
        if url:
            self.open(url)

    @property
    def params(self):
        return dict(parse_qsl(urlsplit(self.link).query))

    @property
    def link(self):
        return self.page.evaluate("location.href")

    def open(self, url):
        self.page.goto(url)
        self.sees("Copy link")

    @contextmanager
    def another(self, url):
        """A second tab of the same visitor."""
        tab = copy(self)
        with self.context.new_page() as tab.page:
            tab.open(url)
            yield tab

    @contextmanager
    def slowed(self, times):
        session = self.context.new_cdp_session(self.page)
        session.send("Emulation.setCPUThrottlingRate", {"rate": times})
        try:
            yield
        finally:
            session.send("Emulation.setCPUThrottlingRate", {"rate": 1})

    def delay_requests(self, milliseconds):
        """Lengthen the round trip to the server, until the page is loaded again."""
        self.page.evaluate(DELAY, milliseconds)

    def settle(self):
        """Wait until the script has stopped, no work is in progress and nothing is still unfolding."""
        quiet = """() => document.querySelector('[data-test-script-state=notRunning]')
            && !document.querySelector('[data-testid=stProgress], [data-testid=stSkeleton]')
            && !document.querySelector('[data-stale=true]')
            && !document.body.innerText.includes('hourglass_empty')
            && !document.getAnimations().some(
                each => each.playState == 'running' && each.effect.getComputedTiming().endTime < Infinity
            )"""
        for _ in range(2):
            self.page.wait_for_timeout(150)
            self.page.wait_for_function(quiet, polling=POLL_MS)

    def sees(self, text):
        # Each miss of an `expect` would take a snapshot of the whole page.
        self.page.get_by_text(text).locator("visible=true").first.wait_for()

    def text(self):
        return self.page.inner_text("body").replace("\u2060", "")

    def press(self, name):
        self.page.get_by_role("button", name=name).locator("visible=true").first.click()

    def go(self, page):
        self.page.locator(".st-key-header").get_by_role("link", name=page).click()
        self.settle()

    def switch(self, label):
        tabs = self.page.get_by_test_id("stButtonGroup")
        tabs.get_by_text(label, exact=True).locator("visible=true").click()
        self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        box.wait_for()
        self.settle()
        # Scrolling closes an open list, and a click on a box at the window's edge scrolls.
        box.evaluate(CENTRE)
        box.click()
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def enter(self, label, value):
        field = self.page.get_by_label(label, exact=True).locator("visible=true").first
        field.fill(str(value))
        field.press("Enter")

    def upload(self, *paths, box=0):
        self.page.locator("input[type=file]").nth(box).set_input_files([str(path) for path in paths])

    def train_on(self, path, kernel=None):
        self.upload(path)
        self.train(kernel)
        return self.first_heatmap()

    def train(self, kernel=None):
        if kernel:
            self.choose("Kernel", kernel)
        self.page.locator(".st-key-train button").click()

    def open_settings(self):
        self.press("Kernel and settings")
        self.sees("More settings")

    def sample(self, title):
        self.press(title)
        return self.first_heatmap()

    def first_heatmap(self):
        """With many classes, Weights opens on all of them."""
        self.sees("Ranked terms")
        if self.params.get("weights") == "overview":
            self.plot("overview")
            self.switch("Heatmap")
        return self.chart("heatmap")

    def plot(self, key):
        plot = self.page.locator(f".st-key-chart-{key} .js-plotly-plot")
        plot.locator(".gtitle").first.wait_for()
        return plot

    def chart(self, key):
        """The title, axis labels and first trace's values, as the browser has drawn them."""
        read = """key => {
            const plot = document.querySelector(`.st-key-chart-${key} .js-plotly-plot`);
            const title = plot?.querySelector('.gtitle');
            return title && {
                title: title.textContent,
                labels: [...plot.querySelectorAll('.ytick text')].map(tick => tick.textContent),
                z: plot._fullData[0].z && [...plot._fullData[0].z].map(row => [...row]),
            };
        }"""
        return self.page.wait_for_function(read, arg=key, polling=POLL_MS).json_value()

    def click_cell(self, key, column, row):
        plot = self.plot(key)
        plot.evaluate(CENTRE)
        x, y = plot.evaluate(
            """(plot, [column, row]) => {
                const box = plot.getBoundingClientRect(), {xaxis, yaxis} = plot._fullLayout;
                return [box.x + xaxis._offset + xaxis.l2p(column), box.y + yaxis._offset + yaxis.l2p(row)];
            }""",
            [column, row],
        )
        self.page.mouse.move(x - 2, y - 2)
        self.page.mouse.move(x, y, steps=3)
        self.page.wait_for_timeout(150)
        self.page.mouse.click(x, y)

    def download(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        return Path(started.value.path()).read_bytes()

    def faults(self):
        """Error messages on the page."""
        found = self.page.locator(
            "[data-testid=stAlertContentError], [data-testid=stException]"
        ).all_inner_texts()
        return [re.sub(r"^error\s+", "", text.replace("\u2060", "")) for text in found]

    def forget(self):
        """Become a new visitor."""
        self.page.goto("about:blank")
        self.page.set_viewport_size(self._viewport)
        self.context.clear_cookies()
        self.context.set_offline(False)
        self.requested.clear()

    def close(self):
        self.context.close()
