"""Drawing a chart with its numbers, and hearing clicks on it."""

from collections.abc import Callable

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kwcore.export.tables import frame_csv
from kwcore.export.xlsx import xlsx
from kwcore.views.parts.style import Chart
from pages.parts import downloads


def show(
    chart: Chart, key: str, clickable: bool = False, width: int | None = None, is_bare: bool = False
) -> None:
    with st.container(key=f"chart-{key}", width=width or "stretch"):
        with st.container(key=f"{'click' if clickable else 'still'}-{key}"):
            st.plotly_chart(
                chart.figure,
                config={"displayModeBar": False, "responsive": True},
                key=f"{'crowded' if chart.is_crowded else 'plot'}-{key}",
                alt=chart.title,
            )
        if is_bare:
            return
        with st.container(key=f"tools-{key}", horizontal=True, gap="small"):
            download(chart.table.copy, key)
            # bridge.js hears the click, and draws the picture in the browser.
            st.button("As a picture", key=f"picture-{key}", type="tertiary", icon=":material/image:")


def download(
    make: Callable[[], pd.DataFrame], key: str, label: str = "These numbers as CSV", kind: str = "csv"
) -> None:
    def content() -> bytes:
        return frame_csv(make()) if kind == "csv" else xlsx({key: make()})

    downloads.button(label, content, f"{key}.{kind}", type="tertiary")


def clicked(key: str, chart: Chart) -> tuple[int, int] | None:
    """The column and row of the cell that was just clicked. An axis without names has only place 0.

    A trace whose `meta` is "points" gives each point's column and row as its `customdata`.
    """
    cell, layout = st.session_state.get("clicked cell"), chart.figure.layout
    if not isinstance(cell, dict) or cell.get("chart") != key:
        return None
    st.session_state["clicked cell"] = None
    is_inside = all(cell[axis] in (layout[f"{axis}axis"].tickvals or (0,)) for axis in "xy")
    points = (point for trace in chart.figure.data if trace.meta == "points" for point in trace.customdata)
    is_inside = is_inside or [cell["x"], cell["y"]] in map(list, points)
    return (int(cell["x"]), int(cell["y"])) if is_inside else None


def beside(key: str, widths: tuple[int, int] = (1, 1)) -> list[DeltaGenerator]:
    """Two columns that stack on a narrow page."""
    return list(st.container(key=f"beside-{key}").columns(widths, gap="medium"))
