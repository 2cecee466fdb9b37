"""When each account last signed out. Clearing its cookie would leave its open tabs signed in."""

from kwcore.store.database import Database


class SignOuts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, owner: str, moment: float) -> None:
        with self._database.writing() as connection:
            connection.execute(
                "INSERT INTO sign_outs VALUES (?1, ?2) "
                "ON CONFLICT (owner) DO UPDATE SET moment = max(moment, ?2)",
                (owner, moment),
            )

    def latest(self, owner: str) -> float:
        """The time of the last sign-out in seconds since 1970, or 0."""
        with self._database.reading() as connection:
            row = connection.execute("SELECT moment FROM sign_outs WHERE owner = ?", (owner,)).fetchone()
        return float(row[0]) if row else 0.0
