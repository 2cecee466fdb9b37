"""Working out all that a deletion takes, so that it can be named before it is done."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

from kwcore.store.run import Run, SweepRecord
from kwcore.store.sweeps import read_sweeps

Drafts = Literal["none", "spent", "all"]
"""Which untrained, untitled runs of that owner and upload go too. Spent ones only led to a deleted run."""

# A damaged record must not stop a deletion.
_FIELD = "CASE WHEN json_valid(record) THEN json_extract(record, '$.{}') END"
_DATA, _STEPS = _FIELD.format("data"), _FIELD.format("options.steps")
# A list shows models, titled runs, and an upload's latest state unless a model was trained on just that.
LISTED = f"""
    SELECT id FROM runs WHERE owner = ?1 AND (model IS NOT NULL OR title != '')
    UNION SELECT id FROM (
        SELECT id, upload AS file, {_DATA} AS data, max(created) FROM runs WHERE owner = ?1 GROUP BY upload
    ) WHERE NOT EXISTS (
        SELECT 1 FROM runs WHERE owner = ?1 AND upload = file AND model IS NOT NULL AND {_DATA} IS data
    )
"""


@dataclass(frozen=True)
class Deletion:
    runs: frozenset[str]
    """The runs that were asked for."""
    drafts: frozenset[str]
    """The untrained runs of the same uploads that go with them."""
    sweeps: frozenset[str]
    """The sweeps that go, as no remaining run shows them."""
    moved_sweeps: Mapping[str, str]
    """The sweeps that stay, each with the run that holds it afterwards."""
    holders: frozenset[str]
    """The remaining runs, anyone's, for which an uploaded file of these stays."""

    @property
    def taken(self) -> frozenset[str]:
        """The ids of all runs and sweeps that go."""
        return self.runs | self.drafts | self.sweeps


class _Sibling(NamedTuple):
    id: str
    created: float
    is_draft: bool
    is_shaped: bool


def plan_deletion(connection: sqlite3.Connection, run_ids: Collection[str], drafts: Drafts) -> Deletion:
    """What deleting these runs would take and leave."""
    asked = frozenset(run_ids)
    unlisted = frozenset(() if drafts == "none" else _drafts(connection, asked, drafts == "all"))
    gone = json.dumps([*asked, *unlisted])
    heirs = {
        sweep.id: _heir(connection, sweep, gone)
        for sweep in read_sweeps(connection, "run IN (SELECT value FROM json_each(?))", gone)
    }
    holders = connection.execute(
        """SELECT run FROM holds WHERE run NOT IN (SELECT value FROM json_each(?1))
        AND blob IN (SELECT upload FROM runs WHERE id IN (SELECT value FROM json_each(?1)))""",
        (gone,),
    )
    return Deletion(
        asked,
        unlisted,
        frozenset(sweep for sweep, heir in heirs.items() if heir is None),
        {sweep: heir for sweep, heir in heirs.items() if heir is not None},
        frozenset(run_id for (run_id,) in holders),
    )


def carry_out(connection: sqlite3.Connection, deletion: Deletion) -> None:
    connection.executemany("UPDATE sweeps SET run = ?2 WHERE id = ?1", deletion.moved_sweeps.items())
    connection.executemany("DELETE FROM runs WHERE id = ?", zip(deletion.runs | deletion.drafts))
    connection.execute("DELETE FROM blobs WHERE id NOT IN (SELECT blob FROM holds)")


def _drafts(connection: sqlite3.Connection, asked: frozenset[str], take_all: bool) -> Iterator[str]:
    """The drafts of each upload since its last remaining model or titled run. They go together or not at all.

    They stay if one is later than the deleted runs, or if one is shaped and only models are deleted.
    """
    query = "SELECT DISTINCT owner, upload FROM runs WHERE id IN (SELECT value FROM json_each(?))"
    for owner, upload in connection.execute(query, (json.dumps(list(asked)),)).fetchall():
        rows = connection.execute(
            f"""SELECT id, created, model IS NULL AND title = '', json_array_length({_STEPS})
            FROM runs WHERE owner = ? AND upload = ?""",
            (owner, upload),
        )
        siblings = list(map(_Sibling._make, rows))
        going = [run for run in siblings if run.id in asked]
        remaining = [run for run in siblings if run.id not in asked]
        last_kept = max((run.created for run in remaining if not run.is_draft), default=0)
        others = [run for run in remaining if run.created > last_kept]
        has_later = any(run.created > max(each.created for each in going) for run in others)
        has_shaped = any(run.is_shaped for run in others) and not any(run.is_draft for run in going)
        if take_all or not (has_later or has_shaped):
            yield from (run.id for run in others)


def _heir(connection: sqlite3.Connection, sweep: SweepRecord, gone: str) -> str | None:
    """A remaining run that shows the sweep: one of its owner's if possible, or else a cell's."""
    rows = connection.execute(
        f"""SELECT id, owner, record FROM runs
        WHERE (owner = ?1 OR id IN (SELECT run FROM cell_runs WHERE sweep = ?2)) AND model IS NOT NULL
        AND {_DATA} = ?3 AND id NOT IN (SELECT value FROM json_each(?4)) ORDER BY owner != ?1, created""",
        (sweep.owner, sweep.id, sweep.data_id, gone),
    )
    for run_id, owner, record in rows:
        with suppress(ValueError, TypeError, KeyError):  # a damaged run shows nothing
            if sweep.applies_to(Run.from_record(run_id, owner, json.loads(record))):
                return str(run_id)
    return None
