"""The costs, the number of rows or the chance that set the one threshold."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from kwcore.views.parts.section import Section
from kwcore.views.shared.predictions import run_stakes
from kwcore.views.train.threshold import has_chances, one_threshold
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.stakes import set_stakes
from pages.parts import link, widgets

_BOXES = {
    "miss": ("Cost of a miss", "What you lose when a row of that class is not acted on. Any unit will do."),
    "alarm": ("Cost of a false alarm", "What you lose by acting on a row that is not of that class."),
    "capacity": ("Rows you can act on", "The most that you can act on, in a table as long as this one."),
    "percent": ("Or a threshold, in %", "Act from this chance up, whatever it costs."),
}


def show(opened: OpenRun) -> Section:
    if has_chances(opened):
        st.subheader("Where to draw the line", anchor=False)
        _controls(opened)
    return one_threshold(opened)


def _controls(opened: OpenRun) -> None:
    stakes = run_stakes(opened)

    def change(name: str, value: Any) -> None:
        now = replace(opened, params=link.params())  # the same request may have changed another box first
        changes = {name: value}
        if value is not None and name != "goal":
            changes |= {"capacity": None} if name == "percent" else {"percent": None}
        link.replace(set_stakes(now, replace(run_stakes(now), **changes)))

    def draw(widget: Any, name: str, label: str, **options: Any) -> None:
        on_change = link.catching_errors(partial(change, name), where="threshold")
        widgets.controlled(
            widget, label, f"stakes-{name}", getattr(stakes, name), on_change, width=170, **options
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        draw(st.selectbox, "goal", "Act on", options=list(map(str, opened.model.classes)))
        for name, (label, about) in _BOXES.items():
            style = {"step": 1, "format": "%d"} if name == "capacity" else {"step": 1.0, "format": "%g"}
            draw(
                partial(st.number_input, value=None, placeholder="not set", **style), name, label, help=about
            )
    link.show_refusal("threshold")
