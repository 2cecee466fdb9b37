"""What surrounds every page: the menu, Copy link, and a plain message in place of any fault."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from kwcore.errors import InputError
from kwcore.store.store import NotFound
from kwcore.workspace import reach
from kwcore.workspace.view import BadLink
from pages.parts import link, navigation, text, visitor, waiting

_STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8")


@contextmanager
def around(page: Any) -> Iterator[None]:
    try:
        link.arrive_at(page.url_path)
        waiting.begin_page()
        st.html(f"<style>{_STYLE}</style>")
        visitor.mount_bridge()
        _header(page.url_path)
        with st.container():
            link.show_refusal()
        yield
    except InputError as error:
        text.refuse(error)
        _way_out(error)
    except Exception:
        logging.getLogger(__name__).exception("A page failed")
        text.refuse("This view could not be drawn. The server log has the details.")


def show_link(page_path: str, on_page: str) -> str:
    """The address of a page with the present view choices, and a button that copies it."""
    public_url = visitor.runs().services.config.public_url
    root = public_url or (st.context.url or "").removesuffix(on_page)
    address = reach.address(root, page_path, link.params())
    st.code(address, language=None, wrap_lines=True)
    text.notes([reach.audience(address, st.get_option("server.address")), reach.SHOWS_DATA])
    return address


def _header(page_path: str) -> None:
    with st.container(key="header", horizontal=True, vertical_alignment="center"):
        st.container(key="brand", width="content").markdown("**Kernel Weights**", width="content")
        for name in navigation.PAGES:
            navigation.link_to(name, link.params())
        st.space("stretch")
        with st.popover("Copy link", icon=":material/link:", type="tertiary"):
            show_link(page_path, on_page=page_path)


def _way_out(error: InputError) -> None:
    params = link.params()
    if "run" in params and (isinstance(error, BadLink) or (isinstance(error, NotFound) and len(params) > 1)):
        st.button(
            "Open the run without its view choices", on_click=link.replace, args=({"run": params["run"]},)
        )
    if isinstance(error, NotFound):
        navigation.link_to("data", {}, "Start from Data")
