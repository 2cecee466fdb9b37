"""One type scale and one frame for every chart, right on light and dark pages alike."""

import html
import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from kwcore.space.arrays import Floats
from kwcore.views.parts.digits import digits_for
from kwcore.views.parts.palette import NEUTRAL, SEQUENTIAL, UP_AND_DOWN, Poles, diverging

Spec: TypeAlias = dict[str, Any]

# The type scale of charts, in pixels. Only a crowded axis goes below it.
TITLE, TEXT, SMALL = 15, 12, 11

TOOLBAR: Spec = {"displaylogo": False, "modeBarButtons": [["toImage"]], "responsive": True}

LABEL_WIDTH = 26
TERM_WIDTH = 48
_TITLE_WIDTH, _READING_WIDTH = 64, 86
_CLOSING_BRACKETS = re.compile(r"(?<=[^\s)）\]])( ?[(（\[][^()（）\[\]]{4,}[)）\]])+(?=[⁰¹²³⁴⁵⁶⁷⁸⁹]*$)")


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure, with its numbers for download."""

    title: str
    reading: str
    figure: go.Figure
    table: pd.DataFrame

    @property
    def is_crowded(self) -> bool:
        """Whether it has so many names across that it must scroll, not shrink, on a narrow page."""
        return len(self.figure.layout.xaxis.tickvals or ()) > 15


def chart(
    title: str, reading: str, traces: list[Spec], table: pd.DataFrame, height: float, **layout: Any
) -> Chart:
    """`reading` says how to read it. It and the title are plain text. A `wide` one has a page's width."""
    stretch = 1.3 if layout.pop("wide", False) else 1
    titles = textwrap.wrap(title, int(stretch * _TITLE_WIDTH), max_lines=2, placeholder="…")
    lines = textwrap.wrap(reading, int(stretch * _READING_WIDTH))
    top = 26 + 20 * len(titles) + 16 * len(lines) + layout.pop("headroom", 0)
    lines += [" "] * (len(lines) < 2)  # plotly sets a one-line subtitle lower, into the plot
    heading = {
        "text": "<br>".join(map(escaped, titles)),
        "subtitle": {"text": "<br>".join(map(escaped, lines)), "font": {"size": TEXT, "color": NEUTRAL}},
        "font": {"size": TITLE},
        **{"x": 0, "xref": "container", "xanchor": "left", "y": 1, "yref": "container", "yanchor": "top"},
        "pad": {"t": 12 if len(titles) < 2 else 22, "l": 2},
    }
    frame: Spec = {
        "title": heading,
        "height": int(height + top),
        "margin": {"t": top, "b": 10, "l": 10, "r": 10} | layout.pop("margin", {}),
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "bordercolor": NEUTRAL, "font": {"color": "#23262d"}},
        "dragmode": False,
    }
    for name in {"xaxis", "yaxis"} | {key for key in layout if key[1:5] == "axis"}:
        layout[name] = {"automargin": True} | layout.get(name, {})
    # Checking every property would take longer than the whole fit; a test checks each kind of chart.
    figure = go.Figure({"data": traces, "layout": frame | layout}, _validate=False)
    return Chart(title, reading, figure, table)


def escaped(text: object) -> str:
    """Text that plotly shows as it is. Dollar signs would start mathematics where MathJax is present."""
    return html.escape(str(text), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def shortened(text: object, width: int = LABEL_WIDTH) -> str:
    """Drop closing remarks in brackets, then cut from the middle. Wide characters count twice."""
    text = " ".join(str(text).split())
    if text.isascii() and len(text) <= width:
        return text
    widths = np.array([1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text])
    if widths.sum() <= width:
        return text
    if (bare := _CLOSING_BRACKETS.sub("…", text)) != text:
        return shortened(bare, width)
    head = int(np.searchsorted(np.cumsum(widths), width // 2, side="right"))
    tail = int(np.searchsorted(np.cumsum(widths[::-1]), (width - 1) // 2, side="right"))
    number = re.compile(r"\d+").search(text, len(text[:head].rstrip("0123456789")))
    if width >= 16 and number and number.start() < len(text) - tail and len(number[0]) <= 6:
        # A number in the middle is usually what tells one name from the next.
        before, after = text[: number.start()], text[number.end() :]
        start, end = before[: head * 2 // 3], after[max(len(after) - tail * 2 // 3, 0) :]
        return f"{start}{'…' * (start != before)}{number[0]}{'…' * (end != after)}{end}"
    return f"{text[:head]}…{text[len(text) - tail :]}"


def distinct_labels(labels: Sequence[object], width: int) -> list[str]:
    """Shortened labels. Where two would look the same, they show the part in which they differ."""
    whole = [str(label) for label in labels]
    shown = [shortened(label, width) for label in whole]
    for clash in {label for label in shown if shown.count(label) > 1}:
        places = [place for place, label in enumerate(shown) if label == clash]
        columns = zip(*(whole[place] for place in places), strict=False)
        common = len(list(takewhile(lambda letters: len(set(letters)) == 1, columns)))
        start = shortened(whole[places[0]][:common], width // 3).partition("…")[0]
        for place in places:
            if common < len(whole[place]) and clash != whole[place]:
                shown[place] = f"{start}…{shortened(whole[place][common:], width - len(start) - 1)}"
    return shown


def term_labels(terms: Iterable[str]) -> list[str]:
    """Each factor shortened, but for terms that would then look the same."""
    labelled = [(term, _term_label(term)) for term in terms]
    uses = Counter(label for _, label in labelled)
    return [label if uses[label] == 1 else term for term, label in labelled]


def _term_label(term: str) -> str:
    parts = [
        part if len(part) <= LABEL_WIDTH else _CLOSING_BRACKETS.sub("…", part) for part in term.split(" × ")
    ]
    width = max(40 // len(parts), 9)
    if len(term) <= 24:
        return term
    return shortened(" × ".join(shortened(part, width) for part in parts), TERM_WIDTH)


def with_short_terms(table: pd.DataFrame) -> pd.DataFrame:
    """Terms labelled as in the charts, since a narrow cell would hide all but a long first factor."""
    short = term_labels(table.term)
    return table if short == list(table.term) else table.assign(term=short, **{"term in full": table.term})


def named_axis(labels: Sequence[object], reverse: bool = False, width: int = LABEL_WIDTH) -> Spec:
    """Names on whole-number positions. As coordinates, "1", "10" and "2024-01" would turn into numbers."""
    ends = [-0.5, len(labels) - 0.5]
    return {
        "tickmode": "array",
        "tickvals": list(range(len(labels))),
        "ticktext": [escaped(label) for label in distinct_labels(labels, width)],
        "tickfont": {"size": TEXT if len(labels) <= 20 else SMALL if len(labels) <= 30 else 9},
        "range": ends[::-1] if reverse else ends,
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
    }


def ems(letter: str) -> float:
    """About how wide a letter is, in multiples of its size."""
    if unicodedata.east_asian_width(letter) in "WF" or letter in "MWmw@%…":
        return 1.0
    return 0.68 if letter.isupper() else 0.34 if letter in " .,:;()fijlrt" else 0.56


def label_room(axis: Spec) -> int:
    """Pixels that the longest label of a `named_axis` takes, erring on the wide side."""
    longest = max((sum(map(ems, html.unescape(label))) for label in axis["ticktext"]), default=0)
    return int(longest * axis["tickfont"]["size"]) + 14


def titled(text: object, wrap_at: int | None = None) -> Spec:
    short = shortened(text, 44)
    lines = textwrap.wrap(short, wrap_at) if wrap_at else [short]
    return {"title": {"text": "<br>".join(map(escaped, lines)), "font": {"size": TEXT}, "standoff": 6}}


def largest_size(*arrays: Floats) -> float:
    sizes = [np.abs(array[np.isfinite(array)]).max(initial=0) for array in map(np.asarray, arrays)]
    return float(max(sizes)) or 1.0


def number_format(values: ArrayLike) -> str:
    return f".{digits_for(values)}~g"


def tick_format(values: ArrayLike) -> str:
    """12k for 12,000 on an axis that spans thousands, but a year or a postcode in full."""
    return "~s" if np.ptp(np.asarray(values)) >= 5000 else f".{digits_for(values) + 2}~g"


def round_step(low: float, high: float, most: int) -> float:
    """The smallest round number that goes fewer than `most` times between two ends."""
    power = 10.0 ** np.floor(np.log10((high - low) / most))
    return float(next(power * each for each in (1, 2, 5, 10, 20) if (high - low) / (power * each) < most))


def round_ticks(low: float, high: float, most: int) -> list[float]:
    """At most this many round numbers between two ends."""
    step = round_step(low, high, most)
    return [float(step * count) for count in range(int(np.ceil(low / step)), int(np.floor(high / step)) + 1)]


def colour_axis(limit: float, signed: bool = True, middle: float = 0, poles: Poles = UP_AND_DOWN) -> Spec:
    """A signed scale reaches `limit` to either side of `middle`; any other runs from 0 to `limit`."""
    low, high = (middle - limit, middle + limit) if signed else (0, limit)
    bar = {
        "thickness": 10,
        "len": 0.7,
        "outlinewidth": 0,
        "tickfont": {"size": SMALL},
        "xpad": 4,
        "tickformat": tick_format([low, high]),
    }
    scale = diverging(*poles.colours) if signed else SEQUENTIAL
    return {"colorscale": scale, "cmin": low, "cmax": high, "colorbar": bar}


def outer_range(grid: Floats) -> list[float]:
    """From edge to edge of the heatmap cells that are centred on `grid`."""
    steps = np.diff(grid) if len(grid) > 1 else [1.0]
    return [grid[0] - steps[0] / 2, grid[-1] + steps[-1] / 2]


def legend_below() -> Spec:
    place = {
        "orientation": "h",
        "x": 0,
        "y": 0,
        "xref": "container",
        "yref": "container",
        "yanchor": "bottom",
    }
    return {"showlegend": True, "legend": place | {"font": {"size": SMALL}}}


def cell_label(x: int, y: int, text: str) -> Spec:
    """Text on a heatmap cell, in the page's own text colour; plotly's would not suit a transparent cell."""
    return {"x": x, "y": y, "text": text, "showarrow": False, "font": {"size": TEXT}}
