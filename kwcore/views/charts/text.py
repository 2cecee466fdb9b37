"""A row's own text, with each word on a colour."""

import html
from collections.abc import Mapping

from kwcore.data.columns.words import pieces
from kwcore.views.parts import palette
from kwcore.views.parts.section import Html
from kwcore.views.parts.wording import Sides

MAX_SHOWN_CHARACTERS = 5000
_STRONGEST_TINT = 0.6


def coloured_text(
    label: str, text: str, separator: str, pushes: Mapping[str, float], reach: float, sides: Sides
) -> Html:
    """Each word on the colour of its push, which is strongest at `reach`."""
    parts = []
    for piece, words in pieces(text[:MAX_SHOWN_CHARACTERS], separator):
        if not (own := [word for word in words if word in pushes]):
            parts.append(html.escape(piece))
            continue
        push = sum(pushes[word] for word in own) / len(own)
        tint = f"{sides.poles.of([push])[0]}{round(255 * _STRONGEST_TINT * min(abs(push) / reach, 1)):02x}"
        about = html.escape(", ".join(f"{word}: {pushes[word]:+.3g}" for word in own))
        parts.append(
            f'<span style="background:{tint};border-radius:3px" title="{about}">{html.escape(piece)}</span>'
        )
    heading = f'<small style="color:{palette.NEUTRAL}">{html.escape(label)}</small><br>'
    cut = " …" * (len(text) > MAX_SHOWN_CHARACTERS)
    return Html(
        f'<p class="row-text" style="overflow-wrap:anywhere">{heading}<bdi>{"".join(parts)}{cut}</bdi></p>'
    )
