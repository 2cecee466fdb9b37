import subprocess
import sys

import pytest

from tests.browser.harness import ONE_VISITOR, ROOT, Server


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_installed_command_starts_the_dashboard_from_any_folder(origin, browser, visit, tmp_path):
    source, site = f"git+{ROOT.as_uri()}", tmp_path / "site"
    if origin == "wheel":
        subprocess.run(
            [sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True
        )
        source = next(tmp_path.glob("*.whl"))
    elif not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, source], check=True
    )
    assert not (site / "pages").exists()
    command = [str(site / "bin" / "kernel-weights"), "--no-browser", "--port", "{port}"]
    with Server(tmp_path / "elsewhere", command=command, PYTHONPATH=str(site), **ONE_VISITOR) as server:
        tab = visit(server.url)
        assert tab.sample("Three points")["z"][0][1] == pytest.approx(0.8079544634564579)
        assert any(str(site) in word for word in server.command_line())
        assert all(url.startswith((server.url, "data:", "blob:")) for url in tab.requested)
