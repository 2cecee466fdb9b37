"""The files that are made of a publication's stored parts."""

from kwcore.export.publication.document import Publication
from kwcore.export.report import report_html
from kwcore.export.run_files import CHAPTERS
from kwcore.export.summary import SUMMARY
from kwcore.export.workbook import workbook_file
from kwcore.jobs.job import Job

HOLDS = "Results report. It holds no row of the data, and no figure of fewer than five rows."


def results_report(publication: Publication) -> bytes:
    """One HTML file that needs no network."""
    reported = [block for block in publication.blocks if block.is_reported]
    chapters = {
        title: [block.parts for block in reported if block.page == page]
        for page, title in ({SUMMARY: "Summary"} | CHAPTERS).items()
    }
    title = publication.title or f"Kernel Weights: {publication.file}"
    return report_html(title, [publication.note, publication.about, HOLDS], chapters, Job.result)


def results_workbook(publication: Publication) -> bytes:
    return workbook_file(publication.title, publication.note, publication.sheets)
