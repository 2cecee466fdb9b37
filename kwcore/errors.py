"""The refusals that users see."""

from collections.abc import Sequence


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


def listed(names: Sequence[object], most: int = 8) -> str:
    """Quote some names for a message, and count the rest."""
    shown = ", ".join(f"'{name}'" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
