"""Words as bars, and a row's own text in colour."""

import html
from collections.abc import Mapping

import pandas as pd

from kwcore.data.columns.words import pieces
from kwcore.figures.bars import bar_trace, ranking_chart
from kwcore.views.parts import style
from kwcore.views.parts.section import Html
from kwcore.views.parts.style import Chart

MAX_SHOWN_CHARACTERS = 5000
_STRONGEST_TINT = 0.6


def counted_bars(shown: pd.DataFrame, table: pd.DataFrame, measure: str, title: str, reading: str) -> Chart:
    """A bar for each line of `shown`, with its number of rows. A pair not `found` is faded."""
    values = shown[measure].to_numpy()
    bars = bar_trace(shown.term, values, style.signed_colours(values))
    bars |= {"text": [f"{count:,}" for count in shown.rows], "textposition": "outside", "cliponaxis": False}
    bars |= {
        "textfont": {"size": 10},
        "hovertemplate": "%{hovertext}<br>%{x:.3~g}, in %{text} rows<extra></extra>",
    }
    if "found" in shown:
        bars["marker"]["opacity"] = [1.0 if found else 0.35 for found in shown.found]
    reach = 1.2 * style.largest_size(values)
    span = [-reach * (values < 0).any(), reach * (values > 0).any()]
    frame = table.drop(columns="features")
    return ranking_chart(title, reading, [bars], frame, measure, list(shown.term), range=span)


def coloured_text(label: str, text: str, separator: str, pushes: Mapping[str, float], reach: float) -> Html:
    """Each word on the colour of its push, which is strongest at `reach`."""
    parts = []
    for piece, words in pieces(text[:MAX_SHOWN_CHARACTERS], separator):
        if not (own := [word for word in words if word in pushes]):
            parts.append(html.escape(piece))
            continue
        push = sum(pushes[word] for word in own) / len(own)
        tint = (
            f"{style.signed_colours([push])[0]}{round(255 * _STRONGEST_TINT * min(abs(push) / reach, 1)):02x}"
        )
        about = html.escape(", ".join(f"{word}: {pushes[word]:+.3g}" for word in own))
        parts.append(
            f'<span style="background:{tint};border-radius:3px" title="{about}">{html.escape(piece)}</span>'
        )
    heading = f'<small style="color:{style.NEUTRAL}">{html.escape(label)}</small><br>'
    cut = " …" * (len(text) > MAX_SHOWN_CHARACTERS)
    return Html(
        f'<p class="row-text" style="overflow-wrap:anywhere">{heading}<bdi>{"".join(parts)}{cut}</bdi></p>'
    )
