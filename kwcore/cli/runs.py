"""kernel-weights runs: the operator's view of the store."""

import re
import time
from argparse import Namespace
from datetime import datetime
from pathlib import Path

import pandas as pd

from kwcore.cli import running
from kwcore.cli.output import print_table
from kwcore.data.cells.raw_table import counted
from kwcore.errors import InputError, require_number
from kwcore.formats.source import load
from kwcore.store import archive
from kwcore.store.bundle import export_bundle, import_bundle
from kwcore.store.database import Damaged, NotFound, default_home
from kwcore.store.run import Entry, unclaimed
from kwcore.store.store import Store
from kwcore.views.parts import wording
from kwcore.workspace import reach
from kwcore.workspace.config import Config

_UNITS = {"b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "tb": 10**12}


def run(options: Namespace) -> None:
    store = Store(default_home())
    if options.action == "list":
        _list(store.all_entries())
    elif options.action == "delete":
        _require(store, options.ids)
        store.delete(options.ids, with_drafts=True)
        print(f"Deleted {counted(len(options.ids), 'run')}.")
    elif options.action == "export":
        _require(store, [options.id])
        archive.write(Path(options.file), export_bundle(store, options.id))
        print(f"Wrote {options.file}. It holds the data.")
        return
    elif options.action == "import":
        link = import_bundle(store, load(options.file), unclaimed())
        print(f"Imported run {link['run']}. It belongs to the first browser that opens it:")
        config = Config.from_environment()
        dashboard = running.find(config)
        root = config.public_url or (dashboard and dashboard.root) or "http://127.0.0.1:8501"
        print(reach.address(root, "weights", link))
    elif options.action == "prune":
        before = time.time() - 86400 * require_number("--older-than", options.older_than, 0, 1e6)
        old = [
            entry
            for entry in store.all_entries()
            if entry.created < before and not (options.untitled and entry.title)
        ]
        _list(old)
        if not options.dry_run:
            store.delete(entry.id for entry in old)
        print(f"{'Would delete' if options.dry_run else 'Deleted'} {counted(len(old), 'run')}.")
    elif options.size is not None:
        store.set_cap(_size(options.size))
    used, cap = store.usage()
    print(
        f"{used / 1e6:,.1f} MB in {store.database.path}; "
        f"{'no cap' if cap is None else f'the cap is {cap / 1e6:,.1f} MB'}."
    )


def _require(store: Store, run_ids: list[str]) -> None:
    for run_id in run_ids:
        try:
            store.entry(run_id)
        except NotFound:
            raise InputError(f"There is no run '{run_id}', so nothing was done. See 'runs list'.") from None
        except Damaged:
            continue  # it can still be deleted


def _list(entries: list[Entry]) -> None:
    rows = [
        {
            "id": entry.id,
            "created": f"{datetime.fromtimestamp(entry.created):%Y-%m-%d %H:%M}",
            "owner": entry.owner[:8],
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
