"""How results and long calls appear in a terminal or a notebook."""

import html
import sys
import threading
import time
from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar

import pandas as pd

from kwcore.progress import Progress, has_listener, listening

P = ParamSpec("P")
T = TypeVar("T")

QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.2
_LINE_WIDTH = 78
_SHOWN_ROWS = 20


def card(result: object, table: pd.DataFrame, notes: Iterable[str] = ()) -> str:
    """For `_repr_html_`: the result's repr above a table. The classes keep MathJax off names with a $."""
    rows = table.to_html(border=0, max_rows=_SHOWN_ROWS, float_format="{:.4g}".format, na_rep="")
    heading = html.escape(repr(result)[1:-1])
    below = "".join(f"<p>{html.escape(note)}</p>" for note in notes)
    return f'<div class="tex2jax_ignore mathjax_ignore"><b>{heading}</b>{rows}{below}</div>'


def shows_progress(function: Callable[P, T]) -> Callable[P, T]:
    """For a public function that can take long. Logs, pipes and a server's threads get nothing."""

    @wraps(function)
    def with_line(*given: P.args, **named: P.kwargs) -> T:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        if has_listener() or not is_watched or threading.current_thread() is not threading.main_thread():
            return function(*given, **named)
        line = _Line(function.__name__)
        try:
            with listening(line.draw):
                return function(*given, **named)
        finally:
            line.clear()

    return with_line


class _Line:
    def __init__(self, name: str) -> None:
        self._name, self._due, self._is_drawn = name, time.monotonic() + QUIET_SECONDS, False

    def draw(self, state: Progress) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due, self._is_drawn = now + _REDRAW_SECONDS, True
            share = f" {state.fraction:.0%}" if state.total > 1 else ""
            self._write(f"{self._name}{share}: {state.stage}")

    def clear(self) -> None:
        if self._is_drawn:
            self._write("", end="\r")

    @staticmethod
    def _write(text: str, end: str = "") -> None:
        print(f"\r{text:{_LINE_WIDTH}.{_LINE_WIDTH}}", end=end, file=sys.stderr, flush=True)
