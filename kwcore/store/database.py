"""The SQLite file: its format, its version and its transactions."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_data_path

from kwcore.errors import InputError

FORMAT_VERSION = 1
HOME_VARIABLE = "KERNEL_WEIGHTS_HOME"
_BUSY_SECONDS = 60

_TABLES = """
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


class StoreError(InputError):
    """Saved work could not be read or written."""


def default_home() -> Path:
    return Path(
        os.environ.get(HOME_VARIABLE) or user_data_path("kernel-weights", appauthor=False)
    ).expanduser()


class Database:
    """Each transaction has its own connection, so threads and processes may share the file."""

    def __init__(self, home: Path) -> None:
        self.path = home / "store.sqlite"
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(
                f"The folder for saved work cannot be made ({error.strerror}). "
                f"Set {HOME_VARIABLE} to another."
            ) from None
        with self.reading() as connection:
            version = _version(connection)
        if version == 0:
            self._create()
        elif version > FORMAT_VERSION:
            raise StoreError(
                f"The saved work has format {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade Kernel Weights."
            )

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(self._connect()) as connection:
                connection.execute("BEGIN")
                yield connection
        except sqlite3.Error as error:
            raise StoreError(
                f"Saved work could not be read ({error}). See the folder in {HOME_VARIABLE}."
            ) from None

    @contextmanager
    def writing(self, *pragmas: str) -> Iterator[sqlite3.Connection]:
        """All of it is on disk when this ends, or none of it."""
        try:
            with closing(self._connect()) as connection:
                for pragma in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON", *pragmas):
                    connection.execute(f"PRAGMA {pragma}")
                connection.execute("BEGIN IMMEDIATE")
                yield connection
                connection.execute("COMMIT")
        except sqlite3.IntegrityError:
            raise StoreError(
                "Saving failed, because the run was deleted meanwhile. Start again from Data."
            ) from None
        except sqlite3.Error as error:
            raise StoreError(
                f"Saving failed ({error}). Earlier work is safe. Free some disk space or delete old runs, "
                "then try again."
            ) from None

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)

    def _create(self) -> None:
        with self.writing("auto_vacuum = FULL") as connection:
            if _version(connection) == 0:  # another process may have been quicker
                for statement in _TABLES.split(";"):
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
