"""What the user chose for the columns, checked against the columns that there are."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias, cast, get_args

from kwcore.data.cells.text import cell_text, tidy
from kwcore.data.dataset import ColumnType, Dataset, Label
from kwcore.data.remarks import Kind
from kwcore.data.shaping.steps import DATE_PARTS, as_list, first_name, read_steps
from kwcore.errors import InputError, listed

# Values that count as missing, in every column or by column.
Missing: TypeAlias = Label | Iterable[Label] | Mapping[str, Label | Iterable[Label]]

COLUMN_OPTIONS = ("target", "types", "use", "drop", "missing", "steps", "order", "undo")


@dataclass(frozen=True)
class Choices:
    """`target` is None to guess one, and "" for none."""

    target: str | None
    types: Mapping[str, str]
    use: Iterable[str]
    drop: Iterable[str]
    missing: Missing = ()
    order: Mapping[str, Iterable[Label]] = field(default_factory=dict)
    undo: Iterable[str] = ()
    """Checks that are not to be made: "all", a check's name, or that with ":" and a column."""

    def among(self, names: Sequence[str], file: str) -> "Choices":
        """The same choices with each name as the file spells it."""
        known = set(names)

        def find(given: object, purpose: str) -> str:
            name = tidy(cell_text(given))
            if name in known:
                return name
            alike = [other for other in names if other.casefold() == name.casefold()]
            if len(alike) != 1:
                raise InputError(
                    f"{file} has no column '{given}' {purpose}. Choose one of {listed(names, 40)}."
                )
            return alike[0]

        for name, kind in self.types.items():
            if kind not in get_args(ColumnType) and not re.fullmatch(r"text:(words|\S)", str(kind)):
                raise InputError(
                    f"Column '{name}' cannot have the type '{kind}'. Choose numeric, categorical, text or "
                    "other; for a list of answers, name what stands between them, as in 'text:;'."
                )
        target = self.target if self.target in (None, "") else find(self.target, "to be the target")
        types = {find(name, "to give a type"): kind for name, kind in self.types.items()}
        use = frozenset(find(name, "to use") for name in as_list(self.use))
        drop = frozenset(find(name, "to leave out") for name in as_list(self.drop))
        if isinstance(self.missing, Mapping):
            missing = {find(name, "with missing values"): as_list(own) for name, own in self.missing.items()}
        else:
            missing = dict.fromkeys(names, as_list(self.missing))
        if both := sorted(use & drop):
            raise InputError(f"{listed(both)} cannot be both used and left out. Choose one.")
        for name in sorted(use | {target or ""}):
            if types.get(name) == "other":
                raise InputError(
                    f"Column '{name}' has the type other, so it cannot be a feature or the target. "
                    "Set its type to numeric or categorical."
                )
        if types.get(target or "", "").startswith("text"):
            raise InputError(f"Column '{target}' is text, so it cannot be the target. Choose another.")
        order = {
            find(name, "to put in order"): [tidy(cell_text(level)) for level in as_list(levels)]
            for name, levels in self.order.items()
        }
        entries = [str(entry).partition(":") for entry in as_list(self.undo)]
        undo = frozenset(
            f"{check}:{find(name, 'to undo a check on')}" if name else check for check, _, name in entries
        )
        return Choices(target, types, use, drop, missing, order, undo)

    @property
    def named_columns(self) -> list[object]:
        """The columns that are given a role or an order."""
        return [self.target, *as_list(self.use), *as_list(self.drop), *self.order]

    def undoes(self, check: Kind, column: str = "") -> bool:
        """Whether a check is undone for the whole table, or for this column. Of choices that `among` gave."""
        return any(entry in self.undo for entry in ("all", check.option, f"{check.option}:{column}"))

    def type_of(self, name: str) -> ColumnType | None:
        return cast(ColumnType | None, self.types.get(name, "").partition(":")[0] or None)

    def separator_of(self, name: str) -> str | None:
        """Of a text column: "" for words, and None to guess."""
        given = self.types[name].partition(":")[2]
        return "" if given == "words" else given or None

    def missing_in(self, name: str) -> list[str]:
        """Of choices that `among` gave."""
        return [tidy(cell_text(value)) for value in cast(Mapping[str, Any], self.missing).get(name, ())]


def carried_over(options: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """`read_data`'s options for a table whose columns now go by other `names`, or are gone."""
    # A date's parts may be named without a step, since a check adds them.
    parts = {
        name.format(old): name.format(new) for old, new in names.items() for name, _ in DATE_PARTS.values()
    }
    kept, names = dict(options), parts | dict(names)
    if "steps" in kept:
        kept["steps"] = []
        for step in read_steps(options["steps"]):
            if names.keys() >= set(step.of):
                kept["steps"].append(replace(step, of=tuple(names[name] for name in step.of)).record())
                names[step.name] = step.name
    if kept.get("target"):
        kept["target"] = names.get(kept["target"])
    for option in kept.keys() & {"use", "drop"}:
        kept[option] = [names[name] for name in kept[option] if name in names]
    for option in kept.keys() & {"types", "missing", "order"}:
        if isinstance(kept[option], Mapping):
            kept[option] = {names[name]: chosen for name, chosen in kept[option].items() if name in names}
    if "undo" in kept:
        entries = [entry.partition(":") for entry in kept["undo"]]
        kept["undo"] = [
            check + colon + names.get(name, "") for check, colon, name in entries if name in (*names, "")
        ]
    return kept


def with_missing(missing: Mapping[str, Any], columns: Iterable[str], value: Label) -> dict[str, Any]:
    """The option `missing`, with one more value for these columns."""
    return {**missing, **{name: [*missing.get(name, ()), value] for name in columns}}


def types_of(options: Mapping[str, Any], data: Dataset) -> dict[str, str]:
    """The option `types`, with any text that was taken for want of other features, so that it stays."""
    texts = [first_name(data.steps, column.name) for column in data.columns if column.is_split]
    return {**with_split({}, texts), **options.get("types", {})}


def with_split(types: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    """The option `types`, with these columns split into their words or answers."""
    return {**types, **dict.fromkeys(names, "text")}
