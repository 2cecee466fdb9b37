"""Results-only links, with their publications. A link's id is random, and tells nothing of its run's."""

import time
from typing import Any

from kwcore.store.database import Database, NotFound
from kwcore.store.run import new_id


class ResultsLinks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def publish(self, run_id: str, content: bytes) -> str:
        """Gives the id of the run's link, which is made if there is none."""
        with self._database.writing() as connection:
            connection.execute(
                "INSERT OR IGNORE INTO results_links (id, run) VALUES (?, ?)", (new_id(), run_id)
            )
            connection.execute(
                "UPDATE results_links SET published = ?, content = ? WHERE run = ?",
                (time.time(), content, run_id),
            )
            return str(
                connection.execute("SELECT id FROM results_links WHERE run = ?", (run_id,)).fetchone()[0]
            )

    def fill(self, link_id: str, content: bytes) -> None:
        """Give a link its first publication, unless its owner has published or withdrawn it meanwhile."""
        with self._database.writing() as connection:
            connection.execute(
                "UPDATE results_links SET published = ?, content = ? WHERE id = ? AND published IS NULL",
                (time.time(), content, link_id),
            )

    def withdraw(self, run_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM results_links WHERE run = ?", (run_id,))

    def of_run(self, run_id: str) -> str | None:
        link_id: str | None = self._one("SELECT id FROM results_links WHERE run = ?", run_id)
        return link_id

    def run_behind(self, link_id: str) -> str | None:
        run_id: str | None = self._one("SELECT run FROM results_links WHERE id = ?", link_id)
        return run_id

    def published_at(self, link_id: str) -> float | None:
        """None for a link of store format 2 that has no publication yet."""
        moment: float | None = self._one("SELECT published FROM results_links WHERE id = ?", link_id)
        return moment

    def content(self, link_id: str) -> bytes:
        if (content := self._one("SELECT content FROM results_links WHERE id = ?", link_id)) is None:
            raise NotFound()
        return bytes(content)

    def _one(self, query: str, value: str) -> Any:
        with self._database.reading() as connection:
            row = connection.execute(query, (value,)).fetchone()
        return None if row is None else row[0]
