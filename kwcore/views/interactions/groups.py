"""Which groups of rows stand out?"""

import textwrap

import numpy as np
import pandas as pd

from kwcore.analysis.groups.segments import MIN_ROWS, Group, Segments
from kwcore.space.terms import term_name
from kwcore.views.charts.bars import bar_trace
from kwcore.views.parts import palette, style
from kwcore.views.parts.evidence import Fallback, overall, resting_on
from kwcore.views.parts.section import Answer, Beside, Folded, Hint, Link, Note, Part, Plot, Section, wait
from kwcore.views.parts.style import Chart
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.finding_words import NO_DETAILS
from kwcore.views.shared.group_words import GroupWords
from kwcore.views.shared.groups import SEARCHING, table_groups
from kwcore.views.shared.predictions import goal_choice
from kwcore.workspace.link_choices import ROW_FILTER
from kwcore.workspace.open_run import OpenRun

_LABEL_WIDTH = 34
METHOD = (
    f"A group meets up to three conditions, and has {MIN_ROWS} rows or more. Two thirds of the table choose "
    "each rule, and the other third must bear it out; rows that belong together stay on one side. Groups may "
    "overlap, but each stands out in the rows that those before it leave. These are plain figures, with "
    "nothing held equal, and your kernel and settings play no part."
)


def notable_groups(opened: OpenRun) -> Section:
    found = yield from wait(table_groups(opened), SEARCHING)
    words, groups = GroupWords(found), found.groups
    if not groups:
        yield overall(Answer(f"No group stands out in {words.subject} beyond what chance would give."))
    else:
        first, goal = groups[0], goal_choice(opened).read(opened.params)
        figures = f"{words.level(first.mean)}, against {words.level(found.mean)} in all rows"
        yield Fallback(
            resting_on([first.rows], Answer(f"{words.title(first)}: {figures}.")),
            overall(Answer(f"{words.outline(first)}. {NO_DETAILS}")),
        )
        plot = Plot(
            groups_chart(found, palette.class_colour(goal)),
            "groups",
            opens=lambda _, place: _list_link(found, place),
        )
        chart: list[Part] = [
            resting_on([each.rows for each in groups], plot),
            Hint("Click a bar to list its rows."),
        ]
        yield Beside("groups", [_described(found, place) for place in range(len(groups))], chart)
    yield Folded(overall(Note(METHOD)), "How the groups were found")


def _described(found: Segments, place: int) -> Section:
    words, group = GroupWords(found), found.groups[place]
    yield resting_on([group.rows], f"{words.sentence(group)} {words.check(group)}")
    yield _list_link(found, place)


def _list_link(found: Segments, place: int) -> Link:
    """The place after the last group stands for all rows."""
    is_group = place < len(found.groups)
    rows = found.groups[place].rows if is_group else found.rows
    changes = dict.fromkeys((*ROW_FILTER, "top")) | {"explain": "file", "among": "data"}
    return Link("explain", changes | {"group": place + 1 if is_group else None}, f"List these {rows:,} rows")


def groups_chart(found: Segments, colour: str) -> Chart:
    """A bar for each group, and a last one for all rows."""
    words, groups = GroupWords(found), found.groups
    table = pd.DataFrame(
        {
            "rule": [*(unmarked(words.short_rule(each)) for each in groups), "All rows"],
            "term": [*map(_term, groups), ""],
            "rows": [*(each.rows for each in groups), found.rows],
            "mean": [*(each.mean for each in groups), found.mean],
            "share": [*(each.share for each in groups), 1.0] if found.has_shares else np.nan,
        }
    )
    trace = bar_trace(table.rule, table["mean"].to_numpy(), [colour] * len(groups) + [palette.NEUTRAL])
    texts = [
        f"{words.level(mean)} ({rows:,} rows)" for mean, rows in table[["mean", "rows"]].itertuples(False)
    ]
    trace |= {"text": list(map(style.escaped, texts)), "textposition": "outside", "cliponaxis": False}
    trace |= {"hovertemplate": "%{hovertext}<br>%{text}<extra></extra>", "width": 0.6}
    lines = [textwrap.wrap(rule, _LABEL_WIDTH, max_lines=4, placeholder="…") for rule in table.rule]
    down = style.named_axis(table.rule, reverse=True) | {"tickfont": {"size": style.SMALL}}
    down["ticktext"] = ["<br>".join(map(style.escaped, own)) for own in lines]
    what = unmarked(f"average {words.subject}" if found.label is None else words.subject.removeprefix("the "))
    ticks = style.tick_format([0, *table["mean"]]) if found.label is None else "~%"
    across = style.titled(what) | {"fixedrange": True, "tickformat": ticks}
    title, reading = unmarked(words.title(groups[0])), "Plain figures of each group. Groups may overlap."
    height = 60 + len(table) * (16 + 14 * max(2, *map(len, lines)))
    margin = {"r": style.label_room({"ticktext": texts, "tickfont": {"size": style.TEXT}})}
    return style.chart(title, reading, [trace], table, height, xaxis=across, yaxis=down, margin=margin)


def _term(group: Group) -> str:
    """The rule's columns and levels as terms name them, by which a publication knows one that it hides."""
    return term_name(
        f"{each.column}={each.value}" if isinstance(each.value, str) else each.column for each in group.rule
    )
