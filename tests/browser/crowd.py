"""Several visitors at once, each with data that only they should ever see."""

import numpy as np
import pandas as pd

from tests.processes import wait_until


def own_table(path, visitor, rows=400, columns=4):
    """Writes a table with a planted pair, and gives its columns' names, which are this visitor's alone."""
    names = [f"v{visitor} {letter}" for letter in "abcdefghijkl"[:columns]]
    table = pd.DataFrame(np.random.default_rng(visitor).normal(size=(rows, columns)), columns=names)
    table.assign(y=table.iloc[:, 0] * table.iloc[:, 1 + visitor % 3] > 0).to_csv(path, index=False)
    return names


def crowd(visit, server, folder, count):
    """Everyone trains, then sweeps, at the same time. Each must get their own planted pair, and no error."""
    tabs = [visit(server.url) for _ in range(count)]
    names = [own_table(folder / f"{visitor}.csv", visitor) for visitor in range(count)]
    for visitor, tab in enumerate(tabs):
        tab.upload(folder / f"{visitor}.csv")
    for tab in tabs:
        tab.train()
    for visitor, tab in enumerate(tabs):
        assert sorted(tab.chart("heatmap")["labels"]) == names[visitor]
        tab.sees("turns round with")
        assert all(
            names[visitor][at] in tab.page.inner_text(".st-key-findings") for at in (0, 1 + visitor % 3)
        )
        tab.page.locator(".st-key-header").get_by_role("link", name="Explore").click()
    for tab in tabs:
        tab.press("Run the sweep")
    for visitor, tab in enumerate(tabs):
        tab.sees("that score is optimistic")
        tab.switch("What persists")
        tab.sees(f"{names[visitor][0]} × {names[visitor][1 + visitor % 3]}")
        others = {name for own in names for name in own} - set(names[visitor])
        assert not [name for name in others if name in tab.text()]
        assert not tab.faults()
    assert len({wait_until(lambda tab=tab: tab.params.get("sweep")) for tab in tabs}) == count
    assert "Traceback" not in server.log.read_text()
