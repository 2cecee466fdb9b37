"""Keeping runs."""

import json
import sqlite3
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from kwcore.data.dataset import Dataset
from kwcore.data.shaping.steps import read_steps, which_rows
from kwcore.formats.source import Source
from kwcore.model.model import Model
from kwcore.store import codec
from kwcore.store.blobs import add_blob, hold, read_blob, require_room, usage
from kwcore.store.database import Database, StoreError, absent
from kwcore.store.deletion import LISTED, Deletion, Drafts, carry_out, plan_deletion
from kwcore.store.run import Entry, Recipe, Run, StoredFile

_ENTRY = "SELECT id, owner, created, title, note, record, model IS NOT NULL, target FROM runs"


class Store:
    def __init__(self, home: Path) -> None:
        self.database = Database(home)
        self._in_use: WeakValueDictionary[str, Dataset] = WeakValueDictionary()

    def save(self, run: Run, uploads: Mapping[str, Source] | None = None, once: bool = False) -> Run:
        """Save a new run with its new files, and with its data unless it has a `data_id` already.

        With `once`, an equal trained run of the same owner is given back in its place.
        """
        blobs: dict[str, bytes] = {}
        files = dict(run.files)
        for role, source in (uploads or {}).items():
            files[role] = StoredFile(source.name, add_blob(blobs, source.content))
        run = replace(run, files=files)
        if run.data is not None and run.data_id is None:
            cells = add_blob(blobs, codec.pack_cells(run.data))
            run = replace(run, data_id=add_blob(blobs, codec.describe_data(run.data, cells)))
        model = None if run.model is None else add_blob(blobs, codec.pack_model(run.model))
        with self.database.writing() as connection:
            query = "SELECT id FROM runs WHERE owner = ? AND upload = ? AND record = ? AND model = ?"
            same = (run.owner, run.main_file.blob, json.dumps(run.record()), model)
            if once and (found := connection.execute(query, same).fetchone()):
                return replace(run, id=found[0])
            if uploads:
                require_room(connection, blobs)
            insert_run(connection, run, model, blobs)
        return run

    def save_model(self, run_id: str, model: Model, recipe: Recipe | None = None) -> None:
        """`recipe` is what was trained, where a search or the choice of a solver settled it."""
        blobs: dict[str, bytes] = {}
        blob = add_blob(blobs, codec.pack_model(model))
        with self.database.writing() as connection:
            hold(connection, run_id, blobs)
            if recipe is not None:
                connection.execute(
                    "UPDATE runs SET record = json_set(record, '$.recipe', json(?)) "
                    "WHERE id = ? AND model IS NULL",
                    (json.dumps(recipe.to_json()), run_id),
                )
            connection.execute("UPDATE runs SET model = ? WHERE id = ? AND model IS NULL", (blob, run_id))

    def run(self, run_id: str) -> Run:
        """The run with its model, but without its data: see `data`."""
        with self.database.reading() as connection:
            row = connection.execute(
                "SELECT owner, record, model FROM runs WHERE id = ?", (run_id,)
            ).fetchone()
            if row is None:
                raise absent(connection, "runs")
            model = None if row[2] is None else codec.unpack_model(read_blob(connection, row[2]))
            return replace(Run.from_record(run_id, row[0], json.loads(row[1])), model=model)

    def data(self, data_id: str) -> Dataset:
        """All runs on one table share one copy of it."""
        if (data := self._in_use.get(data_id)) is not None:
            return data
        with self.database.reading() as connection:
            record = json.loads(read_blob(connection, data_id))
            cells = read_blob(connection, record["cells"])
        return self._in_use.setdefault(data_id, codec.unpack_data(record, cells))

    def file(self, file: StoredFile) -> Source:
        with self.database.reading() as connection:
            return Source(file.name, read_blob(connection, file.blob))

    def entry(self, run_id: str) -> Entry:
        with self.database.reading() as connection:
            if (row := connection.execute(f"{_ENTRY} WHERE id = ?", (run_id,)).fetchone()) is None:
                raise absent(connection, "runs")
            return _entry(row)

    def entries(self, owner: str) -> list[Entry]:
        """One visitor's list, newest first: models, titled runs and each upload's latest untrained state."""
        return self._entries(f"WHERE id IN ({LISTED}) ORDER BY created DESC", owner)

    def all_entries(self) -> list[Entry]:
        return self._entries("ORDER BY created")

    def annotate(self, run_id: str, title: str, note: str) -> None:
        with self.database.writing() as connection:
            connection.execute("UPDATE runs SET title = ?, note = ? WHERE id = ?", (title, note, run_id))

    def plan_deletion(self, run_ids: Collection[str], drafts: Drafts = "none") -> Deletion:
        with self.database.reading() as connection:
            return plan_deletion(connection, run_ids, drafts)

    def delete(
        self, run_ids: Collection[str], drafts: Drafts = "none", confirmed: Deletion | None = None
    ) -> Deletion:
        """Delete runs, and return all that went. It is refused if that would be more than `confirmed`."""
        with self.database.writing() as connection:
            deletion = plan_deletion(connection, run_ids, drafts)
            if confirmed is not None and not deletion.taken <= confirmed.taken:
                raise StoreError("Nothing was deleted: more would go now than was named. Press Delete again.")
            carry_out(connection, deletion)
        return deletion

    def result(self, run_id: str, name: str) -> Any:
        with self.database.reading() as connection:
            query = "SELECT content FROM results WHERE run = ? AND name = ?"
            row = connection.execute(query, (run_id, name)).fetchone()
            return None if row is None else json.loads(row[0])

    def metrics(self, run_id: str) -> Any:
        """Those of its stored scores, without the held-out rows that are stored with them."""
        with self.database.reading() as connection:
            row = connection.execute(
                """SELECT json_extract(content, '$.metrics') FROM results
                WHERE run = ? AND name IN ('scores', 'validation') AND json_valid(content)""",
                (run_id,),
            ).fetchone()
            return json.loads(row[0]) if row else {}

    def save_result(self, run_id: str, name: str, content: Any) -> None:
        with self.database.writing() as connection:
            connection.execute(
                "INSERT OR REPLACE INTO results VALUES (?, ?, ?)", (run_id, name, json.dumps(content))
            )

    def usage(self) -> tuple[int, int | None]:
        """Bytes used, and the cap."""
        with self.database.reading() as connection:
            return usage(connection)

    def set_cap(self, size: int | None) -> None:
        with self.database.writing() as connection:
            connection.execute("INSERT OR REPLACE INTO settings VALUES ('cap', ?)", (size,))

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        with self.database.reading() as connection:
            rows = connection.execute(f"{_ENTRY} {condition}", values).fetchall()
        entries = []
        for row in rows:
            with suppress(ValueError, TypeError):  # a damaged run says so when it is opened
                entries.append(_entry(row))
        return entries


def _entry(row: tuple[Any, ...]) -> Entry:
    run_id, owner, created, title, note, record, trained, target = row
    run = Run.from_record(run_id, owner, json.loads(record))
    file, rows = run.main_file.name, which_rows(read_steps(run.options.get("steps", ())))
    return Entry(
        run_id, owner, created, title, note, file, run.recipe, bool(trained), run.imported, target, rows
    )


def insert_run(
    connection: sqlite3.Connection,
    run: Run,
    model: str | None,
    blobs: Mapping[str, bytes],
    title: str = "",
    note: str = "",
) -> None:
    """`model` is a digest. What the run needs and `blobs` lacks must be stored already."""
    target = None if run.data is None else run.data.target
    row = (run.id, run.owner, time.time(), run.main_file.blob, title, note, json.dumps(run.record()), model)
    connection.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*row, target))
    held = [file.blob for file in run.files.values()]
    if run.data_id is not None and run.data_id not in blobs:
        held += [run.data_id, json.loads(read_blob(connection, run.data_id))["cells"]]
    hold(connection, run.id, blobs, held)
