"""A second file to score."""

import streamlit as st

from kwcore.errors import InputError
from kwcore.formats.source import Source
from kwcore.views.parts import wording
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from pages.controls import uploads
from pages.parts import link, text, visitor

_REFUSED = "refused second file"


def second_file(opened: OpenRun, label: str) -> None:
    of_the_file = dict.fromkeys(("among", *link_choices.ROW_FILTER))
    if opened.shown_file is not None:
        of_the_file |= dict.fromkeys(("row", "edits", "order"))

    def take(files: list[Source]) -> None:
        try:
            link.update(rows=visitor.runs().rows_to_score(files[0], opened.run).id, **of_the_file)
        except InputError as error:
            st.session_state[_REFUSED] = str(error)

    uploads.box(label, "rows", take, help="Its columns are matched by name, or else by position.")
    # Beside the box, which stands too far down for the top of the page to be in view.
    if refusal := st.session_state.pop(_REFUSED, None):
        text.refuse(refusal)
    if (other := opened.second_run) is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.say(wording.mark(other.main_file.name))
            st.button("Remove", type="tertiary", on_click=link.update, kwargs={"rows": None, **of_the_file})
