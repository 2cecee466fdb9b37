"""The checks, in the order in which they run. Each sees the table as the earlier ones left it."""

from collections.abc import Iterable

from kwcore.data.checks.check import Check, Origin
from kwcore.data.checks.codes import Codes, SampleWeights
from kwcore.data.checks.date_parts import DateParts
from kwcore.data.checks.formulas import TargetFormula
from kwcore.data.checks.gap_codes import GapCodes
from kwcore.data.checks.giveaways import Giveaways
from kwcore.data.checks.scales import Scales
from kwcore.data.checks.sideways import Sideways
from kwcore.data.checks.targets import Counts, StrayLabels
from kwcore.data.checks.telling_gaps import TellingGaps
from kwcore.data.checks.totals import Totals
from kwcore.data.checks.units import MixedUnits, UnwrittenUnits
from kwcore.data.checks.wild_cells import WildCells
from kwcore.data.dataset import Dataset
from kwcore.data.remarks import capped
from kwcore.errors import require_choice

BEFORE_STEPS: tuple[type[Check], ...] = (Totals, MixedUnits, GapCodes, Codes, SampleWeights)
AFTER_STEPS: tuple[type[Check], ...] = (
    *(Sideways, Counts, StrayLabels, Scales, TellingGaps, Giveaways, TargetFormula),
    *(UnwrittenUnits, WildCells, DateParts),
)
CHECK_NAMES = tuple(check.kind.option for check in (*BEFORE_STEPS, *AFTER_STEPS))
# Rows for a model that exists are read as that model asks, whatever they look like by themselves.
UNDONE_FOR_SCORING = [
    name for name in CHECK_NAMES if name not in (Totals.kind.option, MixedUnits.kind.option)
]


def checked(data: Dataset, checks: Iterable[type[Check]], origin: Origin) -> Dataset:
    """`data` as the checks leave it, with their remarks."""
    for check in checks:
        if origin.choices.undoes(check.kind) or (data.sparse is not None and not check.reads_libsvm):
            continue
        outcomes = list(check(data, origin).outcomes())
        for outcome in outcomes:
            data = data if outcome.mend is None else outcome.mend(data)
        for level in dict.fromkeys(remark.level for remark, _ in outcomes):
            data = data.with_remarks(*capped([remark for remark, _ in outcomes if remark.level is level]))
    return data


def require_known_checks(undo: Iterable[str]) -> None:
    for entry in undo:
        require_choice("The check to undo", entry.partition(":")[0], ("all", *CHECK_NAMES))
