"""A run's report and its snippet, gathered from the same results that the pages show."""

from kwcore.export.report import report_html
from kwcore.export.snippet import import_snippet, snippet
from kwcore.export.summary import summary_of
from kwcore.export.tables import weights_csv
from kwcore.model.expansion import Expansion
from kwcore.store.bundle import export_bundle
from kwcore.views.catalog import report_views
from kwcore.views.parts.section import Part
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun

HOLDS = "Full report. It holds values of single rows: points in charts, and rows that it explains."
CHAPTERS = {
    "weights": "Weights", "interactions": "Interactions", "explain": "Explain",
    "train": "Settings and scores", "explore": "Explore",
}  # fmt: skip


def snippet_of(opened: OpenRun) -> str:
    run, cut = opened.run, link_choices.cut(opened.model).read(opened.params)
    if not run.imported:
        options = {**run.options, "target": opened.data.target or ""}
        return snippet(
            run.main_file.name, options, run.recipe.kernel, run.recipe.settings, opened.classes, cut
        )
    ranges, names = (run.files[role].name if role in run.files else None for role in ("ranges", "names"))
    return import_snippet(run.main_file.name, ranges, names, opened.classes, cut)


def report_of(opened: OpenRun) -> bytes:
    """The listed views as one HTML file. It waits for what is not worked out yet, apart from sweeps."""
    entry = opened.runs.entry(opened.run)
    chapters: dict[str, Part] = {"Summary": summary_of(opened)}
    chapters |= {
        title: [each.view(opened) for each in report_views(page, opened)] for page, title in CHAPTERS.items()
    }
    title = entry.title or f"Kernel Weights: {entry.file}"
    return report_html(title, [entry.note, HOLDS], chapters, opened.services.cache.wait_for)


def weights_of(expansion: Expansion) -> bytes:
    """Every term, as CSV."""
    return b"".join(weights_csv(expansion))


def bundle_of(opened: OpenRun) -> bytes:
    params = opened.params
    return export_bundle(opened.services.store, opened.run.id, params.get("sweep"), params.get("rows"))
