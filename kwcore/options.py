"""An option of a kernel or of training. Its check, flag, widget, stored form and snippet follow from it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any, Self

from kwcore.errors import InputError, listed, require_choice, require_number, require_whole

LARGEST = 1e15


@dataclass(frozen=True, eq=False)
class Option:
    name: str
    """The keyword in Python, the flag and the stored key. It is public."""
    label: str
    help: str
    default: Any
    kind: type = float
    """float, int, bool, or str for one of `choices`."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The words that it takes, each with its label. A number may take some too."""
    low: float = 0
    high: float = LARGEST
    above: bool = False
    """Whether `low` itself is ruled out."""
    step: float = 1
    unset: str = ""
    """What None stands for, if it may be None."""
    only: tuple[str, ...] = ()
    """The SVM types that it applies to, if not all."""
    tunable: bool = False
    """Whether a sweep can vary it."""
    other: Callable[[Any], Any] | None = None
    """The check of a value that is neither a word nor a number."""

    def declare(self) -> Any:
        """As a field of a dataclass that derives from `HasOptions`."""
        return field(default=self.default, metadata={"option": self})

    def applies(self, svm_type: str) -> bool:
        return not self.only or svm_type in self.only

    def checked(self, value: Any) -> Any:
        name = self.name if len(self.label) > 1 else f"{self.label} ({self.name})"
        if (value is None and self.unset) or (isinstance(value, str) and value in self.choices):
            return value
        if self.other is not None and not isinstance(value, str):
            return self.other(value)
        if self.kind is int:
            return require_whole(name, value, int(self.low), int(self.high))
        if self.kind is float:
            return require_number(name, value, self.low, self.high, above=self.above)
        require_choice(name, value, [True, False] if self.kind is bool else list(self.choices))
        return bool(value)

    def parse(self, text: str) -> Any:
        """A typed value, yet to be checked."""
        with suppress(ValueError):
            return self.kind(text)
        return text

    def shown(self, value: Any) -> str:
        if value is None or isinstance(value, str):
            return self.choices.get(value or "", self.unset)
        if isinstance(value, tuple):
            return ", ".join(f"{name}: {number:g}" for name, number in value)
        return (
            ("yes" if value else "no") if self.kind is bool else f"{value:,.{12 if self.kind is int else 4}g}"
        )


@dataclass(frozen=True)
class HasOptions:
    def __post_init__(self) -> None:
        for each in fields(self):
            object.__setattr__(self, each.name, each.metadata["option"].checked(getattr(self, each.name)))

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {each.metadata["option"].name: each.metadata["option"] for each in fields(cls)}

    @property
    def parameters(self) -> dict[str, Any]:
        """The values by their options' names, as they are stored and as Python takes them."""
        return {each.metadata["option"].name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> Self:
        attributes = {each.metadata["option"].name: each.name for each in fields(cls)}
        if unknown := [name for name in parameters if name not in attributes]:
            raise InputError(
                f"There is no training option {listed(unknown)}; choose from {listed(list(attributes), 20)}."
            )
        return cls(**{attributes[name]: value for name, value in parameters.items()})

    def changed(self, **changes: Any) -> Self:
        return self.of(self.parameters | changes)
