"""Keeping runs. Files, data sets and models are stored once, under the digest of their content."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from kwcore.data.dataset import Dataset
from kwcore.formats.source import Source
from kwcore.model.model import Model
from kwcore.store import codec
from kwcore.store.database import Damaged, Database, StoreError
from kwcore.store.run import Entry, Recipe, Run, StoredFile

_ENTRY = "SELECT id, owner, created, title, note, record, model IS NOT NULL FROM runs"


class NotFound(StoreError):
    def __init__(self, what: str = "run") -> None:
        super().__init__(
            f"This link leads to no {what}: it was deleted, the link is incomplete, or it belongs to "
            "another server. Ask for the link again, or start from Data."
        )


class Store:
    def __init__(self, home: Path) -> None:
        self.database = Database(home)

    def save(self, run: Run, uploads: Mapping[str, Source] | None = None) -> Run:
        """Save a new run with its new files, and with its data unless it has a `data_id` already."""
        blobs: dict[str, bytes] = {}
        files = dict(run.files)
        for role, source in (uploads or {}).items():
            files[role] = StoredFile(source.name, _add(blobs, source.content))
        run = replace(run, files=files)
        if run.data is not None and run.data_id is None:
            cells = _add(blobs, codec.pack_cells(run.data))
            run = replace(run, data_id=_add(blobs, codec.describe_data(run.data, cells)))
        model = None if run.model is None else _add(blobs, codec.pack_model(run.model))
        record = {
            "recipe": run.recipe.to_json(),
            "files": {role: {"name": file.name, "blob": file.blob} for role, file in files.items()},
            "options": run.options,
            "data": run.data_id,
            "earlier": run.earlier,
            "sample": run.sample,
        }
        with self.database.writing() as connection:
            if uploads:
                _require_room(connection, blobs)
            connection.execute(
                "INSERT INTO runs (id, owner, created, upload, record, model) VALUES (?, ?, ?, ?, ?, ?)",
                (run.id, run.owner, time.time(), run.main_file.blob, json.dumps(record), model),
            )
            held = [file.blob for file in files.values()]
            if run.data_id is not None and run.data_id not in blobs:
                held += [run.data_id, json.loads(_blob(connection, run.data_id))["cells"]]
            _hold(connection, run.id, blobs, held)
        return run

    def save_model(self, run_id: str, model: Model) -> None:
        blobs: dict[str, bytes] = {}
        blob = _add(blobs, codec.pack_model(model))
        with self.database.writing() as connection:
            _hold(connection, run_id, blobs)
            connection.execute("UPDATE runs SET model = ? WHERE id = ? AND model IS NULL", (blob, run_id))

    def run(self, run_id: str) -> Run:
        """The run with its model, but without its data: see `data`."""
        with self.database.reading() as connection:
            row = connection.execute(
                "SELECT owner, record, model FROM runs WHERE id = ?", (run_id,)
            ).fetchone()
            if row is None:
                raise _absent(connection, "runs")
            model = None if row[2] is None else codec.unpack_model(_blob(connection, row[2]))
            record = json.loads(row[1])
        return Run(
            id=run_id,
            owner=row[0],
            recipe=Recipe.from_json(record["recipe"]),
            files={role: StoredFile(file["name"], file["blob"]) for role, file in record["files"].items()},
            options=record["options"],
            data_id=record["data"],
            model=model,
            earlier=record["earlier"],
            sample=record["sample"],
        )

    def data(self, data_id: str) -> Dataset:
        with self.database.reading() as connection:
            record = json.loads(_blob(connection, data_id))
            cells = _blob(connection, record["cells"])
        return codec.unpack_data(record, cells)

    def file(self, file: StoredFile) -> Source:
        with self.database.reading() as connection:
            return Source(file.name, _blob(connection, file.blob))

    def entry(self, run_id: str) -> Entry:
        with self.database.reading() as connection:
            if (row := connection.execute(f"{_ENTRY} WHERE id = ?", (run_id,)).fetchone()) is None:
                raise _absent(connection, "runs")
            return _entry(*row)

    def entries(self, owner: str, limit: int = 500) -> list[Entry]:
        """One visitor's models, newest first, and the latest state of each upload that has none yet."""
        return self._entries(
            """WHERE id IN (
                SELECT id FROM runs WHERE owner = ?1 AND (model IS NOT NULL OR title != '')
                UNION SELECT id FROM (
                    SELECT id, max(created) FROM runs WHERE owner = ?1 GROUP BY upload HAVING count(model) = 0
                )
            ) ORDER BY created DESC LIMIT ?2""",
            owner,
            limit,
        )

    def all_entries(self) -> list[Entry]:
        return self._entries("ORDER BY created")

    def annotate(self, run_id: str, title: str, note: str) -> None:
        with self.database.writing() as connection:
            connection.execute("UPDATE runs SET title = ?, note = ? WHERE id = ?", (title, note, run_id))

    def delete(self, run_ids: Iterable[str], with_drafts: bool = False) -> None:
        """`with_drafts`: with an owner's last model of an upload, their untrained runs of it go too."""
        with self.database.writing() as connection:
            for run_id in run_ids:
                row = connection.execute("SELECT owner, upload FROM runs WHERE id = ?", (run_id,)).fetchone()
                connection.execute("DELETE FROM runs WHERE id = ?", (run_id,))
                if row and with_drafts:
                    connection.execute(
                        """DELETE FROM runs WHERE owner = ?1 AND upload = ?2 AND title = '' AND NOT EXISTS
                        (SELECT 1 FROM runs WHERE owner = ?1 AND upload = ?2 AND model IS NOT NULL)""",
                        row,
                    )
            connection.execute("DELETE FROM blobs WHERE id NOT IN (SELECT blob FROM holds)")

    def result(self, run_id: str, name: str) -> Any:
        with self.database.reading() as connection:
            query = "SELECT content FROM results WHERE run = ? AND name = ?"
            row = connection.execute(query, (run_id, name)).fetchone()
            return None if row is None else json.loads(row[0])

    def save_result(self, run_id: str, name: str, content: Any) -> None:
        with self.database.writing() as connection:
            connection.execute(
                "INSERT OR IGNORE INTO results VALUES (?, ?, ?)", (run_id, name, json.dumps(content))
            )

    def usage(self) -> tuple[int, int | None]:
        """Bytes used, and the cap."""
        with self.database.reading() as connection:
            return _usage(connection)

    def set_cap(self, size: int | None) -> None:
        with self.database.writing() as connection:
            connection.execute("INSERT OR REPLACE INTO settings VALUES ('cap', ?)", (size,))

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        with self.database.reading() as connection:
            rows = connection.execute(f"{_ENTRY} {condition}", values).fetchall()
        entries = []
        for row in rows:
            with suppress(ValueError, TypeError):  # a damaged run says so when it is opened
                entries.append(_entry(*row))
        return entries


def _entry(run_id: str, owner: str, created: float, title: str, note: str, text: str, trained: int) -> Entry:
    record = json.loads(text)
    files, recipe = record["files"], Recipe.from_json(record["recipe"])
    name = (files.get("model") or files["data"])["name"]
    return Entry(run_id, owner, created, title, note, name, recipe, bool(trained), "model" in files)


def _absent(connection: sqlite3.Connection, table: str) -> StoreError:
    """A row that is not found was deleted, unless the index that leads to it is broken."""
    sound = connection.execute(f"PRAGMA integrity_check({table})").fetchone() == ("ok",)
    return NotFound() if sound else Damaged("its index is broken")


def _add(blobs: dict[str, bytes], content: bytes) -> str:
    digest = hashlib.sha256(content).hexdigest()
    blobs[digest] = content
    return digest


def _blob(connection: sqlite3.Connection, digest: str) -> bytes:
    row = connection.execute("SELECT content FROM blobs WHERE id = ?", (digest,)).fetchone()
    if row is None and not connection.execute("SELECT 1 FROM holds WHERE blob = ?", (digest,)).fetchone():
        raise _absent(connection, "holds")
    if row is None or not isinstance(row[0], bytes) or hashlib.sha256(row[0]).hexdigest() != digest:
        raise Damaged("a file or model of this run is missing, or is not what was saved")
    return row[0]


def _hold(
    connection: sqlite3.Connection, run_id: str, new: dict[str, bytes], old: Iterable[str] = ()
) -> None:
    mending = "ON CONFLICT DO UPDATE SET content = ?2 WHERE content IS NOT ?2"
    connection.executemany(f"INSERT INTO blobs VALUES (?1, ?2) {mending}", new.items())
    connection.executemany(
        "INSERT OR IGNORE INTO holds VALUES (?, ?)", [(run_id, blob) for blob in {*new, *old}]
    )


def _usage(connection: sqlite3.Connection) -> tuple[int, int | None]:
    pages, size = (connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
    cap = connection.execute("SELECT value FROM settings WHERE name = 'cap'").fetchone()
    return pages * size, cap[0] if cap else None


def _require_room(connection: sqlite3.Connection, blobs: dict[str, bytes]) -> None:
    used, cap = _usage(connection)
    if cap is not None and used + sum(map(len, blobs.values())) > cap:
        raise StoreError(
            f"There is no room for this upload: saved work takes {used / 1e6:,.1f} MB, and the cap is "
            f"{cap / 1e6:,.1f} MB. Delete runs that you no longer need, or ask the operator to raise the cap."
        )
