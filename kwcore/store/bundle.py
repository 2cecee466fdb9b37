"""A run as one file, to move it to another installation: its rows of the store, under new ids."""

import json
import re
import sqlite3
from dataclasses import dataclass, replace
from typing import Any
from zipfile import ZipFile

from kwcore.analysis.validation.costs import STAKES, Stakes
from kwcore.errors import InputError
from kwcore.formats.source import Source
from kwcore.formats.zips import member
from kwcore.store import archive, codec, model_file
from kwcore.store.blobs import add_blob, read_blob, require_room
from kwcore.store.run import MAX_NOTE, MAX_TITLE, Recipe, Run, SweepRecord, new_id
from kwcore.store.searches import SEARCH, search_from
from kwcore.store.store import Store, insert_run
from kwcore.store.sweeps import insert_sweep, read_sweeps

_ID = re.compile(r"\b[0-9a-f]{32}\b")
_READERS = {
    SEARCH: search_from,
    "scores": codec.scores_from,
    "validation": codec.scores_from,
    STAKES: Stakes.read,
}


@dataclass(frozen=True)
class _Arrival:
    run: Run
    model_blob: str | None
    blobs: dict[str, bytes]
    title: str
    note: str
    results: list[tuple[str, str, str]]


@dataclass(frozen=True)
class Bundle:
    """What a bundle holds, checked and under new ids."""

    runs: list[_Arrival]
    sweeps: list[tuple[SweepRecord, list[tuple[str, int, bytes]]]]
    link: dict[str, str]
    """The parameters of a link to it."""

    @property
    def run(self) -> Run:
        return self.runs[0].run


def export_bundle(
    store: Store, run_id: str, sweep_id: str | None = None, rows_id: str | None = None
) -> bytes:
    """The run with its results, its second file, and the sweeps that it holds, came from or is shown with."""
    run_ids = [store.entry(each).id for each in dict.fromkeys(filter(None, (run_id, rows_id)))]
    sweeps: list[dict[str, Any]] = []
    members: dict[str, bytes] = {}
    with store.database.reading() as connection:
        runs = [_run_entry(connection, each) for each in run_ids]
        for each in run_ids:
            held = connection.execute("SELECT blob FROM holds WHERE run = ?", (each,)).fetchall()
            members |= {f"blobs/{digest}": read_blob(connection, digest) for (digest,) in held}
        condition = """data = ?3
            AND (run = ?1 OR id = ?2 OR id IN (SELECT sweep FROM cell_runs WHERE run = ?1))
            ORDER BY id IS ?2, rowid"""  # the last is the one to show
        shown = read_sweeps(connection, condition, run_id, sweep_id, runs[0]["record"]["data"])
        for place, sweep in enumerate(shown):
            cells = dict(connection.execute("SELECT number, content FROM cells WHERE sweep = ?", (sweep.id,)))
            members |= {f"cells/{place}/{number}": content for number, content in cells.items()}
            entry = {"id": sweep.id, "run": run_id, "recipe": sweep.recipe.to_json(), "grid": sweep.grid}
            sweeps.append(
                entry | {"cancelled": sweep.cancelled, "created": sweep.created, "cells": list(cells)}
            )
    return archive.pack("bundle", _with_new_ids({"runs": runs, "sweeps": sweeps, "rows": rows_id}), members)


def read_bundle(source: Source, owner: str) -> Bundle:
    """Unpack and check all of a bundle. Nothing is stored yet."""
    with archive.reading(source, "bundle") as (manifest, members):
        manifest, blobs = _with_new_ids(manifest), dict[str, bytes]()
        runs = {entry["id"]: _checked_run(entry, members, blobs, owner) for entry in manifest["runs"]}
        sweeps = [
            _checked_sweep(entry, members, place, runs[entry["run"]].run)
            for place, entry in enumerate(manifest["sweeps"])
        ]
        link = {"run": manifest["runs"][0]["id"]} | ({"sweep": sweeps[-1][0].id} if sweeps else {})
        if (rows_id := manifest.get("rows")) is not None:
            link["rows"] = runs[rows_id].run.id
    return Bundle(list(runs.values()), sweeps, link)


def import_bundle(store: Store, bundle: Bundle) -> dict[str, str]:
    """Store all of a bundle or none of it, and return the parameters of a link to it."""
    with store.database.writing() as connection:
        require_room(
            connection, {digest: blob for each in bundle.runs for digest, blob in each.blobs.items()}
        )
        for each in reversed(bundle.runs):
            insert_run(connection, each.run, each.model_blob, each.blobs, each.title, each.note)
            connection.executemany("INSERT INTO results VALUES (?, ?, ?)", each.results)
        for record, cells in bundle.sweeps:
            insert_sweep(connection, record)
            connection.executemany("INSERT INTO cells VALUES (?, ?, ?)", cells)
    return bundle.link


def _run_entry(connection: sqlite3.Connection, run_id: str) -> dict[str, Any]:
    query = "SELECT title, note, record, model FROM runs WHERE id = ?"
    title, note, record, model = connection.execute(query, (run_id,)).fetchone()
    results = connection.execute("SELECT name, content FROM results WHERE run = ?", (run_id,))
    return {
        "id": run_id,
        "title": title,
        "note": note,
        "record": json.loads(record) | {"earlier": None},
        "model": model,
        "results": {name: json.loads(content) for name, content in results},
    }


def _with_new_ids(manifest: dict[str, Any]) -> dict[str, Any]:
    """An id opens a run, so none leaves an installation, and none is taken from outside."""
    new = {entry["id"]: new_id() for entry in (*manifest["runs"], *manifest["sweeps"])}
    if not all(map(_ID.fullmatch, new)) or len(new) < len(manifest["runs"]) + len(manifest["sweeps"]):
        raise InputError("its ids are wrong")
    return dict(json.loads(_ID.sub(lambda found: new.get(found[0], found[0]), json.dumps(manifest))))


def _checked_run(entry: dict[str, Any], members: ZipFile, known: dict[str, bytes], owner: str) -> _Arrival:
    blobs: dict[str, bytes] = {}

    def blob(digest: str) -> bytes:
        if digest not in known and add_blob(known, member(members, f"blobs/{digest}")) != digest:
            raise InputError("a part is not what was saved")
        return blobs.setdefault(digest, known[digest])

    run = Run.from_record(entry["id"], owner, entry["record"] | {"earlier": None})
    for file in (run.main_file, *run.files.values()):
        blob(file.blob)
    if run.data_id is not None:
        record = json.loads(blob(run.data_id))
        codec.check_cells(cells := blob(record["cells"]))
        run = replace(run, data=codec.unpack_data(record, cells))
    if entry["model"] is not None:
        run = replace(run, model=model_file.checked(codec.unpack_model(blob(entry["model"]))))
        run.with_reference()
    "".join([entry["title"], entry["note"], *(file.name for file in run.files.values())]).encode()  # all text
    for name in _READERS.keys() & entry["results"].keys():
        _READERS[name](entry["results"][name])
    results = [(run.id, name, json.dumps(content)) for name, content in entry["results"].items()]
    return _Arrival(run, entry["model"], blobs, entry["title"][:MAX_TITLE], entry["note"][:MAX_NOTE], results)


def _checked_sweep(
    entry: dict[str, Any], members: ZipFile, place: int, run: Run
) -> tuple[SweepRecord, list[tuple[str, int, bytes]]]:
    created = None if entry["created"] is None else float(entry["created"])
    # Before format 3, a sweep had the recipe of the run that held it.
    recipe = Recipe.from_json(entry["recipe"]) if "recipe" in entry else run.recipe
    grid, cancelled = dict(entry["grid"]), bool(entry["cancelled"])
    record = SweepRecord(entry["id"], run.id, run.owner, run.data_id, recipe, grid, cancelled, created)
    numbers = set(map(int, entry["cells"]))
    cells = [(record.id, number, member(members, f"cells/{place}/{number}")) for number in numbers]
    for _, _, content in cells:
        codec.unpack_cell(content)
    return record, cells
