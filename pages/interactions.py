"""Which pairs really matter, in what shape, and how sure is that?"""

import streamlit as st

from kwcore.figures.section import Answer, Section
from kwcore.workspace import view
from kwcore.workspace.results import Results
from kwcore.workspace.sections import interactions, weights
from pages.parts import background, current, link, navigation, sections


def pair_view(results: Results) -> Section:
    """Draws the choice of columns once the pair is known, and then gives the pair's section."""
    columns = yield from interactions.chosen_columns(results)
    pair = yield from interactions.chosen_pair(results)
    place = {name: number for number, name in enumerate(results.model.schema.inputs)}
    offered = list(dict.fromkeys([*(place if len(place) <= 1000 else columns), *pair]))

    def chosen() -> None:
        link.update(**{which: place[st.session_state[f"pair-{which}"]] for which in ("first", "second")})

    with st.container(horizontal=True):
        for which, name in zip(("first", "second"), pair, strict=True):
            key = link.hold(f"pair-{which}", name)
            st.selectbox(f"{which.capitalize()} column", offered, key=key, on_change=chosen, width=300)
    yield interactions.pair(results)


navigation.guard()
results = current.results(current.run())
with st.container():
    sections.show(weights.verdict(results, Answer))
with st.container(horizontal=True, vertical_alignment="bottom"):
    views = {"strengths": "All pairs", "pair": "One pair", "own": "Own effects", "stability": "Stability"}
    shown = link.tabs(view.labelled("interactions", views))
    st.space("stretch")
    current.class_choice(results)

if shown == "stability":
    sections.show(interactions.stability(results))
else:
    section = {"strengths": interactions.strengths, "pair": pair_view, "own": interactions.own_effects}[shown]
    sections.show(section(results))
    background.controls(results)
