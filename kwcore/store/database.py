"""The SQLite file: its format, its version and its transactions."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from json import JSONDecodeError
from pathlib import Path
from urllib.parse import quote
from zipfile import BadZipFile

from platformdirs import user_data_path

from kwcore.errors import InputError

FORMAT_VERSION = 1
HOME_VARIABLE = "KERNEL_WEIGHTS_HOME"
_BUSY_SECONDS = 60
_CAUSES = {
    sqlite3.SQLITE_CONSTRAINT: "the run was deleted meanwhile. Start again from Data",
    sqlite3.SQLITE_FULL: "the disk is full. Free some space or delete old runs, then try again",
    sqlite3.SQLITE_IOERR: "the disk refused. See that it has space and works, then try again",
    sqlite3.SQLITE_BUSY: "another program keeps store.sqlite locked. Close it, then try again",
    sqlite3.SQLITE_READONLY: "store.sqlite or its folder is read-only. Allow writing, then try again",
    sqlite3.SQLITE_CANTOPEN: "store.sqlite is gone or closed to this user. Put it back, or restart",
}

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


class Damaged(StoreError):
    def __init__(self, sign: object) -> None:
        super().__init__(
            f"Saved work could not be read, because it is damaged ({sign}). Upload the file again, or "
            f"restore store.sqlite from a backup; it is in the folder in {HOME_VARIABLE}."
        )


def default_home() -> Path:
    return Path(
        os.environ.get(HOME_VARIABLE) or user_data_path("kernel-weights", appauthor=False)
    ).expanduser()


class Database:
    """Each transaction has its own connection, so threads and processes may share the file."""

    def __init__(self, home: Path) -> None:
        self.path = home.absolute() / "store.sqlite"
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch()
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
        """Decode inside this too: what cannot be decoded is then told as damage."""
        with self._connected("Saved work could not be read") as connection:
            connection.execute("BEGIN")
            try:
                yield connection
            except (JSONDecodeError, BadZipFile, TypeError) as error:
                raise Damaged("a record is not what was saved") from error

    @contextmanager
    def writing(self, *pragmas: str) -> Iterator[sqlite3.Connection]:
        """All of it is on disk when this ends, or none of it."""
        with self._connected("Saving failed") as connection:
            for pragma in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON", *pragmas):
                connection.execute(f"PRAGMA {pragma}")
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    @contextmanager
    def _connected(self, failure: str) -> Iterator[sqlite3.Connection]:
        address = f"file:{quote(str(self.path))}?mode=rw"  # a file that is gone must not come back empty
        try:
            with closing(
                sqlite3.connect(address, timeout=_BUSY_SECONDS, isolation_level=None, uri=True)
            ) as db:
                yield db
        except sqlite3.Error as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            raise (StoreError(f"{failure}, because {cause}.") if cause else Damaged(error)) from None

    def _create(self) -> None:
        with self.writing("auto_vacuum = FULL") as connection:
            if _version(connection) == 0:  # another process may have been quicker
                for statement in _TABLES.split(";"):
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
