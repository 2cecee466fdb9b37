"""Which pairs really matter, in what shape, and which groups stand out?"""

from functools import partial

import streamlit as st

from kwcore.views.catalog import tabs
from kwcore.views.interactions.pair import chosen_pair, one_pair
from kwcore.views.parts.section import Section
from kwcore.views.shared.columns import chosen_columns
from kwcore.views.shared.predictions import goal_choice
from kwcore.workspace.open_run import OpenRun
from pages.controls import background
from pages.parts import current, link, navigation, sections, widgets


def pair_view(opened: OpenRun) -> Section:
    """Draws the choice of columns once the pair is known, and then gives the pair's section."""
    columns = yield from chosen_columns(opened)
    pair = yield from chosen_pair(opened)
    place = {name: number for number, name in enumerate(opened.model.schema.inputs)}
    is_wide = len(place) > 1000 or opened.model.schema.has_rare_inputs
    offered = list(dict.fromkeys([*(columns if is_wide else place), *pair]))

    places = {"first": place[pair[0]], "second": place[pair[1]]}

    def choose(which: str, name: str) -> None:
        places[which] = place[name]
        link.update(**places)

    with st.container(horizontal=True):
        for which, name in zip(places, pair, strict=True):
            label, chosen = f"{which.capitalize()} column", partial(choose, which)
            widgets.controlled(st.selectbox, label, f"pair-{which}", name, chosen, options=offered, width=300)
    yield one_pair(opened)


navigation.guard()
opened = current.opened_run(current.run())
heading = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    shown = link.tabs(tabs("interactions", opened))
    st.space("stretch")
    if shown == "groups":
        link.select(
            "Likeliest to be" if opened.model.classes else "With the",
            goal_choice(opened),
            clears=("group",),
            width=175,
        )
    else:
        current.class_choice(opened)

sections.show_page("interactions", opened, heading, {one_pair: pair_view})
if shown in ("strengths", "pair"):
    background.controls(opened)
navigation.link_to("explain", opened.params, "Next: why each row gets its result")
