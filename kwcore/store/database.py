"""The SQLite file: its format, its version and its transactions."""

import logging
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
from kwcore.store.migrations import FORMAT_VERSION, STEPS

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


class StoreError(InputError):
    """Saved work could not be read or written."""


class NotFound(StoreError):
    def __init__(self, what: str = "run") -> None:
        super().__init__(
            f"This link leads to no {what}: it was deleted or withdrawn, the link is incomplete, or it "
            "belongs to another server. Ask for the link again, or start from Data."
        )


class Damaged(StoreError):
    def __init__(self, sign: object) -> None:
        super().__init__(
            f"Saved work could not be read, because it is damaged ({sign}). Upload the file again, or "
            f"restore store.sqlite from a backup; it is in the folder in {HOME_VARIABLE}."
        )


def absent(connection: sqlite3.Connection, table: str) -> StoreError:
    """A row that is not found was deleted, unless the index that leads to it is broken."""
    sound = connection.execute(f"PRAGMA integrity_check({table})").fetchone() == ("ok",)
    return NotFound() if sound else Damaged("its index is broken")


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
        if version < FORMAT_VERSION:
            self._migrate()
        elif version > FORMAT_VERSION:
            raise StoreError(
                f"The saved work has format {version}, and this release reads up to {FORMAT_VERSION}. "
                f"Upgrade Kernel Weights, or go back to {self._backup_path(FORMAT_VERSION).name} "
                "in the same folder, if there is one."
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

    def _migrate(self) -> None:
        """In one transaction, so that a kill leaves the earlier format whole."""
        with self.writing("auto_vacuum = FULL") as connection:
            done = _version(connection)  # another process may have been quicker
            if 0 < done < FORMAT_VERSION:
                self._back_up(done)
            for version, step in enumerate(STEPS[done:], done + 1):
                step(connection)
                connection.execute(f"PRAGMA user_version = {version}")

    def _backup_path(self, version: int) -> Path:
        return self.path.with_name(f"store.format-{version}.sqlite")

    def _back_up(self, version: int) -> None:
        """Copy the store beside itself. The copy gets its name only once it is whole."""
        backup = self._backup_path(version)
        partial = backup.with_suffix(".partial")
        failure = f"The saved work was not upgraded: it could not be copied to {backup} first"
        try:
            partial.unlink(missing_ok=True)
            partial.touch(mode=0o600)
            try:
                with self._connected(failure) as source, closing(sqlite3.connect(partial)) as target:
                    target.execute("PRAGMA journal_mode = OFF")
                    source.backup(target)
                partial.replace(backup)
            finally:
                partial.unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"{failure} ({error.strerror}). Mend that, then try again.") from None
        logging.getLogger(__name__).warning(
            "Upgrading the saved work. A copy of it as it was is in %s. To go back to the earlier release, "
            "stop the server and rename that copy to store.sqlite.",
            backup,
        )


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
