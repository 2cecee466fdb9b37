"""Which pairs really matter, in what shape, and how sure is that?"""

import streamlit as st

from kwcore.views.parts.section import Section
from kwcore.workspace import link_choices
from kwcore.workspace.results import Results
from kwcore.workspace.sections import findings, interactions
from pages.controls import background
from pages.parts import current, link, navigation, sections


def pair_view(results: Results) -> Section:
    """Draws the choice of columns once the pair is known, and then gives the pair's section."""
    columns = yield from interactions.chosen_columns(results)
    pair = yield from interactions.chosen_pair(results)
    place = {name: number for number, name in enumerate(results.model.schema.inputs)}
    is_wide = len(place) > 1000 or results.model.schema.words
    offered = list(dict.fromkeys([*(columns if is_wide else place), *pair]))

    def chosen() -> None:
        link.update(**{which: place[st.session_state[f"pair-{which}"]] for which in ("first", "second")})

    with st.container(horizontal=True):
        for which, name in zip(("first", "second"), pair, strict=True):
            label = f"{which.capitalize()} column"
            link.controlled_widget(
                st.selectbox, label, f"pair-{which}", name, options=offered, on_change=chosen, width=300
            )
    yield interactions.pair(results)


navigation.guard()
results = current.results(current.run())
heading = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    views = {"strengths": "Pairs", "pair": "One pair", "own": "What matters", "stability": "Stability"}
    has_no_pairs = results.model.kernel.last_degree == 1
    shown = link.tabs(link_choices.labelled("interactions", views, "own" * has_no_pairs))
    st.space("stretch")
    current.class_choice(results)

section = {
    "strengths": interactions.all_pairs,
    "pair": pair_view,
    "own": interactions.what_matters,
    "stability": interactions.stability,
}[shown]
sections.show(section(results), findings.flaw_if_any(results), heading=heading)
if shown in ("strengths", "pair"):
    background.controls(results)
navigation.link_to("explain", results.params, "Next: why each row gets its result")
