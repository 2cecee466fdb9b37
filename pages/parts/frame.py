"""What surrounds every page: sign-in, the menu, Copy link, and a plain message in place of any fault."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from kwcore.errors import InputError
from kwcore.export.publication import links
from kwcore.store.database import NotFound
from kwcore.workspace import reach, sharing
from kwcore.workspace.access import NotAllowed, SignInNeeded
from kwcore.workspace.link_choices import BadLink
from pages.controls import best_model, own_runs, parameters
from pages.parts import current, downloads, link, navigation, published, text, visitor, waiting, widgets

_STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
_LAST_VIEW = "page before Share"


def show(page: Any) -> None:
    try:
        link.arrive_at(page.url_path)
        waiting.begin_page()
        st.html(f"<style>{_STYLE}</style>")
        visitor.mount_bridge()
        downloads.mount()
        visitor.require_access({})
        widgets.apply_changes()
        if visitor.runs().is_results_link(link.params().get("run", "")):
            _show_publication(page.url_path)
        else:
            _show_page(page)
    except (SignInNeeded, NotAllowed) as error:
        _sign_in(error)
    except InputError as error:
        text.refuse(error)
        _way_out(error)
    except Exception:
        logging.getLogger(__name__).exception("A page failed")
        text.refuse("This view could not be drawn. The server log has the details.")


def last_view() -> str:
    """The page that the visitor came to Share from."""
    return str(st.session_state.get(_LAST_VIEW, "weights"))


def show_link(page_path: str, params: Mapping[str, str], on_page: str) -> str:
    """The address of a page, with a button that copies it."""
    root = visitor.runs().services.config.public_url or (st.context.url or "").removesuffix(on_page)
    address = reach.address(root, page_path, params)
    st.code(address, language=None, wrap_lines=True)
    return address


def audience(address: str) -> str:
    return reach.audience(address, st.get_option("server.address"), visitor.has_account())


def _show_page(page: Any) -> None:
    notice = own_runs.accept_claim()  # before the header offers the link
    _header(page.url_path, navigation.PAGES, results_only=False)
    with st.container():
        if notice:
            st.info(notice)
        link.show_refusal()
        _drop_deleted()
        best_model.elsewhere()
    page.run()


def _show_publication(page_path: str) -> None:
    """No page's script runs, so no address leads to the run."""
    job = links.published(visitor.runs(), link.params()["run"])
    held = job.result().pages if job.succeeded else []
    _header(
        page_path, [*(name for name in sharing.PAGES_OF_RESULTS if name in held), "share"], results_only=True
    )
    if waiting.succeeded(job, "Preparing these results, as this link is opened for the first time", wait_s=0):
        published.show(job.result(), page_path)


def _sign_in(refusal: SignInNeeded | NotAllowed) -> None:
    st.title("Kernel Weights", anchor=False)
    if isinstance(refusal, NotAllowed):
        text.refuse(refusal)
        st.button("Sign out", on_click=visitor.sign_out)
    else:
        st.markdown(str(refusal))
        st.button("Sign in", type="primary", on_click=st.login)


def _header(page_path: str, pages: Sequence[str], results_only: bool) -> None:
    if page_path not in ("", "share"):
        st.session_state[_LAST_VIEW] = page_path
    with st.container(key="header", horizontal=True, vertical_alignment="center"):
        st.container(key="brand", width="content").markdown("**Kernel Weights**", width="content")
        for name in pages:
            navigation.link_to(name, link.params())
        st.space("stretch")
        if results_only:
            st.badge("Results only", color="violet", help=sharing.RESULTS_SHOW)
        elif visitor.runs().exists(link.params().get("run", "")):
            parameters.sidebar(current.run(), trains=page_path != "")
        with st.popover("Copy link", icon=":material/link:", type="tertiary"):
            address = show_link(page_path, link.params(), on_page=page_path)
            shows = [sharing.FULL_SHOWS, "Share has a link without rows."]
            text.notes([audience(address), *([sharing.RESULTS_SHOW] if results_only else shows)])
        if visitor.has_account():
            name = text.plain(visitor.account_name())
            st.button("Sign out", type="tertiary", on_click=visitor.sign_out, help=f"Signed in as {name}")


def _drop_deleted() -> None:
    gone, params = visitor.runs().gone_from(link.params())
    if gone:
        link.replace(params)
        st.info(
            f"This is shown without {' and '.join(gone)} that the link named: deleted, or not on this server."
        )


def _way_out(error: InputError) -> None:
    params = link.params()
    if "run" in params and isinstance(error, BadLink):
        st.button(
            "Open the run without its view choices", on_click=link.replace, args=({"run": params["run"]},)
        )
    if isinstance(error, NotFound):
        navigation.link_to("data", {}, "Start from Data")
