"""Lines that tell a visitor's runs apart, and a search among them."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.scores import THIS_MODEL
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
    return f"{datetime.fromtimestamp(moment, there):%d %b %Y, %H:%M:%S}{' UTC' * (there is UTC)}"


def _model(entry: Entry) -> str:
    return wording.recipe_line(entry.recipe, entry.imported) if entry.has_model else "not trained"
