"""One pair of columns: its surface, its terms, and the rows behind its weight."""

import streamlit as st

from kwcore.analysis.effects.rows import background_of, column_values
from kwcore.figures import effects
from kwcore.sentences import words
from kwcore.workspace import view
from kwcore.workspace.results import Results
from pages.parts import charts, current, link, terms, text, waiting

_DRAWN_ROWS = 600


def detail(results: Results, columns: tuple[str, ...], suggested: tuple[str, str]) -> None:
    model, sides = results.model, words.sides_of(results.model, results.classes)
    first, second = view.pair(model, link.params()) or suggested
    _choose(results, columns, first, second)
    if first == second:
        st.info(
            "That is one column twice, so here is its own effect. Choose another second column for a pair."
        )
        if curves := waiting.ready(results.curves((first,)), "Working out the effect"):
            charts.show(effects.curves_chart(curves, sides), "own-effect", width=600)
        return
    if (surface := waiting.ready(results.surface(first, second), "Working out the surface")) is None:
        return
    text.say(
        f"{words.mark(first)} and {words.mark(second)} interact with a strength of {surface.strength:.3g}."
    )
    drawn = background_of(results.data, _DRAWN_ROWS, 0)
    targets = None if drawn.target is None else drawn.table[drawn.target]
    rows = (column_values(model, drawn, first), column_values(model, drawn, second), targets)
    joint, pure = charts.beside("surfaces")
    with joint:
        charts.show(effects.surface_chart(surface, sides, False, rows, results.classes), "joint")
    with pure:
        charts.show(effects.surface_chart(surface, sides, True), "pure")
    text.note(
        f"Points are {len(drawn)} of {len(results.data):,} rows, within the background's range. "
        "Where there are none, the model is guessing."
    )
    charts.show(
        effects.curves_chart(effects.own_effects_of(surface), sides, "The two own effects"), "own-effects"
    )
    _terms_and_rows(results, first, second)


def _choose(results: Results, columns: tuple[str, ...], first: str, second: str) -> None:
    place = {name: number for number, name in enumerate(results.model.schema.inputs)}
    offered = list(dict.fromkeys([*(place if len(place) <= 1000 else columns), first, second]))

    def chosen() -> None:
        link.update(
            first=place[st.session_state["pair-first"]], second=place[st.session_state["pair-second"]]
        )

    with st.container(horizontal=True):
        st.selectbox("First column", offered, key=link.hold("pair-first", first), on_change=chosen, width=300)
        st.selectbox(
            "Second column", offered, key=link.hold("pair-second", second), on_change=chosen, width=300
        )


def _terms_and_rows(results: Results, first: str, second: str) -> None:
    job = results.pair_terms(current.expansion(results), first, second)
    if (found := waiting.ready(job, "Finding the pair's terms")) is None:
        return
    held, rows = found
    if not len(held):
        text.note("No term of this model holds both columns.")
        return
    left, right = charts.beside("pair-tables")
    with left:
        text.say("Terms that hold both columns")
        terms.table(held, results)
    with right:
        text.say(
            "Training rows that add most to the weight of "
            f"{words.mark(rows.term.iloc[0] if len(rows) else '')}"
        )
        known = rows.row.notna().all()
        shown = rows.assign(row=(rows.row if known else rows.vector) + 1)[
            ["row", "first", "second", "contribution"]
        ]
        labels = {"row": "row" if known else "support vector", "first": first, "second": second}
        number = {"contribution": st.column_config.NumberColumn(format="%.4g")}
        st.dataframe(shown, hide_index=True, column_config=labels | number)
