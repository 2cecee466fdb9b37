"""Results-only links. Each is a random id that stands for a run and tells nothing of the run's own."""

from kwcore.store.database import Database
from kwcore.store.run import new_id


class ResultsLinks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def make(self, run_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute("INSERT OR IGNORE INTO results_links VALUES (?, ?)", (new_id(), run_id))

    def withdraw(self, run_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM results_links WHERE run = ?", (run_id,))

    def of_run(self, run_id: str) -> str | None:
        return self._one("SELECT id FROM results_links WHERE run = ?", run_id)

    def run_behind(self, link_id: str) -> str | None:
        return self._one("SELECT run FROM results_links WHERE id = ?", link_id)

    def _one(self, query: str, value: str) -> str | None:
        with self._database.reading() as connection:
            row = connection.execute(query, (value,)).fetchone()
        return None if row is None else str(row[0])
