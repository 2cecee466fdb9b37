"""The three real engines. Each loads a table or a CSV file as `data`, and runs a query on it."""

import csv
import io
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import duckdb
import pandas as pd
import psycopg
import pytest
from psycopg import sql

ENGINES = ["sqlite", "duckdb", "postgresql"]
_POSTGRESQL_TYPES = {"f": "double precision", "i": "bigint", "b": "boolean"}


def run_sqlite(query, source):
    """A file's columns are all text, as the shell's .import leaves them."""
    with closing(sqlite3.connect(":memory:")) as database:
        (_as_text(source) if isinstance(source, Path) else source).to_sql("data", database, index=False)
        return _result(database.execute(query))


@cache
def _duckdb():
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


def run_duckdb(query, source):
    """A file's types are DuckDB's own guess."""
    with _duckdb().cursor() as database:
        database.execute("DROP TABLE IF EXISTS data")
        rows = (
            database.read_csv(source, header=True) if isinstance(source, Path) else database.from_df(source)
        )
        rows.create("data")
        return _result(database.execute(query))


def run_postgresql(database, query, source):
    """A file's columns are all text, the one type that COPY takes any cell into."""
    table = _as_text(source) if isinstance(source, Path) else source
    columns = [
        sql.SQL("{} " + _POSTGRESQL_TYPES.get(kind.kind, "text")).format(sql.Identifier(name))
        for name, kind in table.dtypes.items()
    ]
    with database.transaction(force_rollback=True), database.cursor() as cursor:
        cursor.execute(sql.SQL("CREATE TABLE data ({})").format(sql.SQL(", ").join(columns)))
        with cursor.copy("COPY data FROM STDIN (FORMAT csv)") as copy:
            copy.write(table.to_csv(index=False, header=False, lineterminator="\r\n"))
        return _result(cursor.execute(query))


@contextmanager
def postgresql():
    """A connection to a server of its own, which listens only on a socket in a private folder."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if programs is None:
        reason = "PostgreSQL is not installed (Debian: postgresql)"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs.with_name(program), "-D", "cluster", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL, timeout=60)

        run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C.UTF-8")
        run("pg_ctl", "-l", "log", "-o", f"-F -k {folder} -p 5432 -c listen_addresses=''", "start")
        try:
            with psycopg.connect(host=folder, port=5432, user="test", dbname="postgres") as database:
                yield database
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def _as_text(path):
    text = path.read_bytes().decode("utf-8-sig")
    header, *rows = csv.reader(
        io.StringIO(text, newline=""), delimiter=max(",;", key=text.split("\n")[0].count)
    )
    return pd.DataFrame(rows, columns=header)


def _result(cursor):
    return pd.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description])
