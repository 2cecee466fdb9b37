"""Choosing a grid and starting a sweep."""

import streamlit as st

from kwcore.analysis.search.sweep_plan import PARAMETER_NAMES, parse_values, preset_values, sweepable
from kwcore.views.parts import wording
from kwcore.views.run_list import time_in
from kwcore.workspace.link_choices import OF_THE_SWEEP
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.sweeps import start_sweep
from pages.parts import link, text

_LISTED_SWEEPS = 8


def form(opened: OpenRun) -> None:
    run = opened.run
    names = sweepable(run.recipe.kernel, run.recipe.settings)
    texts: dict[str, str] = {}
    for place, label in enumerate(("Vary", "And")):
        offered = [name for name in names if name not in texts] + [""] * place
        with st.container(horizontal=True):
            name = st.selectbox(
                label, offered, format_func=lambda key: PARAMETER_NAMES.get(key, "nothing else"), width=150
            )
            if name:
                usual = preset_values(name, run.recipe.kernel, opened.model.reference)
                preset = ", ".join(f"{value:g}" for value in usual)
                hint = "Numbers, or a range such as 0.01..100/7 for seven steps."
                texts[name] = st.text_input(
                    f"Values of {PARAMETER_NAMES[name]}", preset, key=f"values-{name}", help=hint, width=380
                )

    def start() -> None:
        grid = {
            name: parse_values(name, st.session_state.get(f"values-{name}", text))
            for name, text in texts.items()
        }
        sweeping = start_sweep(opened.runs, run, grid)
        metric = link.params().get("metric") or sweeping.fair_metric
        link.update(sweep=sweeping.record.id, metric=metric, **dict.fromkeys(OF_THE_SWEEP))

    st.button("Run the sweep", type="primary", on_click=link.catching_errors(start))
    text.note("The other settings stay as in this run. Every cell is scored on the same folds.")
    for record in opened.services.sweeps.of_run(run, opened.runs.owner)[:_LISTED_SWEEPS]:
        if record.id != link.params().get("sweep"):
            ranges = [
                f"{PARAMETER_NAMES[name]} {min(values):g} to {max(values):g}"
                for name, values in record.grid.items()
            ]
            label = ", ".join(
                [*ranges, *([time_in(record.created, st.context.timezone)] if record.created else [])]
            )
            change = {"sweep": record.id, **dict.fromkeys(OF_THE_SWEEP)}
            st.button(
                f"Earlier sweep: {label}",
                key=record.id,
                type="tertiary",
                help=text.plain(f"In every cell: {wording.recipe_line(record.recipe, without=record.grid)}"),
                on_click=link.update,
                kwargs=change,
            )
