"""Remakes the pictures in docs/images, by following the two tutorials."""

import tempfile
from pathlib import Path

from kwcore.data.samples import gapminder
from tests.browser.harness import ROOT, Server, Tab, chromium

WIDTH = 1366


def take(tab, name, height=768):
    tab.page.set_viewport_size({"width": WIDTH, "height": height})
    tab.page.mouse.move(0, 0)
    tab.settle()
    tab.page.wait_for_timeout(1000)
    tab.page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")


def findings_of_a_file(tab, folder):
    gapminder().drop(columns="country").to_csv(path := folder / "countries.csv", index=False)
    tab.train_on(path)
    tab.sees("Other things equal")
    take(tab, "weights", 680)


def groups_and_list(tab):
    tab.sample("Diabetes")
    tab.go("Interactions")
    tab.switch("Groups")
    tab.sees("List these")
    take(tab, "groups", 530)
    tab.page.get_by_text("List these").first.click()
    tab.sees("with their predictions")
    take(tab, "list", 640)


def kernel_and_sweep(tab):
    tab.sample("Planted interactions")
    tab.sees("Other things equal")
    take(tab, "polynomial", 790)
    tab.choose("Kernel", "RBF")
    tab.go("Explore")
    tab.press("Run the sweep")
    tab.plot("grid")
    take(tab, "grid", 690)


def main():
    with tempfile.TemporaryDirectory() as home, Server(home) as server, chromium() as browser:
        findings_of_a_file(Tab(browser, server.url, WIDTH), Path(home))
        groups_and_list(Tab(browser, server.url, WIDTH))
        kernel_and_sweep(Tab(browser, server.url, WIDTH))


if __name__ == "__main__":
    main()
