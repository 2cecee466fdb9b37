"""Remarks about a table: what kind each is, which columns it concerns, and what would change it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from kwcore.errors import listed

_MAX_OF_A_KIND = 12


class Level(Enum):
    """What a remark asks of its reader."""

    NOTE = auto()
    """Nothing: it says how the file was read."""
    DONE = auto()
    """A check changed what the model learns from. Its remedy undoes that."""
    OFFER = auto()
    """Nothing is wrong, but its remedy may give a better model."""
    QUESTION = auto()
    """Only the user can tell. Each remedy is an answer."""
    WARNING = auto()
    """A result may mislead."""

    @property
    def may_mislead(self) -> bool:
        return self in (Level.QUESTION, Level.WARNING)


class Kind(Enum):
    """What a remark is about, in words that quote no cell and count no row. Its name is stored."""

    READING = "The file was tidied in reading"
    MISREAD = "The file may have been misread"
    ENCODING = "The file is not in Unicode, so its letters may be wrong"
    SIDEWAYS = "The table may be on its side"
    SPELLING = "Cells were tidied in reading"
    UNCLEAR_CELLS = "Some cells could not be read for certain"
    TARGET = "The target was guessed"
    NO_TARGET = "Rows without a target are not trained on"
    NO_FEATURES = "No column is usable as a feature"
    LEFT_OUT = "Some columns are left out"
    GAP_LEVEL = "Gaps count as a level of their own"
    MANY_LEVELS = "So many categories make training slow and unsure"
    STEP_GAPS = "A made column has no value in some rows"
    KEPT_ROWS = "Only some of the file's rows are kept"
    TOTALS = "Some rows are sums of other rows"
    MIXED_UNITS = "A column mixes units"
    UNWRITTEN_UNITS = "A column may mix units"
    GAP_CODE = "A number seems to stand for 'not known'"
    CODES = "Numbers seem to be codes, and not amounts"
    SAMPLE_WEIGHTS = "The weights of a sample are left out, and all rows count equally"
    COUNT = "The target is a count, and is predicted as a number"
    STRAY_LABELS = "A few rows with stray labels are set aside"
    SCALES = "Levels stand in the order of their scale"
    TELLING_GAPS = "Gaps go with the target, and count as a level of their own"
    GIVEAWAY = "A column may give the target away"
    FORMULA = "The target is calculated from other columns"
    WILD_CELLS = "A few cells lie far from all others"
    DATE_PARTS = "The target moves with a part of a date"
    UNUSED = "The model does not use some of the file's columns"
    MATCHING = "The file does not quite fit the model"
    UNLIKE_TRAINING = "Values lie far from those that the model was trained on"

    @property
    def option(self) -> str:
        """What `read_data`'s option `undo` calls the check that makes this kind."""
        return self.name.lower()


@dataclass(frozen=True)
class Remedy:
    """A button's label, and the `read_data` options that it adds, by the file's own column names."""

    label: str
    options: Mapping[str, Any] = field(hash=False)

    def applied_to(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """`options` with this remedy: lists are extended, mappings merged, and other values replaced."""
        return dict(_merged(options, self.options))


@dataclass(frozen=True)
class Remark:
    """One thing to tell the user. Code goes by `kind` and `level`, never by the words."""

    kind: Kind
    level: Level
    sentence: str
    """The evidence in full. It may quote cells and name rows."""
    columns: tuple[str, ...] = ()
    remedies: tuple[Remedy, ...] = ()

    @property
    def outline(self) -> str:
        """The remark without its evidence, for a reader who may not see the rows."""
        return f"{self.kind.value}: {listed(self.columns)}." if self.columns else f"{self.kind.value}."

    def record(self) -> dict[str, Any]:
        return {
            "kind": self.kind.name,
            "level": self.level.name,
            "sentence": self.sentence,
            "columns": list(self.columns),
            "remedies": [{"label": each.label, "options": each.options} for each in self.remedies],
        }

    @classmethod
    def read(cls, record: Mapping[str, Any]) -> "Remark":
        remedies = tuple(Remedy(each["label"], each["options"]) for each in record["remedies"])
        kind, level = Kind[record["kind"]], Level[record["level"]]
        return cls(kind, level, record["sentence"], tuple(record["columns"]), remedies)


def reading_remarks(notes: Iterable[str], warnings: Iterable[str]) -> tuple[Remark, ...]:
    """Remarks for sentences that concern the file as a whole and have no remedy."""
    return (
        *(Remark(Kind.READING, Level.NOTE, note) for note in notes),
        *(Remark(Kind.MISREAD, Level.WARNING, warning) for warning in warnings),
    )


def capped(remarks: Sequence[Remark]) -> list[Remark]:
    """The first few remarks of one kind and level, and one that stands for the rest with their remedies."""
    if not (rest := remarks[_MAX_OF_A_KIND:]):
        return list(remarks)
    columns = tuple(dict.fromkeys(name for remark in rest for name in remark.columns))
    remedies: dict[str, dict[str, Any]] = {}
    for remedy in (remedy for remark in rest for remedy in remark.remedies):
        remedies[remedy.label] = remedy.applied_to(remedies.get(remedy.label, {}))
    sentence = f"And {len(rest):,} more of this kind, in {listed(columns)}."
    together = tuple(Remedy(label, options) for label, options in remedies.items())
    return [
        *remarks[:_MAX_OF_A_KIND],
        replace(rest[0], sentence=sentence, columns=columns, remedies=together),
    ]


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return {**old, **{key: _merged(old.get(key), value) for key, value in new.items()}}
    if isinstance(old, list | tuple) and isinstance(new, list | tuple):
        return [*old, *(each for each in new if each not in old)]
    return new
