"""The list of pages, and moving between them with the link intact."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import streamlit as st

from pages.parts import link

# In the order of the work. A page's name is its file and its path in a link.
PAGES = ("data", "train", "weights", "interactions", "explain", "explore", "share")
_FOLDER = Path(__file__).parents[1]
_ENTERED = "entered through app.py"
_DECLARED = "declared pages"


def page(name: str) -> Any:
    return st.session_state[_DECLARED][name]


def enter() -> Any:
    st.session_state[_ENTERED] = True
    return _declare()


def guard() -> None:
    """A new server runs a file in pages/ without app.py, until some run has declared the navigation."""
    if not st.session_state.pop(_ENTERED, False):
        _declare()
        st.rerun()


def go(name: str, params: Mapping[str, str]) -> None:
    if link.is_at(name):
        link.replace(params)  # a switch would draw every widget and chart anew
        st.rerun()
    st.switch_page(page(name), query_params=dict(params))


def link_to(name: str, params: Mapping[str, str], label: str | None = None) -> None:
    icon = ":material/arrow_forward:" if label else None
    st.page_link(page(name), label=label, icon=icon, query_params=dict(params))


def _declare() -> Any:
    pages = st.session_state[_DECLARED] = {
        name: st.Page(_FOLDER / f"{name}.py", title=name.capitalize(), default=name == "data")
        for name in PAGES
    }
    # Streamlit's own menu drops the query, and with it the run.
    return st.navigation(list(pages.values()), position="hidden")
