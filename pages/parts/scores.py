"""A second file to score."""

import streamlit as st

from kwcore.formats.source import Source
from kwcore.sentences import words
from kwcore.workspace.results import Results
from kwcore.workspace.sections import train
from pages.parts import link, sections, text, uploads, visitor


def second_file(results: Results, label: str) -> None:
    def take(files: list[Source]) -> None:
        link.update(rows=visitor.runs().rows_to_score(files[0], results.run).id)

    uploads.box(label, "rows", take, help="Its columns are matched by name, or else by position.")
    if (rows_id := link.params().get("rows")) is None:
        return
    other = results.runs.open(rows_id)
    with st.container(horizontal=True, vertical_alignment="center"):
        text.say(words.mark(other.main_file.name))
        st.button("Remove", type="tertiary", on_click=link.update, kwargs={"rows": None})
    sections.show(train.second_file(results))
