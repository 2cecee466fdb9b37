"""The top of Weights: the question, how well it is answered, and findings that each open their chart."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kwcore.views.parts.section import Finding, Part
from pages.parts import link, sections, text


class Panel:
    """It takes its place on the page at once, and keeps its size while its findings are worked out."""

    def __init__(self) -> None:
        whole = st.container(key="findings", gap="xsmall")
        self.heading: DeltaGenerator = whole.container(key="question", gap="xxsmall")
        self._cards = whole.container(key="cards", horizontal=True, gap="xsmall")
        self._below = whole.container(key="opened")
        self._count = 0

    def show(self, part: Part) -> None:
        with self.heading:
            sections.show(part, finding=self._add)

    def _add(self, finding: Finding) -> None:
        self._count += 1
        is_open = link.params().get("finding") == str(self._count)
        self._cards.button(
            text.markdown(finding),
            key=f"finding-{self._count}",
            type="primary" if is_open else "secondary",
            icon=f":material/{'expand_less' if is_open else 'show_chart'}:" if finding.detail else None,
            icon_position="right",
            disabled=not finding.detail,
            width="stretch",
            on_click=link.update,
            kwargs={"finding": None if is_open else self._count},
        )
        if is_open:
            with self._below.container(border=True, horizontal_alignment="center"):
                sections.show(finding.detail)
