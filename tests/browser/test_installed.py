import subprocess
import sys
import zipfile

import pytest

from tests.browser.harness import ROOT, Server
from tests.export.slides import slides_in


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


def test_the_installed_command_starts_the_dashboard_from_any_folder(wheel, visit, tmp_path):
    site = installed(wheel, tmp_path / "site")
    command = [str(site / "bin" / "kernel-weights"), "--no-browser", "--port", "{port}"]
    with Server(tmp_path / "elsewhere", command=command, PYTHONPATH=str(site)) as server:
        tab = visit(server.url)
        assert tab.sample("Three points")["z"][0][1] == pytest.approx(0.8079544634564579)
        assert any(str(site) in word for word in server.command_line())
        tab.go("Share")
        assert len(slides_in(tab.download("Slides"))) >= 3
        assert all(url.startswith((server.url, "data:", "blob:")) for url in tab.requested)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this copy is not a git checkout")
def test_an_install_from_git_has_the_pages_that_the_wheel_has(wheel, tmp_path):
    site = installed(f"git+{ROOT.as_uri()}", tmp_path)
    with zipfile.ZipFile(wheel) as archive:
        pages = [name for name in archive.namelist() if "/_app/" in name]
    assert pages
    assert [name for name in pages if not (site / name).exists()] == []
    assert (site / "bin" / "kernel-weights").exists()
