"""A group's rule and its figures, in words."""

from dataclasses import dataclass

import numpy as np

from kwcore.analysis.findings.results import Span
from kwcore.analysis.groups.conditions import Condition
from kwcore.analysis.groups.segments import Group, Segments
from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.model.model import Direction
from kwcore.views.parts.digits import in_unit, percent
from kwcore.views.parts.phrases import joined, shortened_names
from kwcore.views.parts.wording import are_of, class_text, mark
from kwcore.views.shared.finding_words import value_text


@dataclass(frozen=True)
class GroupWords:
    """Users' text is marked in all that this gives."""

    found: Segments

    @property
    def subject(self) -> str:
        label = self.found.label
        return (
            mark(self.found.target) if label is None else f"the rate of {class_text(self._direction, label)}"
        )

    def rule(self, group: Group) -> str:
        """As in "OverTime is Yes and JobLevel is 1"."""
        by_column = [[each for each in group.rule if each.column == name] for name in group.columns]
        return joined([self._conditions(own) for own in by_column])

    def short_rule(self, group: Group) -> str:
        return shortened_names(self.rule(group), self.found.schema.by_column.inputs)

    def title(self, group: Group) -> str:
        """What the group shows, without its figures."""
        claim = f"{self.subject} is {'high' if self.found.is_high else 'low'} where {self.short_rule(group)}"
        return claim[0].upper() + claim[1:]

    def outline(self, group: Group) -> str:
        """By its columns alone, for a publication that may not give its levels or figures."""
        words = self.found.schema.parts_among(list(group.columns))
        names = dict.fromkeys(words[name][0] if name in words else name for name in group.columns)
        return f"A group stands out in {self.subject}, by {joined(list(map(mark, names)))}"

    def sentence(self, group: Group) -> str:
        return f"{self.short_rule(group)}: {self.figures(group)}"

    def figures(self, group: Group) -> str:
        found, own, usual = self.found, self.level(group.mean), self.level(self.found.mean)
        if found.label is None:
            figures = f"with an average {mark(found.target)} of {own}, against {usual} for all."
            share = f" They hold {percent(group.share)} of the total." if found.has_shares else ""
        else:
            figures = f"of which {own} {are_of(self._direction, found.label)}, against {usual} of all."
            share = f" That is {percent(group.share)} of all such cases."
        return f"{group.rows:,} rows, {figures}{share}"

    def check(self, group: Group) -> str:
        rows = f"{group.checked_rows:,} of them that had no part in choosing the rule"
        figure = "average" if self.found.label is None else "rate"
        return f"In the {rows}, the {figure} is {self.level(group.checked_mean)}."

    def level(self, value: float) -> str:
        found, places = self.found, self.places
        if found.label is None:
            return in_unit(round(value, places), found.unit, 12)
        return percent(value) if places < 3 or min(value, 1 - value) < 0.005 else f"{value:.1%}"

    @property
    def places(self) -> int:
        """The decimals of a level, which tell each group from all rows."""
        found = self.found
        least = min((abs(group.mean - found.mean) for group in found.groups), default=0) or 1
        places = 1 - int(np.floor(np.log10(least)))
        return places if found.label is None else 2 + (places >= 4)

    @property
    def _direction(self) -> Direction:
        return Direction("classification", self.found.target, None)

    def _conditions(self, own: list[Condition]) -> str:
        """Those on one column."""
        first = own[0]
        if word := self.found.schema.parts_among([first.column]).get(first.column):
            return f"{mark(word[0])} {'has' if first.value else 'lacks'} {mark(f'“{word[1]}”')}"
        spans = [each.value for each in own if isinstance(each.value, Span)]
        if len(spans) > 1:
            low, high = max(span.low for span in spans), min(span.high for span in spans)
            if np.isfinite([low, high]).all():
                return f"{mark(first.column)} is above {value_text(low)} but at most {value_text(high)}"
        values = [value_text(None if each.value == GAP_LEVEL else each.value) for each in own]
        if all(each.is_negated for each in own):
            return f"{mark(first.column)} is not {' or '.join(values)}"
        told = [f"not {text}" if each.is_negated else text for each, text in zip(own, values, strict=True)]
        return f"{mark(first.column)} is {' and '.join(told)}"
