"""kernel-weights runs: the operator's view of the store."""

import re
import time
from argparse import Namespace
from datetime import datetime
from pathlib import Path

import pandas as pd

from kwcore.cli import running
from kwcore.cli.options import within_caps
from kwcore.cli.output import print_table
from kwcore.data.cells.raw_table import counted
from kwcore.errors import InputError, require_number
from kwcore.formats.source import load
from kwcore.store import archive, ownership
from kwcore.store.bundle import export_bundle, import_bundle, read_bundle
from kwcore.store.database import Damaged, NotFound, default_home
from kwcore.store.deletion import Deletion
from kwcore.store.links import ResultsLinks
from kwcore.store.run import Entry
from kwcore.store.store import Store
from kwcore.views.parts import wording
from kwcore.workspace import reach
from kwcore.workspace.config import Config

_UNITS = {"b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "tb": 10**12}


def run(options: Namespace) -> None:
    _ACTIONS[options.action](Store(default_home()), options)


def _list(store: Store, _: Namespace) -> None:
    _print_entries(store.all_entries())
    _print_usage(store)


def _delete(store: Store, options: Namespace) -> None:
    _require(store, options.ids)
    deletion = store.delete(options.ids)
    print(f"Deleted {_counts(deletion)}.")
    if deletion.holders:
        print(f"The uploaded data stays for these other runs: {' '.join(sorted(deletion.holders))}")
    _print_usage(store)


def _prune(store: Store, options: Namespace) -> None:
    before = time.time() - 86400 * require_number("--older-than", options.older_than, 0, 1e6)
    old = [
        entry
        for entry in store.all_entries()
        if entry.created < before and not (options.untitled and entry.title)
    ]
    _print_entries(old)
    run_ids = [entry.id for entry in old]
    if options.dry_run:
        print(f"Would delete {_counts(store.plan_deletion(run_ids))}.")
    else:
        print(f"Deleted {_counts(store.delete(run_ids))}.")
    _print_usage(store)


def _export(store: Store, options: Namespace) -> None:
    _require(store, [options.id])
    archive.write(Path(options.file), export_bundle(store, options.id))
    print(f"Wrote {options.file}. It holds the data.")


def _import(store: Store, options: Namespace) -> None:
    config, claim = Config.from_environment(), ownership.new_claim()
    file = load(options.file)
    with within_caps(file.name):
        bundle = read_bundle(file, ownership.awaiting(claim))
    params = import_bundle(store, bundle)
    print(f"Imported run {params['run']}.")
    _print_links(config, params, claim)
    _print_usage(store)


def _hand_over(store: Store, options: Namespace) -> None:
    config, run_id = Config.from_environment(), reach.id_in(options.link)
    _require(store, [run_id])
    _print_links(config, {"run": run_id}, ownership.hand_over(store.database, run_id))


def _withdraw(store: Store, options: Namespace) -> None:
    links, link_id = ResultsLinks(store.database), reach.id_in(options.link)
    if (run_id := links.run_behind(link_id)) is not None:
        links.withdraw(run_id)
        print(f"Withdrew the results-only link of run {run_id}.")
        return
    _require(store, [link_id])
    links.withdraw(link_id)
    renewed = ownership.renew_id(store.database, link_id)
    print(f"Withdrew every link to that run. It stays in its owner's list, with the new id {renewed}.")


def _cap(store: Store, options: Namespace) -> None:
    if options.size is not None:
        store.set_cap(_size(options.size))
    _print_usage(store)


_ACTIONS = {
    "list": _list,
    "delete": _delete,
    "prune": _prune,
    "export": _export,
    "import": _import,
    "hand-over": _hand_over,
    "withdraw": _withdraw,
    "cap": _cap,
}


def _print_links(config: Config, params: dict[str, str], claim: str) -> None:
    dashboard = running.find(config)
    root = config.public_url or (dashboard.root if dashboard else None) or "http://127.0.0.1:8501"
    link = reach.address(root, "weights", params)
    print("For its owner. This link gives the run to the browser that opens it, once:")
    print(reach.owners_link(link, claim))
    print(f"For everyone else:\n{link}")


def _print_usage(store: Store) -> None:
    used, cap = store.usage()
    limit = "no cap" if cap is None else f"the cap is {cap / 1e6:,.1f} MB"
    print(f"{used / 1e6:,.1f} MB in {store.database.path}; {limit}.")


def _counts(deletion: Deletion) -> str:
    runs = counted(len(deletion.runs), "run")
    return f"{runs} and {counted(len(deletion.sweeps), 'sweep')}" if deletion.sweeps else runs


def _require(store: Store, run_ids: list[str]) -> None:
    for run_id in run_ids:
        try:
            store.entry(run_id)
        except NotFound:
            raise InputError(f"There is no run '{run_id}', so nothing was done. See 'runs list'.") from None
        except Damaged:
            continue  # it can still be deleted


def _print_entries(entries: list[Entry]) -> None:
    rows = [
        {
            "id": entry.id,
            "created": f"{datetime.fromtimestamp(entry.created):%Y-%m-%d %H:%M}",
            "owner": "nobody" if ownership.is_unclaimed(entry.owner) else entry.owner[:8],
            "file": entry.file,
            "target": entry.target or "",
            "model": wording.recipe_line(entry.recipe, entry.imported) if entry.has_model else "not trained",
            "title": entry.title,
        }
        for entry in entries
    ]
    print_table(pd.DataFrame(rows))


def _size(text: str) -> int | None:
    if text.lower() == "none":
        return None
    if not (found := re.fullmatch(r"(\d{1,6}(?:\.\d+)?)\s*([kmgt]?b)", text.lower())):
        raise InputError(f"'{text}' is not a size; write it like 500MB or 20GB, or 'none'.")
    return int(float(found[1]) * _UNITS[found[2]])
