"""Lines that tell a visitor's runs apart, a search among them, and what deleting some takes."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.scores import THIS_MODEL
from kwcore.data.cells.raw_table import counted
from kwcore.store.deletion import Deletion
from kwcore.store.run import Entry
from kwcore.views.parts import wording
from kwcore.workspace.runs import Runs

# The first that a run has is shown. A constant guess wins none of them.
_METRICS = ("auc", "balanced_accuracy", "r2")


def line(runs: Runs, entry: Entry, zone: str | None) -> str:
    """Its target, model, score and time. The score is there once a page has shown it."""
    means = {
        name: mean for name, (mean, _) in runs.services.store.metrics(entry.id).get(THIS_MODEL, {}).items()
    }
    scores = [
        f"{METRIC_NAMES[name]} {means[name]:.3f}"
        for name in _METRICS
        if math.isfinite(means.get(name, math.nan))
    ]
    target = [wording.mark(entry.target)] if entry.target else []
    target += [wording.mark(f"only where {entry.which_rows}")] if entry.which_rows else []
    return " · ".join([*target, _model(entry), *scores[:1], time_in(entry.created, zone)])


def what_goes(deletion: Deletion) -> str:
    """What a deletion takes and what it leaves, in words."""
    one = len(deletion.runs) == 1
    going = ["this run" if one else counted(len(deletion.runs), "run")]
    if deletion.drafts:
        going.append(
            f"{counted(len(deletion.drafts), 'untrained version')} of {'its' if one else 'their'} table"
        )
    if deletion.sweeps:
        going.append(counted(len(deletion.sweeps), "sweep"))
    going.append(f"every link to {'it' if len(deletion.runs | deletion.drafts) == 1 else 'them'}")
    sentences = [f"This deletes {', '.join(going[:-1])} and {going[-1]}."]
    if deletion.moved_sweeps:
        sentences.append(f"Other runs still show {counted(len(deletion.moved_sweeps), 'sweep')}.")
    if deletion.holders:
        sentences.append("The uploaded data stays for the other runs that use it.")
    else:
        sentences.append("The uploaded data goes too.")
    return " ".join(sentences)


def search(entries: Sequence[Entry], wanted: str) -> list[Entry]:
    """Those that hold every word."""

    def holds_all(entry: Entry) -> bool:
        text = f"{entry.title} {entry.note} {entry.file} {entry.target or ''} {_model(entry)}".casefold()
        return all(word in text for word in wanted.casefold().split())

    return list(filter(holds_all, entries) if wanted else entries)


def time_in(moment: float, zone: str | None) -> str:
    """`zone` is what the browser calls it."""
    try:
        there: tzinfo = ZoneInfo(zone or "")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        there = UTC
    return f"{datetime.fromtimestamp(moment, there):%d %b %Y, %H:%M:%S}{' UTC' if there is UTC else ''}"


def _model(entry: Entry) -> str:
    return wording.recipe_line(entry.recipe, entry.imported) if entry.has_model else "not trained"
