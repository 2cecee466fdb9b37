"""Changing a row's values, and telling a search what it may change."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from kwcore.analysis.effects.rows import natural_step
from kwcore.analysis.whatif.aim import CHANCE, PREDICTION
from kwcore.analysis.whatif.space import Domain
from kwcore.views.charts.profiles import ACROSS
from kwcore.views.explain.optimum import aim_choice, linked_aim, row_space
from kwcore.views.explain.profiler import changed_link
from kwcore.views.parts.style import shortened
from kwcore.views.shared.rows import chosen_row, column_spans, gaps_of_row
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from pages.parts import link, text, widgets


def _change(opened: OpenRun, name: str, entered: float | str) -> None:
    """It reads the link anew, which another change may just have altered."""
    link.update(
        edits=changed_link(OpenRun(opened.runs, opened.run, link.params()), {name: entered}).changes["edits"]
    )


def undo(opened: OpenRun) -> None:
    if "edits" in opened.params:
        st.button("Undo changes", type="tertiary", on_click=link.update, kwargs={"edits": None})


def texts(opened: OpenRun) -> None:
    values, edits = chosen_row(opened), link_choices.edits(opened.model, opened.params)
    for place, name in enumerate(column.name for column in opened.model.schema.split_columns):
        label, changed = text.plain(name) + " ✎" * (name in edits), partial(_change, opened, name)
        widgets.controlled(
            st.text_area, label, f"text-{place}", values[name], changed, placeholder="Type a sentence"
        )


class Values:
    """Draws the field of each column in a strip of the profiler."""

    def __init__(self, opened: OpenRun) -> None:
        self._opened, self._filled = opened, gaps_of_row(opened)
        self._values, self._edits = chosen_row(opened), link_choices.edits(opened.model, opened.params)

    def __call__(self, names: Sequence[str]) -> None:
        schema, spans = self._opened.model.schema, column_spans(self._opened, tuple(names))
        for name, place in zip(names, st.columns(ACROSS, vertical_alignment="bottom"), strict=False):
            remark = " ✎" if name in self._edits else " (empty)" if name in self._filled else ""
            value, key = self._values[name], f"value-{schema.changeable.index(name)}"
            label, changed = text.plain(shortened(name, 36)) + remark, partial(_change, self._opened, name)
            draw = partial(widgets.controlled, label=label, key=key, on_change=changed)
            with place:
                if name in schema.levels:
                    draw(st.selectbox, value=value, options=schema.levels[name])
                elif (span := spans.get(name)) and span.is_binary and value in (span.low, span.high):
                    draw(st.selectbox, value=value, options=[span.low, span.high], format_func="{:g}".format)
                elif value != value:
                    draw(partial(st.number_input, value=None), value=None, step=1.0, format="%g")
                else:
                    step = natural_step(span.high - span.low if span else value) / 10
                    step = (
                        max(step, 1.0)
                        if value == round(value) and span and span.high - span.low >= 3
                        else step
                    )
                    draw(st.number_input, value=value, step=step, format="%.7g")


def change_request(opened: OpenRun) -> None:
    """Which columns may change, and what the row is to reach."""
    model, (aim, reach) = opened.model, linked_aim(opened)
    names = [name for name in model.schema.changeable if name not in row_space(opened).made]

    def vary(chosen: list[str]) -> None:
        link.update(vary=link_choices.varied_token(model, chosen))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        varied = [name for name in link_choices.varied(model, opened.params) if name in names]
        widgets.controlled(
            st.multiselect, "Columns that may change", "vary", varied, vary, options=names, width=480
        )
        if model.classes:
            link.select("To become", aim_choice(opened), clears=("reach",), width=175)
        field = partial(st.number_input, value=None, format="%g", step=1.0, width=190)
        if aim.name == CHANCE and reach is not None:
            field = partial(field, min_value=0.01, max_value=99.99)
            link.entry(field, "With a chance of, in %", "reach", min(max(round(100 * reach, 6), 0.01), 99.99))
        elif aim.name == PREDICTION:
            link.entry(field, "Value to reach", "reach", reach)


def limits(opened: OpenRun) -> None:
    """A line for each column that the user locks or limits."""
    model, domains = opened.model, row_space(opened).domains
    chosen = link_choices.limits(model, opened.params, keep_empty=True)

    def write(changes: dict[str, Any]) -> None:
        now = link_choices.limits(model, link.params(), keep_empty=True) | changes
        link.update(
            limits=link_choices.edits_token(
                model, {name: own for name, own in now.items() if own is not None}
            )
        )

    def choose(names: list[str]) -> None:
        added = {
            name: [] if domains[name].kind.levels else [None, None] for name in names if name not in chosen
        }
        write(added | {name: None for name in chosen if name not in names})

    widgets.controlled(
        st.multiselect, "Lock or limit these columns", "limited", list(chosen), choose, options=list(domains)
    )
    for name, limit in chosen.items():
        with st.container(border=True):
            _limit(
                domains[name],
                f"limit-{model.schema.changeable.index(name)}",
                limit,
                lambda own, name=name: write({name: own}),
            )


def _limit(domain: Domain, key: str, limit: list[Any], write: Any) -> None:
    name = text.plain(shortened(domain.kind.name, 48))
    if domain.kind.levels and domain.choices is not None:
        options = list(dict.fromkeys([*domain.kind.shown(domain.choices), *limit]))
        widgets.controlled(
            st.multiselect, f"{name} is one of", key, limit, write, options=options, placeholder="any"
        )
        return
    st.markdown(f"**{name}** :gray[{domain.low:.7g} to {domain.high:.7g} in the data]")
    is_locked = limit[0] is not None and limit[0] == limit[1]
    low, high = (None, None) if is_locked else limit
    fields = {
        "Exactly": (limit[0] if is_locked else None, lambda value: write([value, value])),
        "At least": (low, lambda value: write([value, high])),
        "At most": (high, lambda value: write([low, value])),
    }
    for place, (label, (value, changed)) in zip(st.columns(len(fields)), fields.items(), strict=True):
        with place:
            field = partial(st.number_input, value=None, format="%g", step=1.0)
            widgets.controlled(field, label, f"{key}-{label}", value, changed)
