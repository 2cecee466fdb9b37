"""Keeping sweeps, a cell at a time, so that one can go on after a restart."""

import json
import sqlite3

from kwcore.analysis.search.sweep_tasks import Cell
from kwcore.store import codec
from kwcore.store.database import Database, NotFound
from kwcore.store.run import SweepRecord


class SweepStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, sweep: SweepRecord) -> None:
        with self._database.writing() as connection:
            insert_sweep(connection, sweep)

    def record(self, sweep_id: str) -> SweepRecord:
        if not (found := self._records("id = ?", sweep_id)):
            raise NotFound("sweep")
        return found[0]

    def exists(self, sweep_id: str) -> bool:
        return bool(self._records("id = ?", sweep_id))

    def of_run(self, run_id: str, owner: str) -> list[SweepRecord]:
        return self._records("run = ? AND owner = ? ORDER BY rowid DESC", run_id, owner)

    def set_cancelled(self, sweep_id: str, cancelled: bool) -> None:
        with self._database.writing() as connection:
            connection.execute("UPDATE sweeps SET cancelled = ? WHERE id = ?", (cancelled, sweep_id))

    def save_cell(self, sweep_id: str, number: int, cell: Cell) -> None:
        with self._database.writing() as connection:
            row = (sweep_id, number, codec.pack_cell(cell))
            connection.execute("INSERT OR IGNORE INTO cells VALUES (?, ?, ?)", row)

    def count(self, sweep_id: str) -> int:
        with self._database.reading() as connection:
            return int(
                connection.execute("SELECT count(*) FROM cells WHERE sweep = ?", (sweep_id,)).fetchone()[0]
            )

    def cells(self, sweep_id: str) -> dict[int, Cell]:
        with self._database.reading() as connection:
            rows = connection.execute("SELECT number, content FROM cells WHERE sweep = ?", (sweep_id,))
            return {number: codec.unpack_cell(content) for number, content in rows}

    def _records(self, condition: str, *values: str) -> list[SweepRecord]:
        with self._database.reading() as connection:
            rows = connection.execute(f"SELECT * FROM sweeps WHERE {condition}", values)
            return [
                SweepRecord(row[0], row[1], row[2], json.loads(row[3]), bool(row[4]), row[5]) for row in rows
            ]


def insert_sweep(connection: sqlite3.Connection, sweep: SweepRecord) -> None:
    row = (sweep.id, sweep.run, sweep.owner, json.dumps(sweep.grid), sweep.cancelled, sweep.created)
    connection.execute("INSERT INTO sweeps VALUES (?, ?, ?, ?, ?, ?)", row)
