"""Passing runs to another owner, and ending a run's full link."""

import secrets

from kwcore.store.database import Database
from kwcore.store.owners import owner_of
from kwcore.store.run import new_id

_UNCLAIMED = "unclaimed "


def new_claim() -> str:
    """The secret of an owner's link."""
    return secrets.token_hex(16)


def awaiting(claim: str) -> str:
    """The owner of a run until someone opens the link that holds `claim`. It is no visitor."""
    return _UNCLAIMED + owner_of(claim)


def is_unclaimed(owner: str) -> bool:
    return owner.startswith(_UNCLAIMED)


def transfer(database: Database, old_owner: str, new_owner: str) -> None:
    """Pass all runs and sweeps of one owner to another."""
    with database.writing() as connection:
        for table in ("runs", "sweeps"):
            connection.execute(f"UPDATE {table} SET owner = ? WHERE owner = ?", (new_owner, old_owner))


def hand_over(database: Database, run_id: str) -> str:
    """Take a run and its owner's sweeps of it from that owner, and return the claim to them."""
    claim = new_claim()
    with database.writing() as connection:
        values = (awaiting(claim), run_id)
        connection.execute(
            "UPDATE sweeps SET owner = ?1 WHERE run = ?2 AND owner = (SELECT owner FROM runs WHERE id = ?2)",
            values,
        )
        connection.execute("UPDATE runs SET owner = ?1 WHERE id = ?2", values)
    return claim


def renew_id(database: Database, run_id: str) -> str:
    """Give a run a new id and return it. Links that hold the old one lead nowhere afterwards."""
    renewed = new_id()
    with database.writing() as connection:
        connection.execute("PRAGMA defer_foreign_keys = ON")
        references = connection.execute(
            """SELECT name, "from" FROM sqlite_master, pragma_foreign_key_list(name)
            WHERE type = 'table' AND "table" = 'runs'"""
        ).fetchall()
        for table, column in (("runs", "id"), *references):
            connection.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (renewed, run_id))
    return renewed
