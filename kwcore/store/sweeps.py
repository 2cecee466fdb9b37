"""Keeping sweeps, a cell at a time, so that one can go on after a restart."""

import json
from collections.abc import Collection

from kwcore.analysis.sweep_tasks import Cell
from kwcore.store import codec
from kwcore.store.database import Database
from kwcore.store.run import SweepRecord
from kwcore.store.store import NotFound


class SweepStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, sweep: SweepRecord) -> None:
        with self._database.writing() as connection:
            row = (sweep.id, sweep.run, sweep.owner, json.dumps(sweep.grid), sweep.cancelled)
            connection.execute("INSERT INTO sweeps VALUES (?, ?, ?, ?, ?)", row)

    def record(self, sweep_id: str) -> SweepRecord:
        if not (found := self._records("id = ?", sweep_id)):
            raise NotFound("sweep")
        return found[0]

    def of_run(self, run_id: str, owner: str) -> list[SweepRecord]:
        return self._records("run = ? AND owner = ? ORDER BY rowid DESC", run_id, owner)

    def set_cancelled(self, sweep_id: str, cancelled: bool) -> None:
        with self._database.writing() as connection:
            connection.execute("UPDATE sweeps SET cancelled = ? WHERE id = ?", (cancelled, sweep_id))

    def save_cell(self, sweep_id: str, number: int, cell: Cell) -> None:
        with self._database.writing() as connection:
            row = (sweep_id, number, codec.pack_cell(cell))
            connection.execute("INSERT OR IGNORE INTO cells VALUES (?, ?, ?)", row)

    def cells(self, sweep_id: str, apart_from: Collection[int] = ()) -> dict[int, Cell]:
        query = "SELECT number, content FROM cells WHERE sweep = ? AND number NOT IN (SELECT value FROM json_each(?))"
        with self._database.reading() as connection:
            rows = connection.execute(query, (sweep_id, json.dumps(list(apart_from)))).fetchall()
        return {number: codec.unpack_cell(content) for number, content in rows}

    def _records(self, condition: str, *values: str) -> list[SweepRecord]:
        with self._database.reading() as connection:
            rows = connection.execute(f"SELECT * FROM sweeps WHERE {condition}", values).fetchall()
        return [
            SweepRecord(sweep_id, run, owner, json.loads(grid), bool(cancelled))
            for sweep_id, run, owner, grid, cancelled in rows
        ]
