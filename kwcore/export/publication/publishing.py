"""Working out a publication: the views that the pages list, each through the filter."""

from dataclasses import replace

from kwcore.export.publication.document import Block, Publication
from kwcore.export.publication.screening import Screen, as_published
from kwcore.export.summary import SUMMARY, summary_of
from kwcore.export.workbook import workbook_parts
from kwcore.progress import report
from kwcore.views import catalog
from kwcore.views.parts import wording
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.sharing import PAGES_OF_RESULTS

# The findings come first, since other views mark what they found only once it is known.
_ORDER = sorted(PAGES_OF_RESULTS, key=lambda page: page != "weights")


def publication_of(opened: OpenRun) -> Publication:
    """The run's results under the link's choices, just as they read after storing. It waits for each."""
    opened = as_published(opened)
    screen, entry = Screen.of(opened), opened.runs.entry(opened.run)
    listed = [(page, each) for page in _ORDER for each in catalog.published_views(page, opened)]
    blocks = []
    for place, (page, each) in enumerate(listed):
        report(place, len(listed), page.capitalize())
        if parts := screen.view(each.view, opened):
            is_reported = each in catalog.report_views(page, opened)
            blocks.append(Block(page, each.tab, each.label, _tabs_of(page, each, opened), is_reported, parts))
    blocks.append(Block(SUMMARY, "", "", [], True, [*summary_of(opened)]))
    first_tabs = {page: opened.params.get(page) or catalog.first_tab(page, opened) for page in _ORDER}
    sheets = screen.view(workbook_parts, opened)
    made = Publication(entry.title, entry.note, entry.file, _about(opened), blocks, first_tabs, sheets)
    return Publication.from_bytes(made.to_bytes())


def _tabs_of(page: str, listed: catalog.Listed, opened: OpenRun) -> list[str]:
    """The tabs under which the page draws this view. The empty one stands for a page without tabs."""
    tabs = [listed.tab] if listed.tab else ["", *(each.tab for each in catalog.PAGES[page] if each.tab)]
    return [tab for tab in tabs if listed.on_page(replace(opened, params={**opened.params, page: tab}))]


def _about(opened: OpenRun) -> str:
    """Which rows were kept is not said, since that quotes cells."""
    run = opened.run
    model = wording.recipe_line(run.recipe, True) if run.imported else wording.plain_recipe_line(run.recipe)
    return f"{run.main_file.name}{', some of its rows' * bool(opened.runs.entry(run).which_rows)} · {model}"
