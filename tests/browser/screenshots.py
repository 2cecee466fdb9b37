"""Remakes the pictures in docs/images."""

import tempfile
from pathlib import Path

from kwcore.data.samples import planted
from tests.browser.harness import ROOT, Server, Tab, chromium


def main():
    with tempfile.TemporaryDirectory() as home, Server(home) as server, chromium() as browser:
        tab = Tab(browser, server.url, width=1280)

        def take(name, height):
            tab.page.set_viewport_size({"width": 1280, "height": height})
            tab.page.mouse.move(0, 0)
            tab.settle()
            tab.page.wait_for_timeout(1000)
            tab.page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")

        planted().to_csv(path := Path(home, "planted.csv"), index=False)
        tab.upload(path)
        tab.sees("Find the best model")
        take("data", 640)
        tab.press("Find the best model")
        tab.page.get_by_text("See every model that was tried").wait_for(timeout=600_000)
        take("train", 640)
        tab.go("Weights")
        take("weights", 780)
        tab.go("Interactions")
        tab.switch("One pair")
        take("pair", 780)
        tab.go("Explain")
        tab.switch("Ranked list")
        take("list", 700)
        tab.go("Explore")
        tab.switch("Grid")
        tab.press("Run the sweep")
        tab.plot("grid")
        take("grid", 720)


if __name__ == "__main__":
    main()
