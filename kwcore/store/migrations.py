"""Each format of the store, as the step from the one before. A new store takes them all."""

import json
import sqlite3
from contextlib import suppress

_FORMAT_1 = """
CREATE TABLE blobs (id TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE runs (
    id TEXT PRIMARY KEY, owner TEXT NOT NULL, created REAL NOT NULL, upload TEXT NOT NULL,
    title TEXT NOT NULL DEFAULT '', note TEXT NOT NULL DEFAULT '', record TEXT NOT NULL, model TEXT
);
CREATE INDEX runs_by_owner ON runs (owner, upload);
CREATE TABLE holds (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, blob TEXT NOT NULL REFERENCES blobs,
    PRIMARY KEY (run, blob)
);
CREATE INDEX holds_by_blob ON holds (blob);
CREATE TABLE results (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, name TEXT NOT NULL, content TEXT NOT NULL,
    PRIMARY KEY (run, name)
);
CREATE TABLE sweeps (
    id TEXT PRIMARY KEY, run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, owner TEXT NOT NULL,
    grid TEXT NOT NULL, cancelled INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX sweeps_by_run ON sweeps (run);
CREATE TABLE cells (
    sweep TEXT NOT NULL REFERENCES sweeps ON DELETE CASCADE, number INTEGER NOT NULL, content BLOB NOT NULL,
    PRIMARY KEY (sweep, number)
);
CREATE TABLE settings (name TEXT PRIMARY KEY, value)
"""
_FORMAT_2 = """
CREATE TABLE results_links (id TEXT PRIMARY KEY, run TEXT NOT NULL UNIQUE REFERENCES runs ON DELETE CASCADE);
ALTER TABLE runs ADD COLUMN target TEXT;
ALTER TABLE sweeps ADD COLUMN created REAL
"""
_FORMAT_3 = """
ALTER TABLE results_links ADD COLUMN published REAL;
ALTER TABLE results_links ADD COLUMN content BLOB;
CREATE TABLE sign_outs (owner TEXT PRIMARY KEY, moment REAL NOT NULL);
ALTER TABLE sweeps ADD COLUMN data TEXT;
ALTER TABLE sweeps ADD COLUMN recipe TEXT;
UPDATE sweeps SET (data, recipe) = (
    SELECT json_extract(record, '$.data'), json_extract(record, '$.recipe') FROM runs
    WHERE runs.id = sweeps.run AND json_valid(record)
);
CREATE TABLE cell_runs (
    sweep TEXT NOT NULL REFERENCES sweeps ON DELETE CASCADE,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    PRIMARY KEY (run, sweep)
);
"""


def _to_format_1(connection: sqlite3.Connection) -> None:
    _execute(connection, _FORMAT_1)


def _to_format_2(connection: sqlite3.Connection) -> None:
    _execute(connection, _FORMAT_2)
    for run_id, record in connection.execute("SELECT id, record FROM runs").fetchall():
        with suppress(ValueError, TypeError):  # it has no data, or is damaged and says so when opened
            found = connection.execute(
                "SELECT content FROM blobs WHERE id = ?", (json.loads(record)["data"],)
            )
            target = json.loads(found.fetchone()[0])["target"]
            connection.execute("UPDATE runs SET target = ? WHERE id = ?", (target, run_id))


def _to_format_3(connection: sqlite3.Connection) -> None:
    _execute(connection, _FORMAT_3)


def _execute(connection: sqlite3.Connection, statements: str) -> None:
    """`executescript` would end the transaction."""
    for statement in statements.split(";"):
        connection.execute(statement)


STEPS = (_to_format_1, _to_format_2, _to_format_3)
FORMAT_VERSION = len(STEPS)
