"""Drawing a publication. Nothing here is given a run."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from kwcore.export.publication.document import Publication
from kwcore.export.publication.files import results_report, results_workbook
from kwcore.workspace import sharing
from pages.parts import downloads, findings, link, navigation, sections, text


def show(publication: Publication, page: str) -> None:
    """One page of a published link. Of the address, it reads only the page's tab."""
    heading(publication)
    if page == "share":
        text.answer("Take these results with you.")
        text.note(sharing.RESULTS_SHOW)
        offer_files(partial(results_report, publication), partial(results_workbook, publication))
    elif page in publication.pages:
        _page_of_link(publication, page)
    else:
        st.info("This link shows results only, and this page is not among them.")
        navigation.link_to("weights", link.params(), "See the weights")
        navigation.link_to("data", {}, "Start with data of your own")


def heading(publication: Publication) -> None:
    title = f"**{text.plain(publication.title)}** · " * bool(publication.title)
    st.caption(title + text.plain(publication.about), help=text.explained(publication.about))
    if publication.note:
        st.text(publication.note)


def draw_page(publication: Publication, page: str, tab: str, draw_tabs: Callable[[], object]) -> None:
    """`draw_tabs` is called where the tabs belong, if there are several."""
    blocks, panel = publication.shown(page, tab), findings.Panel() if page == "weights" else None
    top = panel.heading if panel else st.container()
    while panel and blocks and not blocks[0].tab:
        panel.show(blocks.pop(0).parts)
    for block in blocks:
        if block.tab and len(publication.tabs(page)) > 1:
            draw_tabs()
        with st.container():
            sections.show(block.parts, heading=top)


def offer_files(report: Callable[[], bytes], workbook: Callable[[], bytes]) -> None:
    downloads.described(
        "Results report (HTML)", report, "results.html", "All results on one page, to read offline or print."
    )
    downloads.described("Workbook (xlsx)", workbook, "results.xlsx", "Summary, terms, pairs, scores.")


def _page_of_link(publication: Publication, page: str) -> None:
    tab = publication.open_tab(page, link.params().get(page))
    tabs = publication.tabs(page)

    def draw_tabs() -> None:
        looks: dict[str, Any] = {"format_func": tabs.get, "required": True, "label_visibility": "collapsed"}
        link.entry(st.segmented_control, "View", page, tab, options=list(tabs), **looks)

    draw_page(publication, page, tab, draw_tabs)
