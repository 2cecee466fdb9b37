import io
import os
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from tests.browser.harness import ROOT, Server
from tests.export.slides import slides_in
from tests.months import of_spend


def installed(source, site):
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", site, source], check=True)
    assert not (site / "pages").exists()
    return site


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True, capture_output=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def site(wheel, tmp_path_factory):
    return installed(wheel, tmp_path_factory.mktemp("site"))


def test_the_installed_command_starts_the_dashboard_from_any_folder(site, visit, tmp_path):
    command = [str(site / "bin" / "kernel-weights"), "--no-browser", "--port", "{port}"]
    with Server(tmp_path / "elsewhere", command=command, PYTHONPATH=str(site)) as server:
        tab = visit(server.url)
        assert tab.sample("Three points")["z"][0][1] == pytest.approx(0.8079544634564579)
        assert any(str(site) in word for word in server.command_line())
        tab.go("Share")
        assert len(slides_in(tab.download("Slides"))) >= 3
        assert all(url.startswith((server.url, "data:", "blob:")) for url in tab.requested)


def test_the_installed_command_writes_the_report_the_slides_and_the_calculator(site, tmp_path):
    of_spend(0, 120).to_csv(tmp_path / "march.csv", index=False)
    script = """if True:
        import sys, kwcore.cli.main as cli
        assert cli.__file__.startswith(sys.argv[1])
        sys.exit(any([cli.main(["report", "march.csv", "-o", name]) for name in sys.argv[2:]]))
    """
    command = [sys.executable, "-c", script, site, "report.html", "slides.pptx", "calculator.xlsx"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, check=True)

    def written(name):
        return (tmp_path / name).read_bytes()

    report = written("report.html").decode()
    assert "march.csv" in report and "Plotly.newPlot" in report
    assert len(slides_in(written("slides.pptx"))) >= 3
    sheet = openpyxl.load_workbook(io.BytesIO(written("calculator.xlsx"))).worksheets[0]
    cells = [str(value) for row in sheet.values for value in row]
    assert "plan" in cells and any(cell.startswith("=") for cell in cells)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this copy is not a git checkout")
def test_an_install_from_git_has_the_pages_that_the_wheel_has(wheel, tmp_path):
    site = installed(f"git+{ROOT.as_uri()}", tmp_path)
    with zipfile.ZipFile(wheel) as archive:
        pages = [name for name in archive.namelist() if "/_app/" in name]
    assert pages
    assert [name for name in pages if not (site / name).exists()] == []
    assert (site / "bin" / "kernel-weights").exists()
