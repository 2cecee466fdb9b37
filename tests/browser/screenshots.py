"""Remakes the pictures in docs/images."""

import tempfile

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

        tab.sample("Planted interactions")
        take("weights", 880)
        tab.go("Data")
        take("data", 720)
        tab.go("Interactions")
        tab.switch("Stability")
        take("stability", 780)
        tab.switch("One pair")
        take("pair", 840)
        tab.go("Explore")
        tab.press("Run the sweep")
        tab.plot("grid")
        take("grid", 790)
        tab.go("Explain")
        tab.choose("List", "Mistakes first")
        take("explain", 850)


if __name__ == "__main__":
    main()
