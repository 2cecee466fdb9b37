"""The range file of svm-scale, which maps each feature's minimum and maximum to two limits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kwcore.data.columns.scaler import Scaler
from kwcore.errors import InputError
from kwcore.formats.models.model_lines import COPY_AGAIN, NUMBER, Line, digits, lines_of
from kwcore.formats.source import Source
from kwcore.space.arrays import Floats, Ints

_GIVE_THE_RIGHT_FILE = "Give the file that 'svm-scale -s' wrote, or none."


@dataclass(frozen=True, eq=False)
class Ranges:
    """scaled = (raw − center) / scale for each of `indices`. svm-scale drops every other index."""

    limits: tuple[float, float]
    indices: Ints
    center: Floats
    scale: Floats
    target: tuple[float, float] | None = None
    """The center and scale of the `y` section."""

    @property
    def scaler(self) -> Scaler:
        return Scaler.linear(self.center, self.scale)


def is_ranges(source: Source) -> bool:
    """Whether this starts as a range file does. A table's one column may be called x or y too."""
    try:
        lines = lines_of(Source(source.name, source.content[:4096]))[0]
    except InputError:
        return False
    return len(lines) > 1 and lines[0].words in (["x"], ["y"]) and _is_two_numbers(lines[1])


def read_ranges(source: Source) -> Ranges:
    lines, target = lines_of(source)[0], None
    if lines and all(map(_is_two_numbers, lines)):
        lines[0].refuse(
            "this holds centres and standard deviations, as R's e1071 writes them, and is no range file",
            "Leave it out, and give rows that are already scaled.",
        )
    if len(lines) > 3 and lines[0].words == ["y"]:
        target = _center_and_scale(lines[2], _two_numbers(lines[1]), _two_numbers(lines[2]))
        lines = lines[3:]
    if lines and lines[0].words not in (["x"], ["y"]):
        lines[0].refuse("this is not a range file, which has the line 'x' here", _GIVE_THE_RIGHT_FILE)
    if len(lines) < 3 or lines[0].words == ["y"]:
        raise InputError(f"{source.name} ends before the range of any feature: it is cut short. {COPY_AGAIN}")
    limits = _two_numbers(lines[1])
    seen: set[int] = set()
    features = {}
    for line in lines[2:]:
        if len(words := line.words) != 3:
            line.refuse("a range is an index, a minimum and a maximum")
        index, low, high = line.whole(words[0]), line.real(words[1]), line.real(words[2])
        if index in seen:
            line.refuse(f"index {index} occurs twice", "Keep one range for it.")
        seen.add(index)
        if low != high:  # svm-scale drops a constant
            features[index] = _center_and_scale(line, limits, (low, high))
    indices = sorted(features)
    center, scale = np.array([features[index] for index in indices]).reshape(-1, 2).T
    return Ranges(limits, np.array(indices, dtype=np.int64), center, scale, target)


def write_ranges(ranges: Ranges) -> str:
    """The `x` section. A target is exported in its own units, so there is no `y` section."""
    lower, upper = ranges.limits
    lows, highs = ranges.center + lower * ranges.scale, ranges.center + upper * ranges.scale
    rows = sorted(zip(ranges.indices.tolist(), lows.tolist(), highs.tolist(), strict=True))
    lines = [f"{index} {digits(low)} {digits(high)}\n" for index, low, high in rows]
    return f"x\n{digits(lower)} {digits(upper)}\n" + "".join(lines)


def _is_two_numbers(line: Line) -> bool:
    return len(line.words) == 2 and all(map(NUMBER.fullmatch, line.words))


def _two_numbers(line: Line) -> tuple[float, float]:
    if len(line.words) != 2:
        line.refuse("a range file has two numbers here, a lower and an upper one", _GIVE_THE_RIGHT_FILE)
    low, high = map(line.real, line.words)
    if low >= high:
        line.refuse(f"{low:g} is not below {high:g}")
    return low, high


def _center_and_scale(line: Line, limits: Sequence[float], extremes: Sequence[float]) -> tuple[float, float]:
    (lower, upper), (low, high) = limits, extremes
    if low > high:
        line.refuse(f"the minimum {low:g} is above the maximum {high:g}")
    scale = (high - low) / (upper - lower)
    center = low - lower * scale
    if not (scale > 0 and math.isfinite(scale) and math.isfinite(center)):
        line.refuse("the range is too wide or too narrow to compute with")
    return center, scale
