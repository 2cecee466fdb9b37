import time

import oidc_provider_mock
import pytest
from playwright.sync_api import expect

from kwcore.workspace.config import Config
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from tests.browser.harness import OWNER_COOKIE, ROOT, Server
from tests.processes import free_port
from tests.reference import mixed_table
from tests.workspace.steps import trained

TOKEN = "ab" * 32
USERS = {"ann": ("ann@example.com", True), "eve": ("eve@example.com", False)}


@pytest.fixture
def guarded(tmp_path, monkeypatch):
    """A server set up as the manual says, with a run from before sign-in, and a provider on this machine."""
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    services = Services(Config(tmp_path, workers=1))
    runs = Runs(services, TOKEN)
    run = trained(runs, runs.from_sample("three-points"))
    services.close()
    users = [
        oidc_provider_mock.User(sub=name, claims={"email": email, "email_verified": verified})
        for name, (email, verified) in USERS.items()
    ]
    with oidc_provider_mock.run_server_in_thread(user_claims=users) as provider:
        port = free_port()
        manual = (ROOT / "docs" / "serving.md").read_text(encoding="utf-8")
        settings = manual.split("```toml")[1].split("```")[0]
        settings = settings.replace("https://weights.example.com", f"http://127.0.0.1:{port}")
        settings = settings.replace("https://login.example.com", f"http://localhost:{provider.server_port}")
        (tmp_path / "sign-in.toml").write_text(settings)
        with Server(tmp_path, "--sign-in", "sign-in.toml", port=port) as server:
            yield server, f"{server.url}/weights?run={run.id}&measure=effect"


def signed_in(visit, link, name, cookies=()):
    tab = visit()
    tab.context.add_cookies(list(cookies))
    tab.page.goto(link)
    tab.sees("Sign in to go on")
    tab.settle()
    assert "three" not in tab.text().lower()
    tab.press("Sign in")
    tab.page.get_by_role("button", name=name, exact=True).click()
    tab.sees("Sign out")
    return tab


def test_pages_and_downloads_need_sign_in_and_runs_follow_the_account(guarded, visit, tmp_path):
    server, link = guarded
    old = {"name": OWNER_COOKIE, "value": TOKEN, "url": server.url, "expires": time.time() + 600}
    ann = signed_in(visit, link, "ann", [old])
    assert ann.chart("heatmap")["title"].startswith("Effect")
    assert ann.link == link
    renewed = next(each for each in ann.context.cookies() if each["name"] == old["name"])
    assert (renewed["value"], renewed["expires"] > time.time() + 7 * 86400) == (TOKEN, True)
    assert ann.download("These numbers")

    eve = signed_in(visit, link, "eve")
    eve.sees("may not use this server")
    expect(eve.page.locator(".js-plotly-plot")).to_have_count(0)

    ann.go("Share")
    ann.press("Move to my account")
    ann.sees("Your runs")
    elsewhere = signed_in(visit, server.url, "ann")
    elsewhere.sees("Your runs")
    ann.press("Delete")
    elsewhere.press("Sign out")
    elsewhere.press("End session")
    elsewhere.sees("Sign in to go on")
    ann.sees("You have signed out")
    expect(ann.page.get_by_text("Your runs")).to_have_count(0)
    ann.press("Sign in")
    ann.page.get_by_role("button", name="ann", exact=True).click()
    ann.sees("Save title and note")
    ann.go("Data")
    mixed_table().to_csv(tmp_path / "mine.csv", index=False)
    ann.upload(tmp_path / "mine.csv")
    ann.sees("mine.csv has 120 rows and 4 columns")
