from contextlib import closing

import openpyxl
import pytest

from kwcore.cli.main import main
from kwcore.store.store import Store
from kwcore.workspace.config import Config
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from tests.export.slides import shown_text
from tests.months import of_leaving, of_spend
from tests.workspace.steps import table_file, trained


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
def test_a_table_becomes_a_calculator_and_nothing_is_saved(home, capsys):
    of_leaving(0, 150).to_csv("march.csv", index=False)
    assert main(["report", "march.csv", "--target", "left", "-o", "Out.XLSX"]) == 0
    cells = {cell for sheet in openpyxl.load_workbook("Out.XLSX") for row in sheet.values for cell in row}
    assert {"visits", "plan"} <= cells and "Training" in capsys.readouterr().err
    assert not home.exists()


def test_a_table_becomes_slides(tmp_path):
    of_spend(0, 150).to_csv("march.csv", index=False)
    assert main(["report", "march.csv", "--target", "spend", "-o", "board.pptx"]) == 0
    assert "What drives spend?" in shown_text((tmp_path / "board.pptx").read_bytes())


def test_a_report_like_a_saved_run_names_what_changed(home, tmp_path, capsys):
    with closing(Services(Config(home, workers=1))) as services:
        runs = Runs(services, "analyst")
        old = trained(runs, runs.from_files([table_file(of_spend(0, 250))], {"target": "spend"}))
    saved = Store(home).all_entries()
    of_spend(1, 250, plan=-1).rename(columns={"age": "years"}).to_csv("april.csv", index=False)
    command = ["report", "april.csv", "-o", "april.html", "--like"]
    assert main([*command, f"http://example.com/weights?run={old.id}"]) == 2
    assert "--rename 'years=age'" in capsys.readouterr().err and not (tmp_path / "april.html").exists()

    assert main(["runs", "export", old.id, "march.kwrun"]) == 0
    assert main([*command, "march.kwrun", "--rename", "years=age"]) == 0
    report = (tmp_path / "april.html").read_text(encoding="utf-8")
    assert "The effect of <code>plan</code> has changed" in report
    assert Store(home).all_entries() == saved


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-o", "out.pdf"], ".html"),
        (["-o", "nowhere/out.html"], "no folder"),
        (["-o", "table.xlsx"], "overwritten"),
        (["-o", "out.html", "--like", "last month"], "neither a bundle nor a saved run"),
    ],
)
def test_what_cannot_work_is_refused_before_the_work(words, cause, capsys):
    of_spend(0, 20).to_excel("table.xlsx", index=False)
    assert main(["report", "table.xlsx", *words]) == 2
    assert cause in capsys.readouterr().err
