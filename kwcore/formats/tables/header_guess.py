"""Guessing where a table starts, and how many of its rows are names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from math import prod
from statistics import median_high

from kwcore.data.cells.text import is_gap, is_value
from kwcore.data.target_guess import TARGET_NAMES
from kwcore.formats.tables.grid import Row
from kwcore.formats.tables.orange import are_orange_roles, orange_marks

_MAX_HEADER_ROWS = 5
_MAX_PREAMBLE_ROWS = 40
_UNLIKELY = 0.01
_USUAL_NAME = re.compile("|".join(TARGET_NAMES) + "|id|name|date|country|region", re.IGNORECASE)


@dataclass(frozen=True)
class Body:
    """What the data rows are like, learnt from the later rows of a sample."""

    filled: int
    width: int
    first_column: int
    typed: frozenset[int]
    """The columns of numbers or dates."""
    words: dict[int, Counter[str]]
    """The texts of the other columns, in the whole sample."""

    @classmethod
    def of(cls, sample: Sequence[Row]) -> "Body":
        several = [row for row in sample if filled(row) > 1] or list(sample)
        usual = median_high(filled(row) for row in several[len(several) // 2 :])
        rows = [row for row in several if 2 * filled(row) > usual]
        rows = rows[len(rows) // 2 :]
        votes = Counter[int]()
        for row in rows:
            for place, cell in enumerate(row.cells):
                votes[place] += 0 if is_gap(cell) else 1 if is_value(cell) else -1
        typed = frozenset(place for place, vote in votes.items() if vote > 0)
        words = {
            place: Counter(row.cells[place].lower() for row in sample if place < len(row.cells))
            for place in votes.keys() - typed
        }
        first = min(_filled_places(row)[0] for row in rows)
        return cls(usual, median_high(len(row.cells) for row in rows), first, typed, words)

    def values(self, row: Row) -> int:
        return sum(is_value(cell) for place, cell in enumerate(row.cells) if place in self.typed)

    def texts(self, row: Row) -> int:
        """Cells with words where numbers or dates belong."""
        cells = [cell for place, cell in enumerate(row.cells) if place in self.typed]
        return sum(not is_gap(cell) and not is_value(cell) for cell in cells)

    def recurring(self, row: Row) -> int:
        """Cells whose words come again in their column, as levels do and names do not."""
        cells = [(place, cell) for place, cell in enumerate(row.cells) if place in self.words]
        return sum(self.words[place][cell.lower()] > 1 and not is_gap(cell) for place, cell in cells)

    def chance_of_new_words(self, row: Row) -> float:
        """That a data row has a word of its own wherever this one has (Good, 1953, Biometrika 40)."""
        columns = [self.words[place] for place in _filled_places(row) if place in self.words]
        return prod(sum(count == 1 for count in counts.values()) / counts.total() for counts in columns)

    def is_full(self, row: Row) -> bool:
        is_caption = row.cells[_filled_places(row)[0]].endswith((":", "：")) and filled(row) <= 2
        return 2 * filled(row) > self.filled and not is_caption


def filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _filled_places(row: Row) -> list[int]:
    return [place for place, cell in enumerate(row.cells) if cell]


def guess_header(sample: Sequence[Row], even: bool, target: str | None, fixed: bool) -> tuple[int, int]:
    """The positions of the table's first row and of its first data row, in rows that are not empty.

    In an `even` table no row leaves cells out. If the start is `fixed`, there is no title.
    """
    # A header that is repeated further down must not pass for a level.
    names = next((row for row in sample if filled(row) > 1), sample[0])
    repeats = not any(map(is_value, names.cells)) and any(is_value(cell) for cell in sample[-1].cells)
    body = Body.of([row for row in sample if row is names or not repeats or row.cells != names.cells])
    full = [place for place, row in enumerate(sample) if body.is_full(row)]
    if even:  # split on spaces, a title has many cells too, but not the table's number
        full = [place for place in full if body.width - 1 <= len(sample[place].cells) <= body.width] or full
    if not full:
        return 0, 0
    main = _main_row(sample, full, body)
    if fixed and sample[main].line - sample[0].line >= _MAX_HEADER_ROWS:
        main = 0
    if not _is_header(sample[main], sample[main + 1 :], body, target):
        start = main
        while start and body.values(sample[start - 1]) and not body.texts(sample[start - 1]):
            start -= 1
        return (0, main if main and start else 0) if fixed else (start, start)

    start, end = main, main + 1
    if orange_marks(sample[main : main + 3])[0] and len(sample) > main + 3:
        return 0 if fixed else start, main + 2 + are_orange_roles(sample[main + 2])
    while (
        end < len(sample) - 1
        and end - start < _MAX_HEADER_ROWS
        and _is_units(sample[end], sample[end - 1], body)
    ):
        end += 1
    while start and not even and end - start < _MAX_HEADER_ROWS:
        if sample[start - 1].line + 1 < sample[start].line or not _is_groups(sample[start - 1], body):
            break
        start -= 1
    return 0 if fixed else start, end


def _main_row(sample: Sequence[Row], full: list[int], body: Body) -> int:
    """The first full row, unless a fuller row of names, or one after a gap, shows that it was preamble."""
    main = full[0]
    for place in full[1:]:
        row = sample[place]
        if place > _MAX_PREAMBLE_ROWS or place == len(sample) - 1:
            break
        names = body.texts(row) if body.typed else filled(row)
        if not names or body.values(row) or body.recurring(row) or row.cells == sample[main].cells:
            continue
        earlier = [sample[other] for other in full if other < place]
        fuller = all(filled(other) < min(filled(row), body.filled) for other in earlier)
        spaced = row.line > sample[place - 1].line + 1 and sample[place + 1].line == row.line + 1
        is_table = (
            body.texts(sample[main]) and sum(body.values(other) == len(body.typed) for other in earlier) > 1
        )
        if not is_table and (fuller or (spaced and body.typed and names >= len(body.typed))):
            main = place
    return main


def _is_header(row: Row, below: Sequence[Row], body: Body, target: str | None) -> bool:
    if not below:
        return not any(map(is_value, row.cells))
    lacks_row_name = len(row.cells) == body.width - 1 == filled(row) > body.values(row) + body.recurring(row)
    has_usual_name = not body.recurring(row) and any(map(_USUAL_NAME.fullmatch, row.cells))
    if body.texts(row) or lacks_row_name or has_usual_name or (target and target in row.cells):
        return True
    if not body.values(row):
        repeating = sum(max(counts.values()) > 2 for counts in body.words.values())
        return 2 * body.recurring(row) < max(repeating, 1)
    return not body.recurring(row) and _is_numbered_header(row, below, body)


def _is_numbered_header(row: Row, below: Sequence[Row], body: Body) -> bool:
    """Names such as 0, 1, 2, years or wavelengths: a regular run, unlike the numbers below it."""
    places = [place for place in sorted(body.typed) if place < len(row.cells) and row.cells[place]]
    numbers = [_number(row.cells[place]) for place in places]
    others = [[_number(cell) for cell in other.cells if is_value(cell)] for other in below]
    steps = _steps(numbers)
    # Neighbouring years are names unless the rows below step just so; looser scales, unless they are scales.
    alike = [other for other in filter(_is_scale, others) if steps[:2] != [1, 1] or _steps(other) == steps]
    if _is_scale(numbers) and len(others) > 2 and len(alike) <= len(others) / 10:
        return True
    if len(numbers) < 2 or (len(numbers) > 2 and any(map(_is_run, others[:3]))):
        return False
    unlike = 0
    for place, number in zip(places, numbers, strict=True):
        column = [_number(other.cells[place]) for other in below if place < len(other.cells)]
        column = [value for value in column if value == value]
        spread = max(column, default=0) - min(column, default=0)
        outside = len(column) > 2 and not min(column) - spread <= number <= max(column) + spread
        fractional = 2 * sum(value % 1 > 0 for value in column) > len(column)
        unlike += outside or (row.cells[place].isdigit() and fractional)
    if not _is_run(numbers):
        return len(below) >= 10 and unlike == len(numbers) >= 3 and min(steps) > 0
    if numbers[:2] in ([0, 1], [1, 2]):
        return numbers[-1] >= (3 if numbers[0] == 0 else 5) or unlike >= (1 if len(numbers) > 2 else 2)
    return unlike == len(numbers) or (len(numbers) >= 4 and 2 * unlike >= len(numbers))


def _is_scale(numbers: Sequence[float]) -> bool:
    """Even steps, or round or neighbouring years, seldom come by chance, whatever the values below."""
    if len(numbers) < 2 or not all(number >= 10 and number % 1 == 0 for number in numbers):
        return False
    steps = _steps(numbers)
    are_years = all(1900 <= number <= 2100 for number in numbers) and min(steps) * max(steps) > 0
    return (len(steps) > 1 and _is_run(numbers)) or (are_years and {*map(abs, steps)} <= {1, 2, 5, 10})


def _is_run(numbers: Sequence[float]) -> bool:
    steps = set(_steps(numbers))
    return len(steps) == 1 and abs(steps.pop()) > 0


def _steps(numbers: Sequence[float]) -> list[float]:
    return [round(later - earlier, 9) for earlier, later in pairwise(numbers)]


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return float("nan")


def _is_units(row: Row, above: Row, body: Body) -> bool:
    """A further row of names, units or a survey's questions, below the main one."""
    # A name that is merged downward stands in both rows, and is no level for that.
    pairs = zip_longest(row.cells, above.cells, fillvalue="")
    own = Row(row.line, ["" if cell == upper else cell for cell, upper in pairs])
    is_heading = _filled_places(row) == [body.first_column]
    if body.values(row) or body.recurring(own) or not filled(own) or is_heading:
        return False
    has_no_units = set(row.cells) <= {"", "-", "–"}
    return body.texts(row) > 0 or has_no_units or is_rule(row) or body.chance_of_new_words(row) < _UNLIKELY


def _is_groups(row: Row, body: Body) -> bool:
    """A row of names over groups of columns, rather than a title or a `key, value` line."""
    places = _filled_places(row)
    if len(places) < 2 or row.cells[places[0]].endswith(":"):
        return len(places) == 1 and places[0] > body.first_column and len(row.cells[places[0]].split()) == 1
    if places[0] > body.first_column:
        return True
    leading = places[-1] - places[0] + 1 == len(places)
    return not any(map(is_value, row.cells)) and (not leading or (len(places) > 2 and body.is_full(row)))


def is_rule(row: Row) -> bool:
    """A line drawn under a header, as Markdown and database shells do."""
    return bool(re.fullmatch(r"[-=:+]{4,}", "".join(row.cells))) and any(len(cell) > 2 for cell in row.cells)
