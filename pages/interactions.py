"""Which pairs really matter, in what shape, and how sure is that?"""

import streamlit as st

from kwcore.views.catalog import tabs
from kwcore.views.interactions.pair import chosen_pair, one_pair
from kwcore.views.parts.section import Section
from kwcore.views.shared.columns import chosen_columns
from kwcore.workspace.open_run import OpenRun
from pages.controls import background
from pages.parts import current, link, navigation, sections


def pair_view(opened: OpenRun) -> Section:
    """Draws the choice of columns once the pair is known, and then gives the pair's section."""
    columns = yield from chosen_columns(opened)
    pair = yield from chosen_pair(opened)
    place = {name: number for number, name in enumerate(opened.model.schema.inputs)}
    is_wide = len(place) > 1000 or opened.model.schema.words
    offered = list(dict.fromkeys([*(columns if is_wide else place), *pair]))

    def chosen() -> None:
        link.update(**{which: place[st.session_state[f"pair-{which}"]] for which in ("first", "second")})

    with st.container(horizontal=True):
        for which, name in zip(("first", "second"), pair, strict=True):
            label = f"{which.capitalize()} column"
            link.controlled_widget(
                st.selectbox, label, f"pair-{which}", name, options=offered, on_change=chosen, width=300
            )
    yield one_pair(opened)


navigation.guard()
opened = current.opened_run(current.run())
heading = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    shown = link.tabs(tabs("interactions", opened))
    st.space("stretch")
    current.class_choice(opened)

sections.show_page("interactions", opened, heading, {one_pair: pair_view})
if shown in ("strengths", "pair"):
    background.controls(opened)
navigation.link_to("explain", opened.params, "Next: why each row gets its result")
