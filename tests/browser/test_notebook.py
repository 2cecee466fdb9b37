import webbrowser

import numpy as np

import kwcore
from kwcore.cli.main import main
from kwcore.data.samples import planted
from tests.browser.harness import ROOT
from tests.processes import free_port, wait_until


def test_the_manuals_example_goes_from_a_dataframe_to_a_link(visit, tmp_path, monkeypatch):
    settings = {"PYTHONPATH": str(ROOT), "STREAMLIT_SERVER_PORT": str(free_port())}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(webbrowser, "open", (opened := []).append)
    planted().to_csv("planted.csv", index=False)
    manual = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    try:
        exec(manual.split("```python")[1].split("```")[0], made := {})
        (owners_link,) = opened
        stranger = visit(made["link"])
        drawn, figure = stranger.chart("heatmap"), made["figure"]
        np.testing.assert_array_equal(drawn["z"], figure.data[0].z)
        assert drawn["labels"] == list(figure.layout.yaxis.ticktext)
        owner = visit(owners_link)
        owner.sees("This run is yours")
        wait_until(lambda: owner.link == made["link"])
        stranger.open(owners_link)
        stranger.sees("used up")
        second = kwcore.show(kwcore.load("planted.kwmodel"), browser=False)
        assert second.split("?")[0] == made["link"].split("?")[0]
    finally:
        main(["stop"])
