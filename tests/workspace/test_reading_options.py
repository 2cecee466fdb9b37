from contextlib import closing

import pytest

from kwcore.errors import InputError
from kwcore.formats.source import Source
from kwcore.workspace.config import Config
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from tests.workspace.steps import trained

TEXT = "wiek,płeć,miasto,wynik\n" + "".join(
    f"{20 + row * 7 % 9},{row % 2},A{row % 3},{row % 4}\n" for row in range(12)
)
CHOICES = {"target": "wiek", "drop": ["miasto"], "missing": {"wynik": [3]}}


def test_choices_follow_their_columns_when_a_reading_option_changes(ann):
    garbled = "płeć".encode("cp1250").decode("cp1252")
    run = ann.from_files([Source("t", TEXT.encode("cp1250"))], CHOICES | {"types": {garbled: "categorical"}})
    run = ann.with_reading(run, {"encoding": "cp1250"})
    assert run.options == CHOICES | {"types": {"płeć": "categorical"}, "encoding": "cp1250"}

    numbered = ann.with_reading(run, {"skip_rows": 1, "header_rows": 0}).data
    assert (numbered.target, numbered.features) == ("column 1", ("column 2", "column 4"))
    assert ann.with_reading(run, {"separator": ";"}).options["drop"] == []


def test_a_second_file_is_read_as_the_first_was(ann):
    turned = "\n".join(map(",".join, zip(*(line.split(",") for line in TEXT.split()), strict=True)))
    file = Source("t", turned.encode("cp1250"))
    run = trained(
        ann, ann.from_files([file], CHOICES | {"encoding": "cp1250", "transpose": True, "header_rows": 0})
    )
    for second in (file, Source("t", TEXT.encode())):
        table = ann.rows_to_score(second, run).data.table
        assert (table["płeć"].sum(), table["wynik"].isna().sum()) == (6, 3)


def test_an_upload_is_read_under_the_workers_caps(tmp_path):
    rows = ",".join(map(str, range(50))) + "\n"
    with closing(Services(Config(tmp_path, workers=1, memory_cap=2**20))) as services:
        with pytest.raises(InputError, match="csv takes over the memory cap"):
            Runs(services, "visitor").from_files([Source("big.csv", rows.encode() * 100_000)])
        assert not services.store.all_entries()
