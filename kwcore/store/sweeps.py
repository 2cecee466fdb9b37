"""Keeping sweeps, a cell at a time, so that one can go on after a restart."""

import json
import sqlite3
from contextlib import suppress

from kwcore.analysis.search.sweep_tasks import Cell
from kwcore.store import codec
from kwcore.store.database import Damaged, Database, NotFound
from kwcore.store.run import Recipe, Run, SweepRecord

_COLUMNS = "id, run, owner, data, recipe, grid, cancelled, created"


class SweepStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, sweep: SweepRecord) -> None:
        with self._database.writing() as connection:
            insert_sweep(connection, sweep)

    def record(self, sweep_id: str) -> SweepRecord:
        if not (found := self._records("id = ?", sweep_id)):
            raise Damaged("a sweep is not what was saved") if self.exists(sweep_id) else NotFound("sweep")
        return found[0]

    def exists(self, sweep_id: str) -> bool:
        with self._database.reading() as connection:
            return bool(connection.execute("SELECT 1 FROM sweeps WHERE id = ?", (sweep_id,)).fetchone())

    def of_run(self, run: Run, owner: str) -> list[SweepRecord]:
        """The sweeps that `run` is a cell of, then `owner`'s others that it can show, newest first."""
        of_cell = "id IN (SELECT sweep FROM cell_runs WHERE run = ?1)"
        condition = f"data = ?2 AND (owner = ?3 OR {of_cell}) ORDER BY {of_cell} DESC, rowid DESC"
        sweeps = self._records(condition, run.id, run.data_id, owner)
        return [sweep for sweep in sweeps if sweep.applies_to(run)]

    def add_cell_run(self, sweep_id: str, run_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute("INSERT OR IGNORE INTO cell_runs VALUES (?, ?)", (sweep_id, run_id))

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

    def _records(self, condition: str, *values: str | None) -> list[SweepRecord]:
        with self._database.reading() as connection:
            return read_sweeps(connection, condition, *values)


def read_sweeps(connection: sqlite3.Connection, condition: str, *values: str | None) -> list[SweepRecord]:
    """The sweeps that meet an SQL condition. A damaged one is left out."""
    sweeps = []
    for sweep_id, run_id, owner, data_id, recipe, grid, cancelled, created in connection.execute(
        f"SELECT {_COLUMNS} FROM sweeps WHERE {condition}", values
    ):
        with suppress(ValueError, TypeError, KeyError):
            fixed, varied = Recipe.from_json(json.loads(recipe)), json.loads(grid)
            sweeps.append(
                SweepRecord(sweep_id, run_id, owner, data_id, fixed, varied, bool(cancelled), created)
            )
    return sweeps


def insert_sweep(connection: sqlite3.Connection, sweep: SweepRecord) -> None:
    recipe, grid = json.dumps(sweep.recipe.to_json()), json.dumps(sweep.grid)
    row = (sweep.id, sweep.run, sweep.owner, sweep.data_id, recipe, grid, sweep.cancelled, sweep.created)
    connection.execute(f"INSERT INTO sweeps ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
