import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from kwcore.store.database import StoreError
from kwcore.store.store import Store

FORMAT_1 = Path(__file__).with_name("format_1") / "store.sqlite"
# Opens the store, and dies before the statement with that number. A tiny cache makes changes reach the file.
DYING = """
import itertools, os, pathlib, sqlite3, sys
from kwcore.store.database import Database
connect, count = sqlite3.connect, itertools.count()
def doomed(*given, **named):
    connection = connect(*given, **named)
    connection.execute("PRAGMA cache_size = 1")
    connection.set_trace_callback(lambda _: next(count) == int(sys.argv[2]) and os.kill(os.getpid(), 9))
    return connection
sqlite3.connect = doomed
Database(pathlib.Path(sys.argv[1]))
"""


def contents(path):
    """All that format 1 holds."""
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        widths = {"runs": 8, "sweeps": 5, "blobs": 2, "holds": 2, "results": 3, "cells": 3, "settings": 2}
        return {
            table: [row[:width] for row in connection.execute(f"SELECT * FROM {table}")]
            for table, width in widths.items()
        }


def test_a_kill_at_any_point_of_the_migration_loses_nothing(tmp_path):
    released, half_written = contents(shutil.copy(FORMAT_1, tmp_path)), 0
    for statement in range(6, 400, 4):
        (home := tmp_path / str(statement)).mkdir()
        path = Path(shutil.copy(FORMAT_1, home))
        status = subprocess.call([sys.executable, "-c", DYING, home, str(statement)])
        assert status in (0, -signal.SIGKILL)
        half_written += bool(status) and path.read_bytes() != FORMAT_1.read_bytes()
        store = Store(home)
        assert contents(path) == contents(home / "store.format-1.sqlite") == released
        for entry in store.all_entries():
            data_id = store.run(entry.id).data_id
            assert entry.target == (data_id and store.data(data_id).target)
        if status == 0:
            break
    assert (status, half_written > 2) == (0, True)


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0], list(connection.iterdump())


@pytest.mark.parametrize("version", [1, 2])
def test_an_upgrade_first_keeps_a_copy_and_says_where(version, tmp_path, caplog):
    before = dump(shutil.copy(FORMAT_1.parents[1] / f"format_{version}" / "store.sqlite", tmp_path))
    store = Store(tmp_path)
    store.delete([entry.id for entry in store.all_entries()])
    Store(tmp_path)
    copy = tmp_path / f"store.format-{version}.sqlite"
    assert dump(copy) == before
    assert set(tmp_path.iterdir()) == {copy, tmp_path / "store.sqlite"}
    assert caplog.text.count(str(copy)) == 1


def test_a_store_that_cannot_be_copied_is_not_upgraded(tmp_path):
    before = dump(path := shutil.copy(FORMAT_1, tmp_path))
    (tmp_path / "store.format-1.sqlite").mkdir()
    with pytest.raises(StoreError, match="not upgraded"):
        Store(tmp_path)
    assert dump(path) == before


def test_a_new_store_needs_no_copy(tmp_path):
    Store(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["store.sqlite"]
