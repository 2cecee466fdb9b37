"""What the user chose for the columns, checked against the columns that there are."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import cast, get_args

from kwcore.data.cells import cell_text, tidy
from kwcore.data.dataset import ColumnType
from kwcore.errors import InputError, listed


@dataclass(frozen=True)
class Choices:
    """`target` is None to guess one, and "" for none."""

    target: str | None
    types: Mapping[str, str]
    use: Iterable[str]
    drop: Iterable[str]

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
            if kind not in get_args(ColumnType):
                raise InputError(
                    f"Column '{name}' cannot have the type '{kind}'. Choose numeric, categorical or other."
                )
        target = self.target if self.target in (None, "") else find(self.target, "to be the target")
        types = {find(name, "to give a type"): kind for name, kind in self.types.items()}
        use = frozenset(find(name, "to use") for name in _several(self.use))
        drop = frozenset(find(name, "to leave out") for name in _several(self.drop))
        if both := sorted(use & drop):
            raise InputError(f"{listed(both)} cannot be both used and left out. Choose one.")
        for name in sorted(use | {target or ""}):
            if types.get(name) == "other":
                raise InputError(
                    f"Column '{name}' has the type other, so it cannot be a feature or the target. "
                    "Set its type to numeric or categorical."
                )
        return Choices(target, types, use, drop)

    def type_of(self, name: str) -> ColumnType | None:
        return cast(ColumnType | None, self.types.get(name))


def _several(names: Iterable[str]) -> Iterable[str]:
    return [names] if isinstance(names, str) else names
