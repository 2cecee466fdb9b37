"""A finding as a sentence and as a title. Every figure and direction comes from the lines of its chart."""

from dataclasses import dataclass

import numpy as np

from kwcore.analysis.findings.results import ALONG, Finding, Findings, Shape, Span, Value
from kwcore.analysis.trust.verdict import beats_a_constant_guess
from kwcore.views.parts.digits import in_unit, percent, plain_number
from kwcore.views.parts.phrases import joined, named, shortened_names
from kwcore.views.parts.wording import class_text, mark

NOTHING_STANDS_OUT = "No column or pair makes a difference that held-out rows bear out."
NO_DETAILS = "The details are left out, since they would tell of fewer than five rows."
_VERBS = {
    Shape.PEAK: "peaks",
    Shape.DIP: "dips",
    Shape.HIGHEST: "is highest",
    Shape.LOWEST: "is lowest",
}
_PAIR_VERBS = {
    Shape.GROWS: "grows as {} rises",
    Shape.SHRINKS: "shrinks as {} rises",
    Shape.TENDS_TO_GROW: "tends to grow as {} rises",
    Shape.TENDS_TO_SHRINK: "tends to shrink as {} rises",
    Shape.REVERSES: "turns round with {}",
    Shape.VARIES: "depends on {}",
}


@dataclass(frozen=True)
class Worded:
    """`found` is one of `findings`. Users' text is marked in all that this gives."""

    found: Finding
    findings: Findings

    @property
    def title(self) -> str:
        """What it says, without its figures. It can head a slide or a chart."""
        claim = self._claim()
        return self._short(claim[0].upper() + claim[1:])

    @property
    def sentence(self) -> str:
        found = self.found
        figures = self._pair_figures() if found.is_pair else self._figures()
        twins = f" (with {named(found.twins)}, which move{'s' * (len(found.twins) == 1)} with it)"
        claim = self._claim() + (twins if found.twins else "")
        return self._short(f"{self.kind.capitalize()}, {claim}: {figures}.{self._tie()}{self._reversal()}")

    @property
    def pair_range(self) -> str:
        """How sure the difference between a pair's two effects is."""
        size, span = self._size_and_range()
        return f"The two effects differ by about {size}{self.points} ({span})."

    @property
    def kind(self) -> str:
        """Which kind of figure it gives."""
        return "as counted" if self.found.is_counted else "other things equal"

    @property
    def subject(self) -> str:
        label = self.found.label
        return (
            mark(self.findings.target) if label is None else f"the rate of {class_text(self.findings, label)}"
        )

    def where(self, column: str, values: tuple[Value, ...], name: str = "") -> str:
        """As in "age is 30 to 40"."""
        if word := self.findings.words.get(column):
            return f"{name or mark(word[0])} {'has' if values[0] else 'lacks'} {mark(f'“{word[1]}”')}"
        *first, last = map(value_text, values)
        return f"{name or mark(column)} is {', '.join(first)}{' or ' if first else ''}{last}"

    def amount(self, value: float, sign: str = "") -> str:
        """A difference, to two digits. Of a rate it is in points, which the caller says."""
        value = value if self.found.label is None else 100 * value
        text = in_unit(abs(value), self._unit)
        return f"{'−' if value < 0 else sign}{text}"

    def level(self, value: float) -> str:
        places = self.places
        if self.found.label is None:
            return in_unit(round(value, places), self._unit, 12).replace("-", "−", int(value < 0))
        return percent(value) if places < 3 or min(value, 1 - value) < 0.005 else f"{value:.1%}"

    @property
    def places(self) -> int:
        """The decimals of a level: to the second digit of the difference between the sides."""
        one, other = self.found.sides
        places = 1 - int(np.floor(np.log10(abs(one.level - other.level) or 1)))
        return places if self.found.label is None else 2 + (places >= 3)

    @property
    def points(self) -> str:
        return "" if self.found.label is None else " points"

    @property
    def _unit(self) -> str:
        return self.findings.units.get(self.findings.target or "", "") if self.found.label is None else ""

    def _claim(self) -> str:
        found, subject = self.found, self.subject
        column, (one, other), is_up = found.columns[0], found.sides, found.change.value > 0
        if found.is_pair:
            verb = _PAIR_VERBS[found.shape].format(self.name(found.columns[1]))
            return f"the effect of {self.name(column)} on {subject} {verb}"
        if found.shape in ALONG:
            return f"{subject} {'rises' if is_up else 'falls'} with {mark(column)}"
        if found.shape is Shape.STEP:
            below, above = (side.values[0] for side in (other, one))
            assert isinstance(below, Span) and isinstance(above, Span)
            ends = f"goes from {value_text(below.high)} to {value_text(above.low)}"
            return f"{subject} steps {'up' if is_up else 'down'} where {mark(column)} {ends}"
        verb = _VERBS.get(found.shape) or f"is {'higher' if is_up else 'lower'}"
        claim = f"{subject} {verb} where {self.where(column, one.values)}"
        if other.values and column not in self.findings.words:
            return f"{claim} than where {self.where(column, other.values, 'it')}"
        return claim

    def _figures(self) -> str:
        found, (one, other) = self.found, self.found.sides
        sign = 1 if found.change.value > 0 else -1
        (size, span), rows = self._size_and_range(), f"{found.rows:,} rows"
        if found.shape is Shape.LINE:
            verb = "adds" if sign > 0 else "takes off"
            step = in_unit(found.step, self.findings.units.get(found.columns[0], ""))
            return f"each step of {step} {verb} about {size}{self.points} ({span}; {rows})"
        first, second = self.level(one.level), self.level(other.level)
        if found.shape in ALONG:
            start, end = (value_text(side.values[0]) for side in (other, one))
            figures = f"from {second} to {first} as {mark(found.columns[0])} goes from {start} to {end}"
            figures += self._pace() if found.shape is Shape.CURVE else ", with ups and downs"
        elif found.shape is Shape.STEP:
            figures = f"from {second} to {first}"
        else:
            is_rest = not other.values or found.columns[0] in self.findings.words
            figures = f"{first} against {second}{' elsewhere' if is_rest else ''}"
        return f"{figures} ({span}{self.points} {'more' if sign > 0 else 'less'}; {rows})"

    def _size_and_range(self) -> tuple[str, str]:
        """Without their sign. The range is rounded outward, so that it is never narrower than it is."""
        change = self.found.change
        low, high = sorted(np.sign(change.value) * np.array([change.low, change.high]))
        units = 10.0 ** (np.floor(np.log10(np.abs([low, high]) + 1e-300)) - 1)
        ends = np.floor(low / units[0]) * units[0], np.ceil(high / units[1]) * units[1]
        return self.amount(abs(change.value)), " to ".join(map(self.amount, ends))

    def _pace(self) -> str:
        """Where three quarters of the change lie on one side of the middle."""
        (high, low), lines = self.found.sides, self.found.lines.dropna(subset="value")
        middle = np.interp(np.array([high.values[0], low.values[0]], float).mean(), lines.value, lines.level)
        share = (middle - low.level) / (high.level - low.level)
        return (
            ", mostly at the low end" if share > 0.75 else ", mostly at the high end" if share < 0.25 else ""
        )

    def _pair_figures(self) -> str:
        (first, second), (one, other), (start, end) = self.found.columns, self.found.sides, self.found.moved
        moved = f"{mark(first)} {value_text(end)} against {value_text(start)}; "
        return (
            f"it is {self.amount(one.level, '+')}{self.points} where {self.where(second, one.values)}, "
            f"and {self.amount(other.level, '+')} where {self.where(second, other.values)} "
            f"({'' if first in self.findings.words else moved}{self.found.rows:,} rows)"
        )

    def _tie(self) -> str:
        if not self.found.tied_to:
            return ""
        column, others = mark(self.found.columns[0]), joined(list(map(self.name, self.found.tied_to)))
        return f" That holds for small changes only, since {column} goes closely with {others}."

    def _reversal(self) -> str:
        found = self.found
        if found.explained_by is None:
            return ""
        one, other = (self.level(side.plain) for side in found.sides)
        figures = (
            f"from {other} to {one}" if found.shape in (*ALONG, Shape.STEP) else f"{one} against {other}"
        )
        cause = self.name(found.explained_by) if found.explained_by else "other things"
        kind = "averages" if found.label is None else "rates"
        return f" The plain {kind} say the opposite ({figures}), because these rows also differ in {cause}."

    def name(self, column: str) -> str:
        word = self.findings.words.get(column)
        return mark(f"“{word[1]}”" if word else column)

    def _short(self, sentence: str) -> str:
        return shortened_names(sentence, [*self.findings.columns, self.findings.target or ""])


class Outlined(Worded):
    """A finding by its columns alone, for a publication that may not give its levels or figures."""

    @property
    def title(self) -> str:
        return self._short(self._claim())

    @property
    def sentence(self) -> str:
        return f"{self.title}. {NO_DETAILS}"

    def _claim(self) -> str:
        words, target = self.findings.words, mark(self.findings.target)
        first, *other = (mark(words[name][0] if name in words else name) for name in self.found.columns)
        return (
            f"The effect of {first} on {target} depends on {other[0]}"
            if other
            else f"{target} depends on {first}"
        )


def value_text(value: Value) -> str:
    match value:
        case None:
            return "empty"
        case str():
            return mark(value)
        case Span(low, high, _) if np.isinf(low):
            return f"{value_text(high)} or less"
        case Span(low, high, is_above) if np.isinf(high):
            return f"above {value_text(low)}" if is_above else f"{value_text(low)} or more"
        case Span(low, high, _):
            return f"{value_text(low)} to {value_text(high)}"
    is_like_a_year = 1700 <= value < 2200 and value == round(value)
    return f"{value:.0f}" if is_like_a_year else plain_number(value).replace("-", "−", int(value < 0))


def finding_cautions(findings: Findings) -> list[str]:
    """What a reader must know before taking the findings, or their absence, at their word."""
    scores = findings.scores
    if not scores.metrics:
        return [f"Nothing could be checked on held-out rows. {scores.reason}"]
    is_ordered = scores.separation is not None and scores.separation.kind == "order"
    if findings.stated and is_ordered and not beats_a_constant_guess(scores):
        return ["These findings hold from one row to the next, but they do not forecast a later period."]
    return []
