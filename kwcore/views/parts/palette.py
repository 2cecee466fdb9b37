"""The colours of every page and export. Each is legible on a light and on a dark page.

A class has the colour of its place among the sorted classes. Without classes, blue is down and orange is up.
Purple and the greys never stand for a class.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

Scale: TypeAlias = list[tuple[float, str]]

# They differ in lightness as well as in hue, so that they stay apart under the common colour blindnesses.
CLASS_COLOURS = {
    "blue": "#2a76d2",
    "orange": "#e4620e",
    "green": "#17b890",
    "red": "#a8325e",
    "yellow": "#e5b400",
    "light blue": "#7cc4f5",
    "brown": "#7d5632",
}
SIZE = "#8a5cd0"
"""Sizes, and the model's curves."""
NEUTRAL = "#8a8f98"
"""The data, and whatever is only there to compare with."""
INK = "#4d525c"
"""Outlines. The pages' style sheet turns it into the colour of their text."""


def class_colour(place: int) -> str:
    """The colour of the class at this place among the sorted classes."""
    return list(CLASS_COLOURS.values())[place % len(CLASS_COLOURS)]


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.3g})"


def diverging(low: str, high: str) -> Scale:
    """Zero is transparent, so it takes the colour of the page."""
    return [(0, low), (0.4999, tint(low, 0)), (0.5001, tint(high, 0)), (1, high)]


class Poles(NamedTuple):
    """The places of the two classes that negative and positive values speak for."""

    negative: int = 0
    positive: int = 1

    @property
    def names(self) -> tuple[str, str]:
        """Two classes so far apart that they share a colour take the first two."""
        names = list(CLASS_COLOURS)
        low, high = (names[place % len(names)] for place in self)
        return (low, high) if low != high else (names[0], names[1])

    @property
    def colours(self) -> tuple[str, str]:
        low, high = self.names
        return CLASS_COLOURS[low], CLASS_COLOURS[high]

    def of(self, values: Iterable[float]) -> list[str]:
        """The colour of each value's sign."""
        return [self.colours[bool(value > 0)] for value in values]


UP_AND_DOWN = Poles()
PANEL, GREYED = tint(NEUTRAL, 0.08), tint(NEUTRAL, 0.42)
SEQUENTIAL: Scale = [(0, tint(SIZE, 0)), (1, SIZE)]
