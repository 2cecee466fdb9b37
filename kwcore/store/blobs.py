"""Files, data sets and models, each kept once under the digest of its content."""

import hashlib
import sqlite3
from collections.abc import Iterable, Mapping

from kwcore.store.database import Damaged, StoreError, absent


def add_blob(blobs: dict[str, bytes], content: bytes) -> str:
    digest = hashlib.sha256(content).hexdigest()
    blobs[digest] = content
    return digest


def read_blob(connection: sqlite3.Connection, digest: str) -> bytes:
    row = connection.execute("SELECT content FROM blobs WHERE id = ?", (digest,)).fetchone()
    if row is None and not connection.execute("SELECT 1 FROM holds WHERE blob = ?", (digest,)).fetchone():
        raise absent(connection, "holds")
    if row is None or not isinstance(row[0], bytes) or hashlib.sha256(row[0]).hexdigest() != digest:
        raise Damaged("a file or model of this run is missing, or is not what was saved")
    return row[0]


def hold(
    connection: sqlite3.Connection, run_id: str, new: Mapping[str, bytes], old: Iterable[str] = ()
) -> None:
    """Keep these for as long as the run exists. A new copy mends a damaged one."""
    mending = "ON CONFLICT (id) DO UPDATE SET content = ?2 WHERE content IS NOT ?2"
    connection.executemany(f"INSERT INTO blobs VALUES (?1, ?2) {mending}", new.items())
    connection.executemany(
        "INSERT OR IGNORE INTO holds VALUES (?, ?)", [(run_id, blob) for blob in {*new, *old}]
    )


def usage(connection: sqlite3.Connection) -> tuple[int, int | None]:
    pages, size = (connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
    cap = connection.execute("SELECT value FROM settings WHERE name = 'cap'").fetchone()
    return pages * size, cap[0] if cap else None


def require_room(connection: sqlite3.Connection, blobs: Mapping[str, bytes]) -> None:
    used, cap = usage(connection)
    if cap is not None and used + sum(map(len, blobs.values())) > cap:
        raise StoreError(
            f"There is no room for this upload: saved work takes {used / 1e6:,.1f} MB, and the cap is "
            f"{cap / 1e6:,.1f} MB. Delete runs that you no longer need, or ask the operator to raise the cap."
        )
