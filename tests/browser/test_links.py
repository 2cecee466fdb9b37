import subprocess

import numpy as np
import pandas as pd
import psutil

from kwcore.store.store import Store
from tests.browser.harness import OWNER_COOKIE, ROOT, Server, responds
from tests.processes import free_port, has_ended, program, wait_until


def test_a_link_is_the_first_request_to_a_new_server_from_a_new_visitor(server, owner_at, planted):
    tab = owner_at("weights", planted, "rbf", classes="1-2", cut=3, third=1, measure="effect")
    seen, link = tab.chart("heatmap"), tab.link
    assert seen["title"].startswith("Effect of each pair × b")
    tab.press("Copy link")
    tab.sees(link)
    tab.forget()
    runs = len(Store(server.home).all_entries())

    with Server(server.home) as other:
        tab.open(link.replace(server.url, other.url))
        assert tab.chart("heatmap") == seen
        tab.go("Explain")
        assert tab.params["classes"] == "1-2"
        tab.page.go_back()
        assert tab.chart("heatmap") == seen
        tab.page.go_forward()
        tab.plot("shapley")
        workers = psutil.Process(other.process.pid).children(recursive=True)
    wait_until(lambda: workers and all(map(has_ended, workers)))
    assert len(Store(server.home).all_entries()) == runs


def test_a_table_goes_from_upload_to_a_published_link_that_a_second_browser_opens(server, visit, tmp_path):
    random = np.random.default_rng(0)
    contracts = ["Lifetime", *random.choice(["Month-to-month", "One year", "Two year"], 399)]
    table = pd.DataFrame({"customerID": [f"{row:04}-QZKX" for row in range(400)], "Contract": contracts})
    table = table.assign(
        tenure=random.integers(0, 72, 400), MonthlyCharges=random.uniform(20, 110, 400).round(2)
    )
    risk = np.where(table.Contract == "Month-to-month", 0.9 - table.tenure / 100, 0.1)
    table.assign(Churn=np.where(random.random(400) < risk, "Yes", "No")).to_csv(
        tmp_path / "telco.csv", index=False
    )
    owner = visit(server.url)
    heatmap = owner.train_on(tmp_path / "telco.csv")
    owner.go("Share")
    owner.press("Make a results-only link")
    previewed = owner.chart("heatmap")
    owner.page.get_by_role("button", name="Publish", exact=True).click()
    owner.sees("Published on")
    link = owner.page.locator(".st-key-results-link code").inner_text()
    assert owner.params["run"] not in link

    guest = visit(link)
    assert guest.chart("heatmap")["labels"] == previewed["labels"] == heatmap["labels"]
    guest.sees("AUC")
    guest.switch("Ranked terms")
    guest.plot("terms")
    guest.go("Share")
    report = guest.download("Results report").decode()
    assert "Month-to-month" in report and "Lifetime" not in report and "-QZKX" not in report
    assert guest.faults() == []

    owner.press("Withdraw this link")
    owner.sees("Make a results-only link")
    guest.go("Weights")
    assert len(guest.faults()) == 1


def test_two_visitors_cannot_see_or_delete_each_others_work(server, visit):
    owner = visit(server.url)
    owner.sample("Three points")
    link = owner.link
    owner.go("Share")
    owner.sees("this computer only")
    owner.page.get_by_label("Title", exact=True).fill("Mine *alone*")
    owner.press("Save title and note")
    owner.sees("Mine *alone*")
    token = next(each["value"] for each in owner.context.cookies() if each["name"] == OWNER_COOKIE)
    assert token not in owner.link

    guest = visit(link)
    guest.sees("Mine *alone*")
    guest.go("Share")
    guest.sees("This run is someone else's")
    assert "Your runs" not in guest.text()
    assert guest.page.get_by_role("button", name="Delete").count() == 0
    guest.go("Weights")
    guest.enter("C", 7)
    guest.sees("C 7")

    owner.page.close()
    owner.page = owner.context.new_page()
    owner.open(server.url)
    owner.sees("Mine *alone*")
    assert "C 7" not in owner.text()
    owner.press("Delete")
    owner.press("Delete for good")
    wait_until(lambda: "Your runs" not in owner.text())
    guest.page.reload()
    guest.plot("heatmap")
    guest.open(link)
    guest.sees("This link leads to no run")


def test_a_mangled_link_shows_a_message_and_no_analysis(server, visit):
    tab = visit(server.url)
    tab.sample("Three points")
    for mangled in (tab.link[:-1], tab.link + "&measure=efect"):
        tab.open(mangled)
        tab.sees("Ask for the link again")
        assert tab.page.locator(".js-plotly-plot").count() == 0


def test_the_documented_nginx_serves_it_under_a_path_with_sign_in(browser, visit, planted, tmp_path):
    nginx, port = program("nginx"), free_port()
    public = f"http://127.0.0.1:{port}/kernel-weights"
    with Server(tmp_path / "home", "--public-url", public) as server:
        block = (
            (ROOT / "docs" / "serving.md").read_text(encoding="utf-8").split("```nginx")[1].split("```")[0]
        )
        block = block.replace("8501", str(server.port)).replace(
            "/etc/nginx/analysts", str(tmp_path / "users")
        )
        (tmp_path / "users").write_text("analyst:{PLAIN}secret\n")
        folders = "".join(
            f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        http = f"access_log off; {folders} server {{ listen 127.0.0.1:{port}; {block} }}"
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid pid; events {{}} http {{ {http} }}"
        )
        with psutil.Popen(
            [nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"], stderr=subprocess.DEVNULL
        ) as proxy:
            try:
                wait_until(proxy.net_connections)
                assert not responds(f"{public}/")
                signed_in = {"http_credentials": {"username": "analyst", "password": "secret"}}
                tab = visit(f"{public}/", **signed_in)
                seen = tab.train_on(planted)
                assert tab.link.startswith(f"{public}/weights?run=")
                assert tab.download("These numbers").count(b"\n") == 6
                tab.press("Copy link")
                tab.sees(tab.link)
                tab.page.reload()
                np.testing.assert_array_equal(tab.chart("heatmap")["z"], seen["z"])
            finally:
                proxy.kill()


def test_on_a_slow_connection_a_second_click_does_not_undo_the_first(server, visit):
    tab = visit(server.url)
    tab.sample("Three points")
    tab.settle()
    first = tab.params
    tab.delay_requests(2000)
    buttons = tab.page.get_by_test_id("stButtonGroup")
    buttons.get_by_text("Effect", exact=True).click()
    tab.page.wait_for_timeout(1000)
    buttons.get_by_text("Ranked terms", exact=True).click()
    wait_until(lambda: "weights" in tab.params)
    tab.settle()
    assert tab.params == first | {"measure": "effect", "weights": "terms"}
    tab.sees("Largest terms by effect")

    tab.page.go_back()
    tab.sees("Effect of each pair")
    tab.page.go_back()
    tab.sees("Weight of each pair")
    assert tab.params == first
