"""Charts reduced to bars and lines, for a medium that draws its own. Each is read off its chart's table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from kwcore.analysis.findings.results import Findings
from kwcore.analysis.groups.segments import Segments
from kwcore.views.charts.findings import EQUAL, PLAIN, measured
from kwcore.views.charts.panels import has_levels, value_label
from kwcore.views.interactions.importance import ranking_unit
from kwcore.views.parts import palette
from kwcore.views.parts.palette import Poles
from kwcore.views.parts.section import Plot
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.finding_words import Worded
from kwcore.views.shared.group_words import GroupWords

MOST_BARS = 8


class Trace(NamedTuple):
    name: str
    values: Sequence[float]
    colour: str
    is_guide: bool = False
    """Whether it only stands beside the others, as the edge of a band does."""


@dataclass(frozen=True)
class Sketch:
    reading: str
    """What the values are."""
    traces: Sequence[Trace]
    unit: str | None
    """Of the values; None if they are shares."""


@dataclass(frozen=True)
class Bars(Sketch):
    labels: Sequence[str]
    rows: Sequence[int] = ()
    """Behind each label, if they are to be shown."""
    colours: Sequence[str] = ()
    """Of each bar, if they differ within the one trace."""
    worded_to: int | None = None
    """The decimals that the sentences beside it give the same values."""

    @property
    def places(self) -> int:
        """The decimals to show. A share above zero is never shown as none."""
        sizes = np.abs([trace.values for trace in self.traces])
        if not sizes.any():
            return 0
        least, most = np.floor(np.log10([sizes[sizes > 0].min(), sizes.max()])).astype(int).tolist()
        if self.worded_to is None:
            return int(1 - most + (most >= 2))
        return int(max(self.worded_to, min(-least, 5)) if self.unit is None else self.worded_to)


@dataclass(frozen=True)
class Curve(Sketch):
    places: Sequence[float]
    across: str
    """What the places are values of."""


@dataclass(frozen=True, kw_only=True)
class Sketched(Plot):
    sketch: Sketch
    title: str
    """The chart's, with users' text marked where that is known."""


def ranking_sketch(plot: Plot, findings: Findings) -> Sketched:
    top = plot.chart.table.head(MOST_BARS)
    what = ranking_unit(findings)[1]
    reading = f"{what[0].upper()}{what[1:]}, by column.{'' if top.matters.all() else ' Grey may be noise.'}"
    colours = np.where(top.matters, palette.SIZE, palette.NEUTRAL).tolist()
    traces = [Trace("Size", top["size"].tolist(), palette.SIZE)]
    unit = "" if findings.classes else findings.units.get(findings.target or "", "")
    return _with(plot, Bars(reading, traces, unit, top.column.tolist(), colours=colours))


def terms_sketch(plot: Plot, measure: str, poles: Poles | None) -> Sketched:
    top = plot.chart.table.head(MOST_BARS)
    traces = [Trace(measure.capitalize(), top[measure].tolist(), palette.SIZE)]
    colours = poles.of(top[measure]) if poles else ()
    return _with(plot, Bars(plot.chart.reading, traces, "", top.term.tolist(), colours=colours))


def groups_sketch(plot: Plot, found: Segments, colour: str) -> Sketched:
    """Groups go by their numbers, since the sentences beside them give the rules."""
    table, words = plot.chart.table, GroupWords(found)
    subject = unmarked(words.subject)
    labels = [*(f"Group {number}" for number in range(1, len(table))), table.rule.iloc[-1]]
    what = f"Average {subject}" if found.label is None else subject[0].upper() + subject[1:]
    unit = found.unit if found.label is None else None
    colours = [colour] * (len(table) - 1) + [palette.NEUTRAL]
    traces = [Trace(PLAIN, table["mean"].tolist(), colour)]
    return _with(
        plot,
        Bars(
            f"{what}. Groups may overlap.", traces, unit, labels, table.rows.tolist(), colours, words.places
        ),
    )


def finding_sketch(worded: Worded, plot: Plot) -> Sketched:
    return replace(_with(plot, _of_finding(worded, plot.chart.table)), title=worded.title)


def _of_finding(worded: Worded, table: pd.DataFrame) -> Sketch:
    found = worded.found
    unit = worded.findings.units.get(worded.findings.target or "", "") if found.label is None else None
    reading = f"{measured(worded)}, {worded.kind}."
    if found.is_pair:
        return _pair(table, worded, reading, unit)
    drawn = {EQUAL: palette.SIZE}
    if found.explained_by is not None:
        drawn, reading = drawn | {PLAIN: palette.NEUTRAL}, f"{measured(worded)}."
    if not has_levels(table):
        return _curve(table, drawn, reading, unit, unmarked(worded.name(found.columns[0])))
    ranks = table[EQUAL.lower()].rank(method="first")
    ends = table[np.minimum(ranks, len(table) + 1 - ranks) <= MOST_BARS // 2]
    if len(ends) < len(found.lines):
        reading += f" {len(ends)} of {len(found.lines)} levels are drawn."
    labels = list(map(value_label, ends.value))
    return Bars(reading, _traces(ends, drawn), unit, labels, ends.rows.tolist(), worded_to=worded.places)


def _pair(table: pd.DataFrame, worded: Worded, reading: str, unit: str | None) -> Bars:
    halves = table[: len(table) // 2], table[len(table) // 2 :]
    traces = [
        Trace(half["first"].iloc[0], half[worded.kind].tolist(), colour)
        for half, colour in zip(halves, (palette.NEUTRAL, palette.SIZE), strict=True)
    ]
    reading = f"{reading.removesuffix('.')}, by {unmarked(worded.name(worded.found.columns[1]))}."
    return Bars(reading, traces, unit, halves[0]["second"].tolist(), worded_to=worded.places)


def _curve(table: pd.DataFrame, drawn: dict[str, str], reading: str, unit: str | None, name: str) -> Curve:
    known, gaps = table[table.value.notna()], table[table.value.isna()]
    traces = _traces(known, drawn)
    if len(drawn) == 1:
        traces += [
            Trace(edge.capitalize(), known[edge].tolist(), palette.SIZE, True) for edge in ("low", "high")
        ]
        reading += " Dashed: its 95% band."
    traces += [Trace("Where it is empty", [level] * len(known), palette.INK) for level in gaps[EQUAL.lower()]]
    return Curve(reading, traces, unit, known.value.tolist(), name)


def _traces(lines: pd.DataFrame, drawn: dict[str, str]) -> list[Trace]:
    return [Trace(name, lines[name.lower()].tolist(), colour) for name, colour in drawn.items()]


def _with(plot: Plot, sketch: Sketch) -> Sketched:
    return Sketched(plot.chart, plot.key, plot.width, sketch=sketch, title=plot.chart.title)
