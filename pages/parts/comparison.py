"""Two runs side by side."""

import re

import pandas as pd
import streamlit as st

from kwcore.errors import InputError
from kwcore.figures import bars, matrices
from kwcore.sentences import words
from kwcore.sentences.exploring import comparison_warnings, moved_sentence
from kwcore.workspace import view
from kwcore.workspace.results import Results
from pages.parts import charts, link, own_runs, text, waiting


def show(results: Results) -> None:
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        _choose(results)
    if (other := results.other()) is None:
        st.info(
            "Choose one of your other runs, or paste a colleague's link. "
            "Each change of a parameter makes a run."
        )
        return
    with controls:
        measure = link.switch(
            "Compare by", view.measure(results.model, other.model, name="by", preferred="effect")
        )
    if (comparison := waiting.ready(results.comparison(other, measure), "Comparing the terms")) is None:
        return
    text.answer(moved_sentence(comparison, measure))
    text.warn(comparison_warnings(comparison, measure))
    sides = (
        words.sides_of(results.model, results.classes),
        words.sides_of(other.model, comparison.second_classes),
    )
    drawn = [*matrices.compared_heatmaps(comparison, *sides), bars.change_bars(comparison.moved, measure)]
    for place, (column, chart) in enumerate(
        zip([*charts.beside("runs"), *charts.beside("changes")], drawn, strict=False)
    ):
        with column:
            charts.show(chart, f"comparison-{place + 1}")
    facts = {"This run": _facts(results, "this"), "The other run": _facts(other, "the other")}
    st.dataframe(
        pd.DataFrame(facts).fillna("").reset_index(names="Setting or score"),
        hide_index=True,
        height="content",
    )


def _choose(results: Results) -> None:
    chosen = link.params().get("other")
    entries = [entry for entry in results.runs.mine() if entry.has_model and entry.id != results.run.id]
    labels = {entry.id: f"{entry.title or entry.file}: {own_runs.describe(entry)}" for entry in entries}
    if chosen is not None:
        labels.setdefault(chosen, "The linked run")
    options = {
        "options": list(labels),
        "index": None,
        "format_func": labels.get,
        "placeholder": "One of your runs",
    }
    link.entry(st.selectbox, "Compare with", "other", chosen, clears=("by",), **options)

    def pasted() -> None:
        found = re.search(r"(?:^|[?&]run=)([0-9a-f]{32})(?:$|&)", st.session_state["pasted"].strip())
        st.session_state["pasted"] = ""
        if found is None:
            raise InputError("That is not a link to a run. Copy the whole address of one of its pages.")
        link.update(other=results.runs.open(found[1]).id, by=None)

    st.text_input("Or paste a link", key="pasted", on_change=link.acting(pasted), width=200)


def _facts(results: Results, which: str) -> dict[str, str]:
    facts = words.facts_of(results.run)
    if results.run.data is not None and (scores := waiting.ready(results.scores(), f"Scoring {which} run")):
        facts |= scores.frame().iloc[0].to_dict() if scores.metrics else {}
    return facts
