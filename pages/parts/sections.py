"""Drawing the parts that views yield."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kwcore.data.cells.raw_table import counted
from kwcore.space.arrays import Mask
from kwcore.views.catalog import View, page_views
from kwcore.views.parts import section
from kwcore.views.parts.digits import digits_for
from kwcore.views.parts.style import with_short_terms
from kwcore.workspace.open_run import OpenRun
from pages.parts import charts, link, navigation, text, waiting

_TABLE_ROWS = 1000
_PICK = " "  # no reader leaves a column with this name


def _bullet(finding: section.Finding) -> None:
    text.say(finding, bullet=True)


def show(
    *parts: section.Part,
    heading: DeltaGenerator | None = None,
    finding: Callable[[section.Finding], None] = _bullet,
) -> None:
    """Answers and cautions go into `heading`, if there is one, and findings to `finding`."""
    _draw(parts, heading, finding)


def show_page(
    page: str,
    opened: OpenRun,
    heading: DeltaGenerator | None = None,
    with_controls: Mapping[View, Callable[[OpenRun], section.Part]] | None = None,
) -> None:
    """Draws the views that the page lists. `with_controls` replaces a view by one that also draws widgets."""
    for listed in page_views(page, opened):
        with st.container():
            _draw((with_controls or {}).get(listed.view, listed.view)(opened), heading)


def _draw(
    part: section.Part, heading: DeltaGenerator | None, finding: Callable[[section.Finding], None] = _bullet
) -> None:
    match part:
        case section.Question():
            st.title(text.markdown(part), anchor=False)
        case section.Answer():
            with heading or nullcontext():
                text.answer(part)
        case section.Caution():
            with heading or nullcontext():
                text.warn([part])
        case section.Finding():
            finding(part)
        case section.Notice():
            st.info(text.markdown(part))
        case section.Note():
            text.note(part)
        case str():
            text.say(part)
        case section.Plot():
            charts.show(part.chart, part.key, part.opens is not None, part.width, part.is_bare)
            if part.opens and (cell := charts.clicked(part.key, part.chart)):
                target = part.opens(*cell)
                navigation.go(target.page, link.changed(**target.changes))
        case section.Html():
            st.html(part.markup)
        case section.Table():
            _table(part)
        case section.Download():
            charts.download(part.make, part.key, part.label)
        case section.Link():
            navigation.link_to(part.page, link.changed(**part.changes), text.markdown(part.label))
        case section.Beside():
            for column, side in zip(
                charts.beside(part.key, part.widths), (part.left, part.right), strict=True
            ):
                with column:
                    _draw(side, heading, finding)
        case section.Folded():
            with st.expander(text.markdown(part.title)):
                _draw(part.content, None)
        case Iterable():
            for each in part:
                if not isinstance(each, section.Waiting):
                    _draw(each, heading, finding)
                elif not waiting.succeeded(each.job, each.doing, each.quietly):
                    break


def _table(table: section.Table) -> None:
    shown = table.frame.head(_TABLE_ROWS)
    shown = with_short_terms(shown) if table.of_terms else shown
    formats = {name: st.column_config.Column(help=text.explained(name)) for name in shown}
    for name, values in shown.select_dtypes("float").items():
        formats[name] = st.column_config.NumberColumn(format=f"%.{digits_for(values)}g")
    for name in table.shares:
        formats[name] = st.column_config.ProgressColumn(
            format="percent", min_value=0, max_value=1, step=0.001
        )
    if (picks := table.picks) is not None:
        shown, formats[_PICK] = _with_buttons(shown, picks, table.picked)
    greyed = [] if table.greyed is None else shown.index[table.greyed[:_TABLE_ROWS]]
    # A list to act on leads with its downloads, which also keep its toolbar off the controls above.
    above = st.container(horizontal=True) if table.as_xlsx else None
    st.dataframe(
        shown.style.set_properties((greyed, shown.columns), color="#8a8f98") if len(greyed) else shown,
        hide_index=shown.index.dtype.kind == "i",
        height=min(table.height, 38 + 35 * len(shown)),
        column_config=formats,
        placeholder="",
        key=None if picks is None else "rows-to-pick",
    )
    if table.key:
        with above or nullcontext():
            rows = counted(len(table.frame), "row")
            charts.download(table.frame.copy, table.key, f"{'These' if picks else 'All'} {rows} as CSV")
            if table.as_xlsx:
                charts.download(table.frame.copy, table.key, "As an Excel workbook", "xlsx")
    if len(shown) < len(table.frame):
        st.caption(f"The first {len(shown):,} rows are shown.")


def _with_buttons(
    shown: pd.DataFrame, picks: Callable[[int], Mapping[str, object]], picked: Mask | None
) -> tuple[pd.DataFrame, Any]:
    """Buttons, not a selection: sorting the table would send a selection again, for another row."""

    def pick() -> None:
        link.update(**picks(st.session_state["picked row"].row))

    labels = pd.Series("Explain", shown.index, name=_PICK)
    buttons = st.column_config.ButtonColumn(type="tertiary", pinned=True, on_click=pick, key="picked row")
    marked = labels if picked is None else labels.mask(picked[: len(shown)], "● Open")
    return pd.concat([marked, shown], axis=1), buttons
