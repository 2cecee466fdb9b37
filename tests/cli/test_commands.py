import io
import json
import subprocess
import sys
import time

import pandas as pd
import pytest

from kwcore import expand, read_data, train
from kwcore.cli.arguments import parse
from kwcore.cli.dashboard import streamlit_command
from kwcore.cli.main import main
from kwcore.store.store import Store
from kwcore.workspace.config import Config
from tests.reference import from_text, mixed_table
from tests.store.test_store import save


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mixed_table().to_csv("table.csv", index=False)

    def run(line, status=0):
        assert main(line.split()) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def test_weights_as_json_have_a_decision_for_each_class_pair_in_sort_order(run, tmp_path):
    (tmp_path / "rows").write_text("7 1:1\n3 1:3\n5 1:7\n")
    found = json.loads(run("weights rows --kernel linear --cost 100 --scaling none --format json"))[
        "decisions"
    ]
    assert [(each["negative"], each["positive"]) for each in found] == [("3", "5"), ("3", "7"), ("5", "7")]
    assert [each["intercept"] for each in found] == pytest.approx([-2.5, 2, 4 / 3])
    assert found[0]["terms"] == [
        {"features": ["x1"], "weight": pytest.approx(0.5), "coefficient": pytest.approx(0.5)}
    ]


def test_all_weights_stream_as_csv(run):
    found = pd.read_csv(io.StringIO(run("weights table.csv --all --format csv")))
    expected = expand(train(read_data("table.csv"))).top(99)
    assert dict(zip(found.term, found.weight, strict=True)) == pytest.approx(
        expected.set_index("term").weight.to_dict()
    )


def test_the_table_names_the_classes_and_a_cut_gives_its_error(run):
    assert (
        run("weights table.csv --top 1")
        .splitlines()[0]
        .startswith("Positive is toward y = yes, negative toward y = no")
    )
    cut = json.loads(run("weights table.csv --kernel rbf --max-degree 2 --format json"))["decisions"][0][
        "cut"
    ]
    assert cut["degree"] == 2
    assert 0.5 < cut["r2"] < 0.99


def test_inspect_takes_every_guess_as_a_flag(run, tmp_path):
    (tmp_path / "t").write_bytes("made today\né|k|y\n1,5|1|a\n2,5|2|b\n".encode("cp1252"))
    flags = "--encoding cp1252 --separator | --decimal , --skip-rows 1 --header-rows 1 --type k=categorical"
    found = json.loads(run(f"inspect t {flags} --target y --format json"))
    assert [(each["name"], each["type"], each["mean"]) for each in found["columns"][:2]] == [
        ("é", "numeric", 2),
        ("k", "categorical", None),
    ]
    assert "2 rows" in run(f"inspect t {flags}")


def test_sweep(run):
    found = json.loads(run("sweep table.csv --grid cost=0.001,1 --format json"))
    assert [row["cost"] for row in found["scores"]] == [0.001, 1]
    assert found["best"] == 1
    assert "optimistic" in run("sweep table.csv --folds 2")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("weights nothing.csv", "nothing.csv"),
        ("weights table.csv --target z", "no column 'z'"),
        ("weights table.csv --cost nan", "cost"),
        ("weights table.csv --top -1", "whole number"),
        ("weights table.csv --colour", "--help"),
        ("sweep table.csv --grid cost", "NAME=VALUE"),
        ("runs delete abc", "no run 'abc'"),
        ("runs cap lots", "not a size"),
        ("--public-url example", "write it like"),
    ],
)
def test_a_refusal_is_one_line_and_status_two(run, line, cause, monkeypatch):
    monkeypatch.setenv("KERNEL_WEIGHTS_PUBLIC_URL", "")
    message = run(line, status=2)
    assert cause in message
    assert message.count("\n") == 1


def test_the_operator_lists_deletes_prunes_and_caps(run, home, monkeypatch):
    store, data = Store(home), from_text("0 1:1\n1 1:3\n")
    with monkeypatch.context() as earlier:
        long_ago = time.time() - 40 * 86400
        earlier.setattr(time, "time", lambda: long_ago)
        old, titled = save(store, data), save(store, data)
    store.annotate(titled.id, "keep", "")
    new, unwanted = save(store, data), save(store, data, content=b"other")
    run(f"runs delete {unwanted.id}")
    assert "Would delete 2" in run("runs prune --older-than 30 --dry-run")
    assert old.id in run("runs prune --older-than 30 --untitled")
    assert [each.id in run("runs list") for each in (old, titled, new, unwanted)] == [
        False,
        True,
        True,
        False,
    ]
    run("runs cap 2GB")
    assert store.usage()[1] == 2 * 10**9


def test_the_dashboard_listens_on_this_computer_only_by_default(home):
    command = streamlit_command(parse([]), Config(home))
    assert {"--server.address=127.0.0.1", "--server.allowedHosts=localhost"} <= set(command)


def test_libsvms_own_warning_stays_out_of_the_refusal(tmp_path):
    incomes = [300000, 520000, 410000, 650000, 380000, 700000, 450000, 600000]
    pd.DataFrame({"age": range(20, 60, 5), "income": incomes, "y": [0, 1, 1, 0, 0, 1, 0, 1]}).to_csv(
        tmp_path / "t", index=False
    )
    command = [
        sys.executable,
        "-m",
        "kwcore.cli",
        "weights",
        tmp_path / "t",
        "--gamma",
        "0.5",
        "--scaling",
        "none",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "did not converge" in done.stderr
