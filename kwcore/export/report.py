"""One HTML file that needs no network: sentences, tables and interactive charts."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import pandas as pd
import plotly.io
import plotly.offline

from kwcore.figures import style
from kwcore.figures.style import Chart
from kwcore.sentences.glossary import meanings_in
from kwcore.sentences.words import pieces

# A sentence with marked names, a table or a chart.
Part: TypeAlias = str | pd.DataFrame | Chart

_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; "
    "img-src data: blob:"
)
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #23262d; background: #fff; }
body { max-width: 860px; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd; }
h1, p, td, th { overflow-wrap: anywhere; }
/* Room for a whole word, which a wide neighbour would otherwise squeeze in two. */
tbody th { min-width: 8em; }
p { white-space: pre-line; }
code { background: #f1eef8; color: #4b2a85; padding: 0 0.25em; border-radius: 3px; }
table { border-collapse: collapse; margin: 1rem 0; }
td, th { text-align: left; padding: 0.2rem 1.2rem 0.2rem 0; border-bottom: 1px solid #eee; }
figure { margin: 1.5rem 0; }
"""
_AXIS = {"gridcolor": "#eceef1", "zerolinecolor": "#c5c9d0", "ticks": ""}
_TEMPLATE = {
    "layout": {
        "font": {"family": "Arial, Helvetica, sans-serif", "color": "#23262d"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


@dataclass
class Section:
    title: str
    parts: list[Part] = field(default_factory=list)


def report_html(title: str, note: str, sections: Sequence[Section]) -> bytes:
    body = [f"<h1>{html.escape(title)}</h1>", f"<p>{html.escape(note)}</p>"]
    for section in [*sections, _words_used(sections)]:
        body += [f"<h2>{html.escape(section.title)}</h2>", *map(_html, section.parts)]
    head = (
        f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, '
        f'initial-scale=1"><title>{html.escape(title)}</title>'
        f"<style>{_STYLE}</style><script>{plotly.offline.get_plotlyjs()}</script>"
    )
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{"".join(body)}</body></html>'.encode()


def _words_used(sections: Sequence[Section]) -> Section:
    meanings = meanings_in(_wording(part) for section in sections for part in section.parts)
    meanings |= meanings_in(meanings.values())
    return Section(
        "Words used", [pd.DataFrame({"": meanings}).sort_index(key=lambda words: words.str.lower())]
    )


def _wording(part: Part) -> str:
    if isinstance(part, Chart):
        return f"{part.title} {part.reading} {part.figure.layout.xaxis.title.text}"
    return part if isinstance(part, str) else part.to_csv()


def _html(part: Part) -> str:
    if isinstance(part, str):
        marked = (
            f"<code>{html.escape(text)}</code>" if name else html.escape(text) for text, name in pieces(part)
        )
        return f"<p>{''.join(marked)}</p>"
    if isinstance(part, Chart):
        figure = part.figure.to_dict()
        figure["layout"]["template"] = _TEMPLATE
        drawn = plotly.io.to_html(
            figure, style.TOOLBAR, include_plotlyjs=False, full_html=False, validate=False
        )
        return f"<figure>{drawn}</figure>"
    with pd.option_context("display.max_colwidth", None):
        named_rows = not pd.api.types.is_integer_dtype(part.index)
        return str(part.to_html(border=0, index=named_rows, float_format="{:.4g}".format, na_rep=""))
