"""The refusals that users see."""

from collections.abc import Sequence
from numbers import Real


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


def listed(names: Sequence[object], limit: int = 8) -> str:
    """Quote some names for a message, and count the rest."""
    shown = ", ".join(f"'{name}'" for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def require_number(name: str, value: object, low: float, high: float, *, above: bool = False) -> float:
    """Return `value` as a float if it lies from `low` (or just `above` it) to `high`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if (number > low if above else number >= low) and number <= high:
            return number
    start = f"above {low:g} and at most" if above else f"from {low:g} to"
    raise InputError(f"{name} is {value!s}; give a number {start} {high:g}.")


def require_whole(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, Real) and low <= float(value) <= high and float(value).is_integer():
        return int(float(value))
    raise InputError(f"{name} is {value!s}; give a whole number from {low:,} to {high:,}.")


def require_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise InputError(f"{name} is '{value}'; choose one of {listed(choices, 20)}.")
