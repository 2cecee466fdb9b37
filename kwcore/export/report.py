"""One HTML file that needs no network: sentences, tables and interactive charts."""

import html
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pandas as pd
import plotly.io
import plotly.offline

from kwcore.errors import InputError
from kwcore.jobs.job import Job, JobError
from kwcore.views.parts import style
from kwcore.views.parts.glossary import meanings_in
from kwcore.views.parts.section import (
    Beside,
    Caution,
    Finding,
    Folded,
    Headline,
    Hint,
    Html,
    Part,
    Plot,
    Table,
    Waiting,
)
from kwcore.views.parts.wording import pieces

_TABLE_ROWS, _UNFOLDED_ROWS = 50, 15
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; "
    "img-src data: blob:"
)
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #23262d; background: #fff; }
body { max-width: 860px; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd; }
h3 { margin: 2.2rem 0 0.6rem; font-size: 1.3rem; line-height: 1.3; }
h1, h3, p, td, th { overflow-wrap: anywhere; }
/* Room for a whole word or number, which a wide neighbour would otherwise squeeze in two. */
td, th { min-width: 6em; }
tbody th { min-width: 8em; }
p { white-space: pre-line; }
code { font: inherit; font-weight: 600; color: #4b2a85; }
table { border-collapse: collapse; margin: 1rem 0; }
td, th { text-align: left; padding: 0.2rem 1.2rem 0.2rem 0; border-bottom: 1px solid #eee; }
figure { margin: 1.5rem 0; }
.question { font-size: 1.5rem; font-weight: 600; }
.answer { font-size: 1.15rem; }
.finding { display: list-item; margin: 0.4rem 0 0.4rem 1.2rem; font-size: 1.05rem; }
.caution { background: #fff6dd; padding: 0.5rem 0.8rem; border-radius: 6px; }
.note, .notice, summary { color: #5d626b; font-size: 0.9rem; }
@page { margin: 15mm; }
@media print {
  /* Charts keep the width that they were drawn at, so the page is scaled to fit A4 and Letter. */
  body { width: 860px; margin: 0; padding: 0; zoom: 0.78; print-color-adjust: exact; }
  h2 ~ h2 { break-before: page; }
  h2, h3, summary, .question, .answer { break-after: avoid; }
  figure, tr, p { break-inside: avoid; }
  td, th, tbody th { min-width: 5.8em; padding-right: 0.4rem; font-size: 0.8rem; }
  .modebar-container, details:not([open]) { display: none; }
}
"""
# The first chapter is the summary, which stays short.
_UNFOLD_FOR_PRINT = """
let folded = [];
onbeforeprint = () => {
  folded = document.querySelectorAll(":is(h2 ~ h2 ~ details, details details):not([open])");
  folded.forEach(d => d.open = true);
};
onafterprint = () => folded.forEach(d => d.open = false);
"""
_AXIS = {"gridcolor": "#eceef1", "zerolinecolor": "#c5c9d0", "ticks": ""}
_TEMPLATE = {
    "layout": {
        "font": {"family": "Arial, Helvetica, sans-serif", "color": "#23262d"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def report_html(
    title: str, notes: Iterable[str], chapters: Mapping[str, Part], wait: Callable[[Job[Any]], object]
) -> bytes:
    """`wait` returns when a job has ended."""
    body, wording = [f"<h1>{html.escape(title)}</h1>", *(f"<p>{html.escape(note)}</p>" for note in notes)], []
    for name, content in chapters.items():
        if drawn := _cautions_first(list(_drawn(content, wait))):
            body += [f"<h2>{html.escape(name)}</h2>", *(markup for markup, _ in drawn)]
            wording += [text for _, text in drawn]
    meanings = meanings_in(wording)
    meanings |= meanings_in(meanings.values())
    glossary = pd.DataFrame({"": meanings}).sort_index(key=lambda words: words.str.lower())
    body += ["<h2>Words used</h2>", _table(glossary)]
    head = (
        f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, '
        f'initial-scale=1"><title>{html.escape(title)}</title>'
        f"<style>{_STYLE}</style><script>{plotly.offline.get_plotlyjs()}</script>"
        f"<script>{_UNFOLD_FOR_PRINT}</script>"
    )
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{"".join(body)}</body></html>'.encode()


def _cautions_first(drawn: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """As on the pages, they stand above the first picture."""
    first = next((k for k, (markup, _) in enumerate(drawn) if markup.startswith(("<figure", "<details"))), 0)
    return drawn[:first] + sorted(drawn[first:], key=lambda piece: not isinstance(piece[1], Caution))


def _drawn(part: Part, wait: Callable[[Job[Any]], object]) -> Iterator[tuple[str, str]]:
    """Pieces of HTML, each with its wording for the glossary."""
    match part:
        case Hint():
            return
        case Headline():
            yield f"<h3>{_marked(part)}</h3>", part
        case str():
            yield f'<p class="{type(part).__name__.lower()}">{_marked(part)}</p>', part
            if isinstance(part, Finding) and part.detail:
                yield from _drawn(Folded(part.detail, "Its chart"), wait)
        case Plot(chart):
            figure = chart.figure.to_dict()
            figure["layout"]["template"] = _TEMPLATE
            drawn = plotly.io.to_html(
                figure, style.TOOLBAR, include_plotlyjs=False, full_html=False, validate=False
            )
            yield (
                f"<figure>{drawn}</figure>",
                f"{chart.title} {chart.reading} {chart.figure.layout.xaxis.title.text}",
            )
        case Html(markup):
            yield markup, ""
        case Table(frame):
            shown = frame.head(_TABLE_ROWS)
            more = f'<p class="note">The first {len(shown)} of {len(frame):,}.</p>' * (
                len(shown) < len(frame)
            )
            table = _table(shown) + more
            if len(shown) > _UNFOLDED_ROWS:
                table = f"<details><summary>As a table</summary>{table}</details>"
            yield table, shown.to_csv()
        case Beside():
            yield from _drawn([part.left, part.right], wait)
        case Folded():
            # A chart that was drawn while hidden has to measure its room again.
            yield """<details ontoggle="window.dispatchEvent(new Event('resize'))">""", ""
            yield f"<summary>{_marked(part.title)}</summary>", part.title
            yield from [*_drawn(part.content, wait), ("</details>", "")]
        case Waiting():
            wait(part.job)
        case Iterable():
            try:
                for each in part:
                    yield from _drawn(each, wait)
            except (InputError, JobError) as error:
                yield from _drawn(f"The rest of this section is left out. {error}", wait)


def _marked(sentence: str) -> str:
    return "".join(
        f"<code>{html.escape(text)}</code>" if name else html.escape(text) for text, name in pieces(sentence)
    )


def _table(frame: pd.DataFrame) -> str:
    with pd.option_context("display.max_colwidth", None):
        named_rows = not pd.api.types.is_integer_dtype(frame.index)
        return str(frame.to_html(border=0, index=named_rows, float_format="{:.4g}".format, na_rep=""))
